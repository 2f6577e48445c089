package check

import (
	"cmp"
	"fmt"
	"net/http"
)

// checkRows matches each intent with the one row that its answer promised, or with none.
func (v *verdict) checkRows(intents []*Intent, b *books) {
	type name struct{ tenant, kind, key string }
	made := map[name][]row{}
	for _, r := range b.rows {
		n := name{r.Tenant, r.Kind, r.Key}
		made[n] = append(made[n], r)
	}
	for _, in := range intents {
		n := name{in.Tenant, in.kind(), in.Key}
		rows := made[n]
		delete(made, n)
		answer, answered := in.Answer()
		refused := answer.Status == http.StatusUnprocessableEntity
		switch {
		case len(rows) > 1:
			v.add(Twice, fmt.Sprintf("%s made %d rows", in, len(rows)))
		case refused && len(rows) > 0:
			v.add(Unbidden, fmt.Sprint(rows[0]))
		case refused || !answered:
		case len(rows) == 0:
			v.add(Lost, fmt.Sprintf("%s was answered %d, and has no row", in, answer.Status))
		case !agree(in, answer, rows[0]):
			v.add(Wrong, fmt.Sprintf("%s asked %s and was told %s, but made %#v", in, in.Body, answer.Body, rows[0]))
		}
	}
	for _, rows := range made {
		v.add(Unbidden, fmt.Sprint(rows[0]))
	}
}

// agree reports whether a row is what was asked for, and what its client was told.
func agree(in *Intent, answer Reply, r row) bool {
	asked, told := parse(in.Body), parse(answer.Body)
	if r.ID != idOf(cmp.Or(told.ID, told.Payment, told.Refund)) {
		return false
	}
	switch r.Kind {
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
