package browser

import (
	"cmp"
	"flag"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/sekali/sekali/internal/dev/sandbox"
	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

var allExamples = flag.Bool("all-examples", false, "run every example of /docs, which takes a minute or more, and not only the first few")

// reader does in Swagger UI what a person does, through the page's own controls.
const reader = `
async function find(selector, within = document) {
	for (let tries = 0; tries < 1500; tries++) {
		const found = within.querySelector(selector);
		if (found) return found;
		await new Promise(done => setTimeout(done, 40));
	}
	throw new Error("the page has no " + selector);
}
function enter(control, value) {
	Object.getOwnPropertyDescriptor(Object.getPrototypeOf(control), "value").set.call(control, value);
	control.dispatchEvent(new Event(control.tagName == "SELECT" ? "change" : "input", {bubbles: true}));
}
const pause = () => new Promise(done => setTimeout(done, 400)); // Swagger UI reads a field 350 ms after it changes
async function authorize(key) {
	(await find("button.authorize")).click();
	enter(await find(".modal-ux input"), key);
	await pause();
	(await find(".modal-ux button.authorize")).click();
	(await find(".modal-ux .btn-done")).click();
	return [...document.querySelectorAll(".opblock")].map(block => block.id.split("-").pop());
}
async function execute(operation, example) {
	document.querySelectorAll(".opblock.is-open:not([id$=-" + operation + "]) .opblock-summary-control").forEach(open => open.click());
	const block = await find(".opblock[id$=-" + operation + "]");
	if (!block.matches(".is-open")) block.querySelector(".opblock-summary-control").click();
	await find("button.execute", block);
	block.querySelector("button.btn-clear")?.click();
	for (const list of example ? block.querySelectorAll(".examples-select select") : []) {
		enter(list, example);
		await pause();
	}
	await new Promise(done => setTimeout(done, 50));
	(await find("button.execute", block)).click();
	const answer = await find(".live-responses-table tbody", block);
	return {Answer: answer.innerText, Shown: block.innerText};
}`

type execution struct{ Answer, Shown string }

func await[T any](b browser, format string, args ...any) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](fmt.Sprintf(format, args...), chromedp.EvalAwaitPromise))
	Must(b.t, err)
	return value
}

func TestInABrowserTheExamplesWorkAgainTheNextDayAndAfterAReload(t *testing.T) {
	w := NewWorld(t)
	a := w.Start()
	b := startBrowser(t)
	load := func() {
		b.see("reference", chromedp.Navigate(a.URL+"/docs"), chromedp.WaitVisible(chromedp.CSS(".opblock")))
		await[[]string](b, "%s authorize(%q)", reader, a.APIKey)
	}
	execute := func(operation, example string) string {
		return await[execution](b, "execute(%q, %q)", operation, example).Answer
	}
	transfersOnce := func(when string) {
		before := w.Count("payments.transfers")
		first, again := execute("createTransfer", ""), execute("createTransfer", "")
		Equal(t, when+", the first is a new transfer", strings.HasPrefix(strings.TrimSpace(first), "201") && !strings.Contains(first, "idempotent-replayed"), true)
		PageContains(t, again, "201", "idempotent-replayed: true")
		Equal(t, when+", the transfers", w.Count("payments.transfers"), before+1)
	}
	follow := func(when string) {
		execute("createAccount", "Bank")
		execute("createAccount", "Wallet")
		transfersOnce(when)
		PageContains(t, execute("createTransaction", ""), `"id": "txn_`)
		PageContains(t, execute("createOrder", ""), `"id": "ord_`)
	}
	// The keys of accounts are kept for one day, and those of transfers for two.
	passADay := func() {
		w.Exec("UPDATE idempotency.keys SET expires_at = now() WHERE tenant_id = 'acme' AND endpoint IN ('POST /v1/accounts', 'POST /v1/orders')")
	}

	load()
	follow("on the first day")
	passADay()
	follow("in the same tab the next day")
	passADay()
	load()
	follow("in a new tab the next day")

	load()
	PageContains(t, execute("createTransfer", ""), "This page has not seen any bank yet")
	execute("listAccounts", "")
	transfersOnce("after a reload and a list")
	b.read("after-a-reload")
}

func TestInABrowserTheReferencesExamplesRunInOrder(t *testing.T) {
	w := NewWorld(t)
	provider := w.StartSandbox(sandbox.Config{})
	a := w.Start(provider.Use, provider.UseForPayouts)
	b := startBrowser(t)
	PageContains(t, b.see("reference", chromedp.Navigate(a.URL+"/docs"), chromedp.WaitVisible(chromedp.CSS(".opblock"))), "Try it here")
	operations := await[[]string](b, "%s authorize(%q)", reader, a.APIKey)
	execute := func(operation, example string) execution {
		return await[execution](b, "execute(%q, %q)", operation, example)
	}

	PageContains(t, execute("createTransfer", "").Answer, "This page has not seen any bank yet")
	PageContains(t, execute("createAccount", "").Answer, `"name": "Bank"`)
	PageContains(t, execute("createAccount", "Wallet").Answer, `"name": "Wallet"`)
	first, again := execute("createTransfer", ""), execute("createTransfer", "")
	b.read("replay")
	Equal(t, "the first is a replay", strings.Contains(first.Answer, "idempotent-replayed"), false)
	PageContains(t, again.Answer, "201", "idempotent-replayed: true", a.Get("/v1/transfers").Field("data.0.id"))
	PageContains(t, execute("getAccount", "").Answer, `"name": "Wallet"`, `"balance": "125000.00"`)

	if !*allExamples {
		operations = operations[:6]
	}
	// The description of each of these says why it cannot succeed at this point.
	refused := map[string]string{"voidHold": "422", "cancelPayment": "422", "getAdjustment": "Error: This page has not seen any adjustment", "receiveNotification": "40"}
	filler := regexp.MustCompile(`"string"|additionalProp|_\.\.\.|": 0\b`)
	for _, operation := range operations {
		ran := execute(operation, map[string]string{"createAccount": "Bank"}[operation])
		if !strings.HasPrefix(strings.TrimSpace(ran.Answer), cmp.Or(refused[operation], "20")) {
			t.Errorf("%s was answered %s", operation, ran.Answer)
		}
		if found := filler.FindString(strings.Replace(ran.Shown, ran.Answer, "", 1)); found != "" {
			t.Errorf("%s shows the filler %s", operation, found)
		}
	}
}
