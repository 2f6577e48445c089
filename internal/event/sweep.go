package event

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/pace"
)

const (
	sweepEvery = 10 * time.Minute
	sweepBatch = 500
)

// Sweep deletes the events that are past their retention, until ctx ends. It keeps
// those that an enabled endpoint still awaits.
func (w *Worker) Sweep(ctx context.Context) {
	pace.Every(ctx, sweepEvery, w.Log, "sweep old events", func() error {
		listing, cancel := context.WithTimeout(ctx, listTimeout)
		defer cancel()
		before := id.FirstAt(time.Now().Add(-w.Retention))
		tenants, err := paydb.New(idempotency.Lookups(w.Pool)).ListTenantsToSweep(listing, before)
		queue := make([]paydb.ListOldEventIDsParams, len(tenants))
		for i, tenant := range tenants {
			queue[i] = paydb.ListOldEventIDsParams{TenantID: tenant, Before: before, MaxRows: sweepBatch}
		}
		for ; len(queue) > 0 && ctx.Err() == nil; queue = queue[1:] { // a tenant with more goes to the back
			batch := queue[0]
			old, failed := w.sweep(ctx, batch)
			if err = errors.Join(err, failed); failed == nil && len(old) == sweepBatch {
				batch.After = old[len(old)-1]
				queue = append(queue, batch)
			}
		}
		return err
	})
}

// sweep deletes one batch, and returns the ids that it looked at.
func (w *Worker) sweep(ctx context.Context, batch paydb.ListOldEventIDsParams) (old []uuid.UUID, err error) {
	err = w.Engine.Transact(ctx, batch.TenantID, func(ctx context.Context, tx *idempotency.Tx) (err error) {
		q := paydb.New(tx.Pipeline())
		if old, err = q.ListOldEventIDs(ctx, batch); err != nil || len(old) == 0 {
			return err
		}
		return q.SweepEvents(ctx, paydb.SweepEventsParams{TenantID: batch.TenantID, FirstID: old[0], LastID: old[len(old)-1]})
	})
	return old, err
}
