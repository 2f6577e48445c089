package main

import (
	"context"
	"errors"
	"fmt"
	"text/tabwriter"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/tenant"
)

type tenantCommand struct {
	Create tenantCreateCommand `cmd:"" help:"Make a tenant, and print its API key."`
	Rotate tenantRotateCommand `cmd:"" help:"Print a new API key, and revoke the old ones."`
	Revoke tenantRevokeCommand `cmd:"" help:"Revoke a tenant's API keys, keeping its data."`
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
	Grace time.Duration `help:"How long the old keys keep working, such as 1h."`
}

func (c *tenantRotateCommand) Run(ctx context.Context, a *app) error {
	if c.Grace < 0 {
		return errors.New("--grace cannot be negative")
	}
	return a.printSecret(ctx, func(pool *pgxpool.Pool) (string, error) { return tenant.Rotate(ctx, pool, c.Name, c.Grace) })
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
