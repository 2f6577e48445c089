// Package api is the HTTP interface: routes, wire types, errors and the OpenAPI
// file. A handler decodes, calls, and renders.
package api

import (
	"context"
	"errors"
	"log/slog"
	"net/http"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/labstack/echo/v4"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/idempotency/idemecho"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/money"
	"github.com/sekali/sekali/internal/payment"
	"github.com/sekali/sekali/internal/tenant"
)

// Config is what the API runs on.
type Config struct {
	Pool   *pgxpool.Pool
	Engine *idempotency.Engine
	// Transfers runs a keyed transfer. The service passes [GroupTransfers], and the
	// benchmark its baselines.
	Transfers TransferFunc
	Payments  *payment.Service
	Log       *slog.Logger
	// Responded is told the status of each response.
	Responded func(status int)
}

type server struct {
	Config
	guard   *idemecho.Guard
	tenants *tenant.Authenticator
}

// New returns the API's handler.
func New(config Config) (http.Handler, error) {
	guard, err := idemecho.New(config.Engine, idemecho.Config{Scope: tenantOf, JSONOnly: true})
	if err != nil {
		return nil, err
	}
	s := &server{Config: config, guard: guard, tenants: tenant.NewAuthenticator(config.Pool)}

	e := echo.New()
	e.HTTPErrorHandler = renderError
	e.Use(s.logRequests)
	get := func(path string, handler echo.HandlerFunc) {
		e.Match([]string{http.MethodGet, http.MethodHead}, path, handler)
	}
	get("/healthz", live)
	get("/readyz", s.ready)
	get("/openapi.yaml", serveOpenAPI)
	get("/docs", serveDocs)
	get("/docs/*", serveDocs)

	ration := rationUploads()
	auth := func(handler echo.HandlerFunc) echo.HandlerFunc { return s.authenticate(ration(handler)) }
	e.POST("/v1/accounts", auth(s.createAccount))
	get("/v1/accounts", auth(s.listAccounts))
	get("/v1/accounts/:id", auth(s.getAccount))
	get("/v1/accounts/:id/entries", auth(s.listEntries))

	e.POST("/v1/transfers", auth(s.createTransfer))
	get("/v1/transfers", auth(s.listTransfers))
	get("/v1/transfers/:id", auth(s.getTransfer))

	e.POST("/v1/orders", auth(s.createOrder))
	get("/v1/orders", auth(s.listOrders))
	get("/v1/orders/:id", auth(s.getOrder))
	e.PATCH("/v1/orders/:id", auth(s.addOrderItems))
	e.DELETE("/v1/orders/:id", auth(s.cancelOrder))

	e.POST("/v1/payments", auth(s.createPayment))
	get("/v1/payments", auth(s.listPayments))
	get("/v1/payments/:id", auth(s.getPayment))

	e.POST("/v1/refunds", auth(s.createRefund))
	get("/v1/refunds", auth(s.listRefunds))
	get("/v1/refunds/:id", auth(s.getRefund))

	get("/v1/events", auth(s.listEvents))
	get("/v1/events/:id", auth(s.getEvent))
	get("/v1/idempotency-keys", auth(s.listKeyUses))

	if p := config.Payments.Provider; p != nil && p.Webhook() != nil {
		e.POST("/webhooks/"+p.Name(), s.receive(p.Webhook()))
	}
	return e, nil
}

// do runs handler once for req's key, storing its answer or its refusal, and responds.
func (s *server) do(c echo.Context, req idempotency.Request, handler idempotency.Handler) error {
	result, err := s.Engine.Do(c.Request().Context(), req, func(ctx context.Context, tx *idempotency.Tx) (idempotency.Answer, error) {
		return orRefusal(handler(ctx, tx))
	})
	return s.guard.Respond(c, result, err)
}

// transact runs handler with no key, and responds.
func (s *server) transact(c echo.Context, handler idempotency.Handler) error {
	var result idempotency.Result
	err := s.Engine.Transact(c.Request().Context(), tenantOf(c), func(ctx context.Context, tx *idempotency.Tx) (err error) {
		result.Answer, err = handler(ctx, tx)
		return err
	})
	return s.guard.Respond(c, result, err)
}

// currencyOf returns the currency of the row that a body's amounts refer to, so that they can be
// checked before the key is claimed. It is empty if there is no such row: the handler refuses that.
func (s *server) currencyOf(c echo.Context, find func(context.Context, *paydb.Queries) (string, error)) (money.Currency, error) {
	var code string
	err := s.Engine.Transact(c.Request().Context(), tenantOf(c), func(ctx context.Context, tx *idempotency.Tx) (err error) {
		code, err = find(ctx, paydb.New(tx))
		return err
	})
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return "", s.guard.Respond(c, idempotency.Result{}, err)
	}
	return money.Currency(code), nil
}
