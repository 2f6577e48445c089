package idempotency

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgerrcode"

	"github.com/sekali/sekali/db/keydb"
)

// abandonCommitAfter is when a connection whose COMMIT is still unanswered is closed.
const abandonCommitAfter = 30 * time.Second

// Transact runs fn in a transaction that claims no key, for work that is safe to
// repeat by nature. It has the same timeouts, retries, fairness between scopes and
// errors as [Engine.Do]. An error from fn rolls it back.
func (e *Engine) Transact(ctx context.Context, scope string, fn func(context.Context, *Tx) error) error {
	return e.transact(ctx, e.newJob(scope, ""), fn)
}

func (e *Engine) transact(ctx context.Context, j job, fn func(context.Context, *Tx) error) error {
	return e.retry(ctx, j, func() error {
		return e.withConnection(ctx, j, func(ctx context.Context, tx *Tx) error {
			e.begin(ctx, tx, j.scope)
			return tx.lend(ctx, fn)
		})
	})
}

// withConnection runs fn once j is admitted, and commits the transaction if fn began one. Once it has a
// connection it outlives ctx: finishing the work of a client that left is cheaper than breaking the
// connection, and the client's retry replays it.
func (e *Engine) withConnection(ctx context.Context, j job, fn func(context.Context, *Tx) error) error {
	endWait := e.config.Observer.startWait(ctx, "a connection")
	lockTimeout, leave, err := e.admit(ctx, j)
	if err != nil {
		endWait()
		return err
	}
	// Other code may have emptied the pool. Work that may wait longer for a lock waits as long for this.
	connecting, cancel := context.WithTimeout(ctx, max(e.waitTimeout(), time.Until(j.lockBy)))
	conn, err := e.pool.Acquire(connecting)
	endWait()
	if cancel(); err != nil {
		leave()
		return unavailable(err)
	}
	tx := &Tx{session: &session{conn: conn.Conn(), timeout: e.config.Timeout, lockTimeout: lockTimeout}}
	committing := false
	release := func() {
		defer leave()
		tx.close(conn)
	}
	defer func() { // also when fn panics
		if !committing {
			release()
		}
	}()

	// The extra second lets the database's own timeouts, which keep the connection, fire first.
	ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), lockTimeout+e.config.Timeout+time.Second)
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
	var answers keydb.ClaimKeysParams
	if len(tx.answered) > 0 {
		answers = e.keyParams(tx.answered, func(r *request) Answer { return r.result.Answer })
	}
	if j.committing != nil {
		j.committing()
	}

	// The wait for COMMIT's reply may end, but COMMIT is never cancelled. One that is cancelled while it waits
	// for a synchronous standby becomes visible, and so could be replayed, though a failover can still lose it.
	committing = true
	replied := make(chan error, 1)
	var expiresAt time.Time
	go func() {
		err := commit(ctx, tx, keydb.StoreAnswersParams(answers), &expiresAt)
		release()
		replied <- err
	}()
	select {
	case err = <-replied:
	case <-time.After(e.waitTimeout() + time.Second):
		return ErrOutcomeUnknown
	}
	for _, r := range tx.answered {
		r.result.ExpiresAt = expiresAt
	}
	if err == nil && j.group != "" {
		e.noteGroupTime(time.Since(start))
	}
	return err
}

// begin queues the statements that start a transaction, to be sent with its first query. The level is
// explicit so that the database's default does not matter.
func (e *Engine) begin(ctx context.Context, tx *Tx, scope string) {
	tx.began = true
	_ = tx.queue("BEGIN ISOLATION LEVEL " + string(e.config.Isolation)) // a queued statement reports its error later
	q := keydb.New(tx.Pipeline())
	_ = q.ConfigureTransaction(ctx, keydb.ConfigureTransactionParams{TenantID: scope, TimeoutMs: e.config.Timeout.Milliseconds()})
	_ = q.ForbidCommit(ctx)
	tx.setLockTimeout(tx.lockTimeout)
	if e.config.PlanForLookups {
		tx.planForLookups(ctx)
	}
}

// setLockTimeout uses SET LOCAL, which takes no parameter, because Citus passes only that on to its workers.
func (tx *Tx) setLockTimeout(d time.Duration) {
	_ = tx.queue(fmt.Sprint("SET LOCAL lock_timeout = ", d.Milliseconds()))
}

// commit sends the queued statements, the answers if there are any, and COMMIT, in one round trip.
func commit(ctx context.Context, tx *Tx, answers keydb.StoreAnswersParams, expiresAt *time.Time) (err error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), abandonCommitAfter)
	defer cancel()
	// pgx sends a cancel request whenever it abandons a connection, and has no option against it. The
	// server ignores one that has the wrong secret, so the secret is blanked until COMMIT has a reply.
	secret := tx.conn.PgConn().SecretKey()
	saved := slices.Clone(secret)
	clear(secret)

	// This stops the rest if the transaction has failed, or is no longer the one of the claim.
	_ = keydb.New(tx.Pipeline()).AllowCommit(ctx)
	tx.began = false // so that the end of the transaction is not taken for the handler's doing
	var stored []keydb.StoreAnswersRow
	if len(answers.Keys) == 0 {
		_, err = tx.Exec(ctx, "COMMIT")
	} else {
		tx.trailing = "COMMIT"
		stored, err = keydb.New(tx).StoreAnswers(ctx, answers)
	}
	switch {
	case tx.conn.IsClosed():
		return errors.Join(ErrOutcomeUnknown, err)
	case pgerrcode.IsConnectionException(sqlState(err)): // from Citus or a pooler
		err = errors.Join(ErrOutcomeUnknown, err)
	case err == nil && len(stored) > 0:
		*expiresAt = *stored[0].ExpiresAt
	}
	copy(secret, saved)
	return tx.classifyError(err)
}
