package idempotency

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sekali/sekali/db/idempotency/internal/enginedb"
	"github.com/sekali/sekali/db/keydb"
)

// Driver gives a [DriverEngine] its transactions, which have the type T. Package idemsql has the one for database/sql.
type Driver[T any] interface {
	// Begin starts a transaction that outlives ctx, by at most a lifetime. end rolls it back, unless it has committed, and frees its connection.
	Begin(ctx context.Context, level pgx.TxIsoLevel, lifetime time.Duration) (tx T, end func(), err error)
	// Queries returns tx in the form that generated queries take.
	Queries(tx T) keydb.DBTX
	// Commit returns [ErrOutcomeUnknown] if tx may have committed though it failed.
	Commit(tx T) error
}

// DriverEngine is an [Engine] on another driver than pgx, and shares its keys. It has no groups and no outside
// calls, and does not share connections out among scopes.
type DriverEngine[T any] struct {
	front
	driver Driver[T]
}

// NewOnDriver returns an engine on driver, or an error that names the option at fault.
func NewOnDriver[T any](driver Driver[T], config Config) (*DriverEngine[T], error) {
	front, err := newFront(config)
	if err != nil {
		return nil, err
	}
	return &DriverEngine[T]{front, driver}, nil
}

// WithRetention is [Engine.WithRetention].
func (e *DriverEngine[T]) WithRetention(retention time.Duration) (*DriverEngine[T], error) {
	derived := *e
	if err := derived.setRetention(retention); err != nil {
		return nil, err
	}
	return &derived, nil
}

// abandonCommitAfter is when a connection whose COMMIT is still unanswered is closed.
const abandonCommitAfter = 30 * time.Second

// errRefused rolls back the writes of a handler that has refused its request.
var errRefused = errors.New("idempotency: the request was refused")

// Do is [Engine.Do]. The handler must not end tx.
func (e *DriverEngine[T]) Do(ctx context.Context, req Request, handler func(context.Context, T) (Answer, error)) (Result, error) {
	whenTiredOfWaiting := func(context.Context, *Request) (Result, error) { return Result{}, ErrInFlight }
	return e.serve(ctx, &req, whenTiredOfWaiting, func(bool) (Result, error) {
		var answer Answer
		result, err := e.do(ctx, &req, func(ctx context.Context, tx T) (_ Answer, err error) {
			if answer, err = handler(ctx, tx); err == nil && answer.Status >= 400 {
				err = errRefused
			}
			return answer, err
		})
		switch {
		case !errors.Is(err, errRefused) || errors.Is(err, ErrTimeout):
			return result, err
		case answer.transient():
			return Result{Answer: answer}, nil
		}
		// A second transaction stores the refusal, which spares every other request a savepoint. If a duplicate has
		// won the key in between, this request gets its answer.
		return e.do(context.WithoutCancel(ctx), &req, func(context.Context, T) (Answer, error) { return answer, nil })
	})
}

// do is one try at a request: begin, claim, handle, finish and commit.
func (e *DriverEngine[T]) do(ctx context.Context, req *Request, handler func(context.Context, T) (Answer, error)) (Result, error) {
	var key *claim
	err := e.transactForClaim(ctx, func(ctx context.Context, tx T) (err error) {
		q := enginedb.New(e.driver.Queries(tx))
		if key, err = claimOne(ctx, q, req, e.timeoutsOf(req.Scope)); err != nil || !key.won {
			return cmp.Or(err, key.err)
		}
		if req.Invalid != nil {
			return req.Invalid
		}
		err = e.withTimeout(ctx, func(ctx context.Context) (err error) {
			key.Answer, err = handler(ctx, tx)
			return err
		})
		if err = cmp.Or(err, key.validate()); err != nil {
			return err
		}
		key.ExpiresAt, err = q.Finish(ctx, storedAnswer{keyID: key.keyID, Result: &key.Result}.params(e.config.Retention))
		return err
	})
	if err != nil {
		return Result{}, err
	}
	return key.Result, nil
}

// Once is [Engine.Once].
func (e *DriverEngine[T]) Once(ctx context.Context, req Request, fn func(context.Context, T) error) (ran bool, err error) {
	result, err := e.Do(ctx, req, func(ctx context.Context, tx T) (Answer, error) { return Answer{Status: statusDone}, fn(ctx, tx) })
	return err == nil && !result.Replayed, err
}

// Cancel is [Engine.Cancel].
func (e *DriverEngine[T]) Cancel(ctx context.Context, req Request) (c Cancellation, err error) {
	if err := req.validate(); err != nil {
		return c, err
	}
	err = e.Transact(ctx, req.Scope, func(ctx context.Context, tx T) (err error) {
		c, err = e.cancel(ctx, e.driver.Queries(tx), req)
		return err
	})
	return c, err
}

// Sweep is [Engine.Sweep].
func (e *DriverEngine[T]) Sweep(ctx context.Context) {
	e.sweep(ctx, func(ctx context.Context, maxRows int32) (deleted int32, err error) {
		err = e.transact(ctx, "", func(ctx context.Context, tx T) (err error) {
			deleted, err = keydb.New(e.driver.Queries(tx)).Sweep(ctx, maxRows)
			return err
		})
		return deleted, err
	})
}

// Transact is [Engine.Transact].
func (e *DriverEngine[T]) Transact(ctx context.Context, scope string, fn func(context.Context, T) error) error {
	return e.retry(ctx, e.deadlines(), func(bool) error {
		return e.transact(ctx, scope, func(ctx context.Context, tx T) error {
			return e.withTimeout(ctx, func(ctx context.Context) error { return fn(ctx, tx) })
		})
	})
}

// transact runs fn in one transaction, and commits unless it fails. Once that has begun, it outlives ctx.
func (e *DriverEngine[T]) transact(ctx context.Context, scope string, fn func(context.Context, T) error) error {
	return e.transactForClaim(ctx, func(ctx context.Context, tx T) error {
		if err := enginedb.New(e.driver.Queries(tx)).ConfigureTransaction(ctx, e.timeoutsOf(scope)); err != nil {
			return err
		}
		return fn(ctx, tx)
	})
}

func (e *DriverEngine[T]) timeoutsOf(scope string) timeouts {
	return e.timeouts(scope, max(e.config.Wait, shortLockWait))
}

// transactForClaim is transact for an fn that starts with a claim, which sets the timeouts.
func (e *DriverEngine[T]) transactForClaim(ctx context.Context, fn func(context.Context, T) error) (err error) {
	defer func() {
		if IsUnavailable(err) {
			err = unavailable(err)
		}
	}()
	waiting, cancel := context.WithTimeout(ctx, e.waitTimeout())
	defer cancel()
	tx, end, err := e.driver.Begin(waiting, e.config.Isolation, e.waitTimeout()+e.config.Timeout+abandonCommitAfter)
	if err != nil {
		return err
	}
	isCommitting := false
	defer func() { // also when fn panics
		if !isCommitting {
			_ = e.awaitEnd(func() error { end(); return nil })
		}
	}()

	ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), e.config.Timeout+timeoutMargin)
	defer cancel()
	if e.config.PlanForLookups {
		err = enginedb.New(e.driver.Queries(tx)).PlanForLookups(ctx)
	}
	if err == nil {
		err = fn(ctx, tx)
	}
	if err != nil {
		return err
	}
	isCommitting = true
	return e.awaitEnd(func() error {
		defer end()
		return e.driver.Commit(tx)
	})
}

// awaitEnd calls end, which commits or rolls back, and stops waiting for it if it takes too long.
func (f *front) awaitEnd(end func() error) error {
	replied := make(chan error, 1)
	go func() { replied <- end() }()
	select {
	case err := <-replied:
		return err
	case <-time.After(f.commitTimeout()):
		return ErrOutcomeUnknown
	}
}
