package api

import (
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/idempotency/idemecho"
	"github.com/sekali/sekali/db/keydb"
	"github.com/sekali/sekali/internal/tenant"
	"github.com/sekali/sekali/internal/wire"
)

func (s *server) listKeyUses(c echo.Context) error {
	f := newFields()
	key := parseKey(f, c.QueryParam("key"))
	if err := f.close(); err != nil {
		return err
	}
	rows, err := keydb.New(s.Engine.Reads(tenantOf(c))).ListKeyUses(c.Request().Context(), keydb.ListKeyUsesParams{TenantID: tenantOf(c), Key: key})
	if scopeOf(c) == tenant.Checkout {
		rows = slices.DeleteFunc(rows, func(k keydb.ListKeyUsesRow) bool { return !mayUse(c, k.Endpoint) })
	}
	return show(s, c, list[wire.KeyUse]{Data: wire.ShowAll(rows, func(k keydb.ListKeyUsesRow) wire.KeyUse {
		body := wire.KeyUse{
			Key: key, Endpoint: wire.ShowEndpoint(k.Endpoint), State: "in_progress", ResponseStatus: k.ResponseStatus,
			Location: wire.OrNull(k.Location), RequestID: k.RequestID, CreatedAt: wire.Time(k.CreatedAt), ExpiresAt: (*wire.Time)(k.ExpiresAt),
		}
		if k.IsCancelled {
			body.State = "cancelled"
		} else if k.ExpiresAt != nil {
			body.State = "completed"
		}
		return body
	})}, err)
}

// cancelKey gives up on a request that may still be on its way. It is safe to repeat, so it has no key of its own.
func (s *server) cancelKey(c echo.Context) error {
	r, err := readWith(s.unkeyedGuard, c)
	if err != nil {
		return err
	}
	key, endpoint := parseKey(r.fields, r.text("key", 2*idempotency.MaxKeyLength+2)), s.parseEndpoint(c, r.fields)
	if err := r.close(); err != nil {
		return err
	}
	if !mayUse(c, endpoint) {
		return forbidden(c, endpoint)
	}
	var result idempotency.Result
	found, err := s.keyEngines[endpoint].Cancel(c.Request().Context(), idempotency.Request{Scope: r.tenant, Endpoint: endpoint, Key: key})
	if err == nil {
		result.Answer, err = render(http.StatusOK, wire.ShowCancellation(found))
	}
	return s.respond(c, result, err)
}

func parseKey(f fields, text string) string {
	key, err := idemecho.ParseKey(text)
	if err != nil || key == "" || len(key) > idempotency.MaxKeyLength {
		f.reject("key", "must be an Idempotency-Key: 1 to 255 printable ASCII characters")
	}
	return key
}

// parseEndpoint returns the name that keys are stored under. The path may be the route's, or the request's own.
func (s *server) parseEndpoint(c echo.Context, f fields) string {
	method, path, _ := strings.Cut(strings.TrimSpace(f.text("endpoint", maxText)), " ")
	method, routed := strings.ToUpper(method), c.Echo().NewContext(nil, nil)
	c.Echo().Router().Find(method, strings.TrimSpace(path), routed)
	endpoint := method + " " + routed.Path()
	if s.keyEngines[endpoint] == nil {
		f.reject("endpoint", "must be one of "+strings.Join(wire.ShowAll(slices.Sorted(maps.Keys(s.keyEngines)), wire.ShowEndpoint), ", "))
	}
	return endpoint
}
