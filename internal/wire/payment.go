package wire

import (
	"net/http"
	"time"

	"github.com/google/uuid"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/idempotency/idemecho"
	"github.com/sekali/sekali/db/money"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
)

// The reasons why a payment, a refund or a payout failed or needs review.
const (
	ReasonDeclined    = "declined"
	ReasonExpired     = "expired"
	ReasonCancelled   = "cancelled"
	ReasonUnavailable = "provider_unavailable"
	ReasonOperator    = "resolved_by_operator"
	ReasonUnknown     = "outcome_unknown"
	ReasonHandled     = "already_handled"
	ReasonMismatch    = "amount_mismatch"
)

// Outcome is what has come of a payment, a refund or a payout so far.
type Outcome struct {
	Status     paydb.Status `json:"status"`
	Reason     *string      `json:"reason"`
	Message    *string      `json:"message"`
	Provider   string       `json:"provider"`
	ProviderID *string      `json:"provider_id"`
}

// Times says when a payment, a refund or a payout was made, when it succeeded, and when its money came back for good.
type Times struct {
	CreatedAt   Time  `json:"created_at"`
	SucceededAt *Time `json:"succeeded_at"`
	ReturnedAt  *Time `json:"returned_at"`
}

func showTimes(createdAt time.Time, succeededAt, returnedAt *time.Time) Times {
	return Times{Time(createdAt), (*Time)(succeededAt), (*Time)(returnedAt)}
}

// Split is a part of a payment or a refund that belongs to another account than the rest.
type Split struct {
	AccountID string `json:"account_id"`
	Amount    string `json:"amount"`
}

func showSplits(currency money.Currency, accountIDs []uuid.UUID, amounts []int64) []Split {
	splits := make([]Split, len(amounts))
	for i, amount := range amounts {
		splits[i] = Split{id.Account.Format(accountIDs[i]), currency.Format(amount)}
	}
	return splits
}

// Liability is how much of a refund or an adjustment was the liable account's, in place of the payment's own.
type Liability struct {
	LiableAccountID *string `json:"liable_account_id"`
	LiableAmount    string  `json:"liable_amount"`
}

// Payment is a payment as the API shows it.
type Payment struct {
	ID             string  `json:"id"`
	AccountID      string  `json:"account_id"`
	OrderID        *string `json:"order_id"`
	Amount         string  `json:"amount"`
	AmountRefunded string  `json:"amount_refunded"`
	AmountAdjusted string  `json:"amount_adjusted"`
	Currency       string  `json:"currency"`
	Splits         []Split `json:"splits"`
	Outcome
	NextAction *map[string]string `json:"next_action"`
	ExpiresAt  *Time              `json:"expires_at"`
	Customer   *string            `json:"customer"`
	OffSession bool               `json:"off_session"`
	Reference  *string            `json:"reference"`
	Metadata   map[string]string  `json:"metadata"`
	Times
	LiableAccountID *string `json:"liable_account_id"`
}

// ShowPayment returns a payment's wire form.
func ShowPayment(p paydb.Payment) Payment {
	currency := money.Currency(p.Currency)
	body := Payment{
		ID: id.Payment.Format(p.ID), AccountID: id.Account.Format(p.AccountID), OrderID: id.Order.FormatOrNil(p.OrderID),
		Amount: currency.Format(p.Amount), AmountRefunded: currency.Format(p.AmountRefunded), Currency: p.Currency,
		Splits:         showSplits(currency, p.SplitAccountIds, p.SplitAmounts),
		Outcome:        Outcome{p.Status, OrNull(p.Reason), OrNull(p.Message), p.Provider, OrNull(p.ProviderID)},
		AmountAdjusted: currency.Format(p.AmountAdjusted), Customer: OrNull(p.Customer), OffSession: p.OffSession,
		Reference: p.Reference, Metadata: p.Metadata, Times: showTimes(p.CreatedAt, p.SucceededAt, p.ReturnedAt),
		LiableAccountID: id.Account.FormatOrNil(p.LiableAccountID),
	}
	if p.Status == paydb.StatusPending {
		body.ExpiresAt = (*Time)(p.Deadline)
	}
	if len(p.NextAction) > 0 {
		body.NextAction = &p.NextAction
	}
	return body
}

// Answer answers the request that made the payment.
func (p Payment) Answer() (idempotency.Answer, error) {
	return answer("/v1/payments/"+p.ID, p, p.Outcome, "PAYMENT_DECLINED", failure{PaymentID: p.ID})
}

// CancellationAnswer answers a request to cancel the payment, which has been cancelled or has not ended.
func (p Payment) CancellationAnswer() (idempotency.Answer, error) {
	if p.Status == paydb.StatusFailed {
		return JSON(http.StatusOK, p)
	}
	a, err := JSON(http.StatusAccepted, p)
	a.Location = "/v1/payments/" + p.ID
	return a, err
}

// Refund is a refund as the API shows it.
type Refund struct {
	ID         string  `json:"id"`
	PaymentID  string  `json:"payment_id"`
	Amount     string  `json:"amount"`
	Currency   string  `json:"currency"`
	Splits     []Split `json:"splits"`
	Shortfalls []Split `json:"shortfalls"`
	Origin     string  `json:"origin"`
	Outcome
	Reference *string           `json:"reference"`
	Metadata  map[string]string `json:"metadata"`
	Times
	Liability
}

// ShowRefund returns a refund's wire form.
func ShowRefund(r paydb.Refund) Refund {
	origin := "api"
	if r.MadeAtProvider {
		origin = "provider"
	}
	return Refund{
		ID: id.Refund.Format(r.ID), PaymentID: id.Payment.Format(r.PaymentID),
		Amount: money.Currency(r.Currency).Format(r.Amount), Currency: r.Currency,
		Splits:     showSplits(money.Currency(r.Currency), r.SplitAccountIds, r.SplitAmounts),
		Shortfalls: showSplits(money.Currency(r.Currency), r.ShortfallAccountIds, r.ShortfallAmounts), Origin: origin,
		Outcome:   Outcome{r.Status, OrNull(r.Reason), OrNull(r.Message), r.Provider, OrNull(r.ProviderID)},
		Reference: r.Reference, Metadata: r.Metadata, Times: showTimes(r.CreatedAt, r.SucceededAt, r.ReturnedAt),
		Liability: Liability{id.Account.FormatOrNil(r.LiableAccountID), money.Currency(r.Currency).Format(r.LiableAmount)},
	}
}

// Answer answers the request that made the refund.
func (r Refund) Answer() (idempotency.Answer, error) {
	return answer("/v1/refunds/"+r.ID, r, r.Outcome, "REFUND_DECLINED", failure{RefundID: r.ID})
}

// failure is the body of a 402.
type failure struct {
	idemecho.Problem
	PaymentID string `json:"payment_id,omitempty"`
	RefundID  string `json:"refund_id,omitempty"`
	PayoutID  string `json:"payout_id,omitempty"`
}

func answer[T Payment | Refund | Payout](location string, body T, o Outcome, code string, failed failure) (a idempotency.Answer, err error) {
	switch o.Status {
	case paydb.StatusSucceeded, paydb.StatusPending:
		a, err = JSON(http.StatusCreated, body)
	case paydb.StatusFailed:
		detail := "The provider declined it, and no money moved."
		switch {
		case *o.Reason == ReasonUnavailable:
			code, detail = "PROVIDER_UNAVAILABLE", "The provider could not take it. Try again with a new Idempotency-Key."
		case *o.Reason == ReasonCancelled:
			detail = "It was cancelled, and no money moved."
		case *o.Reason == ReasonExpired:
			detail = "It expired, and no money moved."
		case *o.Reason == ReasonOperator:
			detail = "An operator found that it moved no money."
		case o.Message != nil:
			detail += " It says: " + *o.Message
		}
		failed.Problem = idemecho.NewProblem(http.StatusPaymentRequired, code, detail)
		a, err = JSON(http.StatusPaymentRequired, failed)
	default:
		a, err = JSON(http.StatusAccepted, body)
	}
	a.Location = location
	return a, err
}
