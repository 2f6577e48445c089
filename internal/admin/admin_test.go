package admin_test

import (
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/sekali/sekali/internal/dev/sandbox"
	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { os.Exit(Main(m)) }

const markup = `<img src=x onerror="document.title='ran'">`

// busy is a shop in which something of every kind has happened.
type busy struct {
	*World
	console                                  Client
	api                                      Client
	order, payment, refund, transfer, review string
}

func newBusy(t *testing.T) busy {
	w := NewWorld(t)
	provider := w.StartSandbox(sandbox.Config{})
	a := w.Start(provider.Use)
	b := busy{World: w, api: a.Client, console: NewClient(t, a.AdminURL, AdminToken), order: a.Order(125000)}
	account, forOrder := a.Account(), `"order_id":"`+b.order+`"`
	a.Pay("checkout-17-a", account, 125000, sandbox.MethodDeclined, forOrder, `"reference":"cart-17"`).Is(402)
	b.payment = w.Retry(func() Response {
		return a.Pay("checkout-17-b", account, 125000, sandbox.MethodLostReply, forOrder, `"reference":"cart-17"`)
	}).Is(201).ID()
	charge := provider.Moved("charge")[0]
	a.Notify(WebhookSecret, "evt_7Hq2", charge).Is(200)
	b.refund = a.Refund("return-17", b.payment, 25000).Is(201).ID()
	quoted := strconv.Quote(markup)
	b.transfer = a.Transfer(markup, account, a.Account(), 5, `"reference":`+quoted, `"metadata":{"<b>":`+quoted+`}`).Is(201).ID()

	pending := a.Pay("checkout-18", account, 70000, sandbox.MethodAbandoned)
	b.review = pending.ID()
	charge.ID, charge.Reference = pending.Field("provider_id"), Value[string](w.DB, "SELECT provider_reference FROM payments.payments WHERE status = 'pending'")
	a.Notify(WebhookSecret, "evt_9Zx4", charge).Is(200) // of another amount
	return b
}

func (b busy) search(text string) string {
	return b.console.Get("/?q=" + url.QueryEscape(text)).Is(200).Body
}

func contains(t *testing.T, page string, wanted ...string) {
	t.Helper()
	for _, text := range wanted {
		if !strings.Contains(page, text) {
			t.Errorf("%q is not in %.3000s", text, regexp.MustCompile(`(<[^>]*>|\s)+`).ReplaceAllString(page, " "))
		}
	}
}

func TestNothingAnswersWithoutTheToken(t *testing.T) {
	a := NewWorld(t).Start()
	console := NewClient(t, a.AdminURL, AdminToken)
	for _, path := range []string{"/", "/?q=x", "/metrics", "/console.css", "/nothing"} {
		for _, wrong := range []string{"", a.APIKey, AdminToken + "x"} {
			console.As(wrong).Get(path).Is(401)
		}
		basic := console.Request(http.MethodGet, path, "", "")
		basic.SetBasicAuth("anyone", AdminToken)
		Equal(t, path+" opens", console.Send(basic).Status == 200 && console.Get(path).Status == 200, path != "/nothing")
	}
	console.Post("/", "", "").Is(405)
	console.Get("/?q=%00").Is(400)
	a.As(AdminToken).Get("/v1/accounts").Is(401)
	a.Get("/metrics").Is(404)
}

func TestKeyReferenceAndIDLeadToOneTimeline(t *testing.T) {
	b := newBusy(t)
	for _, text := range []string{"checkout-17-a", " cart-17 ", b.order, b.payment, b.refund} {
		contains(t, b.search(text), "Charged once.", b.order, b.payment, b.refund, "checkout-17-b", "POST /v1/orders", "stored answer is 402", "Retries get it until",
			"Attempt 1: unknown", "Attempt 2: succeeded", "evt_7Hq2", "-125000.00 IDR on the clearing account", "order.paid", "refund.succeeded")
	}
	for _, text := range []string{markup, b.transfer} {
		page := b.search(text)
		contains(t, page, "POST /v1/transfers", "-5.00 IDR on acct_", "Balance 5.00 IDR", "&lt;img src=x", "&lt;b&gt;")
		Equal(t, "markup is in the page", strings.Contains(page, "<img"), false)
	}
	contains(t, b.search("unheard of"), "Nothing found")

	b.Exec("DELETE FROM idempotency.keys")
	contains(t, b.search("checkout-17-b"), "Charged once.", b.payment)
}

func TestPageThatCannotShowEveryPaymentGivesNoVerdict(t *testing.T) {
	b := newBusy(t)
	account := b.api.Account()
	for range 25 {
		b.api.Pay(NewKey(), account, 1, sandbox.MethodDeclined, `"reference":"policy-1"`).Is(402)
	}
	paid := b.api.Pay(NewKey(), account, 1, sandbox.MethodOK, `"reference":"policy-1"`).Is(201).ID()
	page := b.search("policy-1")
	contains(t, page, paid, "more than this page shows")
	Equal(t, "it has a verdict", strings.Contains(page, "harged"), false)
}

func TestFrontPageListsWhatWaitsOldestFirst(t *testing.T) {
	b := newBusy(t)
	b.Exec(`INSERT INTO payments.payments (tenant_id, id, account_id, amount, currency, payment_method, key_hash, key_sequence, provider, provider_reference, created_at)
		SELECT tenant_id, gen_random_uuid(), account_id, age * 100, currency, '', '', age, 'sandbox', age::text, now() - age * interval '1 second'
		FROM payments.payments, unnest(ARRAY[777, 1, 999]) age WHERE tenant_id = 'acme' AND status = 'needs_review'`)
	b.Damaged = true
	page := b.console.Get("/").Body
	if !regexp.MustCompile(`(?s)Needs review.*`+b.review+`.*Stuck.*999\.00.*777\.00.*Discrepancies.*amount_mismatch`).MatchString(page) || strings.Contains(page, ">1.00 IDR") {
		t.Error(page)
	}
}

func TestMetricsCountOutcomesAndBacklogWithNoTenantOrKey(t *testing.T) {
	b := newBusy(t)
	from, to := b.api.Account(), b.api.Account()
	for _, amount := range []int{1, 1, 2} {
		b.api.Transfer("private-key", from, to, amount)
	}
	b.Age(time.Hour)
	scrape := b.console.Get("/metrics").Body
	for _, outcome := range []string{"executed", "refused", "replayed", "mismatch"} {
		contains(t, scrape, `sekali_requests_total{endpoint="POST /v1/transfers",outcome="`+outcome+`"} 1`)
	}
	contains(t, scrape, `endpoint="POST /v1/payments",outcome="unknown"}`, `sekali_group_size_count{endpoint="POST /v1/transfers"} 4`,
		`sekali_unsettled{status="needs_review"} 1`, `sekali_oldest_unsettled_seconds{status="needs_review"} 36`, "sekali_open_discrepancies 1", "sekali_database_up 1")
	contains(t, scrape, `sekali_http_responses_total{status="402"} 1`)
	Equal(t, "a tenant or a key is a label", strings.Contains(scrape, "acme") || strings.Contains(scrape, "private-key"), false)

	rules, err := os.ReadFile("../../docs/alerts.yml")
	Must(t, err)
	contains(t, scrape, regexp.MustCompile(`sekali_\w+`).FindAllString(string(rules), -1)...)
}
