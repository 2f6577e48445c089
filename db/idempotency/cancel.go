package idempotency

import (
	"context"

	"github.com/sekali/sekali/db/keydb"
)

// Cancellation is what became of giving up on a request. Its Outcome is one of these:
//
//   - "cancelled": nothing was done, and for the retention the key gets [ErrKeyCancelled].
//   - "answered": it is too late. ResponseStatus and Location are the answer's, and nothing is undone.
//   - "unsettled": an [External] has begun, and its outcome is not known yet.
type Cancellation = keydb.CancelRow

// Cancel gives up on the request that has req's Scope, Endpoint and Key, which may still be on its way.
// It waits for one that is running. The Endpoint must be spelt as the route's keys are stored, such as
// "PUT /carts/{id}". The refusal lasts for this engine's retention, so for a guard that has a Retention of its own,
// call this on [Engine.WithRetention].
func (e *Engine) Cancel(ctx context.Context, req Request) (c Cancellation, err error) {
	if err := req.validate(); err != nil {
		return c, err
	}
	err = e.Transact(ctx, req.Scope, func(ctx context.Context, tx *Tx) (err error) {
		c, err = e.cancel(ctx, tx, req)
		return err
	})
	return c, err
}

func (f *front) cancel(ctx context.Context, db keydb.DBTX, req Request) (Cancellation, error) {
	return keydb.New(db).Cancel(ctx, keydb.CancelParams{Scope: req.Scope, Endpoint: req.Endpoint, Key: req.Key, Retention: f.config.Retention})
}
