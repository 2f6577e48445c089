package stripe

import (
	"cmp"
	"context"

	sdk "github.com/stripe/stripe-go/v85"

	"github.com/sekali/sekali/internal/provider"
)

var refundOutcomes = map[sdk.RefundStatus]provider.Outcome{
	sdk.RefundStatusSucceeded:      provider.Succeeded,
	sdk.RefundStatusPending:        provider.Pending,
	sdk.RefundStatusRequiresAction: provider.Pending,
	sdk.RefundStatusFailed:         provider.Declined,
	sdk.RefundStatusCanceled:       provider.Declined,
}

func (a *Adapter) refund(ctx context.Context, req provider.Request) provider.Result {
	refund, err := a.api.V1Refunds.Create(ctx, &sdk.RefundCreateParams{
		Params: sdk.Params{IdempotencyKey: &req.Reference}, Metadata: metadata(req),
		PaymentIntent: &req.ChargeID, Amount: new(toStripe(req.Amount, req.Currency)),
	})
	if err == nil {
		if refund.LastResponse.Header.Get("Idempotent-Replayed") == "true" { // it may have failed since
			req.ID = refund.ID
			return a.findRefund(ctx, req)
		}
		return refundFact(refund).Result
	}

	refusal := sendFailure(err)
	if refusal.Outcome != provider.Declined {
		return refusal
	}
	if isMissing(err) { // its charge is another account's, so there is no list of its refunds to look in
		return provider.Result{Outcome: provider.NotDone, Permanent: true, Message: refusal.Message}
	}
	// An earlier send of this refund may be why the charge has nothing left to refund.
	return provider.AfterLookUp(refusal, a.findRefund(ctx, req))
}

// findRefund returns the record of req. Failing that, it returns that of another request with the same reference.
func (a *Adapter) findRefund(ctx context.Context, req provider.Request) provider.Result {
	if req.ID != "" {
		refund, err := a.api.V1Refunds.Retrieve(ctx, req.ID, nil)
		if err != nil {
			return provider.Unclear(explain(err))
		}
		return refundFact(refund).Result
	}
	refunds, err := a.listRefunds(ctx, req.ChargeID)
	if err != nil {
		return provider.Unclear(err)
	}
	found := provider.Result{Outcome: provider.NotDone}
	for _, refund := range refunds {
		if fact := refundFact(refund); fact.Reference == req.Reference {
			if found = fact.Result; !req.Digest.Differs(found.Digest) {
				break
			}
		}
	}
	return found
}

// listRefunds returns a PaymentIntent's refunds, newest first.
func (a *Adapter) listRefunds(ctx context.Context, intentID string) ([]*sdk.Refund, error) {
	return readAll(ctx, a.api.V1Refunds.List(ctx, &sdk.RefundListParams{ListParams: fullPages(), PaymentIntent: &intentID}))
}

func (a *Adapter) readRefund(ctx context.Context, id string) (provider.Fact, error) {
	refund, err := a.api.V1Refunds.Retrieve(ctx, id, &sdk.RefundRetrieveParams{Expand: []*string{new("payment_intent")}})
	if err != nil {
		return provider.Fact{}, explain(err)
	}
	return anyRefundFact(refund), nil
}

func (a *Adapter) cancelRefund(ctx context.Context, req provider.Request) provider.Result {
	refund, err := a.api.V1Refunds.Cancel(ctx, req.ID, nil)
	if err != nil { // only one that awaits the payer can be cancelled
		return a.findRefund(ctx, req)
	}
	return refundFact(refund).Result
}

func refundFact(refund *sdk.Refund) provider.Fact {
	f := provider.Fact{Kind: provider.Refund, Reference: refund.Metadata[referenceKey], Result: provider.Result{
		Outcome: cmp.Or(refundOutcomes[refund.Status], provider.Unknown), ID: refund.ID, Message: string(refund.FailureReason),
		Digest: provider.Digest(refund.Metadata[digestKey]),
	}}
	f.Amount, f.Currency = fromStripe(refund.Amount, refund.Currency)
	if f.Outcome == provider.Unknown {
		f.Message = "the refund's status is " + string(refund.Status)
	}
	return f
}
