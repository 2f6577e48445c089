package check

import (
	"fmt"
	"maps"
)

// checkDebts recomputes what each account owes from the money that has moved between it and the shortfall account. No
// client repays more than it owes. checkBalances adds up the same moves, so the debts also come to what shortfall lacks.
func (v *verdict) checkDebts(b *books) {
	owed := shares{}
	for _, r := range b.rows {
		for _, m := range b.moves(r) {
			if m.from == "shortfall" {
				owed[m.to] += m.amount
			} else if m.to == "shortfall" {
				owed[m.from] -= m.amount
			}
		}
	}
	for _, r := range b.rows {
		if r.Kind == "account" && r.Owed != owed[r.ID] {
			v.add(Wrong, fmt.Sprintf("%s owes %d, and should owe %d", r, r.Owed, owed[r.ID]))
		}
	}
}

// fellOnLiable reports whether the account that is liable for an adjustment, if there is one, gave or got all of it,
// with the expected part from or to the shortfall account.
func (a Adjustment) fellOnLiable(r *row) bool {
	if a.Liable == "" {
		return r.LiableAmount == 0
	}
	want := shares{}
	if a.Shortfall > 0 {
		want[idOf(a.Liable)] = 100 * int64(a.Shortfall)
	}
	return r.LiableAmount == max(r.Amount, -r.Amount) && maps.Equal(sharesOf(r.ShortfallAccountIDs, r.ShortfallAmounts), want)
}
