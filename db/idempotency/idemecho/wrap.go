package idemecho

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/sekali/sekali/db/idempotency"
)

// HandlerFunc is an Echo handler that is given the request's transaction.
type HandlerFunc func(c echo.Context, tx *idempotency.Tx) error

// Wrap returns a route that runs handler once for each key.
//
// The handler writes its response as usual, and nothing reaches the client before
// the commit. The status decides what is kept, as [idempotency.Answer] describes.
// If the handler returns an error or panics, its writes and its response are
// discarded, Echo deals with the error, and a retry runs the handler again.
func (g *Guard) Wrap(handler HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		req, _, err := g.Read(c)
		if err != nil {
			return err
		}
		held := &heldResponse{}
		run := func(ctx context.Context, tx *idempotency.Tx) (idempotency.Answer, error) {
			request, response := c.Request(), c.Response()
			defer func() { // also when the handler panics
				c.SetRequest(request)
				c.SetResponse(response)
			}()
			held.header = response.Header().Clone()
			c.SetRequest(request.WithContext(ctx))
			c.SetResponse(echo.NewResponse(held, c.Echo()))
			if err := handler(c, tx); err != nil {
				return idempotency.Answer{}, err
			}
			return held.answer(g.config.KeepHeaders)
		}

		var result idempotency.Result
		if req.Key == "" {
			result, err = g.runUnkeyed(c.Request().Context(), req.Scope, run)
		} else {
			result, err = g.engine.Do(c.Request().Context(), req, run)
		}
		if err == nil {
			maps.Copy(c.Response().Header(), held.header) // cookies and the like go to the first caller alone
		}
		return g.Respond(c, result, err)
	}
}

var errUndo = errors.New("idemecho: the answer is an error")

// runUnkeyed treats the handler's writes as a keyed request would, and stores nothing.
func (g *Guard) runUnkeyed(ctx context.Context, scope string, run idempotency.Handler) (result idempotency.Result, err error) {
	err = g.engine.Transact(ctx, scope, func(ctx context.Context, tx *idempotency.Tx) (err error) {
		if result.Answer, err = run(ctx, tx); err == nil && result.Status >= http.StatusBadRequest {
			return errUndo
		}
		return err
	})
	if errors.Is(err, errUndo) {
		return result, nil
	}
	return result, err
}

// heldResponse keeps a handler's response back until its transaction has committed.
type heldResponse struct {
	header http.Header
	status int
	body   []byte
	err    error
}

func (h *heldResponse) Header() http.Header { return h.header }
func (h *heldResponse) Flush()              {}

func (h *heldResponse) WriteHeader(status int) {
	if h.status == 0 {
		h.status = status
	}
}

func (h *heldResponse) Write(p []byte) (int, error) {
	h.WriteHeader(http.StatusOK)
	if len(h.body)+len(p) > idempotency.MaxAnswerSize {
		h.err = fmt.Errorf("idemecho: the response is too large to store; the limit is %d bytes", idempotency.MaxAnswerSize)
		return 0, h.err
	}
	h.body = append(h.body, p...)
	return len(p), nil
}

func (h *heldResponse) answer(keep []string) (idempotency.Answer, error) {
	if h.status == 0 {
		return idempotency.Answer{}, errors.New("idemecho: the handler returned without writing a response")
	}
	kept := http.Header{}
	for _, name := range keep {
		if values := h.header.Values(name); len(values) > 0 {
			kept[http.CanonicalHeaderKey(name)] = values
		}
	}
	return idempotency.Answer{
		Status: h.status, ContentType: h.header.Get(echo.HeaderContentType), Location: h.header.Get(echo.HeaderLocation),
		Header: kept, Body: h.body,
	}, h.err
}
