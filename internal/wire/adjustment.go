package wire

import (
	"github.com/sekali/sekali/db/money"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
)

// Adjustment is an adjustment as the API shows it.
type Adjustment struct {
	ID         string               `json:"id"`
	Kind       paydb.AdjustmentKind `json:"kind"`
	PaymentID  *string              `json:"payment_id"`
	RefundID   *string              `json:"refund_id"`
	PayoutID   *string              `json:"payout_id"`
	AccountID  string               `json:"account_id"`
	Amount     string               `json:"amount"`
	Currency   string               `json:"currency"`
	Splits     []Split              `json:"splits"`
	Shortfalls []Split              `json:"shortfalls"`
	ProviderID string               `json:"provider_id"`
	// No client makes an adjustment, so it never has a reference or metadata.
	Reference *string           `json:"reference"`
	Metadata  map[string]string `json:"metadata"`
	CreatedAt Time              `json:"created_at"`
	Liability
}

// ShowAdjustment returns an adjustment's wire form.
func ShowAdjustment(a paydb.Adjustment) Adjustment {
	currency := money.Currency(a.Currency)
	return Adjustment{
		ID: id.Adjustment.Format(a.ID), Kind: a.Kind, AccountID: id.Account.Format(a.AccountID),
		PaymentID: id.Payment.FormatOrNil(a.PaymentID), RefundID: id.Refund.FormatOrNil(a.RefundID), PayoutID: id.Payout.FormatOrNil(a.PayoutID),
		Amount: currency.Format(a.Amount), Currency: a.Currency,
		Splits:     showSplits(currency, a.SplitAccountIds, a.SplitAmounts),
		Shortfalls: showSplits(currency, a.ShortfallAccountIds, a.ShortfallAmounts),
		ProviderID: a.ProviderID, CreatedAt: Time(a.CreatedAt),
		Liability: Liability{id.Account.FormatOrNil(a.LiableAccountID), currency.Format(a.LiableAmount)},
	}
}
