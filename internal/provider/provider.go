// Package provider is what Sekali needs of a payment provider. Each adapter is a
// package below this one.
//
// # Adding a provider
//
//  1. Implement [Provider] in a package below this one, and [Lister] if the provider can list its books. Report what
//     the provider moves by itself in the Reversals of the request's own [Result]. The package sandbox is the
//     smallest example.
//  2. Make every call with [NewHTTPClient], and switch an SDK's retries and logging off.
//  3. Send nothing that differs between attempts, and keep keys and payment tokens out of messages. Store the
//     request's [Digest] with the provider's record, and return it in every result.
//  4. Map each status and error to an [Outcome], in a table. A refusal of the request itself is [NotDone] with
//     Permanent.
//  5. Add its settings to internal/server/provider.go, or to payouts.go beside it.
//  6. Write a providertest.StandIn from the provider's documentation, give the subject its Reversals, and call
//     providertest.Subject.Run or RunPayouts from the package's tests. That is the conformance suite, which every
//     adapter passes.
package provider

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/sekali/sekali/db/money"
)

// Provider moves real money. Its calls return no error, since a call that failed
// has an outcome too: [Unknown], unless it is certain that nothing was done. No
// call retries, and none outlives its context.
type Provider interface {
	// Name is recorded with each intent, and is the last part of the webhook's path.
	Name() string
	// Account is recorded with each attempt. It makes no call.
	Account() Account
	// Limiter is the one that its HTTP client was made with.
	Limiter() *Limiter
	// Check returns an [*Unsupported] for what the provider cannot take. It makes no call.
	Check(Request) error
	// KeyLifetime is how long the provider remembers an idempotency key. It is zero
	// for one that has none.
	KeyLifetime(context.Context) (time.Duration, error)
	// Send charges, refunds or pays out, with the request's Reference as its idempotency key.
	Send(context.Context, Request) Result
	// Find looks the request up by its ID or its Reference, and changes nothing. It
	// returns [NotDone] only from a consistent read that shows no trace of it. It
	// returns a record with another Digest only if the Reference has no other. If the
	// provider's [Listing] serves look-ups, a charge with no ID is [Unknown].
	Find(context.Context, Request) Result
	// Cancel ends a pending request, and returns how it then stands: [Declined] if it
	// was cancelled, and otherwise whatever it became first.
	Cancel(context.Context, Request) Result
	// Webhook returns the reader of notifications, or nil if no secret is set.
	Webhook() Webhook
}

// Webhook verifies a notification over its raw bytes, and returns what it proves. One
// about another application's payment proves nothing.
// After [ErrNotAuthentic] nothing in it is believed; after another error the
// provider is asked to send it again.
type Webhook func(ctx context.Context, header http.Header, body []byte) (eventID string, facts []Fact, err error)

// ErrNotAuthentic means that a notification is malformed or badly signed.
var ErrNotAuthentic = errors.New("the notification is not the provider's")

// Loader is a provider whose Check knows more once it has read something from the
// provider, such as its list of banks. Load is called in the background, from time to time.
type Loader interface {
	Load(context.Context) error
}

// Kind is the direction in which money moves.
type Kind string

// The kinds.
const (
	Charge Kind = "charge"
	Refund Kind = "refund"
	Payout Kind = "payout"
)

// Request is a charge, a refund or a payout.
type Request struct {
	Kind Kind
	// Reference is our name for it: 32 characters, the same for every attempt.
	Reference string
	// Amount is in the minor units of ISO 4217, which may not be the provider's.
	Amount   int64
	Currency money.Currency
	// Method is what a charge is paid with. It is a secret.
	Method string
	// Destination is where a payout goes.
	Destination Destination
	// Customer is the provider's name for the owner of a saved Method. OffSession says that the
	// payer is not there to confirm the charge.
	Customer   string
	OffSession bool
	// ExpiresAt is when a pending charge can no longer be paid. It is zero for the provider's default.
	ExpiresAt time.Time
	// Digest is stored with the provider's record, unless it is empty.
	Digest Digest
	// ChargeReference and ChargeID name the charge that a refund returns.
	ChargeReference, ChargeID string
	// ChargeAmount is that charge's amount, and ChargeMethod its Method if that was kept.
	ChargeAmount int64
	ChargeMethod string

	// ID is the provider's name for it, once known. Like the times it only narrows a
	// look-up, and must not be sent with a charge: it can differ between attempts.
	ID        string
	CreatedAt time.Time
	// Account is the one that it was made for.
	Account Account
	// SentBy is when the last attempt that may have moved money ended. It is zero if that is not known.
	SentBy time.Time
}

// Destination is an account at a bank or a wallet.
type Destination struct {
	// Channel is the provider's code for the bank or the wallet.
	Channel string
	// AccountNumber is a secret.
	AccountNumber string
	HolderName    string
}

// Digest identifies what a client asked for. It tells two requests apart when they
// have the same Reference, because the database lost the first one. It is a list of
// hashes joined by dots, in which an empty part stands for something unknown.
type Digest string

// Differs reports whether the digests prove that their requests are different. What
// either of them does not know proves nothing.
func (d Digest) Differs(other Digest) bool {
	ours, theirs := strings.Split(string(d), "."), strings.Split(string(other), ".")
	for i := range min(len(ours), len(theirs)) {
		if ours[i] != "" && theirs[i] != "" && ours[i] != theirs[i] {
			return true
		}
	}
	return false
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
	// ID, Amount and Currency are as the provider reports them. They are required with
	// Succeeded and Pending.
	ID       string
	Amount   int64
	Currency money.Currency
	// Digest is the one that the provider's record was made with, if it has one.
	Digest Digest
	// Reversals are what the provider has moved by itself since it succeeded. There may be more.
	Reversals []Reversal
	// NextAction tells the payer of a pending charge what to do. "type" says which others it has.
	NextAction map[string]string
	// IsFallbackAction reports that the first reply had a better NextAction than this look-up.
	IsFallbackAction bool
	// NeedsCancel reports that a charge has failed, but can still be paid until it is
	// cancelled. Its Outcome is [Unknown] until then.
	NeedsCancel bool
	// ExpiresAt is when the provider ends a pending charge by itself, if it says.
	ExpiresAt time.Time
	// MayTake is how long the provider may need to finish something pending that cannot be cancelled.
	MayTake time.Duration
	// ExpectedAt is when the provider expects something pending to finish, if it says.
	ExpectedAt time.Time
	// Hidden reports that the outcome is [Unknown] because the provider no longer shows the request.
	Hidden bool
	// Expired reports that a charge was [Declined] because nobody paid it in time.
	Expired bool
	// Permanent reports that a send was [NotDone] because of what it asked for, so that another
	// would be refused too. Its Message is fit for the client. It says nothing about an earlier send.
	Permanent bool
	// RetryAfter is how long a rate limit asks the next call to wait. [WithRetryAfter] sets it.
	RetryAfter time.Duration
	// Message is the provider's explanation, or ours of why the outcome is unknown.
	Message string
}

// Found reports whether the provider has a record of the request.
func (r Result) Found() bool {
	return r.Outcome == Succeeded || r.Outcome == Pending || r.Outcome == Declined
}

// CancelIfNeeded returns found, the provider's record of req. If that has failed but
// can still be paid, it cancels it first, and returns how it then stands.
func CancelIfNeeded(ctx context.Context, p Provider, req Request, found Result) Result {
	if !found.NeedsCancel {
		return found
	}
	req.ID = found.ID
	result := p.Cancel(ctx, req)
	if result.Outcome == Declined {
		result.Message = cmp.Or(found.Message, result.Message)
	}
	return result
}

// Fact is how one charge, refund or payout stands at the provider. If Sekali did not make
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
