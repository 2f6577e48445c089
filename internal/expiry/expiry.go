// Package expiry releases the holds that are past their time.
package expiry

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/paydb"
)

const (
	every = 500 * time.Millisecond
	// batchSize bounds the time for which one transaction locks accounts.
	batchSize = 500
	timeout   = 10 * time.Second
)

// Worker releases expired holds. Any number of instances may run one.
type Worker struct {
	Pool   *pgxpool.Pool
	Engine *idempotency.Engine
	Log    *slog.Logger
}

// Run works until ctx ends.
func (w *Worker) Run(ctx context.Context) {
	for tick := time.Tick(every); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		if err := w.ExpireDue(ctx); err != nil && ctx.Err() == nil {
			w.Log.ErrorContext(ctx, "release expired holds", "error", err)
		}
	}
}

// ExpireDue releases the holds that are due now. One whose account stays locked is left for the next call.
func (w *Worker) ExpireDue(ctx context.Context) (failed error) {
	for page := (paydb.ListDueHoldsParams{MaxRows: batchSize}); ; {
		listing, cancel := context.WithTimeout(ctx, timeout)
		due, err := paydb.New(w.Pool).ListDueHolds(listing, page)
		cancel()
		byTenant := map[string][]paydb.ListDueHoldsRow{}
		for _, hold := range due {
			byTenant[hold.TenantID] = append(byTenant[hold.TenantID], hold)
			page.AfterTime, page.AfterID = hold.ExpiresAt, hold.ID
		}
		for tenant, holds := range byTenant {
			failed = errors.Join(failed, w.expire(ctx, tenant, holds))
		}
		if len(due) < batchSize {
			return errors.Join(failed, err)
		}
	}
}

// expire first releases the holds whose accounts are free, so that a locked account delays only its own.
func (w *Worker) expire(ctx context.Context, tenant string, holds []paydb.ListDueHoldsRow) error {
	var accounts, free, blocked []uuid.UUID
	for _, hold := range holds {
		accounts = append(accounts, hold.FromAccountID, hold.ToAccountID)
	}
	err := w.Engine.Transact(ctx, tenant, func(ctx context.Context, tx *idempotency.Tx) error {
		q := paydb.New(tx)
		locked, err := q.FindLockedAccounts(ctx, paydb.FindLockedAccountsParams{TenantID: tenant, Ids: accounts})
		if err != nil {
			return err
		}
		free, blocked = nil, nil
		for _, hold := range holds {
			if slices.Contains(locked, hold.FromAccountID) || slices.Contains(locked, hold.ToAccountID) {
				blocked = append(blocked, hold.ID)
			} else {
				free = append(free, hold.ID)
			}
		}
		return q.ExpireHolds(ctx, paydb.ExpireHoldsParams{TenantID: tenant, Ids: free})
	})
	if err != nil || len(blocked) == 0 {
		return err
	}

	// A busy account is never free, so these wait their turn, but only once and briefly.
	waiting, cancel := context.WithTimeout(ctx, 100*time.Millisecond)
	defer cancel()
	err = w.Engine.Transact(waiting, tenant, func(ctx context.Context, tx *idempotency.Tx) error {
		return paydb.New(tx).ExpireHolds(ctx, paydb.ExpireHoldsParams{TenantID: tenant, Ids: blocked})
	})
	if errors.Is(err, idempotency.ErrUnavailable) {
		return nil
	}
	return err
}
