package idempotency

import (
	"context"
	"sync"
	"time"
)

// flights lets the duplicates within one process wait in memory, where they hold no connection. It
// decides nothing: all that it passes on is an answer that the database has committed.
type flights struct {
	mu      sync.Mutex
	running map[flightID]*flight
}

type flightID struct{ scope, endpoint, key string }

type flight struct {
	fingerprint Fingerprint
	landed      chan struct{}
	result      Result // set before landed is closed
}

// join returns the flight under way for req's key, and whether req has just started it.
func (fs *flights) join(req Request) (f *flight, first bool) {
	id := flightID{req.Scope, req.Endpoint, req.Key}
	fs.mu.Lock()
	defer fs.mu.Unlock()
	if f := fs.running[id]; f != nil {
		return f, false
	}
	f = &flight{fingerprint: req.Fingerprint, landed: make(chan struct{})}
	fs.running[id] = f
	return f, true
}

func (fs *flights) land(req Request, f *flight) {
	fs.mu.Lock()
	delete(fs.running, flightID{req.Scope, req.Endpoint, req.Key})
	fs.mu.Unlock()
	close(f.landed)
}

// steps are the parts of serving a request that differ between Do, Group and External.
type steps struct {
	// run serves the request, waiting for other processes until the deadline.
	run func(deadline time.Time) (Result, error)
	// look answers from what has committed, or with ErrInFlight.
	look func() (Result, error)
}

// serve is the way in for every request. It checks, admits and observes req, and runs it when no
// duplicate in this process is running.
func (e *Engine) serve(ctx context.Context, req Request, s steps) (result Result, err error) {
	start := time.Now()
	if observe := e.observer.Request; observe != nil {
		defer func() { observe(req.Endpoint, outcomeOf(result, err), time.Since(start)) }()
	}
	if err := req.validate(); err != nil {
		return Result{}, err
	}
	lane := laneID{req.Scope, req.Endpoint}
	if !e.gate.admit(lane) {
		return Result{}, errOverloaded
	}
	defer e.gate.dismiss(lane)

	deadline := start.Add(e.wait)
	for {
		f, first := e.flights.join(req)
		if first {
			return e.fly(req, f, deadline, s)
		}
		select {
		case <-f.landed:
		case <-ctx.Done():
			return Result{}, unavailable(ctx.Err())
		case <-time.After(time.Until(deadline)):
			return s.look()
		}
		if f.result.Stored() && f.fingerprint == req.Fingerprint {
			result := f.result
			result.Replayed = true
			return result, nil
		}
	}
}

func (e *Engine) fly(req Request, f *flight, deadline time.Time, s steps) (result Result, err error) {
	defer e.flights.land(req, f) // also when the handler panics
	if result, err = s.run(deadline); err != nil {
		return Result{}, err
	}
	f.result = result
	return result, nil
}

// sleep waits for d, and fails if ctx ends first.
func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return unavailable(ctx.Err())
	case <-time.After(d):
		return nil
	}
}
