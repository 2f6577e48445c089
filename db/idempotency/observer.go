package idempotency

import (
	"context"
	"errors"
	"time"
)

// Observer receives measurements. Any function may be nil. They are called
// concurrently and on the request's path, so they must be quick.
type Observer struct {
	// Request is called once for each request.
	Request func(endpoint string, outcome Outcome, took time.Duration)
	// Group is called with the number of requests that a [Group] took together.
	Group func(endpoint string, size int)
	// Waited is called when a wait ends, with the context of the request or of the group
	// that waited. what is a few words, such as "a connection".
	Waited func(ctx context.Context, what string, since time.Time)
	// GroupContext returns the context for a group's transaction, given those of its
	// requests, so that a tracer can find them. It must not end when one of them does.
	GroupContext func(requests []context.Context) context.Context
}

// startWait returns the function to call when the wait has ended.
func (o *Observer) startWait(ctx context.Context, what string) (end func()) {
	if o.Waited == nil {
		return func() {}
	}
	since := time.Now()
	return func() { o.Waited(ctx, what, since) }
}

// Outcome is what became of a request, in a form fit for a metric's label.
type Outcome string

// The outcomes.
const (
	Executed    Outcome = "executed"    // the effect committed
	Replayed    Outcome = "replayed"    // the stored answer was given again
	Refused     Outcome = "refused"     // a refusal was stored
	InFlight    Outcome = "in_flight"   // ErrInFlight
	Mismatch    Outcome = "mismatch"    // ErrKeyReused or ErrKeyCancelled
	Unknown     Outcome = "unknown"     // ErrOutcomeUnknown, or an unsettled External effect
	Unavailable Outcome = "unavailable" // ErrUnavailable
	Failed      Outcome = "failed"      // any other error, or an answer that asks for a retry
)

func outcomeOf(result Result, err error) Outcome {
	switch {
	case errors.Is(err, ErrInFlight):
		return InFlight
	case errors.Is(err, ErrKeyReused), errors.Is(err, ErrKeyCancelled):
		return Mismatch
	case errors.Is(err, ErrOutcomeUnknown):
		return Unknown
	case errors.Is(err, ErrUnavailable):
		return Unavailable
	case err != nil || result.Status == 0 || result.transient():
		return Failed
	case !result.Stored():
		return Unknown
	case result.Replayed:
		return Replayed
	case result.refusal():
		return Refused
	default:
		return Executed
	}
}
