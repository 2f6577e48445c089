package api

import (
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/sekali/sekali/db/idempotency/idemecho"
	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/tenant"
	"github.com/sekali/sekali/internal/tracing"
)

const callerKey = "caller"

func callerOf(c echo.Context) tenant.Caller {
	caller, _ := c.Get(callerKey).(tenant.Caller)
	return caller
}

func tenantOf(c echo.Context) string { return callerOf(c).Tenant }

func scopeOf(c echo.Context) tenant.Scope { return callerOf(c).Scope }

func (s *server) authenticate(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		scheme, key, _ := strings.Cut(c.Request().Header.Get(echo.HeaderAuthorization), " ")
		if !strings.EqualFold(scheme, "Bearer") {
			key = ""
		}
		caller, err := s.tenants.Authenticate(c.Request().Context(), strings.TrimSpace(key))
		switch {
		case errors.Is(err, tenant.ErrUnknownKey):
			c.Response().Header().Set(echo.HeaderWWWAuthenticate, "Bearer")
			return fail(http.StatusUnauthorized, "UNAUTHENTICATED", "Send a valid API key in the header Authorization: Bearer sekali_...")
		case err != nil:
			return s.unavailable(c, err)
		}
		c.Set(callerKey, caller)
		return next(c)
	}
}

// logRequests gives each request an id, renders its error or panic, and logs one line. The line has
// the route's template and no text of the client's.
func (s *server) logRequests(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		start, requestID := time.Now(), id.NewRequest()
		header := c.Response().Header()
		header.Set(echo.HeaderXRequestID, requestID)
		header.Set(echo.HeaderXContentTypeOptions, "nosniff")

		err := recovering(next, c)
		if err != nil {
			c.Error(err)
		}
		status := c.Response().Status
		s.Responded(status)
		level, attrs := slog.LevelInfo, append(make([]slog.Attr, 0, 8),
			slog.String("request_id", requestID), slog.String("tenant", tenantOf(c)),
			slog.String("method", c.Request().Method), slog.String("route", c.Path()), slog.Int("status", status),
			slog.Bool("replayed", header.Get(idemecho.HeaderReplayed) != ""), slog.Int64("duration_us", time.Since(start).Microseconds()))
		if original := header.Get(idemecho.HeaderOriginalRequestID); original != "" { // a replay leaves no other trace
			attrs = append(attrs, slog.String("original_request_id", original))
		}
		if cause := causeOf(err); cause != nil && (status >= http.StatusInternalServerError || errors.Is(err, errExportIncomplete)) {
			level, attrs = slog.LevelError, append(attrs, slog.String("error", cause.Error()))
		}
		s.Log.LogAttrs(c.Request().Context(), level, "request", attrs...)
		return nil
	}
}

// traceRequests gives a span to each request for the API or from a provider. Its method is one of ours, and not
// any text of the client's.
func (s *server) traceRequests(next echo.HandlerFunc) echo.HandlerFunc {
	methods := []string{http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPatch, http.MethodDelete}
	return func(c echo.Context) error {
		if !slices.Contains(methods, c.Request().Method) || !strings.HasPrefix(c.Path(), "/v1/") && !strings.HasPrefix(c.Path(), "/webhooks/") {
			return next(c)
		}
		traced, end := tracing.StartRequest(s.Traces, c.Request(), c.Path())
		c.SetRequest(traced)
		err := next(c)
		header := c.Response().Header()
		end(tracing.Response{
			Status: c.Response().Status, RequestID: header.Get(echo.HeaderXRequestID), Tenant: tenantOf(c), Replayed: header.Get(idemecho.HeaderReplayed) != "",
		})
		return err
	}
}

func recovering(next echo.HandlerFunc, c echo.Context) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic: %v\n%s", p, debug.Stack())
		}
	}()
	return next(c)
}

func causeOf(err error) error {
	if httpErr, ok := errors.AsType[*echo.HTTPError](err); ok {
		return httpErr.Internal
	}
	return err
}
