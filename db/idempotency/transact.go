package idempotency

import (
	"context"
	"fmt"
	"time"

	"github.com/sekali/sekali/db/keydb"
)

// Transact runs fn in a transaction that claims no key, for work that is safe to
// repeat by nature. It has the same timeouts, retries, fairness between scopes and
// errors as [Engine.Do]. An error from fn rolls it back.
func (e *Engine) Transact(ctx context.Context, scope string, fn func(context.Context, *Tx) error) error {
	return e.transact(ctx, e.newJob(scope, ""), fn)
}

func (e *Engine) transact(ctx context.Context, j job, fn func(context.Context, *Tx) error) error {
	return e.retry(ctx, j, func() error {
		return e.withConnection(ctx, j, func(ctx context.Context, tx *Tx) error {
			e.begin(ctx, tx, j)
			return tx.lend(ctx, fn)
		})
	})
}

// withConnection runs fn once j is admitted, and commits the transaction if fn began one. Once it has a
// connection it outlives ctx: finishing the work of a client that left is cheaper than breaking the
// connection, and the client's retry replays it.
func (e *Engine) withConnection(ctx context.Context, j job, fn func(context.Context, *Tx) error) error {
	tx, release, err := e.connect(ctx, j)
	if err != nil {
		return err
	}
	committing := false
	defer func() { // also when fn panics
		if !committing {
			release()
		}
	}()
	// The extra second lets the database's own timeouts, which keep the connection, fire first.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), tx.lockTimeout+e.config.Timeout+time.Second)
	defer cancel()
	start := time.Now()
	if err := fn(ctx, tx); err != nil || !tx.began {
		return tx.classifyError(err)
	}
	for _, r := range tx.answered {
		if err := r.result.validate(); err != nil {
			return err
		}
	}
	if j.committing != nil {
		j.committing()
	}
	committing = true
	if err = e.awaitCommit(ctx, tx, release); err == nil && j.group != "" {
		e.noteGroupTime(time.Since(start))
	}
	return err
}

// connect waits until j is admitted and has a connection.
func (e *Engine) connect(ctx context.Context, j job) (tx *Tx, release func(), err error) {
	defer e.config.Observer.startWait(ctx, "a connection")()
	lockTimeout, leave, err := e.admit(ctx, j)
	if err != nil {
		return nil, nil, err
	}
	// Other code may have emptied the pool. Work that may wait longer for a lock waits as long for this.
	ctx, cancel := context.WithTimeout(ctx, max(e.waitTimeout(), time.Until(j.lockBy)))
	defer cancel()
	conn, err := e.pool.Acquire(ctx)
	if err != nil {
		leave()
		return nil, nil, unavailable(err)
	}
	tx = &Tx{session: &session{conn: conn.Conn(), timeout: e.config.Timeout, lockTimeout: lockTimeout}}
	return tx, func() { defer leave(); tx.close(conn) }, nil
}

// begin queues the statements that start a transaction, to be sent with its first query. The level is
// explicit so that the database's default does not matter.
func (e *Engine) begin(ctx context.Context, tx *Tx, j job) {
	tx.began = true
	_ = tx.queue("BEGIN ISOLATION LEVEL " + string(e.config.Isolation)) // a queued statement reports its error later
	q := keydb.New(tx.Pipeline())
	_ = q.ConfigureTransaction(ctx, keydb.ConfigureTransactionParams{TenantID: j.scope, TimeoutMs: e.config.Timeout.Milliseconds()})
	_ = q.ForbidCommit(ctx)
	tx.setLockTimeout(tx.lockTimeout)
	if e.config.PlanForLookups || j.group != "" {
		tx.planForLookups(ctx)
	}
}

// setLockTimeout uses SET LOCAL, which takes no parameter, because Citus passes only that on to its workers.
func (tx *Tx) setLockTimeout(d time.Duration) {
	_ = tx.queue(fmt.Sprint("SET LOCAL lock_timeout = ", d.Milliseconds()))
}
