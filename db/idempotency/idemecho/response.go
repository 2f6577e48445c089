package idemecho

import (
	"errors"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/sekali/sekali/db/idempotency/idemhttp"
)

// redirect makes c read from r and write to w, until restore is called.
func redirect(c echo.Context, w http.ResponseWriter, r *http.Request) (restore func()) {
	request, response := c.Request(), c.Response()
	redirected := &writer{ResponseWriter: w}
	redirected.response = echo.NewResponse(redirected, c.Echo())
	c.SetRequest(r)
	c.SetResponse(redirected.response)
	return func() {
		c.SetRequest(request)
		c.SetResponse(response)
	}
}

// writer lets an answer follow an informational status, such as 103. Echo takes any status to be the last.
type writer struct {
	http.ResponseWriter
	response *echo.Response
}

// Header is the first thing that Echo calls when it writes an answer.
func (w *writer) Header() http.Header {
	if w.response.Status < http.StatusOK {
		w.response.Committed = false
	}
	return w.ResponseWriter.Header()
}

func (w *writer) Unwrap() http.ResponseWriter { return w.ResponseWriter }

// returned is a handler's error. It shows package idemhttp the status of an [echo.HTTPError].
type returned struct {
	c   echo.Context
	err error
}

func (r returned) Error() string { return r.err.Error() }

func (r returned) Unwrap() []error {
	if known, ok := errors.AsType[*echo.HTTPError](r.err); ok {
		return []error{r.err, idemhttp.NewError(known.Code, "", "")}
	}
	return []error{r.err}
}

// writeRefusal has Echo's error handler write a refusal that a handler has returned.
func writeRefusal(w http.ResponseWriter, r *http.Request, err error) {
	if refusal, ok := errors.AsType[returned](err); ok {
		defer redirect(refusal.c, w, r)()
		refusal.c.Error(forEcho(refusal.err))
	}
}
