package api

import (
	"fmt"
	"net/http"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/sekali/sekali/internal/tenant"
	"github.com/sekali/sekali/internal/wire"
)

// narrowScopes has the routes that each scope but the full one may use. A route that is not here needs the full one.
var narrowScopes = map[tenant.Scope][]string{
	tenant.Read: {
		"GET /v1/accounts", "GET /v1/accounts/:id", "GET /v1/accounts/:id/entries", "GET /v1/accounts/:id/balance",
		"GET /v1/balances", "GET /v1/entries",
		"GET /v1/transfers", "GET /v1/transfers/:id",
		"GET /v1/transactions", "GET /v1/transactions/:id",
		"GET /v1/reversals", "GET /v1/reversals/:id",
		"GET /v1/holds", "GET /v1/holds/:id",
		"GET /v1/orders", "GET /v1/orders/:id",
		"GET /v1/payments", "GET /v1/payments/:id",
		"GET /v1/refunds", "GET /v1/refunds/:id",
		"GET /v1/payouts", "GET /v1/payouts/:id",
		"GET /v1/adjustments", "GET /v1/adjustments/:id",
		"GET /v1/events", "GET /v1/events/:id", "GET /v1/feed",
		"GET /v1/idempotency-keys",
	},
	tenant.Checkout: {
		"POST /v1/orders", "GET /v1/orders", "GET /v1/orders/:id", "PATCH /v1/orders/:id", "DELETE /v1/orders/:id",
		"POST /v1/payments", "GET /v1/payments", "GET /v1/payments/:id", "POST /v1/payments/:id/cancel",
		"GET /v1/idempotency-keys", "POST /v1/idempotency-keys/cancel", // each for the routes above only
	},
}

// mayUse reports whether the request's API key may use a route.
func mayUse(c echo.Context, route string) bool {
	return scopeOf(c) == tenant.Full || slices.Contains(narrowScopes[scopeOf(c)], route)
}

func forbidden(c echo.Context, route string) error {
	return fail(http.StatusForbidden, "FORBIDDEN", fmt.Sprintf("This API key has the scope %s, which may not use %s.", scopeOf(c), wire.ShowEndpoint(route)))
}

// authorize comes before a request is read, so that a key is not shown a replay that it could not have asked for.
func authorize(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		method := c.Request().Method
		if method == http.MethodHead {
			method = http.MethodGet
		}
		if route := method + " " + c.Path(); !mayUse(c, route) {
			return forbidden(c, route)
		}
		return next(c)
	}
}
