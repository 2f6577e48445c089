package api_test

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/sekali/sekali/internal/dev/sandbox"
	"github.com/sekali/sekali/internal/tenant"
	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

func keyWithScope(t *testing.T, w *World, scope tenant.Scope) string {
	key, err := tenant.AddKey(t.Context(), w.PoolAs("migrate"), "acme", string(scope), scope)
	Must(t, err)
	return key
}

func TestEveryRouteWithEveryScope(t *testing.T) {
	w := NewWorld(t)
	a := w.Start(w.StartSandbox(sandbox.Config{}).Use)
	doc, err := openapi3.NewLoader().LoadFromFile("openapi.yaml")
	Must(t, err)
	for scope, may := range map[tenant.Scope]func(method, path string) bool{
		tenant.Full: func(string, string) bool { return true },
		tenant.Read: func(method, path string) bool { return method == "GET" && !strings.Contains(path, "webhook") },
		tenant.Checkout: func(_, path string) bool {
			return regexp.MustCompile(`^/v1/(orders|payments|idempotency-keys)`).MatchString(path)
		},
	} {
		c := a.As(keyWithScope(t, w, scope))
		for path, item := range doc.Paths.Map() {
			for method := range item.Operations() {
				if !strings.HasPrefix(path, "/v1/") {
					continue
				}
				key, body, url := NewKey(), "{}", strings.ReplaceAll(path, "{id}", "x")
				if method == http.MethodGet || method == http.MethodDelete {
					body = ""
				}
				a.Send(a.Request(method, url, key, body)) // so that this is a replay wherever the answer is stored
				keys := w.Count("idempotency.keys")
				r := c.Send(c.Request(method, url, key, body))
				Equal(t, fmt.Sprint(scope, " may ", method, " ", path), r.Status != 403, may(method, path))
				if r.Status == 403 {
					c.Send(c.Request(method, url, NewKey(), body)).Fails(403, "FORBIDDEN")
					Equal(t, "a replay, and keys stored", fmt.Sprint(r.Replayed(), w.Count("idempotency.keys")), fmt.Sprint(false, keys))
				}
			}
		}
	}
}

func TestNarrowKeySeesAndCancelsOnlyWhatIsItsOwn(t *testing.T) {
	w := NewWorld(t)
	a := w.Start(w.StartSandbox(sandbox.Config{}).Use)
	reader, till := a.As(keyWithScope(t, w, tenant.Read)), a.As(keyWithScope(t, w, tenant.Checkout))
	bank, shop := a.Bank(), a.Account()
	transfer := a.Transfer("k", bank, shop, 5).Is(201)
	till.Transfer("k", bank, shop, 5).Fails(403, "FORBIDDEN")
	a.Transfer("k", bank, shop, 5).Replays(transfer)

	payment := till.Pay("k", shop, 5, sandbox.MethodAbandoned).Is(201)
	Equal(t, "it has a next action", payment.Field("next_action.type") != "", true)
	till.Get("/v1/payments/"+payment.ID()).Has("next_action", payment.Field("next_action"))
	reader.Get("/v1/payments/"+payment.ID()).Is(200).Has("next_action.type", "")
	reader.Get("/v1/payments").Has("data.0.id", payment.ID()).Has("data.0.next_action.type", "")
	reader.Pay("k", shop, 5, sandbox.MethodAbandoned).Fails(403, "FORBIDDEN")
	res, err := http.DefaultClient.Do(reader.Request(http.MethodHead, "/v1/accounts", "", ""))
	Must(t, err)
	Must(t, res.Body.Close())
	Equal(t, "HEAD", res.StatusCode, 200)

	till.Get("/v1/idempotency-keys?key=k").Lists("data", "endpoint", "POST /v1/payments")
	Equal(t, "uses that the reader sees", len(reader.Get("/v1/idempotency-keys?key=k").Column("data", "endpoint")), 2)
	cancelKey(till, "next", "POST /v1/payments").Is(200)
	cancelKey(till, "next", "POST /v1/transfers").Fails(403, "FORBIDDEN")
	a.Transfer("next", bank, shop, 5).Is(201)

	Equal(t, "narrow keys that a release with no scopes would know", w.Count("payments.api_keys WHERE hash IN (sha256($1), sha256($2))", []byte(reader.APIKey), []byte(till.APIKey)), 0)
}
