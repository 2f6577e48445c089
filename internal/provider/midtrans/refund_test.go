package midtrans_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/sekali/sekali/internal/provider"
	"github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
	. "github.com/sekali/sekali/internal/testkit/providertest"
)

// paidWith returns a payment that its payer has confirmed.
func paidWith(s *Shop[*standIn], method string) apitest.Response {
	payment := s.Pay(apitest.NewKey(), method).Is(201)
	s.StandIn.Pay(payment.Field("provider_id"))
	s.Notify(payment)
	return payment
}

func TestAbsentListOfRefundsProvesNothing(t *testing.T) {
	s := subject.Open(t)
	payment := s.Pay("P", cardPaid).Is(201)
	s.API.Refund("R", payment.ID(), 25000).Is(201).Has("status", "succeeded")
	for _, status := range []string{"partial_refund", "partial_chargeback"} {
		becomeUnlisted(status)(s.StandIn, payment.Field("provider_id"))
		s.Reconcile()
		s.API.HasBalance(s.Account, 100000)
	}
	Equal(t, "the audit blames the refund", strings.Contains(s.Findings(), "moved no money"), false)
	s.API.Refund("again", payment.ID(), 25000).Fails(402, "REFUND_DECLINED")
	s.API.HasFunds(s.Account, 100000, 100000)
}

func TestRefundWhoseReplyWasLostIsNotCalledUnsentForAnAbsentList(t *testing.T) {
	r := subject.Start(t)
	charge := r.Sends(Charge(cardPaid), provider.Succeeded)
	refund := Refund(charge)
	r.Sends(refund, provider.Succeeded)
	becomeUnlisted("partial_refund")(r.StandIn, charge.ID)
	r.StandIn.ForgetKeys()
	r.Finds(refund, provider.Unknown)
	r.Sends(refund, provider.NotDone)
	r.HasMoved(provider.Refund, r.Rp25000)
}

func TestRefundOutsideItsWindowIsDeclinedWithTheMessage(t *testing.T) {
	s := subject.Open(t)
	payment := paidWith(s, "qris")
	s.OnPost(Answer(200, `{"status_code":"418","status_message":"It is too late."}`))
	declined := s.API.Refund("R", payment.ID(), 25000).Fails(402, "REFUND_DECLINED")
	Equal(t, "it has the message", strings.Contains(declined.Field("detail"), "418: It is too late."), true)
	s.API.HasFunds(s.Account, 125000, 125000)
}

func TestDeniedRefundIsDeclinedThoughItIsListedInFull(t *testing.T) {
	s := subject.Open(t)
	s.StandIn.slowBank = true
	payment := s.Pay("P", cardPaid).Is(201)
	s.OnPost(func(w http.ResponseWriter, req *http.Request, serve func(http.ResponseWriter)) {
		serve(httptest.NewRecorder())
		become("settlement")(s.StandIn, payment.Field("provider_id"))
		Answer(200, `{"status_code":"202","status_message":"The bank says no."}`)(w, req, serve)
	})
	s.API.Refund("R", payment.ID(), 25000).Fails(402, "REFUND_DECLINED")
	s.Notify(payment)
	s.API.HasFunds(s.Account, 125000, 125000)

	become("chargeback")(s.StandIn, payment.Field("provider_id")) // the denied refund has left it everything
	s.Notify(payment)
	s.API.HasBalance(s.Account, 0)
	s.HasDiscrepancies("")
}

func TestShopeePayIsRefundedOnlyInFull(t *testing.T) {
	s := subject.Open(t)
	payment := paidWith(s, "shopeepay")
	s.API.Refund("R", payment.ID(), 25000).Fails(400, "INVALID_REQUEST").Has("errors.0.field", "amount")
	s.HasMoved(provider.Refund)
	s.API.Refund("R", payment.ID(), 125000).Is(201).Has("status", "succeeded")
	s.API.Refund("part", paidWith(s, "gopay").ID(), 25000).Is(201)
}

func TestGoPayPayerReadsWordsAndNoDigest(t *testing.T) {
	s := subject.Open(t)
	for _, method := range []string{"gopay", "qris"} {
		refund := s.API.Refund(method, paidWith(s, method).ID(), 25000).Is(201)
		s.StandIn.change(refund.Field("provider_id"), func(tx *transaction) {
			Equal(t, method+": the reason", tx.refunds[0].reason, "Pengembalian dana (refund)")
		})
	}
}
