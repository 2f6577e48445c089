package api_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/sekali/sekali/internal/dev/sandbox"
	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/server"
	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

// writes are the grouped routes. Each has the same key for every tenant, and moves or reserves 1 between its accounts.
var writes = map[string]func(c Client, key, from, to string) Response{
	"transfers": func(c Client, key, from, to string) Response { return c.Transfer(key, from, to, 1) },
	"holds":     func(c Client, key, from, to string) Response { return c.PlaceHold(key, from, to, 1) },
	"payments":  func(c Client, key, _, to string) Response { return c.Pay(key, to, 1, sandbox.MethodOK) },
}

func TestOneTenantsLockOrFailureStopsNoOtherInItsGroups(t *testing.T) {
	w := NewWorld(t)
	if w.OnCitus() {
		t.Skip("on Citus no group has several tenants")
	}
	instance := w.Start(w.StartSandbox(sandbox.Config{}).Use, func(s *server.Settings) { s.Wait = time.Minute }) // so that a busy machine refuses none
	type party struct {
		Client
		from, to string
	}
	parties := map[string]party{}
	for _, name := range []string{"locked", "failing", "a", "b", "c"} {
		c := instance.As(w.Tenant(name))
		parties[name] = party{c, c.Bank(), c.Account()}
	}
	for table := range writes {
		w.Exec("ALTER TABLE payments." + table + " ADD CHECK (tenant_id <> 'failing')")
	}
	release := w.Hold("SELECT FROM payments.accounts WHERE tenant_id = 'locked' AND id = $1 FOR UPDATE", id.Account.Parse(parties["locked"].to))

	send := func(name string) func() []Response {
		return Later(func() (all []Response) {
			var sent []func() []Response
			for _, write := range writes {
				p := parties[name]
				sent = append(sent, Later(func() []Response {
					return Together(8, func(i int) Response { return write(p.Client, fmt.Sprint(i), p.from, p.to) })
				}))
			}
			for _, responses := range sent {
				all = append(all, responses()...)
			}
			return all
		})
	}
	blocked, failing, a, b, c := send("locked"), send("failing"), send("a"), send("b"), send("c")
	for _, r := range slices.Concat(a(), b(), c()) {
		r.Is(201)
	}
	// Its requests run one by one, so on a busy machine the last of them are refused as overload.
	failures := slices.DeleteFunc(failing(), func(r Response) bool { return r.Status == 503 })
	Equal(t, "some of the failing tenant's requests ran", len(failures) > 0, true)
	for _, r := range failures {
		r.Is(500)
	}
	Equal(t, "the failing tenant's keys", w.Count("idempotency.keys WHERE tenant_id = 'failing' AND endpoint <> 'POST /v1/accounts'"), 0)
	release()
	blocked() // some may have given up meanwhile
	for _, r := range send("locked")() {
		r.Is(201)
	}
	for name, want := range map[string]int{"locked": 16, "failing": 0, "a": 16, "b": 16, "c": 16} {
		parties[name].HasBalance(parties[name].to, want)
	}
}

func TestRequestsForOneOrderReferenceOrHoldAreDecidedInTurn(t *testing.T) {
	w := NewWorld(t)
	c := w.Start(w.StartSandbox(sandbox.Config{}).Use)
	bank, account, order := c.Bank(), c.Account(), c.Order(5)
	hold, payment := c.PlaceHold(NewKey(), bank, account, 5).ID(), c.Pay(NewKey(), account, 5, sandbox.MethodOK).ID()
	for name, send := range map[string]func() Response{
		"an order":              func() Response { return c.Pay(NewKey(), account, 5, sandbox.MethodOK, `"order_id":"`+order+`"`) },
		"a payment's reference": func() Response { return c.Pay(NewKey(), account, 5, sandbox.MethodOK, `"reference":"r"`) },
		"a hold's reference":    func() Response { return c.PlaceHold(NewKey(), bank, account, 5, `"reference":"r"`) },
		"a hold":                func() Response { return c.Capture(NewKey(), hold) },
		"a payment":             func() Response { return c.Refund(NewKey(), payment, 5) },
	} {
		refused := slices.DeleteFunc(Together(12, func(int) int { return send().Status }), func(status int) bool { return status != 422 })
		Equal(t, "the refusals for "+name, len(refused), 11)
	}
	c.HasBalance(account, 15)
}

func TestRoundTripsOfALoneRequest(t *testing.T) {
	w := NewWorld(t)
	instance, proxy := w.StartBehindProxy(w.StartSandbox(sandbox.Config{}).Use)
	bank, account := instance.Bank(), instance.Account()
	takesAtMost := func(trips int64, what string, status int, send func() Response) {
		// Background work and a connection's first statements add to some of the counts.
		Eventually(t, what+" that takes no more", func() bool {
			before := proxy.RoundTrips()
			send().Is(status)
			return proxy.RoundTrips()-before <= trips
		})
	}
	takesAtMost(1, "a transfer", 201, func() Response { return instance.Transfer(NewKey(), bank, account, 1) })
	takesAtMost(1, "a read", 200, func() Response { return instance.Get("/v1/accounts/" + account) })
	takesAtMost(5, "a payment", 201, func() Response { return instance.Pay(NewKey(), account, 1, sandbox.MethodOK) })
	takesAtMost(2, "an order", 201, func() Response {
		return instance.Post("/v1/orders", NewKey(), `{"currency":"IDR","items":[{"sku":"A","quantity":1,"unit_price":100}]}`)
	})
}
