package payment

import (
	"cmp"
	"context"
	"time"

	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/provider"
)

// Why an intent failed or needs review.
const (
	ReasonUnavailable = "provider_unavailable"
	reasonDeclined    = "declined"
	reasonExpired     = "expired"
	ReasonOperator    = "resolved_by_operator"
	reasonUnknown     = "outcome_unknown"
	reasonMismatch    = "amount_mismatch"
)

// How the provider's books differ from ours.
const (
	problemUnknownReference = "unknown_reference"
	problemAfterFailure     = "succeeded_after_failure"
	problemAfterSuccess     = "failed_after_success"
	problemDuplicate        = "duplicate"
)

// settle applies what the provider says of the intent, in whatever order and however often it says it.
func (in *intent) settle(ctx context.Context, r provider.Result) error {
	another := r.ID != "" && in.providerID != "" && r.ID != in.providerID
	switch {
	case !r.Found():
		return nil
	case another && r.Outcome == provider.Succeeded && in.status != paydb.StatusFailed:
		return in.raise(ctx, problemDuplicate, r)
	case another && r.Outcome != provider.Succeeded:
		return nil // it moved nothing, and says nothing about the one that we know
	case final(in.status):
		return in.contradict(ctx, r)
	case in.reason == reasonMismatch || !in.matches(r):
		return in.dispute(ctx, r)
	case r.Outcome == provider.Succeeded:
		return in.move(ctx, state{status: paydb.StatusSucceeded, providerID: r.ID})
	case r.Outcome == provider.Declined && in.overdue():
		return in.move(ctx, state{status: paydb.StatusFailed, reason: reasonExpired, providerID: r.ID, message: r.Message})
	case r.Outcome == provider.Declined:
		return in.move(ctx, state{status: paydb.StatusFailed, reason: reasonDeclined, providerID: r.ID, message: r.Message})
	case in.status == paydb.StatusNeedsReview && in.overdue():
		return nil // that it is still pending is why
	}

	next := state{
		status: paydb.StatusPending, providerID: r.ID, nextAction: r.NextAction,
		deadline: cmp.Or(in.deadline, new(in.now.Add(in.service.PendingTimeout))),
	}
	if len(next.nextAction) == 0 { // a look-up may leave out what the first reply had
		next.nextAction = in.nextAction
	}
	next.checkAt = in.nextCheck(next.deadline)
	return in.move(ctx, next)
}

// dispute leaves to a person an intent about which the provider has told two stories.
func (in *intent) dispute(ctx context.Context, r provider.Result) error {
	if r.Outcome == provider.Succeeded {
		if err := in.raise(ctx, reasonMismatch, r); err != nil {
			return err
		}
	}
	if in.reason == reasonMismatch {
		return nil
	}
	return in.move(ctx, state{
		status: paydb.StatusNeedsReview, reason: reasonMismatch, providerID: r.ID,
		message: "The provider reports " + r.Currency.Format(r.Amount) + " " + string(r.Currency) + ".",
	})
}

// matches reports whether r is for the intent's money. A decline need not say what it declined.
func (in *intent) matches(r provider.Result) bool {
	silent := r.Outcome == provider.Declined && r.Amount == 0 && r.Currency == ""
	return silent || (r.Amount == in.request.Amount && r.Currency == in.request.Currency)
}

func (in *intent) overdue() bool { return in.deadline != nil && !in.deadline.After(in.now) }

// nextCheck polls often while a payer is likely to be at the screen, and then less, and at the deadline.
func (in *intent) nextCheck(deadline *time.Time) *time.Time {
	wait := max(in.age()/2, 2*time.Second)
	if !final(in.status) {
		wait = min(wait, 10*time.Minute)
	}
	next := in.now.Add(wait)
	if deadline != nil && deadline.After(in.now) && deadline.Before(next) {
		return deadline
	}
	return &next
}

// contradict raises for review a result that disagrees with a final status.
func (in *intent) contradict(ctx context.Context, r provider.Result) error {
	succeeded := in.status == paydb.StatusSucceeded
	switch {
	case r.Outcome == provider.Succeeded && !succeeded:
		return in.raise(ctx, problemAfterFailure, r)
	case r.Outcome == provider.Succeeded && !in.matches(r):
		return in.raise(ctx, reasonMismatch, r)
	case r.Outcome == provider.Declined && succeeded:
		return in.raise(ctx, problemAfterSuccess, r)
	}
	return nil
}

func (in *intent) raise(ctx context.Context, problem string, r provider.Result) error {
	return in.q.RecordDiscrepancy(ctx, paydb.RecordDiscrepancyParams{
		TenantID: in.Tenant, ProviderReference: in.request.Reference, ProviderID: r.ID, Problem: problem, Provider: in.provider,
		Source: in.Source, IntentID: &in.ID, Amount: r.Amount, Currency: string(r.Currency),
	})
}
