package stripe

import (
	"context"
	"iter"

	sdk "github.com/stripe/stripe-go/v85"

	"github.com/sekali/sekali/internal/provider"
)

// List implements [provider.Lister].
func (a *Adapter) List(ctx context.Context) (facts []provider.Fact, err error) {
	keep := func(f provider.Fact) {
		if f.Outcome == provider.Succeeded {
			facts = append(facts, f)
		}
	}
	for intent, err := range every(ctx, a.api.V1PaymentIntents.List(ctx, &sdk.PaymentIntentListParams{ListParams: fullPages()})) {
		if err != nil {
			return nil, err
		}
		keep(chargeFact(intent))
	}
	for refund, err := range every(ctx, a.api.V1Refunds.List(ctx, &sdk.RefundListParams{ListParams: fullPages()})) {
		if err != nil {
			return nil, err
		}
		keep(refundFact(refund))
	}
	return facts, nil
}

// search returns the record of req in a list. Failing that, it returns that of another request with
// the same reference.
func search[T *sdk.PaymentIntent | *sdk.Refund](ctx context.Context, req provider.Request, list *sdk.V1List[T], factOf func(T) provider.Fact) provider.Result {
	found := provider.Result{Outcome: provider.NotDone}
	for item, err := range every(ctx, list) {
		if err != nil {
			return provider.Unclear(err)
		}
		if fact := factOf(item); fact.Reference == req.Reference {
			if found = fact.Result; !req.Digest.Differs(found.Digest) {
				break
			}
		}
	}
	return found
}

func fullPages() sdk.ListParams { return sdk.ListParams{Limit: new(int64(100))} }

// every yields the items of all of a list's pages. It ends with an error unless it saw the last page.
func every[T *sdk.PaymentIntent | *sdk.Refund](ctx context.Context, list *sdk.V1List[T]) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for item, err := range list.All(ctx) {
			if err != nil {
				yield(nil, explain(err))
				return
			}
			if !yield(item, nil) {
				return
			}
		}
		if list.Data() == nil { // the SDK takes any JSON object for an empty last page
			yield(nil, errUnreadable)
		}
	}
}
