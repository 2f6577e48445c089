package check

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// checkProvider matches each payment, refund and payout that succeeded with one movement at the provider, and the
// others with none.
func (v *verdict) checkProvider(b *books) {
	moved := map[string][]Movement{}
	for kind, movements := range b.moved {
		for _, m := range movements {
			moved[kind+" "+m.Reference] = append(moved[kind+" "+m.Reference], m)
		}
	}
	for _, r := range b.rows {
		if _, listed := b.moved[r.Kind]; !listed {
			continue
		}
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

// checkAdjustments matches each thing that the provider did by itself with one row.
func (v *verdict) checkAdjustments(made []Adjustment, b *books) {
	type name struct{ kind, providerID string }
	posted := map[name][]*row{}
	for _, r := range b.rows {
		if n := (name{r.Detail, r.ProviderID}); r.Kind == "adjustment" || r.Detail == "provider_refund" {
			posted[n] = append(posted[n], r)
		}
	}
	for _, a := range made {
		rows := posted[name{a.Kind, a.ProviderID}]
		delete(posted, name{a.Kind, a.ProviderID})
		switch {
		case len(rows) == 0:
			v.add(Lost, fmt.Sprintf("the %s %s was never posted", a.Kind, a.ProviderID))
		case len(rows) > 1:
			v.add(Twice, fmt.Sprintf("the %s %s was posted %d times", a.Kind, a.ProviderID, len(rows)))
		case rows[0].Amount != 100*int64(a.Amount) || b.find(rows[0].Parent).ProviderID != a.Of || !b.inProportion(rows[0]) || !a.fellOnLiable(rows[0]):
			v.add(Wrong, fmt.Sprintf("the %s %s was for %d of %s, but was posted as %+v", a.Kind, a.ProviderID, a.Amount, a.Of, *rows[0]))
		}
	}
	for n := range posted {
		v.add(Unexpected, fmt.Sprintf("the %s %s is not at the provider", n.kind, n.providerID))
	}
}

// shares are amounts by account.
type shares map[id]int64

func sharesOf(accounts []id, amounts []int64) shares {
	s := shares{}
	for i, account := range accounts {
		s[account] += amounts[i]
	}
	return s
}

func (r *row) splits() shares { return sharesOf(r.SplitAccountIDs, r.SplitAmounts) }

func (asked body) splits() shares {
	s := shares{}
	for _, split := range asked.Splits {
		s[idOf(split.Account)] += minor(split.Amount)
	}
	return s
}

// inProportion reports whether a refund or an adjustment is split as its payment was. The harness's amounts
// leave nothing to round.
func (b *books) inProportion(r *row) bool {
	payment := b.find(r.Parent)
	want := payment.splits()
	for account := range want {
		want[account] = want[account] * max(r.Amount, -r.Amount) / payment.Amount
	}
	return maps.Equal(r.splits(), want)
}

// move is money that goes from one account to another. A system account has its name as its id.
type move struct {
	from, to id
	amount   int64
}

// divide returns the moves that give the splits their amounts, and the usual account the rest.
func divide(from, usual id, amount int64, splits shares) (moves []move) {
	for account, part := range splits {
		moves, amount = append(moves, move{from, account, part}), amount-part
	}
	return append(moves, move{from, usual, amount})
}

func reversed(moves []move) (back []move) {
	for _, m := range moves {
		back = append(back, move{m.to, m.from, m.amount})
	}
	return back
}

// sameMoves sorts two lists, and reports whether they are equal.
func sameMoves(a, b []move) bool {
	order := func(m, n move) int {
		return cmp.Or(cmp.Compare(m.from, n.from), cmp.Compare(m.to, n.to), cmp.Compare(m.amount, n.amount))
	}
	slices.SortFunc(a, order)
	slices.SortFunc(b, order)
	return slices.Equal(a, b)
}

// moves returns the money that a row has moved, by the table in docs/events.md.
func (b *books) moves(r *row) []move {
	if r.Kind == "transfer" {
		if to := b.find(r.Other); to.Kind == "system account" {
			return []move{{r.Account, id(to.Detail), r.Amount}}
		}
		return []move{{r.Account, r.Other, r.Amount}}
	}
	if r.Kind != "adjustment" && r.Status != "succeeded" {
		return nil
	}
	origin, clearing := r, id("clearing")
	if r.Kind == "refund" || r.Kind == "adjustment" {
		origin = b.find(r.Parent)
	}
	if origin.Kind == "payout" {
		clearing = "payout_clearing"
	}
	parts := r.splits()
	if r.LiableAmount > 0 {
		parts[origin.Other] += r.LiableAmount
	}
	moves := divide(clearing, origin.Account, max(r.Amount, -r.Amount), parts)
	for account, amount := range sharesOf(r.ShortfallAccountIDs, r.ShortfallAmounts) {
		moves = append(moves, move{account, "shortfall", amount})
	}
	if r.Kind == "refund" || r.Kind == "payout" || r.Amount < 0 {
		return reversed(moves)
	}
	return moves
}

// checkBalances recomputes each balance from the rows that the other checks have verified.
func (v *verdict) checkBalances(b *books) {
	type account struct {
		tenant string
		id     id
	}
	balances := map[account]int64{}
	for _, r := range b.rows {
		for _, m := range b.moves(r) {
			balances[account{r.Tenant, m.from}] -= m.amount
			balances[account{r.Tenant, m.to}] += m.amount
		}
	}
	for _, r := range b.rows {
		name := account{r.Tenant, r.ID}
		if r.Kind == "system account" {
			name.id = id(r.Detail)
		} else if r.Kind != "account" {
			continue
		}
		if r.Amount != balances[name] {
			v.add(Wrong, fmt.Sprintf("%s holds %d, and should hold %d", r, r.Amount, balances[name]))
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
