package wire

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/idempotency/idemecho"
	"github.com/sekali/sekali/db/ledger"
	"github.com/sekali/sekali/internal/id"
)

// Refusal is a refusal of the ledger's, in words for a client. It is a final answer, stored under the request's key like a success.
type Refusal struct {
	Code   ledger.Code
	Detail string
	// ExistingID is the resource that holds a duplicate reference, or the earlier reversal.
	ExistingID string
	// Matches reports whether the holder of a reference asked for the same thing.
	Matches *bool
	// Returned reports whether the money of that holder came back.
	Returned bool
	// Index is the place of the refused transfer in a transaction.
	Index *int

	busyAccount uuid.UUID
}

func (e *Refusal) Error() string { return e.Detail }

// Answer returns the answer to the refused request. If its account was only busy, the engine runs it again.
func (e *Refusal) Answer() (idempotency.Answer, error) {
	if e.Code == ledger.ErrBusy {
		return idempotency.Busy(e.busyAccount.String()), nil
	}
	status := http.StatusUnprocessableEntity
	if e.Code == ledger.ErrNotFound {
		status = http.StatusNotFound
	}
	return JSON(status, struct {
		idemecho.Problem
		ExistingID string `json:"existing_id,omitempty"`
		Matches    *bool  `json:"matches,omitzero"`
		Returned   bool   `json:"returned,omitzero"`
		Index      *int   `json:"index,omitzero"`
	}{idemecho.NewProblem(status, string(e.Code), e.Detail), e.ExistingID, e.Matches, e.Returned, e.Index})
}

// OrRefusal turns a refusal into an answer, so that it is stored. Other errors stay errors, and are not.
func OrRefusal(answer idempotency.Answer, err error) (idempotency.Answer, error) {
	if refused, ok := errors.AsType[*Refusal](err); ok {
		return refused.Answer()
	}
	return answer, err
}

// Field is a field of the request that has an id in it.
type Field struct {
	Name string
	ID   uuid.UUID
}

// IfMissing turns a query's "no rows" into a refusal of the id in a field.
func IfMissing(err error, field string, kind id.Kind, u uuid.UUID) error {
	if errors.Is(err, pgx.ErrNoRows) {
		return Explain(&ledger.Refusal{Code: ledger.ErrNotFound, Resource: kind.Resource(), ID: u}, Field{field, u})
	}
	return err
}

// Explain turns a [ledger.Refusal] into an [Refusal] that names the field at fault. It
// returns any other error unchanged.
func Explain(err error, fields ...Field) error { return ExplainAt("", err, fields...) }

// ExplainAt is Explain for the object at a path in the request, such as "transfers[3].".
func ExplainAt(path string, err error, fields ...Field) error {
	r, ok := errors.AsType[*ledger.Refusal](err)
	if !ok {
		return err
	}
	if r.Code == ledger.ErrBusy {
		return &Refusal{Code: r.Code, busyAccount: r.ID}
	}
	explained := &Refusal{Code: r.Code, Returned: r.Returned, Index: r.Index}
	field, sentence := describe(r)
	switch i := slices.IndexFunc(fields, func(f Field) bool { return f.ID == r.ID }); {
	case r.Code == ledger.ErrDuplicateReference:
		explained.ExistingID, explained.Matches = id.KindOf(r.Resource).Format(r.ID), &r.Matches
	case r.Code == ledger.ErrAlreadyReversed:
		explained.ExistingID = id.Transaction.Format(r.ID)
	case i < 0: // the request does not name that row, so none of its fields is at fault
		field = ""
	case field == "" || strings.HasPrefix(fields[i].Name, "splits["):
		field = fields[i].Name
	}
	if explained.Detail = path + field + ": " + sentence; field == "" {
		explained.Detail = strings.ToUpper(sentence[:1]) + sentence[1:]
	}
	return explained
}

// describe returns the field that a refusal is about, unless that is the one with its id, and why.
func describe(r *ledger.Refusal) (field, sentence string) {
	kind := id.KindOf(r.Resource)
	row, amount := r.Resource+" "+kind.Format(r.ID), r.Currency.Format(r.Amount)+" "+string(r.Currency)
	switch r.Code {
	case ledger.ErrNotFound: // an unknown id and another tenant's get the same words
		if r.ID == uuid.Nil {
			return "", fmt.Sprintf("no %s has this id. Send the id as it was answered, starting with %s.", r.Resource, kind)
		}
		return "", fmt.Sprintf("no %s has the id %s.", r.Resource, kind.Format(r.ID))
	case ledger.ErrDuplicateReference:
		advice := "That request asked for something else, so give this one a reference of its own."
		switch {
		case r.Returned:
			advice = "The money of that " + r.Resource + " came back. To try again, use a new reference and a new Idempotency-Key."
		case r.Matches:
			advice = "That request asked for the same thing, so there is no need to send this one again."
		case r.Index != nil:
			advice = "That request was not the same as this whole transaction. Leave this transfer out if it is that one, or give it a reference of its own."
		}
		return "reference", fmt.Sprintf("it was already used for %s. %s", kind.Format(r.ID), advice)
	case ledger.ErrCurrencyMismatch:
		return "currency", fmt.Sprintf("%s is in %s, and money cannot move between currencies.", row, r.Currency)
	case ledger.ErrInsufficientFunds:
		if r.Owed > 0 {
			return "amount", fmt.Sprintf("%s can pay out only %s, because it owes %s %s to the shortfall account.", row, amount, r.Currency.Format(r.Owed), r.Currency)
		}
		return "amount", fmt.Sprintf("%s has only %s available.", row, amount)
	case ledger.ErrAccountFrozen:
		return "", row + " is frozen, so no request can take money from it."
	case ledger.ErrBalanceOverflow:
		if kind == id.Order {
			return "add_items", fmt.Sprintf("the total of %s would be over 10^15 minor units, which is the largest payment.", row)
		}
		return "amount", fmt.Sprintf("the balance of %s would be too large to record.", row)
	case ledger.ErrAlreadyReversed:
		return "", fmt.Sprintf("it, or one of its transfers, was already reversed by %s.", row)
	case ledger.ErrHoldNotOpen:
		return "", fmt.Sprintf("%s is %s, and a hold ends only once.", row, r.Status)
	case ledger.ErrCaptureExceedsHold:
		return "amount", fmt.Sprintf("%s is for only %s.", row, amount)
	case ledger.ErrOrderNotOpen:
		return "", fmt.Sprintf("%s is %s, and only an open order can be paid, changed or cancelled.", row, r.Status)
	case ledger.ErrAmountMismatch:
		return "amount", fmt.Sprintf("it must be the total of %s, which is %s.", row, amount)
	case ledger.ErrPaymentNotRefundable:
		if r.Provider != "" {
			return "", fmt.Sprintf("%s was made through %s, which is no longer in use.", row, r.Provider)
		}
		return "", fmt.Sprintf("the status of %s is %s, and only one that has succeeded can be refunded.", row, r.Status)
	case ledger.ErrRefundExceedsPayment:
		if r.ID == uuid.Nil { // the request's id was malformed, so there is none to show
			return "splits", "no account with this id got a part of the payment."
		}
		if kind == id.Account {
			return "splits", fmt.Sprintf("%s has only %s of this payment left to give back.", row, amount)
		}
		return "amount", fmt.Sprintf("%s has %s left to refund.", row, amount)
	case ledger.ErrTooManyRefunds:
		return "", fmt.Sprintf("%s has had the most partial refunds that a payment can have. Only the %s that is left can still be refunded, all at once.", row, amount)
	case ledger.ErrTooManyEndpoints:
		return "", fmt.Sprintf("a tenant can have at most %d webhook endpoints. Delete one first.", r.Amount)
	default:
		return "", r.Error()
	}
}

// SplitFields returns the fields that have the splits' accounts.
func SplitFields(splits []ledger.Split) []Field {
	fields := make([]Field, len(splits))
	for i, split := range splits {
		fields[i] = Field{fmt.Sprintf("splits[%d].account_id", i), split.AccountID}
	}
	return fields
}
