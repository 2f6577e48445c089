package idempotency

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgerrcode"

	"github.com/sekali/sekali/db/keydb"
)

// abandonCommitAfter is when a connection whose COMMIT is still unanswered is closed.
const abandonCommitAfter = 30 * time.Second

// store has the commit write r's answer, unless that went in with the claim. tx has claimed or locked r's key.
func (tx *Tx) store(r *request) {
	if !r.result.Stored() || !r.result.equal(r.Expected) {
		tx.answered = append(tx.answered, r)
	}
}

// awaitCommit commits tx with its answers, and calls release once that has a reply. Its own wait may end sooner,
// but COMMIT is never cancelled. One that is cancelled while it waits for a synchronous standby becomes
// visible, and so could be replayed, though a failover can still lose it.
func (e *Engine) awaitCommit(ctx context.Context, tx *Tx, release func()) error {
	var answers keydb.ClaimKeysParams
	if len(tx.answered) > 0 {
		answers = e.keyParams(tx.answered, func(r *request) Answer { return r.result.Answer })
	}
	var expiresAt time.Time
	replied := make(chan error, 1)
	go func() {
		var err error
		expiresAt, err = commit(ctx, tx, keydb.StoreAnswersParams(answers))
		release()
		replied <- err
	}()
	select {
	case err := <-replied:
		for _, r := range tx.answered {
			r.result.ExpiresAt = expiresAt
		}
		return err
	case <-time.After(e.waitTimeout() + time.Second):
		return ErrOutcomeUnknown
	}
}

// commit sends the queued statements, the answers if there are any, and COMMIT, in one round trip.
func commit(ctx context.Context, tx *Tx, answers keydb.StoreAnswersParams) (expiresAt time.Time, err error) {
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
		return expiresAt, errors.Join(ErrOutcomeUnknown, err)
	case pgerrcode.IsConnectionException(sqlState(err)): // from Citus or a pooler
		err = errors.Join(ErrOutcomeUnknown, err)
	case err == nil && len(stored) > 0:
		expiresAt = *stored[0].ExpiresAt
	}
	copy(secret, saved)
	return expiresAt, tx.classifyError(err)
}
