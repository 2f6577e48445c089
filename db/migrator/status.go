package migrator

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/sekali/sekali/db/keydb"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/schema"
)

// The errors of [Track.Check], besides [DirtyError].
var (
	ErrBehind = errors.New("the schema is behind this program")
	ErrAhead  = errors.New("the schema is newer than this program")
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
	return uint(len(files))
}

// Status reads the track's version from db, a pgx pool or connection. It takes
// no lock and writes nothing.
func (t Track) Status(ctx context.Context, db keydb.DBTX) (Status, error) {
	row, err := t.version(ctx, db)
	pgErr, _ := errors.AsType[*pgconn.PgError](err)
	if errors.Is(err, pgx.ErrNoRows) || (pgErr != nil && pgErr.Code == pgerrcode.UndefinedTable) {
		return Status{}, nil
	}
	return Status{Version: uint(max(0, row.Version)), Dirty: row.Dirty}, err
}

func (t Track) version(ctx context.Context, db keydb.DBTX) (keydb.Migration, error) {
	if t == Payments {
		row, err := paydb.New(db).GetVersion(ctx)
		return keydb.Migration(row), err
	}
	return keydb.New(db).GetVersion(ctx)
}

// Check reports why this program cannot run on db's version of the track.
func (t Track) Check(ctx context.Context, db keydb.DBTX) error {
	status, err := t.Status(ctx, db)
	switch {
	case err != nil:
		return fmt.Errorf("read the version of the %s track: %w", t, err)
	case status.Dirty:
		return &DirtyError{Track: t, Version: status.Version}
	case status.Version < t.Latest():
		err = ErrBehind
	case status.Version > t.Latest():
		err = ErrAhead
	default:
		return nil
	}
	return fmt.Errorf("%w: the %s track is at version %d, not %d", err, t, status.Version, t.Latest())
}
