package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/tenant"
	"github.com/sekali/sekali/internal/wire"
)

type tenantCommand struct {
	Create tenantCreateCommand `cmd:"" help:"Make a tenant, and print its API key."`
	Rotate tenantRotateCommand `cmd:"" help:"Print a new API key, and revoke the one that it replaces."`
	Key    tenantKeyCommand    `cmd:"" help:"Make, list and revoke API keys that have a scope."`
	Revoke tenantRevokeCommand `cmd:"" help:"Revoke all of a tenant's API keys, keeping its data."`
	List   tenantListCommand   `cmd:"" help:"List the tenants."`
}

// printSecret prints the secret that issue returns, alone, so that a script can capture it.
func (a *app) printSecret(ctx context.Context, issue func(*pgxpool.Pool) (string, error)) error {
	return a.withSchema(ctx, func(pool *pgxpool.Pool) error {
		key, err := issue(pool)
		if err == nil {
			_, err = fmt.Fprintln(a.out, key)
		}
		return err
	})
}

type tenantCreateCommand struct {
	Name string `arg:"" help:"The tenant's name, which cannot be changed."`
}

func (c *tenantCreateCommand) Run(ctx context.Context, a *app) error {
	return a.printSecret(ctx, func(pool *pgxpool.Pool) (string, error) { return tenant.Create(ctx, pool, c.Name) })
}

type tenantRotateCommand struct {
	Name  string        `arg:"" help:"The tenant's name."`
	Key   string        `default:"default" help:"The name of the key to replace."`
	Grace time.Duration `help:"How long the old key keeps working, such as 1h."`
}

func (c *tenantRotateCommand) Run(ctx context.Context, a *app) error {
	if c.Grace < 0 {
		return errors.New("--grace cannot be negative")
	}
	return a.printSecret(ctx, func(pool *pgxpool.Pool) (string, error) {
		key, others, err := tenant.Rotate(ctx, pool, c.Name, c.Key, c.Grace)
		notes := wire.ShowAll(others, func(k tenant.Key) string {
			return fmt.Sprintf("The key %s, whose scope is %s, is still valid.", k.Name, k.Scope)
		})
		for _, note := range slices.Compact(slices.Sorted(slices.Values(notes))) { // a name has two keys during a rotation
			fmt.Fprintln(a.errOut, note)
		}
		return key, err
	})
}

type tenantRevokeCommand struct {
	Name string `arg:"" help:"The tenant's name."`
}

func (c *tenantRevokeCommand) Run(ctx context.Context, a *app) error {
	return a.withSchema(ctx, func(pool *pgxpool.Pool) error { return tenant.Revoke(ctx, pool, c.Name) })
}

type tenantListCommand struct{}

func (*tenantListCommand) Run(ctx context.Context, a *app) error {
	return a.withSchema(ctx, func(pool *pgxpool.Pool) error {
		tenants, err := paydb.New(pool).ListTenants(ctx)
		if err != nil {
			return err
		}
		table := tabwriter.NewWriter(a.out, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "NAME\tAPI KEYS\tCREATED")
		for _, t := range tenants {
			fmt.Fprintf(table, "%s\t%d\t%s\n", t.TenantID, t.LiveKeys, t.CreatedAt.UTC().Format(time.RFC3339))
		}
		return table.Flush()
	})
}
