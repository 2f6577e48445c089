package check

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
)

// checkRows matches each intent with the one row that its answer promised, or with none.
func (v *verdict) checkRows(intents []*Intent, b *books) {
	type name struct{ tenant, kind, key string }
	made, references := map[name][]row{}, map[name]bool{}
	for _, r := range b.rows {
		n := name{r.Tenant, r.Kind, r.Key}
		made[n] = append(made[n], r)
		if held := (name{r.Tenant, r.Kind, r.Reference}); r.Reference != "" {
			if references[held] {
				v.add(Twice, fmt.Sprint(r, " has the reference of another row"))
			}
			references[held] = true
		}
	}
	for _, in := range intents {
		n := name{in.Tenant, in.kind(), in.Key}
		rows := made[n]
		if delete(made, n); len(rows) > 0 && n.kind != "item" {
			b.maker[rows[0].ID] = in
		}
		answer, answered := in.Answer()
		refused := answer.Status == http.StatusUnprocessableEntity
		switch {
		case len(rows) > 1:
			v.add(Twice, fmt.Sprintf("%s made %d rows", in, len(rows)))
		case refused && len(rows) > 0:
			v.add(Unexpected, fmt.Sprint(rows[0]))
		case refused || !answered:
		case len(rows) == 0:
			v.add(Lost, fmt.Sprintf("%s was answered %d, and has no row", in, answer.Status))
		case !b.agree(in, answer, rows[0]):
			v.add(Wrong, fmt.Sprintf("%s asked %s and was told %s, but made %#v", in, in.Body, answer.Body, rows[0]))
		}
	}
	for _, rows := range made {
		v.add(Unexpected, fmt.Sprint(rows[0]))
	}
}

// agree reports whether a row is what was asked for, and what its client was told.
func (b *books) agree(in *Intent, answer Reply, r row) bool {
	asked, told := parse(in.Body), parse(answer.Body)
	if r.ID != idOf(cmp.Or(told.ID, told.Payment, told.Refund)) || (told.Amount != "" && minor(told.Amount) != r.Amount) {
		return false
	}
	switch r.Kind {
	case "account":
		return r.Amount >= 0 || asked.AllowNegative
	case "order":
		cancelled := slices.ContainsFunc(in.Cancels, func(r Reply) bool { return r.Status == http.StatusOK })
		return r.Amount == minor(asked.Items[0].Price)+b.added[r.ID] &&
			(r.Status == "cancelled" || !cancelled) && (r.Status != "cancelled" || len(in.Cancels) > 0)
	case "transfer":
		return r.Parent == idOf(asked.From) && r.Other == idOf(asked.To) && r.Amount == minor(asked.Amount)
	case "payment", "refund":
		if answer.Status == http.StatusPaymentRequired {
			told.Status = "failed"
		}
		return r.Parent == idOf(cmp.Or(asked.Order, asked.Payment)) && r.Other == idOf(asked.Account) &&
			r.Amount == minor(asked.Amount) && (r.Status == told.Status || told.Status == "pending")
	}
	return true
}
