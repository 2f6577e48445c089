package payment

import (
	"cmp"
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/provider"
)

// Notify applies one fact of a verified notification. When it returns nil, the
// effect and the record that stops a repeat have committed together.
func (s *Service) Notify(ctx context.Context, eventID string, fact provider.Fact) error {
	result, source := clean(fact.Result), paydb.SourcePayment
	if fact.Kind == provider.Refund {
		source = paydb.SourceRefund
	}
	reference := cmp.Or(storable(fact.Reference, 255), result.ID)

	var found paydb.FindIntentByProviderReferenceRow
	err := s.Engine.Transact(ctx, "", func(ctx context.Context, tx *idempotency.Tx) (err error) {
		q := paydb.New(tx)
		found, err = q.FindIntentByProviderReference(ctx, paydb.FindIntentByProviderReferenceParams{
			ProviderReference: reference, Provider: s.Provider.Name(), Source: source,
		})
		if errors.Is(err, pgx.ErrNoRows) {
			return s.raiseUnknown(ctx, q, source, reference, result)
		}
		return err
	})
	if err != nil || found.TenantID == "" {
		return err
	}

	return s.change(ctx, Ref{source, found.TenantID, found.ID}, func(ctx context.Context, in *intent) error {
		fresh, err := in.q.RecordNotification(ctx, paydb.RecordNotificationParams{
			TenantID: in.Tenant, ProviderReference: reference, EventID: storable(eventID, 255), Outcome: paydb.Outcome(result.Outcome),
		})
		// "Pending" is left to the attempt, whose reply also has what the payer must do next.
		if err != nil || fresh == 0 || (result.Outcome == provider.Pending && in.matches(result)) {
			return err
		}
		return in.settle(ctx, result)
	})
}

// raiseUnknown records for review money that moved under a reference which no intent has.
func (s *Service) raiseUnknown(ctx context.Context, q *paydb.Queries, source paydb.Source, reference string, r provider.Result) error {
	if r.Outcome != provider.Succeeded {
		return nil
	}
	return q.RecordDiscrepancy(ctx, paydb.RecordDiscrepancyParams{
		ProviderReference: reference, ProviderID: r.ID, Problem: problemUnknownReference, Provider: s.Provider.Name(),
		Source: source, Amount: r.Amount, Currency: string(r.Currency),
	})
}
