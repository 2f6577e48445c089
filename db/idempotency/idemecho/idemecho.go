// Package idemecho makes Echo routes idempotent. It is a thin adapter over package
// [idemhttp], which describes the protocol.
//
// [Guard.Wrap] is all that most routes need. A route that uses [idempotency.Group]
// or [idempotency.External] calls [Guard.Read], the engine and [Guard.Respond].
package idemecho

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/idempotency/idemhttp"
)

// The headers of the protocol.
const (
	HeaderKey               = idemhttp.HeaderKey
	HeaderFirstSent         = idemhttp.HeaderFirstSent
	HeaderReplayed          = idemhttp.HeaderReplayed
	HeaderExpires           = idemhttp.HeaderExpires
	HeaderOriginalRequestID = idemhttp.HeaderOriginalRequestID
)

// Problem is an RFC 9457 problem document. The guard's own errors are
// [echo.HTTPError] values with one as their Message, so Echo's error handler, or
// yours, renders them.
type Problem = idemhttp.Problem

// NewProblem is [idemhttp.NewProblem].
func NewProblem(status int, code, detail string) Problem {
	return idemhttp.NewProblem(status, code, detail)
}

// ParseKey is [idemhttp.ParseKey].
func ParseKey(value string) (string, error) { return idemhttp.ParseKey(value) }

// Config holds a guard's options, which [idemhttp.Config] describes. Only Scope is
// required. A request's endpoint is its method and Echo's path, such as "PUT /carts/:id".
type Config struct {
	Scope                      func(echo.Context) string
	Retention                  time.Duration
	MismatchStatus             int
	MinKeyLength, MaxKeyLength int
	KeyOptional                bool
	KeepHeaders                []string
	MaxBodySize                int64
	JSONOnly                   bool
}

// Guard applies one [Config] to any number of routes.
type Guard struct{ core *idemhttp.Guard }

// New returns a guard, or an error that names the option at fault.
func New(engine *idempotency.Engine, config Config) (*Guard, error) {
	core := idemhttp.Config{
		Endpoint:  func(r *http.Request) string { return r.Method + " " + contextOf(r).Path() },
		Retention: config.Retention, MismatchStatus: config.MismatchStatus, MinKeyLength: config.MinKeyLength, MaxKeyLength: config.MaxKeyLength,
		KeyOptional: config.KeyOptional, KeepHeaders: config.KeepHeaders, MaxBodySize: config.MaxBodySize, JSONOnly: config.JSONOnly,
		WriteError: writeRefusal,
	}
	if config.Scope != nil {
		core.Scope = func(r *http.Request) string { return config.Scope(contextOf(r)) }
	}
	guard, err := idemhttp.New(engine, core)
	if err != nil {
		return nil, err
	}
	return &Guard{guard}, nil
}

type contextKey struct{}

func contextOf(r *http.Request) echo.Context {
	c, _ := r.Context().Value(contextKey{}).(echo.Context)
	return c
}

// HandlerFunc is an Echo handler that is given the request's transaction.
type HandlerFunc func(c echo.Context, tx *idempotency.Tx) error

// Wrap returns a route that runs handler once for each key, as [idemhttp.Guard.Wrap]
// does. Echo deals with the errors that the handler returns, and with its panics. If an
// [echo.HTTPError] is a refusal, as [idemhttp.Error] describes, what Echo writes for it is stored.
func (g *Guard) Wrap(handler HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		req, body, err := g.Read(c)
		if err != nil {
			return err
		}
		result, err := g.core.Run(c.Response(), c.Request(), req, body, func(w http.ResponseWriter, r *http.Request, tx *idempotency.Tx) error {
			defer redirect(c, w, r)() // also when the handler panics
			if err := handler(c, tx); err != nil {
				return returned{c, err}
			}
			if response := c.Response(); response.Size > 0 && response.Status < http.StatusOK {
				return errors.New("idemecho: Echo dropped the status that followed an informational one; write it with a method of echo.Context")
			}
			return nil
		})
		if own, ok := err.(returned); ok { //nolint:errorlint // Echo's own error handler sees through no wrapper
			err = own.err
		}
		return g.Respond(c, result, err)
	}
}

// Read is [idemhttp.Guard.Read].
func (g *Guard) Read(c echo.Context) (req idempotency.Request, body []byte, err error) {
	original := c.Request()
	r := original.WithContext(context.WithValue(original.Context(), contextKey{}, c))
	req, body, err = g.core.Read(c.Response().Writer, r)
	original.Body, original.ContentLength = r.Body, r.ContentLength
	if errors.Is(err, echo.ErrStatusRequestEntityTooLarge) { // from Echo's BodyLimit
		err = idemhttp.NewError(http.StatusRequestEntityTooLarge, "BODY_TOO_LARGE", "The body is over the limit.")
	}
	// The routers of different hosts can have one path, so the router is part of what a request asks for.
	if routers := c.Echo().Routers(); len(routers) > 0 {
		var host string
		if routers[r.Host] != nil {
			host = r.Host
		}
		req.FormerFingerprint, req.Fingerprint = req.Fingerprint, idempotency.NewFingerprint(req.Fingerprint[:], []byte(host))
	}
	return req, body, forEcho(err)
}

// Respond is [idemhttp.Guard.Respond]. It returns errors for Echo's error handler.
func (g *Guard) Respond(c echo.Context, result idempotency.Result, err error) error {
	return forEcho(g.core.Respond(c.Response(), result, err))
}

func forEcho(err error) error {
	if problem, ok := errors.AsType[*idemhttp.Error](err); ok {
		return echo.NewHTTPError(problem.Status, problem.Problem).SetInternal(problem.Cause)
	}
	return err
}
