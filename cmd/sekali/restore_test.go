package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sekali/sekali/internal/audit"
	"github.com/sekali/sekali/internal/dev/sandbox"
	adapter "github.com/sekali/sekali/internal/provider/sandbox"
	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

// documented returns the block of shell commands on a page of the docs that has some word in it.
func documented(t *testing.T, page, word string) string {
	text, err := os.ReadFile("../../docs/" + page)
	Must(t, err)
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(string(text), -1) {
		if strings.Contains(block[1], word) {
			return block[1]
		}
	}
	t.Fatalf("%s has no commands with %s", page, word)
	return ""
}

// runbookCommands returns the commands that docs/restore.md gives before the instances start.
func runbookCommands(t *testing.T) (commands []string) {
	page, err := os.ReadFile("../../docs/restore.md")
	Must(t, err)
	for _, match := range regexp.MustCompile(`(?m)^ +sekali (.*)$`).FindAllStringSubmatch(string(page), -1) {
		commands = append(commands, match[1])
	}
	return commands
}

// providerFlags stand for the environment of serve. The short lease shortens the wait for sends in transit.
func providerFlags(provider *Sandbox) string {
	return " --provider=sandbox --provider-timeout=3s --lease=4s --provider-url=" + provider.URL
}

// logged is a request in a client's log.
type logged struct {
	path, key, body string
	answer          Response
}

// resend follows the runbook's rules for a client.
func resend(w *World, c Client, log []logged) {
	var newIDs []string
	for _, r := range log {
		switch status := r.answer.Status; {
		case status >= 400 && status < 500 && status != http.StatusConflict:
			continue
		case r.answer.ID() != "" && c.Get(r.path+"/"+r.answer.ID()).Status == http.StatusOK:
			continue
		}
		body := strings.NewReplacer(newIDs...).Replace(r.body)
		again := w.Retry(func() Response { return c.Post(r.path, r.key, body) }).Is(201)
		if r.answer.ID() != "" {
			newIDs = append(newIDs, r.answer.ID(), again.ID())
		}
	}
}

func TestRestoreRunbookChargesNobodyTwice(t *testing.T) {
	t.Parallel()
	t.Run("after a recovery to a point in time", func(t *testing.T) {
		w := NewWorld(t)
		followRunbook(t, w, w.Backup)
	})
	for _, program := range []string{"pg_restore", "pg_restore --no-owner --no-acl"} {
		t.Run(program+" by an owner who is no superuser", func(t *testing.T) {
			t.Parallel()
			db := NewManaged(t)
			installWithRoles(t, db)
			rights := db.Rights()
			followRunbook(t, WorldOn(t, db.DB), func() (restore func()) {
				db.Shell(`pg_dump --format=custom --file="$DUMP" "$OWNER_URL"`)
				return func() {
					db.Replace()
					db.Shell(strings.Replace(documented(t, "restore.md", "pg_restore"), "pg_restore", program, 1))
				}
			})
			hasRights(t, db, rights)
		})
	}
}

// followRunbook trades, loses all that came after a backup, and recovers it as docs/restore.md says.
func followRunbook(t *testing.T, w *World, backup func() (restore func())) {
	provider := w.StartSandbox(sandbox.Config{})
	a := w.Start(provider.Use, NoWait)
	var log []logged
	send := func(path, key, body string) Response {
		log = append(log, logged{path, key, body, a.Post(path, key, body)})
		return log[len(log)-1].answer
	}
	// While the provider is closed it does nothing for a send, and says so.
	var closed atomic.Bool
	refuseWhileClosed := func(w http.ResponseWriter, r *http.Request, serve func(http.ResponseWriter)) {
		if r.Method == http.MethodPost && closed.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
			fmt.Fprint(w, `{"not_done":"closed"}`)
			return
		}
		serve(w)
	}
	payUntilUnavailable := func(key, body string) {
		log = append(log, logged{"/v1/payments", key, body, w.Retry(func() Response { return a.Post("/v1/payments", key, body) }).Fails(402, "PROVIDER_UNAVAILABLE")})
	}

	// Before the backup: one payment that is done, one that has charged and not heard so, and one that
	// the provider has not taken.
	shop := a.Account()
	old := send("/v1/payments", "old", PaymentBody(shop, 1, sandbox.MethodOK)).Is(201).ID()
	charged, reply := make(chan struct{}), make(chan struct{})
	provider.OnSend(func(w http.ResponseWriter, _ *http.Request, serve func(http.ResponseWriter)) {
		held := httptest.NewRecorder()
		serve(held)
		close(charged)
		<-reply
		_, _ = held.Body.WriteTo(w)
	})
	inFlight := Later(func() Response { return send("/v1/payments", "in flight", PaymentBody(shop, 2, sandbox.MethodOK)) })
	<-charged
	closed.Store(true)
	provider.Intercept(refuseWhileClosed)
	unsent := PaymentBody(shop, 4, sandbox.MethodOK)
	a.Post("/v1/payments", "unsent", unsent).Is(202)

	restore := backup()

	close(reply)
	inFlight().Is(201)
	payUntilUnavailable("unsent", unsent)
	payUntilUnavailable("reused", PaymentBody(shop, 8, sandbox.MethodOK))
	closed.Store(false)
	send("/v1/payments", "unsent, again", unsent).Is(201)
	w.Exec("UPDATE idempotency.keys SET expires_at = now() - interval '1 second' WHERE key = 'reused'")
	send("/v1/payments", "reused", PaymentBody(shop, 8, sandbox.MethodOK, `"reference":"second use"`)).Is(201)

	account := send("/v1/accounts", "account", `{"name":"New","currency":"IDR"}`).Is(201).ID()
	order := send("/v1/orders", "order", `{"currency":"IDR","items":[{"sku":"A","quantity":1,"unit_price":16}]}`).Is(201).ID()
	forOrder := fmt.Sprintf(`"order_id":%q`, order)
	send("/v1/payments", "refused", PaymentBody(account, 15, sandbox.MethodOK, forOrder)).Fails(422, "AMOUNT_MISMATCH")
	send("/v1/payments", "declined", PaymentBody(account, 16, sandbox.MethodDeclined, forOrder)).Fails(402, "PAYMENT_DECLINED")
	payment := send("/v1/payments", "paid", PaymentBody(account, 16, sandbox.MethodOK, forOrder)).Is(201).ID()
	send("/v1/refunds", "refund", RefundBody(payment, 6)).Is(201)
	send("/v1/refunds", "old refund", RefundBody(old, 1)).Is(201)
	send("/v1/transfers", "transfer", TransferBody(account, shop, 10)).Is(201)
	stopAnswering(provider, true)
	send("/v1/payments", "lost reply", PaymentBody(shop, 32, sandbox.MethodOK)).Is(202)
	provider.HasMoved(6, 2)

	a.Stop()
	restore()
	provider.Intercept(func(w http.ResponseWriter, r *http.Request, serve func(http.ResponseWriter)) {
		if r.Method == http.MethodPost { // it has forgotten every key by now
			t.Errorf("%s was sent after the restore", r.URL.Path)
			r.Header.Del("Idempotency-Key")
		}
		serve(w)
	})
	commands := runbookCommands(t)
	Equal(t, "commands in the runbook", len(commands), 4)
	for _, command := range commands {
		url := w.Role("run")
		if strings.HasPrefix(command, "migrate") {
			url = w.Owner()
		} else if strings.HasPrefix(command, "reconcile") {
			command += providerFlags(provider)
		}
		if _, failure := sekali(t, url, strings.Fields(command)...); failure != "" {
			t.Fatalf("sekali %s: %s", command, failure)
		}
	}
	Equal(t, "what the books lack", w.Count("payments.discrepancies WHERE closed_at IS NULL"), 6)
	a = w.Start(provider.Use, NoWait)
	a.Post("/v1/payments", "unsent", unsent).Fails(402, "PROVIDER_UNAVAILABLE")
	resend(w, a.Client, log)

	provider.HasMoved(6, 2)
	a.HasBalance(shop, 2+4+8+10+32)
	Equal(t, "what the books still lack", w.Count("payments.discrepancies WHERE closed_at IS NULL"), 0)
	findings, err := audit.Provider(t.Context(), w.PoolAs("read"), adapter.New(provider.URL, nil), time.Minute)
	Must(t, err)
	Equal(t, "findings", fmt.Sprint(findings), "[]")
}

func TestRestoredPaymentThatCannotBeLookedUpNeedsReviewAndIsNotSent(t *testing.T) {
	w := NewWorld(t)
	provider := w.StartSandbox(sandbox.Config{})
	a := w.Start(provider.Use, NoWait)
	account := a.Account()
	stopAnswering(provider, false)
	payment := a.Pay("K", account, 100, sandbox.MethodOK).Is(202).ID()
	a.Stop()
	expect(t, w.Role("run"), "reconcile --after-restore"+providerFlags(provider), payment+" of acme is needs_review", "list the provider's books")

	provider.Restore()
	a = w.Start(provider.Use, NoWait)
	w.Age(time.Minute)
	Eventually(t, "the recovery worker", func() bool { return w.Count("idempotency.keys WHERE lease_until IS NOT NULL") == 0 })
	a.Pay("K", account, 100, sandbox.MethodOK).Is(202).Has("status", "needs_review")
	provider.HasMoved(0, 0)
}

func TestLostChargeThatAnOperatorHasDealtWithIsNotCreditedAgain(t *testing.T) {
	w := NewWorld(t)
	provider := w.StartSandbox(sandbox.Config{NoKeys: true})
	a := w.Start(provider.Use, NoWait)
	account, restore := a.Account(), w.Backup()
	a.Pay("K", account, 100, sandbox.MethodOK).Is(201)
	a.Stop()
	restore()
	reconcile := func() { expect(t, w.Role("run"), "reconcile"+providerFlags(provider), "has been applied", "") }
	reconcile()
	expect(t, w.Role("run"), "discrepancy close "+provider.Moved("charge")[0].Reference+" --reason=credited", "", "")

	a = w.Start(provider.Use, NoWait)
	payment := a.Pay("K", account, 100, sandbox.MethodOK).Is(202).Has("reason", "already_handled").ID()
	reconcile()
	expect(t, w.Role("run"), "payment resolve "+payment+" failed --reason=credited"+providerFlags(provider), "is failed", "")
	a.HasBalance(account, 0)
	provider.HasMoved(1, 0)
}
