package xendit

import (
	"cmp"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/sekali/sekali/db/money"
	"github.com/sekali/sekali/internal/provider"
)

// payout is a payout as it is sent and answered.
type payout struct {
	ID        string `json:"id,omitempty"`
	Reference string `json:"reference_id"`
	Channel   string `json:"channel_code"`
	Recipient struct {
		Number string `json:"account_number"`
		Name   string `json:"account_holder_name"`
	} `json:"channel_properties"`
	// Amount is a number in the major unit. It is kept as text, so that it never passes through a float.
	Amount   jsontext.Value `json:"amount"`
	Currency money.Currency `json:"currency"`
	Metadata struct {
		Digest provider.Digest `json:"sekali_digest"`
	} `json:"metadata"`
	Status      string `json:"status,omitempty"`
	FailureCode string `json:"failure_code,omitempty"`
	Arrival     string `json:"estimated_arrival_time,omitempty"`
}

func newPayout(req provider.Request) *payout {
	p := &payout{
		Reference: req.Reference, Channel: req.Destination.Channel, Currency: req.Currency,
		Amount: jsontext.Value(strings.TrimSuffix(req.Currency.Format(req.Amount), ".00")),
	}
	p.Recipient.Number, p.Recipient.Name, p.Metadata.Digest = req.Destination.AccountNumber, req.Destination.HolderName, req.Digest
	return p
}

const statusReversed = "REVERSED"

var outcomes = map[string]provider.Outcome{
	"ACCEPTED":                      provider.Pending,
	"PENDING_COMPLIANCE_ASSESSMENT": provider.Pending,
	"REQUESTED":                     provider.Pending,
	"SUCCEEDED":                     provider.Succeeded,
	statusReversed:                  provider.Succeeded, // and then the bank returned it
	"FAILED":                        provider.Declined,
	"CANCELLED":                     provider.Declined,
	"COMPLIANCE_REJECTED":           provider.Declined,
}

func (p payout) result() provider.Result {
	p.Status = strings.ToUpper(p.Status)
	amount, _ := p.Currency.Parse(string(p.Amount)) // zero matches no payout's amount
	r := provider.Result{Outcome: cmp.Or(outcomes[p.Status], provider.Unknown), ID: p.ID, Amount: amount, Currency: p.Currency, Digest: p.Metadata.Digest}
	if p.Status == statusReversed {
		r.Reversals = []provider.Reversal{{Kind: provider.Undone}}
	}
	switch r.Outcome {
	case provider.Pending:
		r.ExpectedAt, _ = time.Parse(time.RFC3339, p.Arrival) // an estimate that cannot be read is none
	case provider.Declined:
		r.Message = cmp.Or(p.FailureCode, p.Status)
	case provider.Unknown:
		r.Message = "xendit reports the unfamiliar status " + p.Status
	default:
	}
	return r
}
