package stripe_test

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sekali/sekali/db/money"
	"github.com/sekali/sekali/internal/provider"
	"github.com/sekali/sekali/internal/server"
	"github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
	. "github.com/sekali/sekali/internal/testkit/providertest"
)

func TestMain(m *testing.M) { os.Exit(Main(m)) }

var subject = Subject[*standIn]{
	Settings: server.ProviderSettings{Provider: "stripe", StripeSecretKey: apiKey}, NewStandIn: newStandIn,
	Paid: cardPaid, Declined: cardDeclined, Awaited: card3DS, Abandoned: card3DS,
	KeysLast: 24 * time.Hour, Rp125000: "12500000 idr", Rp25000: "2500000 idr", Reversals: reversals,
}

func TestConformance(t *testing.T) { subject.Run(t) }

func TestStored500IsSettledByALookUp(t *testing.T) {
	s := subject.Open(t)
	s.Pay("P", cardCrash).Is(202)
	s.World.Pass(time.Minute)
	s.Pay("P", cardCrash).Is(202)
	s.StandIn.reconcile()
	payment := s.World.Retry(func() apitest.Response { return s.Pay("P", cardCrash) })
	payment.Is(201).Has("status", "succeeded")
	s.HasMoved(provider.Charge, s.Rp125000)
}

func TestKeyInFlightIsUnknown(t *testing.T) {
	r, charge := subject.Start(t), Charge(cardPaid)
	r.StandIn.executing = func() { r.Sends(charge, provider.Unknown) }
	r.Sends(charge, provider.Succeeded)
	r.HasMoved(provider.Charge, r.Rp125000)
}

func TestLookUpReadsEveryPageThoughSearchIsStale(t *testing.T) {
	r, charge := subject.Start(t), Charge(cardPaid)
	refund := Refund(r.Sends(charge, provider.Succeeded))
	r.Sends(refund, provider.Succeeded)
	for range 2 * pageSize {
		r.Sends(Charge(cardPaid), provider.Succeeded)
		another := refund
		another.Reference = Charge("").Reference
		r.Sends(another, provider.Succeeded)
	}
	for _, req := range []provider.Request{charge, refund} {
		r.Restore()
		r.Finds(req, provider.Succeeded)
		for _, status := range []int{200, 500} {
			r.Intercept(func(w http.ResponseWriter, asked *http.Request, serve func(http.ResponseWriter)) {
				if asked.URL.Query().Has("starting_after") {
					Answer(status, "{}")(w, asked, serve)
				} else {
					serve(w)
				}
			})
			r.Finds(req, provider.Unknown)
		}
	}
}

func TestFailedCardIsDeclinedOnlyOnceThePayerCannotTryAnother(t *testing.T) {
	r := subject.Start(t)
	charge := Charge(card3DS)
	pending := r.Is(r.Send(t.Context(), charge), charge, provider.Pending)
	Equal(t, "the action", pending.NextAction["type"], "use_stripe_sdk")
	Equal(t, "it has the client secret", strings.HasPrefix(pending.NextAction["client_secret"], pending.ID+"_secret_"), true)
	r.StandIn.change(pending.ID, (*object).failCard)

	found := r.Finds(charge, provider.Unknown)
	r.OnPost(Answer(500, "")) // the cancel
	r.Is(provider.CancelIfNeeded(t.Context(), r, charge, found), charge, provider.Unknown)
	r.Is(provider.CancelIfNeeded(t.Context(), r, charge, found), charge, provider.Declined)
	r.StandIn.Pay(pending.ID)
	r.HasMoved(provider.Charge)
}

func TestPollAndNotificationCancelAFailedCard(t *testing.T) {
	s := subject.Open(t)
	notified, polled := s.Pay("notified", card3DS), s.Pay("polled", card3DS)
	s.World.Exec("UPDATE payments.payments SET check_at = deadline WHERE provider_id = $1", notified.Field("provider_id"))
	for _, payment := range []apitest.Response{notified, polled} {
		s.StandIn.change(payment.Field("provider_id"), (*object).failCard)
	}
	s.Notify(notified)
	for _, payment := range []apitest.Response{notified, polled} {
		s.World.Await(s.API.Client, "/v1/payments/"+payment.ID(), "failed", 0).Has("message", "The card was declined.")
		s.StandIn.Pay(payment.Field("provider_id"))
	}
	s.HasMoved(provider.Charge)
}

func TestAuditChangesNothingAtStripe(t *testing.T) {
	s := subject.Open(t)
	s.StandIn.change(s.Pay("P", cardPaid).Is(201).Field("provider_id"), (*object).failCard)
	s.Intercept(func(w http.ResponseWriter, r *http.Request, serve func(http.ResponseWriter)) {
		Equal(t, "the method of "+r.URL.Path, r.Method, http.MethodGet)
		serve(w)
	})
	Equal(t, "findings", s.Findings(), "succeeded, but moved no money at the provider")
}

func TestAnotherApplicationsPaymentIsIgnored(t *testing.T) {
	r := subject.Start(t)
	id := r.Sends(Charge(card3DS), provider.Pending).ID
	r.StandIn.change(id, func(o *object) { o.failCard(); o.Metadata = nil })
	header, body := r.StandIn.Notification(NewSecret, id)
	_, facts, err := r.Webhook()(t.Context(), header, body)
	Must(t, err)
	Equal(t, "facts", len(facts), 0)
	r.StandIn.Pay(id)
	r.HasMoved(provider.Charge, r.Rp125000)
}

func TestStatuses(t *testing.T) {
	r := subject.Start(t)
	charge := r.Sends(Charge(cardPaid), provider.Succeeded)
	refund := r.Sends(Refund(charge), provider.Succeeded)
	for req, outcomes := range map[provider.Request]map[string]provider.Outcome{
		charge: {
			"processing": provider.Pending, "requires_capture": provider.Pending, "requires_confirmation": provider.Pending,
			"canceled": provider.Declined, "novel": provider.Unknown,
		},
		refund: {
			"pending": provider.Pending, "requires_action": provider.Pending,
			"failed": provider.Declined, "canceled": provider.Declined, "novel": provider.Unknown,
		},
	} {
		for status, want := range outcomes {
			r.StandIn.setStatus(req.ID, status)
			r.Finds(req, want)
		}
	}
	for status, want := range map[string]provider.Outcome{"pending": provider.Pending, "requires_action": provider.Declined} {
		r.StandIn.setStatus(refund.ID, status)
		r.Is(r.Cancel(t.Context(), refund), refund, want)
	}
}

func TestErrorsAreSentOnceAndQuoteNoSecret(t *testing.T) {
	r := subject.Start(t)
	for _, c := range []struct {
		status     int
		kind, code string
		want       provider.Outcome
	}{
		{402, "card_error", "card_declined", provider.Declined},
		{400, "invalid_request_error", "amount_too_small", provider.Declined},
		{400, "invalid_request_error", "resource_missing", provider.Declined},
		{400, "invalid_request_error", "", provider.NotDone},
		{401, "invalid_request_error", "api_key_expired", provider.NotDone},
		{403, "invalid_request_error", "", provider.NotDone},
		{429, "invalid_request_error", "rate_limit", provider.NotDone},
		{429, "invalid_request_error", "lock_timeout", provider.Unknown},
		{400, "idempotency_error", "", provider.Unknown},
		{409, "invalid_request_error", "", provider.Unknown},
		{500, "api_error", "resource_missing", provider.Unknown},
		{400, "novel_error", "", provider.Unknown},
	} {
		var sends atomic.Int32
		refusal := fail(c.status, apiError{Type: c.kind, Code: c.code, Message: fmt.Sprint(apiKey, " ", cardPaid, " pi_1_secret_2")})
		r.Intercept(func(w http.ResponseWriter, req *http.Request, serve func(http.ResponseWriter)) {
			sends.Add(1)
			w.Header().Set("Stripe-Should-Retry", "true")
			Answer(c.status, string(refusal.body))(w, req, serve)
		})
		charge := Charge(cardPaid)
		got := r.Is(r.Send(t.Context(), charge), charge, c.want)
		Equal(t, "sends", sends.Load(), 1)
		Equal(t, got.Message+" is permanent", got.Permanent, c.status == 400 && c.want == provider.NotDone)
		Equal(t, got.Message+" is redacted", strings.HasSuffix(got.Message, "[redacted] [redacted] [redacted]"), true)
	}
}

func TestRefundIsNotDeclinedByItself(t *testing.T) {
	r := subject.Start(t)
	charge := r.Sends(Charge(cardPaid), provider.Succeeded)
	refund := Refund(charge)
	refund.Amount = charge.Amount
	r.Sends(refund, provider.Succeeded)
	r.StandIn.ForgetKeys()
	r.Sends(refund, provider.Succeeded)
	r.HasMoved(provider.Refund, r.Rp125000)
}

func TestStaleReportOfARefundIsNotBelieved(t *testing.T) {
	r := subject.Start(t)
	refund := Refund(r.Sends(Charge(cardPaid), provider.Succeeded))
	id := r.Sends(refund, provider.Succeeded).ID
	header, body := r.StandIn.Notification(NewSecret, id)
	r.StandIn.setStatus(id, "failed")
	r.Sends(refund, provider.Declined)
	r.Is(r.Hears(refund, header, body), refund, provider.Declined)
}

func TestEvents(t *testing.T) {
	r := subject.Start(t)
	charge := r.Sends(Charge(cardPaid), provider.Succeeded)
	_, body := r.StandIn.Notification(NewSecret, charge.ID)
	r.Is(r.Hears(charge, sign(body, time.Now(), "one not yet set here", NewSecret), body), charge, provider.Succeeded)

	_, _, err := r.Webhook()(t.Context(), sign(body, time.Now().Add(-6*time.Minute), NewSecret), body)
	Equal(t, "an old one is refused", errors.Is(err, provider.ErrNotAuthentic), true)

	r.Intercept(Answer(503, ""))
	_, _, err = r.Webhook()(t.Context(), sign(body, time.Now(), NewSecret), body)
	Equal(t, "one that cannot be read back is asked for again", err != nil && !errors.Is(err, provider.ErrNotAuthentic), true)

	for _, other := range []string{
		`{"id":"evt_1","data":{"object":{"object":"customer","id":"cus_1"}}}`,
		`{"id":"evt_2","account":"acct_1","data":{"object":{"object":"refund","id":"re_1"}}}`,
	} {
		_, facts, err := r.Webhook()(t.Context(), sign([]byte(other), time.Now(), NewSecret), []byte(other))
		Must(t, err)
		Equal(t, "facts", len(facts), 0)
	}
}

func TestAmountsAreInStripesUnit(t *testing.T) {
	for _, c := range []struct{ currency, amount, moved, refused string }{
		{currency: "USD", amount: "19.99", moved: "1999 usd"},
		{currency: "JPY", amount: "500", moved: "500 jpy"},
		{currency: "ISK", amount: "500", moved: "50000 isk"},
		{currency: "MGA", amount: "500.00", moved: "500 mga"},
		{currency: "KWD", amount: "5.120", moved: "5120 kwd"},
		{currency: "IDR", amount: "9999999999.99", moved: "999999999999 idr"},
		{currency: "IDR", amount: "10000000000", refused: "amount"},
		{currency: "ISK", amount: "10000000000", refused: "amount"},
		{currency: "MGA", amount: "500.20", refused: "amount"},
		{currency: "KWD", amount: "5.124", refused: "amount"},
		{currency: "UGX", amount: "500", refused: "currency"},
		{currency: "KPW", amount: "500", refused: "currency"},
	} {
		t.Run(c.amount+c.currency, func(t *testing.T) {
			r, charge := subject.Start(t), Charge(cardPaid)
			charge.Currency = money.Currency(c.currency)
			var err error
			charge.Amount, err = charge.Currency.Parse(c.amount)
			Must(t, err)
			if refusal, refused := errors.AsType[*provider.Unsupported](r.Check(charge)); refused {
				Equal(t, "the refused field", refusal.Field, c.refused)
				return
			}
			r.Sends(charge, provider.Succeeded)
			r.HasMoved(provider.Charge, c.moved)
		})
	}
}

func TestStartUpNamesWhatIsMissing(t *testing.T) {
	for _, key := range []string{"", "pk_test_publishable"} {
		_, err := server.ProviderSettings{Provider: "stripe", StripeSecretKey: key}.NewProvider()
		Equal(t, fmt.Sprint(err, " names the key"), strings.HasPrefix(fmt.Sprint(err), "SEKALI_STRIPE_SECRET_KEY"), true)
	}
}

func TestKeyChanges(t *testing.T) {
	subject.RunKeyChanges(t,
		func(s *server.ProviderSettings) { s.StripeSecretKey = rotatedKey }, func(s *server.ProviderSettings) { s.StripeSecretKey = liveKey })
}

func TestSavedCardNeedsItsCustomerAndIsRefusedAtOnceWithout(t *testing.T) {
	s := subject.Open(t)
	refused := s.Pay("no customer", cardSaved).Fails(402, "PAYMENT_DECLINED")
	Equal(t, refused.Field("detail"), strings.Contains(refused.Field("detail"), "The PaymentMethod [redacted] belongs to a Customer."), true)
	Equal(t, "attempts", s.World.Count("payments.attempts"), 1)

	const owner, absent = `"customer":"` + customer + `"`, `"off_session":true`
	s.API.Pay("wrong id", s.Account, 125000, cardSaved, `"customer":"17"`).Fails(400, "INVALID_REQUEST").Has("errors.0.field", "customer")
	s.API.Pay("present", s.Account, 125000, cardSaved, owner).Is(201).Has("status", "pending")
	s.API.Pay("needs its payer", s.Account, 125000, card3DS, absent).Fails(402, "PAYMENT_DECLINED")
	s.OnPost(Answer(502, "")) // so that the second attempt must read both from the database
	s.World.Retry(func() apitest.Response { return s.API.Pay("absent", s.Account, 125000, cardSaved, owner, absent) }).
		Is(201).Has("status", "succeeded").Has("customer", customer)
	s.HasMoved(provider.Charge, s.Rp125000)
}

func TestRefusalAfterAnUnknownSendFailsNothing(t *testing.T) {
	s := subject.Open(t)
	s.API.Stop()
	s.API = s.World.Start(s.Use, apitest.NoWait)
	s.OnPost(Answer(502, ""))
	s.Pay("P", cardSaved).Is(202)
	Eventually(t, "a refusal", func() bool {
		return s.World.Count("payments.attempts WHERE message LIKE '%belongs to a Customer%'") > 0
	})
	s.Pay("P", cardSaved).Is(202)
}

func TestRefundOfAnotherAccountsChargeIsRefusedForGood(t *testing.T) {
	r, charge := subject.Start(t), Charge(cardPaid)
	charge.ID = "pi_elsewhere"
	refund := Refund(charge)
	Equal(t, "it is permanent", r.Is(r.Send(t.Context(), refund), refund, provider.NotDone).Permanent, true)
}

func TestRefusalKeepsItsMessageThoughTheLookUpFails(t *testing.T) {
	r := subject.Start(t)
	refund := Refund(r.Sends(Charge(cardPaid), provider.Succeeded))
	r.OnPost(func(w http.ResponseWriter, req *http.Request, serve func(http.ResponseWriter)) {
		r.Intercept(Answer(502, "<html>"))
		Answer(400, `{"error":{"type":"invalid_request_error","code":"charge_disputed","message":"It is disputed."}}`)(w, req, serve)
	})
	got := r.Is(r.Send(t.Context(), refund), refund, provider.Unknown).Message
	Equal(t, got, strings.Contains(got, "It is disputed.") && strings.Contains(got, "look-up"), true)
}
