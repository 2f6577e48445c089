package main

import (
	"context"
	_ "embed"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/sekali/sekali/internal/database"
	"github.com/sekali/sekali/internal/dev/localpg"
)

//go:embed reference.sql
var referenceQuery string

var (
	// dumpNoise is what pg_dump adds that describes the dump, and differs from one to the next.
	dumpNoise  = regexp.MustCompile(`(?m)^(--.*|SET .*|SELECT pg_catalog.set_config.*|\\(un)?restrict .*)\n`)
	blankLines = regexp.MustCompile(`\n{3,}`)
)

type schemaDocsCommand struct {
	Dir string `arg:"" type:"existingdir"`
}

func (c *schemaDocsCommand) Run(ctx context.Context) error {
	// Always the oldest supported version, since each prints definitions in its own way.
	postgres, stop, err := localpg.StartTemp(ctx, localpg.Config{Major: "15", Settings: []string{"fsync=off"}})
	if err != nil {
		return err
	}
	defer stop()
	if err := database.Migrate(ctx, postgres.URL); err != nil {
		return err
	}

	dump, err := postgres.Client(ctx, "pg_dump", "--schema-only", "--no-owner", "--no-privileges").Output()
	if err != nil {
		return err
	}
	snapshot := "-- Generated from the migrations by `make generate`, for reading. Install with the migrations.\n" + dumpNoise.ReplaceAllString(string(dump), "")

	conn, err := pgx.Connect(ctx, postgres.URL)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	var reference []byte
	if err := conn.QueryRow(ctx, referenceQuery).Scan(&reference); err != nil {
		return err
	}
	return errors.Join(
		os.WriteFile(filepath.Join(c.Dir, "schema.sql"), []byte(strings.TrimSpace(blankLines.ReplaceAllString(snapshot, "\n\n"))+"\n"), 0o600),
		os.WriteFile(filepath.Join(c.Dir, "schema.md"), reference, 0o600),
	)
}
