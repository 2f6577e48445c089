package main

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sekali/sekali/internal/audit"
)

type auditCommand struct{}

func (*auditCommand) Run(ctx context.Context, a *app) error {
	return a.withSchema(ctx, func(pool *pgxpool.Pool) error {
		findings, err := audit.Books(ctx, pool)
		if err != nil {
			return err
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
