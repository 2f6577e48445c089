package ledger

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/paydb"
)

// stepTimeout bounds each step of the background work.
const stepTimeout = 10 * time.Second

// Background is the work that the ledger needs done besides its callers'. Sekali's server does it, so it is for
// programs that have none. Any number of processes may do it at once. Only Pool is required.
type Background struct {
	Pool *pgxpool.Pool
	// EventRetention is how long an event is kept. The default is 30 days.
	EventRetention time.Duration
	// Logger takes the errors. The default is [slog.Default].
	Logger *slog.Logger
}

// Run releases the holds that expire, and deletes old events, until ctx ends. Call it in a goroutine.
// It panics if there is no Pool, or if EventRetention is under a millisecond, as a number of days would be.
func (b Background) Run(ctx context.Context) {
	if b.Pool == nil || b.EventRetention != 0 && b.EventRetention < time.Millisecond {
		panic("ledger: Background needs a Pool, and an EventRetention that is zero or has a unit, such as 30 * 24 * time.Hour")
	}
	var workers sync.WaitGroup
	repeat := func(pause time.Duration, what string, step func(context.Context) error) {
		workers.Go(func() {
			for ctx.Err() == nil {
				if err := step(ctx); err != nil && ctx.Err() == nil {
					cmp.Or(b.Logger, slog.Default()).ErrorContext(ctx, what, "error", err)
				}
				select {
				case <-ctx.Done():
				case <-time.After(pause):
				}
			}
		})
	}
	repeat(expireEvery, "release expired holds", b.ExpireHolds)
	repeat(sweepEvery, "sweep old events", b.sweepEvents)
	workers.Wait()
}

// queries returns those of the pool. Each is a transaction of its own, so a process that freezes holds no lock.
func (b Background) queries() *paydb.Queries { return paydb.New(idempotency.Lookups(b.Pool)) }

// withTimeout runs a query for at most stepTimeout.
func withTimeout[R any](ctx context.Context, query func(context.Context) (R, error)) (R, error) {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	return query(ctx)
}
