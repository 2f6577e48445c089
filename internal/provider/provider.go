// Package provider is what Sekali needs of a payment provider. Each adapter is a
// package below this one.
package provider

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/sekali/sekali/internal/money"
)

// Provider moves real money. Its calls return no error, since a call that failed
// has an outcome too: [Unknown], unless it is certain that nothing was done. No
// call retries, and none outlives its context.
type Provider interface {
	// Name is recorded with each intent, and is the last part of the webhook's path.
	Name() string
	// Check returns an [*Unsupported] for what the provider cannot take. It makes no call.
	Check(Request) error
	// KeyLifetime is how long the provider remembers an idempotency key. It is zero
	// for one that has none.
	KeyLifetime(context.Context) (time.Duration, error)
	// Send charges or refunds, with the request's Reference as its idempotency key.
	Send(context.Context, Request) Result
	// Find looks the request up by its Reference. It returns [NotDone] only from a
	// consistent read that shows no trace of it.
	Find(context.Context, Request) Result
	// Cancel ends a pending request, and returns how it then stands: [Declined] if it
	// was cancelled, and otherwise whatever it became first.
	Cancel(context.Context, Request) Result
	// Webhook returns the reader of notifications, or nil if no secret is set.
	Webhook() Webhook
}

// Webhook verifies a notification over its raw bytes, and returns what it proves.
// After [ErrNotAuthentic] nothing in it is believed; after another error the
// provider is asked to send it again.
type Webhook func(ctx context.Context, header http.Header, body []byte) (eventID string, facts []Fact, err error)

// ErrNotAuthentic means that a notification is malformed or badly signed.
var ErrNotAuthentic = errors.New("the notification is not the provider's")

// Lister is a provider that can list its books, so that an audit also finds what
// only the provider has.
type Lister interface {
	// List returns every charge and refund that succeeded.
	List(context.Context) ([]Fact, error)
}

// Kind is the direction in which money moves.
type Kind string

// The kinds.
const (
	Charge Kind = "charge"
	Refund Kind = "refund"
)

// Request is a charge or a refund.
type Request struct {
	Kind Kind
	// Reference is our name for it: 32 characters, the same for every attempt.
	Reference string
	// Amount is in the minor units of ISO 4217, which may not be the provider's.
	Amount   int64
	Currency money.Currency
	// Method is what a charge is paid with. It is a secret.
	Method string
	// ChargeReference and ChargeID name the charge that a refund returns.
	ChargeReference, ChargeID string

	// ID is the provider's name for it, once known. Like the times it only narrows a
	// look-up, and must not be sent with a charge: it can differ between attempts.
	ID        string
	CreatedAt time.Time
	// SentBy is when its last attempt ended. It is zero while more may come.
	SentBy time.Time
}

// Outcome is what a provider's reply proves.
type Outcome string

// The outcomes.
const (
	// Unknown may or may not have moved money: a timeout, a dropped connection, or
	// any reply that is not understood.
	Unknown Outcome = "unknown"
	// Succeeded moved the money.
	Succeeded Outcome = "succeeded"
	// Pending was accepted, and awaits the payer or the bank.
	Pending Outcome = "pending"
	// Declined is a final no: this reference will never move money.
	Declined Outcome = "declined"
	// NotDone means that this call surely did nothing, and may be made again.
	NotDone Outcome = "not_done"
)

// Result is a provider's reply.
type Result struct {
	Outcome Outcome
	// ID, Amount and Currency are by the provider's account. They are required with
	// Succeeded and Pending.
	ID       string
	Amount   int64
	Currency money.Currency
	// NextAction tells the payer of a pending charge what to do. "type" says which others it has.
	NextAction map[string]string
	// Makeshift reports that a look-up's NextAction stands in for a better one in the first reply.
	Makeshift bool
	// Message is the provider's explanation, or ours of why the outcome is unknown.
	Message string
}

// Found reports whether the provider has a record of the request.
func (r Result) Found() bool {
	return r.Outcome == Succeeded || r.Outcome == Pending || r.Outcome == Declined
}

// Fact is how one charge or refund stands at the provider. If Sekali did not make
// it, its Reference is empty or another application's.
type Fact struct {
	Kind      Kind
	Reference string
	Result
}

// Unsupported is a request that the provider cannot take.
type Unsupported struct {
	// Field is the API's name for what is wrong, and Message continues that name.
	Field, Message string
}

func (u *Unsupported) Error() string { return u.Field + " " + u.Message }
