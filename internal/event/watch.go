package event

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/pace"
)

const watchEvery = 200 * time.Millisecond

// Watcher tells the readers that wait on an instance when their feeds have grown. One query serves them
// all. LISTEN would need a session, which a pooler does not keep, and NOTIFY makes all commits take turns.
type Watcher struct {
	pool    *pgxpool.Pool
	log     *slog.Logger
	stopped chan struct{}

	mu      sync.Mutex
	waiters map[*waiter]bool
}

type waiter struct {
	tenant   string
	position int64
	grown    chan struct{}
}

// NewWatcher returns a watcher, which needs [Watcher.Run].
func NewWatcher(pool *pgxpool.Pool, log *slog.Logger) *Watcher {
	return &Watcher{pool: pool, log: log, stopped: make(chan struct{}), waiters: map[*waiter]bool{}}
}

// Wait reports whether a tenant's feed has gone past a cursor before ctx ended or the watcher stopped.
func (w *Watcher) Wait(ctx context.Context, tenant string, after Cursor) bool {
	reader := &waiter{tenant, after.Position, make(chan struct{})}
	w.mu.Lock()
	w.waiters[reader] = true
	w.mu.Unlock()
	defer func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		delete(w.waiters, reader)
	}()
	select {
	case <-reader.grown:
		return true
	case <-ctx.Done():
	case <-w.stopped:
	}
	return false
}

// Run watches until ctx ends, and then ends every wait, so that none delays a shutdown.
func (w *Watcher) Run(ctx context.Context) {
	defer close(w.stopped)
	pace.Every(ctx, watchEvery, w.log, "look for new events", func() error { return w.wakeWaiters(ctx) })
}

func (w *Watcher) wakeWaiters(ctx context.Context) error {
	ends := map[string]int64{}
	w.mu.Lock()
	for reader := range w.waiters {
		ends[reader.tenant] = 0
	}
	w.mu.Unlock()
	if len(ends) == 0 {
		return nil
	}

	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	feeds, err := paydb.New(idempotency.Lookups(w.pool)).ListFeedEnds(ctx, slices.Collect(maps.Keys(ends)))
	for _, feed := range feeds {
		ends[feed.TenantID] = feed.Position
	}

	w.mu.Lock()
	defer w.mu.Unlock()
	for reader := range w.waiters {
		if ends[reader.tenant] > reader.position {
			close(reader.grown)
			delete(w.waiters, reader)
		}
	}
	return err
}
