package idempotency

import (
	"cmp"
	"context"
	"errors"

	"github.com/sekali/sekali/db/idempotency/admission"
)

// Handler makes a request's effect through tx, and says what to answer. An
// error or a panic rolls everything back, the key too, so that a retry runs.
//
// After a deadlock, a serialisation failure or a wait for a lock that was cut
// short, the engine rolls back and calls the handler again. So it must do nothing
// that a rollback cannot undo.
type Handler = func(ctx context.Context, tx *Tx) (Answer, error)

// Do runs handler unless req's key has an answer, in which case it replays that.
// It returns only after the commit. A duplicate of a request that is still
// running waits for it.
//
// Besides the handler's own errors it returns [ErrKeyReused], [ErrKeyCancelled], [ErrKeyExpired],
// [ErrInFlight], [ErrUnavailable] and [ErrOutcomeUnknown]. Cancelling ctx ends a
// wait, but not a transaction that has begun.
func (e *Engine) Do(ctx context.Context, req Request, handler Handler) (Result, error) {
	return e.serve(ctx, &req, e.replay, func(waitsLong bool) (Result, error) {
		// A replay need not wait its turn at a row that it will not lock.
		if req.Row != "" && !waitsLong && !e.requests.rows.HasRoom(admission.Owner{Tenant: req.Scope, Name: req.Row}, 1) {
			if result, err := e.replay(ctx, &req); !errors.Is(err, ErrInFlight) {
				return result, err
			}
		}
		return e.do(ctx, &req, waitsLong, handler)
	})
}

// do is one try at a request: begin, claim, handle, finish and commit.
func (e *Engine) do(ctx context.Context, req *Request, waitsLong bool, handler Handler) (_ Result, err error) {
	ctx, tx, err := e.beginForClaim(ctx, turn{gate: e.requests, scope: req.Scope, row: req.Row, waitsLong: waitsLong})
	if err != nil {
		return Result{}, err
	}
	defer tx.end(&err)

	afterClaim := tx.SavepointAfterNext()
	key, err := tx.claim(ctx, req)
	switch {
	case err != nil:
		return Result{}, err
	case !key.won:
		return key.Result, key.err
	case req.Invalid != nil: // it has claimed its key only to wait for a first attempt, which would be replayed
		return Result{}, req.Invalid
	}

	answer, err := tx.handle(ctx, afterClaim, handler)
	if err != nil {
		return Result{}, err
	}
	if answer.transient() {
		return Result{Answer: answer}, nil
	}

	if err := cmp.Or(tx.finish(ctx, key, answer), key.err); err != nil {
		return Result{}, err
	}
	if err := tx.commit(ctx); err != nil {
		return Result{}, err
	}
	return key.Result, nil
}

// handle calls handler. After a refusal it goes back to the savepoint, which undoes the writes and keeps the key.
func (tx *transaction) handle(ctx context.Context, savepoint *Tx, handler Handler) (answer Answer, err error) {
	err = tx.lendWithTimeout(ctx, func(ctx context.Context, tx *Tx) (err error) {
		answer, err = handler(ctx, tx)
		return err
	})
	switch {
	case err != nil || answer.Status < 400:
		return answer, err
	case tx.Conflict() != nil: // the handler may have taken it for a reason to say no
		return answer, tx.Conflict()
	case answer.refusal():
		return answer, savepoint.Rollback(ctx)
	}
	return answer, nil
}

// statusDone is the answer of a message that has been handled, as idempotency.once stores it too.
const statusDone = 204

// Once runs fn unless it has already committed for req's key, and reports
// whether it ran. It suits a queue consumer or a job: use the message's id as
// the key, acknowledge the message when the error is nil, and otherwise let it
// be delivered again.
func (e *Engine) Once(ctx context.Context, req Request, fn func(context.Context, *Tx) error) (ran bool, err error) {
	req.Expected = Answer{Status: statusDone}
	result, err := e.Do(ctx, req, func(ctx context.Context, tx *Tx) (Answer, error) {
		return Answer{Status: statusDone}, fn(ctx, tx)
	})
	return err == nil && !result.Replayed, err
}
