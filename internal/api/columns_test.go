package api_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/sekali/sekali/internal/dev/sandbox"
	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

// The instance has prepared its statements before the columns come, as it would have in production.
func TestEveryRouteWorksWhenEveryTableGainsAColumn(t *testing.T) {
	p := newPlanned(t)
	p.start()
	p.tour(t, false)
	for _, table := range Value[[]string](p.DB, "SELECT array_agg(relid::regclass::text) FROM pg_stat_user_tables") {
		p.Exec("ALTER TABLE " + table + " ADD note text")
	}
	logged := len(p.Log())

	p.tour(t, true)
	account := p.Get("/v1/accounts/" + p.Account()).Is(200).ID()
	p.Post("/v1/payments/"+p.Pay(NewKey(), account, 1, sandbox.MethodAbandoned).Is(201).ID()+"/cancel", NewKey(), "{}").Is(200)
	p.Get("/v1/adjustments/" + p.Get("/v1/adjustments").Field("data.0.id")).Is(200)
	endpoint := "/v1/webhook-endpoints/" + p.Post("/v1/webhook-endpoints", NewKey(), `{"url":"https://hooks.invalid/","event_types":["payout.failed"]}`).Is(201).ID()
	p.Get("/v1/webhook-endpoints").Is(200)
	cancelKey(p.Client, NewKey(), "POST /v1/payments").Is(200)
	p.Get(endpoint).Is(200)
	p.Patch(endpoint, NewKey(), `{"disabled":true}`).Is(200)
	p.Delete(endpoint).Is(200)
	p.Stop()

	spec, err := os.ReadFile("openapi.yaml")
	Must(t, err)
	doc, err := openapi3.NewLoader().LoadFromData(spec)
	Must(t, err)
	log := p.Log()[logged:]
	for path, item := range doc.Paths.Map() {
		for method := range item.Operations() {
			line := `"method":"` + method + `","route":"` + regexp.MustCompile(`\{(\w+)\}`).ReplaceAllString(path, ":$1") + `","status":20`
			Equal(t, method+" "+path+" has succeeded", strings.Contains(log, line) || !strings.HasPrefix(path, "/v1/"), true)
		}
	}
	Equal(t, "errors in the log", strings.Count(log, `"level":"ERROR"`), 0)
}
