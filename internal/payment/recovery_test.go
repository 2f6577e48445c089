package payment_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sekali/sekali/internal/dev/sandbox"
	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
	"github.com/sekali/sekali/internal/tools/faultproxy"
)

// An instance "crashes" by losing its database for good. The fault harness kills real processes.
func TestCrashAtAnyPointEndsInOneChargeOrNone(t *testing.T) {
	t.Parallel()
	const commit = faultproxy.Commit
	onSend := func(arm func(*faultproxy.Proxy), then Interceptor) func(*shop, *faultproxy.Proxy) {
		return func(s *shop, db *faultproxy.Proxy) {
			s.provider.OnSend(func(w http.ResponseWriter, r *http.Request, serve func(http.ResponseWriter)) {
				arm(db)
				then(w, r, serve)
			})
		}
	}
	die := func(db *faultproxy.Proxy) { db.SetDown(true) }
	answer := func(w http.ResponseWriter, _ *http.Request, serve func(http.ResponseWriter)) { serve(w) }

	for name, c := range map[string]struct {
		arm                    func(*shop, *faultproxy.Proxy)
		chargedAtOnce, charged int
	}{
		"before the intent commits":   {func(_ *shop, db *faultproxy.Proxy) { db.DropRequest(commit) }, 0, 0},
		"after the intent commits":    {func(_ *shop, db *faultproxy.Proxy) { db.DropReply(commit) }, 0, 1},
		"before the call arrives":     {onSend(die, drop), 0, 1},
		"during the call":             {onSend(die, loseReply), 1, 1},
		"after the call":              {onSend(die, answer), 1, 1},
		"before the last commit":      {onSend(func(db *faultproxy.Proxy) { db.DropRequest(commit) }, answer), 1, 1},
		"after the last commit lands": {onSend(func(db *faultproxy.Proxy) { db.DropReply(commit) }, answer), 1, 1},
	} {
		t.Run(name, func(t *testing.T) {
			inBothModes(t, func(t *testing.T, s *shop) {
				doomed, db := s.StartBehindProxy(s.provider.Use)
				c.arm(s, db)
				s.pay(doomed.Client, sandbox.MethodOK)().Is(503).Has("retryable", "true")
				die(db)
				s.provider.HasMoved(c.chargedAtOnce, 0)
				s.Audit()

				s.Age(time.Minute) // the client never returns
				Eventually(t, "recovery", func() bool {
					if s.Count("payments.attempts WHERE message LIKE '%may still arrive'") > 0 {
						s.Pass(time.Minute)
					}
					return s.Count("idempotency.keys WHERE expires_at IS NULL") == 0
				})
				s.provider.HasMoved(c.charged, 0)
				s.HasBalance(s.account, c.charged*100000)

				Equal(t, "its retry is a replay", s.pay(s.Client, sandbox.MethodOK)().Is(201).Replayed(), c.charged == 1)
				s.provider.HasMoved(1, 0)
			})
		})
	}
}

func TestReadOnlyDatabaseMeansNoCall(t *testing.T) {
	inBothModes(t, func(t *testing.T, s *shop) {
		s.provider.Intercept(func(http.ResponseWriter, *http.Request, func(http.ResponseWriter)) {
			t.Error("the provider was called")
		})
		s.SetReadOnly(true)
		for range 10 { // the first few meet connections that were cut
			s.pay(s.Client, sandbox.MethodOK)().Fails(503, "UNAVAILABLE")
		}
		Equal(t, "payments", s.Count("payments.payments"), 0)

		s.provider.Restore()
		s.SetReadOnly(false)
		s.Retry(s.pay(s.Client, sandbox.MethodOK)).Is(201)
		s.provider.HasMoved(1, 0)
	})
}

// loseIntents leaves what a replica that lagged behind every payment would hold.
func (s *shop) loseIntents() {
	for _, table := range []string{"idempotency.keys", "payments.attempts", "payments.entries", "payments.payments"} {
		s.Exec("DELETE FROM " + table)
	}
	s.Exec("UPDATE payments.accounts SET balance = 0, entry_count = 0, reserved = 0, incoming = 0")
}

func TestChargeWhoseIntentIsLostDuringTheCallIsRecordedForReview(t *testing.T) {
	inBothModes(t, func(t *testing.T, s *shop) {
		acted, release := s.holdReply(t)
		request := Later(s.pay(s.Client, sandbox.MethodOK))
		<-acted
		s.loseIntents()
		release()
		request().Fails(503, "UNAVAILABLE")
		Equal(t, "discrepancies", s.discrepancies(), "unknown_reference")
	})
}

func TestLostChargeThatAnOutageHidIsFoundAfterwards(t *testing.T) {
	inBothModes(t, func(t *testing.T, s *shop) {
		send := s.pay(s.Client, sandbox.MethodOK)
		send().Is(201)
		s.loseIntents()
		s.provider.Intercept(outage)
		s.Retry(send).Fails(402, "PROVIDER_UNAVAILABLE")
		s.provider.Restore()
		Eventually(t, "the look-up", func() bool { s.Pass(time.Minute); return s.Count("payments.intents WHERE check_at IS NOT NULL") == 0 })
		Equal(t, "discrepancies", s.discrepancies(), "succeeded_after_failure")
	})
}

func TestLostPendingChargeOfAFailedPaymentIsCancelled(t *testing.T) {
	inBothModes(t, func(t *testing.T, s *shop) {
		send := s.pay(s.Client, sandbox.MethodAbandoned)
		send().Is(201)
		s.loseIntents()
		s.provider.Intercept(outage)
		s.Retry(send).Fails(402, "PROVIDER_UNAVAILABLE")
		s.provider.Restore()
		Eventually(t, "the look-up", func() bool { s.Pass(time.Minute); return s.Count("payments.intents WHERE check_at IS NOT NULL") == 0 })
		NewClient(t, s.provider.URL, "").Get("/operations?reference="+s.charge().Reference).Has("data.0.status", sandbox.Cancelled)
	})
}

func TestUnansweredSendsWithNoKeyAreBounded(t *testing.T) {
	w := NewWorld(t)
	provider := w.StartSandbox(sandbox.Config{NoKeys: true})
	a := w.Start(provider.Use)
	var sends atomic.Int32
	provider.Intercept(func(w http.ResponseWriter, r *http.Request, serve func(http.ResponseWriter)) {
		if r.Method == http.MethodPost {
			sends.Add(1)
			panic(http.ErrAbortHandler)
		}
		serve(w)
	})
	w.Await(a.Client, a.Pay("K", a.Account(), 1, sandbox.MethodOK).Header.Get("Location"), "needs_review", 10*time.Minute)
	Equal(t, "sends", sends.Load(), 3)
}

func TestRetryAfterTheIntentWasLostDoesNotChargeAgain(t *testing.T) {
	inBothModes(t, func(_ *testing.T, s *shop) {
		send := s.pay(s.Client, sandbox.MethodOK)
		lost := send().Is(201)
		s.loseIntents()

		send().Is(201).IsFirst().Has("provider_id", lost.Field("provider_id"))
		s.provider.HasMoved(1, 0)
		s.HasBalance(s.account, 100000)
	})
}

func TestAttemptThatOutlivesItsLeaseChangesNothing(t *testing.T) {
	inBothModes(t, func(t *testing.T, s *shop) {
		acted, wake := s.holdReply(t)
		frozen := Later(s.pay(s.Client, sandbox.MethodOK))
		<-acted
		s.Age(time.Minute)
		finished := s.Retry(s.pay(s.Start(s.provider.Use).Client, sandbox.MethodOK)).Is(201)
		const versions = "SELECT (SELECT max(xmin::text) FROM payments.payments WHERE tenant_id = 'acme') || (SELECT max(xmin::text) FROM payments.entries WHERE tenant_id = 'acme')"
		before := Value[string](s.DB, versions)

		wake()
		finished.Replays(frozen().IsFirst())
		Equal(t, "the rows' versions", Value[string](s.DB, versions), before)
		s.provider.HasMoved(1, 0)
	})
}

func TestWithoutALiveKeyNothingIsSentWhileAnEarlierSendMayArrive(t *testing.T) {
	w := NewWorld(t)
	provider := w.StartSandbox(sandbox.Config{NoKeys: true})
	a := w.Start(provider.Use)
	account := a.Account()
	delayed := make(chan []byte, 1)
	provider.OnSend(func(_ http.ResponseWriter, r *http.Request, _ func(http.ResponseWriter)) {
		body, _ := io.ReadAll(r.Body)
		delayed <- body
		panic(http.ErrAbortHandler)
	})
	send := func() Response { return a.Pay("K", account, 100, sandbox.MethodOK) }
	send().Is(202)
	Eventually(t, "an attempt that finds nothing and holds back", func() bool {
		return w.Count("payments.attempts WHERE message LIKE '%may still arrive'") > 0
	})
	provider.HasMoved(0, 0)

	provider.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest("POST", "/charges", bytes.NewReader(<-delayed)))
	w.Retry(send).Is(201)
	provider.HasMoved(1, 0)
}

func TestProviderThatSurelyDidNothingFailsThePayment(t *testing.T) {
	inBothModes(t, func(t *testing.T, s *shop) {
		s.provider.Intercept(func(w http.ResponseWriter, r *http.Request, serve func(http.ResponseWriter)) {
			if r.Method != http.MethodPost {
				serve(w)
				return
			}
			w.WriteHeader(http.StatusServiceUnavailable)
			fmt.Fprint(w, `{"not_done":"closed"}`)
		})
		order := s.Order(100000)
		failed := s.Retry(s.pay(s.Client, sandbox.MethodOK, forOrder(order))).Fails(402, "PROVIDER_UNAVAILABLE")
		s.Get("/v1/payments/"+failed.Field("payment_id")).Has("reason", "provider_unavailable")
		s.Get("/v1/orders/"+order).Has("status", "open")
		Equal(t, "attempts", s.Count("payments.attempts"), 4)
	})
}

func TestUnclearReplyIsUnknownAndNeverAFailure(t *testing.T) {
	inBothModes(t, func(_ *testing.T, s *shop) {
		s.Instance = s.Start(s.provider.Use, NoWait)
		for i, reply := range []struct {
			status int
			body   string
		}{
			{200, "<html>\x00\xff"}, {200, `{}`}, {200, `{"status":"succeeded"}`}, {200, `{"id":"x","status":"frobnicated"}`},
			{200, `{"id":"x","status":"declined","message":"` + strings.Repeat("x", 3<<20) + `"}`}, {503, "upstream is away"}, {400, ""}, {307, ""},
		} {
			s.provider.OnSend(func(w http.ResponseWriter, _ *http.Request, serve func(http.ResponseWriter)) {
				serve(httptest.NewRecorder())
				w.Header().Set("Location", "/charges")
				w.WriteHeader(reply.status)
				fmt.Fprint(w, reply.body)
			})
			send := func() Response { return s.Pay(fmt.Sprint(i), s.account, 100, sandbox.MethodOK) }
			send().Is(202)
			s.Retry(send).Is(201).Has("status", "succeeded")
			s.provider.HasMoved(i+1, 0)
		}
	})
}

func TestUnsettledPaymentsAreNeverSentToAnotherProvider(t *testing.T) {
	inBothModes(t, func(t *testing.T, s *shop) {
		s.Stop()
		s.Instance = s.Start(s.provider.Use, NoWait)
		old := s.paid()
		pending := s.Pay(NewKey(), s.account, 5, sandbox.MethodAbandoned).Is(201)
		s.provider.OnSend(drop)
		unknown := s.pay(s.Client, sandbox.MethodOK)().Is(202)
		s.Stop()
		s.Exec("UPDATE payments.payments SET provider = 'former'")
		s.provider.Intercept(func(_ http.ResponseWriter, r *http.Request, _ func(http.ResponseWriter)) {
			t.Error("it was asked for", r.URL)
		})

		a := s.Start(s.provider.Use)
		a.Refund(NewKey(), old, 1).Fails(422, "PAYMENT_NOT_REFUNDABLE")
		for _, r := range []Response{unknown, pending} {
			s.Await(a.Client, r.Header.Get("Location"), "needs_review", 26*time.Hour).Has("reason", "outcome_unknown")
		}
		s.pay(a.Client, sandbox.MethodOK)().Is(202).Has("status", "needs_review")
	})
}
