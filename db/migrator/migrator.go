// Package migrator installs Sekali's tables, with golang-migrate and migration
// files that are embedded in the program.
//
// Each [Track] has a PostgreSQL schema and a version table of its own, so it
// lives beside your own migrations. A team that uses only the engine needs
//
//	err := migrator.Idempotency.Up(ctx, databaseURL)
//
// Migrating takes a session lock, so give it a direct connection and not a
// pooler's. [Track.Status] and [Track.Check] work through either.
package migrator

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/golang-migrate/migrate/v4"
	"github.com/golang-migrate/migrate/v4/database"
	pgxdriver "github.com/golang-migrate/migrate/v4/database/pgx/v5"
	"github.com/golang-migrate/migrate/v4/source/iofs"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/sekali/sekali/schema"
)

// Track is a series of migrations. Its version is kept in public.<track>_migrations.
type Track string

// The tracks. Neither depends on the other.
const (
	Idempotency Track = "idempotency" // the engine's keys
	Payments    Track = "payments"    // the payments API's tables
)

// Up applies the migrations that the database lacks. When several processes call
// it together, one migrates and the others wait for it.
func (t Track) Up(ctx context.Context, databaseURL string) error {
	return t.run(ctx, databaseURL, func(m *migrate.Migrate) error {
		if current, _, err := m.Version(); err == nil && current > t.Latest() {
			return fmt.Errorf("%w: it is at version %d, not %d", ErrAhead, current, t.Latest())
		}
		return m.Up()
	})
}

// DownTo undoes the migrations after version, dropping the data that they hold.
// Version 0 removes the track.
func (t Track) DownTo(ctx context.Context, databaseURL string, version uint) error {
	return t.run(ctx, databaseURL, func(m *migrate.Migrate) error {
		current, _, err := m.Version()
		switch {
		case errors.Is(err, migrate.ErrNilVersion) || (err == nil && current <= version):
			return nil
		case version == 0:
			return m.Down()
		default:
			return m.Migrate(version)
		}
	})
}

// Force records version as the track's, and clean, without running anything. It
// is how a dirty version is mended. Version 0 means that nothing is applied.
func (t Track) Force(ctx context.Context, databaseURL string, version uint) error {
	if version > t.Latest() {
		return fmt.Errorf("the %s track has no version %d; its latest is %d", t, version, t.Latest())
	}
	return t.run(ctx, databaseURL, func(m *migrate.Migrate) error {
		if version == 0 {
			return m.Force(database.NilVersion)
		}
		return m.Force(int(version))
	})
}

func (t Track) run(ctx context.Context, databaseURL string, step func(*migrate.Migrate) error) error {
	if !slices.Contains([]Track{Idempotency, Payments}, t) {
		return fmt.Errorf("there is no migration track %q", t)
	}
	// Parsed as a pool's, so that the URL which the service uses, pool_max_conns and all, works here too.
	config, err := pgxpool.ParseConfig(databaseURL)
	if err != nil {
		return err
	}
	db := stdlib.OpenDB(*config.ConnConfig)
	defer db.Close()
	if err := db.PingContext(ctx); err != nil {
		return err
	}
	driver, err := pgxdriver.WithInstance(db, &pgxdriver.Config{SchemaName: "public", MigrationsTable: string(t) + "_migrations"})
	if err != nil {
		return fmt.Errorf("open the %s track: %w", t, err)
	}
	defer driver.Close()
	files, err := iofs.New(schema.Tracks, string(t))
	if err != nil {
		return err
	}
	m, err := migrate.NewWithInstance("iofs", files, "pgx5", &atomicDriver{Driver: driver})
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { m.GracefulStop <- true })()

	err = step(m)
	if dirty, ok := errors.AsType[migrate.ErrDirty](err); ok {
		return &DirtyError{Track: t, Version: uint(max(0, dirty.Version))}
	}
	if err != nil && !errors.Is(err, migrate.ErrNoChange) {
		return fmt.Errorf("migrate the %s track: %w", t, err)
	}
	return ctx.Err()
}
