// Package xendit is the adapter for version 2 of Xendit's Payouts API. It does
// without their SDK, whose amounts are float32 and so wrong above 16,777,216.
//
// # Assumptions
//
// These points are in neither Xendit's documentation nor its SDK, or are known only from other people's reports. Try
// those that you rely on in your own test account.
//
//   - An idempotency key lasts at least 24 hours. If not, only the look-up before each send stops a second payout.
//   - A look-up by reference shows a payout as soon as it is made. If not, the key stops a second payout, but a
//     restore may fail one that was sent in its last seconds.
//   - A look-up returns metadata. The schema of a payout has it, and the example of a look-up does not. Without it,
//     callbacks are ignored, polls settle payouts, and any request with a lost payout's key adopts that payout.
//   - A look-up answers with an array, as the reference says, or with a page, as the SDK does. An empty one, or a 404
//     DATA_NOT_FOUND, means none. With any other answer, no payout is sent.
//   - GET /payouts_channels, which is in the SDK, lists every channel of a currency that it lists at all. A channel
//     that it leaves out gets a 400. If the call fails, a wrong channel is a 402.
//   - A FAILED payout has moved no money, even with UNKNOWN_BANK_NETWORK_ERROR, and a REVERSED one has come back
//     whole. If not, the books differ from Xendit's, and sekali audit --provider reports only a failed payout that
//     has become SUCCEEDED.
//   - The event of a return begins with "payout.", as that of a success does. If not, reconciliation finds the
//     return.
package xendit

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/sekali/sekali/internal/provider"
)

// URL is where the API is. The key decides between live and test mode.
const URL = "https://api.xendit.co"

// keyLifetime is a cautious guess. Xendit's reference gives an idempotency key no lifetime.
const keyLifetime = 24 * time.Hour

// limits are those of live mode: 600 calls a minute to each endpoint, of which a payout uses two.
var limits = provider.Limits{Total: 20, PerEndpoint: 10}

// Adapter is a [provider.Provider] and a [provider.Loader] that only pays out. Xendit
// lists payouts only by reference, so it is no [provider.Lister].
type Adapter struct {
	url       string
	secretKey string
	tokens    []string
	limiter   *provider.Limiter
	client    *http.Client
	channels  atomic.Pointer[[]channel]
}

// New returns the adapter of the API at url. A callback may carry any of the tokens.
func New(url, secretKey string, callbackTokens []string) *Adapter {
	limiter := provider.NewLimiter(limits)
	return &Adapter{url: url, secretKey: secretKey, tokens: callbackTokens, limiter: limiter, client: provider.NewHTTPClient(limiter)}
}

// Name implements [provider.Provider].
func (*Adapter) Name() string { return "xendit" }

// Account implements [provider.Provider].
func (a *Adapter) Account() provider.Account {
	return provider.NewAccount(!strings.HasPrefix(a.secretKey, "xnd_development_"), a.secretKey)
}

// Limiter implements [provider.Provider].
func (a *Adapter) Limiter() *provider.Limiter { return a.limiter }

// KeyLifetime implements [provider.Provider].
func (*Adapter) KeyLifetime(context.Context) (time.Duration, error) { return keyLifetime, nil }

// Send looks before it sends. A payout that is resent after a restore may be older
// than its key, and a key replays the payout as it first stood.
func (a *Adapter) Send(ctx context.Context, req provider.Request) provider.Result {
	earlier, err := a.list(ctx, req.Reference)
	if err != nil {
		return provider.Result{Outcome: provider.NotDone, Message: "the look-up failed: " + err.Error()}
	}
	if len(earlier) > 0 {
		return choose(earlier, req)
	}

	var created payout
	err = a.call(ctx, http.MethodPost, "/v2/payouts", newPayout(req), &created)
	refused, isRefusal := errors.AsType[*apiError](err)
	switch {
	case isRefusal && refused.Code == codeDuplicate: // another request has taken the key since the look-up
		if found := a.Find(ctx, req); found.Found() {
			return found
		}
		return provider.Unclear(err)
	case isRefusal:
		return refused.result()
	case err != nil:
		return provider.SendFailure(err)
	case created.Reference != req.Reference:
		return provider.Unclear(errAnotherPayout)
	}
	return created.result()
}

// Find implements [provider.Provider].
func (a *Adapter) Find(ctx context.Context, req provider.Request) provider.Result {
	payouts, err := a.list(ctx, req.Reference)
	switch {
	case err != nil:
		return provider.Unclear(err)
	case len(payouts) == 0:
		return provider.Result{Outcome: provider.NotDone}
	}
	return choose(payouts, req)
}

// choose returns req's own among the payouts that have its reference, or else the first.
func choose(payouts []payout, req provider.Request) provider.Result {
	own := slices.IndexFunc(payouts, func(p payout) bool {
		return p.ID == req.ID || (req.ID == "" && !req.Digest.Differs(p.Metadata.Digest))
	})
	return payouts[max(own, 0)].result()
}

// Cancel implements [provider.Provider]. Xendit refuses it once the payout has gone to the bank.
func (a *Adapter) Cancel(ctx context.Context, req provider.Request) provider.Result {
	var cancelled payout
	err := a.call(ctx, http.MethodPost, "/v2/payouts/"+url.PathEscape(req.ID)+"/cancel", nil, &cancelled)
	if err == nil && cancelled.ID == req.ID {
		return cancelled.result()
	}
	return a.Find(ctx, req)
}
