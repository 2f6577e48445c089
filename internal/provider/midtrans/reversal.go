package midtrans

import (
	"slices"

	"github.com/sekali/sekali/internal/provider"
)

// wasReversed reports whether the transaction was denied or cancelled after it had settled.
func (r reply) wasReversed() bool {
	return r.SettledAt != "" && (r.Status == "deny" || r.Status == "cancel")
}

// reversals returns what has been taken back from a charge, other than by Sekali's refunds.
// Every refund has a key, so an entry without one is a chargeback.
func (r reply) reversals(charge provider.Result) (reversals []provider.Reversal) {
	if r.wasReversed() {
		return []provider.Reversal{{Kind: provider.Undone}}
	}
	left := charge.Amount
	for _, entry := range r.Refunds {
		result := r.entryResult(entry)
		if result.Outcome != provider.Pending || !ownReference.MatchString(entry.Key) { // the books know whether that one was denied
			left -= result.Amount
		}
		reversal := provider.Reversal{ID: result.ID, Amount: result.Amount, Currency: charge.Currency}
		switch {
		case ownReference.MatchString(entry.Key):
			continue
		case entry.Key == "":
			reversal.Kind = provider.Disputed
		case result.Outcome == provider.Succeeded:
			reversal.Kind = provider.Refunded
		case result.Outcome == provider.Declined:
			reversal.Kind = provider.RefundFailed
		default: // the bank has yet to confirm it
			continue
		}
		reversals = append(reversals, reversal)
	}
	listed := slices.ContainsFunc(r.Refunds, func(entry refundEntry) bool { return entry.Key == "" })
	switch {
	case r.Status == "chargeback" && left > 0: // it has taken all that the entries leave
		reversals = append(reversals, provider.Reversal{Kind: provider.Disputed, ID: r.ID, Amount: left, Currency: charge.Currency})
	case r.Status == "partial_chargeback" && !listed:
		reversals = append(reversals, provider.Reversal{Kind: provider.Disputed, ID: r.ID, Currency: charge.Currency})
	}
	return reversals
}
