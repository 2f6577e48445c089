package pipe

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/sekali/sekali/db/keydb"
)

var errNotSent = errors.New("idempotency: Together sends exactly one query for its first function")

// Together has two results share a round trip. It calls first, which must make exactly one query on db, and then second.
// That query is sent with the first statement that second makes on the transaction, and runs before it. The error is
// first's, or else second's. If second fails before it has sent anything, the query is never sent, and the error is second's.
func (tx *Tx) Together(ctx context.Context, first func(db keydb.DBTX) error, second func() error) error {
	// first is a coroutine, which is suspended inside its query until the rows have come.
	var (
		rows     pgx.Rows
		firstErr error
	)
	resume, stop := iter.Pull(func(suspend func(*pgx.QueuedQuery) bool) {
		firstErr = first(suspending{tx.Pipeline(), func(query *pgx.QueuedQuery) (pgx.Rows, error) {
			if !suspend(query) {
				return pgx.FailedBatchResults(&pgx.Batch{}, errNotSent).Query()
			}
			return rows, nil
		}})
	})
	defer stop()
	query, isSuspended := resume()
	if !isSuspended {
		return cmp.Or(firstErr, errNotSent)
	}
	query.Query(func(results pgx.Rows) error {
		rows = results
		resume()
		return nil
	})

	err := tx.queue(query)
	if err == nil {
		err = second()
	}
	if err == nil && rows == nil { // second has sent nothing
		if err = tx.lockAndFlush(ctx); err == nil {
			err = tx.session.unlock(nil)
		}
	}
	if rows == nil {
		tx.session.dequeue(query)
		return cmp.Or(err, errNotSent)
	}
	stop() // if first is suspended in another query, that now fails
	return cmp.Or(firstErr, err)
}

// dequeue keeps a query from being sent, if it is still queued.
func (s *Session) dequeue(query *pgx.QueuedQuery) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.queued = slices.DeleteFunc(s.queued, func(queued *pgx.QueuedQuery) bool { return queued == query })
}

// suspending is a [Pipeline] that hands its query over, in place of sending it.
type suspending struct {
	Pipeline
	handOver func(*pgx.QueuedQuery) (pgx.Rows, error)
}

func (s suspending) Query(_ context.Context, sql string, args ...any) (pgx.Rows, error) {
	return s.handOver(&pgx.QueuedQuery{SQL: sql, Arguments: args})
}

func (s suspending) QueryRow(ctx context.Context, sql string, args ...any) pgx.Row {
	rows, _ := s.Query(ctx, sql, args...) // Scan reports the error
	return row{rows}
}
