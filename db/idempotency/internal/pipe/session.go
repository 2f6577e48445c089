// Package pipe is a transaction that saves round trips: a statement whose result is not needed is queued, and sent
// with the next one. Its owner lends it to other code, which cannot end it.
package pipe

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

var (
	errEnded   = errors.New("idempotency: only the engine may commit or roll back its transaction")
	errInUse   = errors.New("idempotency: the transaction is in use by another goroutine, or by rows that were not closed")
	errAborted = errors.New("idempotency: a statement failed, and the handler did not return its error")

	errNotWithCommit = errors.New("idempotency: exactly one plain query must go with COMMIT")
)

// Session is the owner's side of a transaction. One statement may use it at a time.
type Session struct {
	// BeforeUnchecked is called before a borrower sends what this package cannot read: a script, or anything
	// through the connection itself. It may queue statements.
	BeforeUnchecked func()

	pooled       *pgxpool.Conn
	conn         *pgx.Conn
	own          Tx
	trailing     string // is sent after the next statement, in its round trip
	largeObjects pgx.Tx // is made on first use

	mu                      sync.Mutex
	inUse                   bool
	sentBegin, isCommitting bool
	queued                  []*pgx.QueuedQuery
	savepoints              int
	// failed is the error of queued statements. It fails the later ones, since the queued ones may never
	// have been sent, and then PostgreSQL would let the rest commit.
	failed   error
	fatal    error // nothing more may run, and nothing may commit
	conflict error
}

// Begin queues the start of a transaction on conn. The session owns conn until Close.
func Begin(conn *pgxpool.Conn, level pgx.TxIsoLevel) *Session {
	s := &Session{pooled: conn, conn: conn.Conn(), queued: append(make([]*pgx.QueuedQuery, 0, 8), &pgx.QueuedQuery{SQL: "BEGIN ISOLATION LEVEL " + string(level)})}
	s.own.session = s
	return s
}

// DB returns the transaction for the owner's own statements.
func (s *Session) DB() Pipeline { return Pipeline{&s.own} }

// SavepointAfterNext makes a savepoint in the round trip of the next query. Its Rollback undoes all that follows.
func (s *Session) SavepointAfterNext() *Tx {
	s.trailing = "SAVEPOINT sekali_0"
	return &Tx{session: s, parent: &s.own, savepoint: "sekali_0"}
}

// Lend calls fn with a Tx that stops working when fn returns.
func (s *Session) Lend(ctx context.Context, fn func(context.Context, *Tx) error) (err error) {
	lent := &Tx{session: s, parent: &s.own}
	defer func() { // also when fn panics
		s.mu.Lock()
		defer s.mu.Unlock()
		if lent.closed = true; s.inUse {
			s.fatal = errInUse
		} else {
			s.checkOpen()
		}
		err = cmp.Or(s.fatal, err)
	}()
	return fn(ctx, lent)
}

// Conflict returns the latest error that another transaction caused, which a borrower may have hidden.
func (s *Session) Conflict() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.fatal != nil {
		return nil
	}
	return s.conflict
}

// Commit sends the queued statements and COMMIT in one round trip. If last is not nil, it must make one query,
// which goes just before COMMIT.
func (s *Session) Commit(ctx context.Context, last func(context.Context) error) error {
	if s.conn.PgConn().TxStatus() == 'E' { // COMMIT would roll back, and report no error
		return cmp.Or(s.failed, errAborted)
	}
	// A COMMIT that is cancelled while it waits for a synchronous standby becomes visible, though a failover can still
	// lose it. pgx sends a cancel request whenever it abandons a connection, and has no option against it. The server
	// ignores one that has the wrong secret, so the secret is blanked until COMMIT has a reply.
	secret := s.conn.PgConn().SecretKey()
	saved := string(secret)
	clear(secret)

	s.mu.Lock()
	s.isCommitting = true
	s.mu.Unlock()
	var err error
	if last == nil {
		_, err = s.own.Exec(ctx, "COMMIT")
	} else {
		s.trailing = "COMMIT"
		if err = last(ctx); err == nil && s.trailing != "" {
			err = errNotWithCommit
		}
	}
	if !s.IsBroken() {
		copy(secret, saved)
	}
	return err
}

// IsBroken reports whether the connection has been lost.
func (s *Session) IsBroken() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return !s.inUse && s.conn.IsClosed()
}

// Close rolls back whatever is open, and returns the connection to its pool.
func (s *Session) Close(timeout time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.own.closed = true; s.inUse { // only its socket can be closed from this goroutine
		_ = s.pooled.Hijack().PgConn().Conn().Close()
		return
	}
	defer s.pooled.Release() // the pool drops a connection that is still in a transaction
	if s.largeObjects == nil && s.conn.PgConn().TxStatus() == 'I' {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	if s.largeObjects != nil {
		_ = s.largeObjects.Rollback(ctx)
	} else {
		_, _ = s.conn.Exec(ctx, "ROLLBACK")
	}
}

// unlock gives the connection back after a statement, and returns the statement's error.
func (s *Session) unlock(err error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.inUse = false; s.own.closed { // its borrower has left it running, and the connection is gone
		return cmp.Or(s.fatal, err)
	}
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok {
		// NOWAIT asks for its conflict, which a handler may answer as it likes. Only the message tells it from a timeout.
		if IsConflict(pgErr.Code) && !strings.HasPrefix(pgErr.Message, "could not obtain lock") {
			s.conflict = err
		} else if pgErr.Code == pgerrcode.ReadOnlySQLTransaction { // a failover left it on a standby; a new one will find the primary
			_ = s.conn.PgConn().Close(context.Background())
		}
	}
	s.checkOpen()
	return cmp.Or(s.fatal, err)
}

// checkOpen stops the session if a borrower has ended the transaction, since the next statement would commit by
// itself. s.mu must be held.
func (s *Session) checkOpen() {
	if s.sentBegin && !s.isCommitting && s.failed == nil && !s.conn.IsClosed() && s.conn.PgConn().TxStatus() == 'I' {
		s.fatal = errEnded
	}
}

// send sends the queued statements and then last, in one round trip, and returns the results of last.
func (s *Session) send(ctx context.Context, queued []*pgx.QueuedQuery, last ...*pgx.QueuedQuery) pgx.BatchResults {
	batch := &pgx.Batch{QueuedQueries: append(queued, last...)}
	if s.trailing != "" {
		batch.Queue(s.trailing)
		s.trailing = ""
	}
	results := s.conn.SendBatch(ctx, batch)
	for _, query := range queued {
		if err := readResult(query, results); err != nil {
			_ = results.Close() // it would repeat err
			s.mu.Lock()
			defer s.mu.Unlock()
			s.failed = err
			return pgx.FailedBatchResults(&pgx.Batch{}, err)
		}
	}
	return results
}

func readResult(query *pgx.QueuedQuery, results pgx.BatchResults) error {
	if query.Fn != nil {
		return query.Fn(results)
	}
	_, err := results.Exec()
	return err
}

// IsConflict reports whether an SQLSTATE says that another transaction was in the way, so that running again may succeed.
func IsConflict(code string) bool {
	return code == pgerrcode.LockNotAvailable || code == pgerrcode.DeadlockDetected || code == pgerrcode.SerializationFailure
}
