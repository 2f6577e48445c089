package idempotency

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sekali/sekali/db/keydb"
)

// Transaction control, which sqlc does not generate. The level is explicit because the claim relies
// on each statement seeing what committed before it, whatever the database's default is.
const (
	sqlBegin     = "BEGIN ISOLATION LEVEL READ COMMITTED"
	sqlCommit    = "COMMIT"
	sqlRollback  = "ROLLBACK"
	sqlSavepoint = "SAVEPOINT claimed"
	sqlUndo      = "ROLLBACK TO SAVEPOINT claimed"
)

// hangUpAfter is when a connection whose COMMIT is still unanswered is given up for dead.
const hangUpAfter = 30 * time.Second

// errDatabaseAway marks a failure that no statement of the transaction is to blame for.
var errDatabaseAway = fmt.Errorf("%w: the database is away", ErrUnavailable)

// Transact runs fn in a transaction that claims no key, for work that is safe to
// repeat by nature. It has the same timeouts, fairness between scopes and errors
// as [Engine.Do]. An error from fn rolls it back.
func (e *Engine) Transact(ctx context.Context, scope string, fn func(context.Context, *Tx) error) error {
	lane := laneID{scope: scope}
	if e.gate.backedUp(scope) || !e.gate.admit(lane) {
		return errOverloaded
	}
	defer e.gate.dismiss(lane)
	return e.transactFor(ctx, scope, e.bounded(fn))
}

// bounded gives fn the engine's timeout.
func (e *Engine) bounded(fn func(context.Context, *Tx) error) func(context.Context, *Tx) error {
	return func(ctx context.Context, tx *Tx) error {
		ctx, cancel := context.WithTimeout(ctx, e.timeout)
		defer cancel()
		return fn(ctx, tx)
	}
}

// transactFor is transact within the scope's share of the pool.
func (e *Engine) transactFor(ctx context.Context, scope string, fn func(context.Context, *Tx) error) error {
	leave, err := e.gate.takeSlot(ctx, queueID{scope: scope}, e.patience())
	if err != nil {
		return err
	}
	defer leave()
	return e.transact(ctx, fn)
}

// transact commits what fn does. Once it has a connection it outlives ctx: finishing the work of a
// client that left is cheaper than breaking the connection, and the client's retry replays it.
func (e *Engine) transact(ctx context.Context, fn func(context.Context, *Tx) error) error {
	waiting, cancel := context.WithTimeout(ctx, e.patience())
	conn, err := e.pool.Acquire(waiting)
	cancel()
	if err != nil {
		return fmt.Errorf("%w: %w", errDatabaseAway, err)
	}

	// The second of slack lets the database's own timeouts, which keep the connection, fire first.
	ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), e.wait+e.timeout+time.Second)
	defer cancel()
	tx := &Tx{conn: conn.Conn()}
	committing := false
	defer func() { // also when fn panics
		tx.err = pgx.ErrTxClosed
		if !committing {
			e.release(ctx, conn)
		}
	}()

	tx.queue(sqlBegin)
	e.setTimeouts(ctx, tx, e.patience(), e.timeout)
	if err := fn(ctx, tx); err != nil || tx.err != nil {
		return blame(ctx, conn.Conn(), cmp.Or(err, tx.err))
	}
	committing = true
	return e.commit(ctx, conn, tx.queued)
}

func (e *Engine) setTimeouts(ctx context.Context, tx *Tx, lock, statement time.Duration) {
	// A queued statement reports its error later.
	_ = keydb.New(tx.Pipeline()).SetTimeouts(ctx, keydb.SetTimeoutsParams{
		LockMs:      max(1, lock.Milliseconds()), // 0 would mean for ever
		StatementMs: statement.Milliseconds(),
		IdleMs:      e.timeout.Milliseconds(),
	})
}

// blame classifies the error of a transaction that surely did not commit.
func blame(ctx context.Context, conn *pgx.Conn, err error) error {
	if sqlState(err) == pgerrcode.ReadOnlySQLTransaction {
		_ = conn.Close(ctx) // a failover left it on a standby; a new one will find the primary
	}
	if conn.IsClosed() {
		return fmt.Errorf("%w: %w", errDatabaseAway, err)
	}
	return classify(err)
}

// release rolls back whatever is open. The pool drops a connection on which that fails.
func (e *Engine) release(ctx context.Context, conn *pgxpool.Conn) {
	defer conn.Release()
	if conn.Conn().PgConn().TxStatus() != 'I' {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), e.patience())
		defer cancel()
		_, _ = conn.Exec(ctx, sqlRollback)
	}
}

// commit sends the queued writes and COMMIT, and releases conn. It may stop waiting for the reply,
// but it never cancels: a COMMIT cancelled while it waits for a synchronous standby becomes visible,
// and so replayable, though a failover could still lose it.
func (e *Engine) commit(ctx context.Context, conn *pgxpool.Conn, queued []*pgx.QueuedQuery) error {
	replied := make(chan error, 1)
	go func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), hangUpAfter)
		defer cancel()
		err := sendCommit(ctx, conn.Conn(), queued)
		e.release(ctx, conn)
		replied <- err
	}()
	timer := time.NewTimer(e.patience() + time.Second)
	defer timer.Stop()
	select {
	case err := <-replied:
		return err
	case <-timer.C:
		return ErrOutcomeUnknown
	}
}

func sendCommit(ctx context.Context, conn *pgx.Conn, queued []*pgx.QueuedQuery) error {
	// pgx sends a cancel request whenever it abandons a connection, and has no option against it. The
	// server ignores one that bears the wrong secret, so the secret is blanked until COMMIT has a reply.
	secret := conn.PgConn().SecretKey()
	saved := slices.Clone(secret)
	clear(secret)

	tx := Tx{conn: conn, queued: queued}
	tag, err := tx.Exec(ctx, sqlCommit)
	if !conn.IsClosed() {
		copy(secret, saved)
	}
	switch {
	case err == nil && tag.String() == sqlRollback:
		return pgx.ErrTxCommitRollback // the handler ignored a failed statement
	case err == nil:
		return nil
	case conn.IsClosed() || pgerrcode.IsConnectionException(sqlState(err)): // the latter from Citus or a pooler
		return errors.Join(ErrOutcomeUnknown, err)
	default:
		return blame(ctx, conn, err) // the server refused a write or the commit
	}
}
