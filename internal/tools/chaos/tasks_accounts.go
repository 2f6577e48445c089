package main

import (
	"cmp"
	"fmt"
	"net/http"
	"time"

	"github.com/sekali/sekali/internal/pace"
	"github.com/sekali/sekali/internal/tools/chaos/check"
)

func (s *shopper) openAccount(allowNegative bool) string {
	return s.send(s.create("/v1/accounts", fmt.Sprintf(`"name":"Account","currency":"IDR","allow_negative":%t`, allowNegative))).ID
}

func (s *shopper) setFrozen(account string, frozen bool) {
	s.send(&check.Intent{Method: http.MethodPatch, Path: "/v1/accounts/" + account, Key: s.key(), Body: fmt.Sprintf(`{"frozen":%t}`, frozen)})
}

// freeze freezes an account that the other clients are using, tries to take money from it, and unfreezes it. A tenant
// has one freeze at a time, so that the checker knows their order.
func (s *shopper) freeze() {
	if !s.tenant.freezing.TryLock() {
		return
	}
	defer s.tenant.freezing.Unlock()
	accounts := s.accounts(2)
	first, second := s.debit(s.debitKind(), accounts), s.debit(s.debitKind(), accounts)
	s.setFrozen(accounts[0], true)
	s.send(first, second)
	s.voidIfFrozen(first)
	s.voidIfFrozen(second)
	s.setFrozen(accounts[0], false)
}

func (s *shopper) debitKind() string {
	kinds := []string{"transfer", "transaction", "reversal", "hold", "capture", "refund", "payout"}
	return kinds[s.random.IntN(len(kinds))]
}

// debit returns an intent of a kind that takes money from the first of two accounts. It first makes the transfer, hold
// or payment that the intent needs. If that is refused, it returns a transfer.
func (s *shopper) debit(kind string, accounts []string) *check.Intent {
	const amount = 1000
	out, back := move(accounts, amount), move([]string{accounts[1], accounts[0]}, amount)
	switch kind {
	case "transaction":
		return s.create("/v1/transactions", `"transfers":[{`+out+"},{"+back+"}]")
	case "reversal":
		if id := s.send(s.create("/v1/transfers", back)).ID; id != "" {
			return s.create("/v1/reversals", fmt.Sprintf(`"transfer_id":%q`, id))
		}
	case "hold":
		return s.create("/v1/holds", out)
	case "capture":
		if id := s.send(s.create("/v1/holds", out)).ID; id != "" {
			return s.act("/v1/holds/"+id+"/capture", "")
		}
	case "refund":
		members := fmt.Sprintf(`"account_id":%q,"amount":%d,"currency":"IDR","payment_method":"pm_ok"`, accounts[0], amount)
		if payment := s.send(s.create("/v1/payments", members)); payment.Status == "succeeded" {
			return s.refund(payment.ID, amount, "")
		}
	case "payout":
		return s.payout(accounts[0], amount, "pm_ok")
	}
	return s.create("/v1/transfers", out)
}

// oweAndRepay releases a sale's escrow, half to its seller, who is liable for all of it. The provider then takes the payment
// back, so the seller owes the other half. The seller repays some or all of that, and may then win the dispute.
func (s *shopper) oweAndRepay() {
	escrow, seller, amount := s.openAccount(false), s.openAccount(false), s.amount()
	payment := s.send(s.create("/v1/payments", fmt.Sprintf(
		`"account_id":%q,"liable_account_id":%q,"amount":%d,"currency":"IDR","payment_method":"pm_ok"`, escrow, seller, amount)))
	if payment.Status != "succeeded" {
		return
	}
	s.send(s.transferBetween(escrow, seller, amount/2), s.transferBetween(escrow, s.accounts(1)[0], amount/2))

	debt, dispute := amount/2, ""
	if s.oneIn(3) {
		s.adjust("/charges/"+payment.ProviderID+"/refund", fmt.Sprintf(`{"amount":%d}`, amount),
			check.Adjustment{Kind: "provider_refund", Of: payment.ProviderID, Amount: amount, Liable: seller, Shortfall: debt})
	} else {
		dispute = s.adjust("/charges/"+payment.ProviderID+"/dispute", "",
			check.Adjustment{Kind: "dispute", Of: payment.ProviderID, Amount: -amount, Liable: seller, Shortfall: debt})
	}
	if !s.awaitDebt(seller) {
		return
	}

	repaid := debt / (1 + s.random.IntN(2))
	if s.send(s.transferBetween(s.tenant.accounts[0], seller, repaid)).ID != "" { // that account may be frozen
		s.send(s.transferBetween(seller, s.shortfall(), repaid))
		debt -= repaid
	}
	if dispute != "" && s.oneIn(2) {
		s.adjust("/disputes/"+dispute+"/win", fmt.Sprintf(`{"amount":%d}`, amount),
			check.Adjustment{Kind: "dispute_won", Of: payment.ProviderID, Amount: amount, Liable: seller, Shortfall: debt})
	}
}

// awaitDebt reports whether Sekali soon hears of the adjustment that makes an account owe. If the notification was lost,
// reconciliation may need the faults to stop. The checker then still requires the adjustment and the debt.
func (s *shopper) awaitDebt(account string) bool {
	for giveUp := time.Now().Add(30 * time.Second); s.err == nil && time.Now().Before(giveUp); pace.Sleep(s.ctx, 250*time.Millisecond) {
		var shown struct{ Owed string }
		if s.read("/v1/accounts/"+account, &shown); s.err == nil && shown.Owed != "0.00" {
			return true
		}
	}
	return false
}

// shortfall returns the id of the system account that a debt is repaid to.
func (s *shopper) shortfall() string {
	var page struct{ Data []struct{ ID, Name string } }
	s.read("/v1/accounts?kind=system", &page)
	for _, account := range page.Data {
		if account.Name == "shortfall" {
			return account.ID
		}
	}
	s.err = cmp.Or(s.err, fmt.Errorf("%s has a debt, and no shortfall account", s.tenant.name))
	return ""
}
