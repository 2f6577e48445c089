package payment

import (
	"context"
	"slices"

	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/provider"
)

// undoneKinds has the adjustment that moves back the whole of each kind of intent.
var undoneKinds = map[paydb.Source]paydb.AdjustmentKind{
	paydb.SourcePayment: paydb.AdjustmentReversal,
	paydb.SourceRefund:  paydb.AdjustmentRefundFailed,
	paydb.SourcePayout:  paydb.AdjustmentPayoutReturned,
}

// postReversals records what the provider has done by itself to an intent that succeeded. It can be
// told the same any number of times. To be declined after a success is to be undone.
func (in *intent) postReversals(ctx context.Context, r provider.Result) error {
	if in.status != paydb.StatusSucceeded || r.ID == "" || r.ID != in.providerID {
		return nil
	}
	if r.Outcome == provider.Declined {
		r.Reversals = []provider.Reversal{{Kind: provider.Undone}}
	}
	if len(r.Reversals) > 0 && in.together != nil { // the success must be written first
		if err := in.together.write(ctx, in.q); err != nil {
			return err
		}
	}
	for _, reversal := range r.Reversals {
		if err := in.postReversal(ctx, reversal); err != nil {
			return err
		}
	}
	return nil
}

func (in *intent) postReversal(ctx context.Context, r provider.Reversal) error {
	adjustment := paydb.PostAdjustmentParams{TenantID: in.Tenant, IntentID: in.ID, Kind: paydb.AdjustmentKind(r.Kind), ProviderID: r.ID, Amount: r.Amount}
	reported := provider.Result{ID: r.ID, Amount: r.Amount, Currency: r.Currency}
	recordedAs := []string{problemUnknownReference, problemUnposted}
	switch {
	case r.Kind == provider.Undone:
		adjustment.Kind, adjustment.ProviderID, recordedAs = undoneKinds[in.Source], in.providerID, []string{problemAfterSuccess}
	case r.Kind == provider.RefundFailed:
		return in.q.PostAdjustment(ctx, adjustment)
	case r.Amount <= 0 || r.Currency != in.request.Currency:
		return in.recordDiscrepancy(ctx, problemUnposted, reported)
	case r.Kind == provider.Disputed || r.Kind == provider.Refunded:
		limit, err := in.q.LimitReversal(ctx, paydb.LimitReversalParams{TenantID: in.Tenant, PaymentID: in.ID, ProviderID: r.ID, Amount: r.Amount})
		if err != nil || limit.Amount == 0 {
			return err
		}
		if adjustment.Amount = limit.Amount; limit.AwaitsRefund { // a later look posts it, and closes this
			return in.recordDiscrepancy(ctx, problemUnposted, reported)
		}
	}

	handled, err := in.findHandled(ctx, adjustment.ProviderID, recordedAs)
	if err == nil && handled == "" && r.Kind == provider.Disputed { // it may have been seen with no amount, under the charge's own id
		handled, err = in.findHandled(ctx, in.providerID, []string{problemUnposted})
	}
	switch {
	case err != nil:
		return err
	case handled == problemUnposted: // only the operator knows how much of this amount the books have
		return in.recordDiscrepancy(ctx, problemMismatch, reported)
	case handled != "":
		return nil
	case r.Kind == provider.Refunded:
		return in.q.RecordProviderRefund(ctx, paydb.RecordProviderRefundParams{TenantID: in.Tenant, PaymentID: in.ID, ProviderID: r.ID, Amount: adjustment.Amount})
	}
	return in.q.PostAdjustment(ctx, adjustment)
}

// findHandled looks for a discrepancy that records a reversal as one of some problems. If an operator has closed it,
// and so may have booked the money with a transfer, it returns that problem. If the discrepancy is open, it closes
// it, since the reversal is posted next.
func (in *intent) findHandled(ctx context.Context, providerID string, problems []string) (problem string, err error) {
	q := paydb.New(in.tx)
	all, err := q.FindDiscrepanciesOfRecord(ctx, paydb.FindDiscrepanciesOfRecordParams{Provider: in.provider, ProviderID: providerID})
	posted := Review{Reason: "It has been posted to " + in.String() + "."}
	at := slices.IndexFunc(all, func(d paydb.Discrepancy) bool {
		// A charge's own unknown_reference is closed when a resend adopts it, and a chargeback can have the charge's id.
		isOwn := d.Problem == problemUnknownReference && d.ProviderID == in.providerID
		return slices.Contains(problems, d.Problem) && d.ClosedBecause != posted.Reason && !isOwn
	})
	if err != nil || at < 0 {
		return "", err
	}
	if closed, err := closeDiscrepancy(ctx, q, all[at], posted); err != nil || closed > 0 {
		return "", err
	}
	return all[at].Problem, nil
}
