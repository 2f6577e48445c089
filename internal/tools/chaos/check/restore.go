package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"
)

// intentName identifies an intent, and the row that it makes.
type intentName struct{ tenant, kind, key string }

// restore is what the checker knows of one.
type restore struct {
	// lost has the rows of the lost database, by their reference at the provider.
	lost map[string]*row
	// closed has the references of the discrepancies that the operator has dealt with.
	closed map[string]bool
}

// Request is an intent as its client remembers it.
type Request struct {
	*Intent
	// Answer is the final answer that it had, or zero.
	Answer Reply
}

// Rewind takes out of the history what a restore may lose: the answers that came after its point in time, unless
// the backup has what they did, and the events that the backup lacks. All else must still hold. It returns every
// request as it was. Call it before anything has changed the restored database. lostURL is the database that was lost.
func (c Checker) Rewind(ctx context.Context, pointInTime time.Time, lostURL string) (requests []Request, err error) {
	kept, keptErr := c.readBooks(ctx)
	lost, lostErr := Checker{DatabaseURL: lostURL, ProviderURL: c.ProviderURL}.readBooks(ctx)
	if err := errors.Join(keptErr, lostErr); err != nil {
		return nil, err
	}
	h := c.History
	h.mu.Lock()
	defer h.mu.Unlock()
	h.restore = restore{lost: map[string]*row{}, closed: map[string]bool{}}
	for _, r := range lost.rows {
		if _, listed := lost.moved[r.Kind]; listed {
			h.restore.lost[r.Reference] = r
		}
	}
	for _, m := range lost.moved["refund"] { // one that was made at the provider may not have been posted yet
		h.restore.lost[m.Reference] = cmp.Or(h.restore.lost[m.Reference], &row{})
	}

	rows := kept.byIntent()
	for _, in := range h.intents {
		answer, answered := in.Answer()
		requests = append(requests, Request{in, answer})
		if !answered || (answer.Received.After(pointInTime) && !kept.backs(in, answer, rows)) {
			in.replies, in.forgotten = nil, true
		}
	}

	events := map[id]bool{}
	for _, feed := range kept.feeds {
		for _, event := range feed {
			events[event] = true
		}
	}
	h.deliveries = slices.DeleteFunc(h.deliveries, func(d Delivery) bool { return !events[idOf(d.Event.ID)] })
	h.feeds = nil // the followers start again
	return requests, nil
}

func (b *books) byIntent() map[intentName]*row {
	rows := make(map[intentName]*row, len(b.rows))
	for _, r := range b.rows {
		rows[intentName{r.Tenant, r.Kind, r.Key}] = r
	}
	return rows
}

// backs reports whether an answer must stay true of a backup's books, though it came after the backup began.
func (b *books) backs(in *Intent, answer Reply, rows map[intentName]*row) bool {
	switch kind := in.kind(); {
	case kind == "cancel": // it is always sent again
		return false
	case answer.Status == http.StatusUnprocessableEntity:
		return true
	case actions[kind] != "":
		return b.find(in.target()).Status == actions[kind]
	default: // one that was processing in the backup is settled without ever being pending
		r := rows[intentName{in.Tenant, kind, in.Key}]
		return r != nil && (r.Status != "processing" || parse(answer.Body).Status != "pending")
	}
}

// CloseDiscrepancy records that the operator has dealt with the money under a reference.
func (h *History) CloseDiscrepancy(reference string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.restore.closed[reference] = true
}

// ExcuseAdjustments takes out of the history what the provider did to a lost payment, refund or payout that no
// resend has brought back, and returns how much that was. The books have nothing to post it to.
func (c Checker) ExcuseAdjustments(ctx context.Context) (int, error) {
	b, err := c.readBooks(ctx)
	if err != nil {
		return 0, err
	}
	h := c.History
	h.mu.Lock()
	defer h.mu.Unlock()
	gone := map[string]bool{}
	for _, r := range h.restore.lost {
		gone[r.ProviderID] = r.Key != ""
	}
	for _, r := range b.rows {
		delete(gone, r.ProviderID)
	}
	before := len(h.adjustments)
	h.adjustments = slices.DeleteFunc(h.adjustments, func(a Adjustment) bool { return gone[a.Of] || gone[a.ProviderID] })
	return before - len(h.adjustments), nil
}

// checkRestore looks at the money that has moved under a reference that the books have lost. Its intent must not have
// moved money again. If the operator has dealt with it, it is taken out of b, and otherwise checkProvider reports it.
// Closing a discrepancy excuses no other money.
func (v *verdict) checkRestore(restored restore, b *books) {
	if restored.lost == nil {
		return
	}
	rows, booked := b.byIntent(), map[string]bool{}
	for _, r := range b.rows {
		booked[r.Reference] = true
	}
	for kind, movements := range b.moved {
		b.moved[kind] = slices.DeleteFunc(movements, func(m Movement) bool {
			lost := restored.lost[m.Reference]
			if lost == nil || booked[m.Reference] {
				return false
			}
			if again := rows[intentName{lost.Tenant, kind, lost.Key}]; lost.Key != "" && again != nil && again.Status == "succeeded" {
				v.add(Twice, fmt.Sprint(again, " moved money before the restore, and again after it"))
			}
			return restored.closed[m.Reference]
		})
	}
}
