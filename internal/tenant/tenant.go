// Package tenant keeps tenants, their API keys and their webhooks. Only a key's
// hash is stored.
package tenant

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sekali/sekali/db/ledger"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/database"
)

const keyPrefix = "sekali_"

// ErrExists means that a tenant has the name already.
var ErrExists = errors.New("a tenant has that name already; `sekali tenant rotate` gives it a new API key")

// Create makes a tenant, and returns its first API key.
func Create(ctx context.Context, pool *pgxpool.Pool, name string) (key string, err error) {
	err = database.TransactOn(ctx, pool, func(ctx context.Context, db paydb.DBTX) error {
		if created, err := ledger.CreateTenant(ctx, db, name); err != nil || !created {
			return cmp.Or(err, ErrExists)
		}
		key, err = addKey(ctx, paydb.New(db), name)
		return err
	})
	return key, err
}

// AddKey gives a tenant another API key.
func AddKey(ctx context.Context, pool *pgxpool.Pool, name string) (key string, err error) {
	err = database.Transact(ctx, pool, func(ctx context.Context, q *paydb.Queries) error {
		key, err = addKey(ctx, q, name)
		return err
	})
	return key, err
}

func addKey(ctx context.Context, q *paydb.Queries, name string) (string, error) {
	key := keyPrefix + strings.ToLower(rand.Text())
	hash := sha256.Sum256([]byte(key))
	return key, q.CreateAPIKey(ctx, paydb.CreateAPIKeyParams{Hash: hash[:], TenantID: name})
}

// Rotate returns a new API key, and revokes the tenant's other keys after grace.
func Rotate(ctx context.Context, pool *pgxpool.Pool, name string, grace time.Duration) (key string, err error) {
	err = database.Transact(ctx, pool, func(ctx context.Context, q *paydb.Queries) error {
		if err := revoke(ctx, q, name, grace); err != nil {
			return err
		}
		key, err = addKey(ctx, q, name)
		return err
	})
	return key, err
}

// Revoke revokes all of a tenant's API keys. Its data stays.
func Revoke(ctx context.Context, pool *pgxpool.Pool, name string) error {
	return database.Transact(ctx, pool, func(ctx context.Context, q *paydb.Queries) error { return revoke(ctx, q, name, 0) })
}

func revoke(ctx context.Context, q *paydb.Queries, name string, grace time.Duration) error {
	if _, err := q.LockTenant(ctx, name); err != nil {
		return IfMissing(err, name)
	}
	return q.RevokeAPIKeys(ctx, paydb.RevokeAPIKeysParams{TenantID: name, Grace: grace})
}

// IfMissing turns a query's "no rows" into an error that names the missing tenant.
func IfMissing(err error, name string) error {
	if errors.Is(err, pgx.ErrNoRows) {
		return fmt.Errorf("there is no tenant %q; `sekali tenant list` shows them", name)
	}
	return err
}
