package check

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
)

// checkRows matches each intent with the one row that its answer promised, or with none.
func (v *verdict) checkRows(intents []*Intent, b *books) {
	b.addDeletedEndpoints(intents)
	type name struct{ tenant, kind, key string }
	made, references := make(map[name][]*row, len(intents)), map[name]bool{}
	for _, r := range b.rows {
		if n := (name{r.Tenant, r.Kind, r.Key}); r.Key != "" || !r.madeWithoutKey() {
			made[n] = append(made[n], r)
		}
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
		if delete(made, n); len(rows) > 0 {
			rows[0].maker = in
		}
		v.checkCancels(in, rows)
		answer, answered := in.Answer()
		refused := answer.Status == http.StatusUnprocessableEntity
		switch {
		case len(rows) > 1:
			v.add(Twice, fmt.Sprintf("%s made %d rows", in, len(rows)))
		case refused && len(rows) > 0:
			v.add(Unexpected, fmt.Sprint(rows[0], " was refused"))
		case refused || !answered || actions[n.kind] != "" || n.kind == "freeze" || n.kind == "unfreeze":
		case len(rows) == 0:
			v.add(Lost, fmt.Sprintf("%s was answered, and has no row", in))
		case !b.agree(in, answer, rows[0]):
			v.add(Wrong, fmt.Sprintf("%s made another row than it should: it asked %s, was told %s, and made %+v", in, in.Body, answer.Body, *rows[0]))
		}
	}
	for _, rows := range made {
		v.add(Unexpected, fmt.Sprint(rows[0], " has no intent"))
	}
}

// madeWithoutKey reports whether a row may have no key. Other checks find what made those.
func (r *row) madeWithoutKey() bool {
	return slices.Contains([]string{"system account", "transaction", "adjustment"}, r.Kind) ||
		r.Detail == "provider_refund" || r.Detail == "operator" || (r.Kind == "transfer" && r.Parent != "")
}

// addDeletedEndpoints stands in for the rows that deletions have removed. One that is still there is then a second row.
func (b *books) addDeletedEndpoints(intents []*Intent) {
	for _, in := range intents {
		if len(in.Deletes) > 0 && in.kind() == "webhook_endpoint" {
			answer, _ := in.Answer()
			told := parse(answer.Body)
			b.add(&row{Kind: in.kind(), Tenant: in.Tenant, Key: in.Key, ID: idOf(told.ID), Status: "deleted", EventTypes: told.EventTypes})
		}
	}
}

// agree reports whether a row is what was asked for, and what its client was told.
func (b *books) agree(in *Intent, answer Reply, r *row) bool {
	asked, told := parse(in.Body), parse(answer.Body)
	if cmp.Or(r.ID, r.Parent) != idOf(cmp.Or(told.ID, told.Payment, told.Refund, told.Payout)) ||
		(told.Amount != "" && minor(told.Amount) != r.Amount) || (asked.Amount != "" && minor(asked.Amount) != r.Amount) {
		return false
	}
	switch r.Kind {
	case "account":
		return r.Amount >= 0 || asked.AllowNegative
	case "order":
		added, _ := b.added(r.ID)
		cancelled := slices.ContainsFunc(in.Deletes, func(r Reply) bool { return r.Status == http.StatusOK })
		return r.Amount == minor(asked.Items[0].Price)+added && (r.Status == "cancelled" || !cancelled) && (r.Status != "cancelled" || len(in.Deletes) > 0)
	case "transfer", "hold":
		return r.Account == idOf(asked.From) && r.Other == idOf(asked.To) && (r.Status != "expired" || !in.Expires.IsZero())
	case "transaction":
		return sameMoves(b.transferred(r.ID), asked.moves()) && sameMoves(asked.moves(), told.moves())
	case "reversal":
		return r.Other == idOf(cmp.Or(asked.Transfer, asked.Transaction)) &&
			sameMoves(b.transferred(r.ID), reversed(b.transferred(r.Other))) && sameMoves(b.transferred(r.ID), told.moves())
	case "payment", "refund", "payout":
		if answer.Status == http.StatusPaymentRequired {
			told.Status = "failed"
		}
		split := maps.Equal(r.splits(), asked.splits())
		if r.Kind == "refund" && asked.Splits == nil {
			split = b.inProportion(r)
		}
		return split && r.Parent == idOf(cmp.Or(asked.Order, asked.Payment)) && r.Account == idOf(asked.Account) && r.Other == idOf(asked.Liable) &&
			(r.Status == told.Status || told.Status == "pending")
	case "webhook_endpoint":
		return slices.Equal(r.EventTypes, slices.Sorted(slices.Values(asked.EventTypes)))
	}
	return true
}
