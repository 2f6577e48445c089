package idemecho

import (
	"net/http"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/sekali/sekali/db/idempotency"
)

// Respond sends what the engine returned: the answer with the protocol's headers,
// or an error for Echo's error handler.
func (g *Guard) Respond(c echo.Context, result idempotency.Result, err error) error {
	if err != nil {
		return g.explain(c, err)
	}
	header := c.Response().Header()
	for name, values := range result.Header {
		header[name] = slices.Clone(values)
	}
	set := func(name, value string) {
		if value != "" {
			header.Set(name, value)
		}
	}
	set(echo.HeaderContentType, result.ContentType)
	set(echo.HeaderLocation, result.Location)
	if result.Stored() {
		set(HeaderExpires, result.ExpiresAt.UTC().Format(http.TimeFormat))
	}
	if result.Replayed {
		set(HeaderReplayed, "true")
		set(HeaderOriginalRequestID, result.RequestID)
	}
	if result.Status == http.StatusAccepted && !result.Stored() {
		set(echo.HeaderRetryAfter, "1")
	}
	c.Response().WriteHeader(result.Status)
	if len(result.Body) > 0 {
		_, _ = c.Response().Write(result.Body) // a client that has left gets it from its retry
	}
	return nil
}
