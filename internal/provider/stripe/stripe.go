// Package stripe is the adapter for Stripe. A charge is a PaymentIntent on a card,
// created and confirmed in one call.
//
// # Assumptions
//
// These points are in neither Stripe's documentation nor its SDK, or are known only from other people's reports. Try
// those that you rely on in your own test account.
//
//   - A 400 or 404 invalid_request_error with no PaymentIntent in it has moved no money. If it has, the look-up that
//     follows every such failure records a discrepancy.
//   - Stripe refuses a refund with amount_too_large, charge_not_refundable or refund_disputed_payment. With another
//     code, the refund still fails at once.
//   - An event is listed within a minute of its created time, and the clocks agree within that minute. If not, only
//     the webhook or sekali reconcile finds that change.
//   - A dispute is withdrawn once and reinstated at most once, and a partial win is a smaller second balance
//     transaction. A later transaction of the same dispute would not be posted.
//   - A charge stays disputed after its dispute has ended. If not, a payment that is resent after a restore lacks
//     that dispute until sekali reconcile.
package stripe

import (
	"cmp"
	"context"
	"regexp"
	"strings"
	"time"

	sdk "github.com/stripe/stripe-go/v85"

	"github.com/sekali/sekali/internal/provider"
)

const (
	// keyLifetime is the least that Stripe promises.
	keyLifetime = 24 * time.Hour
	// The metadata that holds a request's reference and its digest.
	referenceKey = "sekali_reference"
	digestKey    = "sekali_digest"
)

// Adapter is a [provider.Provider] and a [provider.Lister].
type Adapter struct {
	api     *sdk.Client
	account provider.Account
	limiter *provider.Limiter
	secrets []string
}

// New returns the adapter of the API at url, by default Stripe's own, where the key
// chooses between live and test mode. An event may be signed with any of the secrets.
func New(url, secretKey string, webhookSecrets []string) *Adapter {
	live, limits := !strings.Contains(secretKey, "_test_"), provider.Limits{Total: 100, PerEndpoint: 25}
	if !live {
		limits.Total = 25
	}
	limiter := provider.NewLimiter(limits)
	backends := sdk.NewBackendsWithConfig(&sdk.BackendConfig{
		URL: new(cmp.Or(url, sdk.APIURL)), HTTPClient: provider.NewHTTPClient(limiter),
		MaxNetworkRetries: new(int64(0)), EnableTelemetry: new(false), LeveledLogger: &sdk.LeveledLogger{Level: sdk.LevelNull},
	})
	return &Adapter{api: sdk.NewClient(secretKey, sdk.WithBackends(backends)), account: provider.NewAccount(live, secretKey), limiter: limiter, secrets: webhookSecrets}
}

// Name implements [provider.Provider].
func (*Adapter) Name() string { return "stripe" }

// Account implements [provider.Provider].
func (a *Adapter) Account() provider.Account { return a.account }

// Limiter implements [provider.Provider].
func (a *Adapter) Limiter() *provider.Limiter { return a.limiter }

var paymentMethodID, customerID = regexp.MustCompile(`^pm_\w+$`), regexp.MustCompile(`^cus_\w+$`)

// Check implements [provider.Provider].
func (*Adapter) Check(req provider.Request) error {
	switch {
	case req.Kind == provider.Charge && !paymentMethodID.MatchString(req.Method):
		return &provider.Unsupported{Field: "payment_method", Message: "must be the id of a Stripe PaymentMethod, which starts with pm_"}
	case req.Customer != "" && !customerID.MatchString(req.Customer):
		return &provider.Unsupported{Field: "customer", Message: "must be the id of a Stripe Customer, which starts with cus_"}
	case req.Kind == provider.Refund && req.ChargeID == "":
		return &provider.Unsupported{Field: "payment_id", Message: "names a payment whose PaymentIntent is not known"}
	}
	return checkAmount(req.Amount, req.Currency)
}

// KeyLifetime implements [provider.Provider].
func (*Adapter) KeyLifetime(context.Context) (time.Duration, error) { return keyLifetime, nil }

// Send implements [provider.Provider].
func (a *Adapter) Send(ctx context.Context, req provider.Request) provider.Result {
	if req.Kind == provider.Refund {
		return a.refund(ctx, req)
	}
	return a.charge(ctx, req)
}

func metadata(req provider.Request) map[string]string {
	if req.Digest == "" {
		return map[string]string{referenceKey: req.Reference}
	}
	return map[string]string{referenceKey: req.Reference, digestKey: string(req.Digest)}
}

// Find implements [provider.Provider].
func (a *Adapter) Find(ctx context.Context, req provider.Request) provider.Result {
	if req.Kind == provider.Refund {
		return a.findRefund(ctx, req)
	}
	return a.findCharge(ctx, req)
}

// Cancel implements [provider.Provider].
func (a *Adapter) Cancel(ctx context.Context, req provider.Request) provider.Result {
	if req.Kind == provider.Refund {
		return a.cancelRefund(ctx, req)
	}
	return a.cancelCharge(ctx, req.ID)
}
