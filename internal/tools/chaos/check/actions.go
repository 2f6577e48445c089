package check

import (
	"cmp"
	"fmt"
	"net/http"
)

// actions has the kinds of intent that end a hold or a payment, each with the state in which it leaves it.
var actions = map[string]string{"capture": "captured", "void": "voided", "cancel": "cancelled"}

// state returns the status of a row, or the reason of a payment that has failed.
func (r *row) state() string {
	if r.Kind == "payment" && r.Status == "failed" {
		return r.Detail
	}
	return r.Status
}

// checkActions matches the captures, voids and cancels that succeeded with the holds and payments that ended so.
func (v *verdict) checkActions(intents []*Intent, b *books) {
	done := map[id]int{}
	for _, in := range intents {
		want := actions[in.kind()]
		if want == "" {
			continue
		}
		answer, _ := in.Answer()
		switch r := b.find(in.target()); {
		case answer.Status == http.StatusUnprocessableEntity && r.state() == "cancelled":
			v.add(Wrong, fmt.Sprintf("%s was cancelled, and %s was refused", r, in))
		case answer.Status != http.StatusOK:
		case r.state() != want:
			v.add(Lost, fmt.Sprintf("%s is not %s, though %s was answered", r, want, in))
		case want == "captured" && !b.captured(r, parse(in.Body), parse(answer.Body)):
			v.add(Wrong, fmt.Sprintf("%s was captured as %v, though %s asked %s and was told %s", r, b.transferred(r.Parent), in, in.Body, answer.Body))
			fallthrough
		default:
			done[r.ID]++
		}
	}
	for _, r := range b.rows {
		switch state := r.state(); {
		case r.Kind == "hold" && done[r.ID] > 1: // a payment may be cancelled again
			v.add(Twice, fmt.Sprintf("%s was %s %d times", r, state, done[r.ID]))
		case done[r.ID] == 0 && r.Kind != "order" && (state == "captured" || state == "voided" || state == "cancelled"):
			v.add(Unexpected, fmt.Sprintf("%s is %s, and no client was told so", r, state))
		}
	}
}

// captured reports whether a hold's transaction is what its capture asked for, and was told.
func (b *books) captured(hold *row, asked, told body) bool {
	amount := cmp.Or(minor(asked.Amount), hold.Amount)
	return minor(told.Captured) == amount && idOf(told.Transaction) == hold.Parent &&
		sameMoves(b.transferred(hold.Parent), divide(hold.Account, hold.Other, amount, asked.splits()))
}
