// Package tenant keeps tenants, their API keys and their webhooks. Only a key's
// hash is stored.
package tenant

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sekali/sekali/db/ledger"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/database"
)

// ErrExists means that a tenant has the name already.
var ErrExists = errors.New("a tenant has that name already; `sekali tenant rotate` gives it a new API key")

// Create makes a tenant, and returns its first API key.
func Create(ctx context.Context, pool *pgxpool.Pool, name string) (key string, err error) {
	err = database.TransactOn(ctx, pool, func(ctx context.Context, db paydb.DBTX) error {
		if created, err := ledger.CreateTenant(ctx, db, name); err != nil || !created {
			return cmp.Or(err, ErrExists)
		}
		key, err = addKey(ctx, paydb.New(db), name, FirstKey, Full)
		return err
	})
	return key, err
}

// IfMissing turns a query's "no rows" into an error that names the missing tenant.
func IfMissing(err error, name string) error {
	if errors.Is(err, pgx.ErrNoRows) {
		return fmt.Errorf("there is no tenant %q; `sekali tenant list` shows them", name)
	}
	return err
}
