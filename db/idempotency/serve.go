package idempotency

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/sekali/sekali/db/keydb"
)

// request is a [Request] while the engine serves it.
type request struct {
	Request
	job
	verdict    verdict // of the latest try
	result     Result  // of the latest try
	claimed    bool    // this request committed the claim
	tried      bool    // it has been run alone before
	lookUpOnly bool    // it may be replayed, but must not run

	// These are for an External.
	intent    string
	key       *keydb.LockKeysRow // while the latest transaction has it locked and unfinished
	lease     lease              // on its next attempt, if the latest transaction took one
	parked    bool
	unsettled Result // is the answer if no better one comes in time

	answered chan struct{} // is closed once final is set
	final    Result
}

// serve is the way in for every keyed request. It calls try until the request has an answer or has
// waited long enough.
func (e *Engine) serve(ctx context.Context, req Request, try func(*request) error) (result Result, err error) {
	if observe, start := e.config.Observer.Request, time.Now(); observe != nil {
		defer func() { observe(req.Endpoint, outcomeOf(result, err), time.Since(start)) }()
	}
	if err := req.validate(); err != nil {
		return Result{}, err
	}
	req.Invalid = cmp.Or(req.Invalid, req.checkFirstSent(e.config.Retention))
	if req.Expected.Status != 0 && req.Expected.validate() != nil {
		req.Expected = Answer{}
	}
	r := &request{Request: req, job: e.newJob(req.Scope, req.Row), answered: make(chan struct{})}

	id := [3]string{req.Scope, req.Endpoint, req.Key}
	for !r.lookUpOnly {
		leader, isDuplicate := e.leaders.LoadOrStore(id, r)
		if !isDuplicate {
			defer close(r.answered) // also when the handler panics
			defer e.leaders.Delete(id)
			break
		}
		if replay, err := e.follow(ctx, r, leader.(*request)); err != nil || replay.Stored() {
			return replay, err
		}
	}

	err = e.retry(ctx, r.job, func() error { return try(r) })
	if errors.Is(err, ErrKeyReused) && r.FormerFingerprint != (Fingerprint{}) {
		r.Fingerprint, r.Invalid = r.FormerFingerprint, cmp.Or(r.Invalid, ErrKeyReused)
		err = e.retry(ctx, r.job, func() error { return try(r) })
	}
	switch {
	case err == nil || errors.Is(err, errAnswerIsTransient) && !isConflict(err):
		r.final = r.result
		r.final.Replayed = r.result.Stored() && !r.claimed
		return r.final, nil
	case r.unsettled.Status != 0:
		return r.unsettled, nil
	case r.Invalid != nil && errors.Is(err, ErrKeyReused):
		return Result{}, r.Invalid
	default:
		return Result{}, err
	}
}

// follow waits in memory, where it holds no connection, for the request that this process is already serving
// with r's key. It decides nothing: all that it passes on is an answer that the database has committed.
func (e *Engine) follow(ctx context.Context, r, leader *request) (replay Result, err error) {
	defer e.config.Observer.startWait(ctx, "the first request with its key")()
	select {
	case <-leader.answered:
		if leader.final.Stored() && leader.Fingerprint == r.Fingerprint {
			replay = leader.final
			replay.Replayed = true
		}
	case <-time.After(time.Until(r.answerBy)):
		r.lookUpOnly = true
	case <-ctx.Done():
		err = unavailable(ctx.Err())
	}
	return replay, err
}
