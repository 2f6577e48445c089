package api

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/idempotency/admission"
)

// addRoutes adds the routes under /v1. The names after a handler are the query parameters that it takes.
func (s *server) addRoutes(e *echo.Echo) {
	// Slow readers and a slow provider each hold memory for long, so each has a budget of its own.
	reads, writes, providerCalls := newBudget(), newBudget(), newBudget()
	add := func(budget *admission.Limiter, method, path string, handler echo.HandlerFunc) {
		e.Add(method, path, s.authenticate(authorize(s.reserveMemory(budget, handler))))
		if strings.HasSuffix(path, ":id") { // or Echo would let the id take the rest of a longer path
			e.RouteNotFound(path+"/", echo.NotFoundHandler)
		}
	}
	get := func(path string, handler echo.HandlerFunc, parameters ...string) {
		add(reads, http.MethodGet, path, withQuery(handler, parameters...))
		add(reads, http.MethodHead, path, withQuery(handler, parameters...))
	}
	list := func(path string, handler echo.HandlerFunc) { // serveList checks the parameters
		add(reads, http.MethodGet, path, handler)
		add(reads, http.MethodHead, path, handler)
	}
	keyed := func(engine *idempotency.Engine, budget *admission.Limiter) func(method, path string, handler echo.HandlerFunc) {
		return func(method, path string, handler echo.HandlerFunc) {
			s.keyEngines[method+" "+path] = engine
			add(budget, method, path, handler)
		}
	}
	write, move, send := keyed(s.Engine, writes), keyed(s.LedgerEngine, writes), keyed(s.Payments.Engine, providerCalls)

	write(http.MethodPost, "/v1/accounts", s.createAccount)
	list("/v1/accounts", s.listAccounts)
	get("/v1/accounts/:id", s.getAccount)
	write(http.MethodPatch, "/v1/accounts/:id", s.updateAccount)
	list("/v1/accounts/:id/entries", s.listEntries)
	get("/v1/accounts/:id/balance", s.getBalance, "as_of")
	list("/v1/balances", s.listBalances)
	list("/v1/entries", s.listAllEntries)

	move(http.MethodPost, "/v1/transfers", s.createTransfer)
	list("/v1/transfers", s.listTransfers)
	get("/v1/transfers/:id", s.getTransfer)

	move(http.MethodPost, "/v1/transactions", s.createTransaction)
	list("/v1/transactions", s.listTransactions)
	get("/v1/transactions/:id", s.getTransaction)

	move(http.MethodPost, "/v1/reversals", s.createReversal)
	list("/v1/reversals", s.listReversals)
	get("/v1/reversals/:id", s.getReversal)

	move(http.MethodPost, "/v1/holds", s.createHold)
	move(http.MethodPost, "/v1/holds/:id/capture", s.captureHold)
	move(http.MethodPost, "/v1/holds/:id/void", s.voidHold)
	list("/v1/holds", s.listHolds)
	get("/v1/holds/:id", s.getHold)

	write(http.MethodPost, "/v1/orders", s.createOrder)
	list("/v1/orders", s.listOrders)
	get("/v1/orders/:id", s.getOrder)
	write(http.MethodPatch, "/v1/orders/:id", s.addOrderItems)
	add(writes, http.MethodDelete, "/v1/orders/:id", withQuery(s.cancelOrder))

	send(http.MethodPost, "/v1/payments", s.createPayment)
	send(http.MethodPost, "/v1/payments/:id/cancel", s.cancelPayment)
	list("/v1/payments", s.listPayments)
	get("/v1/payments/:id", s.getPayment)

	send(http.MethodPost, "/v1/refunds", s.createRefund)
	list("/v1/refunds", s.listRefunds)
	get("/v1/refunds/:id", s.getRefund)

	send(http.MethodPost, "/v1/payouts", s.createPayout)
	list("/v1/payouts", s.listPayouts)
	get("/v1/payouts/:id", s.getPayout)

	list("/v1/adjustments", s.listAdjustments)
	get("/v1/adjustments/:id", s.getAdjustment)

	list("/v1/events", s.listEvents)
	get("/v1/events/:id", s.getEvent)
	followers := newBudget() // they wait for long too
	for _, method := range []string{http.MethodGet, http.MethodHead} {
		add(followers, method, "/v1/feed", withQuery(s.getFeed, "limit", "cursor", "wait"))
	}

	write(http.MethodPost, "/v1/webhook-endpoints", s.createEndpoint)
	list("/v1/webhook-endpoints", s.listEndpoints)
	get("/v1/webhook-endpoints/:id", s.getEndpoint)
	write(http.MethodPatch, "/v1/webhook-endpoints/:id", s.updateEndpoint)
	add(writes, http.MethodDelete, "/v1/webhook-endpoints/:id", withQuery(s.deleteEndpoint))

	get("/v1/idempotency-keys", s.listKeyUses, "key")
	add(writes, http.MethodPost, "/v1/idempotency-keys/cancel", s.cancelKey)
}

// withQuery refuses a request that has any query parameter but these.
func withQuery(handler echo.HandlerFunc, parameters ...string) echo.HandlerFunc {
	return func(c echo.Context) error {
		if err := checkQuery(c, parameters...).close(); err != nil {
			return err
		}
		return handler(c)
	}
}

// checkQuery reports every query parameter but the accepted ones. A route that ignored ?amount=500 or
// a misspelt filter would do something that its caller did not ask for.
func checkQuery(c echo.Context, accepted ...string) fields {
	f := newFields()
	if c.QueryString() == "" {
		return f
	}
	query, err := url.ParseQuery(c.QueryString())
	if err != nil {
		f.reject("query", "is not URL-encoded")
		return f
	}
	takes := "none"
	if len(accepted) > 0 {
		takes = strings.Join(accepted, ", ")
	}
	for _, name := range slices.Sorted(maps.Keys(query)) {
		switch quoted := strconv.QuoteToASCII(name); {
		case !slices.Contains(accepted, name):
			f.reject(quoted[1:len(quoted)-1], "is not a query parameter of this route, which takes "+takes)
		case len(query[name]) > 1:
			f.reject(name, "was given more than once")
		}
	}
	return f
}
