package migrator

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"strconv"
	"time"

	"github.com/golang-migrate/migrate/v4/database"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/sekali/sekali/db/migrator/internal/migratordb"
)

const lockRetryInterval = 100 * time.Millisecond

// session is one connection that holds a track's lock and has no timeouts. golang-migrate uses it as db,
// and this package as conn, never at the same time.
type session struct {
	db   *sql.DB
	conn *pgx.Conn
}

func (t Track) openSession(ctx context.Context, databaseURL string) (*session, error) {
	// Parsed as a pool's, so that the URL which the service uses, pool_max_conns and all, works here too.
	config, err := pgxpool.ParseConfig(databaseURL)
	if err != nil {
		return nil, err
	}
	config.ConnConfig.RuntimeParams["client_encoding"] = "UTF8"

	s := &session{}
	s.db = stdlib.OpenDB(*config.ConnConfig, stdlib.OptionAfterConnect(func(ctx context.Context, conn *pgx.Conn) error {
		s.conn = conn
		q := migratordb.New(conn)
		if err := cmp.Or(q.ConfigureSession(ctx), q.ActAsOwner(ctx, string(t))); err != nil {
			return err
		}
		return t.lock(ctx, q)
	}))
	s.db.SetMaxOpenConns(1)
	if err := s.db.PingContext(ctx); err != nil {
		if s.conn != nil {
			_ = s.conn.Close(ctx) // db never received it
		}
		return nil, errors.Join(err, s.db.Close())
	}
	return s, nil
}

// lock takes golang-migrate's own advisory lock before golang-migrate does. That library waits for it
// with no context while it opens its driver, and for only 15 seconds afterwards. A session that holds
// an advisory lock gets it again at once, so neither wait happens.
func (t Track) lock(ctx context.Context, q *migratordb.Queries) error {
	db, err := q.GetDatabase(ctx)
	if err != nil {
		return err
	}
	text, err := database.GenerateAdvisoryLockId(db.Name, versionSchema, t.versionTable())
	if err != nil {
		return err
	}
	id, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return err
	}
	for first := true; ; first = false {
		if locked, err := q.TryLock(ctx, id); locked || err != nil {
			return err
		}
		if first {
			slog.InfoContext(ctx, "waiting for another migrator to finish", "track", string(t))
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(lockRetryInterval):
		}
	}
}

func (s *session) unlock(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	_ = migratordb.New(s.conn).Unlock(ctx) // the lock also ends with the connection
}
