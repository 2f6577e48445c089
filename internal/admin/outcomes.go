package admin

import (
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/sekali/sekali/db/paydb"
)

// appliedWithin is the longest that Sekali is taken to need for posting what a notification says.
const appliedWithin = 5 * time.Second

// providerChange is something that the provider did by itself to an intent that had succeeded.
type providerChange struct {
	intentID uuid.UUID
	at       time.Time
	// what completes "The provider notified Sekali of".
	what string
}

var adjustmentNames = map[paydb.AdjustmentKind]string{
	paydb.AdjustmentDispute:        "a dispute",
	paydb.AdjustmentDisputeWon:     "a dispute that was won",
	paydb.AdjustmentReversal:       "a reversal",
	paydb.AdjustmentRefundFailed:   "a refund that failed after it had succeeded",
	paydb.AdjustmentPayoutReturned: "a returned payout",
}

// noteNotifications adds an intent's notifications. Their rows have only the intent's outcome, which a dispute
// leaves as succeeded. So one that came after the success is named for what was posted just after it.
func (t *timeline) noteNotifications(in intent) {
	slices.SortFunc(in.notifications, func(a, b paydb.Notification) int { return a.CreatedAt.Compare(b.CreatedAt) })
	for i, n := range in.notifications {
		what := fmt.Sprintf("The provider notified Sekali that the %s %s", in.source, notifiedOutcomes[n.Outcome])
		if in.succeededAt != nil && n.CreatedAt.After(*in.succeededAt) {
			var posted []string
			for _, c := range t.changes {
				isForLater := i+1 < len(in.notifications) && in.notifications[i+1].CreatedAt.Before(c.at)
				if wait := c.at.Sub(n.CreatedAt); c.intentID == in.id && wait >= 0 && wait < appliedWithin && !isForLater {
					posted = append(posted, c.what)
				}
			}
			if len(posted) > 0 {
				what = "The provider notified Sekali of " + list(posted)
			} else if n.Outcome == paydb.OutcomeSucceeded {
				what = fmt.Sprintf("The provider sent a notification about the %s, which had succeeded already", in.source)
			}
		}
		t.note(n.CreatedAt, "webhook", in.name, what, n.EventID)
	}
}

var notifiedOutcomes = map[paydb.Outcome]string{
	paydb.OutcomeSucceeded: "succeeded",
	paydb.OutcomeDeclined:  "failed",
	paydb.OutcomePending:   "was pending",
	paydb.OutcomeNotDone:   "was not made",
	paydb.OutcomeUnknown:   "had a status that Sekali does not understand",
}

// noteOwnCheck adds an outcome that no attempt, notification or operator brought. It came from a poll or from
// reconciliation, and neither has a row of its own.
func (t *timeline) noteOwnCheck(in intent) {
	settledAt, outcome := in.succeededAt, paydb.OutcomeSucceeded
	if in.status == paydb.StatusFailed {
		outcome = paydb.OutcomeDeclined
		if i := slices.IndexFunc(t.Steps, func(s step) bool { return s.About == in.name && s.What == string(in.source)+".failed" }); i >= 0 {
			settledAt = new(time.Time(t.Steps[i].At))
		}
	}
	if settledAt == nil || in.providerID == "" || len(in.attempts) == 0 {
		return
	}
	explained := slices.ContainsFunc(in.attempts, func(a paydb.Attempt) bool { return a.Outcome == outcome }) ||
		slices.ContainsFunc(in.notifications, func(n paydb.Notification) bool { return n.Outcome == outcome && !n.CreatedAt.After(*settledAt) }) ||
		slices.ContainsFunc(in.reviews, func(r paydb.Review) bool { return r.Status == in.status && !r.CreatedAt.After(*settledAt) })
	if explained {
		return
	}
	detail := "No notification had said so."
	if in.reason != "" {
		detail = "Reason: " + in.reason + "."
	}
	t.note(*settledAt, "provider", in.name, fmt.Sprintf("Sekali checked with the provider, and learned that the %s %s", in.source, in.status), detail)
}

// resultOfRecheck says what a recheck that settled nothing found. The provider's answer is not stored, but any
// record of the provider's would have given the intent its id there.
func resultOfRecheck(r paydb.Review, providerID string) string {
	switch {
	case r.Action != "recheck" || r.Status == paydb.StatusSucceeded:
		return ""
	case providerID == "":
		return "It found no record at the provider, which either had none or gave no clear answer."
	case r.Status == paydb.StatusFailed:
		return ""
	}
	return "The provider's answer did not settle it."
}
