package stripe

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	sdk "github.com/stripe/stripe-go/v85"

	"github.com/sekali/sekali/internal/provider"
)

var chargeOutcomes = map[sdk.PaymentIntentStatus]provider.Outcome{
	sdk.PaymentIntentStatusSucceeded:            provider.Succeeded,
	sdk.PaymentIntentStatusRequiresAction:       provider.Pending,
	sdk.PaymentIntentStatusRequiresConfirmation: provider.Pending,
	sdk.PaymentIntentStatusRequiresCapture:      provider.Pending,
	sdk.PaymentIntentStatusProcessing:           provider.Pending,
	sdk.PaymentIntentStatusCanceled:             provider.Declined,
	// Its card failed, but whoever has its client secret can still confirm it with another.
	sdk.PaymentIntentStatusRequiresPaymentMethod: provider.Unknown,
}

func (a *Adapter) charge(ctx context.Context, req provider.Request) provider.Result {
	intent, err := a.api.V1PaymentIntents.Create(ctx, &sdk.PaymentIntentCreateParams{
		Params: sdk.Params{IdempotencyKey: &req.Reference}, Metadata: map[string]string{referenceKey: req.Reference},
		Amount: new(toStripe(req.Amount, req.Currency)), Currency: new(strings.ToLower(string(req.Currency))),
		PaymentMethod: &req.Method, PaymentMethodTypes: []*string{new("card")}, Confirm: new(true),
	})
	if refusal, ok := errors.AsType[*sdk.Error](err); ok && refusal.PaymentIntent != nil && refusal.HTTPStatusCode < http.StatusInternalServerError {
		result := a.conclude(ctx, refusal.PaymentIntent)
		result.Message = cmp.Or(result.Message, redact(refusal.Msg))
		return result
	}
	if err != nil {
		return sendFailure(err)
	}
	return a.conclude(ctx, intent)
}

// findCharge reads the list, since search can be an hour behind.
func (a *Adapter) findCharge(ctx context.Context, req provider.Request) provider.Result {
	if req.ID != "" {
		fact, err := a.readCharge(ctx, req.ID)
		if err != nil {
			return provider.Unclear(err)
		}
		return fact.Result
	}
	params := &sdk.PaymentIntentListParams{ListParams: fullPages()}
	if !req.CreatedAt.IsZero() {
		// An intent that was lost in a failover and made again is younger than its charge.
		params.CreatedRange = &sdk.RangeQueryParams{GreaterThanOrEqual: req.CreatedAt.Add(-keyLifetime).Unix()}
		if !req.SentBy.IsZero() { // the hour is for a send that was held up
			params.CreatedRange.LesserThanOrEqual = req.SentBy.Add(time.Hour).Unix()
		}
	}
	for intent, err := range every(ctx, a.api.V1PaymentIntents.List(ctx, params)) {
		if err != nil {
			return provider.Unclear(err)
		}
		if intent.Metadata[referenceKey] == req.Reference {
			return a.conclude(ctx, intent)
		}
	}
	return provider.Result{Outcome: provider.NotDone}
}

func (a *Adapter) readCharge(ctx context.Context, id string) (provider.Fact, error) {
	intent, err := a.api.V1PaymentIntents.Retrieve(ctx, id, nil)
	if err != nil {
		return provider.Fact{}, explain(err)
	}
	fact := chargeFact(intent)
	if fact.Reference != "" { // another application's is not ours to cancel
		fact.Result = a.conclude(ctx, intent)
	}
	return fact, nil
}

// conclude returns the result of one of our PaymentIntents, and first cancels it if its card failed.
func (a *Adapter) conclude(ctx context.Context, intent *sdk.PaymentIntent) provider.Result {
	if intent.Status != sdk.PaymentIntentStatusRequiresPaymentMethod {
		return chargeFact(intent).Result
	}
	result := a.cancelCharge(ctx, intent.ID)
	if result.Outcome == provider.Declined && intent.LastPaymentError != nil {
		result.Message = redact(intent.LastPaymentError.Msg)
	}
	return result
}

func (a *Adapter) cancelCharge(ctx context.Context, id string) provider.Result {
	intent, err := a.api.V1PaymentIntents.Cancel(ctx, id, nil)
	if err != nil { // it may have been paid or cancelled first
		intent, err = a.api.V1PaymentIntents.Retrieve(ctx, id, nil)
	}
	if err != nil {
		return provider.Unclear(explain(err))
	}
	return chargeFact(intent).Result
}

func chargeFact(intent *sdk.PaymentIntent) provider.Fact {
	f := provider.Fact{Kind: provider.Charge, Reference: intent.Metadata[referenceKey], Result: provider.Result{
		Outcome: cmp.Or(chargeOutcomes[intent.Status], provider.Unknown), ID: intent.ID,
	}}
	f.Amount, f.Currency = fromStripe(cmp.Or(intent.AmountReceived, intent.Amount), intent.Currency)
	switch {
	case intent.Status == sdk.PaymentIntentStatusRequiresAction:
		f.NextAction = map[string]string{"type": "use_stripe_sdk", "client_secret": intent.ClientSecret}
	case f.Outcome == provider.Pending:
		f.NextAction = map[string]string{"type": "wait"}
	case f.Outcome == provider.Unknown:
		f.Message = "the PaymentIntent's status is " + string(intent.Status)
	}
	return f
}
