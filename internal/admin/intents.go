package admin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/sekali/sekali/db/keydb"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
)

// intent is what the headline and the next steps need to know of a payment, a refund or a payout.
type intent struct {
	source                        paydb.Source
	id                            uuid.UUID
	provider                      string
	name, amount                  string
	status                        paydb.Status
	reason                        string
	providerID, providerReference string
	checkAt                       *time.Time
	// resolved reports that an operator gave it its status.
	resolved    bool
	succeededAt *time.Time

	attempts      []paydb.Attempt
	notifications []paydb.Notification
	reviews       []paydb.Review
}

// addPayment also adds its order, and so that order's other payments, since any of them may be the one that paid.
func (t *timeline) addPayment(ctx context.Context, paymentID uuid.UUID) error {
	p, err := t.pay.GetPayment(ctx, paydb.GetPaymentParams{TenantID: t.Tenant, ID: paymentID})
	if err != nil {
		return err
	}
	t.payments = append(t.payments, p)
	note, links := p.Message, append(linkTo("To", id.Account, &p.AccountID), linkToSplits("to", p.SplitAccountIds, p.SplitAmounts, p.Currency)...)
	if p.Customer != "" {
		links = append(links, link{"Customer", p.Customer})
	}
	switch {
	case p.CancelRequested && p.Status != paydb.StatusFailed && p.Status != paydb.StatusSucceeded:
		note = sentences(note, "The tenant has asked to cancel it. Until the provider confirms that, the payer can still pay.")
	case p.CancelRequested && p.Status == paydb.StatusSucceeded:
		note = sentences(note, "The tenant asked to cancel it, but the payer paid first.")
	case p.Status == paydb.StatusPending:
		note = sentences(note, fmt.Sprintf("It expires at %s.", displayTime(*p.Deadline)))
	}
	err = t.addIntent(ctx, paydb.Intent{
		Source: paydb.SourcePayment, ID: p.ID, Amount: p.Amount, Currency: p.Currency, Status: p.Status, Reason: p.Reason,
		Provider: p.Provider, ProviderReference: p.ProviderReference, ProviderID: p.ProviderID, CheckAt: p.CheckAt,
	}, p.SucceededAt, resource{Note: note, Reference: p.Reference, Metadata: p.Metadata, Links: links})
	if err != nil {
		return err
	}
	if p.OrderID != nil {
		t.add(id.Order, *p.OrderID)
	}
	refunds, err := t.pay.ListRefundIDsOfPayment(ctx, paydb.ListRefundIDsOfPaymentParams{TenantID: t.Tenant, PaymentID: p.ID, MaxRows: t.listLimit()})
	t.add(id.Refund, refunds...)
	return errors.Join(err, t.addAdjustmentsOf(ctx, p.ID))
}

func (t *timeline) addRefund(ctx context.Context, refundID uuid.UUID) error {
	r, err := t.pay.GetRefund(ctx, paydb.GetRefundParams{TenantID: t.Tenant, ID: refundID})
	if err != nil {
		return err
	}
	if r.MadeAtProvider {
		r.Message = "It was made in the provider's dashboard."
		t.changes = append(t.changes, providerChange{r.PaymentID, r.CreatedAt, "a refund of " + amount(r.Amount, r.Currency) + " that was made in its dashboard"})
	}
	t.add(id.Payment, r.PaymentID)
	return t.addIntent(ctx, paydb.Intent{
		Source: paydb.SourceRefund, ID: r.ID, Amount: r.Amount, Currency: r.Currency, Status: r.Status, Reason: r.Reason,
		Provider: r.Provider, ProviderReference: r.ProviderReference, ProviderID: r.ProviderID, CheckAt: r.CheckAt,
	}, r.SucceededAt, resource{Note: r.Message, Reference: r.Reference, Metadata: r.Metadata, Links: linkToSplits("from", r.SplitAccountIds, r.SplitAmounts, r.Currency)})
}

// addPayout shows only the end of the account's number.
func (t *timeline) addPayout(ctx context.Context, payoutID uuid.UUID) error {
	p, err := t.pay.GetPayout(ctx, paydb.GetPayoutParams{TenantID: t.Tenant, ID: payoutID})
	if err != nil {
		return err
	}
	err = t.addIntent(ctx, paydb.Intent{
		Source: paydb.SourcePayout, ID: p.ID, Amount: p.Amount, Currency: p.Currency, Status: p.Status, Reason: p.Reason,
		Provider: p.Provider, ProviderReference: p.ProviderReference, ProviderID: p.ProviderID, CheckAt: p.CheckAt,
	}, p.SucceededAt, resource{
		Note:      sentences(p.Message, fmt.Sprintf("To %s at %s, in the account that ends in %s.", p.HolderName, p.Channel, p.AccountNumberLast4)),
		Reference: p.Reference, Metadata: p.Metadata, Links: linkTo("From", id.Account, &p.AccountID),
	})
	return errors.Join(err, t.addAdjustmentsOf(ctx, p.ID))
}

func (t *timeline) addAdjustmentsOf(ctx context.Context, intentID uuid.UUID) error {
	adjustments, err := t.pay.ListAdjustmentIDsOfIntent(ctx, paydb.ListAdjustmentIDsOfIntentParams{TenantID: t.Tenant, IntentID: intentID, MaxRows: t.listLimit()})
	t.add(id.Adjustment, adjustments...)
	return err
}

func (t *timeline) addAdjustment(ctx context.Context, adjustmentID uuid.UUID) error {
	a, err := t.pay.GetAdjustment(ctx, paydb.GetAdjustmentParams{TenantID: t.Tenant, ID: adjustmentID})
	if err != nil {
		return err
	}
	name := id.Adjustment.Format(a.ID)
	links := slices.Concat(linkTo("Of", id.Payment, a.PaymentID), linkTo("Of", id.Refund, a.RefundID), linkTo("Of", id.Payout, a.PayoutID),
		[]link{{"Id at the provider", a.ProviderID}})
	t.Resources = append(t.Resources, resource{Kind: "adjustment", ID: name, Status: string(a.Kind), Amount: amount(a.Amount, a.Currency), Links: links})
	t.adjustments = append(t.adjustments, a)
	what := adjustmentNames[a.Kind] + " (" + amount(max(a.Amount, -a.Amount), a.Currency) + ")"
	t.note(a.CreatedAt, "provider", name, "Sekali recorded "+what, "")
	t.changes = append(t.changes, providerChange{*cmp.Or(a.RefundID, a.PaymentID, a.PayoutID), a.CreatedAt, what})
	if a.PayoutID != nil {
		t.add(id.Payout, *a.PayoutID)
	} else {
		t.add(id.Payment, *a.PaymentID)
	}
	return errors.Join(t.addEntries(ctx, paydb.SourceAdjustment, a.ID, a.Currency), t.addEvents(ctx, name, a.ID))
}

// addIntent adds a payment, a refund or a payout with all that has happened to it. shown has what only its kind knows.
func (t *timeline) addIntent(ctx context.Context, in paydb.Intent, succeededAt *time.Time, shown resource) error {
	name := id.KindOf(in.Source).Format(in.ID)
	shown.Kind, shown.ID, shown.Status, shown.Amount = string(in.Source), name, string(in.Status), amount(in.Amount, in.Currency)
	if in.Reason != "" {
		shown.Note = sentences("Reason: "+in.Reason+".", shown.Note)
	}
	if in.ProviderID != "" {
		shown.Links = append(shown.Links, link{"Id at " + in.Provider, in.ProviderID})
	}
	if in.ProviderReference != in.ProviderID { // they are the same for a refund that was made at the provider
		shown.Links = append(shown.Links, link{"Our reference at " + in.Provider, in.ProviderReference})
	}
	t.Resources = append(t.Resources, shown)

	keys, keysErr := t.keys.ListKeysOfIntent(ctx, keydb.ListKeysOfIntentParams{TenantID: t.Tenant, Intent: name, MaxRows: maxRows})
	for _, key := range keys {
		t.addKey(key)
	}
	attempts, attemptsErr := t.pay.ListAttempts(ctx, paydb.ListAttemptsParams{TenantID: t.Tenant, IntentID: in.ID})
	for _, a := range attempts {
		t.note(a.CreatedAt, "provider", name, fmt.Sprintf("Attempt %d: %s", a.Number, a.Outcome), sentences(outcomes[a.Outcome], a.Message))
	}
	notifications, notificationsErr := t.pay.ListNotifications(ctx, paydb.ListNotificationsParams{TenantID: t.Tenant, ProviderReference: in.ProviderReference})
	resolved := false
	reviews, reviewsErr := t.pay.ListReviews(ctx, paydb.ListReviewsParams{TenantID: t.Tenant, IntentID: in.ID})
	for _, r := range reviews {
		resolved = resolved || r.Action == "resolve"
		t.note(r.CreatedAt, "operator", name, fmt.Sprintf("%s ran %s, which left it %s", cmp.Or(r.Reviewer, "An unnamed operator"), r.Action, r.Status),
			sentences(resultOfRecheck(r, in.ProviderID), "Reason: "+r.Reason))
	}
	t.intents = append(t.intents, intent{
		source: in.Source, id: in.ID, provider: in.Provider, name: name, amount: shown.Amount, status: in.Status, reason: in.Reason,
		providerID: in.ProviderID, providerReference: in.ProviderReference, checkAt: in.CheckAt, resolved: resolved, succeededAt: succeededAt,
		attempts: attempts, notifications: notifications, reviews: reviews,
	})

	entriesErr := t.addEntries(ctx, in.Source, in.ID, in.Currency)
	discrepancies, discrepanciesErr := t.pay.FindDiscrepancies(ctx, in.ProviderReference)
	for _, d := range discrepancies {
		t.addDiscrepancy(d)
	}
	return errors.Join(keysErr, attemptsErr, notificationsErr, reviewsErr, entriesErr, discrepanciesErr,
		t.addEvents(ctx, name, in.ID), t.addOthersUnder(ctx, in.Source, shown.Reference))
}

// addOthersUnder adds the intents of one kind that have used a reference, since any of them may be the one that succeeded.
func (t *timeline) addOthersUnder(ctx context.Context, source paydb.Source, reference *string) error {
	if reference == nil || !t.markSeen(string(source)+"s under "+*reference) {
		return nil
	}
	others, err := t.pay.ListIntentIDsByReference(ctx, paydb.ListIntentIDsByReferenceParams{Source: source, TenantID: t.Tenant, Reference: *reference, MaxRows: t.listLimit()})
	t.add(id.KindOf(source), others...)
	return err
}

// outcomes explains the outcomes of an attempt whose names are not enough.
var outcomes = map[paydb.Outcome]string{
	paydb.OutcomeUnknown: "No clear answer was recorded, so this attempt may have moved money.",
	paydb.OutcomeNotDone: "This attempt moved no money.",
}
