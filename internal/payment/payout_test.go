package payment_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/sekali/sekali/db/ledger"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/dev/sandbox"
	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/payment"
	"github.com/sekali/sekali/internal/server"
	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

// newPayer returns a shop whose account has 1000, and whose payouts go to another sandbox than its payments.
func newPayer(t *testing.T, config sandbox.Config) (s *shop, bank *Sandbox) {
	s = &shop{World: NewWorld(t)}
	s.provider, bank = s.StartSandbox(sandbox.Config{}), s.StartSandbox(config)
	s.Instance = s.Start(s.provider.Use, bank.UseForPayouts)
	s.account = s.Account()
	s.Pay(NewKey(), s.account, 1000, sandbox.MethodOK).Is(201)
	return s, bank
}

func TestPayoutMovesMoneyOnceThroughItsOwnProvider(t *testing.T) {
	s, bank := newPayer(t, sandbox.Config{})
	payout := OneFirst(Together(4, func(int) Response { return s.PayOut("K", s.account, 300, sandbox.MethodOK, `"reference":"w1"`) })).Is(201)
	payout.Has("status", "succeeded").Has("destination.account_number_last4", "m_ok").Has("destination.holder_name", "Siti Rahayu")
	Equal(t, "the payout, read back", s.Get(payout.Header.Get("Location")).Body, payout.Body)
	Equal(t, "payouts at the payout provider", len(bank.Moved("payout")), 1)
	Equal(t, "payouts at the payment provider", len(s.provider.Moved("payout")), 0)
	s.HasFunds(s.account, 700, 700)
	s.Get("/v1/accounts/"+s.account+"/entries?type=payout").Lists("data", "source_id", payout.ID())
	s.Get("/v1/accounts?kind=system").Lists("data", "name", "payout_clearing", "clearing").Lists("data", "balance", "300.00", "-1000.00")
	s.Get("/v1/events?reference=w1").Lists("data", "type", "payout.succeeded", "payout.created")

	declined := s.PayOut(NewKey(), s.account, 700, sandbox.MethodDeclined, `"reference":"w2"`).Fails(402, "PAYOUT_DECLINED").Field("payout_id")
	again := s.PayOut(NewKey(), s.account, 700, sandbox.MethodAbandoned, `"reference":"w2"`).Is(201).ID()
	s.HasFunds(s.account, 700, 0)
	s.Get("/v1/payouts?account_id="+s.account).Lists("data", "id", again, declined, payout.ID())
	s.Get("/v1/payouts?reference=w2").Lists("data", "id", again, declined)
	s.Get("/v1/payouts?status=failed").Lists("data", "id", declined)
	s.As(s.Tenant("other")).Get("/v1/payouts/"+payout.ID()).Fails(404, "NOT_FOUND")
}

func TestRefusedPayoutReservesNothingAndSendsNothing(t *testing.T) {
	s, bank := newPayer(t, sandbox.Config{})
	first := s.PayOut(NewKey(), s.account, 100, sandbox.MethodOK, `"reference":"w"`).Is(201).ID()
	body := PayoutBody(s.account, 100, sandbox.MethodOK)
	for _, c := range [][3]string{
		{"destination.account_number", `"pm_ok"`, `"pm_9876543210"`}, {"destination.account_number", `"pm_ok"`, "9876543210"},
		{"destination.channel", `"ID_BCA"`, `" "`}, {"destination.holder_name", `,"holder_name":"Siti Rahayu"`, ""},
		{"destination.iban", `"channel"`, `"iban":"9876543210","channel"`}, {"destination", `"destination"`, `"to"`},
	} {
		refused := s.Post("/v1/payouts", "K", strings.Replace(body, c[1], c[2], 1)).Rejects(c[0])
		Equal(t, "it quotes the number", strings.Contains(refused.Body, "9876543210"), false)
	}
	s.PayOut("K", s.account, 901, sandbox.MethodOK).Fails(422, "INSUFFICIENT_FUNDS")
	s.Post("/v1/payouts", NewKey(), strings.Replace(body, "IDR", "PHP", 1)).Fails(422, "CURRENCY_MISMATCH")
	s.As(s.Tenant("other")).PayOut(NewKey(), s.account, 1, sandbox.MethodOK).Fails(404, "NOT_FOUND")
	paidOut := id.Account.Format(ledger.PayoutClearingID("IDR"))
	s.PayOut(NewKey(), paidOut, 1, sandbox.MethodOK).Fails(404, "NOT_FOUND")
	s.Transfer(NewKey(), paidOut, s.account, 1).Fails(404, "NOT_FOUND")
	for number, matches := range map[string]string{sandbox.MethodOK: "true", sandbox.MethodSlow: "false"} {
		s.PayOut(NewKey(), s.account, 100, number, `"reference":"w","metadata":{"try":"2"}`).
			Fails(422, "DUPLICATE_REFERENCE").Has("existing_id", first).Has("matches", matches)
	}
	s.Start(s.provider.Use).PayOut(NewKey(), s.account, 1, sandbox.MethodOK).Fails(501, "PROVIDER_NOT_CONFIGURED")
	s.HasFunds(s.account, 900, 900)
	s.HasBalance(paidOut, 100)
	Equal(t, "payouts at the provider", len(bank.Moved("payout")), 1)
}

func TestSandboxPaysAnOrdinaryAccountWithinXenditsLimits(t *testing.T) {
	s, bank := newPayer(t, sandbox.Config{})
	body, tooLong := PayoutBody(s.account, 100, "9876543210"), strings.Repeat("7", 101)
	for _, c := range []struct{ field, valid, invalid string }{
		{"amount", `"amount":100`, `"amount":100.50`},
		{"currency", `"IDR"`, `"USD"`},
		{"destination.account_number", "9876543210", tooLong},
		{"destination.account_number", "9876543210", "pm_qris"},
		{"destination.holder_name", "Siti Rahayu", tooLong},
	} {
		s.Post("/v1/payouts", "K", strings.Replace(body, c.valid, c.invalid, 1)).Rejects(c.field)
	}
	s.HasFunds(s.account, 1000, 1000)

	s.Post("/v1/payouts", "K", body).Is(201).Has("status", "succeeded").Has("destination.account_number_last4", "3210")
	s.Post("/v1/payouts", NewKey(), strings.Replace(body, "ID_BCA", "any bank", 1)).Is(201).Has("status", "succeeded")
	s.HasFunds(s.account, 800, 800)
	Equal(t, "payouts at the provider", len(bank.Moved("payout")), 2)
}

func TestConcurrentPayoutsCannotOverdraw(t *testing.T) {
	s, bank := newPayer(t, sandbox.Config{NoKeys: true})
	statuses := Statuses(Together(8, func(i int) Response {
		return s.Retry(func() Response { return s.PayOut(fmt.Sprint(i), s.account, 300, sandbox.MethodLostReply) })
	}))
	Equal(t, "statuses", fmt.Sprint(statuses), "map[201:3 422:5]")
	Equal(t, "payouts at the provider", len(bank.Moved("payout")), 3)
	s.HasFunds(s.account, 100, 100)
}

func TestProviderMessageLosesTheNumberHoweverItIsSpelled(t *testing.T) {
	s, bank := newPayer(t, sandbox.Config{})
	for said, want := range map[string]string{
		"pm_ok is closed":                        "[account number] is closed",
		"P M-_.O K is closed":                    "[account number] is closed",
		strings.Repeat("x", 495) + " 1234567890": strings.Repeat("x", 495),
	} {
		bank.OnSend(func(w http.ResponseWriter, _ *http.Request, _ func(http.ResponseWriter)) {
			fmt.Fprintf(w, `{"id":"x","status":"declined","message":%q}`, said)
		})
		failed := s.PayOut(NewKey(), s.account, 1, sandbox.MethodOK).Fails(402, "PAYOUT_DECLINED")
		s.Get("/v1/payouts/"+failed.Field("payout_id")).Has("message", want)
	}
}

func TestUnknownPayoutStaysReservedAndIsNeverSentToAnotherProvider(t *testing.T) {
	s, bank := newPayer(t, sandbox.Config{})
	s.Stop()
	a := s.Start(bank.UseForPayouts, NoWait)
	bank.Intercept(func(w http.ResponseWriter, r *http.Request, serve func(http.ResponseWriter)) {
		if r.Method == http.MethodPost {
			serve(httptest.NewRecorder())
		}
		dropAllButCapabilities(w, r, serve)
	})
	unknown := a.PayOut("K", s.account, 400, sandbox.MethodOK).Is(202).Header.Get("Location")
	a.Stop()

	a = s.Start(s.provider.Use, func(settings *server.Settings) { settings.PayoutProvider = "" })
	s.Await(a.Client, unknown, "needs_review", time.Hour).Has("reason", "outcome_unknown")
	a.HasFunds(s.account, 1000, 600)
	// The sandbox takes only payments now, so its word on a payout counts for nothing.
	a.Notify(WebhookSecret, "evt_1", bank.Moved("payout")[0]).Is(200)
	a.Get(unknown).Has("status", "needs_review")
	Equal(t, "payouts at the payment provider", len(s.provider.Moved("payout")), 0)
}

func TestReturnOfAPayoutThatAnOperatorResolvedIsNotLost(t *testing.T) {
	for _, reachable := range []bool{true, false} {
		t.Run(fmt.Sprint("reachable=", reachable), func(t *testing.T) {
			s, bank := newPayer(t, sandbox.Config{})
			s.Stop()
			a := s.Start(s.provider.Use, bank.UseForPayouts, NoWait)
			bank.Intercept(func(w http.ResponseWriter, r *http.Request, serve func(http.ResponseWriter)) {
				if r.Method == http.MethodPost {
					serve(httptest.NewRecorder())
				}
				dropAllButCapabilities(w, r, serve)
			})
			payout := a.PayOut("K", s.account, 400, sandbox.MethodOK).Is(202).ID()
			s.Await(a.Client, "/v1/payouts/"+payout, "needs_review", time.Hour)
			balance, discrepancies := 600, "failed_after_success"
			if reachable {
				bank.Restore()
				balance, discrepancies = 1000, ""
			}
			ref := payment.Ref{Source: paydb.SourcePayout, Tenant: "acme", ID: id.Payout.Parse(payout)}
			Must(t, a.Payments.Resolve(t.Context(), ref, paydb.StatusSucceeded, "", payment.Review{By: "dewi", Reason: "It is in the dashboard."}))

			bank.Restore()
			sent := bank.Moved("payout")[0].ID
			bank.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/payouts/"+sent+"/reverse", strings.NewReader("{}")))
			a.Notify(WebhookSecret, "evt_1", bank.Report(sent)).Is(200)
			a.HasBalance(s.account, balance)
			Equal(t, "discrepancies", s.discrepancies(), discrepancies)
		})
	}
}
