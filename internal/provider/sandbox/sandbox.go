// Package sandbox is the adapter for Sekali's own stand-in provider.
package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/sekali/sekali/db/money"
	"github.com/sekali/sekali/internal/provider"
	"github.com/sekali/sekali/internal/provider/xendit"
)

// Adapter is a [provider.Provider] and a [provider.Lister].
type Adapter struct {
	url     string
	secrets []string
	limiter *provider.Limiter
	client  *http.Client
	known   atomic.Pointer[knownCapabilities]
}

// capabilitiesLast is short because the sandbox can be restarted in its other mode.
const capabilitiesLast = 5 * time.Second

type knownCapabilities struct {
	Capabilities
	readAt time.Time
}

// New returns the adapter of the sandbox at url, by default where sekali sandbox
// listens. A notification may be signed with any of the secrets.
func New(url string, webhookSecrets []string) *Adapter {
	limiter := provider.NewLimiter(provider.Limits{})
	return &Adapter{url: cmp.Or(url, "http://127.0.0.1:8081"), secrets: webhookSecrets, limiter: limiter, client: provider.NewHTTPClient(limiter)}
}

// Name implements [provider.Provider].
func (*Adapter) Name() string { return "sandbox" }

// Account implements [provider.Provider]. The sandbox has no accounts.
func (*Adapter) Account() provider.Account { return "" }

// Limiter implements [provider.Provider].
func (a *Adapter) Limiter() *provider.Limiter { return a.limiter }

// Check implements [provider.Provider]. A payout must be within Xendit's limits, and may have any channel.
func (*Adapter) Check(req provider.Request) error {
	if req.Kind == provider.Charge && !slices.Contains(ChargeMethods, req.Method) {
		return &provider.Unsupported{Field: "payment_method", Message: "must be one of the sandbox's: " + strings.Join(ChargeMethods, ", ")}
	}
	if req.Kind != provider.Payout {
		return nil
	}
	if !slices.Contains(Methods, Destination(req.Destination).behavior()) {
		return &provider.Unsupported{Field: "destination.account_number", Message: "must be an ordinary account number, or one of the sandbox's: " + strings.Join(Methods, ", ")}
	}
	return xendit.CheckLimits(req)
}

// KeyLifetime implements [provider.Provider].
func (a *Adapter) KeyLifetime(ctx context.Context) (time.Duration, error) {
	known := a.known.Load()
	if known == nil || time.Since(known.readAt) > capabilitiesLast {
		c, err := call[Capabilities](ctx, a, http.MethodGet, "/capabilities", nil)
		if err != nil {
			return 0, err
		}
		known = &knownCapabilities{c, time.Now()}
		a.known.Store(known)
	}
	return time.Duration(known.KeyLifetimeSeconds) * time.Second, nil
}

// Send implements [provider.Provider].
func (a *Adapter) Send(ctx context.Context, req provider.Request) provider.Result {
	op, err := call[Operation](ctx, a, http.MethodPost, "/"+string(req.Kind)+"s", &Operation{
		Reference: req.Reference, Amount: req.Currency.Format(req.Amount), Currency: string(req.Currency), Method: req.Method, ChargeID: req.ChargeID,
		Destination: Destination(req.Destination), Digest: string(req.Digest),
		Customer: req.Customer, OffSession: req.OffSession, ExpiresAt: req.ExpiresAt,
	})
	switch {
	case errors.Is(err, errRefused):
		return provider.Result{Outcome: provider.NotDone, Message: err.Error()}
	case err != nil:
		return provider.SendFailure(err)
	}
	return fact(op).Result
}

// Find implements [provider.Provider].
func (a *Adapter) Find(ctx context.Context, req provider.Request) provider.Result {
	found, err := call[List](ctx, a, http.MethodGet, "/operations?reference="+url.QueryEscape(req.Reference), nil)
	switch {
	case err != nil:
		return provider.Unclear(err)
	case found.Data == nil:
		return provider.Unclear(errNoList)
	case len(found.Data) == 0:
		return provider.Result{Outcome: provider.NotDone}
	}
	own := slices.IndexFunc(found.Data, func(op Operation) bool {
		return op.ID == req.ID || (req.ID == "" && !req.Digest.Differs(provider.Digest(op.Digest)))
	})
	return fact(found.Data[max(own, 0)]).Result
}

// Cancel implements [provider.Provider].
func (a *Adapter) Cancel(ctx context.Context, req provider.Request) provider.Result {
	op, err := call[Operation](ctx, a, http.MethodPost, "/operations/"+url.PathEscape(req.ID)+"/cancel", nil)
	if err != nil {
		return provider.Unclear(err)
	}
	return fact(op).Result
}

// Listing implements [provider.Lister].
func (*Adapter) Listing() provider.Listing {
	return provider.Listing{Every: 3 * time.Second, Delay: time.Second}
}

// List implements [provider.Lister].
func (a *Adapter) List(ctx context.Context, since time.Time, page string) (facts []provider.Fact, next string, err error) {
	changes, err := call[List](ctx, a, http.MethodGet, "/changes?since="+url.QueryEscape(cmp.Or(page, since.UTC().Format(time.RFC3339Nano))), nil)
	if err == nil && changes.Data == nil {
		err = errNoList
	}
	for _, op := range changes.Data {
		facts = append(facts, fact(op))
	}
	return facts, changes.Next, err
}

// Webhook implements [provider.Provider].
func (a *Adapter) Webhook() provider.Webhook {
	if len(a.secrets) == 0 {
		return nil
	}
	return func(_ context.Context, header http.Header, body []byte) (string, []provider.Fact, error) {
		signed := slices.ContainsFunc(a.secrets, func(secret string) bool {
			verifier, err := webhooks.NewWebhookRaw([]byte(secret))
			return err == nil && verifier.Verify(body, header) == nil
		})
		var op Operation
		if !signed || json.Unmarshal(body, &op) != nil {
			return "", nil, provider.ErrNotAuthentic
		}
		return header.Get(webhooks.HeaderWebhookID), []provider.Fact{fact(op)}, nil
	}
}

var outcomes = map[string]provider.Outcome{
	Succeeded: provider.Succeeded, Pending: provider.Pending,
	Declined: provider.Declined, Cancelled: provider.Declined, Expired: provider.Declined,
}

func fact(op Operation) provider.Fact {
	f := provider.Fact{Kind: provider.Kind(op.Kind), Reference: op.Reference, Result: provider.Result{
		Outcome: cmp.Or(outcomes[op.Status], provider.Unknown),
		ID:      op.ID, Amount: op.Minor(), Currency: money.Currency(op.Currency), Message: op.Message, Digest: provider.Digest(op.Digest),
	}}
	f.NextAction, f.Expired = op.NextAction, op.Status == Expired
	if f.Outcome == provider.Pending && f.Kind == provider.Charge && f.NextAction == nil {
		f.NextAction = map[string]string{"type": "wait"}
	}
	for _, other := range op.Reversals {
		report := func(kind provider.ReversalKind, amount int64) {
			f.Reversals = append(f.Reversals, provider.Reversal{Kind: kind, ID: other.ID, Amount: amount, Currency: money.Currency(other.Currency)})
		}
		if report(provider.ReversalKind(other.Kind), other.Minor()); other.Reversed {
			report(provider.RefundFailed, 0)
		} else if other.Won() > 0 {
			report(provider.DisputeWon, other.Won())
		}
	}
	if op.Reversed {
		f.Reversals = append(f.Reversals, provider.Reversal{Kind: provider.Undone})
	}
	return f
}

// errNoList means that the reply was some other JSON, and not an empty list.
var errNoList = errors.New("the reply is not a list")

// errRefused means that the sandbox itself said that it did nothing. A bare 503 could be a proxy's.
var errRefused = errors.New("the sandbox did nothing")

func call[T Operation | List | Capabilities](ctx context.Context, a *Adapter, method, path string, send *Operation) (reply T, err error) {
	var body []byte
	if send != nil {
		if body, err = json.Marshal(send); err != nil {
			return reply, err
		}
	}
	req, err := http.NewRequestWithContext(ctx, method, a.url+path, bytes.NewReader(body))
	if err != nil {
		return reply, err
	}
	if send != nil {
		req.Header.Set("Content-Type", "application/json")
		req.Header.Set("Idempotency-Key", send.Reference)
	}
	res, err := a.client.Do(req)
	if err != nil {
		return reply, err
	}
	defer res.Body.Close()
	if body, err = io.ReadAll(res.Body); err != nil {
		return reply, err
	}
	if res.StatusCode == http.StatusOK {
		err = json.Unmarshal(body, &reply)
		return reply, err
	}
	var refusal Refusal
	if json.Unmarshal(body, &refusal) == nil && refusal.NotDone != "" {
		return reply, fmt.Errorf("%w: %s", errRefused, refusal.NotDone)
	}
	return reply, fmt.Errorf("the sandbox answered %s", res.Status)
}
