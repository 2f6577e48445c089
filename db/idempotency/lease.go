package idempotency

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sekali/sekali/db/keydb"
)

// The wait after an attempt that settled nothing doubles from the first to the second.
const (
	minBackoff = 500 * time.Millisecond
	maxBackoff = time.Minute
)

// lease is the right to make one call.
type lease struct {
	Attempt
	first    Request // the one that claimed the key
	call     Call
	deadline time.Time
}

func (k *keyRow) due() bool { return k.LeaseUntil != nil && !k.LeaseUntil.After(k.Now) }

func (k *keyRow) request() Request {
	req := Request{Scope: k.TenantID, Endpoint: k.Endpoint, Key: k.Key, ID: k.RequestID}
	copy(req.Fingerprint[:], k.Fingerprint)
	return req
}

// takeLease starts an attempt on a key that tx holds. If there is no call to make, it returns the
// intent as it stands instead.
func (x *External) takeLease(ctx context.Context, tx *Tx, first Request, intent string) (*lease, Result, error) {
	// This clock is read before the database's, so the call ends before any deadline recorded there.
	l := &lease{Attempt: Attempt{Scope: first.Scope, Intent: intent}, first: first, deadline: time.Now().Add(x.config.Timeout)}
	var err error
	l.Number, err = keydb.New(tx).TakeLease(ctx, keydb.TakeLeaseParams{
		TenantID: first.Scope, Endpoint: first.Endpoint, Key: first.Key, Intent: intent, Lease: x.config.Lease,
	})
	if err == nil {
		l.call, err = x.config.Prepare(ctx, tx, l.Attempt)
	}
	if err != nil || l.call != nil {
		return l, Result{}, err
	}
	result, err := x.release(ctx, tx, l)
	return nil, result, err
}

// release ends the attempt that holds the lease, with the answer or with the time of the next.
func (x *External) release(ctx context.Context, tx *Tx, l *lease) (Result, error) {
	result, err := x.conclude(ctx, tx, l.first, l.Intent)
	if err != nil || result.Stored() {
		return result, err
	}
	backoff := min(maxBackoff, minBackoff<<min(l.Number-1, 10))
	return result, keydb.New(tx).ReleaseLease(ctx, keydb.ReleaseLeaseParams{
		TenantID: l.Scope, Endpoint: l.first.Endpoint, Key: l.first.Key, Parked: l.call == nil,
		Backoff: backoff - rand.N(backoff/4), //nolint:gosec // jitter, so that an outage's intents do not return together
	})
}

// resume makes the next attempt at req's key if one is due, and otherwise returns how it stands.
func (x *External) resume(ctx context.Context, req Request) (result Result, err error) {
	var l *lease
	err = x.engine.transactFor(ctx, req.Scope, func(ctx context.Context, tx *Tx) error {
		key, err := lockKey(ctx, tx, req)
		switch {
		case err != nil:
		case key.match(req) != nil || key.finished() || key.Intent == nil:
			result, err = key.replay(req)
		case key.due():
			l, result, err = x.takeLease(ctx, tx, key.request(), *key.Intent)
		default:
			result, err = x.conclude(ctx, tx, key.request(), *key.Intent)
		}
		return err
	})
	if err != nil || l == nil {
		return result, err
	}
	return x.attempt(ctx, l)
}

// attempt makes the call of a committed lease, and commits what it learns. It goes on though the
// client has left.
func (x *External) attempt(ctx context.Context, l *lease) (result Result, err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic: %v\n%s", p, debug.Stack())
		}
		if err != nil {
			err = unavailable(err) // the lease will run out, and the intent be attempted again
		}
	}()
	ctx = context.WithoutCancel(ctx)
	calling, cancel := context.WithDeadline(ctx, l.deadline)
	defer cancel()
	report := l.call(calling)

	err = x.engine.transactFor(ctx, l.Scope, func(ctx context.Context, tx *Tx) (err error) {
		result, err = x.report(ctx, tx, l, report)
		return err
	})
	if err == nil && result.Status == 0 {
		err = errors.New("the key was lost or reused during the call")
	}
	return result, err
}

func (x *External) report(ctx context.Context, tx *Tx, l *lease, report Report) (Result, error) {
	key, err := lockKey(ctx, tx, l.first)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return Result{}, err
	}
	ours := err == nil && key.Intent != nil && *key.Intent == l.Intent
	leased := ours && !key.finished() && key.Fence == l.Number

	record := report.Late
	if leased {
		record = report.Settle
	}
	if record != nil {
		if err := record(ctx, tx); err != nil {
			return Result{}, err
		}
	}
	switch {
	case !ours:
		return Result{}, nil
	case leased:
		return x.release(ctx, tx, l)
	case key.finished():
		return key.replay(l.first)
	default:
		return x.conclude(ctx, tx, l.first, l.Intent)
	}
}
