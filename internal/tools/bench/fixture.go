package main

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/database"
	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/tools/bench/benchdb"
)

const accounts = 10_000

// data is what a database holds at the start.
type data struct {
	tenants int // share the accounts, and the default is one
	// storedKeys are in the table, and expiredKeys of them are for the sweeper.
	storedKeys, expiredKeys int32
}

type fixtureKey struct {
	data
	binary string
}

// fixture is a template database.
type fixture struct {
	template string
	callers  []caller
}

// caller is a tenant.
type caller struct {
	name, apiKey string
	accounts     []string
}

// fixture returns the template with some data, which binary migrates when it is first needed.
func (l *lab) fixture(ctx context.Context, d data, binary string) (f fixture, err error) {
	f, ok := l.fixtures[fixtureKey{d, binary}]
	if !ok {
		err = l.seed(ctx, d, binary, &f)
		l.fixtures[fixtureKey{d, binary}] = f
	}
	return f, err
}

func (l *lab) seed(ctx context.Context, d data, binary string, f *fixture) error {
	name, databaseURL, drop, err := l.copyOf(ctx, "template0")
	if l.undos = append(l.undos, drop); err != nil {
		return err
	}
	if err := operate(ctx, binary, databaseURL, "migrate", "up"); err != nil {
		return err
	}
	pool, err := database.Open(ctx, databaseURL, 1)
	if err != nil {
		return err
	}
	defer pool.Close()

	if _, err := pool.Exec(ctx, textbookSchema); err != nil {
		return err
	}
	f.template, f.callers = name, make([]caller, max(1, d.tenants))
	err = pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) (err error) {
		for n := 0; n < len(f.callers) && err == nil; n++ {
			f.callers[n], err = seedTenant(ctx, tx, fmt.Sprint("shop", n), accounts/len(f.callers))
		}
		return err
	})
	if err != nil {
		return err
	}
	q := benchdb.New(pool)
	if err := q.VacuumAccounts(ctx); err != nil || d.storedKeys == 0 {
		return err
	}
	if err := q.SeedKeys(ctx, benchdb.SeedKeysParams{TenantID: f.callers[0].name, Total: d.storedKeys, Expired: d.expiredKeys}); err != nil {
		return err
	}
	return q.VacuumKeys(ctx)
}

// seedTenant does without package tenant, whose transactions need a newer schema than an earlier release has.
func seedTenant(ctx context.Context, tx pgx.Tx, name string, accounts int) (c caller, err error) {
	c.name, c.apiKey = name, "sekali_"+strings.ToLower(rand.Text())
	q, hash := paydb.New(tx), sha256.Sum256([]byte(c.apiKey))
	_, err = q.CreateTenant(ctx, paydb.CreateTenantParams{TenantID: name, Salt: hash[:]})
	if err := errors.Join(err, benchdb.New(tx).SeedAPIKey(ctx, benchdb.SeedAPIKeyParams{Hash: hash[:], TenantID: name})); err != nil {
		return c, err
	}
	ids := make([]uuid.UUID, accounts)
	for i := range ids {
		ids[i] = id.New()
		c.accounts = append(c.accounts, id.Account.Format(ids[i]))
	}
	seeds := benchdb.New(tx)
	return c, errors.Join(
		seeds.SeedAccounts(ctx, benchdb.SeedAccountsParams{TenantID: name, Ids: ids}),
		seeds.SeedTextbookAccounts(ctx, benchdb.SeedTextbookAccountsParams{Tenant: name, Ids: ids}),
	)
}
