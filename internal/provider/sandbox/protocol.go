package sandbox

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/sekali/sekali/db/money"
)

// This file is the sandbox's HTTP API, which its server imports too.

// The statuses of an operation.
const (
	Succeeded = "succeeded"
	Pending   = "pending"
	Declined  = "declined"
	Cancelled = "cancelled"
	Expired   = "expired"
)

// KindDispute is the kind of operation with which a bank takes some of a charge back.
const KindDispute = "dispute"

// Operation is a charge, a refund, a payout or a dispute, as it is sent, answered and kept.
type Operation struct {
	ID        string `json:"id"`
	Kind      string `json:"kind"` // "charge", "refund", "payout" or "dispute"
	Reference string `json:"reference"`
	// Amount is a decimal in the major unit.
	Amount      string      `json:"amount"`
	Currency    string      `json:"currency"`
	Method      string      `json:"payment_method,omitempty"`
	Destination Destination `json:"destination,omitzero"`
	ChargeID    string      `json:"charge_id,omitempty"`
	Digest      string      `json:"digest,omitempty"`
	Status      string      `json:"status"`
	Message     string      `json:"message,omitempty"`
	Key         string      `json:"idempotency_key,omitempty"`
	CreatedAt   time.Time   `json:"created_at,omitzero"`
	ChangedAt   time.Time   `json:"changed_at,omitzero"`

	Customer   string            `json:"customer,omitempty"`
	OffSession bool              `json:"off_session,omitzero"`
	ExpiresAt  time.Time         `json:"expires_at,omitzero"`
	NextAction map[string]string `json:"next_action,omitempty"`

	// Reversed means that all of its money has gone back since it succeeded.
	Reversed bool `json:"reversed,omitzero"`
	// Unrequested is set on a dispute, and on a refund that was made in the dashboard.
	Unrequested bool `json:"unrequested,omitzero"`
	// AmountWon is what a dispute has given back.
	AmountWon string `json:"amount_won,omitempty"`
	// Reversals are a charge's unrequested operations, oldest first. Only reports and look-ups have them.
	Reversals []Operation `json:"reversals,omitempty"`
}

// Destination is where a payout goes. Its AccountNumber is an ordinary one, or one of [Methods].
type Destination struct {
	Channel       string `json:"channel"`
	AccountNumber string `json:"account_number"`
	HolderName    string `json:"holder_name"`
}

// behavior returns [MethodOK] for an ordinary account number. It returns a number that begins
// like a method unchanged, so that a misspelled method is not paid.
func (d Destination) behavior() string {
	if d.AccountNumber == "" || strings.HasPrefix(d.AccountNumber, "pm_") {
		return d.AccountNumber
	}
	return MethodOK
}

// Behavior returns the one of [Methods] that says how the sandbox treats a charge or a payout.
func (op Operation) Behavior() string { return cmp.Or(op.Method, op.Destination.behavior()) }

// Minor returns the amount in minor units, or 0 if it is not valid.
func (op Operation) Minor() int64 {
	minor, _ := money.Currency(op.Currency).Parse(op.Amount)
	return minor
}

// Won returns AmountWon in minor units.
func (op Operation) Won() int64 {
	return Operation{Amount: op.AmountWon, Currency: op.Currency}.Minor()
}

// Taken returns the minor units that it has moved, less what has gone back.
func (op Operation) Taken() int64 {
	if op.Status != Succeeded || op.Reversed {
		return 0
	}
	return op.Minor() - op.Won()
}

// The payment methods.
const (
	MethodOK        = "pm_ok"         // charges
	MethodDeclined  = "pm_declined"   // declines
	MethodSlow      = "pm_slow"       // charges at once, and answers 2 seconds later
	MethodLostReply = "pm_lost_reply" // charges, and drops the connection on the first send
	MethodTimeout   = "pm_timeout"    // charges, and never answers the first send
	MethodFlaky     = "pm_flaky"      // answers 503 without charging on the first send
	MethodPending   = "pm_pending"    // is pending, charges a second later, and notifies twice
	MethodAbandoned = "pm_abandoned"  // is pending until it is cancelled
)

// The payment methods that ask something of the payer. Each is pending, with the next action of
// its name, until POST /charges/{id}/pay or POST /charges/{id}/decline.
const (
	MethodStripeSDK      = "pm_use_stripe_sdk"
	MethodRedirect       = "pm_redirect"
	MethodDeeplink       = "pm_deeplink"
	MethodQRIS           = "pm_qris"
	MethodQRISImage      = "pm_qris_image"
	MethodVirtualAccount = "pm_virtual_account"
	MethodBill           = "pm_bill"
)

// ChargeMethods lists [Methods], and those that only a charge can have.
var ChargeMethods = slices.Concat(Methods, []string{
	MethodStripeSDK, MethodRedirect, MethodDeeplink, MethodQRIS, MethodQRISImage, MethodVirtualAccount, MethodBill,
})

// Methods lists the payment methods that ask nothing of the payer.
var Methods = []string{MethodOK, MethodDeclined, MethodSlow, MethodLostReply, MethodTimeout, MethodFlaky, MethodPending, MethodAbandoned}

// Capabilities is the answer to GET /capabilities.
type Capabilities struct {
	// KeyLifetimeSeconds is zero when idempotency keys are ignored.
	KeyLifetimeSeconds int `json:"key_lifetime_seconds"`
}

// List is the answer to a list or a look-up.
type List struct {
	Data []Operation `json:"data"`
	// Next is the "since" of the next page of changes, if there is one.
	Next string `json:"next,omitempty"`
}

// Refusal is the body of a request that the sandbox did nothing for.
type Refusal struct {
	NotDone string `json:"not_done"`
}
