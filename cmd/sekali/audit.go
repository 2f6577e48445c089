package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/alecthomas/kong"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sekali/sekali/internal/audit"
	"github.com/sekali/sekali/internal/payment"
	"github.com/sekali/sekali/internal/server"
)

type auditCommand struct {
	Provider bool `help:"Also compare payments and refunds with the books of SEKALI_PROVIDER."`
}

func (c *auditCommand) Run(ctx context.Context, a *app) error {
	return a.withSchema(ctx, func(pool *pgxpool.Pool) error {
		findings, err := audit.Books(ctx, pool)
		if err != nil {
			return err
		}
		if c.Provider {
			more, err := auditProvider(ctx, pool)
			if findings = append(findings, more...); err != nil {
				return err
			}
		}
		for _, finding := range findings {
			fmt.Fprintln(a.out, finding)
		}
		if len(findings) > 0 {
			return fmt.Errorf("the books are wrong in %d places", len(findings))
		}
		fmt.Fprintln(a.out, "The books are in order.")
		return nil
	})
}

// auditProvider takes the provider's settings from the environment alone, since --provider is a switch here.
func auditProvider(ctx context.Context, pool *pgxpool.Pool) ([]audit.Finding, error) {
	var settings server.ProviderSettings
	if _, err := kong.Must(&settings).Parse(nil); err != nil {
		return nil, err
	}
	adapter, err := settings.NewProvider()
	if err != nil || adapter == nil {
		return nil, cmp.Or(err, payment.ErrNoProvider)
	}
	return audit.Provider(ctx, pool, adapter, settings.ProviderTimeout)
}
