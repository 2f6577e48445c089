package idempotency

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"

	"github.com/sekali/sekali/db/keydb"
)

// maxClaimRounds bounds a claim. A round is repeated only when the key's row went away in it.
const maxClaimRounds = 4

// minClaimWait keeps a moment's wait for some other lock from passing for a request in flight.
const minClaimWait = 50 * time.Millisecond

// keyRow is a committed key, with the database's time when it was read.
type keyRow keydb.FindKeysRow

func (k *keyRow) finished() bool { return k.ExpiresAt != nil }
func (k *keyRow) expired() bool  { return k.finished() && !k.ExpiresAt.After(k.Now) }

// match reports why req is not a retry of the request that claimed k.
func (k *keyRow) match(req Request) error {
	switch {
	case k.FingerprintVersion != fingerprintVersion:
		// Calling it a mismatch would send the client off to do it again under a new key.
		return fmt.Errorf("%w: a newer release stored this key", ErrUnavailable)
	case !bytes.Equal(k.Fingerprint, req.Fingerprint[:]):
		return ErrKeyReused
	}
	return nil
}

// replay answers req from the key that an earlier request claimed.
func (k *keyRow) replay(req Request) (Result, error) {
	if err := k.match(req); err != nil {
		return Result{}, err
	}
	if !k.finished() {
		return Result{}, ErrInFlight
	}
	answer := Answer{Status: int(*k.ResponseStatus), ContentType: k.ContentType, Location: k.Location, Body: k.Body}
	if k.Headers != "" {
		header, err := url.ParseQuery(k.Headers)
		if err != nil {
			return Result{}, fmt.Errorf("idempotency: read stored headers: %w", err)
		}
		answer.Header = header
	}
	return Result{Answer: answer, Replayed: true, RequestID: k.RequestID, ExpiresAt: *k.ExpiresAt}, nil
}

// find reads req's key with no transaction and no lock. It returns nil if the key is not in force.
func (e *Engine) find(ctx context.Context, req Request) (*keyRow, error) {
	found, err := e.findAll(ctx, req.Scope, req.Endpoint, []string{req.Key})
	return found[req.Key], classify(err)
}

func (e *Engine) findAll(ctx context.Context, scope, endpoint string, keys []string) (map[string]*keyRow, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), e.patience())
	defer cancel()
	return inForce(keydb.New(e.pool).FindKeys(ctx, keydb.FindKeysParams{TenantID: scope, Endpoint: endpoint, Keys: keys}))
}

// inForce returns the rows that have not expired, by key.
func inForce(rows []keydb.FindKeysRow, err error) (map[string]*keyRow, error) {
	found := make(map[string]*keyRow, len(rows))
	for i := range rows {
		if key := (*keyRow)(&rows[i]); !key.expired() {
			found[key.Key] = key
		}
	}
	return found, err
}

// arrive is the find with which a request starts. This is where overload turns it away, before it has
// done anything.
func (e *Engine) arrive(ctx context.Context, req Request) (*keyRow, error) {
	if e.gate.backedUp(req.Scope) {
		return nil, errOverloaded
	}
	leave, err := e.gate.takeSlot(ctx, queueID{scope: req.Scope, reads: true}, e.patience())
	if err != nil {
		return nil, err
	}
	defer leave()
	return e.find(ctx, req)
}

// look answers req from what has committed, or with ErrInFlight.
func (e *Engine) look(ctx context.Context, req Request) (Result, error) {
	key, err := e.find(ctx, req)
	switch {
	case err != nil:
		return Result{}, err
	case key == nil:
		return Result{}, ErrInFlight
	}
	return key.replay(req)
}

// claim makes req's key this transaction's, or returns the row of the request that won it.
//
// It takes two statements because a winner that has not committed is invisible. The INSERT waits for
// it, and only a later statement can see its row.
func (e *Engine) claim(ctx context.Context, tx *Tx, req Request) (winner *keyRow, err error) {
	q := keydb.New(tx)
	for range maxClaimRounds {
		claimed, err := q.ClaimKeys(ctx, e.keyParams([]keyed{{Request: req}}))
		if err != nil || len(claimed) > 0 {
			return nil, claimError(err)
		}
		winner, err := lockKey(ctx, tx, req)
		switch {
		case errors.Is(err, pgx.ErrNoRows): // the sweeper took it
		case err != nil:
			return nil, claimError(err)
		case !winner.expired():
			return winner, nil
		default:
			err := q.DeleteKey(ctx, keydb.DeleteKeyParams{TenantID: req.Scope, Endpoint: req.Endpoint, Key: req.Key})
			if err != nil {
				return nil, err
			}
		}
	}
	return nil, ErrInFlight
}

func lockKey(ctx context.Context, tx *Tx, req Request) (*keyRow, error) {
	row, err := keydb.New(tx).LockKey(ctx, keydb.LockKeyParams{TenantID: req.Scope, Endpoint: req.Endpoint, Key: req.Key})
	return (*keyRow)(&row), err
}

// claimError reports a wait for a key that ran out as ErrInFlight.
func claimError(err error) error {
	if code := sqlState(err); code == pgerrcode.LockNotAvailable || code == pgerrcode.QueryCanceled {
		return ErrInFlight
	}
	return err
}

// claimBy is claim for a transaction of its own, which waits for the winner until the deadline. The
// savepoint that follows the claim lets a refusal undo the handler's writes and keep the key.
func (e *Engine) claimBy(ctx context.Context, tx *Tx, req Request, deadline time.Time) (winner *keyRow, err error) {
	// On Citus lock_timeout stays on the coordinator, and statement_timeout is what ends the wait.
	wait := max(minClaimWait, time.Until(deadline))
	e.setTimeouts(ctx, tx, wait, wait+time.Second)
	if winner, err = e.claim(ctx, tx, req); err == nil && winner == nil {
		e.setTimeouts(ctx, tx, e.patience(), e.timeout)
		tx.queue(sqlSavepoint)
		err = tx.flush(ctx)
	}
	return winner, err
}

// keyed is a request with its answer, if it has one yet.
type keyed struct {
	Request
	answer Answer
}

// keyParams lays out requests of one scope and endpoint for ClaimKeys or StoreAnswers.
func (e *Engine) keyParams(keys []keyed) keydb.ClaimKeysParams {
	n := len(keys)
	p := keydb.ClaimKeysParams{
		TenantID: keys[0].Scope, Endpoint: keys[0].Endpoint, FingerprintVersion: fingerprintVersion, Retention: e.retention,
		Keys: make([]string, n), Fingerprints: make([][]byte, n), RequestIds: make([]string, n), Statuses: make([]int16, n),
		ContentTypes: make([]string, n), Locations: make([]string, n), Headers: make([]string, n), Bodies: make([][]byte, n),
	}
	for i := range keys {
		k := &keys[i]
		p.Keys[i], p.Fingerprints[i], p.RequestIds[i] = k.Key, k.Fingerprint[:], k.ID
		p.Statuses[i], p.ContentTypes[i], p.Locations[i] = int16(k.answer.Status), k.answer.ContentType, k.answer.Location //nolint:gosec // validated: below 500
		p.Headers[i], p.Bodies[i] = k.answer.encodedHeader(), k.answer.Body
		if p.Bodies[i] == nil {
			p.Bodies[i] = []byte{} // nil would be NULL
		}
	}
	return p
}

// store finishes keys that tx has claimed or locked, and returns when they expire.
func (e *Engine) store(ctx context.Context, tx *Tx, keys ...keyed) (expiresAt time.Time, err error) {
	for _, k := range keys {
		if err := k.answer.validate(); err != nil {
			return time.Time{}, err
		}
	}
	if tx.err == nil && tx.conn.PgConn().TxStatus() == 'I' {
		return time.Time{}, errors.New("idempotency: the handler ended the transaction")
	}
	p := e.keyParams(keys)
	rows, err := keydb.New(tx).StoreAnswers(ctx, keydb.StoreAnswersParams{
		TenantID: p.TenantID, Endpoint: p.Endpoint, FingerprintVersion: p.FingerprintVersion, Retention: p.Retention,
		Keys: p.Keys, Fingerprints: p.Fingerprints, RequestIds: p.RequestIds, Statuses: p.Statuses,
		ContentTypes: p.ContentTypes, Locations: p.Locations, Headers: p.Headers, Bodies: p.Bodies,
	})
	if err != nil {
		return time.Time{}, fmt.Errorf("idempotency: store the answer: %w", err)
	}
	return *rows[0].ExpiresAt, nil
}

// finish stores the answer to a key from claimBy, first undoing the handler's writes if it refuses.
func (e *Engine) finish(ctx context.Context, tx *Tx, req Request, answer Answer) (Result, error) {
	if answer.refusal() {
		tx.queued, tx.err = nil, nil
		if _, err := tx.Exec(ctx, sqlUndo); err != nil {
			return Result{}, err
		}
	}
	expiresAt, err := e.store(ctx, tx, keyed{req, answer})
	return Result{Answer: answer, RequestID: req.ID, ExpiresAt: expiresAt}, err
}
