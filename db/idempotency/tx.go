package idempotency

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// Tx is an open READ COMMITTED transaction. The engine ends it, so never send it a COMMIT. Any
// package that sqlc generates for pgx/v5 accepts it as its DBTX. Once the
// handler has returned, every method fails with [pgx.ErrTxClosed].
type Tx struct {
	conn   *pgx.Conn
	queued []*pgx.QueuedQuery
	// err fails every later statement. It is set when the transaction ends, and when queued statements
	// fail: they may never have been sent, in which case PostgreSQL would let the rest commit.
	err error
}

// Exec is [pgx.Conn.Exec].
func (tx *Tx) Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error) {
	if tx.direct() {
		return tx.conn.Exec(ctx, sql, args...)
	}
	rows, err := tx.Query(ctx, sql, args...)
	rows.Close()
	if err != nil {
		return pgconn.CommandTag{}, err
	}
	return rows.CommandTag(), rows.Err()
}

// Query is [pgx.Conn.Query].
func (tx *Tx) Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error) {
	if tx.direct() {
		return tx.conn.Query(ctx, sql, args...)
	}
	results := tx.send(ctx, &pgx.QueuedQuery{SQL: sql, Arguments: args})
	rows, err := results.Query()
	if err != nil {
		_ = results.Close() // it would repeat err
		return rows, err
	}
	return &lastRows{Rows: rows, results: results}, nil
}

// QueryRow is [pgx.Conn.QueryRow].
func (tx *Tx) QueryRow(ctx context.Context, sql string, args ...any) pgx.Row {
	if tx.direct() {
		return tx.conn.QueryRow(ctx, sql, args...)
	}
	return lastRow{tx.send(ctx, &pgx.QueuedQuery{SQL: sql, Arguments: args})}
}

// SendBatch is [pgx.Conn.SendBatch].
func (tx *Tx) SendBatch(ctx context.Context, batch *pgx.Batch) pgx.BatchResults {
	if err := tx.flush(ctx); err != nil {
		return pgx.FailedBatchResults(batch, err)
	}
	return tx.conn.SendBatch(ctx, batch)
}

// CopyFrom is [pgx.Conn.CopyFrom].
func (tx *Tx) CopyFrom(ctx context.Context, table pgx.Identifier, columns []string, rows pgx.CopyFromSource) (int64, error) {
	if err := tx.flush(ctx); err != nil {
		return 0, err
	}
	return tx.conn.CopyFrom(ctx, table, columns, rows)
}

func (tx *Tx) direct() bool { return tx.err == nil && len(tx.queued) == 0 }
