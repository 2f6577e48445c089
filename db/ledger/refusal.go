package ledger

import (
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"
	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/sekali/sekali/db/money"
)

// Code is the stable name of a rule. [errors.Is] finds it in a [*Refusal].
type Code string

func (c Code) Error() string { return string(c) }

// The codes of transfers, transactions, reversals and holds.
const (
	ErrNotFound           Code = "NOT_FOUND"
	ErrDuplicateReference Code = "DUPLICATE_REFERENCE"
	ErrCurrencyMismatch   Code = "CURRENCY_MISMATCH"
	ErrInsufficientFunds  Code = "INSUFFICIENT_FUNDS"
	ErrAccountFrozen      Code = "ACCOUNT_FROZEN"
	ErrBalanceOverflow    Code = "BALANCE_OVERFLOW"
	ErrAlreadyReversed    Code = "ALREADY_REVERSED"
	ErrHoldNotOpen        Code = "HOLD_NOT_OPEN"
	ErrCaptureExceedsHold Code = "CAPTURE_EXCEEDS_HOLD"
)

// The codes of orders, payments and refunds.
const (
	ErrOrderNotOpen          Code = "ORDER_NOT_OPEN"
	ErrTooManyItems          Code = "TOO_MANY_ITEMS"
	ErrTotalNotPositive      Code = "TOTAL_NOT_POSITIVE"
	ErrAmountMismatch        Code = "AMOUNT_MISMATCH"
	ErrPaymentNotCancellable Code = "PAYMENT_NOT_CANCELLABLE"
	ErrPaymentNotRefundable  Code = "PAYMENT_NOT_REFUNDABLE"
	ErrRefundExceedsPayment  Code = "REFUND_EXCEEDS_PAYMENT"
	ErrTooManyRefunds        Code = "TOO_MANY_REFUNDS"
)

// ErrBusy is the code of an account that another transaction has locked. Only [Ledger.SkipLocked] brings it about.
const ErrBusy Code = "BUSY"

// ErrTooManyEndpoints is the code of a webhook endpoint that its tenant has no room for.
const ErrTooManyEndpoints Code = "TOO_MANY_ENDPOINTS"

// ErrUnknownTenant means that payments.tenants has no row for the ledger's tenant.
var ErrUnknownTenant = errors.New("ledger: there is no such tenant")

// Refusal is a rule's reason to write nothing.
type Refusal struct {
	Code Code `json:"code"`
	// Resource and ID name the row that it is about, such as the account that lacks the
	// funds, the transfer that has the reference, or the earlier reversal.
	Resource string    `json:"resource"`
	ID       uuid.UUID `json:"id"`
	// Index is the place of the refused transfer in its list, from 0.
	Index *int `json:"index"`
	// Matches reports whether the holder of a duplicate reference asked for the same thing. From
	// [Ledger.Post] that means all of its transfers, even if the reference is only one's.
	Matches bool `json:"matches"`
	// Returned reports whether the holder is a payment, a refund or a payout whose money came back. It then does not match.
	Returned bool `json:"returned"`

	// These are the row's, where they are the reason. Amount is what it could have given.
	Amount   int64          `json:"amount"`
	Owed     int64          `json:"owed"`
	Currency money.Currency `json:"currency"`
	Status   string         `json:"status"`
	Provider string         `json:"provider"`
}

func (r *Refusal) Error() string {
	if r.Index != nil {
		return fmt.Sprintf("ledger: transfer %d: %s: %s %s", *r.Index, r.Code, r.Resource, r.ID)
	}
	return fmt.Sprintf("ledger: %s: %s %s", r.Code, r.Resource, r.ID)
}

func (r *Refusal) Unwrap() error { return r.Code }

// raisedRefusal is the SQLSTATE of payments.raise_refusal, whose detail is the refusal.
const raisedRefusal = "SK001"

// Check turns the results of a generated query that returns or raises a refusal into one error:
//
//	err := ledger.Check(q.CancelOrder(ctx, params))
func Check(refusal string, err error) error {
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok && pgErr.Code == raisedRefusal {
		refusal, err = pgErr.Detail, nil
	}
	if err != nil || refusal == "" {
		return explainError(err)
	}
	refused := new(Refusal)
	if err := json.Unmarshal([]byte(refusal), refused); err != nil {
		return err
	}
	return refused
}

// CheckEach is [Check] for a query that takes a list of n requests. It returns each one's refusal, or nil.
func CheckEach(n int, refusals string, err error) ([]error, error) {
	var byPlace map[int]*Refusal
	if err == nil && refusals != "" {
		err = json.Unmarshal([]byte(refusals), &byPlace)
	}
	if err != nil {
		return nil, explainError(err)
	}
	each := make([]error, n)
	for place, refused := range byPlace {
		each[place] = refused
	}
	return each, nil
}

func explainError(err error) error {
	// On Citus a constraint's name has a suffix, so these look for it in the message.
	pgErr, ok := errors.AsType[*pgconn.PgError](err)
	if errors.Is(err, pgx.ErrNoRows) || (ok && pgErr.Code == pgerrcode.ForeignKeyViolation && strings.Contains(pgErr.Message, "accounts_belong_to_a_tenant")) {
		return ErrUnknownTenant
	}
	// A function misses a reference that was used after its snapshot was taken. At READ COMMITTED only a
	// transfer's can be missed: those are not locked, since a thousand of them would fill the lock table.
	// The loser is refused properly when it is run again.
	if ok && pgErr.Code == pgerrcode.UniqueViolation && strings.Contains(pgErr.Message, "_use_a_reference_once") {
		return &pgconn.PgError{Severity: "ERROR", Code: pgerrcode.SerializationFailure, Message: "a concurrent transaction has used the same reference"}
	}
	return err
}
