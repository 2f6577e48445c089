package ledger

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/sekali/sekali/db/paydb"
)

const (
	expireEvery = 500 * time.Millisecond
	// expiryBatch bounds the time for which one transaction locks accounts.
	expiryBatch = 500
)

// ExpireHolds releases the holds that are due now. The tenants take turns, a batch at a time, and one whose hold
// becomes due meanwhile joins them. A hold whose account stays locked is left for a later round.
func (b Background) ExpireHolds(ctx context.Context) (failed error) {
	pages := map[string]paydb.ListDueHoldsParams{} // of the tenants that have more
	for listedAt := (time.Time{}); listedAt.IsZero() || len(pages) > 0; {
		if time.Since(listedAt) > expireEvery {
			if err := b.addDueTenants(ctx, pages); err != nil {
				return errors.Join(failed, err)
			}
			listedAt = time.Now()
		}
		for tenant, page := range pages {
			due, err := withTimeout(ctx, func(ctx context.Context) ([]paydb.ListDueHoldsRow, error) { return b.queries().ListDueHolds(ctx, page) })
			if len(due) > 0 {
				err = b.expire(ctx, tenant, due)
			}
			if failed = cmp.Or(failed, err); len(due) == expiryBatch {
				page.AfterTime, page.AfterID = due[expiryBatch-1].ExpiresAt, due[expiryBatch-1].ID
				pages[tenant] = page
			} else {
				delete(pages, tenant)
			}
		}
	}
	return failed
}

func (b Background) addDueTenants(ctx context.Context, pages map[string]paydb.ListDueHoldsParams) error {
	tenants, err := withTimeout(ctx, b.queries().ListTenantsWithDueHolds)
	for _, tenant := range tenants {
		if _, started := pages[tenant]; !started {
			pages[tenant] = paydb.ListDueHoldsParams{TenantID: tenant, MaxRows: expiryBatch}
		}
	}
	return err
}

// expire first releases the holds whose accounts are free, so that an account which stays locked delays only its own.
func (b Background) expire(ctx context.Context, tenant string, holds []paydb.ListDueHoldsRow) error {
	var accounts []uuid.UUID
	for _, hold := range holds {
		accounts = append(accounts, hold.FromAccountID, hold.ToAccountID)
	}
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	locked, err := b.queries().FindLockedAccounts(ctx, paydb.FindLockedAccountsParams{TenantID: tenant, Ids: accounts})
	if err != nil {
		return ignoreConflict(err)
	}
	release := func(ids []uuid.UUID) error {
		return ignoreConflict(b.queries().ExpireHolds(ctx, paydb.ExpireHoldsParams{TenantID: tenant, Ids: ids}))
	}
	groups := groupByBlockers(holds, locked)
	if err := release(groups[blockers{}]); err != nil {
		return err
	}
	delete(groups, blockers{})

	// A busy account is never free, so the others wait their turn, each group alone and briefly. A map's
	// order is random, so the groups that one round has no time for come first in another.
	giveUpAt := time.Now().Add(expireEvery)
	for _, ids := range groups {
		if err := release(ids); err != nil || time.Now().After(giveUpAt) {
			return err
		}
	}
	return nil
}

// ignoreConflict drops an error that another transaction has caused. The next round tries again.
func ignoreConflict(err error) error {
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok && (pgErr.Code == pgerrcode.LockNotAvailable || pgerrcode.IsTransactionRollback(pgErr.Code)) {
		return nil
	}
	return err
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
