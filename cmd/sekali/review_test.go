package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/sekali/sekali/internal/dev/sandbox"
	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

// goDark makes the provider stop answering at its next send, which it carries out or not.
func goDark(provider *Sandbox, carryOut bool) {
	provider.OnSend(func(_ http.ResponseWriter, _ *http.Request, serve func(http.ResponseWriter)) {
		if carryOut {
			serve(httptest.NewRecorder())
		}
		provider.Intercept(func(http.ResponseWriter, *http.Request, func(http.ResponseWriter)) { panic(http.ErrAbortHandler) })
		panic(http.ErrAbortHandler)
	})
}

func TestOperatorSettlesWhatNeedsReview(t *testing.T) {
	w := NewWorld(t)
	provider := w.StartSandbox(sandbox.Config{NoKeys: true})
	a := w.Start(provider.Use)
	account, url, flags := a.Account(), w.Role("run"), " --provider=sandbox --provider-url="+provider.URL
	stuck := func(carryOut bool, send func() Response) string {
		goDark(provider, carryOut)
		return w.Await(a.Client, send().Is(202).Header.Get("Location"), "needs_review", 2*time.Hour).ID()
	}

	pay := func() Response { return a.Pay("K", account, 100, sandbox.MethodOK) }
	payment := stuck(true, pay)
	expect(t, url, "payment recheck "+payment+flags, "", "no clear answer")
	expect(t, url, "payment recheck "+payment, "", "SEKALI_PROVIDER")
	expect(t, url, "payment resolve "+payment+" succeeded --reason=seen", "", "--provider-id")
	provider.Restore()
	expect(t, url, "payment recheck "+payment+flags, payment+" is succeeded", "")
	pay().Is(201).Has("status", "succeeded")
	expect(t, url, "payment resolve "+payment+" failed --reason=oops", "", "only what needs review")

	refund := func() Response { return a.Refund("K", payment, 40) }
	lost := stuck(false, refund)
	provider.Restore()
	expect(t, url, "refund recheck "+lost+flags, "no record of it.\n.* is needs_review", "")
	expect(t, url, "payment resolve "+lost+" failed --reason=x", "", "no payment")
	expect(t, url, "refund resolve "+lost+" failed", "", "--reason")
	expect(t, url, "refund resolve "+lost+" failed --reason=ticket-12", "is failed", "")
	refund().Fails(402, "REFUND_DECLINED")

	Equal(t, "the record", w.Count("payments.reviews WHERE action = 'resolve' AND reason = 'ticket-12' AND status = 'failed'"), 1)
	a.Get("/v1/accounts/"+account).Has("available", "100.00")
	provider.HasMoved(1, 0)
}

func TestAuditComparesWithTheProvidersBooks(t *testing.T) {
	w := NewWorld(t)
	provider := w.StartSandbox(sandbox.Config{NoKeys: true})
	a := w.Start(provider.Use)
	payment := a.Pay("K", a.Account(), 100, sandbox.MethodOK).Is(201).ID()
	a.Refund("K", payment, 40).Is(201)
	audit := func(provider *Sandbox, want ...string) {
		t.Helper()
		cmd := exec.Command(os.Args[0], "audit", "--provider")
		cmd.Env = append(os.Environ(), "RUN_AS_SEKALI=1", "DATABASE_URL="+w.Role("read"), "SEKALI_PROVIDER=sandbox", "SEKALI_PROVIDER_URL="+provider.URL)
		out, _ := cmd.CombinedOutput()
		Equal(t, "exit code", cmd.ProcessState.ExitCode(), min(1, len(want)))
		for _, text := range want {
			if !strings.Contains(string(out), text) {
				t.Errorf("%q is not in %s", text, out)
			}
		}
	}
	audit(provider)
	audit(w.StartSandbox(sandbox.Config{}), payment, "moved no money")

	charge := func(reference string) sandbox.Operation {
		body := fmt.Sprintf(`{"reference":%q,"amount":"100","currency":"IDR","payment_method":"pm_ok"}`, reference)
		provider.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest("POST", "/charges", strings.NewReader(body)))
		moved := provider.Moved("charge")
		return moved[len(moved)-1]
	}
	stranger := charge("stranger")
	audit(provider, stranger.ID, "not in our books")
	a.Notify(WebhookSecret, "evt_1", stranger).Is(200)
	expect(t, w.Role("read"), "discrepancy list", `unknown_reference +100.00 IDR .*"stranger"`, "")
	expect(t, w.Role("run"), "discrepancy close stranger --reason=refunded", "", "")
	expect(t, w.Role("run"), "discrepancy close stranger --reason=refunded", "", "nothing is open")
	audit(provider)

	charge(provider.Moved("charge")[0].Reference)
	audit(provider, payment, "2 times")
}
