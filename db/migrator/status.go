package migrator

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strconv"
	"strings"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/sekali/sekali/db/keydb"
	"github.com/sekali/sekali/db/migrator/internal/migratordb"
	"github.com/sekali/sekali/schema"
)

// The errors of [Track.Check], besides [DirtyError].
var (
	ErrBehind = errors.New("the schema is behind this program")
	ErrAhead  = errors.New("the schema is newer than this program")
	// ErrEncoding means that the database cannot hold all Unicode text.
	ErrEncoding = errors.New("the database's encoding is not UTF8")
	// ErrOpenFunctions means that any role could move money. [Track.Up] fixes it, for the role that owns the functions.
	ErrOpenFunctions = errors.New("every role may call functions that run with their owner's rights")
)

// DirtyError means that a migration was interrupted. Each is one transaction, so
// it is either wholly applied or not at all: see which, and use [Track.Force].
type DirtyError struct {
	Track   Track
	Version uint
}

func (e *DirtyError) Error() string {
	return fmt.Sprintf("the %s track is dirty at version %d: a migration was interrupted", e.Track, e.Version)
}

// Status is how far a database is along a track.
type Status struct {
	Version uint // 0 when nothing is applied
	Dirty   bool
}

// Latest returns the version that this program needs.
func (t Track) Latest() uint {
	files, _ := fs.Glob(schema.Tracks, string(t)+"/*.up.sql") // only a bad pattern fails
	number, _, _ := strings.Cut(path.Base(files[len(files)-1]), "_")
	version, _ := strconv.ParseUint(number, 10, 32) // golang-migrate has the same rule for names
	return uint(version)
}

// Status reads the track's version from db, a pgx pool or connection. It takes
// no lock and writes nothing.
func (t Track) Status(ctx context.Context, db keydb.DBTX) (Status, error) {
	row, err := t.version(ctx, migratordb.New(db))
	if isAbsent(err) {
		return Status{}, nil
	}
	return Status{Version: uint(max(0, row.Version)), Dirty: row.Dirty}, err
}

func (t Track) version(ctx context.Context, q *migratordb.Queries) (migratordb.IdempotencyMigration, error) {
	if t == Payments {
		row, err := q.GetPaymentsVersion(ctx)
		return migratordb.IdempotencyMigration(row), err
	}
	return q.GetIdempotencyVersion(ctx)
}

func (t Track) oldestVersion(ctx context.Context, q *migratordb.Queries) (int64, error) {
	if t == Payments {
		return q.GetOldestPaymentsVersion(ctx)
	}
	return q.GetOldestIdempotencyVersion(ctx)
}

// isAbsent reports whether a query found no row, or no table.
func isAbsent(err error) bool {
	pgErr, ok := errors.AsType[*pgconn.PgError](err)
	return errors.Is(err, pgx.ErrNoRows) || (ok && pgErr.Code == pgerrcode.UndefinedTable)
}

// Check reports why this program cannot run on db's version of the track. It
// accepts a newer version, unless the track's compatibility view says that this
// program is too old for it. So a release can restart while the next is rolled out.
func (t Track) Check(ctx context.Context, db keydb.DBTX) error {
	status, err := t.Status(ctx, db)
	if err != nil {
		return fmt.Errorf("read the version of the %s track: %w", t, err)
	}
	if err := checkEncoding(ctx, db); err != nil {
		return err
	}
	// A newer version may be dirty: every migration that this program needs came before the unfinished one.
	switch {
	case status.Dirty && status.Version <= t.Latest():
		return &DirtyError{Track: t, Version: status.Version}
	case status.Version < t.Latest():
		return fmt.Errorf("%w: the %s track is at version %d, not %d", ErrBehind, t, status.Version, t.Latest())
	}
	return t.Recheck(ctx, db)
}

// Recheck is the part of [Track.Check] that can change under a running program: a later migration may
// need a newer program, or the functions may have been opened. It does not wait for a migrator's lock on the version.
func (t Track) Recheck(ctx context.Context, db keydb.DBTX) error {
	oldest, err := t.oldestVersion(ctx, migratordb.New(db))
	switch {
	case isAbsent(err):
		return fmt.Errorf("%w: the %s track has no compatibility view", ErrAhead, t)
	case err != nil:
		return fmt.Errorf("read %s.compatibility: %w", t, err)
	case uint(max(0, oldest)) > t.Latest():
		return fmt.Errorf("%w: the %s track needs a program built for %d or later, but this one was built for %d", ErrAhead, t, oldest, t.Latest())
	}
	return t.checkFunctions(ctx, db)
}

func (t Track) checkFunctions(ctx context.Context, db keydb.DBTX) error {
	open, err := migratordb.New(db).ListOpenFunctions(ctx, string(t))
	if err == nil && len(open) > 0 {
		return fmt.Errorf("%w, such as %s", ErrOpenFunctions, open[0])
	}
	return err
}

func checkEncoding(ctx context.Context, db keydb.DBTX) error {
	described, err := migratordb.New(db).GetDatabase(ctx)
	if err == nil && described.Encoding != "UTF8" {
		return fmt.Errorf("%w: %q has the encoding %s", ErrEncoding, described.Name, described.Encoding)
	}
	return err
}
