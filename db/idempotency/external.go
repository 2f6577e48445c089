package idempotency

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sekali/sekali/db/idempotency/internal/enginedb"
)

// statusUnsettled is the status of an answer that is not final: 202 Accepted.
const statusUnsettled = 202

// ExternalConfig describes an endpoint whose effect is outside the database.
// An intent is the id of your own row that says what is to be done.
type ExternalConfig struct {
	// Endpoint is that of its requests.
	Endpoint string
	// Prepare runs in the transaction that takes the lease, and returns the call to
	// make once that has committed. A nil call parks the intent: no more attempts
	// are made, and only [External.Settle] can finish it.
	Prepare func(ctx context.Context, tx *Tx, attempt Attempt) (Call, error)
	// Answer describes the intent as it is now. Status 202, and any that asks for a
	// retry (408, 425, 429, 5xx), means that it is unsettled and will be attempted again.
	// Any other answer is stored. What was settled before it commits either way.
	Answer func(ctx context.Context, tx *Tx, scope, intent string) (Answer, error)
	// Timeout bounds a call. The default is 10 seconds.
	Timeout time.Duration
	// Lease is how long an attempt has before another may start. It must be longer
	// than Timeout. The default is 30 seconds.
	Lease time.Duration
	// MaxRecovering bounds the calls that [External.Recover] has under way. The default, 256, is
	// large because a service that hangs holds each for its whole Timeout, and a call costs no
	// connection. Lower it for a service with a rate limit.
	MaxRecovering int
}

// Attempt is one try at a step of an intent.
type Attempt struct {
	Scope, Intent string
	// Step is empty for the first step, and otherwise an earlier [Report.NextStep].
	Step string
	// Key is the idempotency key to send to the other side. It is the same for every
	// attempt at one step, and differs between steps and between intents.
	Key string
	// Number counts the intent's attempts from 1, over all its steps. It is the fence:
	// only the latest attempt holds the lease.
	Number int32
}

// Call reaches the outside world, with no connection held. An earlier attempt may
// have done so too, so it must send [Attempt.Key] to a side that remembers keys, or
// look before it sends. It must send nothing after ctx's deadline.
type Call func(ctx context.Context) Report

// Report records what a call learned. One of its functions, which may be nil, runs
// in the transaction that stores the answer.
type Report struct {
	// Settle runs if the attempt still holds the lease.
	Settle func(ctx context.Context, tx *Tx) error
	// Late runs if another attempt has started since, or the key has finished.
	Late func(ctx context.Context, tx *Tx) error
	// NextStep says that this step is done, and names the one to attempt next. It
	// commits with Settle, so after a crash the intent resumes at that step.
	NextStep string
	// Answer, if it has a status, is used in place of [ExternalConfig.Answer]'s when Settle has run.
	Answer Answer
	// RetryAfter is the least time before another attempt, such as a 429 asked for.
	RetryAfter time.Duration
	// Row is [Request.Row] for the transaction that records this report.
	Row string

	// inGroup is set by [ExternalGroup.Report]. It returns what takes the place of each try at [External.record].
	inGroup func(context.Context, *lease, Report) func(waitsLong bool) (progress, error)
}

// Recorder writes a request's intent and returns its id, or else returns an empty
// id and the answer to store, such as a refusal.
type Recorder func(ctx context.Context, tx *Tx) (intent string, answer Answer, err error)

// External runs an effect that no transaction can reach, in two transactions. The
// first commits the key with the intent and a lease. Then the call is made. The
// second commits the outcome with the answer. If that never happens, a retry or
// [External.Recover] takes the lease over, and attempts it again. An effect with
// several steps has one more transaction between each call and the next.
type External struct {
	engine *Engine
	config ExternalConfig
}

// NewExternal returns an External, or an error that names the option at fault.
func NewExternal(engine *Engine, config ExternalConfig) (*External, error) {
	config.Timeout, config.Lease = cmp.Or(config.Timeout, 10*time.Second), cmp.Or(config.Lease, 30*time.Second)
	config.MaxRecovering = cmp.Or(config.MaxRecovering, 256)
	switch {
	case config.MaxRecovering < 0 || config.MaxRecovering > 1<<16:
		return nil, fmt.Errorf("idempotency: MaxRecovering is %d; it must be from 1 to 65536", config.MaxRecovering)
	case config.Endpoint == "" || config.Prepare == nil || config.Answer == nil:
		return nil, errors.New("idempotency: Endpoint, Prepare and Answer are required")
	case config.Timeout < 0 || config.Lease <= config.Timeout:
		return nil, fmt.Errorf("idempotency: Lease is %v and Timeout %v; both must be positive, and Lease the longer", config.Lease, config.Timeout)
	}
	return &External{engine: engine, config: config}, nil
}

// Do is [Engine.Do] for an outside effect. While the outcome is unknown it keeps
// trying for up to [Config.Wait], and then returns a 202 that is not stored. Once the
// intent has committed, every failure is one that asks for a retry, so that no
// caller takes it for a no.
func (x *External) Do(ctx context.Context, req Request, record Recorder) (Result, error) {
	return x.serve(ctx, &req, func(waitsLong bool) (progress, error) { return x.start(ctx, &req, waitsLong, record) })
}

// serve takes a request through its attempts. start is a try at its first transaction.
func (x *External) serve(ctx context.Context, req *Request, start func(waitsLong bool) (progress, error)) (Result, error) {
	if req.Endpoint != x.config.Endpoint { // Recover would never find it
		return Result{}, fmt.Errorf("idempotency: a request for %q came to the External of %q", req.Endpoint, x.config.Endpoint)
	}
	req.Expected = Answer{} // the key must have no answer while there is a lease on it
	c := &caller{External: x}
	return x.engine.serve(ctx, req,
		func(ctx context.Context, req *Request) (Result, error) { return c.resume(ctx, req, false) },
		func(waitsLong bool) (Result, error) {
			if !c.foundIntent {
				p, err := start(waitsLong)
				if err == nil {
					c.claimed = !p.Replayed
					c.foundIntent = c.claimed
					return c.follow(ctx, p)
				} else if !errors.Is(err, ErrInFlight) || isLockTimeout(err) || isConflict(err) {
					return Result{}, err
				}
			}
			return c.resume(ctx, req, waitsLong)
		})
}

// caller is a request that waits for its intent to settle.
type caller struct {
	*External
	claimed     bool // it has committed the claim, so its answer is no replay
	foundIntent bool // its key had committed when it last looked
	hasAnswer   bool // it has a 202 to give if no better answer comes in time
}

// resume follows a request's key, which another transaction has committed, and takes its lease if an attempt is due.
func (c *caller) resume(ctx context.Context, req *Request, waitsLong bool) (Result, error) {
	verdict, key, err := c.engine.lookUp(ctx, req)
	if err != nil {
		return Result{}, err
	}
	c.foundIntent = key.Intent != "" && key.Verdict != "expired"
	if verdict.err == nil {
		return c.follow(ctx, progress{Result: &verdict.Result})
	}
	if !c.foundIntent || !errors.Is(verdict.err, ErrInFlight) || (!key.IsDue && (key.IsFirstAttempt || c.hasAnswer)) {
		return Result{}, verdict.err
	}
	p, err := c.takeOver(ctx, intent{keyID: req.keyID(), id: key.Intent}, waitsLong)
	if err != nil {
		return Result{}, unavailable(err)
	}
	return c.follow(ctx, p)
}

// follow makes the calls that p leads to. An answer that a later try could improve comes with [ErrInFlight].
func (c *caller) follow(ctx context.Context, p progress) (Result, error) {
	p, err := c.attempt(ctx, p)
	if err != nil {
		return Result{}, err
	}
	result := *p.Result
	result.Replayed = result.Stored() && !c.claimed
	if !result.Stored() && result.Status == statusUnsettled && !p.parked {
		c.hasAnswer = true
		return result, ErrInFlight
	}
	return result, nil
}

// start is [Engine.do] for an outside effect. In place of an answer, it commits the intent with its first lease.
func (x *External) start(ctx context.Context, req *Request, waitsLong bool, record Recorder) (p progress, err error) {
	ctx, tx, err := x.engine.beginForClaim(ctx, turn{gate: x.engine.requests, scope: req.Scope, row: req.Row, waitsLong: waitsLong})
	if err != nil {
		return p, err
	}
	defer tx.end(&err)

	afterClaim := tx.SavepointAfterNext()
	key, err := tx.claim(ctx, req)
	switch {
	case err != nil:
		return p, err
	case !key.won:
		return progress{Result: &key.Result}, key.err
	case req.Invalid != nil:
		return p, req.Invalid
	}

	started := Started{Prepare: x.config.Prepare}
	started.Answer, err = tx.handle(ctx, afterClaim, func(ctx context.Context, tx *Tx) (answer Answer, err error) {
		if started.Intent, answer, err = record(ctx, tx); started.Intent != "" {
			answer = Answer{}
		}
		return answer, err
	})
	if err != nil || started.Answer.transient() {
		return progress{Result: &Result{Answer: started.Answer}}, err
	}

	if p, err = x.leaseOrFinish(ctx, tx, key, started); err != nil || key.err != nil {
		return p, cmp.Or(err, key.err)
	}
	return p, tx.commit(ctx)
}

// leaseOrFinish takes the first lease on the intent that a request has recorded, or stores the answer that it got instead.
func (x *External) leaseOrFinish(ctx context.Context, tx *transaction, key *claim, started Started) (progress, error) {
	if started.Intent == "" {
		return progress{Result: &key.Result}, tx.finish(ctx, key, started.Answer)
	}
	return x.takeLease(ctx, tx, intent{key.keyID, started.Intent, key.RequestID}, "", 1, started.Prepare)
}

// Settle runs fn in a transaction that holds the intent's key, and then stores the
// answer if the intent has settled. It is how a notification or an operator
// finishes an intent without racing an attempt. fn runs even if the key has
// finished or been swept, so it must guard its own rows. Overload does not refuse it.
func (x *External) Settle(ctx context.Context, scope, intent string, fn func(context.Context, *Tx) error) error {
	return x.SettleRow(ctx, scope, intent, "", fn)
}

// SettleRow is [External.Settle] for an fn that locks a row. row is as [Request.Row].
func (x *External) SettleRow(ctx context.Context, scope, intentID, row string, fn func(context.Context, *Tx) error) error {
	settle := func(ctx context.Context, tx *transaction) error {
		key, err := tx.queries.LockKeyOfIntent(ctx, enginedb.LockKeyOfIntentParams{Scope: scope, Endpoint: x.config.Endpoint, Intent: intentID})
		if err != nil && !errors.Is(err, pgx.ErrNoRows) {
			return err
		}
		if err := tx.lendWithTimeout(ctx, fn); err != nil || !key.IsUnsettled {
			return err
		}
		_, err = x.describe(ctx, tx, intent{keyID: keyID{scope, x.config.Endpoint, key.Key}, id: intentID}, x.config.Answer)
		return err
	}
	return x.engine.retry(ctx, x.engine.deadlines(), func(waitsLong bool) error {
		return x.engine.transact(ctx, turn{gate: x.engine.outcomes, scope: scope, row: row, waitsLong: waitsLong}, settle)
	})
}
