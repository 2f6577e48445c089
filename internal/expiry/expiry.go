// Package expiry releases the holds that are past their time.
package expiry

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/pace"
)

const (
	every = 500 * time.Millisecond
	// batchSize bounds the time for which one transaction locks accounts.
	batchSize = 500
	timeout   = 10 * time.Second
	lockWait  = 100 * time.Millisecond
)

// Worker releases expired holds. Any number of instances may run one.
type Worker struct {
	Pool   *pgxpool.Pool
	Engine *idempotency.Engine
	Log    *slog.Logger
}

// Run works until ctx ends.
func (w *Worker) Run(ctx context.Context) {
	pace.Every(ctx, every, w.Log, "release expired holds", func() error { return w.ExpireDue(ctx) })
}

// ExpireDue releases the holds that are due now. The tenants take turns, a batch at a time, and one whose hold
// becomes due meanwhile joins them. A hold whose account stays locked is left for a later round.
func (w *Worker) ExpireDue(ctx context.Context) (failed error) {
	pages := map[string]paydb.ListDueHoldsParams{} // of the tenants that have more
	for listedAt := (time.Time{}); listedAt.IsZero() || len(pages) > 0; {
		if time.Since(listedAt) > every {
			if err := w.addDueTenants(ctx, pages); err != nil {
				return errors.Join(failed, err)
			}
			listedAt = time.Now()
		}
		for tenant, page := range pages {
			due, err := w.listDue(ctx, page)
			if len(due) > 0 {
				err = w.expire(ctx, tenant, due)
			}
			if failed = cmp.Or(failed, err); len(due) == batchSize {
				page.AfterTime, page.AfterID = due[batchSize-1].ExpiresAt, due[batchSize-1].ID
				pages[tenant] = page
			} else {
				delete(pages, tenant)
			}
		}
	}
	return failed
}

func (w *Worker) addDueTenants(ctx context.Context, pages map[string]paydb.ListDueHoldsParams) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	tenants, err := paydb.New(idempotency.Lookups(w.Pool)).ListTenantsWithDueHolds(ctx)
	for _, tenant := range tenants {
		if _, started := pages[tenant]; !started {
			pages[tenant] = paydb.ListDueHoldsParams{TenantID: tenant, MaxRows: batchSize}
		}
	}
	return err
}

func (w *Worker) listDue(ctx context.Context, page paydb.ListDueHoldsParams) ([]paydb.ListDueHoldsRow, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return paydb.New(idempotency.Lookups(w.Pool)).ListDueHolds(ctx, page)
}

// expire first releases the holds whose accounts are free, so that a locked account delays only its own.
func (w *Worker) expire(ctx context.Context, tenant string, holds []paydb.ListDueHoldsRow) error {
	var accounts []uuid.UUID
	for _, hold := range holds {
		accounts = append(accounts, hold.FromAccountID, hold.ToAccountID)
	}
	var groups map[blockers][]uuid.UUID
	err := w.Engine.Transact(ctx, tenant, func(ctx context.Context, tx *idempotency.Tx) error {
		q := paydb.New(tx)
		locked, err := q.FindLockedAccounts(ctx, paydb.FindLockedAccountsParams{TenantID: tenant, Ids: accounts})
		if err != nil {
			return err
		}
		groups = groupByBlockers(holds, locked)
		return q.ExpireHolds(ctx, paydb.ExpireHoldsParams{TenantID: tenant, Ids: groups[blockers{}]})
	})
	if err != nil {
		return err
	}
	delete(groups, blockers{})

	// A busy account is never free, so the others wait their turn, each group alone and briefly. A map's
	// order is random, so the groups that one round has no time for come first in another.
	giveUpAt := time.Now().Add(every)
	for _, ids := range groups {
		waiting, cancel := context.WithTimeout(ctx, lockWait)
		err := w.Engine.Transact(waiting, tenant, func(ctx context.Context, tx *idempotency.Tx) error {
			return paydb.New(tx).ExpireHolds(ctx, paydb.ExpireHoldsParams{TenantID: tenant, Ids: ids})
		})
		if cancel(); err != nil && !errors.Is(err, idempotency.ErrUnavailable) {
			return err
		}
		if time.Now().After(giveUpAt) {
			break
		}
	}
	return nil
}

// blockers are those of a hold's two accounts that another transaction has locked.
type blockers [2]uuid.UUID

func groupByBlockers(holds []paydb.ListDueHoldsRow, locked []uuid.UUID) map[blockers][]uuid.UUID {
	groups := map[blockers][]uuid.UUID{}
	for _, hold := range holds {
		var b blockers
		for i, account := range [...]uuid.UUID{hold.FromAccountID, hold.ToAccountID} {
			if slices.Contains(locked, account) {
				b[i] = account
			}
		}
		groups[b] = append(groups[b], hold.ID)
	}
	return groups
}
