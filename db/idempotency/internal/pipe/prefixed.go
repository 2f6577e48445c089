package pipe

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// Prefixed is a pool that sends each statement in one round trip with others before it, which Prefix queues. They
// share an implicit transaction.
type Prefixed struct {
	Prefix func(context.Context, Pipeline)
	// Acquire returns a connection, and the context for its statement. release takes the statement's error, and returns the one to report.
	Acquire func(context.Context) (_ context.Context, _ *pgx.Conn, release func(error) error, _ error)
}

// Query is [pgx.Conn.Query].
func (p Prefixed) Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error) {
	ctx, conn, release, err := p.Acquire(ctx)
	if err != nil {
		return pgx.FailedBatchResults(&pgx.Batch{}, err).Query()
	}
	s := &Session{conn: conn}
	s.own.session = s
	p.Prefix(ctx, s.DB())
	return queryAfter(s.send(ctx, s.queued, &pgx.QueuedQuery{SQL: sql, Arguments: args}), release)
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
