package payment_test

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sekali/sekali/internal/dev/sandbox"
	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

func TestClockThatStepsAheadCausesNoSecondCharge(t *testing.T) {
	t.Parallel()
	for _, taker := range []string{"the same instance", "another instance"} {
		t.Run(taker, func(t *testing.T) {
			w := NewWorld(t)
			provider := w.StartSandbox(sandbox.Config{NoKeys: true})
			a := w.Start(provider.Use, NoWait)
			account := a.Account()
			send := func() Response { return a.Pay("K", account, 100, sandbox.MethodOK) }
			slow := make(chan []byte, 1)
			provider.OnSend(func(_ http.ResponseWriter, r *http.Request, _ func(http.ResponseWriter)) {
				body, _ := io.ReadAll(r.Body)
				slow <- body
				panic(http.ErrAbortHandler)
			})
			send().Is(202)
			if taker == "another instance" {
				a.Stop()
				a = w.Start(provider.Use, NoWait)
			}

			w.StepClock(time.Minute)
			next := w.Count("payments.attempts") + 1
			Eventually(t, "an attempt after the step", func() bool {
				return w.Count("payments.attempts WHERE outcome = 'succeeded' OR (number >= $1 AND outcome = 'not_done')", next) > 0
			})
			provider.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/charges", bytes.NewReader(<-slow)))
			w.Retry(send).Is(201)
			provider.HasMoved(1, 0)
		})
	}
}

func TestPaymentIsPolledAfterTheClockWasADayAhead(t *testing.T) {
	w := NewWorld(t)
	provider := w.StartSandbox(sandbox.Config{})
	a := w.Start(provider.Use)
	payment := a.Pay("K", a.Account(), 100, sandbox.MethodPending).Is(201).Has("status", "pending")
	a.Stop()

	w.StepClock(-24 * time.Hour)
	w.Await(w.Start(provider.Use).Client, payment.Header.Get("Location"), "succeeded", 0)
	w.StepClock(24 * time.Hour) // or the audit would report the payment's date
}

func TestReconciliationMissesNothingAfterTheClockWasADayAhead(t *testing.T) {
	m := newMarket(t)
	reconciler := m.Start(m.provider.Use, reconciling)
	m.awaitRound(t)
	reconciler.Stop()
	m.Exec(`UPDATE payments.reconciliations SET read_until = $1, started_at = $1, lease_until = $1 WHERE tenant_id = ''`, time.Now().Add(24*time.Hour))

	m.act("/charges/"+m.chargeID+"/dispute", `{"amount":50}`)
	m.Start(m.provider.Use, reconciling)
	Eventually(t, "the dispute", func() bool { return m.Count("payments.adjustments") == 1 })
	m.has("45 5 0")
}

func TestReconciliationMissesNothingWhileTheDatabasesClockIsALittleAhead(t *testing.T) {
	t.Parallel()
	const lastPage, firstPage, unreadable = `{"data":[]}`, `{"data":[],"next":"2"}`, `{}`
	for reader, pages := range map[string][]string{
		"a round":               {lastPage},
		"a round of two turns":  {firstPage, unreadable, lastPage},
		"an operator's command": {lastPage},
	} {
		t.Run(reader, func(t *testing.T) {
			m := newMarket(t)
			if m.Deployed() {
				t.Skip("it changes the search path of the service's sessions")
			}
			m.Stop()
			m.Exec(`CREATE SCHEMA ahead; GRANT USAGE ON SCHEMA ahead TO PUBLIC;
				CREATE FUNCTION ahead.now() RETURNS timestamptz LANGUAGE sql STABLE RETURN pg_catalog.now() + interval '8 seconds';
				GRANT EXECUTE ON FUNCTION ahead.now TO PUBLIC`)
			t.Cleanup(func() { m.Exec("DROP SCHEMA ahead CASCADE") })
			ahead := m.Role("run") + "&search_path=ahead,pg_catalog"

			var reads atomic.Int32
			m.provider.Intercept(func(w http.ResponseWriter, r *http.Request, serve func(http.ResponseWriter)) {
				if r.URL.Path != "/changes" || int(reads.Load()) == len(pages) {
					serve(w)
					return
				}
				if reads.Load() == 0 { // it comes just too late for these pages
					m.act("/charges/"+m.chargeID+"/dispute", `{"amount":50}`)
				}
				_, _ = io.WriteString(w, pages[reads.Add(1)-1])
			})
			if reader == "an operator's command" {
				_, err := m.StartOn(ahead, m.provider.Use).Payments.Reconcile(t.Context())
				Must(t, err)
			}
			m.StartOn(ahead, m.provider.Use, reconciling)
			Eventually(t, "the dispute", func() bool { return m.Count("payments.adjustments") == 1 })
			m.has("45 5 0")
		})
	}
}

func TestInstanceWhoseClockIsWrongReconcilesOnTimeAndMissesNothing(t *testing.T) {
	t.Parallel()
	for _, wrongBy := range []time.Duration{-time.Hour, time.Hour} {
		t.Run(wrongBy.String(), func(t *testing.T) {
			m := newMarket(t)
			m.Stop()
			m.Age(wrongBy)
			m.StepClock(-wrongBy) // so only the instances' clock has moved
			m.Start(m.provider.Use, reconciling)
			m.awaitRound(t)
			m.act("/charges/"+m.chargeID+"/dispute", `{"amount":50}`)
			Eventually(t, "the dispute", func() bool { return m.Count("payments.adjustments") == 1 })
			m.has("45 5 0")
		})
	}
}
