package ledger

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"time"

	"github.com/google/uuid"

	"github.com/sekali/sekali/db/paydb"
)

const (
	sweepEvery = 10 * time.Minute
	sweepBatch = 500
)

// sweepEvents deletes the events that are past their retention. It keeps those that an enabled endpoint still awaits.
func (b Background) sweepEvents(ctx context.Context) error {
	var before uuid.UUID // an id starts with its time, in milliseconds
	binary.BigEndian.PutUint64(before[:], uint64(max(0, time.Now().Add(-cmp.Or(b.EventRetention, 30*24*time.Hour)).UnixMilli()))<<16)
	tenants, err := withTimeout(ctx, func(ctx context.Context) ([]string, error) { return b.queries().ListTenantsToSweep(ctx, before) })
	queue := make([]paydb.ListOldEventIDsParams, len(tenants))
	for i, tenant := range tenants {
		queue[i] = paydb.ListOldEventIDsParams{TenantID: tenant, Before: before, MaxRows: sweepBatch}
	}
	for ; len(queue) > 0 && ctx.Err() == nil; queue = queue[1:] { // a tenant with more goes to the back
		batch := queue[0]
		old, failed := b.sweep(ctx, batch)
		if err = errors.Join(err, failed); failed == nil && len(old) == sweepBatch {
			batch.After = old[len(old)-1]
			queue = append(queue, batch)
		}
	}
	return err
}

// sweep deletes one batch, and returns the ids that it looked at.
func (b Background) sweep(ctx context.Context, batch paydb.ListOldEventIDsParams) ([]uuid.UUID, error) {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	old, err := b.queries().ListOldEventIDs(ctx, batch)
	if err != nil || len(old) == 0 {
		return nil, err
	}
	return old, b.queries().SweepEvents(ctx, paydb.SweepEventsParams{TenantID: batch.TenantID, FirstID: old[0], LastID: old[len(old)-1]})
}
