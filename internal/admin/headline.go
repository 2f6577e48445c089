package admin

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sekali/sekali/db/paydb"
)

// finding is one sentence of a headline. Its Tone is a class in console.css.
type finding struct{ Tone, Text string }

const (
	toneGood    = "succeeded"
	tonePlain   = "plain"
	toneWaiting = "pending"
	toneWarning = "failed"
)

// wording has the words in which a headline speaks of one kind of intent.
type wording struct {
	source                          paydb.Source
	done, notDone, whether, waiting string
}

var wordings = []wording{
	{paydb.SourcePayment, "Charged", "Not charged", "the payer was charged", "Waiting for the payer to pay"},
	{paydb.SourceRefund, "Refunded", "Not refunded", "the payer was refunded", "Waiting for the provider to refund"},
	{paydb.SourcePayout, "Paid out", "Not paid out", "the recipient was paid", "Waiting for the provider to pay out"},
}

// Headline says what became of the money. It counts only when the page has all that is related, and
// it states an outcome without reserve only when nothing on the page casts doubt on it.
func (t *timeline) Headline() (findings []finding) {
	if t.IsPaged() || t.TooMany {
		return []finding{{toneWarning, "There is more than this page shows, so nothing is counted."}}
	}
	for _, w := range wordings {
		findings = append(findings, t.findings(w)...)
	}
	for _, w := range t.endpoints {
		if w.DisabledReason != "" {
			findings = append(findings, finding{toneWarning, "This webhook endpoint is disabled, and gets no events."})
		} else if w.FailingSince != nil {
			findings = append(findings, finding{toneWaiting, "Deliveries to this webhook endpoint are failing."})
		}
	}
	switch {
	case len(findings) == 0 && slices.ContainsFunc(t.Resources, func(r resource) bool { return r.Kind == "order" }):
		findings = []finding{{tonePlain, "No payment names this order."}}
	case len(t.Resources) == 0 && t.refusals > 0:
		findings = append(findings, finding{tonePlain, "This request was refused, and moved no money. One under another key may have."})
	}
	return findings
}

// tally has the amounts of one kind of intent, by what is known of each.
type tally struct {
	succeeded, failed, pending, unknown []string
	// unconfirmed is set if the provider has yet to confirm a failure.
	unconfirmed bool
	// resolved is set if an outcome rests on an operator's word.
	resolved bool
}

func (t *timeline) tally(source paydb.Source) (n tally) {
	for _, in := range t.intents {
		if in.source != source || t.undone(in) {
			continue
		}
		n.resolved = n.resolved || in.resolved
		switch in.status {
		case paydb.StatusSucceeded:
			n.succeeded = append(n.succeeded, in.amount)
		case paydb.StatusFailed:
			n.failed, n.unconfirmed = append(n.failed, in.amount), n.unconfirmed || in.checkAt != nil
		case paydb.StatusPending:
			n.pending = append(n.pending, in.amount)
		default:
			n.unknown = append(n.unknown, in.amount)
		}
	}
	return n
}

// undone reports whether a refund or a payout that succeeded has come back. Its adjustment then speaks for it.
func (t *timeline) undone(in intent) bool {
	return slices.ContainsFunc(t.adjustments, func(a paydb.Adjustment) bool {
		returned := cmp.Or(a.RefundID, a.PayoutID)
		return returned != nil && *returned == in.id
	})
}

// adjustmentWordings has the kind of intent that each adjustment changes, and a sentence for its amount.
var adjustmentWordings = map[paydb.AdjustmentKind]struct {
	source paydb.Source
	finding
}{
	paydb.AdjustmentDispute:        {paydb.SourcePayment, finding{toneWarning, "The provider took back %s for a dispute."}},
	paydb.AdjustmentDisputeWon:     {paydb.SourcePayment, finding{tonePlain, "The tenant won a dispute, and got %s back."}},
	paydb.AdjustmentReversal:       {paydb.SourcePayment, finding{toneWarning, "The provider then reversed %s."}},
	paydb.AdjustmentRefundFailed:   {paydb.SourceRefund, finding{toneWarning, "A refund of %s failed after it had succeeded, so the payer does not have it."}},
	paydb.AdjustmentPayoutReturned: {paydb.SourcePayout, finding{toneWarning, "A payout of %s was returned, so the recipient does not have it."}},
}

func (t *timeline) findings(w wording) (findings []finding) {
	say := func(tone, format string, args ...any) {
		findings = append(findings, finding{tone, fmt.Sprintf(format, args...)})
	}
	n := t.tally(w.source)
	open, closed := t.differences(w.source)
	switch {
	case open:
		say(toneWarning, "The provider's books differ from ours, so it is not certain whether or how often %s.", w.whether)
	case closed:
		say(toneWarning, "The provider's books differed from ours. An operator's note below says what was done.")
	}

	qualifier := ""
	if n.resolved {
		qualifier = ", according to an operator"
	}
	// When payments that are not counted may be for the same purchase, the headline must not seem to speak for the payer.
	partial := w.source == paydb.SourcePayment && (t.Duplicates.mayHaveCharged || t.Duplicates.Narrowed)
	unsettled := len(n.unknown)+len(n.pending) > 0
	switch count := len(n.succeeded); {
	case count > 0 && (open || closed):
		say(tonePlain, "Our books have %s as %s.", list(n.succeeded), strings.ToLower(w.done))
	case count > 0 && (unsettled || n.unconfirmed):
		say(toneWaiting, "%s %s so far%s: %s.", w.done, times(count), qualifier, list(n.succeeded))
	case count > 1 && w.source != paydb.SourceRefund: // a payment is often refunded in parts
		say(toneWarning, "%s %s%s: %s.", w.done, times(count), qualifier, list(n.succeeded))
	case count > 0 && partial:
		say(tonePlain, "What you searched for made one charge%s: %s.", qualifier, list(n.succeeded))
	case count > 0:
		say(toneGood, "%s %s%s: %s.", w.done, times(count), qualifier, list(n.succeeded))
	case len(n.failed) == 0 || open || closed || unsettled || n.unconfirmed:
	case partial:
		say(tonePlain, "What you searched for made no charge%s.", qualifier)
	default:
		say(tonePlain, "%s%s.", w.notDone, qualifier)
	}
	if len(n.unknown) > 0 {
		say(toneWarning, "It is not known yet whether %s %s.", w.whether, list(n.unknown))
	}
	if len(n.pending) > 0 {
		say(toneWaiting, "%s %s.", w.waiting, list(n.pending))
	}
	if n.unconfirmed {
		say(toneWaiting, "A %s failed, but the provider has not yet confirmed that it moved no money.", w.source)
	}
	if partial && t.Duplicates.mayHaveCharged {
		say(toneWaiting, "A similar payment may be for the same purchase. See the possible duplicates below.")
	} else if partial {
		say(toneWaiting, "Only the nearest payments were checked for duplicates.")
	}
	for _, a := range t.adjustments {
		if words := adjustmentWordings[a.Kind]; words.source == w.source {
			say(words.Tone, words.Text, amount(max(a.Amount, -a.Amount), a.Currency))
		}
	}
	return findings
}

// differences reports whether one kind of intent has discrepancies that are open, and ones that an operator closed.
func (t *timeline) differences(source paydb.Source) (open, closed bool) {
	for _, d := range t.discrepancies {
		if d.Source == source {
			open, closed = open || d.ClosedAt == nil, closed || (d.ClosedAt != nil && !t.hasPosted(d))
		}
	}
	return open, closed
}

// hasPosted reports whether Sekali has since recorded a discrepancy's money, so that the books agree again: for a
// request that was resent after a restore, as a refund that was made at the provider, or as an adjustment.
func (t *timeline) hasPosted(d paydb.Discrepancy) bool {
	if d.IntentID != nil {
		return d.Problem == "failed_after_success" && slices.ContainsFunc(t.adjustments, func(a paydb.Adjustment) bool { return a.ProviderID == d.ProviderID })
	}
	return slices.ContainsFunc(t.intents, func(in intent) bool {
		return in.providerID == d.ProviderID && in.status == paydb.StatusSucceeded && !in.resolved
	})
}

func times(count int) string {
	if count == 1 {
		return "once"
	}
	return fmt.Sprint(count, " times")
}

func list(amounts []string) string { return strings.Join(amounts, " and ") }
