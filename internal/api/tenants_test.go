package api_test

import (
	"strings"
	"testing"
	"time"

	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/tenant"
	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

func TestAnotherTenantsIDsLookLikeUnknownOnes(t *testing.T) {
	w := NewWorld(t)
	acme := w.Start()
	account, order := acme.Funded(100), acme.Order(5)
	transfer := acme.Get("/v1/transfers").Field("data.0.id")
	hold, transaction := acme.PlaceHold(NewKey(), account, acme.Account(), 5).ID(), acme.Transact(NewKey(), TransferBody(acme.Bank(), acme.Account(), 1)).ID()
	other := acme.As(w.Tenant("other"))
	own := other.Bank()

	for known, probes := range map[string][]func(string) Response{
		account: {
			func(id string) Response { return other.Get("/v1/accounts/" + id) },
			func(id string) Response { return other.Get("/v1/accounts/" + id + "/entries") },
			func(id string) Response { return other.Patch("/v1/accounts/"+id, NewKey(), `{"frozen":true}`) },
			func(id string) Response { return other.Transfer(NewKey(), id, own, 1) },
			func(id string) Response { return other.Transfer(NewKey(), own, id, 1) },
			func(id string) Response { return other.PlaceHold(NewKey(), id, own, 1) },
			func(id string) Response { return other.PlaceHold(NewKey(), own, id, 1) },
		},
		transfer: {
			func(id string) Response { return other.Get("/v1/transfers/" + id) },
			func(id string) Response { return other.Reverse(NewKey(), id) },
		},
		transaction: {
			func(id string) Response { return other.Get("/v1/transactions/" + id) },
			func(id string) Response { return other.Get("/v1/reversals/" + id) },
			func(id string) Response { return other.Reverse(NewKey(), id) },
		},
		hold: {
			func(id string) Response { return other.Get("/v1/holds/" + id) },
			func(id string) Response { return other.Capture(NewKey(), id, `"amount":1.2345`) },
			func(id string) Response { return other.Void(NewKey(), id) },
		},
		order: {
			func(id string) Response { return other.Get("/v1/orders/" + id) },
			func(id string) Response { return other.Delete("/v1/orders/" + id) },
			func(id string) Response {
				return other.Patch("/v1/orders/"+id, NewKey(), `{"add_items":[{"sku":"B","quantity":1,"unit_price":1.2345}]}`)
			},
		},
	} {
		prefix, _, _ := strings.Cut(known, "_")
		for _, probe := range probes {
			unknown := id.Kind(prefix + "_").Format(id.New())
			Equal(t, "the answer", probe(known).Fails(404, "NOT_FOUND").Body, strings.ReplaceAll(probe(unknown).Body, unknown, known))
		}
	}
	other.Get("/v1/accounts").Has("data.0.id", own).Has("data.1", "")
	for _, path := range []string{"/v1/transfers", "/v1/transactions", "/v1/holds", "/v1/orders"} {
		other.Get(path).Has("data", "[]")
	}
	acme.HasFunds(account, 100, 95)
}

func TestRotatedAndRevokedKeysStopWorking(t *testing.T) {
	w := NewWorld(t)
	a := w.Start()
	from, to := a.Bank(), a.Account()
	first := a.Transfer("K1", from, to, 5)

	second, _, err := tenant.Rotate(t.Context(), w.PoolAs("migrate"), "acme", tenant.FirstKey, time.Hour)
	Must(t, err)
	w.Start().Get("/v1/accounts").Is(200) // within its grace period
	a.As(second).Transfer("K1", from, to, 5).Replays(first)

	third, _, err := tenant.Rotate(t.Context(), w.PoolAs("migrate"), "acme", tenant.FirstKey, 0)
	Must(t, err)
	for _, old := range []string{a.APIKey, second} {
		Eventually(t, "an old key to fail", func() bool { return a.As(old).Get("/v1/accounts").Status == 401 })
	}
	a.As(third).Get("/v1/accounts").Is(200)

	Must(t, tenant.Revoke(t.Context(), w.PoolAs("migrate"), "acme"))
	Eventually(t, "the revoked key to fail", func() bool { return a.As(third).Transfer("K1", from, to, 5).Status == 401 })
	Equal(t, "keys stored as they are", w.Count("payments.api_keys WHERE position($1::bytea IN hash) > 0", []byte(third)), 0)
}

func TestServiceRoutesNeedNoCredential(t *testing.T) {
	a := NewWorld(t).Start().As("")
	for _, path := range []string{"/healthz", "/readyz", "/openapi.yaml", "/docs/swagger-ui-bundle.js"} {
		a.Get(path).Is(200)
	}
	if page := a.Get("/docs").Is(200).Body; !strings.Contains(page, "/openapi.yaml") || strings.Contains(page, `src="http`) {
		t.Errorf("the page does not work offline:\n%s", page)
	}
	a.Get("/v1/nothing").Fails(404, "NOT_FOUND")
	a.Delete("/v1/transfers").Fails(405, "METHOD_NOT_ALLOWED")
}
