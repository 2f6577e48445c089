package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/sekali/sekali/db/migrator"
	"github.com/sekali/sekali/internal/database"
	"github.com/sekali/sekali/internal/dev/localpg"
	"github.com/sekali/sekali/schema"
)

//go:embed reference.sql
var referenceQuery string

var (
	// dumpNoise is what pg_dump adds that describes the dump, and differs from one to the next.
	dumpNoise  = regexp.MustCompile(`(?m)^(--.*|SET .*|SELECT pg_catalog.set_config.*|\\(un)?restrict .*)\n`)
	blankLines = regexp.MustCompile(`\n{3,}`)
)

// installScript wraps the dump of the idempotency track, and takes that and its version.
const installScript = `-- Code generated from the migrations by "make generate". DO NOT EDIT.
--
-- Installs the idempotency protocol with psql --single-transaction, goose or Flyway. It records its version, so
-- "sekali migrate" can upgrade the database later.

-- +goose Up
-- +goose StatementBegin
SET check_function_bodies = off; -- a function may come before its table

%s

INSERT INTO public.idempotency_migrations (version, dirty) VALUES (%d, false);

RESET check_function_bodies;
-- +goose StatementEnd
`

// schemaDocsCommand runs in the project's root.
type schemaDocsCommand struct{}

// dump returns the definitions in a database.
func dump(ctx context.Context, postgres *localpg.Server) (string, error) {
	out, err := postgres.Client(ctx, "pg_dump", "--schema-only", "--no-owner").Output()
	return strings.TrimSpace(blankLines.ReplaceAllString(dumpNoise.ReplaceAllString(string(out), ""), "\n\n")), err
}

func (c *schemaDocsCommand) Run(ctx context.Context) error {
	// Always the oldest supported version, since each prints definitions in its own way.
	postgres, stop, err := localpg.StartTemp(ctx, localpg.Config{Major: "15", Settings: []string{"fsync=off"}})
	if err != nil {
		return err
	}
	defer stop()
	if err := migrator.Idempotency.Up(ctx, postgres.URL); err != nil {
		return err
	}
	protocol, err := dump(ctx, postgres)
	if err != nil {
		return err
	}

	conn, err := pgx.Connect(ctx, postgres.URL)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	roles, err := schema.Roles.ReadFile("roles/roles.sql")
	if err != nil {
		return err
	}
	if _, err := conn.Exec(ctx, string(roles)); err != nil {
		return err
	}
	if err := database.Migrate(ctx, postgres.URL); err != nil {
		return err
	}
	var reference []byte
	if err := conn.QueryRow(ctx, referenceQuery).Scan(&reference); err != nil {
		return err
	}
	return errors.Join(
		os.WriteFile("schema/idempotency.sql", fmt.Appendf(nil, installScript, protocol, migrator.Idempotency.Latest()), 0o600),
		os.WriteFile("docs/schema.md", reference, 0o600),
		writeTables(ctx, conn, "schema/tables"),
	)
}
