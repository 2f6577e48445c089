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
	"github.com/jackc/pgx/v5"

	"github.com/sekali/sekali/db/migrator/internal/migratordb"
	"github.com/sekali/sekali/schema"
)

// Track is a series of migrations. Its version is kept in public.<track>_migrations.
type Track string

// The tracks. Neither depends on the other.
const (
	Idempotency Track = "idempotency" // the engine's keys
	Payments    Track = "payments"    // the payments API's tables
)

const versionSchema = "public"

func (t Track) versionTable() string { return string(t) + "_migrations" }

// Up applies the migrations that the database lacks, and closes any function that a restore
// has opened. If the database uses the roles in schema/roles, it then gives them the track's grants.
// On a newer schema it changes nothing, and returns what [Track.Check] does.
//
// When several processes call it together, one migrates. The others say so in the
// default [log/slog] logger, and wait until it has finished or their ctx ends.
func (t Track) Up(ctx context.Context, databaseURL string) error {
	return t.run(ctx, databaseURL, func(m *migrate.Migrate, conn *pgx.Conn) error {
		if current, _, err := m.Version(); err == nil && current > t.Latest() {
			return t.Check(ctx, conn)
		}
		if err := checkEncoding(ctx, conn); err != nil {
			return err
		}
		if err := m.Up(); err != nil && !errors.Is(err, migrate.ErrNoChange) {
			return err
		}
		if err := t.grant(ctx, conn); err != nil {
			return err
		}
		return t.checkFunctions(ctx, conn)
	})
}

// grant applies the track's files in schema/roles, if the session's role owns the track.
func (t Track) grant(ctx context.Context, conn *pgx.Conn) error {
	q := migratordb.New(conn)
	if owns, err := q.OwnsTrack(ctx, string(t)); err != nil || !owns {
		return err
	}
	if err := applyGrants(ctx, conn, "roles/"+string(t)+"_public.sql"); err != nil {
		return err
	}
	if should, err := q.ShouldGrant(ctx); err != nil || !should {
		return err
	}
	return applyGrants(ctx, conn, "roles/"+string(t)+".sql")
}

func applyGrants(ctx context.Context, conn *pgx.Conn, name string) error {
	grants, err := schema.Roles.ReadFile(name)
	if err == nil {
		_, err = conn.Exec(ctx, string(grants))
	}
	if err != nil {
		return fmt.Errorf("apply schema/%s: %w", name, err)
	}
	return nil
}

// DownTo undoes the migrations after version, dropping the data that they hold.
// Version 0 removes the track.
func (t Track) DownTo(ctx context.Context, databaseURL string, version uint) error {
	return t.run(ctx, databaseURL, func(m *migrate.Migrate, conn *pgx.Conn) error {
		current, _, err := m.Version()
		switch {
		case errors.Is(err, migrate.ErrNilVersion) || (err == nil && current <= version):
			return nil
		case current > t.Latest():
			return fmt.Errorf("%w: it is at version %d, and this program can undo only %d and earlier", ErrAhead, current, t.Latest())
		case version == 0:
			if err := migratordb.New(conn).AnnounceRemoval(ctx); err != nil {
				return err
			}
			return m.Down()
		default:
			return m.Migrate(version)
		}
	})
}

// Force records version as the track's, and clean, without running anything. It
// is how a dirty version is fixed. Version 0 means that nothing is applied.
func (t Track) Force(ctx context.Context, databaseURL string, version uint) error {
	if version > t.Latest() {
		return fmt.Errorf("the %s track has no version %d; its latest is %d", t, version, t.Latest())
	}
	return t.run(ctx, databaseURL, func(m *migrate.Migrate, _ *pgx.Conn) error {
		if version == 0 {
			return m.Force(database.NilVersion)
		}
		return m.Force(int(version))
	})
}

func (t Track) run(ctx context.Context, databaseURL string, step func(*migrate.Migrate, *pgx.Conn) error) error {
	if !slices.Contains([]Track{Idempotency, Payments}, t) {
		return fmt.Errorf("there is no migration track %q", t)
	}
	s, err := t.openSession(ctx, databaseURL)
	if err != nil {
		return fmt.Errorf("open the %s track: %w", t, err)
	}
	defer s.db.Close()
	driver, err := pgxdriver.WithInstance(s.db, &pgxdriver.Config{SchemaName: versionSchema, MigrationsTable: t.versionTable()})
	if err != nil {
		_ = s.conn.Close(ctx) // the driver keeps the connection when it fails, and with it the lock
		return fmt.Errorf("open the %s track: %w", t, err)
	}
	defer driver.Close()
	defer s.unlock(ctx)
	files, err := iofs.New(schema.Tracks, string(t))
	if err != nil {
		return err
	}
	m, err := migrate.NewWithInstance("iofs", files, "pgx5", &atomicDriver{Driver: driver, conn: s.conn})
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { m.GracefulStop <- true })()

	err = step(m, s.conn)
	if dirty, ok := errors.AsType[migrate.ErrDirty](err); ok {
		return &DirtyError{Track: t, Version: uint(max(0, dirty.Version))}
	}
	if err != nil && !errors.Is(err, migrate.ErrNoChange) {
		return fmt.Errorf("migrate the %s track: %w", t, err)
	}
	return ctx.Err()
}
