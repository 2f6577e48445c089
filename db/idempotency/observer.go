package idempotency

import (
	"errors"
	"time"
)

// Observer receives measurements. Either function may be nil. They are called
// concurrently and on the request's path, so they must be quick.
type Observer struct {
	// Request is called once for each request.
	Request func(endpoint string, outcome Outcome, took time.Duration)
	// Group is called with the number of requests that a [Group] took together.
	Group func(endpoint string, size int)
}

// Outcome is what became of a request, in a form fit for a metric's label.
type Outcome string

// The outcomes.
const (
	Executed    Outcome = "executed"    // the effect committed
	Replayed    Outcome = "replayed"    // the stored answer was given again
	Refused     Outcome = "refused"     // a refusal was stored
	InFlight    Outcome = "in_flight"   // ErrInFlight
	Mismatch    Outcome = "mismatch"    // ErrKeyReused
	Unknown     Outcome = "unknown"     // ErrOutcomeUnknown, or an unsettled External effect
	Unavailable Outcome = "unavailable" // ErrUnavailable
	Failed      Outcome = "failed"      // any other error, or an answer that asks for a retry
)

func outcomeOf(result Result, err error) Outcome {
	switch {
	case errors.Is(err, ErrInFlight):
		return InFlight
	case errors.Is(err, ErrKeyReused):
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
