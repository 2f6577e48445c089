package idempotency

import (
	"context"
	"encoding/hex"
	"errors"
	"time"

	"github.com/sekali/sekali/db/idempotency/internal/enginedb"
)

// The wait after an attempt that settled nothing doubles from the first of these to the second.
const minBackoff, maxBackoff = 500 * time.Millisecond, time.Minute

var errKeyLost = errors.New("idempotency: the intent's key was lost or reused")

// intent is an outside effect, with the key that it answers.
type intent struct {
	keyID
	id        string
	requestID string
}

// lease is the right to make one call.
type lease struct {
	intent
	Attempt
	call     Call
	deadline time.Time
}

// progress is how an intent stands when a transaction has committed.
type progress struct {
	// Result has no status if there is a call to make first, or if the key has been lost.
	*Result
	next   *lease
	parked bool
}

// lockedKey is the key of an intent, as a transaction has found and locked it.
type lockedKey struct {
	intent
	// isUnsettled is false if the key has an answer, has been swept, or is another intent's.
	isUnsettled, isDue, isParked bool
	step                         string
	fence                        int32
	stored                       Result
}

func (k lockedKey) isLeasedTo(l *lease) bool { return k.isUnsettled && k.fence == l.Number }

type (
	prepareFunc = func(ctx context.Context, tx *Tx, attempt Attempt) (Call, error)
	answerFunc  = func(ctx context.Context, tx *Tx, scope, intent string) (Answer, error)
)

// lockKeys locks the keys of some intents of one endpoint, and returns them in order.
func lockKeys(ctx context.Context, q *enginedb.Queries, intents ...intent) ([]lockedKey, error) {
	params := enginedb.LockKeysParams{Scope: intents[0].scope, Endpoint: intents[0].endpoint}
	keys, places := make([]lockedKey, len(intents)), make(map[keyID]int, len(intents))
	for i, in := range intents {
		params.Scopes, params.Keys = append(params.Scopes, in.scope), append(params.Keys, in.key)
		if in.scope != params.Scope {
			params.Scope = ""
		}
		keys[i].intent, places[in.keyID] = in, i
	}
	rows, err := q.LockKeys(ctx, params)
	for _, row := range rows {
		k := &keys[places[keyID{row.TenantID, row.Endpoint, row.Key}]]
		switch {
		case row.Intent == nil || *row.Intent != k.id:
		case row.ExpiresAt != nil:
			k.stored = replayOf(enginedb.ClaimRow{
				Status: int32(*row.ResponseStatus), ContentType: row.ContentType, Location: row.Location,
				Headers: row.Headers, Body: row.Body, RequestID: row.RequestID, ExpiresAt: *row.ExpiresAt,
			})
		default:
			k.isUnsettled, k.requestID, k.step, k.fence = true, row.RequestID, row.Step, row.Fence
			k.isParked, k.isDue = row.LeaseUntil == nil, row.LeaseUntil != nil && !row.LeaseUntil.After(row.Now)
		}
	}
	return keys, err
}

// takeLease starts an attempt at a step of an intent. The transaction must have claimed or locked the intent's key.
func (x *External) takeLease(ctx context.Context, tx *transaction, in intent, step string, number int32, prepare prepareFunc) (progress, error) {
	key := NewFingerprint([]byte(in.scope), []byte(in.endpoint), []byte(in.key), []byte(in.id), []byte(step))
	l := &lease{
		intent: in, Attempt: Attempt{Scope: in.scope, Intent: in.id, Step: step, Key: hex.EncodeToString(key[:16]), Number: number},
		// This clock is read before the database's, so the call ends before any deadline recorded there.
		deadline: time.Now().Add(x.config.Timeout),
	}
	_ = tx.queries.TakeLease(ctx, enginedb.TakeLeaseParams{Scope: in.scope, Endpoint: in.endpoint, Key: in.key, Intent: in.id, Step: step, Lease: x.config.Lease})
	err := tx.Lend(ctx, func(ctx context.Context, tx *Tx) (err error) {
		l.call, err = prepare(ctx, tx, l.Attempt)
		return err
	})
	if err != nil || l.call != nil {
		return progress{Result: &Result{}, next: l}, err
	}
	p, err := x.describe(ctx, tx, in, x.config.Answer)
	p.parked = true
	if err == nil && !p.settles() {
		err = tx.queries.ReleaseLease(ctx, enginedb.ReleaseLeaseParams{Scope: in.scope, Endpoint: in.endpoint, Key: in.key, Parked: true})
	}
	return p, err
}

// describe returns an intent's answer, and stores it if it is final. The transaction must hold the intent's unsettled key.
func (x *External) describe(ctx context.Context, tx *transaction, in intent, answer answerFunc) (progress, error) {
	p := progress{Result: &Result{RequestID: in.requestID}}
	err := tx.Lend(ctx, func(ctx context.Context, tx *Tx) (err error) {
		p.Answer, err = answer(ctx, tx, in.scope, in.id)
		return err
	})
	if err == nil && p.settles() {
		err = tx.store(storedAnswer{in.keyID, in.id, p.Result})
	}
	return p, err
}

func (a Answer) settles() bool { return a.Status != statusUnsettled && !a.transient() }

// takeOver takes the lease on an intent if an attempt is due, and otherwise describes the intent.
func (x *External) takeOver(ctx context.Context, in intent, waitsLong bool) (p progress, err error) {
	err = x.engine.transact(ctx, turn{gate: x.engine.requests, scope: in.scope, waitsLong: waitsLong}, func(ctx context.Context, tx *transaction) error {
		keys, err := lockKeys(ctx, tx.queries, in)
		switch key := keys[0]; {
		case err != nil || !key.isUnsettled:
			p = progress{Result: &key.stored}
		case key.isDue:
			p, err = x.takeLease(ctx, tx, key.intent, key.step, key.fence+1, x.config.Prepare)
		default:
			p, err = x.describe(ctx, tx, key.intent, x.config.Answer)
			p.parked = key.isParked
		}
		return err
	})
	return p, err
}

// attempt makes the call of a lease that has committed and commits what it learns, and then does the same for each
// step that follows. It goes on though the client has left. If it fails, the step is attempted again later.
func (x *External) attempt(ctx context.Context, p progress) (_ progress, err error) {
	ctx = context.WithoutCancel(ctx)
	for l := p.next; l != nil; l = p.next {
		if p, err = x.callAndRecord(ctx, l); err == nil {
			continue
		}
		if (!IsUnavailable(err) || errors.Is(err, ErrTimeout)) && !errors.Is(err, ErrOutcomeUnknown) {
			err = errors.Join(ErrAttemptFailed, err, x.backOff(ctx, l))
		}
		return p, unavailable(err)
	}
	if p.Status == 0 {
		return p, unavailable(errKeyLost)
	}
	return p, nil
}

// callAndRecord tries to record the call's report for as long as a lease lasts.
func (x *External) callAndRecord(ctx context.Context, l *lease) (p progress, err error) {
	defer recoverAsError(&err)
	calling, cancel := context.WithDeadline(ctx, l.deadline)
	report := l.call(calling)
	cancel()

	ctx, cancel = context.WithTimeout(ctx, x.config.Lease)
	defer cancel()
	record := func(waitsLong bool) (progress, error) { return x.record(ctx, l, report, waitsLong) }
	if report.inGroup != nil {
		record = report.inGroup(ctx, l, report)
	}
	err = x.engine.retry(ctx, deadlines{locks: time.Now().Add(x.config.Lease)}, func(waitsLong bool) (err error) {
		p, err = record(waitsLong)
		return err
	})
	return p, err
}

// record commits a call's report in a transaction of its own.
func (x *External) record(ctx context.Context, l *lease, report Report, waitsLong bool) (p progress, err error) {
	err = x.engine.transact(ctx, turn{gate: x.engine.outcomes, scope: l.scope, row: report.Row, waitsLong: waitsLong}, func(ctx context.Context, tx *transaction) error {
		keys, err := lockKeys(ctx, tx.queries, l.intent)
		apply := report.Late
		if keys[0].isLeasedTo(l) {
			apply = report.Settle
		}
		if err == nil && apply != nil {
			err = tx.lendWithTimeout(ctx, apply)
		}
		if err == nil {
			p, err = x.endAttempt(ctx, tx, keys[0], l, report, x.config.Answer)
		}
		return err
	})
	return p, err
}

// endAttempt follows a report that tx has applied with the answer, the next step or the wait for another attempt.
func (x *External) endAttempt(ctx context.Context, tx *transaction, key lockedKey, l *lease, report Report, answer answerFunc) (progress, error) {
	if !key.isUnsettled {
		return progress{Result: &key.stored}, nil
	}
	if key.isLeasedTo(l) && report.NextStep != "" {
		return x.takeLease(ctx, tx, key.intent, report.NextStep, l.Number+1, x.config.Prepare)
	}
	if key.isLeasedTo(l) && report.Answer.Status != 0 {
		answer = func(context.Context, *Tx, string, string) (Answer, error) { return report.Answer, nil }
	}
	p, err := x.describe(ctx, tx, key.intent, answer)
	p.parked = key.isParked && !key.isLeasedTo(l)
	if err != nil || p.settles() || !key.isLeasedTo(l) {
		return p, err
	}
	backoff := max(report.RetryAfter, jitter(min(maxBackoff, minBackoff<<min(l.Number-1, 10))))
	return p, tx.queries.ReleaseLease(ctx, enginedb.ReleaseLeaseParams{Scope: l.scope, Endpoint: l.endpoint, Key: l.key, Backoff: backoff})
}

// backOff delays the attempt after one that failed for a reason that is likely to stay, such as a bug in Settle.
func (x *External) backOff(ctx context.Context, l *lease) error {
	ctx, cancel := context.WithTimeout(ctx, x.config.Lease)
	defer cancel()
	return x.engine.transact(ctx, turn{gate: x.engine.outcomes, scope: l.scope}, func(ctx context.Context, tx *transaction) error {
		if keys, err := lockKeys(ctx, tx.queries, l.intent); err != nil || !keys[0].isLeasedTo(l) {
			return err
		}
		backoff := jitter(min(time.Hour, x.config.Lease<<min(l.Number-1, 10)))
		return tx.queries.ReleaseLease(ctx, enginedb.ReleaseLeaseParams{Scope: l.scope, Endpoint: l.endpoint, Key: l.key, Backoff: backoff})
	})
}
