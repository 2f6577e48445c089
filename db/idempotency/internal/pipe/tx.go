package pipe

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// Tx is a [pgx.Tx] that its user cannot end. Trying to, with a method or with SQL, fails the transaction. Once it
// has been given back, every method fails with [pgx.ErrTxClosed].
type Tx struct {
	session   *Session
	parent    *Tx    // is nil for the owner's
	savepoint string // is set if this Tx came from Begin
	closed    bool
}

var _ pgx.Tx = (*Tx)(nil)

// Exec is [pgx.Conn.Exec].
func (tx *Tx) Exec(ctx context.Context, sql string, args ...any) (tag pgconn.CommandTag, err error) {
	queued, err := tx.lockFor(ctx, sql, args)
	switch {
	case err != nil:
		return tag, err
	case len(queued) == 0:
		tag, err = tx.session.conn.Exec(ctx, sql, args...)
	default:
		results := tx.session.send(ctx, queued, &pgx.QueuedQuery{SQL: sql, Arguments: args})
		tag, _ = results.Exec() // Close repeats the error
		err = results.Close()
	}
	return tag, tx.session.unlock(err)
}

// Query is [pgx.Conn.Query].
func (tx *Tx) Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error) {
	s := tx.session
	queued, err := tx.lockFor(ctx, sql, args)
	if err != nil {
		return pgx.FailedBatchResults(&pgx.Batch{}, err).Query()
	}
	if len(queued) > 0 || s.trailing != "" {
		return queryAfter(s.send(ctx, queued, &pgx.QueuedQuery{SQL: sql, Arguments: args}), s.unlock)
	}
	r := &rows{done: s.unlock}
	if r.Rows, err = s.conn.Query(ctx, sql, args...); err != nil {
		r.Close()
	}
	return r, err
}

// QueryRow is [pgx.Conn.QueryRow].
func (tx *Tx) QueryRow(ctx context.Context, sql string, args ...any) pgx.Row {
	rows, _ := tx.Query(ctx, sql, args...) // Scan reports the error
	return row{rows}
}

// SendBatch is [pgx.Conn.SendBatch].
func (tx *Tx) SendBatch(ctx context.Context, batch *pgx.Batch) pgx.BatchResults {
	for _, query := range batch.QueuedQueries {
		tx.refuseEnding(endingStatement, query.SQL)
	}
	if err := tx.lockAndFlush(ctx); err != nil {
		return pgx.FailedBatchResults(batch, err)
	}
	results := tx.session.conn.SendBatch(ctx, batch)
	return batchResults{results, sync.OnceValue(func() error { return tx.session.unlock(results.Close()) })}
}

// CopyFrom is [pgx.Conn.CopyFrom].
func (tx *Tx) CopyFrom(ctx context.Context, table pgx.Identifier, columns []string, rows pgx.CopyFromSource) (int64, error) {
	if err := tx.lockAndFlush(ctx); err != nil {
		return 0, err
	}
	n, err := tx.session.conn.CopyFrom(ctx, table, columns, rows)
	return n, tx.session.unlock(err)
}

// Prepare is [pgx.Conn.Prepare].
func (tx *Tx) Prepare(ctx context.Context, name, sql string) (*pgconn.StatementDescription, error) {
	if err := tx.lockAndFlush(ctx); err != nil {
		return nil, err
	}
	description, err := tx.session.conn.Prepare(ctx, name, sql)
	return description, tx.session.unlock(err)
}

// Conn returns the connection, or nil once the handler has returned. Do not keep it.
func (tx *Tx) Conn() *pgx.Conn {
	tx.beforeUnchecked()
	if err := tx.lockAndFlush(context.Background()); errors.Is(err, pgx.ErrTxClosed) {
		return nil
	} else if err == nil {
		_ = tx.session.unlock(nil)
	}
	return tx.session.conn
}

// LargeObjects is [pgx.Tx.LargeObjects].
func (tx *Tx) LargeObjects() pgx.LargeObjects {
	// Only a transaction that pgx began can make one, so it is asked to begin with an empty statement.
	s := tx.session
	if conn := tx.Conn(); conn != nil && s.largeObjects == nil {
		s.largeObjects, _ = conn.BeginTx(context.Background(), pgx.TxOptions{BeginQuery: ";"})
	}
	if s.largeObjects == nil {
		panic("idempotency: LargeObjects needs an open transaction")
	}
	return s.largeObjects.LargeObjects()
}

// Begin makes a savepoint. The result's Commit releases it, and its Rollback undoes
// what was done since.
func (tx *Tx) Begin(ctx context.Context) (pgx.Tx, error) {
	s := tx.session
	s.mu.Lock()
	s.savepoints++
	nested := &Tx{session: s, parent: tx, savepoint: fmt.Sprint("sekali_", s.savepoints)}
	s.mu.Unlock()
	if _, err := tx.Exec(ctx, "SAVEPOINT "+nested.savepoint); err != nil {
		return nil, err
	}
	return nested, nil
}

// Commit releases a savepoint. On the handler's own Tx it fails the request.
func (tx *Tx) Commit(ctx context.Context) error { return tx.end(ctx, "RELEASE SAVEPOINT ", false) }

// Rollback goes back to a savepoint. On the handler's own Tx it fails the request.
func (tx *Tx) Rollback(ctx context.Context) error { return tx.end(ctx, "ROLLBACK TO SAVEPOINT ", true) }

func (tx *Tx) end(ctx context.Context, command string, undo bool) error {
	s := tx.session
	s.mu.Lock()
	switch {
	case tx.isClosed(): // Exec reports it
	case tx.savepoint == "":
		s.fatal = errEnded
	case undo: // the queued statements came after the savepoint
		s.queued, s.failed = nil, nil
	}
	s.mu.Unlock()
	_, err := tx.Exec(ctx, command+tx.savepoint)
	s.mu.Lock()
	defer s.mu.Unlock()
	tx.closed = true
	return err
}

// Pipeline is a [Tx] whose Exec spends no round trip.
type Pipeline struct{ *Tx }

// Pipeline returns a view of tx for writes whose results are not needed.
func (tx *Tx) Pipeline() Pipeline { return Pipeline{tx} }

// Exec queues the statement, to be sent in order with the transaction's next one
// or with its COMMIT, which fails if this statement does. The tag is always
// empty, and args must not change until then.
func (p Pipeline) Exec(_ context.Context, sql string, args ...any) (pgconn.CommandTag, error) {
	return pgconn.CommandTag{}, p.queue(&pgx.QueuedQuery{SQL: sql, Arguments: args})
}

func (tx *Tx) queue(query *pgx.QueuedQuery) error {
	tx.refuseEnding(endingStatement, query.SQL)
	s := tx.session
	s.mu.Lock()
	defer s.mu.Unlock()
	err := tx.usable()
	if err == nil {
		s.queued = append(s.queued, query)
	}
	return err
}
