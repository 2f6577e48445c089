package idemhttp

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"

	"github.com/sekali/sekali/db/idempotency"
)

// HandlerOf is a handler that is given the request's transaction. [Config.WriteError]
// answers an error that it returns, and [Error] says which of those are stored.
type HandlerOf[Tx any] func(w http.ResponseWriter, r *http.Request, tx Tx) error

// HandlerFunc is the handler of a [Guard].
type HandlerFunc = HandlerOf[*idempotency.Tx]

// Wrap returns a route that runs handler once for each key.
//
// The handler writes its response as usual, and nothing reaches the client before
// the commit. The status decides what is kept, as [idempotency.Answer] describes.
// If the handler returns an error or panics, its writes and its response are
// discarded. A retry then runs the handler again, unless the error was a refusal.
//
// The handler may also be run again within one request, as [idempotency.Handler]
// describes. Each run reads the body from its start, and only the last response is sent.
func (g *GuardOf[Tx]) Wrap(handler HandlerOf[Tx]) http.HandlerFunc {
	return g.route(func(w http.ResponseWriter, r *http.Request, req idempotency.Request, body []byte) (idempotency.Result, error) {
		return g.Run(w, r, req, body, handler)
	})
}

// route returns a handler that reads, calls run, and responds.
func (g *GuardOf[Tx]) route(run func(http.ResponseWriter, *http.Request, idempotency.Request, []byte) (idempotency.Result, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var result idempotency.Result
		req, body, err := g.Read(w, r)
		if err == nil {
			result, err = run(w, r, req, body)
		}
		if err := g.Respond(w, result, err); err != nil {
			g.config.WriteError(w, r, err)
		}
	}
}

// Run is the step of [GuardOf.Wrap] between Read and Respond, for adapters to other
// frameworks. It writes nothing to w but the handler's headers.
func (g *GuardOf[Tx]) Run(w http.ResponseWriter, r *http.Request, req idempotency.Request, body []byte, handler HandlerOf[Tx]) (result idempotency.Result, err error) {
	var response *bufferedResponse
	run := func(ctx context.Context, tx Tx) (idempotency.Answer, error) {
		// The engine may call this again, so each call has a body and a response of its own.
		request := r.WithContext(ctx)
		request.Body, response = io.NopCloser(bytes.NewReader(body)), &bufferedResponse{header: w.Header().Clone()}
		defer func() { // the server removes only the files of the request that it made
			if form := request.MultipartForm; form != nil && form != r.MultipartForm {
				_ = form.RemoveAll()
			}
		}()
		err := handler(response, request, tx)
		if isRefusal(err) {
			response = &bufferedResponse{header: w.Header().Clone()}
			if g.config.WriteError(response, request, err); response.status >= http.StatusBadRequest { // any other would commit
				err = nil
			}
		}
		if err != nil {
			return idempotency.Answer{}, err
		}
		return response.answer(g.config.KeepHeaders)
	}
	if req.Key == "" {
		result, err = g.runUnkeyed(r.Context(), req.Scope, run)
	} else {
		result, err = g.engine.Do(r.Context(), req, run)
	}
	if err == nil && response != nil && !result.Replayed {
		maps.Copy(w.Header(), response.header) // cookies and the like go to the first caller alone
	}
	return result, err
}

var errUndo = errors.New("idemhttp: the answer is an error")

// runUnkeyed treats the handler's writes as a keyed request would, and stores nothing.
func (g *GuardOf[Tx]) runUnkeyed(ctx context.Context, scope string, run func(context.Context, Tx) (idempotency.Answer, error)) (result idempotency.Result, err error) {
	err = g.engine.Transact(ctx, scope, func(ctx context.Context, tx Tx) (err error) {
		if result.Answer, err = run(ctx, tx); err == nil && result.Status >= http.StatusBadRequest {
			return errUndo
		}
		return err
	})
	if errors.Is(err, errUndo) && !errors.Is(err, idempotency.ErrUnavailable) {
		return result, nil
	}
	return result, err
}

// bufferedResponse keeps a handler's response back until its transaction has committed.
type bufferedResponse struct {
	header http.Header
	status int
	body   []byte
	err    error
}

func (h *bufferedResponse) Header() http.Header { return h.header }
func (h *bufferedResponse) Flush()              {}

// WriteHeader drops an informational status, such as 103, which comes before the answer.
func (h *bufferedResponse) WriteHeader(status int) {
	if h.status == 0 && status >= http.StatusOK {
		h.status = status
	}
}

func (h *bufferedResponse) Write(p []byte) (int, error) {
	h.WriteHeader(http.StatusOK)
	if len(h.body)+len(p) > idempotency.MaxAnswerSize {
		h.err = fmt.Errorf("idemhttp: the response is too large to store; the limit is %d bytes", idempotency.MaxAnswerSize)
		return 0, h.err
	}
	h.body = append(h.body, p...)
	return len(p), nil
}

func (h *bufferedResponse) answer(keep []string) (idempotency.Answer, error) {
	if h.status == 0 {
		return idempotency.Answer{}, errors.New("idemhttp: the handler returned without writing a response")
	}
	kept := http.Header{}
	for _, name := range keep {
		if values := h.header.Values(name); len(values) > 0 {
			kept[http.CanonicalHeaderKey(name)] = values
		}
	}
	return idempotency.Answer{
		Status: h.status, ContentType: h.header.Get("Content-Type"), Location: h.header.Get("Location"),
		Header: kept, Body: h.body,
	}, h.err
}
