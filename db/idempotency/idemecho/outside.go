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

// Outside is [idemhttp.Outside] for Echo. Accept and Call may refuse with an [echo.HTTPError].
type Outside[In, Out any] struct {
	Accept   func(c echo.Context, tx *idempotency.Tx, in *In) error
	Call     func(ctx context.Context, key string, in In) (Out, error)
	Settle   func(ctx context.Context, tx *idempotency.Tx, in In, out Out) error
	Timeout  time.Duration
	Endpoint string
}

// Router is an [echo.Echo] or an [echo.Group].
type Router interface {
	POST(path string, handler echo.HandlerFunc, middleware ...echo.MiddlewareFunc) *echo.Route
}

// HandleOutside is [idemhttp.HandleOutside] for a POST to path.
func HandleOutside[In, Out any](ctx context.Context, router Router, guard *Guard, path string, route Outside[In, Out]) (err error) {
	if route.Call == nil {
		return errors.New("idemecho: an outside route needs a Call")
	}
	core := idemhttp.Outside[In, Out]{Settle: route.Settle, Timeout: route.Timeout, Endpoint: route.Endpoint, Call: func(ctx context.Context, key string, in In) (Out, error) {
		out, err := route.Call(ctx, key, in)
		return out, asProblem(err)
	}}
	if route.Accept != nil {
		core.Accept = func(r *http.Request, tx *idempotency.Tx, in *In) error {
			c := contextOf(r)
			defer c.SetRequest(c.Request())
			c.SetRequest(r)
			return asProblem(route.Accept(c, tx, in))
		}
	}

	var run func(*http.Request, idempotency.Request, []byte) (idempotency.Result, error)
	added := router.POST(path, func(c echo.Context) error {
		if err != nil { // the route's name is known only once it has been added
			return err
		}
		req, body, err := guard.Read(c)
		if err != nil {
			return err
		}
		result, err := run(withContext(c), req, body)
		return guard.Respond(c, result, err)
	})
	run, err = core.Start(ctx, guard.core, added.Method+" "+added.Path)
	return err
}
