package idempotency

import (
	"context"
	"sync"
	"time"

	"github.com/sekali/sekali/db/keydb"
)

const (
	recoverEvery = 500 * time.Millisecond
	// maxRecovering bounds the calls under way. It is large because an outside service that hangs holds
	// each for its whole timeout, and a call costs no connection.
	maxRecovering = 256
)

// Recover attempts the intents whose lease has run out, so that each is finished
// though its client never returns. Run it in a goroutine, in any number of
// processes. It returns when ctx has ended and its attempts have too.
func (x *External) Recover(ctx context.Context) {
	var (
		attempts sync.WaitGroup
		running  sync.Map // of Request
		room     = make(chan struct{}, maxRecovering)
	)
	defer attempts.Wait()
	for sleep(ctx, recoverEvery) == nil {
		for _, req := range x.due(ctx) {
			if _, started := running.LoadOrStore(req, true); started {
				continue
			}
			select {
			case room <- struct{}{}:
			case <-ctx.Done():
				return
			}
			attempts.Go(func() {
				defer func() { running.Delete(req); <-room }()
				if _, err := x.resume(ctx, req); err != nil && ctx.Err() == nil {
					x.engine.log.ErrorContext(ctx, "recover an intent", "endpoint", req.Endpoint, "scope", req.Scope, "error", err)
				}
			})
		}
	}
}

func (x *External) due(ctx context.Context) []Request {
	listing, cancel := context.WithTimeout(ctx, x.engine.patience())
	defer cancel()
	rows, err := keydb.New(x.engine.pool).ListDueKeys(listing, keydb.ListDueKeysParams{Endpoint: x.config.Endpoint, MaxRows: 2 * maxRecovering})
	if err != nil && ctx.Err() == nil {
		x.engine.log.ErrorContext(ctx, "list intents to recover", "endpoint", x.config.Endpoint, "error", err)
	}
	requests := make([]Request, len(rows))
	for i, row := range rows {
		requests[i] = (&keyRow{TenantID: row.TenantID, Endpoint: x.config.Endpoint, Key: row.Key, Fingerprint: row.Fingerprint}).request()
	}
	return requests
}
