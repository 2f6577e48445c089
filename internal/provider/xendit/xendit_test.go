package xendit_test

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/sekali/sekali/db/money"
	"github.com/sekali/sekali/internal/provider"
	"github.com/sekali/sekali/internal/server"
	"github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
	. "github.com/sekali/sekali/internal/testkit/providertest"
)

func TestMain(m *testing.M) { os.Exit(Main(m)) }

var subject = Subject[*standIn]{
	Settings:   server.ProviderSettings{PayoutSettings: server.PayoutSettings{PayoutProvider: "xendit", XenditSecretKey: secretKey}},
	NewStandIn: newStandIn, KeysLast: 24 * time.Hour, Rp125000: "125000",
	Paid: accountOpen, Declined: accountClosed, Awaited: accountSlow, Abandoned: accountOffline,
	Reversals: map[string]Reversal[*standIn]{"a return": {Steps: []func(*standIn, string) string{
		func(s *standIn, id string) string { s.setStatus(id, "REVERSED"); return id },
	}}},
}

func TestConformance(t *testing.T) { subject.RunPayouts(t) }

func TestAmountsKeepEveryDigit(t *testing.T) {
	r := subject.Start(t)
	for _, c := range []struct {
		currency money.Currency
		minor    int64
	}{{"IDR", 16_777_217_00}, {"PHP", 1_000_000_01}, {"PHP", 100_00}, {"VND", 999_999_999_999_900}} {
		payout := Payout(accountOpen)
		payout.Currency, payout.Amount = c.currency, c.minor
		r.PaysOut(payout, provider.Succeeded)
	}
	r.HasMoved(provider.Payout, "16777217", "1000000.01", "100", "999999999999900")
}

func TestCheckNamesWhatXenditCannotTake(t *testing.T) {
	r := subject.Start(t)
	refused := func(change func(*provider.Request)) string {
		payout := Payout(accountOpen)
		change(&payout)
		if unsupported, ok := errors.AsType[*provider.Unsupported](r.Check(payout)); ok {
			return unsupported.Field
		}
		return ""
	}
	unlisted := func(p *provider.Request) { p.Destination.Channel = "ID_NOWHERE" }
	Equal(t, "dollars", refused(func(p *provider.Request) { p.Currency = "USD" }), "currency")
	Equal(t, "sen", refused(func(p *provider.Request) { p.Amount++ }), "amount")
	Equal(t, "another country", refused(func(p *provider.Request) { p.Destination.Channel = "PH_GCASH" }), "destination.channel")
	Equal(t, "a long name", refused(func(p *provider.Request) { p.Destination.HolderName = strings.Repeat("é", 101) }), "destination.holder_name")
	Equal(t, "an unlisted bank, before the list is read", refused(unlisted), "")

	Must(t, r.Provider.(provider.Loader).Load(t.Context()))
	Equal(t, "an unlisted bank", refused(unlisted), "destination.channel")
	Equal(t, "a listed bank", refused(func(*provider.Request) {}), "")
	Equal(t, "a currency that the list lacks", refused(func(p *provider.Request) { p.Currency, p.Destination.Channel = "PHP", "PH_GCASH" }), "")
}

func TestEachErrorProvesOnlyWhatItSays(t *testing.T) {
	r := subject.Start(t)
	for _, c := range []struct {
		status int
		code   string
		want   provider.Outcome
	}{
		{400, "MINIMUM_TRANSFER_LIMIT_ERROR", provider.NotDone}, {400, "CHANNEL_CODE_NOT_SUPPORTED", provider.NotDone},
		{401, "INVALID_API_KEY", provider.NotDone}, {403, "REQUEST_FORBIDDEN_ERROR", provider.NotDone}, {429, "RATE_LIMIT_EXCEEDED", provider.NotDone},
		{400, "DUPLICATE_ERROR", provider.Unknown}, {400, "NEW_ERROR", provider.Unknown}, {500, "SERVER_ERROR", provider.Unknown},
		{502, "API_VALIDATION_ERROR", provider.Unknown},
	} {
		payout := Payout(accountOpen)
		r.OnPost(Answer(c.status, fmt.Sprintf(`{"error_code":%q,"error_message":"It is %s."}`, c.code, secretKey)))
		got := r.Is(r.Send(t.Context(), payout), payout, c.want)
		Equal(t, "the message", got.Message, "xendit answered "+c.code+": It is [redacted].")
		Equal(t, c.code+" is permanent", got.Permanent, c.status == 400 && c.want == provider.NotDone)
	}
}

func TestPayoutThatOutlivedItsKeyIsNotSentAgain(t *testing.T) {
	r := subject.Start(t)
	payout := Payout(accountOpen)
	r.Sends(payout, provider.Pending)
	r.StandIn.ForgetKeys()
	r.Sends(payout, provider.Succeeded)
	r.HasMoved(provider.Payout, "125000")
}

func TestKeyTakenByAnotherRequestShowsThatRequest(t *testing.T) {
	r := subject.Start(t)
	first := Payout(accountOpen)
	second := first
	second.Digest = "another"
	r.OnPost(func(w http.ResponseWriter, _ *http.Request, serve func(http.ResponseWriter)) {
		r.Sends(first, provider.Pending)
		serve(w)
	})
	Equal(t, "the digest", r.Send(t.Context(), second).Digest, first.Digest)
	r.HasMoved(provider.Payout, "125000")
}

func TestLookUpReadsEachDocumentedForm(t *testing.T) {
	r := subject.Start(t)
	payout := Payout(accountOpen)
	for status, want := range map[string]provider.Outcome{
		"REQUESTED": provider.Pending, "PENDING_COMPLIANCE_ASSESSMENT": provider.Pending, "COMPLIANCE_REJECTED": provider.Declined, "NEW": provider.Unknown,
		"accepted": provider.Pending, "Succeeded": provider.Succeeded,
	} {
		r.Intercept(Answer(200, fmt.Sprintf(`[{"id":"disb-1","reference_id":%q,"amount":125000,"currency":"IDR","status":%q,"metadata":null,"estimated_arrival_time":"soon"}]`, payout.Reference, status)))
		r.Finds(payout, want)
	}
	r.Intercept(Answer(200, `[]`))
	r.Finds(payout, provider.NotDone)
	r.Intercept(Answer(404, `{"error_code":"DATA_NOT_FOUND"}`))
	r.Finds(payout, provider.NotDone)
}

func TestCallbackIsBelievedOnlyAsFarAsXenditConfirmsIt(t *testing.T) {
	r := subject.Start(t)
	payout := r.Sends(Payout(accountSlow), provider.Pending)
	header, body := r.StandIn.Notification(NewSecret, payout.ID)
	altered := strings.NewReplacer("REQUESTED", "SUCCEEDED", "requested", "succeeded", "125000", "925000").Replace(string(body))
	r.Is(r.Hears(payout, header, []byte(altered)), payout, provider.Pending)

	others := Payout(accountOpen)
	others.Digest = ""
	_, othersBody := r.StandIn.Notification(NewSecret, r.Sends(others, provider.Pending).ID)
	for what, body := range map[string][]byte{
		"the dashboard's test":  bytes.ReplaceAll(body, []byte(payout.Reference), []byte("myref-1")),
		"another application's": othersBody,
		"another product's":     []byte(`{"event":"payment.succeeded","data":{}}`),
	} {
		if _, facts, err := r.Webhook()(t.Context(), header, body); err != nil || len(facts) > 0 {
			t.Errorf("%s gave %+v, %v", what, facts, err)
		}
	}

	r.Intercept(Answer(500, ""))
	_, _, err := r.Webhook()(t.Context(), header, body)
	Equal(t, "it asks for the callback again", err != nil && !errors.Is(err, provider.ErrNotAuthentic), true)
}

func TestRefusalThatQuotesTheNumberIsReportedWithoutIt(t *testing.T) {
	s := subject.OpenFunded(t)
	refused := s.PayOut(accountInvalid).Fails(402, "PAYOUT_DECLINED")
	s.API.Get("/v1/payouts/"+refused.Field("payout_id")).
		Has("message", "xendit answered RECIPIENT_ACCOUNT_NUMBER_ERROR: The number [account number] is not valid at this bank.")
	Equal(t, "attempts", s.World.Count("payments.attempts"), 1)
	s.HasForgotten(accountInvalid)

	// The list of channels is read in the background, and a payout for more than the account has is refused either way.
	unlisted := strings.Replace(apitest.PayoutBody(s.Account, 1e9, accountOpen), "ID_BCA", "ID_NOWHERE", 1)
	Eventually(t, "a 400", func() bool { return s.API.Post("/v1/payouts", apitest.NewKey(), unlisted).Status == 400 })
}

func TestPayoutIsLeftToArriveWhenXenditExpectsItTo(t *testing.T) {
	const day = 24 * time.Hour
	s := subject.OpenFunded(t)
	s.StandIn.estimate(3 * day)
	path := "/v1/payouts/" + s.PayOut(accountOffline).Is(201).ID()
	staysPendingFor := func(d time.Duration) {
		s.World.Age(d)
		Eventually(t, "a poll", func() bool { return s.World.Count("payments.payouts WHERE check_at < now()") == 0 })
		s.API.Get(path).Has("status", "pending")
		Equal(t, "it is overdue", s.World.Count("payments.payouts WHERE deadline < now()"), 0)
	}
	s.StandIn.estimate(0)
	staysPendingFor(3 * day)

	s.StandIn.estimate(2 * day) // a holiday follows the weekend
	s.World.Age(time.Hour)
	Eventually(t, "the new estimate", func() bool { return s.World.Count("payments.payouts WHERE deadline > now() + interval '2 days'") == 1 })
	s.StandIn.estimate(0)
	staysPendingFor(2 * day)

	s.StandIn.estimate(-2 * day)
	s.World.Await(s.API.Client, path, "failed", day).Has("reason", "expired")
}
