package idempotency

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/sekali/sekali/db/idempotency/admission"
)

const (
	// briefLockTimeout is long enough for another server's transaction to commit.
	briefLockTimeout = 50 * time.Millisecond
	// The pause before another try grows from the first of these to the second.
	minPause, maxPause = 2 * time.Millisecond, 500 * time.Millisecond
)

// job is work that needs a connection. It says whose share that comes from, and how long to keep trying.
type job struct {
	scope, row string
	group      string // the endpoint, if the work is a group's
	essential  bool   // the work records what an outside call learned, and must not be refused
	continues  bool   // the request has just had a connection for an earlier step
	// committing is optional, and is called when the transaction has only its commit left.
	committing func()

	answerBy time.Time // ends the wait for another request's answer
	lockBy   time.Time // ends the wait for other transactions' locks
}

func (e *Engine) newJob(scope, row string) job {
	now := time.Now()
	return job{scope: scope, row: row, answerBy: now.Add(e.config.Wait), lockBy: now.Add(e.waitTimeout())}
}

// admit waits for j's turn at its row, and then for its share of the pool. It also chooses how long j may
// wait for a lock. A long wait holds a connection, so it is allowed only while most of the pool is free,
// and never to a group, whose other members would wait too. The rest give up soon, and wait in retry.
func (e *Engine) admit(ctx context.Context, j job) (lockTimeout time.Duration, release func(), err error) {
	releaseRow := func() {}
	if j.row != "" {
		if releaseRow, err = e.rows.Acquire(ctx, j.rowOwner(), 1); err != nil {
			return 0, nil, unavailable(err)
		}
	}
	acquire := e.connections.Acquire
	if j.continues {
		acquire = e.connections.AcquireAgain
	}
	releaseConnection, err := acquire(ctx, j.connectionOwner(), 1)
	if err != nil {
		releaseRow()
		return 0, nil, unavailable(err)
	}
	lockTimeout = e.waitTimeout()
	switch {
	case j.group != "": // it outwaits this process's other groups, which take longer under load
		// Each value is a statement that has to be prepared, so there are only a few.
		lockTimeout = min(lockTimeout, briefLockTimeout+time.Duration(e.groupTime.Load()).Round(briefLockTimeout))
	case e.connections.Used() > (e.connections.Capacity+2)/3:
		lockTimeout = min(lockTimeout, briefLockTimeout)
	}
	return lockTimeout, func() { releaseConnection(); releaseRow() }, nil
}

// noteGroupTime remembers the longest time that a recent group has taken, up to maxPause.
func (e *Engine) noteGroupTime(took time.Duration) {
	e.groupTime.Store(max(int64(min(took, maxPause)), e.groupTime.Load()/16*15))
}

// wouldWaitWithRow reports whether j names a row, and would wait for it or for a connection.
func (e *Engine) wouldWaitWithRow(j job) bool {
	return j.row != "" && (!e.rows.HasRoom(j.rowOwner(), 1) || !e.connections.HasRoom(j.connectionOwner(), 1))
}

func (j job) rowOwner() admission.Owner {
	return admission.Owner{Tenant: j.scope, Name: j.row, Essential: j.essential}
}

func (j job) connectionOwner() admission.Owner {
	return admission.Owner{Tenant: j.scope, Name: j.group, Essential: j.essential}
}

// retry calls try until no other transaction is in its way, or j's time is up. Between tries it holds no
// connection and no lock, so the wait takes nothing from other requests.
func (e *Engine) retry(ctx context.Context, j job, try func() error) error {
	for pause := minPause; ; pause = min(4*pause, maxPause) {
		var left time.Duration
		err := try()
		if errors.Is(err, ErrInFlight) {
			left = time.Until(j.answerBy)
		}
		if isConflict(err) {
			left = max(left, time.Until(j.lockBy))
		}
		if left <= 0 {
			return err
		}
		endWait := e.config.Observer.startWait(ctx, "another try")
		slept := sleep(ctx, min(left, jitter(pause)))
		if endWait(); !slept {
			return err
		}
	}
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
