package idempotency

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"

	"github.com/jackc/pgerrcode"

	"github.com/sekali/sekali/db/keydb"
)

// verdict is what the database says of a request's key. ClaimKeys and FindKeys explain each one.
type verdict string

const (
	undecided verdict = ""
	won       verdict = "won"
	replay    verdict = "replay"
	mismatch  verdict = "mismatch"
	inFlight  verdict = "in_flight"
	unsettled verdict = "unsettled"
	due       verdict = "due"
	expired   verdict = "expired"
	newer     verdict = "newer"
	// held is the only one from elsewhere: [Grouping.Held] says that the request would wait for a row.
	held verdict = "held"
)

// err returns what the caller is told of a verdict, or nil if the request has a result.
func (v verdict) err() error {
	switch v {
	case won, replay:
		return nil
	case mismatch:
		return ErrKeyReused
	case held:
		return errRowLocked
	case newer: // calling it a mismatch would send the client off to do it again under a new key
		return fmt.Errorf("%w: a newer release stored this key", ErrUnavailable)
	default:
		return ErrInFlight
	}
}

// batch is requests of one endpoint that share a transaction. A lone request is a batch of one.
type batch struct {
	job
	requests []*request
	// lookUpFirst spends a round trip on finding replays before the transaction begins. Replays come in storms, and
	// need no transaction, so a read-only database can give them. Without it the claim finds them, and writes no WAL either.
	lookUpFirst bool
	// savepoint makes handlerSavepoint in the round trip of the claim.
	savepoint bool
	// beforeClaim is optional. It runs first in the transaction, and may give requests their verdicts.
	beforeClaim func(context.Context, *Tx) error
	// handle makes the effects of the requests that won their keys, and stores their answers.
	handle func(context.Context, *Tx) error
}

// run is the one path from a key to its effect. It leaves each request's verdict and result in it.
// After an error, those of the requests that won their keys no longer hold.
func (e *Engine) run(ctx context.Context, b batch) error {
	for _, r := range b.requests {
		r.verdict, r.result = undecided, Result{}
	}
	err := e.withConnection(ctx, b.job, func(ctx context.Context, tx *Tx) (err error) {
		if b.lookUpFirst && !b.essential {
			err = lookUp(ctx, tx, b.requests...)
		}
		if err != nil || len(withVerdict(b.requests, undecided)) == 0 {
			return err
		}
		e.begin(ctx, tx, b.job)
		if b.beforeClaim != nil {
			err = b.beforeClaim(ctx, tx)
		}
		if requests := withVerdict(b.requests, undecided); err == nil && len(requests) > 0 {
			err = e.claim(ctx, tx, b, requests)
		}
		if err != nil || len(withVerdict(b.requests, won)) == 0 {
			return err
		}
		return b.handle(ctx, tx)
	})
	if !b.essential {
		e.expectNew.Store(b.requests[len(b.requests)-1].verdict == won)
	}
	for _, r := range b.requests {
		r.claimed = r.claimed || (err == nil && r.verdict == won && !b.essential)
	}
	return err
}

// runAlone runs b for one request.
func (e *Engine) runAlone(ctx context.Context, r *request, b batch) error {
	b.job, b.requests = r.job, []*request{r}
	if r.essential { // what an outside call learned is recorded whatever is wrong with the request
		return e.run(ctx, b)
	}
	firstTry := !r.tried // later ones wait like new requests, or those for a locked row would crowd out the rest
	b.continues, b.lookUpFirst, r.tried = r.Continues && firstTry, !e.expectNew.Load(), true
	// A replay need not wait its turn at a row that it will not lock. And overload refuses a request
	// here, before it has waited for the row or kept others from it.
	if r.lookUpOnly || e.wouldWaitWithRow(r.job) {
		if err := e.lookUpAlone(ctx, r, b.continues); err != nil || r.lookUpOnly || r.verdict != undecided {
			return cmp.Or(err, r.verdict.err())
		}
		b.continues, b.lookUpFirst = firstTry, false
	}
	// An invalid request claims its key too, since only the claim waits for a first attempt that has not committed.
	if r.Invalid != nil {
		b.handle = func(context.Context, *Tx) error { return r.Invalid }
	}
	err := e.run(ctx, b)
	return cmp.Or(err, r.verdict.err())
}

// lookUpAlone is lookUp for one request, on a connection of its own.
func (e *Engine) lookUpAlone(ctx context.Context, r *request, continues bool) error {
	r.verdict = undecided
	return e.withConnection(ctx, job{scope: r.scope, continues: continues}, func(ctx context.Context, tx *Tx) error { return lookUp(ctx, tx, r) })
}

// claim gives every request a verdict. It takes two statements because a first attempt that has not
// committed is invisible: the INSERT waits for it, and only a later statement can see its row.
func (e *Engine) claim(ctx context.Context, tx *Tx, b batch, requests []*request) error {
	if b.essential { // it records an outside call, so its keys were claimed before
		for _, r := range requests {
			r.verdict = won
		}
		return nil
	}
	if b.savepoint {
		tx.trailing = "SAVEPOINT " + handlerSavepoint
	}
	if e.config.Wait < tx.lockTimeout {
		defer tx.setLockTimeout(tx.lockTimeout)
		tx.setLockTimeout(max(e.config.Wait, briefLockTimeout))
	}
	rows, err := keydb.New(tx).ClaimKeys(ctx, e.keyParams(requests, func(r *request) Answer { return r.Expected }))
	switch {
	case sqlState(err) == pgerrcode.LockNotAvailable:
		return ErrInFlight
	case sqlState(err) == pgerrcode.SerializationFailure: // the first attempt committed after our snapshot
		return errors.Join(ErrInFlight, err)
	case err != nil:
		return err
	}
	byKey := indexByKey(requests)
	for _, row := range rows {
		r := byKey[keyID{row.TenantID, row.Key}]
		r.verdict, r.result = won, Result{RequestID: r.ID}
		if row.ExpiresAt != nil {
			r.result.ExpiresAt = *row.ExpiresAt
		}
	}
	return lookUp(ctx, tx, withVerdict(requests, undecided)...)
}

// lookUp gives a verdict to the requests whose keys have committed and are in force.
func lookUp(ctx context.Context, tx *Tx, requests ...*request) error {
	if len(requests) == 0 {
		return nil
	}
	params := keydb.FindKeysParams{Endpoint: requests[0].Endpoint, FingerprintVersion: fingerprintVersion}
	params.TenantID, params.TenantIds, params.Keys = keyColumns(requests)
	for _, r := range requests {
		params.Fingerprints = append(params.Fingerprints, r.Fingerprint[:])
	}
	if !tx.began {
		tx.planForLookups(ctx)
	}
	rows, err := keydb.New(tx).FindKeys(ctx, params)
	byKey := indexByKey(requests)
	for _, row := range rows {
		r := byKey[keyID{row.TenantID, row.Key}]
		switch r.verdict = verdict(row.Verdict); r.verdict {
		case expired:
			r.verdict = undecided
		case unsettled, due:
			r.intent = *row.Intent
		case replay:
			header, _ := url.ParseQuery(row.Headers) // keyParams encoded it
			answer := Answer{Status: int(*row.ResponseStatus), ContentType: row.ContentType, Location: row.Location, Header: header, Body: row.Body}
			r.result = Result{Answer: answer, RequestID: row.RequestID, ExpiresAt: *row.ExpiresAt}
		}
	}
	return err
}

// keyParams lays out requests and their answers for ClaimKeys or StoreAnswers.
func (e *Engine) keyParams(requests []*request, answerOf func(*request) Answer) keydb.ClaimKeysParams {
	n := len(requests)
	p := keydb.ClaimKeysParams{
		Endpoint: requests[0].Endpoint, FingerprintVersion: fingerprintVersion, Retention: e.config.Retention,
		Fingerprints: make([][]byte, n), RequestIds: make([]string, n), Statuses: make([]int16, n),
		ContentTypes: make([]string, n), Locations: make([]string, n), Headers: make([]string, n), Bodies: make([][]byte, n),
	}
	p.TenantID, p.TenantIds, p.Keys = keyColumns(requests)
	for i, r := range requests {
		a := answerOf(r)
		p.Fingerprints[i], p.RequestIds[i] = r.Fingerprint[:], r.ID
		p.Statuses[i], p.ContentTypes[i], p.Locations[i] = int16(a.Status), a.ContentType, a.Location //nolint:gosec // validated: below 500
		p.Headers[i], p.Bodies[i] = url.Values(a.Header).Encode(), a.Body
	}
	return p
}

// keyColumns names requests' keys as the queries on lists of keys take them.
func keyColumns(requests []*request) (scope string, scopes, keys []string) {
	scope = commonScope(requests)
	for _, r := range requests {
		if keys = append(keys, r.Key); scope == "" {
			scopes = append(scopes, r.Scope)
		}
	}
	return scope, scopes, keys
}

// commonScope returns the scope that all the requests have, or else "".
func commonScope(requests []*request) string {
	if slices.ContainsFunc(requests, func(r *request) bool { return r.Scope != requests[0].Scope }) {
		return ""
	}
	return requests[0].Scope
}

func withVerdict(requests []*request, v verdict) []*request {
	return slices.DeleteFunc(slices.Clone(requests), func(r *request) bool { return r.verdict != v })
}

type keyID struct{ scope, key string }

// indexByKey relies on [Engine.serve], which lets only one request with each key into a batch.
func indexByKey(requests []*request) map[keyID]*request {
	byKey := make(map[keyID]*request, len(requests))
	for _, r := range requests {
		byKey[keyID{r.Scope, r.Key}] = r
	}
	return byKey
}
