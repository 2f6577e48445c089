package admin_test

import (
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/sekali/sekali/internal/dev/sandbox"
	"github.com/sekali/sekali/internal/id"
	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

// matches returns what the pattern's group matches in a page, each time.
func matches(page, pattern string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(page, -1) {
		found = append(found, html.UnescapeString(match[1]))
	}
	return found
}

// pagesFrom follows the link to the next page for as long as there is one.
func pagesFrom(console Client, path string) (pages []string) {
	for next := []string{path}; len(next) > 0; next = matches(pages[len(pages)-1], `rel="next" href="\.(.*?)"`) {
		pages = append(pages, console.Get(next[0]).Is(200).Body)
	}
	return pages
}

func TestHeadlineIsNoMoreCertainThanTheData(t *testing.T) {
	address, headlines := NewHeadlines(t)
	for _, h := range headlines {
		page := NewClient(t, address, AdminToken).Get("/?q=" + url.QueryEscape(h.Query)).Is(200).Body
		Equal(t, h.Name, strings.Join(matches(page, `class="headline \w+">(.*?)<`), " "), h.Want)
		PageContains(t, html.UnescapeString(page), h.Also...)
	}
}

func TestRequestIDFindsItsKeyAndAReplayIsInTheLog(t *testing.T) {
	w := NewWorld(t)
	a := w.Start(w.StartSandbox(sandbox.Config{}).Use)
	console, from, to := NewClient(t, a.AdminURL, AdminToken), a.Bank(), a.Account()
	find := func(r Response) string { return console.Get("/?q=" + r.Header.Get("X-Request-Id")).Is(200).Body }
	first, late := a.Transfer("moved", from, to, 5).Is(201), a.Pay("paid-late", to, 5, sandbox.MethodOK).Is(201)
	w.Exec("UPDATE idempotency.keys SET expires_at = $1 WHERE tenant_id = 'acme' AND key = 'paid-late'", time.Now().Add(200*time.Hour))
	PageContains(t, find(first), ">moved<", first.ID(), "original_request_id")
	PageContains(t, find(late), ">paid-late<", "Charged once")
	PageContains(t, find(a.Post("/v1/accounts", "opened", `{"name":"Savings","currency":"IDR"}`).Is(201)), ">opened<", "Savings")
	PageContains(t, find(a.Refund("refused", late.ID(), 6).Is(422)), ">refused<", "422 REFUND_EXCEEDS_PAYMENT", late.ID())

	replay := a.Transfer("moved", from, to, 5).Is(201)
	PageContains(t, find(replay), "Nothing found", "grep -F "+replay.Header.Get("X-Request-Id"))
	a.Stop() // a request is logged after it is answered
	logged := matches(a.Log(), replay.Header.Get("X-Request-Id")+`.*"original_request_id":"(.*?)"`)
	Equal(t, "the request that the log says was replayed", strings.Join(logged, " "), first.Header.Get("X-Request-Id"))
}

func TestAmountAndDayFindAPaymentInAnyNotationAndTimeZone(t *testing.T) {
	b := NewBusyShop(t)
	find := func(amount string, day time.Time) Response {
		return b.Console.Get("/?tenant=acme&amount=" + url.QueryEscape(amount) + "&day=" + day.Format(time.DateOnly))
	}
	now := time.Now().UTC()
	for _, amount := range []string{"125000", " 125,000.00", "125.000", "125.000,00", "Rp125.000", "rp. 125.000,-", "Rp\u00a0125.000,00", "125,000.00 IDR", "IDR 125000"} {
		for _, zone := range []time.Duration{-11 * time.Hour, 13 * time.Hour} {
			PageContains(t, find(amount, now.Add(zone)).Is(200).Body, b.Payment, b.Order, "125,000.00 IDR")
		}
	}
	PageContains(t, find("125000 USD", now).Body, "Nothing of that amount")
	PageContains(t, find("5", now).Body, b.Transfer)
	PageContains(t, find("25000", now).Body, b.Refund)
	PageContains(t, find("12500000", now).Body, "Nothing of that amount") // the payment has that many minor units
	PageContains(t, find("125000", now.AddDate(0, 0, -2)).Body, "Nothing of that amount")
	PageContains(t, find("five", now).Is(400).Body, "The amount must be a number")
	PageContains(t, b.Console.Get("/?tenant=acme&amount=5&day=today").Is(400).Body, "The day must be a date")
	PageContains(t, b.Console.Get("/?amount=5&day=2026-03-02").Is(400).Body, "Choose a tenant")
}

func TestLongListsArePagedAndLoseNoRow(t *testing.T) {
	w := NewWorld(t)
	a := w.Start()
	console, from, to := NewClient(t, a.AdminURL, AdminToken), a.Bank(), a.Account()
	a.Post("/v1/transactions", NewKey(), `{"transfers":[`+strings.Repeat(TransferBody(from, to, 1000)+",", 200)+TransferBody(from, to, 1000)+"]}").Is(201)

	statement := pagesFrom(console, "/?q="+to)
	numbers := matches(strings.Join(statement, ""), `<td>(\d+)</td><td class="time">`)
	Equal(t, "pages of the statement", len(statement), 3)
	Equal(t, "its entries", len(numbers), 201)
	Equal(t, "those at the ends of its pages", strings.Join([]string{numbers[0], numbers[99], numbers[100], numbers[200]}, " "), "201 102 101 1")
	PageContains(t, statement[1], "Newer entries", "101,000.00 IDR")
	Equal(t, "the first entry for an entry's id", matches(console.Get("/?q="+id.Entry.Format(id.Account.Parse(to))+"7").Body, `<td>(\d+)</td>`)[0], "7")
	console.Get("/?q=" + to + "&cursor=x").Is(400)

	byAmount := pagesFrom(console, "/?tenant=acme&amount=1000&day="+time.Now().Format(time.DateOnly))
	Equal(t, "transfers found by amount", len(matches(strings.Join(byAmount, ""), `>(tr_\w+)<`)), 201)
}

func TestPayoutIsFoundByItsReferenceAndShownWithoutItsNumber(t *testing.T) {
	w := NewWorld(t)
	a := w.Start(w.StartSandbox(sandbox.Config{}).UseForPayouts)
	b, account := BusyShop{Console: NewClient(t, a.AdminURL, AdminToken)}, a.Funded(500)
	declined := a.PayOut("first", account, 500, sandbox.MethodDeclined, `"reference":"withdrawal-81"`).Is(402).Field("payout_id")
	pending := a.PayOut("second", account, 500, sandbox.MethodAbandoned, `"reference":"withdrawal-81"`).Is(201).ID()
	for _, text := range []string{"withdrawal-81", "first"} {
		page := search(b, text)
		PageContains(t, page, declined, pending, "Waiting for the provider to pay out", "ends in oned")
		Equal(t, "the page has the number", strings.Contains(page, sandbox.MethodAbandoned), false)
	}
}

func TestHeadlineCoversTheOtherRefundsUnderAReference(t *testing.T) {
	w := NewWorld(t)
	a := w.Start(w.StartSandbox(sandbox.Config{}).Use)
	account := a.Account()
	a.Refund("first-try", a.Pay(NewKey(), account, 10, sandbox.MethodOK).Is(201).ID(), 10).Is(201)
	w.Damaged = true
	w.Exec("UPDATE payments.refunds SET status = 'failed', reference = 'return-1' WHERE tenant_id = 'acme'")
	a.Refund(NewKey(), a.Pay(NewKey(), account, 10, sandbox.MethodOK).Is(201).ID(), 10, `"reference":"return-1"`).Is(201)
	PageContains(t, NewClient(t, a.AdminURL, AdminToken).Get("/?q=first-try").Is(200).Body, "Refunded once: 10.00 IDR.")
}

func TestNoPageShowsASecretOrAToken(t *testing.T) {
	w := NewWorld(t)
	provider := w.StartSandbox(sandbox.Config{})
	a := w.Start(provider.Use, NoWait)
	account := a.Account()
	a.Pay("K", account, 100, sandbox.MethodOK).Is(201)
	secret := a.Post("/v1/webhook-endpoints", "K", `{"url":"`+provider.URL+`/hooks?token=hunter2","event_types":["hold.expired"]}`).Is(201).Field("secret")
	a.Pay("L", account, 100, sandbox.MethodAbandoned).Is(201)
	// While it is unsettled, its row has the token.
	provider.Intercept(func(http.ResponseWriter, *http.Request, func(http.ResponseWriter)) { panic(http.ErrAbortHandler) })
	a.Pay("M", account, 100, sandbox.MethodSlow).Is(202)

	var pages string
	for _, key := range []string{"K", "L", "M"} {
		pages += html.UnescapeString(NewClient(t, a.AdminURL, AdminToken).Get("/?q=" + key).Is(200).Body)
	}
	PageContains(t, pages, `"secret": "(not shown)"`, `"next_action": "(not shown)"`, "It takes hold.expired at 127.0.0.1")
	for _, private := range []string{secret, "hunter2", sandbox.MethodSlow} {
		Equal(t, private+" is shown", strings.Contains(pages, private), false)
	}
}

func TestPagesSayHowFarBehindReconciliationIs(t *testing.T) {
	b := NewBusyShop(t)
	Eventually(t, "reconciliation to have a place", func() bool { return b.Count("payments.reconciliations") == 1 })
	PageContains(t, b.Console.Get("/").Body, "The first comparison with sandbox's books has not started yet")
	b.Exec("UPDATE payments.reconciliations SET read_until = $1, fence = 1 WHERE tenant_id = ''", time.Now().Add(-3*time.Hour))
	for _, path := range []string{"/", "/?q=" + b.Payment} {
		PageContains(t, b.Console.Get(path).Body, "compared with sandbox's up to", "which is 3h0m", "That is far behind")
	}
}
