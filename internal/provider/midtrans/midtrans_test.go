package midtrans_test

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sekali/sekali/internal/provider"
	"github.com/sekali/sekali/internal/server"
	"github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
	. "github.com/sekali/sekali/internal/testkit/providertest"
)

func TestMain(m *testing.M) { os.Exit(Main(m)) }

var subject = Subject[*standIn]{
	Settings: server.ProviderSettings{Provider: "midtrans", MidtransServerKey: serverKey}, NewStandIn: newStandIn,
	Paid: cardPaid, Declined: cardDeclined, Awaited: "qris", Abandoned: "bca_va",
	KeysLast: 5 * time.Minute, Rp125000: "125000", Rp25000: "25000", Reversals: reversals,
}

func TestConformance(t *testing.T) { subject.Run(t) }

func TestKeyInFlightIsUnknownThoughA202InTheBodyIsADenial(t *testing.T) {
	r, charge := subject.Start(t), Charge(cardDeclined)
	r.StandIn.executing = func() { r.Sends(charge, provider.Unknown) }
	r.Sends(charge, provider.Declined)
	Equal(t, "transactions", r.StandIn.count(), 1)
}

func TestTakenOrderIsLookedUp(t *testing.T) {
	r, charge := subject.Start(t), Charge(cardPaid)
	id := r.Sends(charge, provider.Succeeded).ID
	r.StandIn.ForgetKeys()
	for _, c := range []struct {
		misses int32
		want   provider.Outcome
	}{{1, provider.Succeeded}, {2, provider.Unknown}} {
		var reads atomic.Int32
		r.Intercept(func(w http.ResponseWriter, req *http.Request, serve func(http.ResponseWriter)) {
			if req.Method == http.MethodGet && reads.Add(1) <= c.misses {
				Answer(200, `{"status_code":"404"}`)(w, req, serve)
			} else {
				serve(w)
			}
		})
		charge.ID = ""
		r.Sends(charge, c.want)
	}
	r.Restore()
	Equal(t, "its id", r.Finds(charge, provider.Succeeded).ID, id)
	r.HasMoved(provider.Charge, r.Rp125000)
}

func TestResendDoesNotReviveAnOrderThatEnded(t *testing.T) {
	for _, status := range []string{"expire", "cancel", "deny"} {
		r, charge := subject.Start(t), Charge("qris")
		r.StandIn.setStatus(r.Sends(charge, provider.Pending).ID, status, "accept")
		r.StandIn.ForgetKeys()
		r.Sends(charge, provider.Declined)
		Equal(t, "transactions", r.StandIn.count(), 1)
	}
}

func TestErrorsInsideAnHTTP200(t *testing.T) {
	r := subject.Start(t)
	for want, codes := range map[provider.Outcome][]string{
		provider.Declined: {"400", "404", "411", "412", "418"},
		provider.NotDone:  {"401", "402", "403", "405", "408", "409", "410", "413", "414", "429"},
		provider.Unknown:  {"200", "202", "300", "406", "407", "499", "500", "502", "504"},
	} {
		for _, code := range codes {
			answer := Answer(200, fmt.Sprintf(`{"status_code":%q,"status_message":%q,"validation_messages":[%q]}`, code, serverKey, cardPaid))
			r.OnPost(answer)
			charge := Charge(cardPaid)
			got := r.Is(r.Send(t.Context(), charge), charge, want)
			Equal(t, "the message", got.Message, "midtrans answered "+code+": [redacted] [redacted]")
			Equal(t, code+" is permanent", got.Permanent, slices.Contains([]string{"402", "408", "413", "414"}, code))
			if r.Intercept(answer); code != "404" {
				r.Finds(charge, provider.Unknown)
			}
		}
	}
}

func TestTokenSpentByAnEarlierSendIsNoDecline(t *testing.T) {
	r := subject.Start(t)
	r.OnPost(func(w http.ResponseWriter, req *http.Request, serve func(http.ResponseWriter)) {
		serve(httptest.NewRecorder())
		Answer(200, `{"status_code":"411"}`)(w, req, serve)
	})
	r.Sends(Charge(cardPaid), provider.Succeeded)
}

func TestStatuses(t *testing.T) {
	r := subject.Start(t)
	charge := r.Sends(Charge(cardPaid), provider.Succeeded)
	for want, statuses := range map[provider.Outcome][]string{
		provider.Succeeded: {"capture/accept", "capture", "settlement", "refund", "partial_refund", "chargeback", "partial_chargeback"},
		provider.Pending:   {"pending", "authorize", "capture/challenge"},
		provider.Declined:  {"deny/deny", "cancel", "expire", "failure"},
		provider.Unknown:   {"novel", "capture/deny", "capture/novel"},
	} {
		for _, both := range statuses {
			status, fraud, _ := strings.Cut(both, "/")
			r.StandIn.setStatus(charge.ID, status, fraud)
			r.Finds(charge, want)
			ended := want
			if want == provider.Pending {
				ended = provider.Declined
			}
			r.Is(r.Cancel(t.Context(), charge), charge, ended)
		}
	}
}

func TestPayerIsToldWhatToDo(t *testing.T) {
	r := subject.Start(t)
	for method, c := range map[string]struct{ sent, found string }{
		"bca_va":       {sent: "bank:bca number:9101 type:virtual_account"},
		"permata_va":   {sent: "bank:permata number:8562 type:virtual_account"},
		"mandiri_bill": {sent: "bill_key:9900 biller_code:70012 type:bill"},
		"qris":         {sent: "qr_string:000201 type:qris", found: "type:qris_image url:" + r.Settings.ProviderURL + "/v2/qris/ID/qr-code"},
		"gopay":        {sent: "qr_url:https://wallet.invalid/qr type:deeplink url:gojek://pay", found: "type:qris_image url:" + r.Settings.ProviderURL + "/v2/gopay/ID/qr-code"},
		"shopeepay":    {sent: "type:deeplink url:https://wallet.invalid/pay", found: "type:wait"},
		card3DS:        {sent: "type:redirect url:https://bank.invalid/3ds", found: "type:wait"},
	} {
		charge := Charge(method)
		tells := func(what string, got provider.Result, want string) {
			Equal(t, method+": "+what, strings.ReplaceAll(fmt.Sprint(got.NextAction), got.ID, "ID"), "map["+want+"]")
		}
		r.OnPost(LoseReply)
		r.Sends(charge, provider.Unknown)
		resent := r.Is(r.Send(t.Context(), charge), charge, provider.Pending)
		tells("a resend", resent, c.sent)
		tells("a look-up", r.Finds(charge, provider.Pending), cmp.Or(c.found, c.sent))
		if charge.ID = resent.ID; c.found != "" {
			tells("a poll, which must not replace what the reply said,", r.Finds(charge, provider.Pending), "")
		}
	}
}

func TestAlteredStatusInASignedNotificationIsNotBelieved(t *testing.T) {
	r := subject.Start(t)
	charge := r.Sends(Charge("qris"), provider.Pending)
	header, body := r.StandIn.Notification(NewSecret, charge.ID)
	altered := bytes.Replace(body, []byte(`"pending"`), []byte(`"settlement"`), 1)
	Equal(t, "it was altered", bytes.Equal(altered, body), false)
	r.Is(r.Hears(charge, header, altered), charge, provider.Pending)

	for _, unread := range []string{`{"status_code":"404"}`, `{"status_code":"500"}`} {
		r.Intercept(Answer(200, unread))
		_, facts, err := r.Webhook()(t.Context(), header, altered)
		Equal(t, "it is asked for again", len(facts) == 0 && err != nil && !errors.Is(err, provider.ErrNotAuthentic), true)
	}
}

func TestRefundIsPendingUntilTheBankConfirmsIt(t *testing.T) {
	s := subject.Open(t)
	s.StandIn.slowBank = true
	refund := s.API.Refund("R", s.Pay("P", cardPaid).ID(), 25000).Is(201).Has("status", "pending")
	s.Notify(refund)
	s.API.Get("/v1/refunds/"+refund.ID()).Has("status", "pending")
	s.StandIn.change(refund.Field("provider_id"), func(tx *transaction) { tx.refunds[0].confirmed = true })
	s.Notify(refund)
	s.API.Get("/v1/refunds/"+refund.ID()).Has("status", "succeeded")
	s.API.HasBalance(s.Account, 100000)
}

func TestRefundOfABankTransferIsDeclinedUnsent(t *testing.T) {
	r := subject.Start(t)
	for _, method := range []string{"bni_va", "mandiri_bill"} {
		charge := r.Sends(Charge(method), provider.Pending)
		r.StandIn.Pay(charge.ID)
		r.Sends(Refund(charge), provider.Declined)
	}
	r.HasMoved(provider.Refund)
}

// Midtrans has no status for a refund that failed, and so no notification of one.
func TestRefundThatLeavesTheBooksIsFoundByTheAudit(t *testing.T) {
	s := subject.Open(t)
	refund := s.API.Refund("R", s.Pay("P", cardPaid).ID(), 25000).Is(201).Has("status", "succeeded")
	s.StandIn.change(refund.Field("provider_id"), func(tx *transaction) { tx.status, tx.refunds = "settlement", nil })
	Equal(t, "findings", s.Findings(), "succeeded, but moved no money at the provider")
}

func TestWhatMidtransCannotTakeLeavesNoIntent(t *testing.T) {
	s := subject.Open(t)
	for _, c := range []struct{ amount, currency, method, field string }{
		{"125000.50", "IDR", "qris", "amount"},
		{"10000001", "IDR", "qris", "amount"},
		{"100000000000", "IDR", "bca_va", "amount"},
		{"125000", "USD", "qris", "currency"},
		{"125000", "IDR", "other_va", "payment_method"},
	} {
		body := fmt.Sprintf(`{"account_id":%q,"amount":%q,"currency":%q,"payment_method":%q}`, s.Account, c.amount, c.currency, c.method)
		s.API.Post("/v1/payments", "P", body).Fails(400, "INVALID_REQUEST").Has("errors.0.field", c.field)
	}
	inSixDays := time.Now().Add(6 * 24 * time.Hour).Format(time.RFC3339)
	for field, value := range map[string]string{"customer": `"c"`, "off_session": "true", "expires_at": `"` + inSixDays + `"`} {
		s.API.Pay("P", s.Account, 125000, "shopeepay", `"`+field+`":`+value).Fails(400, "INVALID_REQUEST").Has("errors.0.field", field)
	}
	Equal(t, "payments", s.World.Count("payments.payments"), 0)
	paid := s.Pay("P", cardPaid).ID()
	release := s.World.Hold("SELECT FROM payments.payments WHERE tenant_id = 'acme' FOR UPDATE") // it must not get as far as a group, which it would fail
	s.API.Post("/v1/refunds", "R", fmt.Sprintf(`{"payment_id":%q,"amount":"0.50"}`, paid)).Fails(400, "INVALID_REQUEST")
	release()
	Equal(t, "refunds", s.World.Count("payments.refunds"), 0)
}

func TestStartUpNamesWhatIsMissing(t *testing.T) {
	for _, c := range []struct{ key, environment, url, name string }{
		{"", "sandbox", "", "SEKALI_MIDTRANS_SERVER_KEY"},
		{serverKey, "", "", "SEKALI_MIDTRANS_ENVIRONMENT"},
		{serverKey, "live", "http://127.0.0.1", "SEKALI_MIDTRANS_ENVIRONMENT"},
		{serverKey, "", "http://provider.invalid", "SEKALI_PROVIDER_URL"},
	} {
		_, err := server.ProviderSettings{Provider: "midtrans", MidtransServerKey: c.key, MidtransEnvironment: c.environment, ProviderURL: c.url}.NewProvider()
		Equal(t, fmt.Sprint(err, " names ", c.name), strings.HasPrefix(fmt.Sprint(err), c.name), true)
	}
}

func TestPayerWhoseInstructionsWereLostStillGetsThem(t *testing.T) {
	s := subject.Open(t)
	s.OnPost(LoseReply)
	s.World.Retry(func() apitest.Response { return s.Pay("P", card3DS) }).Is(201).Has("next_action.type", "redirect")
	Equal(t, "transactions", s.StandIn.count(), 1)
}

func TestPendingOrderStaysPendingThoughItsReplayIsRefused(t *testing.T) {
	r, charge := subject.Start(t), Charge("qris")
	r.Sends(charge, provider.Pending)
	r.OnPost(Answer(200, `{"status_code":"429"}`))
	r.Sends(charge, provider.Pending)
}

func TestRefundThatTheBankDeniesIsDeclined(t *testing.T) {
	r := subject.Start(t)
	charge := r.Sends(Charge(cardPaid), provider.Succeeded)
	r.OnPost(Answer(200, `{"status_code":"202","status_message":"Denied by the bank."}`))
	r.Sends(Refund(charge), provider.Declined)
}

func TestSlowRefundIsStillPolledOnceItNeedsReview(t *testing.T) {
	s := subject.Open(t)
	s.StandIn.slowBank = true
	refund := s.API.Refund("R", s.Pay("P", cardPaid).ID(), 25000).Is(201)
	path := "/v1/refunds/" + refund.ID()
	Equal(t, "it has days", s.World.Count("payments.refunds WHERE deadline > now() + interval '3 days'"), 1)
	s.World.Await(s.API.Client, path, "needs_review", 49*time.Hour)
	s.World.Pass(time.Hour)
	Eventually(t, "a poll", func() bool { return s.World.Count("payments.refunds WHERE check_at > now()") == 1 })
	s.StandIn.change(refund.Field("provider_id"), func(tx *transaction) { tx.refunds[0].confirmed = true })
	s.World.Await(s.API.Client, path, "succeeded", time.Hour)
	Equal(t, "times that it was pending", s.World.Count("payments.events WHERE type = 'refund.pending'"), 1)
}

func TestWalletIsRefundedAtOnceWhereTheAccountCan(t *testing.T) {
	for noDirectRefunds, want := range map[bool]provider.Outcome{false: provider.Succeeded, true: provider.Pending} {
		r := subject.Start(t)
		r.StandIn.slowBank, r.StandIn.noDirectRefunds = true, noDirectRefunds
		for _, method := range []string{"qris", "gopay", "shopeepay"} {
			charge := r.Sends(Charge(method), provider.Pending)
			r.StandIn.Pay(charge.ID)
			r.Sends(Refund(charge), want)
		}
		r.HasMoved(provider.Refund, r.Rp25000, r.Rp25000, r.Rp25000)
	}
}

func TestDirectRefundThatIsListedWithNoAmountWasDenied(t *testing.T) {
	r := subject.Start(t)
	charge := r.Sends(Charge(cardPaid), provider.Succeeded)
	denied := Refund(charge)
	r.StandIn.change(charge.ID, func(tx *transaction) { tx.refunds = []*refund{{id: 1, key: denied.Reference}} })
	r.Finds(denied, provider.Declined)
}

func TestRateLimitInsideAnHTTP200AsksForADelay(t *testing.T) {
	r := subject.Start(t)
	r.OnPost(Answer(200, `{"status_code":"429"}`))
	got := provider.WithRetryAfter(t.Context(), func(ctx context.Context) provider.Result { return r.Send(ctx, Charge("qris")) })
	Equal(t, "the delay", got.RetryAfter, time.Second)
}

func TestDashboardsTestAndOtherApplicationsOrdersAreAcknowledged(t *testing.T) {
	s := subject.Open(t)
	for _, order := range []string{"INV-2041", "payment_notif_test_G1_e72a3752"} {
		s.StandIn.mu.Lock()
		s.StandIn.transactions = []*transaction{{id: "other", order: order, status: "settlement", rupiah: 105000}}
		s.StandIn.mu.Unlock()
		_, body := s.StandIn.Notification(NewSecret, order)
		s.API.Send(s.API.Request(http.MethodPost, "/webhooks/midtrans", "", string(body))).Is(200)
		s.Intercept(Answer(200, `{"status_code":"404"}`)) // the test's order does not exist
	}
	s.HasDiscrepancies("")
}

func TestPayerAndSekaliHaveOneDeadline(t *testing.T) {
	s := subject.Open(t)
	asked := fmt.Sprintf(`"expires_at":%q`, time.Now().Add(48*time.Hour).Format(time.RFC3339))
	for key, c := range map[string]struct {
		members []string
		want    time.Duration
	}{"default": {nil, 15 * time.Minute}, "asked": {[]string{asked}, 48 * time.Hour}} {
		payment := s.API.Pay(key, s.Account, 125000, "gopay", c.members...).Is(201)
		shown, err := time.Parse(time.RFC3339, payment.Field("expires_at"))
		Must(t, err)
		Equal(t, key+": the payer's time", time.Until(shown).Round(5*time.Minute), c.want)
		s.StandIn.change(payment.Field("provider_id"), func(tx *transaction) {
			Equal(t, key+": the time at Midtrans", tx.expires.Unix(), shown.Unix())
			tx.status = "expire"
		})
		s.Notify(payment)
		s.API.Get("/v1/payments/"+payment.ID()).Has("status", "failed").Has("reason", "expired")
	}
	s.API.Pay("card", s.Account, 125000, card3DS, asked).Is(201).Has("status", "pending")
}
