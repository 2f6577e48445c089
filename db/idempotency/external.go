package idempotency

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sekali/sekali/db/keydb"
)

// statusUnsettled is the status of an answer that is not the last word: 202 Accepted.
const statusUnsettled = 202

// duplicatePoll is how often a duplicate looks at a first attempt that another process is making.
const duplicatePoll = 50 * time.Millisecond

// ExternalConfig describes an endpoint whose effect is outside the database.
// An intent is the id of your own row that says what is to be done.
type ExternalConfig struct {
	// Endpoint is that of its requests.
	Endpoint string
	// Prepare runs in the transaction that takes the lease, and returns the call to
	// make once that has committed. A nil call parks the intent: no more attempts
	// are made, and only [External.Settle] can finish it.
	Prepare func(ctx context.Context, tx *Tx, attempt Attempt) (Call, error)
	// Answer describes the intent as it stands. Status 202 means that it is
	// unsettled, and will be attempted again. Any other answer is stored.
	Answer func(ctx context.Context, tx *Tx, scope, intent string) (Answer, error)
	// Timeout bounds a call. The default is 10 seconds.
	Timeout time.Duration
	// Lease is how long an attempt has before another may start. It must be longer
	// than Timeout. The default is 30 seconds.
	Lease time.Duration
}

// Attempt is one turn at an intent.
type Attempt struct {
	Scope, Intent string
	// Number counts from 1. It is the fence: only the latest attempt holds the lease.
	Number int32
}

// Call reaches the outside world, with no connection held. An earlier attempt may
// have done so too, so it must send a key that the other side remembers, or look
// before it sends. It must send nothing after ctx's deadline.
type Call func(ctx context.Context) Report

// Report records what a call learned. One of its functions, which may be nil, runs
// in the transaction that stores the answer.
type Report struct {
	// Settle runs if the attempt still holds the lease.
	Settle func(ctx context.Context, tx *Tx) error
	// Late runs if another attempt has started since, or the key has finished.
	Late func(ctx context.Context, tx *Tx) error
}

// Recorder writes a request's intent and returns its id, or else returns an empty
// id and the answer to store, such as a refusal.
type Recorder func(ctx context.Context, tx *Tx) (intent string, answer Answer, err error)

// External runs an effect that no transaction can reach, in two transactions. The
// first commits the key with the intent and a lease. Then the call is made. The
// second commits the outcome with the answer. If that never happens, a retry or
// [External.Recover] takes the lease over, and attempts it again.
type External struct {
	engine *Engine
	config ExternalConfig
}

// NewExternal returns an External, or an error that names the option at fault.
func NewExternal(engine *Engine, config ExternalConfig) (*External, error) {
	config.Timeout, config.Lease = cmp.Or(config.Timeout, 10*time.Second), cmp.Or(config.Lease, 30*time.Second)
	switch {
	case config.Endpoint == "" || config.Prepare == nil || config.Answer == nil:
		return nil, errors.New("idempotency: Endpoint, Prepare and Answer are required")
	case config.Timeout < 0 || config.Lease <= config.Timeout:
		return nil, fmt.Errorf("idempotency: Lease is %v and Timeout %v; both must be positive, and Lease the longer", config.Lease, config.Timeout)
	}
	return &External{engine: engine, config: config}, nil
}

// Do is [Engine.Do] for an outside effect. While the outcome is unknown the result
// has status 202 and is not stored. Once the intent has committed, every failure
// is one that asks for a retry, so that no caller takes it for a no.
func (x *External) Do(ctx context.Context, req Request, record Recorder) (Result, error) {
	if req.Endpoint != x.config.Endpoint { // Recover would never find it
		return Result{}, fmt.Errorf("idempotency: a request for %q came to the External of %q", req.Endpoint, x.config.Endpoint)
	}
	return x.engine.serve(ctx, req, steps{
		run: func(deadline time.Time) (Result, error) { return x.do(ctx, req, record, deadline) },
		look: func() (Result, error) {
			key, err := x.engine.find(ctx, req)
			if err != nil || key == nil {
				return Result{}, cmp.Or(err, ErrInFlight)
			}
			return x.retry(ctx, req, key)
		},
	})
}

func (x *External) do(ctx context.Context, req Request, record Recorder, deadline time.Time) (result Result, err error) {
	for {
		winner, err := x.engine.arrive(ctx, req)
		if err == nil && winner == nil {
			result, winner, err = x.start(ctx, req, record, deadline)
		}
		if err != nil || winner == nil {
			return result, err
		}
		if result, err = x.retry(ctx, req, winner); !errors.Is(err, ErrInFlight) || time.Now().After(deadline) {
			return result, err
		}
		if err := sleep(ctx, duplicatePoll); err != nil {
			return Result{}, err
		}
	}
}

// start records the intent and makes the first attempt, unless another request wins the key.
func (x *External) start(ctx context.Context, req Request, record Recorder, deadline time.Time) (result Result, winner *keyRow, err error) {
	var first *lease
	err = x.engine.transactFor(ctx, req.Scope, func(ctx context.Context, tx *Tx) (err error) {
		if winner, err = x.engine.claimBy(ctx, tx, req, deadline); err != nil || winner != nil {
			return err
		}
		intent, answer, err := record(ctx, tx)
		switch {
		case err != nil:
		case intent == "":
			result, err = x.engine.finish(ctx, tx, req, answer)
		default:
			first, result, err = x.takeLease(ctx, tx, req, intent)
		}
		return err
	})
	if err == nil && first != nil {
		result, err = x.attempt(ctx, first)
	}
	result.Replayed = false // though a notification may have stored the answer
	return result, winner, err
}

// retry answers a request whose key an earlier one claimed.
func (x *External) retry(ctx context.Context, req Request, key *keyRow) (Result, error) {
	// Only the first attempt is "in flight". After it, someone may have been told 202, and that must hold.
	firstRunning := key.Fence == 1 && key.Attempting && !key.due()
	if key.match(req) != nil || key.finished() || key.Intent == nil || firstRunning {
		return key.replay(req)
	}
	result, err := x.resume(ctx, req)
	if err != nil {
		return Result{}, unavailable(err)
	}
	result.Replayed = result.Stored()
	return result, nil
}

// Settle runs fn in a transaction that holds the intent's key, and then stores the
// answer if the intent has settled. It is how a notification or an operator
// finishes an intent without racing an attempt. fn runs even if the key has
// finished or been swept, so it must guard its own rows.
func (x *External) Settle(ctx context.Context, scope, intent string, fn func(context.Context, *Tx) error) error {
	return x.engine.Transact(ctx, scope, func(ctx context.Context, tx *Tx) error {
		row, err := keydb.New(tx).LockKeyOfIntent(ctx, keydb.LockKeyOfIntentParams{TenantID: scope, Endpoint: x.config.Endpoint, Intent: intent})
		gone := errors.Is(err, pgx.ErrNoRows)
		if err != nil && !gone {
			return err
		}
		key := (*keyRow)(&row)
		if err := fn(ctx, tx); err != nil || gone || key.finished() {
			return err
		}
		_, err = x.conclude(ctx, tx, key.request(), intent)
		return err
	})
}

// conclude describes the intent of a locked, unfinished key, and stores the answer if it is final.
func (x *External) conclude(ctx context.Context, tx *Tx, first Request, intent string) (result Result, err error) {
	result.RequestID = first.ID
	if result.Answer, err = x.config.Answer(ctx, tx, first.Scope, intent); err == nil && result.Status != statusUnsettled {
		result.ExpiresAt, err = x.engine.store(ctx, tx, keyed{first, result.Answer})
	}
	return result, err
}
