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
	for pause := time.Duration(0); sleep(ctx, pause); {
		start := time.Now()
		sweeping, cancel := context.WithTimeout(ctx, e.config.Timeout)
		deleted, err := keydb.New(Lookups(e.pool)).Sweep(sweeping, sweepBatch)
		cancel()
		if pause = sweepEvery; err != nil && ctx.Err() == nil {
			e.config.Logger.ErrorContext(ctx, "sweep expired keys", "error", err)
		} else if deleted == sweepBatch { // while there are more, it works for a fifth of the time
			pause = 4 * time.Since(start)
		}
	}
}
