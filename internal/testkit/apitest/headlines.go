package apitest

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/dev/sandbox"
	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/payment"
	"github.com/sekali/sekali/internal/testkit/pgtest"
)

// Headline is a search in the console, and the whole headline that it must get.
type Headline struct {
	Name, Query, Want string
	// Also is on the page too.
	Also []string
}

// headlineShop brings about each state that the console has a headline for.
type headlineShop struct {
	*World
	api       *Instance
	provider  *Sandbox
	account   string
	headlines []Headline
}

// NewHeadlines starts an instance whose books have a case of every headline, and returns its admin address.
func NewHeadlines(t *testing.T) (adminURL string, _ []Headline) {
	s := headlineShop{World: NewWorld(t)}
	s.provider = s.StartSandbox(sandbox.Config{})
	s.api = s.Start(s.provider.Use, s.provider.UseForPayouts, NoWait)
	s.account = s.api.Funded(125000)
	paid := s.settled()
	s.differences()
	s.adjusted()
	s.payouts()
	s.endpoints()
	// From here on the provider does not answer, so that what is unsettled stays so.
	s.unsettled(paid)
	return s.api.AdminURL, s.headlines
}

func (s *headlineShop) want(name, query, headline string, also ...string) {
	s.headlines = append(s.headlines, Headline{name, query, headline, also})
}

// pay credits a new account each time, so that no payment is a possible duplicate of another.
func (s *headlineShop) pay(key, method string, more ...string) Response {
	return s.api.Pay(key, s.api.Account(), 125000, method, more...)
}

// recordOf returns the sandbox's record of a payment as if it had succeeded.
func (s *headlineShop) recordOf(paymentID string) sandbox.Operation {
	const query = "SELECT ARRAY[provider_id, provider_reference] FROM payments.payments WHERE tenant_id = 'acme' AND id = $1"
	names := pgtest.Value[[]string](s.DB, query, id.Payment.Parse(paymentID))
	return sandbox.Operation{ID: names[0], Reference: names[1], Kind: "charge", Amount: "125000", Currency: "IDR", Status: sandbox.Succeeded}
}

func (s *headlineShop) notify(op sandbox.Operation) {
	s.api.Notify(WebhookSecret, NewKey(), op).Is(200)
}

func (s *headlineShop) settled() (paid string) {
	const once = "Charged once: 125,000.00 IDR."
	s.pay("declined", sandbox.MethodDeclined).Is(402)
	s.want("declined", "declined", "Not charged.")

	s.pay("first-try", sandbox.MethodDeclined, `"reference":"cart-1"`).Is(402)
	paid = s.pay("second-try", sandbox.MethodOK, `"reference":"cart-1"`).Is(201).ID()
	s.want("same-reference", "first-try", once, paid)
	s.pay("third-try", sandbox.MethodOK, `"reference":"cart-1"`).Is(422)
	s.want("refused-as-a-duplicate", "third-try", once, "422 DUPLICATE_REFERENCE")

	forOrder := `"order_id":"` + s.api.Order(125000) + `"`
	s.pay("card", sandbox.MethodDeclined, forOrder).Is(402)
	ofOrder := s.pay("wallet", sandbox.MethodOK, forOrder).Is(201).ID()
	s.api.Refund(NewKey(), ofOrder, 25000).Is(201)
	s.want("same-order", "card", once+" Refunded once: 25,000.00 IDR.")
	s.want("unpaid-order", s.api.Order(5), "No payment names this order.")

	s.pay("used-twice", sandbox.MethodOK).Is(201)
	s.Exec("DELETE FROM idempotency.keys WHERE tenant_id = 'acme' AND key = 'used-twice'")
	s.pay("used-twice", sandbox.MethodOK).Is(201)
	s.want("twice", "used-twice", "Charged 2 times: 125,000.00 IDR and 125,000.00 IDR.")

	s.api.Transfer("too-much", s.api.Account(), s.account, 5).Is(422)
	s.want("refused", "too-much", "This request was refused, and moved no money. One under another key may have.", "INSUFFICIENT_FUNDS")
	return s.pay(NewKey(), sandbox.MethodOK).Is(201).ID()
}

func (s *headlineShop) differences() {
	const differ = "The provider's books differ from ours, so it is not certain whether or how often the payer was charged."
	second := s.recordOf(s.pay("duplicated", sandbox.MethodOK).Is(201).ID())
	second.ID = "sb_second"
	s.notify(second)
	for _, query := range []string{"duplicated", "sb_second"} {
		s.want(query, query, differ+" Our books have 125,000.00 IDR as charged.", "sekali discrepancy close --reason 'WHAT YOU DID' "+second.Reference)
	}

	s.notify(s.recordOf(s.pay("paid-after-all", sandbox.MethodDeclined).Is(402).Field("payment_id")))
	s.want("paid-after-all", "paid-after-all", differ, "though it failed here")

	returned := s.recordOf(s.pay("returned", sandbox.MethodDeclined).Is(402).Field("payment_id"))
	s.notify(returned)
	pgtest.Must(s.t, payment.CloseDiscrepancies(s.t.Context(), paydb.New(s.PoolAs("run")), returned.Reference, payment.Review{By: "dewi", Reason: "refunded by hand"}))
	s.want("closed", "returned", "The provider's books differed from ours. An operator's note below says what was done.", "closed by dewi", "refunded by hand")

	second.ID, second.Reference = "sb_stranger", "-x'; reboot"
	s.notify(second)
	s.want("stranger", "sb_stranger", differ, `'WHAT YOU DID' -- '-x'\''; reboot'`)
}

// act has the sandbox do something by itself and notify it, and returns the id of what it made.
func (s *headlineShop) act(path, body string) string {
	answer := httptest.NewRecorder()
	s.provider.ServeHTTP(answer, httptest.NewRequestWithContext(s.t.Context(), http.MethodPost, path, strings.NewReader(body)))
	var made sandbox.Operation
	pgtest.Must(s.t, json.Unmarshal(answer.Body.Bytes(), &made))
	s.notify(s.provider.Report(made.ID))
	return made.ID
}

func (s *headlineShop) adjusted() {
	const once, disputed = "Charged once: 125,000.00 IDR.", " The provider took back 40,000.00 IDR for a dispute."
	charge := func(key string) string {
		return "/charges/" + s.pay(key, sandbox.MethodOK).Is(201).Field("provider_id")
	}
	s.want("disputed", s.act(charge(NewKey())+"/dispute", `{"amount":40000}`), once+disputed, "adjustment.created")
	s.act("/disputes/"+s.act(charge("dispute-won")+"/dispute", `{"amount":40000}`)+"/win", "{}")
	s.want("dispute-won", "dispute-won", once+disputed+" The tenant won a dispute, and got 40,000.00 IDR back.")
	s.act(charge(NewKey())+"/reverse", "{}")
	s.want("reversed", s.api.Get("/v1/adjustments").Field("data.0.id"), once+" The provider then reversed 125,000.00 IDR.")
	s.want("dashboard-refund", s.act(charge(NewKey())+"/refund", `{"amount":5000}`), once+" Refunded once: 5,000.00 IDR.", "made in the provider's dashboard")

	refund := s.api.Refund("refund-failed", s.pay(NewKey(), sandbox.MethodOK).Is(201).ID(), 5000).Is(201)
	s.act("/refunds/"+refund.Field("provider_id")+"/reverse", "{}")
	s.want("refund-failed", "refund-failed", once+" A refund of 5,000.00 IDR failed after it had succeeded, so the payer does not have it.")

	s.api.Post("/v1/payments/"+s.pay("cancelled", sandbox.MethodAbandoned).Is(201).ID()+"/cancel", "changed-my-mind", "{}").Is(200)
	s.want("cancelled", "cancelled", "Not charged.", "Reason: cancelled", "changed-my-mind")
}

func (s *headlineShop) payouts() {
	s.api.PayOut("payout-declined", s.account, 9000, sandbox.MethodDeclined).Is(402)
	s.want("payout-declined", "payout-declined", "Not paid out.")
	s.api.PayOut("wrong-account", s.account, 9000, sandbox.MethodDeclined, `"reference":"salary-1"`).Is(402)
	s.api.PayOut(NewKey(), s.account, 9000, sandbox.MethodOK, `"reference":"salary-1"`).Is(201)
	s.want("paid-out", "wrong-account", "Paid out once: 9,000.00 IDR.", "To Siti Rahayu at ID_BCA")
	returned := s.act("/payouts/"+s.api.PayOut(NewKey(), s.account, 9000, sandbox.MethodOK).Is(201).Field("provider_id")+"/reverse", "{}")
	s.want("payout-returned", returned, "A payout of 9,000.00 IDR was returned, so the recipient does not have it.")
}

// endpoints makes two that take no event of the shop's, so that nothing is sent to their address.
func (s *headlineShop) endpoints() {
	create := func() string {
		return s.api.Post("/v1/webhook-endpoints", NewKey(), `{"url":"`+s.provider.URL+`","event_types":["hold.expired"]}`).Is(201).ID()
	}
	disabled, failing := create(), create()
	s.api.Patch("/v1/webhook-endpoints/"+disabled, NewKey(), `{"disabled":true}`).Is(200)
	s.want("endpoint-disabled", disabled, "This webhook endpoint is disabled, and gets no events.", "Its tenant disabled it.", `{"disabled": false}`)
	s.Exec("UPDATE payments.webhook_endpoints SET failing_since = now(), last_error = 'the endpoint answered 500' WHERE tenant_id = 'acme' AND id = $1", id.WebhookEndpoint.Parse(failing))
	s.want("endpoint-failing", failing, "Deliveries to this webhook endpoint are failing.", "the endpoint answered 500")
}

func (s *headlineShop) unsettled(paid string) {
	const unknown = "It is not known yet whether the payer was charged 125,000.00 IDR."
	stopAnswering := func() {
		s.provider.Intercept(func(w http.ResponseWriter, r *http.Request, serve func(http.ResponseWriter)) {
			if r.URL.Path != "/capabilities" { // without these nothing would be sent, and so no outcome would be unknown
				panic(http.ErrAbortHandler)
			}
			serve(w)
		})
	}
	fail := func(paymentID string) {
		ref := payment.Ref{Tenant: "acme", Source: paydb.SourcePayment, ID: id.Payment.Parse(paymentID)}
		pgtest.Must(s.t, s.api.Payments.Resolve(s.t.Context(), ref, paydb.StatusFailed, "", payment.Review{By: "budi", Reason: "not in the dashboard"}))
	}
	stopAnswering()
	var stuck []string
	for range 3 {
		stuck = append(stuck, s.pay(NewKey(), sandbox.MethodOK).Is(202).ID())
	}
	for _, paymentID := range stuck {
		s.Await(s.api.Client, "/v1/payments/"+paymentID, "needs_review", 2*time.Hour)
	}
	s.want("needs-review", stuck[0], unknown, "sekali payment recheck "+stuck[0], "sekali payment resolve "+stuck[0]+" failed --reason", "may have moved money")

	s.provider.Restore()
	fail(stuck[1])
	pgtest.Eventually(s.t, "the failure to be confirmed", func() bool {
		s.Pass(time.Hour)
		return s.Count("payments.payments WHERE check_at IS NOT NULL") == 0
	})
	s.want("resolved", stuck[1], "Not charged, according to an operator.", "budi ran resolve, which left it failed", "Reason: not in the dashboard")
	s.want("pending", s.pay(NewKey(), sandbox.MethodAbandoned).Is(201).ID(), "Waiting for the payer to pay 125,000.00 IDR.")
	s.pay("reused", sandbox.MethodOK).Is(201)
	s.Exec("DELETE FROM idempotency.keys WHERE tenant_id = 'acme' AND key = 'reused'")
	s.pay("before-the-outage", sandbox.MethodDeclined, `"reference":"cart-2"`).Is(402)

	stopAnswering()
	fail(stuck[2])
	s.want("unconfirmed", stuck[2], "A payment failed, but the provider has not yet confirmed that it moved no money.")
	s.pay(NewKey(), sandbox.MethodOK, `"reference":"cart-2"`).Is(202)
	s.want("unknown", "before-the-outage", unknown, "must not try again under a new key")
	s.want("unknown-by-request", s.pay("reused", sandbox.MethodOK).Is(202).Header.Get("X-Request-Id"), unknown)
	s.want("so-far", "reused", "Charged once so far: 125,000.00 IDR. "+unknown)
	s.want("unknown-payout", s.api.PayOut(NewKey(), s.account, 9000, sandbox.MethodOK).Is(202).ID(), "It is not known yet whether the recipient was paid 9,000.00 IDR.", "sekali payout recheck po_")
	s.want("unknown-refund", s.api.Refund(NewKey(), paid, 1000).Is(202).ID(),
		"Charged once: 125,000.00 IDR. It is not known yet whether the payer was refunded 1,000.00 IDR.", "sekali refund recheck re_")
}
