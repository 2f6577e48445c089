package check

import "fmt"

// checkTransactions finds a transfer that was reversed twice, and a transfer or a transaction that is part of nothing.
func (v *verdict) checkTransactions(b *books) {
	captures, reversals := map[id]bool{}, map[*row]int{}
	for _, r := range b.rows {
		switch r.Kind {
		case "hold":
			captures[r.Parent] = true
		case "reversal":
			for _, original := range b.transfers(r.Other) {
				reversals[original]++
			}
		}
	}
	for _, r := range b.rows {
		switch {
		case reversals[r] > 1:
			v.add(Twice, fmt.Sprintf("a transfer of %s was reversed %d times: %s", r.Tenant, reversals[r], r))
		case r.Kind == "transaction" && r.Key == "" && !captures[r.ID]:
			v.add(Unexpected, fmt.Sprint(r, " has no intent, and captures no hold"))
		case r.Kind == "transfer" && r.Parent != "" && b.byID[r.Parent] == nil:
			v.add(Unexpected, fmt.Sprint(r, " is part of a transaction that does not exist"))
		}
	}
}

// transfers returns those of a transaction or a reversal, or a transfer itself.
func (b *books) transfers(of id) []*row {
	if r := b.find(of); r.Kind == "transfer" {
		return []*row{r}
	}
	return b.children[of]
}

func (b *books) transferred(by id) (moves []move) {
	for _, transfer := range b.transfers(by) {
		moves = append(moves, b.moves(transfer)...)
	}
	return moves
}

// moves returns the transfers in a request or an answer.
func (transaction body) moves() (moves []move) {
	for _, t := range transaction.Transfers {
		moves = append(moves, move{idOf(t.From), idOf(t.To), minor(t.Amount)})
	}
	return moves
}
