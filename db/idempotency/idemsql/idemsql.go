// Package idemsql runs the idempotency engine on a [*sql.DB], with pgx's driver or lib/pq. A handler gets a
// [*sql.Tx], which GORM, bun, ent and sqlx can use.
//
// Give the engine to idemhttp.New or idemecho.New for a guard, or call its Once from a queue's consumer.
package idemsql

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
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

// Begin does not wait beyond ctx for a connection that has gone silent, which lib/pq would.
func (d driver) Begin(ctx context.Context, level pgx.TxIsoLevel, lifetime time.Duration) (*sql.Tx, func(), error) {
	life, abandon := context.WithTimeout(context.WithoutCancel(ctx), lifetime) // database/sql rolls back when this ends
	var tx *sql.Tx
	begun := make(chan error, 1)
	go func() {
		var err error
		tx, err = d.db.BeginTx(life, &sql.TxOptions{Isolation: levels[level]})
		begun <- err
	}()
	var err error
	select {
	case err = <-begun:
	case <-ctx.Done():
		err = ctx.Err()
	}
	if errors.Is(err, io.EOF) { // lib/pq's word for a server that hangs up while it connects
		err = io.ErrUnexpectedEOF
	}
	if err != nil {
		abandon()
		return nil, nil, err
	}
	return tx, func() { _ = tx.Rollback(); abandon() }, nil // after a commit there is nothing to roll back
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
	}](err); ok && !leavesOutcomeOpen(refusal.SQLState()) {
		return err
	}
	return errors.Join(idempotency.ErrOutcomeUnknown, err)
}

// leavesOutcomeOpen reports whether an error says that the server was stopped, or that Citus or a pooler has lost its reply.
func leavesOutcomeOpen(state string) bool {
	return pgerrcode.IsConnectionException(state) || pgerrcode.IsOperatorIntervention(state) || pgerrcode.IsInternalError(state) ||
		pgerrcode.IsInsufficientResources(state) || pgerrcode.IsSystemError(state)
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
