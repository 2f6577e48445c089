package idempotency

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

var (
	errEndedByHandler = errors.New("idempotency: only the engine may commit or roll back its transaction")
	errBusy           = errors.New("idempotency: the transaction is in use by another goroutine, or by rows that were not closed")
)

// checkTransaction fails once the cursor of ForbidCommit has gone. It follows the handler's statements that
// share a round trip, since those after a ROLLBACK would otherwise commit by themselves.
const checkTransaction = "MOVE 0 IN sekali_forbid_commit"

// rollbackInScript finds a ROLLBACK with statements after it. Nothing can be sent between those, so the
// script is refused unsent.
var rollbackInScript = regexp.MustCompile(`(?im)(^|;)\s*(rollback|abort)(\s+(work|transaction|and|no|chain))*\s*;\s*\S`)

// session is the connection under a [Tx] and its savepoints. It lets one statement use the connection at
// a time, and none once the transaction has ended.
type session struct {
	conn                 *pgx.Conn
	timeout, lockTimeout time.Duration
	began                bool   // BEGIN has been queued, and COMMIT has not
	lookupPlans          bool   // PlanForLookups is in force
	largeObjects         pgx.Tx // made on first use
	trailing             string // is sent after the next statement, in its round trip
	answered             []*request

	mu         sync.Mutex
	busy       bool
	sentBegin  bool
	queued     []*pgx.QueuedQuery
	unchecked  bool // the handler has queued statements
	savepoints int
	// failed is the error of queued statements. It fails the later ones, since the queued ones may never
	// have been sent, and then PostgreSQL would let the rest commit.
	failed   error
	fatal    error // nothing more may run, and nothing may commit
	conflict error // the latest error that another try may not meet
}

// usable reports why tx cannot take a statement. tx.mu must be held.
func (tx *Tx) usable() error {
	for t := tx; t != nil; t = t.parent {
		if t.closed {
			return pgx.ErrTxClosed
		}
	}
	return cmp.Or(tx.fatal, tx.failed)
}

func (tx *Tx) queue(sql string, args ...any) error {
	tx.mu.Lock()
	defer tx.mu.Unlock()
	err := tx.usable()
	if err == nil {
		tx.queued = append(tx.queued, &pgx.QueuedQuery{SQL: sql, Arguments: args})
		tx.unchecked = tx.unchecked || tx.parent != nil // only the engine's own Tx has no parent
	}
	return err
}

// lock takes the connection for one statement, and returns those that were queued before it.
func (tx *Tx) lock() (queued []*pgx.QueuedQuery, err error) {
	tx.mu.Lock()
	defer tx.mu.Unlock()
	if err := tx.usable(); err != nil || tx.busy {
		return nil, cmp.Or(err, errBusy)
	}
	if tx.wasEnded() { // through Conn
		return nil, tx.fatal
	}
	if queued = tx.queued; tx.unchecked && tx.began {
		queued = append(queued, &pgx.QueuedQuery{SQL: checkTransaction})
	}
	tx.queued, tx.unchecked = nil, false
	tx.busy, tx.sentBegin = true, tx.began
	return queued, nil
}

// unlock gives the connection back after a statement, and returns the statement's error.
func (tx *Tx) unlock(err error) error {
	tx.mu.Lock()
	defer tx.mu.Unlock()
	tx.busy = false
	if isConflict(err) && !isFromNowait(err) {
		tx.conflict = err
	}
	if tx.wasEnded() {
		return tx.fatal
	}
	return err
}

// wasEnded stops the session if the handler has ended the transaction, since the next statement would
// commit by itself. tx.mu must be held.
func (tx *Tx) wasEnded() bool {
	if tx.sentBegin && tx.failed == nil && !tx.conn.IsClosed() && tx.conn.PgConn().TxStatus() == 'I' {
		tx.fatal = errEndedByHandler
	}
	return tx.fatal != nil
}

// sendAfter sends the queued statements and then last, in one round trip, and returns the results of last.
func (tx *Tx) sendAfter(ctx context.Context, queued []*pgx.QueuedQuery, last ...*pgx.QueuedQuery) pgx.BatchResults {
	if tx.trailing != "" {
		last, tx.trailing = append(last, &pgx.QueuedQuery{SQL: tx.trailing}), ""
	}
	results := tx.conn.SendBatch(ctx, &pgx.Batch{QueuedQueries: append(queued, last...)})
	for range queued {
		if _, err := results.Exec(); err != nil {
			_ = results.Close() // it would repeat err
			tx.mu.Lock()
			defer tx.mu.Unlock()
			tx.failed = err
			return pgx.FailedBatchResults(&pgx.Batch{}, err)
		}
	}
	return results
}

// lockAndFlush is lock for a statement that cannot share a round trip with the queued ones.
func (tx *Tx) lockAndFlush(ctx context.Context) error {
	queued, err := tx.lock()
	if len(queued) > 0 {
		if err = tx.sendAfter(ctx, queued).Close(); err != nil {
			return tx.unlock(err)
		}
	}
	return err
}

// lockFor is lock, or lockAndFlush if pgx cannot put the statement in a batch: it takes neither a
// script of several statements nor query options there.
func (tx *Tx) lockFor(ctx context.Context, sql string, args []any) (queued []*pgx.QueuedQuery, err error) {
	if len(args) == 0 && strings.Contains(sql, ";") || slices.ContainsFunc(args, isQueryOption) {
		if rollbackInScript.MatchString(sql) {
			tx.mu.Lock()
			tx.fatal = errEndedByHandler
			tx.mu.Unlock()
		}
		return nil, tx.lockAndFlush(ctx)
	}
	return tx.lock()
}

func isQueryOption(arg any) bool {
	switch arg.(type) {
	case pgx.QueryExecMode, pgx.QueryResultFormats, pgx.QueryResultFormatsByOID:
		return true
	}
	return false
}

// lend calls the caller's code with a Tx that stops working when fn returns.
func (tx *Tx) lend(ctx context.Context, fn func(context.Context, *Tx) error) (err error) {
	lent := &Tx{session: tx.session, parent: tx}
	ctx, cancel := context.WithTimeout(ctx, tx.timeout)
	defer cancel()
	defer func() { // also when fn panics
		tx.mu.Lock()
		defer tx.mu.Unlock()
		if lent.closed = true; tx.busy {
			tx.fatal = errBusy
		}
		if err = cmp.Or(tx.fatal, err); ctx.Err() != nil {
			err = errors.Join(ErrTimeout, err)
		}
	}()
	return fn(ctx, lent)
}

// classifyError marks an error as one to retry if the connection or the database is its cause.
func (tx *Tx) classifyError(err error) error {
	tx.mu.Lock()
	defer tx.mu.Unlock()
	if err == nil || tx.busy {
		return err
	}
	if tx.conflict != nil && tx.fatal == nil && !isConflict(err) && !errors.Is(err, ErrInFlight) && !errors.Is(err, ErrOutcomeUnknown) {
		err = errors.Join(tx.conflict, err) // the handler hid it, in an error or an answer of its own
	}
	if sqlState(err) == pgerrcode.ReadOnlySQLTransaction {
		_ = tx.conn.PgConn().Close(context.Background()) // a failover left it on a standby; a new one will find the primary
	}
	if tx.conn.IsClosed() || IsUnavailable(err) {
		return unavailable(err)
	}
	return err
}

// close rolls back whatever is open, and returns the connection to the pool.
func (tx *Tx) close(conn *pgxpool.Conn) {
	tx.mu.Lock()
	defer tx.mu.Unlock()
	if tx.closed = true; tx.busy { // only its socket can be closed from this goroutine
		_ = conn.Hijack().PgConn().Conn().Close()
		return
	}
	defer conn.Release() // the pool drops a connection that is still in a transaction
	if tx.largeObjects == nil && tx.conn.PgConn().TxStatus() == 'I' {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), tx.timeout/2)
	defer cancel()
	if tx.largeObjects != nil {
		_ = tx.largeObjects.Rollback(ctx)
	} else {
		_, _ = conn.Exec(ctx, "ROLLBACK")
	}
}
