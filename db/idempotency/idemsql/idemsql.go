// Package idemsql runs the idempotency engine on a [*sql.DB], with pgx's driver or lib/pq. A handler gets a
// [*sql.Tx], which GORM, bun, ent and sqlx can use.
//
// Give the engine to idemhttp.New or idemecho.New for a guard, or call its Once from a queue's consumer.
package idemsql

import (
	"context"
	"database/sql"
	sqldriver "database/sql/driver"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/keydb"
)

// Engine has Do, Once, Cancel, Transact and Sweep, as [idempotency.Engine] does, for a [*sql.Tx].
type Engine = idempotency.DriverEngine[*sql.Tx]

// New returns an engine on db, or an error that names the option at fault. Each request that is running holds a
// connection, so bound them with [sql.DB.SetMaxOpenConns].
func New(db *sql.DB, config idempotency.Config) (*Engine, error) {
	if db == nil {
		return nil, errors.New("idemsql: the database is nil")
	}
	return idempotency.NewOnDriver(driver{db}, config)
}

var levels = map[pgx.TxIsoLevel]sql.IsolationLevel{
	pgx.ReadCommitted: sql.LevelReadCommitted, pgx.RepeatableRead: sql.LevelRepeatableRead, pgx.Serializable: sql.LevelSerializable,
}

type driver struct{ db *sql.DB }

// Begin gives the transaction a context that never ends, since both drivers would cancel its COMMIT with it.
func (d driver) Begin(ctx context.Context, level pgx.TxIsoLevel) (*sql.Tx, func(), error) {
	for {
		conn, err := d.db.Conn(ctx)
		if err != nil {
			return nil, nil, err
		}
		tx, err := conn.BeginTx(context.WithoutCancel(ctx), &sql.TxOptions{Isolation: levels[level]})
		if err == nil {
			return tx, func() { _, _ = tx.Rollback(), conn.Close() }, nil // after a commit there is nothing to roll back
		}
		if _ = conn.Close(); !errors.Is(err, sqldriver.ErrBadConn) { // which is how a pool learns that a connection has died
			return nil, nil, err
		}
	}
}

func (driver) Queries(tx *sql.Tx) keydb.DBTX { return queries{tx} }

func (driver) Commit(tx *sql.Tx) error {
	err := tx.Commit()
	if err == nil || errors.Is(err, sql.ErrTxDone) || errors.Is(err, pgx.ErrTxCommitRollback) {
		return err
	}
	if refusal, ok := errors.AsType[interface {
		error
		SQLState() string
	}](err); ok && (pgerrcode.IsTransactionRollback(refusal.SQLState()) || pgerrcode.IsIntegrityConstraintViolation(refusal.SQLState())) {
		return err
	}
	return errors.Join(idempotency.ErrOutcomeUnknown, err)
}

// queries lets the queries that were generated for pgx run on database/sql.
type queries struct{ tx *sql.Tx }

func (q queries) Exec(ctx context.Context, query string, args ...any) (pgconn.CommandTag, error) {
	_, err := q.tx.ExecContext(ctx, query, withIntervals(args)...)
	return pgconn.CommandTag{}, err
}

func (q queries) QueryRow(ctx context.Context, query string, args ...any) pgx.Row {
	return q.tx.QueryRowContext(ctx, query, withIntervals(args)...)
}

func (queries) Query(context.Context, string, ...any) (pgx.Rows, error) {
	return nil, errors.New("idemsql: the protocol has no query that returns several rows")
}

// withIntervals spells durations out, since database/sql would send their nanoseconds as a number.
func withIntervals(args []any) []any {
	for i, arg := range args {
		if d, ok := arg.(time.Duration); ok {
			args[i] = fmt.Sprint(d.Microseconds(), " microseconds")
		}
	}
	return args
}
