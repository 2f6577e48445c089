package idempotency

import (
	"context"
	"time"

	"github.com/sekali/sekali/db/keydb"
)

const (
	sweepBatch = 1000
	// sweepEvery is the pause between passes. Expiry does not depend on the sweeper, only disk space does.
	sweepEvery = 10 * time.Second
)

// Sweep deletes expired keys, in small batches, until ctx ends. Run it in a
// goroutine. Any number of processes may sweep at once.
func (e *Engine) Sweep(ctx context.Context) {
	e.sweep(ctx, keydb.New(Lookups(e.pool)).Sweep)
}

func (f *front) sweep(ctx context.Context, deleteSome func(ctx context.Context, maxRows int32) (int32, error)) {
	for pause := time.Duration(0); sleep(ctx, pause); {
		start := time.Now()
		sweeping, cancel := context.WithTimeout(ctx, f.config.Timeout)
		deleted, err := deleteSome(sweeping, sweepBatch)
		cancel()
		if pause = sweepEvery; err != nil && ctx.Err() == nil {
			f.config.Logger.ErrorContext(ctx, "sweep expired keys", "error", err)
		} else if deleted == sweepBatch { // while there are more, it works for a fifth of the time
			pause = 4 * time.Since(start)
		}
	}
}
