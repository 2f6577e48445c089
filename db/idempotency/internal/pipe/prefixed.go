package pipe

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// Prefixed is a pool that sends each statement in one round trip with others before it, which Prefix queues. They
// share an implicit transaction.
type Prefixed struct {
	Pool   *pgxpool.Pool
	Prefix func(context.Context, Pipeline)
	// Acquire takes a connection from the pool.
	Acquire func(context.Context, *pgxpool.Pool) (*pgxpool.Conn, error)
}

// Query is [pgx.Conn.Query].
func (p Prefixed) Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error) {
	conn, err := p.Acquire(ctx, p.Pool)
	if err != nil {
		return pgx.FailedBatchResults(&pgx.Batch{}, err).Query()
	}
	s := &Session{conn: conn.Conn()}
	s.own.session = s
	p.Prefix(ctx, s.DB())
	return queryAfter(s.send(ctx, s.queued, &pgx.QueuedQuery{SQL: sql, Arguments: args}), func(err error) error {
		conn.Release()
		return err
	})
}

// QueryRow is [pgx.Conn.QueryRow].
func (p Prefixed) QueryRow(ctx context.Context, sql string, args ...any) pgx.Row {
	rows, _ := p.Query(ctx, sql, args...) // Scan reports the error
	return row{rows}
}

// Exec is [pgx.Conn.Exec].
func (p Prefixed) Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error) {
	rows, _ := p.Query(ctx, sql, args...) // Err reports the error
	rows.Close()
	return rows.CommandTag(), rows.Err()
}
