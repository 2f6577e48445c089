package idempotency

import (
	"context"
	"errors"
	"net/url"
	"time"

	"github.com/jackc/pgerrcode"

	"github.com/sekali/sekali/db/idempotency/internal/enginedb"
	"github.com/sekali/sekali/db/idempotency/internal/pipe"
)

// timeoutMargin lets the database's own timeouts, which keep the connection, fire before a context's.
const timeoutMargin = 2 * time.Second

// Tx is the transaction that holds a request's key. It is a pgx.Tx, so sqlc's
// WithTx, River's InsertTx and pgx.BeginFunc take it. Its Begin makes a savepoint,
// its Pipeline sends a write with no round trip of its own, and its Together does that for a read.
//
// The engine ends it. A handler that tries to, with a method or with SQL, fails its
// request: nothing commits, and the key can be used again. Once the handler has
// returned, every method fails with pgx.ErrTxClosed.
type Tx = pipe.Tx

// Pipeline is a [Tx] whose Exec queues its statement, to be sent with the transaction's next one.
type Pipeline = pipe.Pipeline

// transaction is the engine's side of a [Tx].
type transaction struct {
	*pipe.Session
	engine   *Engine
	queries  *enginedb.Queries // queues the statements that return nothing; they report their errors later
	timeouts timeouts
	answers  []storedAnswer // go with the commit
	release  func()
}

// storedAnswer is an answer for a key that the transaction has won, or has locked for an intent.
type storedAnswer struct {
	keyID
	intent string
	*Result
}

func (a storedAnswer) params(retention time.Duration) enginedb.FinishParams {
	return enginedb.FinishParams{
		Scope: a.scope, Endpoint: a.endpoint, Key: a.key, Intent: a.intent, Retention: retention,
		Status: a.storedStatus(), ContentType: a.ContentType, Location: a.Location, Headers: url.Values(a.Header).Encode(), Body: a.Body,
	}
}

// begin waits for a turn, and queues the statements that start a transaction. The context that it returns outlives
// ctx: finishing the work of a client that left is cheaper than breaking the connection, and its retry replays it.
func (e *Engine) begin(ctx context.Context, t turn) (context.Context, *transaction, error) {
	ctx, tx, err := e.beginForClaim(ctx, t)
	if err == nil {
		_ = tx.queries.ConfigureTransaction(ctx, tx.timeouts)
	}
	return ctx, tx, err
}

// beginForClaim is begin for a transaction that starts with claim, which sets its timeouts.
func (e *Engine) beginForClaim(ctx context.Context, t turn) (context.Context, *transaction, error) {
	conn, leave, err := e.connect(ctx, t)
	if err != nil {
		return nil, nil, err
	}
	lockWait := shortLockWait
	if t.waitsLong {
		lockWait = longLockWait
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), e.config.Timeout+timeoutMargin)
	session := pipe.Begin(conn, e.config.Isolation)
	tx := &transaction{Session: session, engine: e, queries: enginedb.New(session.DB()), timeouts: e.timeouts(t.scope, lockWait), release: func() {
		session.Close(e.waitTimeout())
		leave()
		cancel()
	}}
	if e.config.PlanForLookups {
		_ = tx.queries.PlanForLookups(ctx)
	}
	return ctx, tx, nil
}

type timeouts = enginedb.ConfigureTransactionParams

func (f *front) timeouts(scope string, lockWait time.Duration) timeouts {
	return timeouts{Scope: scope, TimeoutMs: f.config.Timeout.Milliseconds(), LockWaitMs: min(lockWait, f.waitTimeout()).Milliseconds()}
}

// lendWithTimeout calls the caller's code, for at most [Config.Timeout].
func (tx *transaction) lendWithTimeout(ctx context.Context, fn func(context.Context, *Tx) error) error {
	return tx.engine.withTimeout(ctx, func(ctx context.Context) error { return tx.Lend(ctx, fn) })
}

func (f *front) withTimeout(ctx context.Context, fn func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, f.config.Timeout)
	defer cancel()
	err := fn(ctx)
	if deadline, _ := ctx.Deadline(); time.Now().After(deadline) {
		return errors.Join(ErrTimeout, err)
	}
	return err
}

// store has the commit write an answer, and sets its ExpiresAt.
func (tx *transaction) store(answer storedAnswer) error {
	tx.answers = append(tx.answers, answer)
	return answer.validate()
}

// commit sends the queued statements, the answers and COMMIT in one round trip.
func (tx *transaction) commit(ctx context.Context) error {
	var expiresAt time.Time
	if err := tx.commitWith(ctx, tx.finishQuery(&expiresAt)); err != nil {
		return err
	}
	for _, answer := range tx.answers {
		answer.ExpiresAt = expiresAt
	}
	return nil
}

// commitWith is [pipe.Session.Commit]. It may stop waiting, but it never cancels the COMMIT. The pool then counts the
// connection as in use until the server has closed it, for up to 15 seconds.
func (tx *transaction) commitWith(ctx context.Context, last func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), tx.engine.commitTimeout())
	defer cancel()
	err := tx.Commit(ctx, last)
	if err != nil && tx.mayHaveCommitted(err) {
		return errors.Join(ErrOutcomeUnknown, err)
	}
	return err
}

// mayHaveCommitted reports whether the error of a COMMIT leaves its outcome open.
func (tx *transaction) mayHaveCommitted(err error) bool {
	state := sqlState(err)
	if pgerrcode.IsConnectionException(state) || state == pgerrcode.InternalError { // Citus or a pooler has lost the server's reply
		return true
	}
	return tx.IsBroken() && state != pgerrcode.ReadOnlySQLTransaction
}

// finishQuery returns the query that stores the transaction's answers, or nil if it has none.
func (tx *transaction) finishQuery(expiresAt *time.Time) func(context.Context) error {
	retention := tx.engine.config.Retention
	switch len(tx.answers) {
	case 0:
		return nil
	case 1:
		one := tx.answers[0].params(retention)
		return func(ctx context.Context) (err error) { *expiresAt, err = tx.queries.Finish(ctx, one); return err }
	}
	all := enginedb.FinishAllParams{Endpoint: tx.answers[0].endpoint, Retention: retention}
	for _, a := range tx.answers {
		all.Scopes, all.Keys, all.Intents = append(all.Scopes, a.scope), append(all.Keys, a.key), append(all.Intents, a.intent)
		all.Statuses, all.ContentTypes, all.Locations = append(all.Statuses, a.storedStatus()), append(all.ContentTypes, a.ContentType), append(all.Locations, a.Location)
		all.Headers, all.Bodies = append(all.Headers, url.Values(a.Header).Encode()), append(all.Bodies, a.Body)
	}
	return func(ctx context.Context) (err error) { *expiresAt, err = tx.queries.FinishAll(ctx, all); return err }
}

// end is deferred after begin. It rolls back a transaction that was not committed, and classifies its error.
func (tx *transaction) end(err *error) {
	*err = tx.classify(*err)
	tx.release()
}

// classify marks an error as one to retry if the connection or the database is its cause.
func (tx *transaction) classify(err error) error {
	if err == nil || errors.Is(err, ErrInFlight) || errors.Is(err, ErrOutcomeUnknown) {
		return err
	}
	if conflict := tx.Conflict(); conflict != nil && !isConflict(err) {
		err = errors.Join(conflict, err) // the handler hid it in an error of its own
	}
	if tx.IsBroken() || IsUnavailable(err) {
		return unavailable(err)
	}
	return err
}

// Transact runs fn in a transaction that claims no key, for work that is safe to
// repeat by nature. It has the same timeouts, retries, fairness between scopes and
// errors as [Engine.Do]. An error from fn rolls it back.
func (e *Engine) Transact(ctx context.Context, scope string, fn func(context.Context, *Tx) error) error {
	return e.retry(ctx, e.deadlines(), func(waitsLong bool) error {
		return e.transact(ctx, turn{gate: e.requests, scope: scope, waitsLong: waitsLong}, func(ctx context.Context, tx *transaction) error {
			return tx.lendWithTimeout(ctx, fn)
		})
	})
}

// transact runs fn in one transaction, and commits unless it fails.
func (e *Engine) transact(ctx context.Context, t turn, fn func(context.Context, *transaction) error) (err error) {
	ctx, tx, err := e.begin(ctx, t)
	if err != nil {
		return err
	}
	defer tx.end(&err)
	if err := fn(ctx, tx); err != nil {
		return err
	}
	return tx.commit(ctx)
}
