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

// Run exits with status 1 only if it found the books wrong, so that a script can tell that from a failure.
func (c *auditCommand) Run(ctx context.Context, a *app) error {
	var findings []audit.Finding
	err := a.withSchema(ctx, func(pool *pgxpool.Pool) (err error) {
		if findings, err = audit.Books(ctx, pool); err != nil || !c.Provider {
			return err
		}
		more, err := auditProvider(ctx, pool)
		findings = append(findings, more...)
		return err
	})
	for _, finding := range findings {
		fmt.Fprintln(a.out, finding)
	}
	switch {
	case len(findings) > 0 && err != nil:
		return fmt.Errorf("the books are wrong in %d places, and the rest could not be checked: %w", len(findings), err)
	case len(findings) > 0:
		return fmt.Errorf("the books are wrong in %d places", len(findings))
	case err != nil:
		return notRunError{fmt.Errorf("the books could not be checked: %w", err)}
	}
	fmt.Fprintln(a.out, "The books are in order.")
	return nil
}

// auditProvider takes the provider's settings from the environment alone, since --provider is a switch here.
func auditProvider(ctx context.Context, pool *pgxpool.Pool) ([]audit.Finding, error) {
	var settings server.ProviderSettings
	if _, err := kong.Must(&settings).Parse(nil); err != nil {
		return nil, err
	}
	if err := useDevSandbox(ctx, pool, &settings); err != nil {
		return nil, err
	}
	adapter, err := settings.NewProvider()
	if err != nil || adapter == nil {
		return nil, cmp.Or(err, payment.ErrNoProvider)
	}
	return audit.Provider(ctx, pool, adapter, settings.ProviderTimeout)
}
