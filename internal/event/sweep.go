package event

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
)

const (
	sweepEvery = 10 * time.Minute
	sweepBatch = 500
)

// Sweep deletes the events that are past their retention, until ctx ends. It keeps
// those that still wait for delivery.
func (w *Worker) Sweep(ctx context.Context) {
	w.every(ctx, sweepEvery, "sweep old events", func() error {
		listing, cancel := context.WithTimeout(ctx, listTimeout)
		defer cancel()
		tenants, err := paydb.New(idempotency.Lookups(w.Pool)).ListTenantNames(listing)
		for i := 0; i < len(tenants) && err == nil; i++ {
			err = w.sweep(ctx, tenants[i])
		}
		return err
	})
}

func (w *Worker) sweep(ctx context.Context, tenant string) error {
	next := paydb.ListOldEventIDsParams{TenantID: tenant, After: uuid.Nil, Before: id.FirstAt(time.Now().Add(-w.Retention)), MaxRows: sweepBatch}
	for {
		old, err := w.sweepBatch(ctx, next)
		if err != nil || len(old) < sweepBatch {
			return err
		}
		next.After = old[len(old)-1]
	}
}

func (w *Worker) sweepBatch(ctx context.Context, batch paydb.ListOldEventIDsParams) (old []uuid.UUID, err error) {
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	q := paydb.New(idempotency.Lookups(w.Pool))
	if old, err = q.ListOldEventIDs(ctx, batch); err != nil || len(old) == 0 {
		return nil, err
	}
	return old, q.DeleteEvents(ctx, paydb.DeleteEventsParams{TenantID: batch.TenantID, FirstID: old[0], LastID: old[len(old)-1]})
}
