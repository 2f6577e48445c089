// Package idemecho makes Echo routes idempotent. It is a thin adapter over package
// [idemhttp], which describes the protocol.
//
// [GuardOf.Wrap] is all that most routes need. For a call to another service there is [HandleOutside]. A route that
// uses [idempotency.Group] or [idempotency.External] itself calls [GuardOf.Read], the engine and [GuardOf.Respond].
package idemecho

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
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
	Key                        func(c echo.Context, body []byte) (string, error)
	Fingerprint                func(c echo.Context, body []byte) ([]byte, error)
	Retention                  time.Duration
	MismatchStatus             int
	MinKeyLength, MaxKeyLength int
	KeyOptional                bool
	KeepHeaders                []string
	MaxBodySize                int64
	JSONOnly                   bool
}

// GuardOf applies one [Config] to any number of routes, whose handlers get a transaction of the type Tx.
type GuardOf[Tx any] struct{ core *idemhttp.GuardOf[Tx] }

// Guard is the guard of an [idempotency.Engine].
type Guard = GuardOf[*idempotency.Tx]

// New returns a guard, or an error that names the option at fault. With an [idempotency.Engine] its handlers get an
// [*idempotency.Tx], and with an idemsql.Engine a *sql.Tx.
func New[Tx any, E idemhttp.RetainingEngine[Tx, E]](engine E, config Config) (*GuardOf[Tx], error) {
	core := idemhttp.Config{
		Endpoint:  func(r *http.Request) string { return r.Method + " " + contextOf(r).Path() },
		Retention: config.Retention, MismatchStatus: config.MismatchStatus, MinKeyLength: config.MinKeyLength, MaxKeyLength: config.MaxKeyLength,
		KeyOptional: config.KeyOptional, KeepHeaders: config.KeepHeaders, MaxBodySize: config.MaxBodySize, JSONOnly: config.JSONOnly,
		Key: fromEcho(config.Key), Fingerprint: fromEcho(config.Fingerprint), WriteError: writeRefusal,
	}
	if config.Scope != nil {
		core.Scope = func(r *http.Request) string { return config.Scope(contextOf(r)) }
	}
	guard, err := idemhttp.New(engine, core)
	if err != nil {
		return nil, err
	}
	return &GuardOf[Tx]{guard}, nil
}

// fromEcho turns a function of the Config into idemhttp's.
func fromEcho[T any](fn func(echo.Context, []byte) (T, error)) func(*http.Request, []byte) (T, error) {
	if fn == nil {
		return nil
	}
	return func(r *http.Request, body []byte) (T, error) {
		c := contextOf(r)
		c.Request().Body = r.Body // so that fn can bind it
		value, err := fn(c, body)
		return value, asProblem(err)
	}
}

type contextKey struct{}

// withContext returns c's request with c in its context, for contextOf.
func withContext(c echo.Context) *http.Request {
	return c.Request().WithContext(context.WithValue(c.Request().Context(), contextKey{}, c))
}

func contextOf(r *http.Request) echo.Context {
	c, _ := r.Context().Value(contextKey{}).(echo.Context)
	return c
}

// HandlerOf is an Echo handler that is given the request's transaction.
type HandlerOf[Tx any] func(c echo.Context, tx Tx) error

// HandlerFunc is the handler of a [Guard].
type HandlerFunc = HandlerOf[*idempotency.Tx]

// Wrap returns a route that runs handler once for each key, as [idemhttp.GuardOf.Wrap]
// does. Echo deals with the errors that the handler returns, and with its panics. If an
// [echo.HTTPError] is a refusal, as [idemhttp.Error] describes, what Echo writes for it is stored.
func (g *GuardOf[Tx]) Wrap(handler HandlerOf[Tx]) echo.HandlerFunc {
	return func(c echo.Context) error {
		req, body, err := g.Read(c)
		if err != nil {
			return err
		}
		result, err := g.core.Run(c.Response(), c.Request(), req, body, func(w http.ResponseWriter, r *http.Request, tx Tx) error {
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

// Read is [idemhttp.GuardOf.Read].
func (g *GuardOf[Tx]) Read(c echo.Context) (req idempotency.Request, body []byte, err error) {
	original, r := c.Request(), withContext(c)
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

// Respond is [idemhttp.GuardOf.Respond]. It returns errors for Echo's error handler.
func (g *GuardOf[Tx]) Respond(c echo.Context, result idempotency.Result, err error) error {
	return forEcho(g.core.Respond(c.Response(), result, err))
}

// asProblem is the reverse of forEcho.
func asProblem(err error) error {
	if known, ok := errors.AsType[*echo.HTTPError](err); ok {
		code := strings.ToUpper(strings.ReplaceAll(http.StatusText(known.Code), " ", "_"))
		return &idemhttp.Error{Problem: NewProblem(known.Code, code, fmt.Sprint(known.Message)), Cause: known.Internal}
	}
	return err
}

func forEcho(err error) error {
	if problem, ok := errors.AsType[*idemhttp.Error](err); ok {
		return echo.NewHTTPError(problem.Status, problem.Problem).SetInternal(problem.Cause)
	}
	return err
}
