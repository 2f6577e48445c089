package payment_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sekali/sekali/db/ledger"
	"github.com/sekali/sekali/internal/dev/sandbox"
	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/server"
	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

func forOrder(order string) string { return fmt.Sprintf(`"order_id":%q`, order) }

func TestEachMethodThatChargesChargesOnce(t *testing.T) {
	inBothModes(t, func(t *testing.T, s *shop) {
		s.Instance = s.Start(s.provider.Use, func(settings *server.Settings) { settings.Wait = time.Minute })
		for i, method := range []string{sandbox.MethodOK, sandbox.MethodSlow, sandbox.MethodLostReply, sandbox.MethodFlaky, sandbox.MethodPending} {
			order := s.Order(100)
			send := func() Response { return s.Pay(method, s.account, 100, method, forOrder(order)) }
			final := send().Is(201).IsFirst() // the request itself outlasts a lost reply or a 503
			paid := s.Await(s.Client, final.Header.Get("Location"), "succeeded", time.Minute)
			send().Replays(final)
			s.Get("/v1/orders/"+order).Has("status", "paid")
			s.provider.HasMoved(i+1, 0)
			s.Get("/v1/accounts/"+s.account+"/entries").Has("data.0.source_id", paid.ID()).Has("data.0.source_type", "payment")
		}
		s.HasBalance(s.account, 500)
		Equal(t, "accounts shown", len(s.Get("/v1/accounts").Column("data", "id")), 1)
		Equal(t, "tokens kept", s.Count("payments.payments WHERE payment_method <> ''"), 0)
		Equal(t, "a token is shown or logged", strings.Contains(s.Get("/v1/payments").Body+s.Log(), "pm_"), false)
	})
}

func TestDeclineIsStoredAndFreesTheOrderAndTheReference(t *testing.T) {
	inBothModes(t, func(t *testing.T, s *shop) {
		order := s.Order(100000)
		more := []string{forOrder(order), `"reference":"cart-1"`}
		send := s.pay(s.Client, sandbox.MethodDeclined, more...)
		declined := send().Fails(402, "PAYMENT_DECLINED").IsFirst()
		send().Replays(declined)
		s.Get("/v1/payments/"+declined.Field("payment_id")).Has("status", "failed").Has("reason", "declined")
		s.Get("/v1/orders/"+order).Has("status", "open")

		paid := s.Pay("K2", s.account, 100000, sandbox.MethodOK, more...).Is(201)
		s.Pay("K3", s.account, 100000, sandbox.MethodOK, more...).Fails(422, "DUPLICATE_REFERENCE").Has("existing_id", paid.ID())
		s.Pay("K4", s.account, 5, sandbox.MethodOK, more[1]).Fails(422, "DUPLICATE_REFERENCE")
		Equal(t, "payments with the reference", len(s.Get("/v1/payments?reference=cart-1").Column("data", "id")), 2)
		s.provider.HasMoved(1, 0)
	})
}

func TestRefusedPaymentsReachNoProvider(t *testing.T) {
	inBothModes(t, func(t *testing.T, s *shop) {
		cancelled, order := s.Order(100), s.Order(100)
		s.Delete("/v1/orders/" + cancelled).Is(200)
		ok := func(more ...string) string { return PaymentBody(s.account, 100, sandbox.MethodOK, more...) }
		for _, c := range []struct {
			body   string
			status int
			code   string
		}{
			{PaymentBody("acct_unknown", 100, sandbox.MethodOK), 404, "NOT_FOUND"},
			{ok(forOrder("ord_unknown")), 404, "NOT_FOUND"},
			{ok(forOrder(cancelled)), 422, "ORDER_NOT_OPEN"},
			{PaymentBody(s.account, 99, sandbox.MethodOK, forOrder(order)), 422, "AMOUNT_MISMATCH"},
			{strings.Replace(ok(), "IDR", "USD", 1), 422, "CURRENCY_MISMATCH"},
			{strings.Replace(ok(forOrder(order)), "IDR", "USD", 1), 422, "CURRENCY_MISMATCH"},
		} {
			s.Post("/v1/payments", NewKey(), c.body).Fails(c.status, c.code).IsFirst()
		}
		s.As(s.Tenant("other")).Post("/v1/payments", NewKey(), ok()).Fails(404, "NOT_FOUND")
		s.Pay("K", s.account, 100, "pm_unknown").Fails(400, "INVALID_REQUEST").Has("errors.0.field", "payment_method")
		s.Get("/v1/idempotency-keys?key=K").Has("data", "[]")
		s.Get("/v1/orders/"+order).Has("status", "open")
		Equal(t, "payments", s.Count("payments.payments"), 0)
		s.provider.HasMoved(0, 0)
	})
}

func TestClearingAccountCanOnlyBeRead(t *testing.T) {
	inBothModes(t, func(_ *testing.T, s *shop) {
		s.paid()
		clearing := id.Account.Format(ledger.ClearingID("IDR"))
		s.Get("/v1/accounts/"+clearing).Has("kind", "system").Has("balance", "-100000.00")
		s.Transfer(NewKey(), clearing, s.account, 1).Fails(404, "NOT_FOUND")
		s.Transfer(NewKey(), s.account, clearing, 1).Fails(404, "NOT_FOUND")
		s.Pay(NewKey(), clearing, 1, sandbox.MethodOK).Fails(404, "NOT_FOUND")
	})
}

func TestWithNoProviderPaymentsAre501AndReplaysStillWork(t *testing.T) {
	inBothModes(t, func(t *testing.T, s *shop) {
		first := s.pay(s.Client, sandbox.MethodOK)().Is(201)
		bare := s.Start()
		s.pay(bare.Client, sandbox.MethodOK)().Replays(first)
		for _, r := range []Response{bare.Pay("K2", s.account, 1, sandbox.MethodOK), bare.Refund("K2", first.ID(), 1)} {
			Equal(t, "it names the setting", strings.Contains(r.Fails(501, "PROVIDER_NOT_CONFIGURED").Body, "SEKALI_PROVIDER"), true)
		}
		bare.Get("/v1/idempotency-keys?key=K2").Has("data", "[]")

		bare.Notify(WebhookSecret, "evt", s.charge()).Is(404)
		unsigned := s.Start(s.provider.Use, func(settings *server.Settings) { settings.WebhookSecret = []string{" "} })
		unsigned.Notify(" ", "evt", s.charge()).Is(404)
	})
}

func TestCopiesOfAPaymentOverTwoInstancesChargeOnce(t *testing.T) {
	inBothModes(t, func(_ *testing.T, s *shop) {
		clients := []Client{s.Client, s.Start(s.provider.Use).Client}
		OneFirst(Together(30, func(i int) Response { return s.pay(clients[i%2], sandbox.MethodOK)() })).Is(201)
		s.provider.HasMoved(1, 0)
	})
}

func TestDuplicateGets409DuringTheFirstAttemptAnd202AfterIt(t *testing.T) {
	inBothModes(t, func(_ *testing.T, s *shop) {
		other := s.Start(s.provider.Use, func(settings *server.Settings) { settings.Wait = 100 * time.Millisecond })
		arrived, fail := make(chan struct{}, 100), make(chan struct{})
		stall := func(http.ResponseWriter, *http.Request, func(http.ResponseWriter)) {
			arrived <- struct{}{}
			<-fail
			panic(http.ErrAbortHandler)
		}
		s.provider.OnSend(stall)
		first := Later(s.pay(s.Client, sandbox.MethodOK))
		<-arrived
		s.pay(other.Client, sandbox.MethodOK)().Fails(409, "IDEMPOTENCY_KEY_IN_FLIGHT")
		s.pay(other.Client, sandbox.MethodSlow)().Fails(422, "IDEMPOTENCY_KEY_REUSED")
		other.Get("/v1/idempotency-keys?key=K").Has("data.0.state", "in_progress").Has("data.0.expires_at", "null")

		s.provider.Intercept(stall)
		fail <- struct{}{}
		first().Is(202)
		<-arrived // the recovery worker's attempt is now running
		s.pay(other.Client, sandbox.MethodOK)().Is(202).Has("id", first().ID())

		s.provider.Restore()
		close(fail)
		s.Retry(s.pay(other.Client, sandbox.MethodOK)).Is(201).Has("id", first().ID())
		s.provider.HasMoved(1, 0)
	})
}

func TestTwoPaymentsAtOnceForOneOrderChargeOnce(t *testing.T) {
	inBothModes(t, func(t *testing.T, s *shop) {
		clients, order := []Client{s.Client, s.Start(s.provider.Use).Client}, s.Order(100)
		answers := Together(8, func(i int) Response {
			return clients[i%2].Pay(NewKey(), s.account, 100, sandbox.MethodOK, forOrder(order))
		})
		Equal(t, "statuses", fmt.Sprint(Statuses(answers)), "map[201:1 422:7]")
		s.Delete("/v1/orders/"+order).Fails(422, "ORDER_NOT_OPEN")
		s.provider.HasMoved(1, 0)
	})
}

func TestPendingPaymentIsCancelledAtTheProviderBeforeItFails(t *testing.T) {
	inBothModes(t, func(t *testing.T, s *shop) {
		order := s.Order(100000)
		send := s.pay(s.Client, sandbox.MethodAbandoned, forOrder(order))
		pending := send().Is(201).IsFirst().Has("status", "pending").Has("next_action.type", "wait")
		s.Patch("/v1/orders/"+order, NewKey(), `{"add_items":[{"sku":"B","quantity":1,"unit_price":1}]}`).Fails(422, "ORDER_NOT_OPEN")
		s.Refund(NewKey(), pending.ID(), 1).Fails(422, "PAYMENT_NOT_REFUNDABLE")

		tried := make(chan string, 100)
		s.provider.Intercept(func(w http.ResponseWriter, r *http.Request, _ func(http.ResponseWriter)) {
			tried <- r.URL.Path
			w.WriteHeader(http.StatusBadGateway)
		})
		s.Age(24 * time.Hour)
		Equal(t, "it tries to cancel", strings.HasSuffix(<-tried, "/cancel"), true)
		s.Get(pending.Header.Get("Location")).Has("status", "pending")

		s.provider.Restore()
		s.Await(s.Client, pending.Header.Get("Location"), "failed", 10*time.Minute).Has("reason", "expired").Has("next_action", "null")
		s.Get("/v1/orders/"+order).Has("status", "open")
		send().Replays(pending)
		s.provider.HasMoved(0, 0)
	})
}

func TestKeyReusedAfterItsRetentionChargesAgain(t *testing.T) {
	inBothModes(t, func(t *testing.T, s *shop) {
		send := s.pay(s.Client, sandbox.MethodOK)
		expires, err := http.ParseTime(send().Is(201).Header.Get("Idempotency-Expires"))
		Must(t, err)
		Equal(t, "retention", time.Until(expires).Round(time.Hour), 168*time.Hour)
		s.ExpireKeys()
		send().Is(201).IsFirst()
		s.provider.HasMoved(2, 0)

		s.ExpireKeys()
		s.Start()
		Eventually(t, "the sweep", func() bool { return s.Count("idempotency.keys") == 0 })
		send().Is(201).IsFirst()
		s.provider.HasMoved(3, 0)
		s.HasBalance(s.account, 300000)
	})
}

func TestDuplicateReferenceSaysWhetherItIsTheSamePayment(t *testing.T) {
	inBothModes(t, func(_ *testing.T, s *shop) {
		const reference = `"reference":"r"`
		order := forOrder(s.Order(100))
		paid := s.Pay("K", s.account, 100, sandbox.MethodOK, order, reference).Is(201).ID()
		for body, matches := range map[string]string{
			PaymentBody(s.account, 100, sandbox.MethodOK, order, reference):                                   "true",
			PaymentBody(s.account, 100, sandbox.MethodSlow, order, reference, `"metadata":{"a":"b"}`):         "true",
			PaymentBody(s.account, 101, sandbox.MethodOK, order, reference):                                   "false",
			PaymentBody(s.Account(), 100, sandbox.MethodOK, order, reference):                                 "false",
			PaymentBody(s.account, 100, sandbox.MethodOK, forOrder(s.Order(100)), reference):                  "false",
			PaymentBody(s.account, 100, sandbox.MethodOK, reference):                                          "false",
			strings.Replace(PaymentBody(s.account, 100, sandbox.MethodOK, order, reference), "IDR", "USD", 1): "false",
		} {
			s.Post("/v1/payments", NewKey(), body).Fails(422, "DUPLICATE_REFERENCE").Has("existing_id", paid).Has("matches", matches)
		}
		s.provider.HasMoved(1, 0)
	})
}

func TestPaymentMakesOneCallToAProviderWithKeys(t *testing.T) {
	w := NewWorld(t)
	provider := w.StartSandbox(sandbox.Config{})
	a := w.Start(provider.Use)
	account := a.Account()
	var calls atomic.Int32
	provider.Intercept(func(w http.ResponseWriter, _ *http.Request, serve func(http.ResponseWriter)) {
		calls.Add(1)
		serve(w)
	})
	for range 20 {
		a.Pay(NewKey(), account, 1, sandbox.MethodOK).Is(201)
	}
	if calls.Load() >= 30 { // the sandbox's capabilities are read every few seconds
		t.Errorf("20 payments made %d calls", calls.Load())
	}
}
