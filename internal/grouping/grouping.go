// Package grouping tells the engine which accounts the requests of a group need.
package grouping

import (
	"context"

	"github.com/google/uuid"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/ledger"
)

// ByAccounts returns the grouping in which a locked account delays only the items that need it.
func ByAccounts[T any](acrossTenants bool, accountsOf func(T) uuid.UUIDs) idempotency.Grouping[T] {
	return idempotency.Grouping[T]{
		AcrossScopes: acrossTenants,
		Rows:         func(item T) []string { return accountsOf(item).Strings() },
		Held: func(ctx context.Context, tx *idempotency.Tx, tenant string, items []T) ([]string, error) {
			accounts := make([][]uuid.UUID, len(items))
			for i, item := range items {
				accounts[i] = accountsOf(item)
			}
			return ledger.New(tx, tenant).Locked(ctx, accounts)
		},
	}
}
