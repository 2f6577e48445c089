// Package grouping tells the engine which accounts the requests of a group need.
package grouping

import (
	"context"

	"github.com/google/uuid"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/ledger"
	"github.com/sekali/sekali/db/paydb"
)

// ByAccounts returns the grouping in which a locked account delays only the items that need it.
func ByAccounts[T any](acrossTenants bool, accountsOf func(T) uuid.UUIDs) idempotency.Grouping[T] {
	return idempotency.Grouping[T]{
		AcrossScopes: acrossTenants,
		Rows:         func(item T) []string { return accountsOf(item).Strings() },
		Lock:         LockAccount,
		Held: func(ctx context.Context, tx *idempotency.Tx, tenant string, items []T) ([]string, error) {
			accounts := make([][]uuid.UUID, len(items))
			for i, item := range items {
				accounts[i] = accountsOf(item)
			}
			return ledger.New(tx, tenant).Locked(ctx, accounts)
		},
	}
}

// LockAccount is [idempotency.Grouping.Lock] for the accounts that [ledger.Ledger.Locked] names.
func LockAccount(ctx context.Context, tx *idempotency.Tx, tenant, account string) error {
	return paydb.New(tx).AwaitAccount(ctx, paydb.AwaitAccountParams{TenantID: tenant, ID: uuid.MustParse(account)})
}
