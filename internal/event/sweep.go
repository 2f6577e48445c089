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

// Sweep deletes the events that are past their retention, until ctx ends. One that
// awaits delivery stays.
func (w *Worker) Sweep(ctx context.Context) {
	w.every(ctx, sweepEvery, "sweep old events", func() error {
		listing, cancel := context.WithTimeout(ctx, listTimeout)
		defer cancel()
		tenants, err := paydb.New(w.Pool).ListTenantNames(listing)
		for i := 0; i < len(tenants) && err == nil; i++ {
			err = w.sweep(ctx, tenants[i])
		}
		return err
	})
}

func (w *Worker) sweep(ctx context.Context, tenant string) (err error) {
	next := paydb.ListOldEventIDsParams{TenantID: tenant, After: uuid.Nil, Before: id.FirstAt(time.Now().Add(-w.Retention)), MaxRows: sweepBatch}
	for more := true; more && err == nil; {
		err = w.Engine.Transact(ctx, tenant, func(ctx context.Context, tx *idempotency.Tx) error {
			q := paydb.New(tx)
			old, err := q.ListOldEventIDs(ctx, next)
			if more = len(old) == sweepBatch; len(old) == 0 {
				return err
			}
			next.After = old[len(old)-1]
			return q.DeleteEvents(ctx, paydb.DeleteEventsParams{TenantID: tenant, FirstID: old[0], LastID: next.After})
		})
	}
	return err
}
