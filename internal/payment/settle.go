package payment

import (
	"cmp"
	"context"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/provider"
	"github.com/sekali/sekali/internal/wire"
)

// How the provider's books can differ from ours.
const (
	problemUnknownReference = "unknown_reference"
	problemAfterFailure     = "succeeded_after_failure"
	problemAfterSuccess     = "failed_after_success"
	problemDuplicate        = "duplicate"
	problemMismatch         = "amount_mismatch"
	problemUnposted         = "unposted_reversal"
)

// maxEstimate is the longest that a provider is believed when it says how long something will take.
const maxEstimate = 30 * day

// settle applies what the provider says of a reference that the intent has or had. The provider may
// say it any number of times, in any order.
func (s *Service) settle(ctx context.Context, in *intent, reference string, r provider.Result) error {
	second := r.ID != "" && in.providerID != "" && r.ID != in.providerID
	switch {
	case !r.Found():
		return nil
	case reference != in.request.Reference || belongsToAnother(in.request, r):
		return recordUnknown(ctx, in.q, in.provider, in.Source, reference, r)
	case second && r.Outcome == provider.Succeeded && in.status != paydb.StatusFailed:
		return in.recordDiscrepancy(ctx, problemDuplicate, r)
	case second && r.Outcome != provider.Succeeded:
		return nil // it moved nothing, and says nothing about the record that we know
	case in.final():
		return in.compareWithFinal(ctx, r)
	case in.reason == wire.ReasonHandled:
		return nil // only an operator knows whether the books have this money already
	case in.reason == wire.ReasonMismatch || !in.sameAmount(r):
		return in.flagMismatch(ctx, r)
	case r.Outcome == provider.Succeeded:
		if err := in.transition(ctx, state{status: paydb.StatusSucceeded, providerID: r.ID}); err != nil {
			return err
		}
		return in.postReversals(ctx, r)
	case r.Outcome == provider.Declined:
		return in.transition(ctx, state{status: paydb.StatusFailed, reason: in.reasonForDecline(r), providerID: r.ID, message: r.Message})
	case in.status == paydb.StatusNeedsReview && in.overdue() && in.providerID != "":
		return nil // it needs review because it is still pending
	}

	next := state{
		status: paydb.StatusPending, providerID: r.ID, nextAction: r.NextAction,
		deadline: cmp.Or(in.deadline, new(in.now.Add(max(s.PendingTimeout, r.MayTake)))),
	}
	if late := r.ExpectedAt.Add(s.PendingTimeout); late.After(*next.deadline) && r.ExpectedAt.Sub(in.request.CreatedAt) < maxEstimate {
		next.deadline = &late
	}
	if !r.ExpiresAt.IsZero() && r.ExpiresAt.Before(*next.deadline) {
		next.deadline = &r.ExpiresAt
	}
	if len(next.nextAction) == 0 { // a look-up may leave out what the first reply had
		next.nextAction = in.nextAction
	}
	next.checkAt = in.nextCheck(next.deadline)
	return in.transition(ctx, next)
}

func (in *intent) reasonForDecline(r provider.Result) string {
	switch {
	case in.cancelRequested && in.status != paydb.StatusProcessing: // one that was never pending was not cancelled
		return wire.ReasonCancelled
	case r.Expired || in.overdue():
		return wire.ReasonExpired
	}
	return wire.ReasonDeclined
}

// transition gives an intent its next state. If that is final, the database also moves or releases its money.
func (in *intent) transition(ctx context.Context, next state) error {
	next.providerID, next.deadline = cmp.Or(next.providerID, in.providerID), cmp.Or(next.deadline, in.deadline)
	next.message = redact(next.message, in.request)
	if next.status == paydb.StatusSucceeded {
		next.succeededAt = new(in.now)
	}
	in.state, in.request.ID = next, next.providerID
	in.kind.set(next)
	pending := cmp.Or(in.together, &settlements{})
	*pending = append(*pending, settlement{
		in.Tenant, in.Source, in.ID, next.status, next.reason, next.message, next.providerID, next.nextAction, next.checkAt, next.deadline, next.succeededAt,
	})
	if in.together != nil {
		return nil
	}
	return pending.write(ctx, in.q)
}

// settlement is a transition, as settle_intents takes it.
type settlement struct {
	TenantID   string            `json:"tenant_id"`
	Source     paydb.Source      `json:"source"`
	ID         uuid.UUID         `json:"id"`
	Status     paydb.Status      `json:"status"`
	Reason     string            `json:"reason"`
	Message    string            `json:"message"`
	ProviderID string            `json:"provider_id"`
	NextAction map[string]string `json:"next_action,omitempty"`
	CheckAt    *time.Time        `json:"check_at,omitzero"`
	Deadline   *time.Time        `json:"deadline,omitzero"`
	// The stored answer has this time too, and is made before the settlement is sent.
	SucceededAt *time.Time `json:"succeeded_at,omitzero"`
}

type settlements []settlement

// write sends the settlements, and empties the list.
func (list *settlements) write(ctx context.Context, q *paydb.Queries) error {
	if len(*list) == 0 {
		return nil
	}
	encoded, err := json.Marshal(*list)
	if err != nil {
		return err
	}
	params := paydb.SettleIntentsParams{TenantID: (*list)[0].TenantID, Settlements: string(encoded)}
	*list = nil
	return q.SettleIntents(ctx, params)
}

// failUnsent fails an intent that the provider has not taken. An attempt whose rows a failover lost
// might have been, so the intent is looked up once more afterwards.
func (in *intent) failUnsent(ctx context.Context, reason, message string) error {
	return in.transition(ctx, state{status: paydb.StatusFailed, reason: reason, message: message, checkAt: &in.now})
}

// sameAmount reports whether r has the intent's amount and currency. A decline need not have any.
func (in *intent) sameAmount(r provider.Result) bool {
	unstated := r.Outcome == provider.Declined && r.Amount == 0 && r.Currency == ""
	return unstated || (r.Amount == in.request.Amount && r.Currency == in.request.Currency)
}

// flagMismatch leaves the intent to a person, because the provider has reported another amount for it.
func (in *intent) flagMismatch(ctx context.Context, r provider.Result) error {
	if r.Outcome == provider.Succeeded {
		if err := in.recordDiscrepancy(ctx, problemMismatch, r); err != nil {
			return err
		}
	}
	if in.reason == wire.ReasonMismatch {
		return nil
	}
	return in.transition(ctx, state{
		status: paydb.StatusNeedsReview, reason: wire.ReasonMismatch, providerID: r.ID,
		message: "The provider reports " + r.Currency.Format(r.Amount) + " " + string(r.Currency) + ".",
	})
}

// compareWithFinal posts what the provider has done since the intent became final, or records a discrepancy.
func (in *intent) compareWithFinal(ctx context.Context, r provider.Result) error {
	succeeded := in.status == paydb.StatusSucceeded
	movedBack := r.Outcome == provider.Declined || len(r.Reversals) > 0
	switch {
	case r.Outcome == provider.Succeeded && !succeeded:
		return in.recordDiscrepancy(ctx, problemAfterFailure, r)
	case r.Outcome == provider.Succeeded && !in.sameAmount(r):
		return in.recordDiscrepancy(ctx, problemMismatch, r)
	case movedBack && succeeded && (r.ID == "" || in.providerID == ""): // it may not be about the same record
		return in.recordDiscrepancy(ctx, problemAfterSuccess, r)
	}
	return in.postReversals(ctx, r)
}

func (in *intent) recordDiscrepancy(ctx context.Context, problem string, r provider.Result) error {
	return in.q.RecordDiscrepancy(ctx, paydb.RecordDiscrepancyParams{
		TenantID: in.Tenant, ProviderReference: in.request.Reference, ProviderID: r.ID, Problem: problem, Provider: in.provider,
		Source: in.Source, IntentID: &in.ID, Amount: r.Amount, Currency: string(r.Currency), Digest: string(r.Digest),
	})
}

// recordUnknown records a discrepancy if r moved money, since no intent in the books asked for that.
func recordUnknown(ctx context.Context, q *paydb.Queries, providerName string, source paydb.Source, reference string, r provider.Result) error {
	if r.Outcome != provider.Succeeded {
		return nil
	}
	return q.RecordDiscrepancy(ctx, paydb.RecordDiscrepancyParams{
		ProviderReference: reference, ProviderID: r.ID, Problem: problemUnknownReference, Provider: providerName,
		Source: source, Amount: r.Amount, Currency: string(r.Currency), Digest: string(r.Digest),
	})
}
