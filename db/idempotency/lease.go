package idempotency

import (
	"context"
	"encoding/hex"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sekali/sekali/db/keydb"
)

// The wait after an attempt that settled nothing doubles from the first of these to the second.
const minBackoff, maxBackoff = 500 * time.Millisecond, time.Minute

var errKeyLost = errors.New("idempotency: the intent's key was lost or reused")

// lease is the right to make one call.
type lease struct {
	Attempt
	call     Call // is nil if the intent is parked
	deadline time.Time
}

// takeLease starts an attempt at a step of r's intent, whose key tx holds.
func (x *External) takeLease(ctx context.Context, tx *Tx, r *request, step string) (l lease, err error) {
	// This clock is read before the database's, so the call ends before any deadline recorded there.
	l.deadline = time.Now().Add(x.config.Timeout)
	key := NewFingerprint([]byte(r.Scope), []byte(r.Endpoint), []byte(r.Key), []byte(r.intent), []byte(step))
	l.Attempt = Attempt{Scope: r.Scope, Intent: r.intent, Step: step, Key: hex.EncodeToString(key[:16])}
	l.Number, err = keydb.New(tx).TakeLease(ctx, keydb.TakeLeaseParams{
		TenantID: r.Scope, Endpoint: r.Endpoint, Key: r.Key, Intent: r.intent, Step: step, Lease: x.config.Lease,
	})
	if err == nil {
		l.call, err = x.config.Prepare(ctx, tx, l.Attempt)
	}
	if err == nil && l.call == nil {
		err = x.releaseLease(ctx, tx, r, l, 0)
	}
	return l, err
}

// releaseLease ends an attempt, with the intent's answer or else with the time of the next attempt.
func (x *External) releaseLease(ctx context.Context, tx *Tx, r *request, l lease, notSooner time.Duration) error {
	if err := x.answer(ctx, tx, r); err != nil || r.result.Stored() {
		return err
	}
	r.parked = l.call == nil
	backoff := jitter(min(maxBackoff, minBackoff<<min(l.Number-1, 10)))
	return keydb.New(tx.Pipeline()).ReleaseLease(ctx, keydb.ReleaseLeaseParams{
		TenantID: r.Scope, Endpoint: r.Endpoint, Key: r.Key, Parked: r.parked, Backoff: max(backoff, notSooner),
	})
}

// answer describes r's intent, whose unfinished key tx holds, and stores the answer if it is final.
func (x *External) answer(ctx context.Context, tx *Tx, r *request) (err error) {
	r.result.ExpiresAt = time.Time{}
	r.result.Answer, err = x.config.Answer(ctx, tx, r.Scope, r.intent)
	if err != nil || r.result.Status == statusUnsettled || r.result.transient() {
		return err
	}
	return x.engine.store(ctx, tx, r)
}

// lockUnfinishedKey locks r's key, and returns it if it still awaits r's intent. If it has finished, r gets its answer.
func lockUnfinishedKey(ctx context.Context, tx *Tx, r *request) (*keydb.LockKeyRow, error) {
	key, err := keydb.New(tx).LockKey(ctx, keydb.LockKeyParams{TenantID: r.Scope, Endpoint: r.Endpoint, Key: r.Key})
	r.result = Result{RequestID: key.RequestID}
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return nil, nil
	case err != nil || key.Intent == nil || *key.Intent != r.intent:
		return nil, err
	case key.ExpiresAt != nil:
		return nil, lookUp(ctx, tx, r)
	}
	r.parked = key.LeaseUntil == nil
	return &key, nil
}

// resume takes the lease on r's intent if an attempt is due, and otherwise describes the intent.
func (x *External) resume(ctx context.Context, r *request) (next lease, err error) {
	err = x.engine.transact(ctx, r.job, func(ctx context.Context, tx *Tx) error {
		next = lease{}
		key, err := lockUnfinishedKey(ctx, tx, r)
		switch {
		case key == nil: // it has finished or gone, or err is set
		case r.parked || key.LeaseUntil.After(key.Now):
			err = x.answer(ctx, tx, r)
		default:
			next, err = x.takeLease(ctx, tx, r, key.Step)
		}
		return err
	})
	return next, err
}

// attempt makes the call of a committed lease and commits what it learns, and then does the same for
// each step that follows. It goes on though the client has left. If it fails, the lease runs out and the
// step is attempted again.
func (x *External) attempt(ctx context.Context, r *request, l lease) (err error) {
	defer recoverAsError(&err)
	ctx = context.WithoutCancel(ctx)
	for l.call != nil && err == nil {
		calling, cancel := context.WithDeadline(ctx, l.deadline)
		report := l.call(calling)
		cancel()
		l, err = x.record(ctx, r, l, report)
	}
	if err == nil && r.result.Status == 0 {
		return errKeyLost
	}
	return err
}

// record commits a call's report, and returns the lease on the next step if there is one.
func (x *External) record(ctx context.Context, r *request, l lease, report Report) (next lease, err error) {
	recording := job{scope: r.Scope, row: report.Row, essential: true, lockBy: time.Now().Add(x.config.Lease)}
	err = x.engine.transact(ctx, recording, func(ctx context.Context, tx *Tx) error {
		next = lease{}
		key, err := lockUnfinishedKey(ctx, tx, r)
		leased, apply := key != nil && key.Fence == l.Number, report.Late
		if leased {
			apply = report.Settle
		}
		if err == nil && apply != nil {
			err = apply(ctx, tx)
		}
		switch {
		case err != nil || key == nil: // there is no answer to store
		case !leased:
			err = x.answer(ctx, tx, r)
		case report.NextStep != "":
			next, err = x.takeLease(ctx, tx, r, report.NextStep)
		default:
			err = x.releaseLease(ctx, tx, r, l, report.RetryAfter)
		}
		return err
	})
	return next, err
}

// requestFor returns the request that claimed a key, for work that has no client waiting.
func (x *External) requestFor(scope, key, intent string, fingerprint []byte) *request {
	r := &request{Request: Request{Scope: scope, Endpoint: x.config.Endpoint, Key: key}, job: x.engine.newJob(scope, ""), intent: intent}
	copy(r.Fingerprint[:], fingerprint)
	return r
}
