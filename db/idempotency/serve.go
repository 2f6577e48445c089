package idempotency

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/sekali/sekali/db/idempotency/admission"
)

// The pause before another try grows from the first of these to the second.
const minPause, maxPause = 2 * time.Millisecond, 500 * time.Millisecond

// leader is the request that this process is serving for a key. Its duplicates wait for it in memory.
type leader struct {
	answered    chan struct{} // is closed once the other fields are set
	fingerprint Fingerprint
	result      Result
}

// serve is the way in for every keyed request. It calls try until the request has an answer or has waited long
// enough. A duplicate that has outwaited its leader calls lookUp instead. A try may return an answer that is not
// final together with its error, and that is then the result unless a better one comes.
func (f *front) serve(
	ctx context.Context, req *Request, lookUp func(context.Context, *Request) (Result, error), try func(waitsLong bool) (Result, error),
) (result Result, err error) {
	if observe, start := f.config.Observer.Request, time.Now(); observe != nil {
		defer func() { observe(req.Endpoint, outcomeOf(result, err), time.Since(start)) }()
	}
	if err := req.validate(); err != nil {
		return Result{}, err
	}
	req.Invalid = cmp.Or(req.Invalid, req.checkFirstSent(f.config.Retention))
	if req.Expected.Status != 0 && req.Expected.validate() != nil {
		req.Expected = Answer{}
	}

	until := f.deadlines()
	for me := (&leader{answered: make(chan struct{})}); ; {
		first, isDuplicate := f.leaders.LoadOrStore(req.keyID(), me)
		if !isDuplicate {
			defer func() { // also when the handler panics
				me.fingerprint, me.result = req.Fingerprint, result
				f.leaders.Delete(req.keyID())
				close(me.answered)
			}()
			break
		}
		if replay, err := f.follow(ctx, req, first.(*leader), until.answer); errors.Is(err, ErrInFlight) {
			try = func(bool) (Result, error) { return lookUp(ctx, req) }
			break
		} else if err != nil || replay.Stored() {
			return replay, err
		}
	}

	keepResult := func(waitsLong bool) error {
		latest, err := try(waitsLong)
		if latest.Status != 0 {
			result = latest
		}
		return err
	}
	err = f.retry(ctx, until, keepResult)
	if errors.Is(err, ErrKeyReused) && req.FormerFingerprint != (Fingerprint{}) {
		req.Fingerprint, req.Invalid = req.FormerFingerprint, cmp.Or(req.Invalid, ErrKeyReused)
		err = f.retry(ctx, until, keepResult)
	}
	switch {
	case result.Status != 0:
		return result, nil
	case req.Invalid != nil && errors.Is(err, ErrKeyReused):
		return Result{}, req.Invalid
	}
	return Result{}, err
}

// follow waits for a leader, with no connection. It decides nothing: all that it passes on is an answer that the
// database has committed.
func (f *front) follow(ctx context.Context, req *Request, first *leader, until time.Time) (replay Result, err error) {
	defer f.config.Observer.startWait(ctx, "the first request with its key")()
	select {
	case <-first.answered:
		if first.result.Stored() && first.fingerprint == req.Fingerprint {
			replay = first.result
			replay.Replayed = true
		}
		return replay, nil
	case <-time.After(time.Until(until)):
		return replay, ErrInFlight
	case <-ctx.Done():
		return replay, unavailable(ctx.Err())
	}
}

// deadlines end a request's waits for another request's answer, and for other transactions' locks.
type deadlines struct{ answer, locks time.Time }

func (f *front) deadlines() deadlines {
	now := time.Now()
	return deadlines{answer: now.Add(f.config.Wait), locks: now.Add(f.waitTimeout())}
}

// retry calls try until no other transaction is in its way, or its time is up. Between tries it holds no
// connection and no lock. waitsLong says that the try before has timed out on a lock.
func (f *front) retry(ctx context.Context, until deadlines, try func(waitsLong bool) error) error {
	err := try(false)
	for pause := minPause; err != nil; pause = min(4*pause, maxPause) {
		var left time.Duration
		if errors.Is(err, ErrInFlight) {
			left = time.Until(until.answer)
		}
		if isConflict(err) {
			left = max(left, time.Until(until.locks))
		}
		if left <= 0 {
			break
		}
		endWait := f.config.Observer.startWait(ctx, "another try")
		slept := sleep(ctx, min(left, jitter(pause)))
		if endWait(); !slept {
			break
		}
		next := try(isLockTimeout(err))
		if errors.Is(next, admission.ErrOverloaded) { // the earlier error says more
			break
		}
		err = next
	}
	return err
}

// jitter shortens d by up to a quarter, so that work which failed together does not return together.
func jitter(d time.Duration) time.Duration { return d - rand.N(d/4) } //nolint:gosec // it guards nothing

// sleep waits for d, and reports whether that passed before ctx ended.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
