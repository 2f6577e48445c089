package idempotency

import (
	"context"
	"errors"
	"net/url"
	"slices"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"

	"github.com/sekali/sekali/db/idempotency/internal/enginedb"
)

// claim is what the database has said of a request's key.
type claim struct {
	keyID
	won bool
	// Result is a replay's. For a winner it has the expected answer, if that was stored with the claim.
	Result
	// err is why the request has neither won nor been replayed.
	err error
	// mustFinish is set once the expected answer has been retracted.
	mustFinish bool
}

// newClaim reads a verdict of idempotency.claim.
func newClaim(req *Request, row enginedb.ClaimRow) *claim {
	c := &claim{keyID: req.keyID()}
	switch row.Verdict {
	case "won":
		c.won, c.RequestID = true, req.ID
		if !row.ExpiresAt.IsZero() {
			c.Answer, c.ExpiresAt = req.Expected, row.ExpiresAt
		}
	case "replay":
		c.Result = replayOf(row)
	case "mismatch":
		c.err = ErrKeyReused
	case "cancelled":
		c.err = ErrKeyCancelled
	default:
		c.err = ErrInFlight
	}
	return c
}

func replayOf(row enginedb.ClaimRow) Result {
	header, _ := url.ParseQuery(row.Headers) // the engine encoded it
	answer := Answer{Status: int(row.Status), ContentType: row.ContentType, Location: row.Location, Header: header, Body: row.Body}
	return Result{Answer: answer, Replayed: true, RequestID: row.RequestID, ExpiresAt: row.ExpiresAt}
}

// claim sets the transaction's timeouts, and claims a request's key. It waits for a first attempt that has not committed.
func (tx *transaction) claim(ctx context.Context, req *Request) (*claim, error) {
	if req.Expected.Status != 0 {
		_ = tx.queries.ConfigureTransaction(ctx, tx.timeouts)
		claims, err := tx.claimAll(ctx, tx.queries, []*Request{req})
		if err != nil {
			return nil, err
		}
		return claims[0], nil
	}
	return claimOne(ctx, tx.queries, req, tx.timeouts)
}

func claimOne(ctx context.Context, q *enginedb.Queries, req *Request, t timeouts) (*claim, error) {
	row, err := q.Claim(ctx, enginedb.ClaimParams{
		Scope: req.Scope, Endpoint: req.Endpoint, Key: req.Key, Fingerprint: req.Fingerprint[:], RequestID: req.ID, TimeoutMs: t.TimeoutMs, LockWaitMs: t.LockWaitMs,
	})
	return newClaim(req, row), explainClaim(err)
}

// claimsOf returns the arguments that claim the keys of requests for one endpoint, and store their expected answers.
func (f *front) claimsOf(requests []*Request) Claims {
	n := len(requests)
	p := Claims{
		Scope: commonScope(requests), Endpoint: requests[0].Endpoint, Retention: f.config.Retention,
		Keys: make([]string, n), Fingerprints: make([][]byte, n), RequestIds: make([]string, n), Statuses: make([]int32, n),
		ContentTypes: make([]string, n), Locations: make([]string, n), Headers: make([]string, n), Bodies: make([][]byte, n),
	}
	for i, r := range requests {
		p.Keys[i], p.Fingerprints[i], p.RequestIds[i] = r.Key, r.Fingerprint[:], r.ID
		if p.Scope == "" {
			p.Scopes = append(p.Scopes, r.Scope)
		}
		a := r.Expected
		p.Statuses[i], p.ContentTypes[i], p.Locations[i], p.Headers[i], p.Bodies[i] = a.storedStatus(), a.ContentType, a.Location, url.Values(a.Header).Encode(), a.Body
	}
	return p
}

// claimAll claims the keys of requests for one endpoint with one statement.
func (tx *transaction) claimAll(ctx context.Context, q *enginedb.Queries, requests []*Request) ([]*claim, error) {
	rows, err := q.ClaimAll(ctx, enginedb.ClaimAllParams(tx.engine.claimsOf(requests)))
	if err != nil {
		return nil, explainClaim(err)
	}
	claims := make([]*claim, len(requests))
	for i, r := range requests {
		claims[i] = newClaim(r, enginedb.ClaimRow(rows[i]))
	}
	// PostgreSQL would let a key that has its answer commit, so that is taken back before a handler could commit it.
	tx.BeforeUnchecked = func() {
		for _, c := range claims {
			if c.won {
				tx.retract(ctx, c)
			}
		}
	}
	return claims, nil
}

func explainClaim(err error) error {
	switch sqlState(err) {
	case pgerrcode.LockNotAvailable:
		return errKeyLocked
	case pgerrcode.SerializationFailure: // the first attempt committed after our snapshot
		return errors.Join(ErrInFlight, err)
	}
	return err
}

// finish gives a key that the transaction has won its answer. If the answer is [Busy], it frees the key instead.
func (tx *transaction) finish(ctx context.Context, c *claim, answer Answer) error {
	if answer.busyRow != "" {
		c.won, c.err = false, busyError{answer.busyRow}
		return tx.queries.FreeKey(ctx, enginedb.FreeKeyParams{Scope: c.scope, Endpoint: c.endpoint, Key: c.key, ExpiresAt: c.ExpiresAt})
	}
	if c.Stored() && !c.mustFinish && c.equal(answer) {
		return nil
	}
	tx.retract(ctx, c)
	c.Answer = answer
	return tx.store(storedAnswer{keyID: c.keyID, Result: &c.Result})
}

// retract takes back the answer that was stored with a claim, if there is one.
func (tx *transaction) retract(ctx context.Context, c *claim) {
	c.mustFinish = true
	if c.Stored() {
		_ = tx.queries.RetractAnswer(ctx, enginedb.RetractAnswerParams{Scope: c.scope, Endpoint: c.endpoint, Key: c.key, ExpiresAt: c.ExpiresAt})
	}
}

// lookUp returns the verdict on a request's key without claiming it or waiting for it. A key that has not
// committed, or has expired, counts as in flight.
func (e *Engine) lookUp(ctx context.Context, req *Request) (_ *claim, key enginedb.LookUpRow, err error) {
	ctx, tx, err := e.begin(ctx, turn{gate: e.requests, scope: req.Scope})
	if err != nil {
		return nil, key, err
	}
	defer tx.end(&err)
	key, err = tx.queries.LookUp(ctx, enginedb.LookUpParams{Scope: req.Scope, Endpoint: req.Endpoint, Key: req.Key, Fingerprint: req.Fingerprint[:]})
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return nil, key, err
	}
	return newClaim(req, enginedb.ClaimRow{
		Verdict: key.Verdict, Status: key.Status, ContentType: key.ContentType, Location: key.Location,
		Headers: key.Headers, Body: key.Body, RequestID: key.RequestID, ExpiresAt: key.ExpiresAt,
	}), key, nil
}

// replay returns a request's stored answer, or the error of its verdict. It never runs the request.
func (e *Engine) replay(ctx context.Context, req *Request) (Result, error) {
	c, _, err := e.lookUp(ctx, req)
	if err != nil {
		return Result{}, err
	}
	return c.Result, c.err
}

// commonScope returns the scope that all the requests have, or else "".
func commonScope(requests []*Request) string {
	if slices.ContainsFunc(requests, func(r *Request) bool { return r.Scope != requests[0].Scope }) {
		return ""
	}
	return requests[0].Scope
}
