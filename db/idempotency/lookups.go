package idempotency

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sekali/sekali/db/keydb"
)

// planForLookups lasts until the transaction ends. Before BEGIN, it lasts for the next statement only.
func (tx *Tx) planForLookups(ctx context.Context) {
	if !tx.lookupPlans {
		tx.lookupPlans = tx.began
		_ = keydb.New(tx.Pipeline()).PlanForLookups(ctx) // a queued statement reports its error later
	}
}

// Lookups returns a view of pool, for sqlc's New, that plans each statement as
// [Config.PlanForLookups] does. It spends no extra round trip.
func Lookups(pool *pgxpool.Pool) keydb.DBTX { return lookups{pool} }

type lookups struct{ pool *pgxpool.Pool }

func (l lookups) Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error) {
	queue := &Tx{session: &session{}}
	queue.planForLookups(ctx)
	batch := &pgx.Batch{QueuedQueries: queue.queued}
	batch.Queue(sql, args...)
	results := l.pool.SendBatch(ctx, batch)
	_, _ = results.Exec() // Query repeats its error
	found, err := results.Query()
	r := &rows{Rows: found, batch: results, done: func(err error) error { return err }}
	if err != nil {
		r.Close()
	}
	return r, err
}

func (l lookups) QueryRow(ctx context.Context, sql string, args ...any) pgx.Row {
	rows, _ := l.Query(ctx, sql, args...) // Scan reports the error
	return row{rows}
}

func (l lookups) Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error) {
	rows, _ := l.Query(ctx, sql, args...) // Err reports the error
	rows.Close()
	return rows.CommandTag(), rows.Err()
}
