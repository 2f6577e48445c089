// Package refusal names the ways in which a business rule says no. A refusal is a
// final answer, stored under the request's key like a success.
package refusal

import (
	"errors"
	"fmt"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/sekali/sekali/internal/id"
)

// Code is the stable name of a refusal.
type Code string

// The codes.
const (
	NotFound             Code = "NOT_FOUND"
	InsufficientFunds    Code = "INSUFFICIENT_FUNDS"
	CurrencyMismatch     Code = "CURRENCY_MISMATCH"
	BalanceOverflow      Code = "BALANCE_OVERFLOW"
	DuplicateReference   Code = "DUPLICATE_REFERENCE"
	OrderNotOpen         Code = "ORDER_NOT_OPEN"
	AmountMismatch       Code = "AMOUNT_MISMATCH"
	PaymentNotRefundable Code = "PAYMENT_NOT_REFUNDABLE"
	RefundExceedsPayment Code = "REFUND_EXCEEDS_PAYMENT"
)

// Error is a refusal.
type Error struct {
	Code   Code
	Detail string
	// ExistingID is the resource that holds a duplicate reference, and Matches
	// reports whether the refused request asked for the same thing.
	ExistingID string
	Matches    *bool
}

func (e *Error) Error() string { return e.Detail }

// New returns a refusal whose detail is a sentence for the client.
func New(code Code, detail string) error { return &Error{Code: code, Detail: detail} }

// Missing refuses the id in a field of the request. An unknown id and another
// tenant's get the same words.
func Missing(field string, kind id.Kind, u uuid.UUID) error {
	if u == uuid.Nil {
		return New(NotFound, fmt.Sprintf("%s: no %s has this id. Send the id as it was answered, starting with %s.", field, kind.Resource(), kind))
	}
	return New(NotFound, fmt.Sprintf("%s: no %s has the id %s.", field, kind.Resource(), kind.Format(u)))
}

// IfMissing turns a query's "no rows" into [Missing].
func IfMissing(err error, field string, kind id.Kind, u uuid.UUID) error {
	if errors.Is(err, pgx.ErrNoRows) {
		return Missing(field, kind, u)
	}
	return err
}

// Duplicate refuses a reference that the resource existingID holds. matches reports
// whether this request asks for the same thing as the one that used the reference.
func Duplicate(existingID string, matches bool) error {
	advice := "That request asked for something else, so give this one a reference of its own."
	if matches {
		advice = "That request asked for the same thing, so there is no need to send this one again."
	}
	detail := fmt.Sprintf("reference: it was already used for %s. %s", existingID, advice)
	return &Error{Code: DuplicateReference, Detail: detail, ExistingID: existingID, Matches: &matches}
}
