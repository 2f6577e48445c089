package idempotency

import (
	"context"
	"encoding/hex"
	"errors"
	"time"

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

type (
	prepareFunc = func(ctx context.Context, tx *Tx, attempt Attempt) (Call, error)
	answerFunc  = func(ctx context.Context, tx *Tx, scope, intent string) (Answer, error)
)

// takeLease starts an attempt at a step of r's intent, whose key tx holds.
func (x *External) takeLease(ctx context.Context, tx *Tx, r *request, step string, number int32, prepare prepareFunc) error {
	key := NewFingerprint([]byte(r.Scope), []byte(r.Endpoint), []byte(r.Key), []byte(r.intent), []byte(step))
	r.lease = lease{
		Attempt: Attempt{Scope: r.Scope, Intent: r.intent, Step: step, Key: hex.EncodeToString(key[:16]), Number: number},
		// This clock is read before the database's, so the call ends before any deadline recorded there.
		deadline: time.Now().Add(x.config.Timeout),
	}
	err := keydb.New(tx.Pipeline()).TakeLease(ctx, keydb.TakeLeaseParams{
		TenantID: r.Scope, Endpoint: r.Endpoint, Key: r.Key, Intent: r.intent, Step: step, Lease: x.config.Lease,
	})
	if err == nil {
		r.lease.call, err = prepare(ctx, tx, r.lease.Attempt)
	}
	if r.parked = r.lease.call == nil; err == nil && r.parked {
		err = x.releaseLease(ctx, tx, r, x.config.Answer, 0)
	}
	return err
}

// releaseLease ends an attempt, with the intent's answer or else with the wait for the next attempt.
func (x *External) releaseLease(ctx context.Context, tx *Tx, r *request, answer answerFunc, backoff time.Duration) error {
	if final, err := x.answer(ctx, tx, r, answer); err != nil || final {
		return err
	}
	return keydb.New(tx.Pipeline()).ReleaseLease(ctx, keydb.ReleaseLeaseParams{
		TenantID: r.Scope, Endpoint: r.Endpoint, Key: r.Key, Parked: r.parked, Backoff: backoff,
	})
}

// answer describes r's intent, whose unfinished key tx holds, and stores the answer if it is final.
func (x *External) answer(ctx context.Context, tx *Tx, r *request, answer answerFunc) (final bool, err error) {
	r.result.ExpiresAt = time.Time{}
	r.result.Answer, err = answer(ctx, tx, r.Scope, r.intent)
	if final = r.result.Status != statusUnsettled && !r.result.transient(); final {
		tx.store(r)
	}
	return final, err
}

// lockKeys locks the requests' keys. It sets r.key where the key still awaits r's intent, and r.result where
// the key has finished.
func lockKeys(ctx context.Context, tx *Tx, requests ...*request) error {
	params := keydb.LockKeysParams{Endpoint: requests[0].Endpoint}
	params.TenantID, params.TenantIds, params.Keys = keyColumns(requests)
	for _, r := range requests {
		r.key, r.lease, r.result = nil, lease{}, Result{}
	}
	keys, err := keydb.New(tx).LockKeys(ctx, params)
	if err != nil {
		return err
	}
	var finished []*request
	byKey := indexByKey(requests)
	for _, key := range keys {
		r := byKey[keyID{key.TenantID, key.Key}]
		r.result.RequestID = key.RequestID
		switch {
		case key.Intent == nil || *key.Intent != r.intent: // another request has reused it
		case key.ExpiresAt != nil:
			finished = append(finished, r)
		default:
			r.key, r.parked = &key, key.LeaseUntil == nil
		}
	}
	err = lookUp(ctx, tx, finished...)
	for _, r := range finished {
		r.verdict = won // what it has to record still needs this transaction to commit
	}
	return err
}

// resume takes the lease on r's intent if an attempt is due, and otherwise describes the intent.
func (x *External) resume(ctx context.Context, r *request) error {
	return x.engine.transact(ctx, r.job, func(ctx context.Context, tx *Tx) error {
		err := lockKeys(ctx, tx, r)
		switch {
		case r.key == nil: // it has finished or gone, or err is set
		case r.parked || r.key.LeaseUntil.After(r.key.Now):
			_, err = x.answer(ctx, tx, r, x.config.Answer)
		default:
			err = x.takeLease(ctx, tx, r, r.key.Step, r.key.Fence+1, x.config.Prepare)
		}
		return err
	})
}

// attempt makes the call of r's committed lease and commits what it learns, and then does the same for
// each step that follows. It goes on though the client has left. If it fails, the lease runs out and the
// step is attempted again.
func (x *External) attempt(ctx context.Context, r *request) (err error) {
	defer func(own job) { r.job = own }(r.job)
	ctx = context.WithoutCancel(ctx)
	var number int32
	defer func() {
		if err != nil && (!IsUnavailable(err) || errors.Is(err, ErrTimeout)) && !errors.Is(err, ErrOutcomeUnknown) {
			err = errors.Join(ErrAttemptFailed, err, x.backOff(ctx, r, number))
		}
	}()
	defer recoverAsError(&err)
	for r.lease.call != nil && err == nil {
		number = r.lease.Number
		calling, cancel := context.WithDeadline(ctx, r.lease.deadline)
		report := r.lease.call(calling)
		cancel()
		report.number = r.lease.Number
		r.job = job{scope: r.Scope, row: report.Row, essential: true, lockBy: time.Now().Add(x.config.Lease)}
		if report.record == nil {
			report.record = x.record
		}
		err = report.record(ctx, r, report)
	}
	if err == nil && r.result.Status == 0 {
		return errKeyLost
	}
	return err
}

// backOff delays the attempt after one that failed for a reason that is likely to stay, such as a bug in Settle.
func (x *External) backOff(ctx context.Context, r *request, number int32) error {
	return x.engine.transact(ctx, r.job, func(ctx context.Context, tx *Tx) error {
		if err := lockKeys(ctx, tx, r); err != nil || !r.holdsLease(Report{number: number}) {
			return err
		}
		return keydb.New(tx.Pipeline()).ReleaseLease(ctx, keydb.ReleaseLeaseParams{
			TenantID: r.Scope, Endpoint: r.Endpoint, Key: r.Key, Backoff: jitter(min(time.Hour, x.config.Lease<<min(number-1, 10))),
		})
	})
}

// record commits a call's report in a transaction of its own.
func (x *External) record(ctx context.Context, r *request, report Report) error {
	return x.engine.transact(ctx, r.job, func(ctx context.Context, tx *Tx) error {
		err := lockKeys(ctx, tx, r)
		apply := report.Late
		if r.holdsLease(report) {
			apply = report.Settle
		}
		if err == nil && apply != nil {
			err = apply(ctx, tx)
		}
		if err != nil {
			return err
		}
		return x.endAttempt(ctx, tx, r, report, x.config.Answer)
	})
}

func (r *request) holdsLease(report Report) bool { return r.key != nil && r.key.Fence == report.number }

// endAttempt follows a report that tx has applied with the answer, the next step or the wait for another attempt.
func (x *External) endAttempt(ctx context.Context, tx *Tx, r *request, report Report, answer answerFunc) (err error) {
	switch {
	case r.key == nil: // there is no answer to store
	case !r.holdsLease(report):
		_, err = x.answer(ctx, tx, r, answer)
	case report.NextStep != "":
		err = x.takeLease(ctx, tx, r, report.NextStep, report.number+1, x.config.Prepare)
	default:
		backoff := jitter(min(maxBackoff, minBackoff<<min(report.number-1, 10)))
		r.parked = false
		err = x.releaseLease(ctx, tx, r, answer, max(backoff, report.RetryAfter))
	}
	return err
}

// requestFor returns the request that claimed a key, for work that has no client waiting.
func (x *External) requestFor(scope, key, intent string, fingerprint []byte) *request {
	r := &request{Request: Request{Scope: scope, Endpoint: x.config.Endpoint, Key: key}, job: x.engine.newJob(scope, ""), intent: intent}
	copy(r.Fingerprint[:], fingerprint)
	return r
}
