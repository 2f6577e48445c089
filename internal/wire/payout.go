package wire

import (
	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/money"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
)

// Payout is a payout as the API shows it.
type Payout struct {
	ID          string      `json:"id"`
	AccountID   string      `json:"account_id"`
	Amount      string      `json:"amount"`
	Currency    string      `json:"currency"`
	Destination Destination `json:"destination"`
	Outcome
	Reference *string           `json:"reference"`
	Metadata  map[string]string `json:"metadata"`
	Times
}

// Destination is where a payout goes, with only the end of the account's number.
type Destination struct {
	Channel            string `json:"channel"`
	AccountNumberLast4 string `json:"account_number_last4"`
	HolderName         string `json:"holder_name"`
}

// ShowPayout returns a payout's wire form.
func ShowPayout(p paydb.Payout) Payout {
	return Payout{
		ID: id.Payout.Format(p.ID), AccountID: id.Account.Format(p.AccountID),
		Amount: money.Currency(p.Currency).Format(p.Amount), Currency: p.Currency,
		Destination: Destination{p.Channel, p.AccountNumberLast4, p.HolderName},
		Outcome:     Outcome{p.Status, OrNull(p.Reason), OrNull(p.Message), p.Provider, OrNull(p.ProviderID)},
		Reference:   p.Reference, Metadata: p.Metadata, Times: showTimes(p.CreatedAt, p.SucceededAt, p.ReturnedAt),
	}
}

// Answer answers the request that made the payout.
func (p Payout) Answer() (idempotency.Answer, error) {
	return answer("/v1/payouts/"+p.ID, p, p.Outcome, "PAYOUT_DECLINED", failure{PayoutID: p.ID})
}
