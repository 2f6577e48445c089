package check

import "fmt"

// checkProvider matches each payment and refund that succeeded with one movement at the provider, and the
// others with none.
func (v *verdict) checkProvider(b *books) {
	moved := map[string][]Movement{}
	for kind, movements := range b.moved {
		for _, m := range movements {
			moved[kind+" "+m.Reference] = append(moved[kind+" "+m.Reference], m)
		}
	}
	for _, r := range b.rows {
		movements, succeeded := moved[r.Kind+" "+r.Reference], r.Status == "succeeded"
		delete(moved, r.Kind+" "+r.Reference)
		switch {
		case len(movements) > 1:
			v.add(Twice, fmt.Sprintf("%s moved money %d times at the provider", r, len(movements)))
		case len(movements) == 1 && !succeeded:
			v.add(Unexpected, fmt.Sprintf("%s is %s, and moved money at the provider", r, r.Status))
		case succeeded && (len(movements) == 0 || minor(movements[0].Amount) != r.Amount):
			v.add(Wrong, fmt.Sprintf("%s succeeded for %d, and the provider has %v", r, r.Amount, movements))
		}
	}
	for name := range moved {
		v.add(Unexpected, "only the provider has the "+name)
	}
}

// checkBalances recomputes each balance from the rows that the other checks have verified.
func (v *verdict) checkBalances(b *books) {
	balances := map[id]int64{}
	for _, r := range b.rows {
		switch {
		case r.Kind == "transfer":
			balances[r.Parent] -= r.Amount
			balances[r.Other] += r.Amount
		case r.Kind == "payment" && r.Status == "succeeded":
			balances[r.Other] += r.Amount
		case r.Kind == "refund" && r.Status == "succeeded":
			balances[b.find("payment", r.Parent).Other] -= r.Amount
		}
	}
	for _, r := range b.rows {
		if r.Kind == "account" && r.Amount != balances[r.ID] {
			v.add(Wrong, fmt.Sprintf("%s holds %d, and should hold %d", r, r.Amount, balances[r.ID]))
		}
	}
}

// checkOrders finds an order that was not paid exactly as its status says, and a payment refunded past its amount.
func (v *verdict) checkOrders(b *books) {
	settled := map[id]int64{} // what has been paid for an order, or refunded of a payment
	for _, r := range b.rows {
		if r.Status == "succeeded" {
			settled[r.Parent] += r.Amount
		}
	}
	for _, r := range b.rows {
		switch sum := settled[r.ID]; {
		case r.Kind != "order" && r.Kind != "payment":
		case sum > r.Amount:
			v.add(Twice, fmt.Sprintf("%s is for %d, and %d was moved against it", r, r.Amount, sum))
		case r.Status == "cancelled" && sum == 0:
		case r.Kind == "order" && r.Status != map[int64]string{0: "open", r.Amount: "paid"}[sum]:
			v.add(Wrong, fmt.Sprintf("%s is %s, with %d of %d paid", r, r.Status, sum, r.Amount))
		}
	}
}
