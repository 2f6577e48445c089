package idempotency

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// Pipeline is a [Tx] whose Exec spends no round trip.
type Pipeline struct{ *Tx }

// Pipeline returns a view of tx for writes whose results are not needed.
func (tx *Tx) Pipeline() Pipeline { return Pipeline{tx} }

// Exec queues the statement, to be sent in order with the transaction's next one
// or with its COMMIT, which fails if this statement does. The tag is always
// empty, and args must not change until then.
func (p Pipeline) Exec(_ context.Context, sql string, args ...any) (pgconn.CommandTag, error) {
	p.queue(sql, args...)
	return pgconn.CommandTag{}, p.err
}

func (tx *Tx) queue(sql string, args ...any) {
	tx.queued = append(tx.queued, &pgx.QueuedQuery{SQL: sql, Arguments: args})
}

// send sends what is queued and then last, and returns the results from last's on.
func (tx *Tx) send(ctx context.Context, last ...*pgx.QueuedQuery) pgx.BatchResults {
	skip := len(tx.queued)
	batch := &pgx.Batch{QueuedQueries: append(tx.queued, last...)}
	tx.queued = nil
	if tx.err != nil {
		return pgx.FailedBatchResults(batch, tx.err)
	}
	results := tx.conn.SendBatch(ctx, batch)
	for range skip {
		if _, tx.err = results.Exec(); tx.err != nil {
			_ = results.Close() // it would repeat the error
			return pgx.FailedBatchResults(batch, tx.err)
		}
	}
	return results
}

func (tx *Tx) flush(ctx context.Context) error {
	if tx.direct() {
		return nil
	}
	return tx.send(ctx).Close()
}

// lastRows is the last result of a batch, and closes the batch with itself.
type lastRows struct {
	pgx.Rows
	results pgx.BatchResults
	err     error
}

func (r *lastRows) Next() bool {
	if r.Rows.Next() {
		return true
	}
	r.Close()
	return false
}

func (r *lastRows) Close() {
	r.Rows.Close()
	r.err = r.results.Close()
}

func (r *lastRows) Err() error {
	if err := r.Rows.Err(); err != nil {
		return err
	}
	return r.err
}

type lastRow struct{ results pgx.BatchResults }

func (r lastRow) Scan(dest ...any) error {
	err := r.results.QueryRow().Scan(dest...)
	if closeErr := r.results.Close(); err == nil {
		return closeErr
	}
	return err
}
