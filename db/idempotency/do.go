package idempotency

import (
	"context"
	"errors"
	"time"
)

// Handler makes a request's effect through tx, and says what to answer. An
// error or a panic rolls everything back, the key too, so that a retry runs.
type Handler func(ctx context.Context, tx *Tx) (Answer, error)

// errTransient rolls back a transaction whose answer asks for a retry.
var errTransient = errors.New("idempotency: the answer asks for a retry")

// Do runs handler unless req's key has an answer, in which case it replays that.
// It returns only after the commit. A duplicate of a request that is still
// running waits for it.
//
// Besides the handler's own errors it returns [ErrKeyReused], [ErrInFlight],
// [ErrUnavailable] and [ErrOutcomeUnknown]. Cancelling ctx ends a wait, but not
// a transaction that has begun.
func (e *Engine) Do(ctx context.Context, req Request, handler Handler) (Result, error) {
	return e.serve(ctx, req, steps{
		run:  func(deadline time.Time) (Result, error) { return e.do(ctx, req, handler, deadline) },
		look: func() (Result, error) { return e.look(ctx, req) },
	})
}

func (e *Engine) do(ctx context.Context, req Request, handler Handler, deadline time.Time) (Result, error) {
	winner, err := e.arrive(ctx, req)
	if err != nil {
		return Result{}, err
	}
	var result Result
	if winner == nil {
		err = e.transactFor(ctx, req.Scope, func(ctx context.Context, tx *Tx) (err error) {
			if winner, err = e.claimBy(ctx, tx, req, deadline); err != nil || winner != nil {
				return err
			}
			working, cancel := context.WithTimeout(ctx, e.timeout)
			defer cancel()
			if result.Answer, err = handler(working, tx); err != nil {
				return err
			}
			if result.transient() {
				return errTransient
			}
			result, err = e.finish(ctx, tx, req, result.Answer)
			return err
		})
	}
	switch {
	case errors.Is(err, errTransient):
		return result, nil
	case err == nil && winner != nil:
		return winner.replay(req)
	}
	return result, err
}

// Once runs fn unless it has already committed for req's key, and reports
// whether it ran. It suits a queue consumer or a job: use the message's id as
// the key, acknowledge the message when the error is nil, and otherwise let it
// be delivered again.
func (e *Engine) Once(ctx context.Context, req Request, fn func(context.Context, *Tx) error) (ran bool, err error) {
	result, err := e.Do(ctx, req, func(ctx context.Context, tx *Tx) (Answer, error) {
		return Answer{Status: 204}, fn(ctx, tx)
	})
	return err == nil && !result.Replayed, err
}
