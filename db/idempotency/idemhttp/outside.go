package idemhttp

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/idempotency/internal/enginedb"
)

// Outside is a route that makes one call to another service. Its request is the JSON of In, which is stored with
// the key until the call has an outcome. Its answer is 201 with the JSON of Out, or until then 202.
type Outside[In, Out any] struct {
	// Accept is optional. It checks in, and may add to it, such as who the caller is. What it writes through tx
	// commits before the call. Its errors are as a handler's.
	Accept func(r *http.Request, tx *idempotency.Tx, in *In) error
	// Call reaches the other service, which must remember key: after an error, a timeout or a crash the call is made
	// again, with the same key. A refusal, as [Error] describes, is final and is stored.
	Call func(ctx context.Context, key string, in In) (Out, error)
	// Settle is optional. It records the result, once, in the transaction that stores the answer.
	Settle func(ctx context.Context, tx *idempotency.Tx, in In, out Out) error
	// Timeout bounds a call. After a crash, the next is made within three times this. The default is 10 seconds.
	Timeout time.Duration
	// Endpoint names the route's keys. Calls are recovered by that name, so no other route in the database may have it.
	// The default is the pattern, which will not do under a prefix or a host that the pattern leaves out.
	Endpoint string
}

// HandleOutside adds route to mux under a pattern, such as "POST /labels". Until ctx
// ends, it finishes in the background the calls that a crash has interrupted, though their clients never return.
func HandleOutside[In, Out any](ctx context.Context, mux interface{ Handle(string, http.Handler) }, guard *Guard, pattern string, route Outside[In, Out]) error {
	run, err := route.Start(ctx, guard, pattern)
	if err != nil {
		return err
	}
	mux.Handle(pattern, guard.route(func(_ http.ResponseWriter, r *http.Request, req idempotency.Request, body []byte) (idempotency.Result, error) {
		return run(r, req, body)
	}))
	return nil
}

// Start is [HandleOutside] for adapters to other frameworks. It returns the step between Read and Respond.
func (o Outside[In, Out]) Start(
	ctx context.Context, guard *Guard, pattern string,
) (run func(r *http.Request, req idempotency.Request, body []byte) (idempotency.Result, error), err error) {
	engine, ok := guard.engine.(*idempotency.Engine)
	if !ok || o.Call == nil {
		return nil, errors.New("idemhttp: an outside route needs a Call, and a guard on an idempotency.Engine")
	}
	endpoint := cmp.Or(o.Endpoint, pattern)
	if _, isTaken := guard.outsideRoutes.LoadOrStore(endpoint, true); isTaken {
		return nil, fmt.Errorf("idemhttp: two outside routes are named %q, and would finish each other's calls; give each an Endpoint", endpoint)
	}
	external, err := idempotency.NewExternal(engine, idempotency.ExternalConfig{
		Endpoint: endpoint, Timeout: o.Timeout, Lease: 3 * o.Timeout,
		Prepare: func(ctx context.Context, tx *idempotency.Tx, attempt idempotency.Attempt) (idempotency.Call, error) {
			input, err := enginedb.New(tx).GetInput(ctx, enginedb.GetInputParams{Scope: attempt.Scope, Endpoint: endpoint, Intent: attempt.Intent})
			return func(ctx context.Context) idempotency.Report { return o.call(ctx, endpoint, attempt.Key, input) }, err
		},
		Answer: func(context.Context, *idempotency.Tx, string, string) (idempotency.Answer, error) {
			return idempotency.Answer{Status: http.StatusAccepted, ContentType: mediaJSON, Body: []byte(`{"status":"processing"}`)}, nil
		},
	})
	if err != nil {
		return nil, err
	}
	go external.Recover(ctx)

	return func(r *http.Request, req idempotency.Request, body []byte) (idempotency.Result, error) {
		if o.Endpoint == "" && req.Endpoint != pattern {
			return idempotency.Result{}, fmt.Errorf("idemhttp: the outside route %q was reached as %q; give it that name as its Endpoint", pattern, req.Endpoint)
		}
		if req.Endpoint = endpoint; req.Key == "" {
			return idempotency.Result{}, errKeyMissing
		}
		return external.Do(r.Context(), req, func(ctx context.Context, tx *idempotency.Tx) (string, idempotency.Answer, error) {
			err := o.accept(r.WithContext(ctx), tx, req, body)
			if isRefusal(err) {
				return "", answerRefusal(err), nil
			}
			return rand.Text(), idempotency.Answer{}, err
		})
	}, nil
}

// accept reads a request's input, and stores it with its key.
func (o Outside[In, Out]) accept(r *http.Request, tx *idempotency.Tx, req idempotency.Request, body []byte) error {
	var in In
	if len(body) > 0 {
		if err := json.Unmarshal(body, &in); err != nil {
			return badRequest(err)
		}
	}
	if o.Accept != nil {
		if err := o.Accept(r, tx, &in); err != nil {
			return err
		}
	}
	input, err := json.Marshal(in)
	if err != nil {
		return fmt.Errorf("idemhttp: store the input: %w", err)
	}
	return enginedb.New(tx.Pipeline()).KeepInput(r.Context(), enginedb.KeepInputParams{Scope: req.Scope, Endpoint: req.Endpoint, Key: req.Key, Input: input})
}

// call makes one attempt. Every attempt reads the stored input, so the first sees what a recovery would.
func (o Outside[In, Out]) call(ctx context.Context, endpoint, key string, input []byte) idempotency.Report {
	var (
		in   In
		out  Out
		body []byte
	)
	err := json.Unmarshal(input, &in)
	if err == nil {
		out, err = o.Call(ctx, key, in)
	}
	if err == nil {
		body, err = json.Marshal(out)
	}
	switch {
	case isRefusal(err):
		return idempotency.Report{Answer: answerRefusal(err)}
	case err != nil:
		slog.WarnContext(ctx, "an outside call failed, and will be made again", "endpoint", endpoint, "error", err)
		return idempotency.Report{}
	}
	report := idempotency.Report{Answer: idempotency.Answer{Status: http.StatusCreated, ContentType: mediaJSON, Body: body}}
	if o.Settle != nil {
		report.Settle = func(ctx context.Context, tx *idempotency.Tx) error { return o.Settle(ctx, tx, in, out) }
	}
	return report
}

func answerRefusal(err error) idempotency.Answer {
	refusal, _ := errors.AsType[*Error](err)
	body, _ := json.Marshal(refusal.Problem) // it has only text and numbers
	return idempotency.Answer{Status: refusal.Status, ContentType: mediaProblem, Body: body}
}
