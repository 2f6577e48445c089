package main

import (
	"context"
	"fmt"
	"text/tabwriter"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sekali/sekali/internal/tenant"
)

type tenantKeyCommand struct {
	Create keyCreateCommand `cmd:"" help:"Print a new API key."`
	List   keyListCommand   `cmd:"" help:"List a tenant's valid API keys."`
	Revoke keyRevokeCommand `cmd:"" help:"Revoke one API key."`
}

type keyCreateCommand struct {
	Tenant string       `arg:"" help:"The tenant's name."`
	Name   string       `arg:"" help:"A name for the key, such as finance."`
	Scope  tenant.Scope `required:"" enum:"read,checkout,full" help:"What it may do: read, checkout (orders and payments) or full."`
}

func (c *keyCreateCommand) Run(ctx context.Context, a *app) error {
	return a.printSecret(ctx, func(pool *pgxpool.Pool) (string, error) { return tenant.AddKey(ctx, pool, c.Tenant, c.Name, c.Scope) })
}

type keyListCommand struct {
	Tenant string `arg:"" help:"The tenant's name."`
}

func (c *keyListCommand) Run(ctx context.Context, a *app) error {
	return a.withSchema(ctx, func(pool *pgxpool.Pool) error {
		keys, err := tenant.ListKeys(ctx, pool, c.Tenant)
		if err != nil {
			return err
		}
		table := tabwriter.NewWriter(a.out, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "NAME\tSCOPE\tCREATED\tENDS")
		for _, key := range keys {
			ends := "never"
			if key.RevokedAt != nil {
				ends = key.RevokedAt.UTC().Format(time.RFC3339)
			}
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", key.Name, key.Scope, key.CreatedAt.UTC().Format(time.RFC3339), ends)
		}
		return table.Flush()
	})
}

type keyRevokeCommand struct {
	Tenant string `arg:"" help:"The tenant's name."`
	Name   string `arg:"" help:"The key's name."`
}

func (c *keyRevokeCommand) Run(ctx context.Context, a *app) error {
	return a.withSchema(ctx, func(pool *pgxpool.Pool) error { return tenant.RevokeKey(ctx, pool, c.Tenant, c.Name) })
}
