// Package midtrans is the adapter for the Core API of Midtrans. It does without
// their SDK, which drops the caller's context and so keeps no deadline.
//
// # Assumptions
//
// These points are in neither Midtrans's documentation nor its SDK, or are known only from other people's reports.
// Try those that you rely on in your own test account.
//
//   - A chargeback is either not among an order's refunds, or is an entry with no refund_key. No example of one was
//     found. An entry with a key would be posted as a dashboard refund, once it has bank_confirmed_at.
//   - A full chargeback takes only what refunds have left. If it takes more, the rest is missing from the books.
//   - An order whose settlement was reversed keeps its settlement_time. If not, a payment that Sekali never saw
//     succeed is failed, with no entries, which leaves the same balances.
//   - A refund has failed if its order lists other refunds without it, or has the status settlement again. If not,
//     its money is wrongly credited back, which sekali audit --provider reports.
//   - A refund_key that the dashboard makes is not 32 hexadecimal digits. If it is, that refund is an
//     unknown_reference discrepancy.
//   - Midtrans allows 50 calls a second. It documents a 429, and no number. If it allows fewer, Sekali slows down
//     after each 429.
//   - A look-up finds an order as soon as it is made. If not, Midtrans answers a resend with a 406, since the
//     order_id is taken.
//   - The dashboard's test notification is signed like any other. If not, the test gets a 401.
//   - A new account has direct refunds, or answers 402, 404 or 412, after which Sekali uses /refund. If not, the
//     refund fails with Midtrans's message.
//   - A direct refund whose denial Sekali did not receive is not listed, or is listed with the amount 0.00. If not,
//     it stays pending, and then needs review.
//   - The longest expiry is 7 days for QRIS and GoPay, and 5 for ShopeePay, and expiry_time is in Jakarta's time. If
//     not, a longer expiry is declined, or the payment is cancelled at the wrong hour.
//   - ShopeePay takes no partial refund, and GoPay shows a refund's reason to the payer. If ShopeePay does take one,
//     it gets a needless 400.
//   - A 418 means that a refund is outside its window, and a 404 for a charge means that its method is not set up. If
//     not, a request that could have been sent again is declined.
//   - A look-up returns custom_field1, as a notification does, and a refund's reason unchanged. If not, a record has
//     no digest, and any request with its key adopts it.
package midtrans

import (
	"context"
	"net/http"
	"time"

	"github.com/sekali/sekali/db/money"
	"github.com/sekali/sekali/internal/provider"
)

// Where the API is. A key does not tell which of them it is for.
const (
	SandboxURL    = "https://api.sandbox.midtrans.com"
	ProductionURL = "https://api.midtrans.com"
)

const (
	keyLifetime = 5 * time.Minute
	// rateLimit is the calls a second. It is our own choice, since Midtrans publishes no number.
	rateLimit = 50

	idr money.Currency = "IDR"
	// rupiah is the minor units in one of the whole rupiah that requests are written in.
	rupiah    = 100
	maxAmount = 99_999_999_999 * rupiah
	maxQRIS   = 10_000_000 * rupiah
)

// Adapter is a [provider.Provider]. Midtrans has no list, so it is no [provider.Lister].
type Adapter struct {
	url       string
	serverKey string
	secrets   []string
	account   provider.Account
	limiter   *provider.Limiter
	client    *http.Client
}

// New returns the adapter of the API at url. A notification may be signed with any of the secrets.
func New(url string, live bool, serverKey string, webhookSecrets []string) *Adapter {
	limiter := provider.NewLimiter(provider.Limits{Total: rateLimit})
	return &Adapter{
		url: url, serverKey: serverKey, secrets: webhookSecrets,
		account: provider.NewAccount(live, serverKey), limiter: limiter, client: provider.NewHTTPClient(limiter),
	}
}

// Name implements [provider.Provider].
func (*Adapter) Name() string { return "midtrans" }

// Account implements [provider.Provider].
func (a *Adapter) Account() provider.Account { return a.account }

// Limiter implements [provider.Provider].
func (a *Adapter) Limiter() *provider.Limiter { return a.limiter }

// Check implements [provider.Provider].
func (*Adapter) Check(req provider.Request) error {
	most := int64(maxAmount)
	if req.Method == methodQRIS {
		most = maxQRIS
	}
	switch {
	case req.Currency != idr:
		return &provider.Unsupported{Field: "currency", Message: "must be IDR at Midtrans"}
	case req.Amount%rupiah != 0:
		return &provider.Unsupported{Field: "amount", Message: "must be whole rupiah at Midtrans"}
	case req.Amount > most:
		return &provider.Unsupported{Field: "amount", Message: "must be at most " + idr.Format(most) + " IDR with this payment method"}
	case req.Customer != "":
		return &provider.Unsupported{Field: "customer", Message: "is not supported at Midtrans"}
	case req.OffSession:
		return &provider.Unsupported{Field: "off_session", Message: "is not supported at Midtrans, where the payer confirms every charge"}
	case req.Kind == provider.Charge:
		return checkMethod(req)
	case req.ChargeMethod == methodShopeePay && req.Amount != req.ChargeAmount:
		return &provider.Unsupported{Field: "amount", Message: "must be the whole payment, since ShopeePay takes no partial refund"}
	}
	return nil
}

// KeyLifetime implements [provider.Provider].
func (*Adapter) KeyLifetime(context.Context) (time.Duration, error) { return keyLifetime, nil }

// Send looks before it sends, even while the key lives. Midtrans keeps only a
// successful reply under a key, and frees the id of an order that was denied,
// cancelled or expired, so a resend could revive a charge that has been declined.
func (a *Adapter) Send(ctx context.Context, req provider.Request) provider.Result {
	order, err := a.status(ctx, req)
	if err != nil {
		return provider.Result{Outcome: provider.NotDone, Message: "the look-up failed: " + err.Error()}
	}
	if req.Kind == provider.Refund {
		return a.refund(ctx, req, order)
	}
	return a.charge(ctx, req, order)
}

// Find implements [provider.Provider].
func (a *Adapter) Find(ctx context.Context, req provider.Request) provider.Result {
	order, err := a.status(ctx, req)
	switch {
	case err != nil:
		return provider.Unclear(err)
	case req.Kind == provider.Refund:
		return order.refundResult(req)
	}
	if req.ID != "" { // the payer has been told already, and perhaps more than this
		return order.chargeResult()
	}
	return a.resultWithAction(order)
}

// Cancel implements [provider.Provider]. A refund cannot be cancelled.
func (a *Adapter) Cancel(ctx context.Context, req provider.Request) provider.Result {
	if req.Kind == provider.Charge {
		if err := a.end(ctx, req); err != nil {
			return provider.Unclear(err)
		}
	}
	return a.Find(ctx, req)
}
