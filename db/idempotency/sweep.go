package idempotency

import (
	"context"
	"time"

	"github.com/sekali/sekali/db/keydb"
)

const (
	sweepBatch = 500
	// sweepEvery is the pause between passes. Expiry does not depend on the sweeper, only disk space does.
	sweepEvery = 10 * time.Second
)

// restAfter returns the pause after a batch, whose keys expired over span. The sweeper works for an eighth
// of the time, or for up to half if that is what it takes to delete keys faster than they were made.
func restAfter(took, span time.Duration) time.Duration {
	return min(max(span*4/5-took, took), 7*took)
}

// Sweep deletes expired keys, in small batches, until ctx ends. Run it in a
// goroutine. Any number of processes may sweep at once.
func (e *Engine) Sweep(ctx context.Context) {
	for {
		if err := e.sweep(ctx); err != nil && ctx.Err() == nil {
			e.log.ErrorContext(ctx, "sweep expired keys", "error", err)
		}
		if sleep(ctx, sweepEvery) != nil {
			return
		}
	}
}

// sweep makes one pass over the expired keys, oldest first.
func (e *Engine) sweep(ctx context.Context) error {
	for since := (time.Time{}); ; {
		start := time.Now()
		expired, deleted, err := e.sweepBatch(ctx, since)
		if err != nil || len(expired) < sweepBatch {
			return err
		}
		since = expired[len(expired)-1].ExpiresAt
		if deleted == 0 { // another sweeper has these; do not read them again
			since = since.Add(time.Microsecond)
		}
		if err := sleep(ctx, restAfter(time.Since(start), since.Sub(expired[0].ExpiresAt))); err != nil {
			return err
		}
	}
}

func (e *Engine) sweepBatch(ctx context.Context, since time.Time) (expired []keydb.ListExpiredKeysRow, deleted int64, err error) {
	ctx, cancel := context.WithTimeout(ctx, e.timeout)
	defer cancel()
	q := keydb.New(e.pool)
	if expired, err = q.ListExpiredKeys(ctx, keydb.ListExpiredKeysParams{Since: since, MaxRows: sweepBatch}); err != nil {
		return nil, 0, err
	}
	// Each statement names one tenant, so that on Citus it goes to one worker.
	lanes := map[laneID][]string{}
	for _, k := range expired {
		id := laneID{k.TenantID, k.Endpoint}
		lanes[id] = append(lanes[id], k.Key)
	}
	for id, keys := range lanes {
		n, err := q.DeleteExpiredKeys(ctx, keydb.DeleteExpiredKeysParams{TenantID: id.scope, Endpoint: id.endpoint, Keys: keys})
		if err != nil {
			return nil, 0, err
		}
		deleted += n
	}
	return expired, deleted, nil
}
