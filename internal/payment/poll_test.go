package payment_test

import (
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sekali/sekali/internal/dev/sandbox"
	"github.com/sekali/sekali/internal/server"
	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

// neverTimeOut lets a call to the provider hang for longer than any test runs.
func neverTimeOut(s *server.Settings) { s.ProviderTimeout, s.Lease = time.Hour, 2*time.Hour }

func TestHangingLookUpsDelayNoOtherPoll(t *testing.T) {
	const hanging = 300
	w := NewWorld(t)
	provider := w.StartSandbox(sandbox.Config{})
	a := w.Start(provider.Use, neverTimeOut)
	account := a.Account()

	var abandoned sync.Map
	var stuck atomic.Int32
	provider.Intercept(func(w http.ResponseWriter, r *http.Request, serve func(http.ResponseWriter)) {
		if _, hangs := abandoned.Load(r.URL.Query().Get("reference")); hangs {
			stuck.Add(1)
			<-r.Context().Done()
		}
		serve(w)
	})
	Together(10, func(int) (r Response) {
		for range hanging / 10 {
			r = a.Pay(NewKey(), account, 1, sandbox.MethodAbandoned).Is(201)
		}
		return r
	})
	for _, reference := range Value[[]string](w.DB, "SELECT array_agg(provider_reference) FROM payments.payments") {
		abandoned.Store(reference, true)
	}
	Eventually(t, "every look-up to hang", func() bool { return stuck.Load() == hanging })

	w.Await(a.Client, a.Pay("K", account, 1, sandbox.MethodPending).Header.Get("Location"), "succeeded", 0)
	Equal(t, "look-ups that hang", stuck.Load(), hanging)
}

func TestPollKeepsItsResultWhileTheDatabaseIsUnreachable(t *testing.T) {
	w := NewWorld(t)
	provider := w.StartSandbox(sandbox.Config{})
	a, db := w.StartBehindProxy(provider.Use)
	var answered atomic.Bool
	provider.Intercept(func(w http.ResponseWriter, r *http.Request, serve func(http.ResponseWriter)) {
		switch {
		case r.URL.Path != "/operations" || len(provider.Moved("charge")) == 0:
		case answered.Swap(true):
			panic(http.ErrAbortHandler) // so only the first answer can settle it
		default:
			db.DropRequest("SettleIntent")
		}
		serve(w)
	})
	a.Pay("K", a.Account(), 1, sandbox.MethodPending).Is(201)
	Eventually(t, "the payment to succeed", func() bool { return w.Count("payments.payments WHERE status = 'succeeded'") == 1 })
}

func TestOneTenantsBacklogDelaysNoOtherTenantsPoll(t *testing.T) {
	const backlog = 100
	w := NewWorld(t)
	provider := w.StartSandbox(sandbox.Config{})
	a := w.Start(provider.Use)
	account, other := a.Account(), a.As(w.Tenant("other"))
	Together(backlog, func(int) Response { return a.Pay(NewKey(), account, 1, sandbox.MethodAbandoned) })
	Together(3, func(int) Response { return other.Pay(NewKey(), other.Account(), 1, sandbox.MethodAbandoned) })
	a.Stop()
	w.Age(time.Hour)
	w.Exec("UPDATE payments.payments SET check_at = now() WHERE tenant_id = 'other'")
	references := Value[[]string](w.DB, "SELECT array_agg(provider_reference) FROM payments.payments WHERE tenant_id = 'other'")

	var lookUps atomic.Int32
	places := make(chan int32, 100)
	provider.Intercept(func(w http.ResponseWriter, r *http.Request, serve func(http.ResponseWriter)) {
		if n := lookUps.Add(1); slices.Contains(references, r.URL.Query().Get("reference")) {
			places <- n
		}
		serve(w)
	})
	w.Start(provider.Use)
	Eventually(t, "the other tenant's polls", func() bool { return len(places) >= len(references) })
	for range references {
		if place := <-places; place > backlog/2 {
			t.Errorf("a poll of the other tenant's was number %d", place)
		}
	}
}
