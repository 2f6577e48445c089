package browser

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/dev/sandbox"
	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/payment"
	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

// secondTenant comes after acme in the lists, and has a name that is too long for a narrow control.
const secondTenant = "warung-kopi-nusantara"

// desk is a member of the support staff at the console of a service with two tenants.
type desk struct {
	browser
	*World
	acme     *Instance
	warung   Client
	provider *Sandbox
	screen   string
}

func newDesk(t *testing.T) *desk {
	d := &desk{browser: startBrowser(t), World: NewWorld(t)}
	d.provider = d.StartSandbox(sandbox.Config{})
	d.acme = d.Start(d.provider.Use, d.provider.UseForPayouts, NoWait)
	d.warung = d.acme.As(d.Tenant(secondTenant))
	return d
}

// work runs a task on each screen, from the front page.
func (d *desk) work(task func()) {
	d.onEachScreen(func(screen string) {
		d.screen = screen
		d.see("front", login(d.acme.AdminURL))
		task()
	})
}

// opens runs actions that lead to a page, and checks that it fits the screen and has the wanted texts.
func (d *desk) opens(name string, actions []chromedp.Action[chromedp.Void], wanted ...string) string {
	d.t.Helper()
	page := d.see(d.screen+name, actions...)
	PageContains(d.t, page, wanted...)
	d.fits(d.screen + name)
	return page
}

func (d *desk) lacks(page string, unwanted ...string) {
	d.t.Helper()
	for _, text := range unwanted {
		Equal(d.t, d.screen+"page has "+text, strings.Contains(page, text), false)
	}
}

func searchFor(text string) []chromedp.Action[chromedp.Void] {
	return append([]chromedp.Action[chromedp.Void]{chromedp.SetValue(chromedp.CSS("input[name=q]"), text)}, clickOn("#search button")...)
}

func clickOn(selector string) []chromedp.Action[chromedp.Void] {
	return []chromedp.Action[chromedp.Void]{chromedp.Click(chromedp.CSS(selector))}
}

func TestInABrowserPossibleDuplicatesAreShownAndNotCounted(t *testing.T) {
	d := newDesk(t)
	shop, customer := d.warung.Account(), `"customer":"cus_siti"`
	made := id.TimeOf(id.Payment.Parse(d.warung.Pay("first-tap", shop, 128000, sandbox.MethodOK, customer).Is(201).ID())).UTC()
	const layout = "2006-01-02 15:04:05.000"
	searched := "from " + made.Add(-time.Hour).Format(layout) + " to " + made.Add(time.Hour).Format(layout)
	sameCustomer := d.warung.Pay(NewKey(), d.warung.Account(), 128000, sandbox.MethodOK, customer).Is(201).ID()
	sameAccount := d.warung.Pay(NewKey(), shop, 128000, sandbox.MethodOK).Is(201).ID()
	otherAmount := d.warung.Pay("alone", shop, 129000, sandbox.MethodOK, customer).Is(201).ID()
	stranger := d.warung.Pay(NewKey(), d.warung.Account(), 128000, sandbox.MethodOK).Is(201).ID()
	otherTenant := d.acme.Pay(NewKey(), d.acme.Account(), 128000, sandbox.MethodOK, customer).Is(201).ID()
	d.warung.Pay("declined", shop, 64000, sandbox.MethodDeclined).Is(402)
	retried := d.warung.Pay("retried", shop, 64000, sandbox.MethodOK).Is(201).ID()
	d.work(func() {
		page := d.opens("double-charge", searchFor("first-tap"), "What you searched for made one charge: 128,000.00 IDR.", "may be for the same purchase",
			"Possible duplicates", sameCustomer, "by the same customer.", sameAccount, searched)
		d.lacks(page, "Charged once", otherAmount, stranger, otherTenant)
		Equal(t, "a headline is green", d.holds(`document.querySelector(".headline.succeeded") != null`), false)
		d.lacks(d.opens("declined-then-paid", searchFor("declined"), "What you searched for made no charge.", retried), "Not charged")
		d.opens("paid-after-a-decline", clickOn(".matches a.id"), "Charged once: 64,000.00 IDR.", "Possible duplicates")
		d.opens("no-duplicate", searchFor("alone"), "Charged once: 129,000.00 IDR.", "There were none.")
	})
}

func TestInABrowserAPaymentIsFoundInItsTenantByWhatSupportHas(t *testing.T) {
	d := newDesk(t)
	shop := d.warung.Account()
	paid := d.warung.Pay("checkout", shop, 128000, sandbox.MethodOK, `"customer":"cus_siti"`).Is(201).ID()
	d.acme.Notify(WebhookSecret, "evt_3MtwBwLkdIwHu7ix2Xq1c9Zr", d.provider.Moved("charge")[0]).Is(200)
	d.work(func() {
		Equal(t, "a tenant is chosen for support", d.holds(`document.querySelector("#by-amount select").value != ""`), false)
		for name, text := range map[string]string{"customer": "cus_siti", "notification": "evt_3MtwBwLkdIwHu7ix2Xq1c9Zr", "rupiah": "Rp128.000", "code": "128,000.00 IDR"} {
			d.lacks(d.opens("by-"+name, searchFor(text), paid, "Customer cus_siti", shop, "Tenant "+secondTenant), "Nothing found")
		}
		d.opens("by-key", searchFor("checkout"), paid)
		d.opens("by-amount", []chromedp.Action[chromedp.Void]{
			chromedp.Click(chromedp.CSS("header summary")), chromedp.SetValue(chromedp.CSS("input[name=amount]"), "Rp128.000"),
			chromedp.SetValue(chromedp.CSS("input[name=day]"), time.Now().Format(time.DateOnly)), chromedp.Click(chromedp.CSS("#by-amount button")),
		}, "in tenant "+secondTenant, paid, "Customer cus_siti", shop)
		Equal(t, "the tenant can be read", d.holds(`[...document.querySelectorAll("select")].every(list => list.value == "`+secondTenant+`" && list.clientWidth > 200)`), true)
	})
}

func TestInABrowserRefusalsReservationsAndFurtherPagesCanBeReached(t *testing.T) {
	d := newDesk(t)
	shop, fees, order := d.warung.Account(), d.warung.Account(), d.warung.Order(90000)
	forOrder := `"order_id":"` + order + `"`
	paid := d.warung.Pay("paid", shop, 90000, sandbox.MethodOK, forOrder, `"reference":"cart-9"`, Splits(Split(fees, 9000))).Is(201).ID()
	d.warung.Pay("same-reference", shop, 90000, sandbox.MethodOK, `"reference":"cart-9"`).Is(422)
	d.warung.Pay("same-order", shop, 90000, sandbox.MethodOK, forOrder).Is(422)
	d.acme.Pay("another-tenants", d.acme.Account(), 90000, sandbox.MethodOK, forOrder).Is(404)

	voided := d.warung.PlaceHold(NewKey(), shop, fees, 1).Is(201).ID()
	d.warung.Void(NewKey(), voided).Is(200)
	hold := d.warung.PlaceHold(NewKey(), shop, fees, 10000).Is(201).ID()
	payout := d.warung.PayOut(NewKey(), shop, 20000, sandbox.MethodAbandoned).Is(201).ID()
	d.provider.Intercept(func(http.ResponseWriter, *http.Request, func(http.ResponseWriter)) { panic(http.ErrAbortHandler) })
	refund := d.warung.Refund(NewKey(), paid, 10000).Is(202).ID()

	leg := TransferBody(d.warung.Bank(), d.warung.Account(), 1)
	many := d.warung.Post("/v1/transactions", NewKey(), `{"transfers":[`+strings.Repeat(leg+",", 26)+leg+"]}").Is(201)
	d.work(func() {
		d.lacks(d.opens("refused", searchFor("cart-9"), "was refused", "same-reference", "DUPLICATE_REFERENCE", "same-order", "ORDER_NOT_OPEN"), "another-tenants")
		d.lacks(d.opens("reserved", searchFor(shop), "Why 39,000.00 IDR", hold, payout, refund, "9,000.00 IDR"), voided, "not listed. The list")
		d.opens("hold", clickOn(".matches a.id"), hold, "hold.created")
		d.lacks(d.opens("reserved-split", searchFor(fees), "Why 1,000.00 IDR", refund), hold, "not listed. The list")
		pages := d.opens("page-1", searchFor(many.ID()), "Next page") + d.opens("page-2", clickOn("a[rel=next]"), "Previous page", "Page 2")
		PageContains(t, pages, many.Column("transfers", "id")...)
	})
}

func TestInABrowserTheTimelineSaysWhatHappened(t *testing.T) {
	d := newDesk(t)
	charge := d.warung.Pay("disputed", d.warung.Account(), 50000, sandbox.MethodOK).Is(201).Field("provider_id")
	d.provider.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/charges/"+charge+"/dispute", strings.NewReader(`{"amount":40000}`)))
	d.acme.Notify(WebhookSecret, "evt_dispute", d.provider.Report(d.provider.Moved("dispute")[0].ID)).Is(200)

	polled := d.acme.Pay("polled", d.acme.Account(), 60000, sandbox.MethodPending).Is(201).ID()
	d.Await(d.acme.Client, "/v1/payments/"+polled, "succeeded", time.Minute)

	d.provider.Intercept(func(w http.ResponseWriter, r *http.Request, serve func(http.ResponseWriter)) {
		if r.Method == http.MethodPost {
			panic(http.ErrAbortHandler)
		}
		serve(w)
	})
	lost := d.warung.Pay("lost", d.warung.Account(), 70000, sandbox.MethodOK).Is(202).ID()
	ref := payment.Ref{Tenant: secondTenant, Source: paydb.SourcePayment, ID: id.Payment.Parse(lost)}
	_, _, err := d.acme.Payments.Recheck(t.Context(), ref, payment.Review{By: "dewi", Reason: "the payer called"})
	Must(t, err)

	const ownCheck = "Sekali checked with the provider, and learned that the payment succeeded"
	d.work(func() {
		d.lacks(d.opens("dispute", searchFor("disputed"), "The provider notified Sekali of a dispute (40,000.00 IDR)"), "that the payment succeeded")
		d.opens("polled", searchFor("polled"), ownCheck)
		d.opens("recheck", searchFor("lost"), "dewi ran recheck", "It found no record at the provider")
	})
}
