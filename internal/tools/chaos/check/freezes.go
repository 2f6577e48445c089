package check

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

// freeze is one time that an account was frozen. It may have been from asked to ended, and certainly was from answered to unfreezeAsked.
type freeze struct {
	account                               id
	asked, answered, unfreezeAsked, ended time.Time
}

// freezesOf returns the freezes of each tenant, in order. A tenant has one at a time.
func freezesOf(intents []*Intent) map[string][]freeze {
	freezes := map[string][]freeze{}
	for _, in := range intents {
		switch answer, _ := in.Answer(); in.kind() {
		case "freeze":
			freezes[in.Tenant] = append(freezes[in.Tenant], freeze{account: in.target(), asked: in.FirstSent(), answered: answer.Received})
		case "unfreeze":
			last := &freezes[in.Tenant][len(freezes[in.Tenant])-1]
			last.unfreezeAsked, last.ended = in.FirstSent(), answer.Received
		}
	}
	return freezes
}

// checkFreezes finds a request that took money from an account while it was certainly frozen, and one that was
// refused while it certainly was not. Call it after checkRows.
func (v *verdict) checkFreezes(intents []*Intent, b *books) {
	freezes := freezesOf(intents)
	took := func(in *Intent, moves []move) {
		answer, answered := in.Answer()
		if !answered {
			return
		}
		sent := in.FirstSent()
		for _, f := range freezes[in.Tenant] {
			if sent.After(f.answered) && answer.Received.Before(f.unfreezeAsked) && slices.ContainsFunc(moves, func(m move) bool { return m.from == f.account }) {
				v.add(Unexpected, fmt.Sprintf("%s took money from %s while it was frozen", in, b.find(f.account)))
			}
		}
	}
	for _, r := range b.rows {
		switch {
		case r.maker == nil:
		case r.Kind == "hold" || r.Kind == "payout": // it reserves the money, whatever happens later
			took(r.maker, []move{{from: r.Account}})
		case r.Kind == "transaction" || r.Kind == "reversal":
			took(r.maker, b.transferred(r.ID))
		default:
			took(r.maker, b.moves(r))
		}
	}
	for _, in := range intents {
		answer, _ := in.Answer()
		explains := func(f freeze) bool {
			return answer.Received.After(f.asked) && in.FirstSent().Before(f.ended) && strings.Contains(answer.Body, string(f.account))
		}
		switch kind := in.kind(); {
		case answer.Code() == "ACCOUNT_FROZEN" && !slices.ContainsFunc(freezes[in.Tenant], explains):
			v.add(Wrong, fmt.Sprintf("%s was refused for an account that was not frozen: %s", in, answer.Body))
		case kind == "capture" && answer.Status == http.StatusOK:
			took(in, []move{{from: b.find(in.target()).Account}})
		case kind == "freeze" || kind == "unfreeze":
			b.find(in.target()).updates++
		}
	}
}
