// Package api is the HTTP interface: routes, errors and the OpenAPI
// file. Each handler reads its request, makes one call, and responds.
package api

import (
	"cmp"
	"log/slog"
	"net/http"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/labstack/echo/v4"
	"go.opentelemetry.io/otel/trace"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/idempotency/idemecho"
	"github.com/sekali/sekali/db/ledger"
	"github.com/sekali/sekali/internal/event"
	"github.com/sekali/sekali/internal/payment"
	"github.com/sekali/sekali/internal/provider"
	"github.com/sekali/sekali/internal/tenant"
)

// Config is what the API runs on.
type Config struct {
	Pool   *pgxpool.Pool
	Engine *idempotency.Engine
	// LedgerEngine has the retention of transfers, for all that moves or reserves money between accounts.
	LedgerEngine *idempotency.Engine
	// AcrossTenants lets the requests of different tenants share a transaction.
	AcrossTenants bool
	Payments      *payment.Service
	Feeds         *event.Watcher
	Log           *slog.Logger
	// Responded is told the status of each response.
	Responded func(status int)
	// Traces is nil when they are off.
	Traces trace.TracerProvider
	// Stopping is closed when the server begins to drain, which ends the responses that could outlast that.
	Stopping <-chan struct{}
}

type server struct {
	Config
	guard, unkeyedGuard *idemecho.Guard
	// keyEngines has the engine, and so the retention, of each endpoint that takes a key.
	keyEngines map[string]*idempotency.Engine
	tenants    *tenant.Authenticator
	transfers  *idempotency.StatementGroup[newTransfer]
	orders     *idempotency.Group[newOrder]
	placements *idempotency.Group[placement]
	endings    *idempotency.Group[ledger.Ending]
}

// New returns the API's handler.
func New(config Config) (http.Handler, error) {
	guard, err := idemecho.New(config.Engine, idemecho.Config{Scope: tenantOf, JSONOnly: true, MaxBodySize: maxBodySize})
	unkeyedGuard, unkeyedErr := idemecho.New(config.Engine, idemecho.Config{Scope: tenantOf, JSONOnly: true, MaxBodySize: maxBodySize, KeyOptional: true})
	if err := cmp.Or(err, unkeyedErr); err != nil {
		return nil, err
	}
	s := &server{
		Config: config, guard: guard, unkeyedGuard: unkeyedGuard, keyEngines: map[string]*idempotency.Engine{},
		tenants: tenant.NewAuthenticator(idempotency.Lookups(config.Pool)),
	}
	s.transfers, s.orders, s.placements, s.endings = s.groupTransfers(), s.groupOrders(), s.groupPlacements(), s.groupEndings()

	e := echo.New()
	e.HTTPErrorHandler = renderError
	if config.Traces != nil {
		e.Use(s.traceRequests)
	}
	e.Use(s.logRequests)
	get := func(path string, handler echo.HandlerFunc) {
		e.Match([]string{http.MethodGet, http.MethodHead}, path, handler)
	}
	get("/healthz", live)
	get("/readyz", s.ready)
	get("/openapi.yaml", serveOpenAPI)
	get("/docs", serveDocs)
	get("/docs/*", serveDocs)

	s.addRoutes(e)

	for _, p := range []provider.Provider{config.Payments.Provider, config.Payments.PayoutProvider} {
		if p != nil && p.Webhook() != nil { // if both are the sandbox, either one's route serves both
			e.POST("/webhooks/"+p.Name(), s.receive(p.Name(), p.Webhook()))
		}
	}
	return e, nil
}
