package main

import (
	"cmp"
	"fmt"
	"net/http"
	"sync"

	"github.com/sekali/sekali/internal/tools/chaos/check"
)

// methods lists the sandbox's payment methods, each repeated in proportion to how often it is chosen.
var methods = []string{
	"pm_ok", "pm_ok", "pm_ok", "pm_ok", "pm_ok", "pm_ok", "pm_ok", "pm_ok", "pm_ok", "pm_ok", "pm_ok", "pm_ok",
	"pm_declined", "pm_pending", "pm_pending", "pm_abandoned", "pm_slow", "pm_timeout", "pm_lost_reply", "pm_flaky",
}

func (s *shopper) method() string { return methods[s.random.IntN(len(methods))] }

func (s *shopper) order(price int) *check.Intent {
	return s.create("/v1/orders", fmt.Sprintf(`"currency":"IDR","items":[{"sku":"first","quantity":1,"unit_price":%d}]`, price))
}

func (s *shopper) payment(amount int, method, order string) *check.Intent {
	accounts := s.accounts(3)
	members := fmt.Sprintf(`"account_id":%q,"amount":%d,"currency":"IDR","payment_method":%q`, accounts[0], amount, method)
	if order != "" {
		members += fmt.Sprintf(`,"order_id":%q`, order)
	}
	return s.create("/v1/payments", members+s.splits(accounts[1:], amount))
}

// refund is for two fifths of a payment, so a third refund is one too many.
func (s *shopper) refund(payment string, paid int, more string) *check.Intent {
	return s.create("/v1/refunds", fmt.Sprintf(`"payment_id":%q,"amount":%d%s`, payment, paid*2/5, more))
}

// checkOut makes an order, may add to it, and pays it. Sometimes it cancels the order at the same time.
func (s *shopper) checkOut() {
	total := s.amount()
	maker := s.order(total)
	order := s.send(maker).ID
	if s.oneIn(2) {
		in := &check.Intent{Method: http.MethodPatch, Path: "/v1/orders/" + order, Key: s.key()}
		in.Body = fmt.Sprintf(`{"add_items":[{"sku":%q,"quantity":1,"unit_price":500}]}`, in.Key)
		s.send(in)
		total += 500
	}
	var cancelling sync.WaitGroup
	defer cancelling.Wait()
	if s.oneIn(10) {
		cancelling.Go(func() { s.remove(maker, order) })
	}
	s.pay(total, order)
}

// pay makes a payment, and may then refund it: in proportion to its splits, or all from its own account.
func (s *shopper) pay(amount int, order string) {
	payment := s.sendAndRace(func() *check.Intent { return s.payment(amount, s.method(), order) }).ID
	switch {
	case payment == "":
	case s.oneIn(4):
		refunds := make([]*check.Intent, 1+s.random.IntN(3))
		for i := range refunds {
			refunds[i] = s.refund(payment, amount, "")
		}
		s.send(refunds...)
	case s.oneIn(8):
		s.send(s.refund(payment, amount, `,"splits":[]`))
	}
}

// payAndLeave is a client that never comes back.
func (s *shopper) payAndLeave() {
	s.sendOnce(s.ctx, s.instances[s.random.IntN(len(s.instances))].url, s.tenant, s.payment(s.amount(), s.method(), ""))
}

// payAndCancel cancels a pending payment, whose payer may be about to pay.
func (s *shopper) payAndCancel() {
	method := [...]string{"pm_pending", "pm_abandoned"}[s.random.IntN(2)]
	if id := s.send(s.payment(s.amount(), method, "")).ID; id != "" {
		s.sendAndRace(func() *check.Intent { return s.act("/v1/payments/"+id+"/cancel", "") })
	}
}

func (s *shopper) payout(account string, amount int, method string) *check.Intent {
	return s.create("/v1/payouts", fmt.Sprintf(
		`"account_id":%q,"amount":%d,"currency":"IDR","destination":{"channel":"ID_BCA","account_number":%q,"holder_name":"Example Seller"}`,
		account, amount, method))
}

// payOut makes a payout, which the bank may return.
func (s *shopper) payOut() {
	amount := s.amount()
	payout := s.send(s.payout(s.accounts(1)[0], amount, s.method()))
	if payout.Status == "succeeded" && s.oneIn(2) {
		s.adjust("/payouts/"+payout.ProviderID+"/reverse", "", check.Adjustment{Kind: "payout_returned", Of: payout.ProviderID, Amount: amount})
	}
}

// withPayment makes a payment, and calls then if it succeeds at once.
func (s *shopper) withPayment(then func(payment resource, amount int)) {
	amount := s.amount()
	if payment := s.send(s.payment(amount, "pm_ok", "")); payment.Status == "succeeded" {
		then(payment, amount)
	}
}

// payAndDispute has the bank take a payment back, and asks for a refund before Sekali may have heard of that.
// Half of the time, half of the dispute is won.
func (s *shopper) payAndDispute() {
	s.withPayment(func(p resource, amount int) {
		dispute := s.adjust("/charges/"+p.ProviderID+"/dispute", "", check.Adjustment{Kind: "dispute", Of: p.ProviderID, Amount: -amount})
		if s.oneIn(4) {
			s.send(s.refund(p.ID, amount, ""))
		}
		if s.oneIn(2) {
			s.adjust("/disputes/"+dispute+"/win", fmt.Sprintf(`{"amount":%d}`, amount/2), check.Adjustment{Kind: "dispute_won", Of: p.ProviderID, Amount: amount / 2})
		}
	})
}

// payAndRefundAtProvider refunds half of a payment in the provider's dashboard, and then asks Sekali for too much.
func (s *shopper) payAndRefundAtProvider() {
	s.withPayment(func(p resource, amount int) {
		s.adjust("/charges/"+p.ProviderID+"/refund", fmt.Sprintf(`{"amount":%d}`, amount/2), check.Adjustment{Kind: "provider_refund", Of: p.ProviderID, Amount: amount / 2})
		if s.oneIn(2) {
			s.send(s.refund(p.ID, amount, ""), s.refund(p.ID, amount, ""))
		}
	})
}

func (s *shopper) payAndReverseAtProvider() {
	s.withPayment(func(p resource, amount int) {
		s.adjust("/charges/"+p.ProviderID+"/reverse", "", check.Adjustment{Kind: "reversal", Of: p.ProviderID, Amount: -amount})
	})
}

func (s *shopper) refundAndFail() {
	s.withPayment(func(p resource, amount int) {
		if refund := s.send(s.refund(p.ID, amount, "")); refund.Status == "succeeded" {
			s.adjust("/refunds/"+refund.ProviderID+"/reverse", "", check.Adjustment{Kind: "refund_failed", Of: p.ProviderID, Amount: amount * 2 / 5})
		}
	})
}

// adjust has the sandbox move money by itself, records what the books must then show, and returns the sandbox's id for it.
func (s *shopper) adjust(path, body string, expected check.Adjustment) string {
	made, err := s.askSandbox(s.ctx, path, body)
	expected.ProviderID, s.err = made.ID, cmp.Or(s.err, err)
	s.history.Adjust(expected)
	return made.ID
}
