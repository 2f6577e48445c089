// Package refusal names the ways in which a business rule says no. A refusal is a
// final answer, stored under the request's key like a success.
package refusal

import (
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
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
	// ExistingID is the resource that holds a duplicate reference.
	ExistingID string
}

func (e *Error) Error() string { return e.Detail }

// New returns a refusal whose detail is a sentence for the client.
func New(code Code, detail string) error { return &Error{Code: code, Detail: detail} }

// Missing refuses an id that is unknown or another tenant's, in the same words for both.
func Missing(what string) error { return New(NotFound, "There is no such "+what+".") }

// IfMissing turns a query's "no rows" into [Missing].
func IfMissing(err error, what string) error {
	if errors.Is(err, pgx.ErrNoRows) {
		return Missing(what)
	}
	return err
}

// Duplicate refuses a reference that the resource existingID holds.
func Duplicate(existingID string) error {
	return &Error{Code: DuplicateReference, Detail: fmt.Sprintf("This reference belongs to %s.", existingID), ExistingID: existingID}
}
