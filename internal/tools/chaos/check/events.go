package check

import (
	"cmp"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"time"
)

// Event is what the checker keeps of an event's body.
type Event struct {
	ID, Type string
	about    id
	status   string
	amount   int64
	at       int64  // in microseconds since 1970
	checksum uint32 // of the body
}

// ParseEvent reads an event of the feed, or the body of a delivery.
func ParseEvent(text []byte) Event {
	var e struct {
		ID, Type  string
		Timestamp time.Time
		Data      body
	}
	_ = json.Unmarshal(text, &e) // what is missing then fails its check
	return Event{
		ID: e.ID, Type: e.Type, about: idOf(e.Data.ID), status: e.Data.Status, amount: minor(cmp.Or(e.Data.Amount, e.Data.Balance)),
		at: e.Timestamp.UnixMicro(), checksum: crc32.ChecksumIEEE(text),
	}
}

// change is what an event reports.
type change struct {
	tenant, kind, what string
	about              id
}

// endings are the changes after which a resource has no other.
var endings = []string{"succeeded", "failed", "captured", "voided", "expired", "paid", "cancelled", "deleted"}

// mayFollow reports whether a resource's changes can come in this order. A reversal is created as a transaction too.
func mayFollow(before, next string) bool {
	if next == "created" {
		return before == "" || before == "created"
	}
	return before != "" && !slices.Contains(endings, before)
}

// checkFeeds compares what each follower read with the order of the events in the database, and with the changes
// that the rows show.
func (v *verdict) checkFeeds(feeds map[string][]Event, b *books, upgraded bool) {
	required, allowed := b.changes(upgraded)
	for tenant, feed := range feeds {
		seen, latest, inOrder := make(map[string]bool, len(feed)), map[id]string{}, true
		for i, e := range feed {
			if seen[e.ID] {
				v.add(Twice, fmt.Sprintf("%s's feed repeated %s", tenant, e.ID))
				continue
			}
			if stored := b.feeds[tenant]; inOrder && (i >= len(stored) || stored[i] != idOf(e.ID)) {
				v.add(Changed, fmt.Sprintf("%s's feed had another event %d than the database: %s", tenant, i+1, e.ID))
				inOrder = false
			}
			kind, what, _ := strings.Cut(e.Type, ".")
			if _, isIntent := b.moved[kind]; isIntent && what == "updated" { // it keeps the status, even a final one
				if status := strings.Replace(latest[e.about], "created", "processing", 1); e.status != status {
					v.add(Wrong, fmt.Sprintf("%s's feed had %+v while %s was %s", tenant, e, b.find(e.about), status))
				}
				if seen[e.ID] = true; e.status == "succeeded" {
					required[change{tenant, kind, what, e.about}]--
				}
				continue
			}
			if before := latest[e.about]; !mayFollow(before, what) {
				v.add(Wrong, fmt.Sprintf("%s's feed is out of order: %s of %s came after %q", tenant, e.Type, b.find(e.about), before))
			}
			if !b.describes(e) {
				v.add(Wrong, fmt.Sprintf("%s's feed had %+v, which is not true of %s", tenant, e, b.find(e.about)))
			}
			seen[e.ID], latest[e.about] = true, what
			required[change{tenant, kind, what, e.about}]--
		}
	}
	for c, n := range required {
		if n > 0 {
			v.add(Lost, fmt.Sprintf("%s has no %s.%s in the feed", b.find(c.about), c.kind, c.what))
		}
		if n < -allowed[c] {
			v.add(Unexpected, fmt.Sprintf("%s's feed had, for no change, %s.%s of %s", c.tenant, c.kind, c.what, c.about))
		}
	}
}

// changes counts the events that there must be, and those that there may be although no row shows it.
func (b *books) changes(upgraded bool) (required, allowed map[change]int) {
	required, allowed = make(map[change]int, len(b.rows)), map[change]int{}
	updates := required
	if upgraded { // the last release wrote none
		updates = allowed
	}
	for _, r := range b.rows {
		own := func(what string) change { return change{r.Tenant, r.Kind, what, r.ID} }
		order := func(what string) change { return change{r.Tenant, "order", what, r.Parent} }
		switch {
		case r.Kind == "system account", r.Detail == "operator": // a command makes an endpoint with no event
		case isPremium(r.Kind): // the adopter has no feed
		case r.Kind == "item":
			required[order("updated")]++
		default:
			required[own("created")]++
		}
		if r.Kind == "adjustment" || (r.Kind == "refund" && r.Status == "succeeded") {
			updates[change{r.Tenant, b.find(r.Parent).Kind, "updated", r.Parent}]++
		}
		if r.updates > 0 {
			required[own("updated")] = r.updates
		}
		if r.Kind == "refund" { // it may have come back
			allowed[own("updated")]++
		}
		if r.Kind == "reversal" {
			required[change{r.Tenant, "transaction", "created", r.ID}]++
		}
		if slices.Contains(endings, r.Status) && r.Status != "paid" {
			required[own(r.Status)]++
		}
		if _, goesToProvider := b.moved[r.Kind]; goesToProvider && r.maker != nil {
			allowed[own("needs_review")]++
			answer, _ := r.maker.Answer()
			asked := parse(r.maker.Body)
			if method := cmp.Or(asked.Method, asked.Destination.Number); parse(answer.Body).Status == "pending" {
				required[own("pending")]++
			} else if method == "pm_pending" || method == "pm_abandoned" {
				allowed[own("pending")]++
			}
		}
		if r.Kind == "payment" && r.Parent != "" {
			required[order("paying")]++
			required[order(map[string]string{"succeeded": "paid", "failed": "open"}[r.Status])]++
		}
	}
	return required, allowed
}

// firstStatuses has the status with which each kind of resource starts.
var firstStatuses = map[string]string{
	"hold": "held", "order": "open", "payment": "processing", "refund": "processing", "payout": "processing", "webhook_endpoint": "enabled",
}

// describes reports whether an event has the status that its type says, and its resource's amount.
func (b *books) describes(e Event) bool {
	kind, status, _ := strings.Cut(e.Type, ".")
	r := b.find(e.about)
	if status == "created" || status == "updated" || status == "deleted" {
		status = firstStatuses[kind]
	}
	if r.Detail == "provider_refund" {
		status = "succeeded"
	}
	amount := r.Amount
	switch added, items := b.added(r.ID); {
	case e.Type == "account.updated": // no row shows its balance at that moment
		amount = e.amount
	case kind == "account": // it starts empty
		amount = 0
	case e.Type == "order.created":
		amount -= added
	case e.Type == "order.updated" && items > 1 && e.amount > amount-added: // it had other totals on the way
		amount = min(amount, e.amount)
	}
	return r.Kind == "" || (e.status == status && e.amount == amount) // with no row, it is unexpected
}
