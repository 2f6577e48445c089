package admin_test

import (
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sekali/sekali/internal/dev/sandbox"
	"github.com/sekali/sekali/internal/id"
	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

func TestEachProvidersFormOfIDIsFound(t *testing.T) {
	w := NewWorld(t)
	provider := w.StartSandbox(sandbox.Config{})
	a := w.Start(provider.Use, provider.UseForPayouts)
	console := NewClient(t, a.AdminURL, AdminToken)
	pay := func() string { return a.Pay(NewKey(), a.Account(), 100, sandbox.MethodOK).Is(201).ID() }
	refund := func() string { return a.Refund(NewKey(), pay(), 10).Is(201).ID() }
	const atMidtrans, atXendit = "be03df7d-2f97-4c8c-a53c-8959f1b67295", "disb-571f3644-a2b4-4c1e-9d1b-3e5d0c2a7f10"
	for _, c := range []struct{ resource, providerID, notificationID string }{
		{pay(), "pi_3MtwBwLkdIwHu7ix28a3tqPa", "evt_3MtwBwLkdIwHu7ix2Xq1c9Zr"}, // Stripe's evt_ and re_ are prefixes of Sekali's too
		{refund(), "re_1Nispe2eZvKYlo2Cd31jOCgZ", "evt_1NG8Du2eZvKYlo2CUI79vXWy"},
		{pay(), atMidtrans, atMidtrans + "/settlement/accept/4f53cda18c2baa0c"},
		{refund(), "183921", atMidtrans + "/partial_refund/accept/9b74c9897bac770f"},
		{a.PayOut(NewKey(), a.Funded(10), 10, sandbox.MethodOK).Is(201).ID(), atXendit, atXendit + "/SUCCEEDED"},
	} {
		kind, resourceID := id.Identify(c.resource)
		w.Exec("UPDATE payments."+kind.Resource()+"s SET provider_id = $1 WHERE tenant_id = 'acme' AND id = $2", c.providerID, resourceID)
		w.Exec(`INSERT INTO payments.notifications (tenant_id, provider_reference, event_id, outcome)
			SELECT tenant_id, provider_reference, $1, 'succeeded' FROM payments.intents WHERE tenant_id = 'acme' AND id = $2`, c.notificationID, resourceID)
		for _, text := range []string{c.providerID, " " + c.notificationID + " "} {
			PageContains(t, console.Get("/?q="+url.QueryEscape(text)).Is(200).Body, c.resource, c.notificationID)
		}
	}
}

func TestSearchesThatStopAtTheirBoundsSaySo(t *testing.T) {
	w := NewWorld(t)
	a := w.Start(w.StartSandbox(sandbox.Config{}).Use)
	console := NewClient(t, a.AdminURL, AdminToken)
	payment := a.Pay("K", a.Account(), 100, sandbox.MethodOK, `"customer":"cus_early"`).Is(201).ID()
	w.Damaged = true
	w.Exec(`INSERT INTO payments.payments (tenant_id, id, account_id, amount, currency, payment_method, status, key_hash, key_sequence, provider, provider_reference)
		SELECT tenant_id, payments.new_id(), account_id, 1, currency, '', 'failed', '', n, provider, n::text
		FROM payments.payments, generate_series(1, 25001) n WHERE tenant_id = 'acme'`)
	w.Exec(`INSERT INTO payments.payments (tenant_id, id, account_id, amount, currency, payment_method, status, key_hash, key_sequence, provider, provider_reference, customer)
		VALUES ('acme', $1, $2, 1, 'IDR', '', 'failed', '', 0, 'sandbox', 'old', 'cus_old')`, id.FirstAt(time.Now().AddDate(-1, 0, 0)), id.Account.Parse(a.Account()))
	PageContains(t, pagesFrom(console, "/?q=cus_old")[1], "Matches for cus_old")
	w.Tenant("other") // it takes half of the scan

	page := console.Get("/?q=K").Is(200).Body
	PageContains(t, page, "What you searched for made one charge", "Only the nearest payments were checked")
	pages := pagesFrom(console, "/?q=cus_early")
	Equal(t, "pages", len(pages), 2)
	PageContains(t, pages[0], "In tenant acme, that went back only to")
	PageContains(t, pages[1], payment)
	console.Get("/?q=cus_early&before=x").Is(400)
}

func TestRefusalBeyondTheKeysThatAreReadIsFoundByItsKey(t *testing.T) {
	w := NewWorld(t)
	a := w.Start()
	console, body := NewClient(t, a.AdminURL, AdminToken), `{"name":"Shop","currency":"IDR","reference":"shop-1"}`
	account := a.Post("/v1/accounts", "opened", body).Is(201).ID()
	a.Post("/v1/accounts", "early-again", body).Is(422)
	w.Damaged = true
	w.Exec(`INSERT INTO idempotency.keys (tenant_id, key, endpoint, fingerprint, fingerprint_version, request_id, response_status, expires_at)
		SELECT tenant_id, n::text, endpoint, '', 1, '', 201, expires_at + interval '1 microsecond'
		FROM idempotency.keys, generate_series(1, 100000) n WHERE tenant_id = 'acme' AND key = 'early-again'`)
	a.Post("/v1/accounts", "late-again", body).Is(422)
	PageContains(t, console.Get("/?q="+account).Is(200).Body, "early-again", "To find a later one, search for its key.")
	PageContains(t, console.Get("/?q=late-again").Is(200).Body, "422 DUPLICATE_REFERENCE", account)
}

func TestPagesOfRelatedResourcesHaveEachOneOnce(t *testing.T) {
	w := NewWorld(t)
	a := w.Start(w.StartSandbox(sandbox.Config{}).Use)
	console, account, order := NewClient(t, a.AdminURL, AdminToken), a.Account(), a.Order(100)
	want, forOrder := []string{order}, `"order_id":"`+order+`"`
	for range 30 {
		want = append(want, a.Pay(NewKey(), account, 100, sandbox.MethodDeclined, forOrder).Is(402).Field("payment_id"))
	}
	paid := a.Pay(NewKey(), account, 100, sandbox.MethodOK, forOrder).Is(201).ID()
	for range 30 {
		want = append(want, a.Refund(NewKey(), paid, 1).Is(201).ID())
	}
	want = append(want, paid)
	slices.Sort(want)
	for _, start := range []string{order, paid, want[1], want[len(want)-1]} {
		got := matches(strings.Join(pagesFrom(console, "/?q="+start), ""), `<td>(?:order|payment|refund)</td><td><a[^>]*>(\w+)<`)
		slices.Sort(got)
		Equal(t, "the resources from "+start, strings.Join(got, " "), strings.Join(want, " "))
	}
	console.Get("/?q=" + order + "&page=0").Is(400)
}
