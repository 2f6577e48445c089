package apitest

import (
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/sekali/sekali/internal/dev/sandbox"
	"github.com/sekali/sekali/internal/testkit/pgtest"
)

// Markup is a key and a reference that a page must show as text.
const Markup = `<img src=x onerror="document.title='ran'">`

// BusyShop is a shop in which something of every kind has happened.
type BusyShop struct {
	*World
	Console, API Client
	// These are ids. Review is that of a payment that needs review.
	Order, Payment, Refund, Transfer, Review string
}

// NewBusyShop starts an instance, and fills its books.
func NewBusyShop(t *testing.T) BusyShop {
	w := NewWorld(t)
	provider := w.StartSandbox(sandbox.Config{})
	a := w.Start(provider.Use, NoWait)
	b := BusyShop{World: w, API: a.Client, Console: NewClient(t, a.AdminURL, AdminToken), Order: a.Order(125000)}
	account, forOrder := a.Account(), `"order_id":"`+b.Order+`"`
	a.Pay("checkout-17-a", account, 125000, sandbox.MethodDeclined, forOrder, `"reference":"cart-17"`).Is(402)
	b.Payment = w.Retry(func() Response {
		return a.Pay("checkout-17-b", account, 125000, sandbox.MethodLostReply, forOrder, `"reference":"cart-17"`)
	}).Is(201).ID()
	charge := provider.Moved("charge")[0]
	a.Notify(WebhookSecret, "evt_7Hq2", charge).Is(200)
	b.Refund = a.Refund("return-17", b.Payment, 25000).Is(201).ID()
	quoted := strconv.Quote(Markup)
	b.Transfer = a.Transfer(Markup, account, a.Account(), 5, `"reference":`+quoted, `"metadata":{"<b>":`+quoted+`}`).Is(201).ID()

	pending := a.Pay("checkout-18", account, 70000, sandbox.MethodAbandoned)
	b.Review = pending.ID()
	charge.ID, charge.Reference = pending.Field("provider_id"), pgtest.Value[string](w.DB, "SELECT provider_reference FROM payments.payments WHERE status = 'pending'")
	a.Notify(WebhookSecret, "evt_9Zx4", charge).Is(200) // of another amount
	return b
}

// PageContains fails the test unless page has each of the wanted texts.
func PageContains(t *testing.T, page string, wanted ...string) {
	t.Helper()
	for _, text := range wanted {
		if !strings.Contains(page, text) {
			t.Errorf("%q is not in %.3000s", text, regexp.MustCompile(`(<[^>]*>|\s)+`).ReplaceAllString(page, " "))
		}
	}
}
