package idempotency

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sekali/sekali/db/idempotency/internal/enginedb"
)

const recoverEvery = 500 * time.Millisecond

// Recover attempts the intents whose lease has run out, so that each is finished
// though its client never returns. Run it in a goroutine, in any number of
// processes. It returns when ctx has ended and its attempts have too.
func (x *External) Recover(ctx context.Context) {
	var (
		attempts errgroup.Group
		running  sync.Map // holds the intents that have a goroutine
	)
	attempts.SetLimit(x.config.MaxRecovering)
	defer attempts.Wait() //nolint:errcheck // they log their own errors
	logError := func(what string, err error) {
		if err != nil && ctx.Err() == nil {
			x.engine.config.Logger.ErrorContext(ctx, what, "endpoint", x.config.Endpoint, "error", err)
		}
	}
	due := enginedb.ListDueKeysParams{Endpoint: x.config.Endpoint, MaxRows: int32(2 * x.config.MaxRecovering)} //nolint:gosec // NewExternal bounds it
	for sleep(ctx, recoverEvery) {
		listing, cancel := context.WithTimeout(ctx, x.engine.waitTimeout())
		keys, err := enginedb.New(Lookups(x.engine.pool)).ListDueKeys(listing, due)
		cancel()
		logError("list intents to recover", err)
		for _, key := range keys {
			id := keyID{key.TenantID, x.config.Endpoint, key.Key}
			if _, started := running.LoadOrStore(id, true); started || ctx.Err() != nil {
				continue
			}
			attempts.Go(func() error {
				defer running.Delete(id)
				logError("recover an intent", x.recoverIntent(ctx, intent{keyID: id, id: key.Intent}))
				return nil
			})
		}
	}
}

func (x *External) recoverIntent(ctx context.Context, in intent) (err error) {
	defer recoverAsError(&err)
	var p progress
	err = x.engine.retry(ctx, x.engine.deadlines(), func(waitsLong bool) (err error) {
		p, err = x.takeOver(ctx, in, waitsLong)
		return err
	})
	if err == nil && p.next != nil {
		_, err = x.attempt(ctx, p)
	}
	return err
}
