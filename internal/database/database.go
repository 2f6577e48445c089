// Package database opens the service's connection pool and checks its schema.
package database

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sekali/sekali/db/migrator"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/schema"
)

// Tracks are the migration tracks that the service needs.
var Tracks = []migrator.Track{migrator.Idempotency, migrator.Payments}

// Open returns a pool of up to size connections. It connects when first used.
func Open(ctx context.Context, url string, size int32) (*pgxpool.Pool, error) {
	return OpenTraced(ctx, url, size, nil)
}

// OpenTraced is Open for a pool whose statements are reported to tracer, unless that is nil.
func OpenTraced(ctx context.Context, url string, size int32, tracer pgx.QueryTracer) (*pgxpool.Pool, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, fmt.Errorf("DATABASE_URL: %w", err)
	}
	config.MaxConns = size
	config.MaxConnLifetimeJitter = 5 * time.Minute // or they would all reconnect in the same second
	config.PingTimeout = 2 * time.Second
	config.AfterConnect = func(_ context.Context, conn *pgx.Conn) error {
		registerUUIDs(conn.TypeMap())
		return nil
	}

	conn := config.ConnConfig
	conn.Tracer = tracer
	conn.RuntimeParams["application_name"] = cmp.Or(conn.RuntimeParams["application_name"], "sekali")
	conn.RuntimeParams["client_encoding"] = "UTF8" // what Go sends, whatever the role's or the database's default is
	otherHost := func(f *pgconn.FallbackConfig) bool { return f.Host != conn.Host || f.Port != conn.Port }
	if slices.ContainsFunc(conn.Fallbacks, otherHost) {
		conn.ConnectTimeout = cmp.Or(conn.ConnectTimeout, 2*time.Second) // for each host, so a dead one leaves time for the next
		if conn.ValidateConnect == nil {
			conn.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite
		}
	}
	// Giving up soon on the only host would add to its load, since it starts a process for each attempt.
	conn.ConnectTimeout = cmp.Or(conn.ConnectTimeout, 10*time.Second)
	return pgxpool.NewWithConfig(ctx, config)
}

// Migrate brings every track up to date.
func Migrate(ctx context.Context, url string) error {
	for _, track := range Tracks {
		if err := track.Up(ctx, url); err != nil {
			return Advise(err)
		}
	}
	return nil
}

// Check reports why this release cannot run on the database's schema.
func Check(ctx context.Context, pool *pgxpool.Pool) error {
	for _, track := range Tracks {
		if err := track.Check(ctx, pool); err != nil {
			return Advise(err)
		}
	}
	return checkCurrencies(ctx, pool)
}

// CanLockAcrossTenants reports whether one statement can lock the rows of several tenants. On Citus it cannot.
func CanLockAcrossTenants(ctx context.Context, pool *pgxpool.Pool) (bool, error) {
	citus, err := paydb.New(pool).IsCitus(ctx)
	return !citus, err
}

// Advise adds to a migrator's error the command that fixes it.
func Advise(err error) error {
	if dirty, ok := errors.AsType[*migrator.DirtyError](err); ok {
		return fmt.Errorf("%w. It was applied wholly or not at all. If its changes are absent, run "+
			"`sekali migrate force %[2]s %[3]d`; if they are there, `sekali migrate force %[2]s %[4]d`. Then run `sekali migrate up`",
			err, dirty.Track, max(1, dirty.Version)-1, dirty.Version)
	}
	switch {
	case errors.Is(err, migrator.ErrBehind):
		return fmt.Errorf("%w. Run `sekali migrate up`", err)
	case errors.Is(err, migrator.ErrAhead):
		return fmt.Errorf("%w. Run the newer release of sekali, or use its `sekali migrate down`", err)
	case errors.Is(err, migrator.ErrOpenFunctions):
		return fmt.Errorf("%w. Run `sekali migrate up` as the role that owns them", err)
	case errors.Is(err, migrator.ErrEncoding):
		return fmt.Errorf("%w. Make another with `CREATE DATABASE name ENCODING 'UTF8' TEMPLATE template0`, and move any data to it with pg_dump", err)
	}
	return err
}

// Distribute shards both tracks by tenant. pool must reach a Citus coordinator.
func Distribute(ctx context.Context, pool *pgxpool.Pool) error {
	_, err := pool.Exec(ctx, schema.Distribute)
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok && pgErr.Code == pgerrcode.UndefinedTable {
		return fmt.Errorf("this database does not have the citus extension: %w", err)
	}
	return err
}
