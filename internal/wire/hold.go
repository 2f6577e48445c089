package wire

import (
	"github.com/sekali/sekali/db/money"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
)

// Hold is a hold as the API shows it.
type Hold struct {
	ID             string           `json:"id"`
	Status         paydb.HoldStatus `json:"status"`
	FromAccountID  string           `json:"from_account_id"`
	ToAccountID    string           `json:"to_account_id"`
	Amount         string           `json:"amount"`
	AmountCaptured string           `json:"amount_captured"`
	Currency       string           `json:"currency"`
	TransactionID  *string          `json:"transaction_id"`
	ExpiresAt      *Time            `json:"expires_at"`
	labels
}

// ShowHold returns a hold's wire form.
func ShowHold(h paydb.Hold) Hold {
	currency := money.Currency(h.Currency)
	return Hold{
		ID: id.Hold.Format(h.ID), Status: h.Status, FromAccountID: id.Account.Format(h.FromAccountID), ToAccountID: id.Account.Format(h.ToAccountID),
		Amount: currency.Format(h.Amount), AmountCaptured: currency.Format(h.AmountCaptured), Currency: h.Currency,
		TransactionID: id.Transaction.FormatOrNil(h.TransactionID), ExpiresAt: (*Time)(h.ExpiresAt),
		labels: labels{h.Reference, h.Metadata, Time(h.CreatedAt)},
	}
}
