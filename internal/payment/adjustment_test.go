package payment_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/sekali/sekali/db/ledger"
	"github.com/sekali/sekali/internal/dev/sandbox"
	"github.com/sekali/sekali/internal/id"
	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

var shortfall = id.Account.Format(ledger.ShortfallID("IDR"))

// market is a shop whose payment of 100 gave its account 90, and fees 10.
type market struct {
	*shop
	t                       *testing.T
	fees, payment, chargeID string
}

func newMarket(t *testing.T) *market {
	m := &market{shop: &shop{World: NewWorld(t)}, t: t}
	m.provider = m.StartSandbox(sandbox.Config{})
	m.Instance = m.Start(m.provider.Use)
	m.account, m.fees = m.Account(), m.Account()
	paid := m.Pay(NewKey(), m.account, 100, sandbox.MethodOK, Splits(Split(m.fees, 10))).Is(201)
	m.payment, m.chargeID = paid.ID(), paid.Field("provider_id")
	return m
}

// act has the sandbox do something by itself, and returns the id of what it made. Nobody is told.
func (m *market) act(path, body string) string {
	m.t.Helper()
	answer := httptest.NewRecorder()
	m.provider.ServeHTTP(answer, httptest.NewRequest(http.MethodPost, path, strings.NewReader(body)))
	Equal(m.t, path+": "+answer.Body.String(), answer.Code, 200)
	var op sandbox.Operation
	Must(m.t, json.Unmarshal(answer.Body.Bytes(), &op))
	return op.ID
}

// tell is act with a notification. An amount of zero is left out.
func (m *market) tell(path string, amount int) string {
	m.t.Helper()
	body := "{}"
	if amount != 0 {
		body = fmt.Sprintf(`{"amount":%d}`, amount)
	}
	made := m.act(path, body)
	m.Notify(WebhookSecret, NewKey(), m.provider.Report(made)).Is(200)
	return made
}

func (m *market) dispute(amount int) string { return m.tell("/charges/"+m.chargeID+"/dispute", amount) }

// has checks the balances of the payment's account, the fees and the shortfall.
func (m *market) has(want string) {
	m.t.Helper()
	var balances []string
	for _, account := range []string{m.account, m.fees, shortfall} {
		balances = append(balances, Value[string](m.DB, "SELECT coalesce(max(balance / 100.0), 0)::float8::text FROM payments.accounts WHERE id = $1", id.Account.Parse(account)))
	}
	Equal(m.t, "balances", strings.Join(balances, " "), want)
}

func TestDisputeComesFromEachAccountInProportionAndLowersWhatCanBeRefunded(t *testing.T) {
	m := newMarket(t)
	dispute := m.dispute(40)
	m.has("54 6 0")
	adjustment := m.Get("/v1/adjustments?kind=dispute&payment_id="+m.payment).Lists("data", "amount", "-40.00").Field("data.0.id")
	m.Get("/v1/adjustments/"+adjustment).Has("provider_id", dispute).Has("account_id", m.account).Has("splits.0.amount", "4.00")
	m.Get("/v1/adjustments?account_id="+m.account).Lists("data", "id", adjustment)
	m.Get("/v1/adjustments?kind=reversal").Lists("data", "id")
	m.As(m.Tenant("other")).Get("/v1/adjustments/"+adjustment).Fails(404, "NOT_FOUND")
	m.Get("/v1/accounts/"+m.fees+"/entries").Has("data.0.source_type", "adjustment").Has("data.0.source_id", adjustment)
	m.Get("/v1/events").Has("data.0.type", "adjustment.created").Has("data.0.data.amount", "-40.00").Has("data.0.data.payment_id", m.payment)
	m.Get("/v1/payments/"+m.payment).Has("status", "succeeded").Has("amount_adjusted", "-40.00")

	m.Refund(NewKey(), m.payment, 61).Fails(422, "REFUND_EXCEEDS_PAYMENT")
	m.Post("/v1/refunds", NewKey(), `{"payment_id":"`+m.payment+`"}`).Is(201).Has("amount", "60.00").Has("origin", "api")
	m.has("0 0 0")
	m.tell("/disputes/"+dispute+"/win", 0)
	m.has("36 4 0")
	m.Refund(NewKey(), m.payment, 40).Is(201)
	m.has("0 0 0")
}

func TestShortfallGivesWhatAnAccountCannotAndAWinMakesItGoodFirst(t *testing.T) {
	m := newMarket(t)
	elsewhere := m.Account()
	m.Transfer(NewKey(), m.account, elsewhere, 50).Is(201)
	m.PlaceHold(NewKey(), m.account, elsewhere, 10).Is(201)
	dispute := m.dispute(0)
	m.has("10 0 -60")
	m.Get("/v1/adjustments").Has("data.0.shortfalls.0.account_id", m.account).Has("data.0.shortfalls.0.amount", "60.00")
	m.Get("/v1/accounts?kind=system").Lists("data", "name", "shortfall", "clearing").Lists("data", "balance", "-60.00", "0.00")

	m.tell("/disputes/"+dispute+"/win", 50)
	m.has("10 5 -15")
}

func TestTransferRepaysTheShortfallAndTakesOnlyWhatIsAboveZero(t *testing.T) {
	m := newMarket(t)
	elsewhere := m.Account()
	m.Transfer(NewKey(), m.account, elsewhere, 90).Is(201)
	dispute := m.dispute(0)
	m.Transfer(NewKey(), shortfall, elsewhere, 1).Fails(422, "INSUFFICIENT_FUNDS")
	m.Pay(NewKey(), shortfall, 1, sandbox.MethodOK).Fails(404, "NOT_FOUND")
	m.Pay(NewKey(), m.account, 2, sandbox.MethodOK, Splits(Split(shortfall, 1))).Fails(404, "NOT_FOUND")
	m.Transfer(NewKey(), elsewhere, shortfall, 90).Is(201)
	m.has("0 0 0")

	m.tell("/disputes/"+dispute+"/win", 0)
	m.has("90 10 0") // the account owes nothing, whoever repaid it
	m.Transfer(NewKey(), m.account, shortfall, 90).Is(201)
	m.Transfer(NewKey(), shortfall, elsewhere, 91).Fails(422, "INSUFFICIENT_FUNDS")
	m.Transfer(NewKey(), shortfall, elsewhere, 90).Is(201)
}

func TestDisputeOfMoreThanARefundLeftIsStillTakenFromThePaymentsAccounts(t *testing.T) {
	m := newMarket(t)
	m.Transfer(NewKey(), m.Bank(), m.account, 1000).Is(201)
	m.Refund(NewKey(), m.payment, 50, Splits(Split(m.fees, 10))).Is(201)
	m.dispute(100)
	m.has("955 0 -5")
	m.Refund(NewKey(), m.payment, 1).Fails(422, "REFUND_EXCEEDS_PAYMENT")
}

func TestAccountThatMayGoNegativeNeedsNoShortfall(t *testing.T) {
	m := newMarket(t)
	m.account = m.Bank()
	m.chargeID = m.Pay(NewKey(), m.account, 100, sandbox.MethodOK).Field("provider_id")
	m.Transfer(NewKey(), m.account, m.fees, 100).Is(201)
	m.tell("/charges/"+m.chargeID+"/reverse", 0)
	m.has("-100 110 0")
}

func TestDashboardRefundIsPostedThoughOurOwnHasReservedEverything(t *testing.T) {
	m := newMarket(t)
	var made string
	m.provider.OnSend(func(w http.ResponseWriter, _ *http.Request, serve func(http.ResponseWriter)) {
		made = m.tell("/charges/"+m.chargeID+"/refund", 0)
		serve(w)
	})
	m.Refund(NewKey(), m.payment, 100).Fails(402, "REFUND_DECLINED")
	m.Get("/v1/refunds?status=succeeded").Lists("data", "origin", "provider").Has("data.0.provider_id", made).Has("data.0.shortfalls.0.amount", "90.00")
	m.Get("/v1/payments/"+m.payment).Has("amount_refunded", "100.00")
	m.has("90 10 -100")

	m.tell("/refunds/"+made+"/reverse", 0)
	m.has("90 10 0")
}

func TestRefundThatFailsAfterSucceedingCanBeMadeAgain(t *testing.T) {
	m := newMarket(t)
	refund := m.Refund(NewKey(), m.payment, 100).Is(201)
	m.tell("/refunds/"+refund.Field("provider_id")+"/reverse", 0)
	m.has("90 10 0")
	m.Get("/v1/adjustments").Lists("data", "kind", "refund_failed").Has("data.0.refund_id", refund.ID()).Has("data.0.amount", "100.00")
	m.Get("/v1/payments/"+m.payment).Has("amount_refunded", "0.00")
	m.Refund(NewKey(), m.payment, 100).Is(201)
	m.has("0 0 0")
}

func TestTwoReportsOfADisputeAtOncePostItOnce(t *testing.T) {
	m := newMarket(t)
	report, other := m.provider.Report(m.act("/charges/"+m.chargeID+"/dispute", "{}")), m.Start(m.provider.Use)
	release := m.Hold("LOCK payments.adjustments IN SHARE MODE")
	first := Later(func() Response { return m.Notify(WebhookSecret, "evt_1", report) })
	m.AwaitWaiters(1)
	second := Later(func() Response { return other.Notify(WebhookSecret, "evt_2", report) })
	m.AwaitWaiters(2)
	release()
	first().Is(200)
	second().Is(200)
	m.has("0 0 0")
}

// The release before recorded such a refund as a discrepancy, and told the operator to book it with a transfer.
func TestReversalThatAnOperatorHasClosedIsNotPostedAgain(t *testing.T) {
	m := newMarket(t)
	for _, closed := range []string{"now(), 'booked by hand'", "NULL, ''"} {
		m.Exec(`INSERT INTO payments.discrepancies (tenant_id, provider_reference, provider_id, problem, provider, source, amount, currency, closed_at, closed_because)
			VALUES ('', $1, $1, 'unknown_reference', 'sandbox', 'refund', 1000, 'IDR', `+closed+")", m.act("/charges/"+m.chargeID+"/refund", `{"amount":10}`))
	}
	for range 2 {
		m.Notify(WebhookSecret, NewKey(), m.provider.Report(m.chargeID)).Is(200)
	}
	m.has("81 9 0")
	Equal(t, "open discrepancies", m.openDiscrepancies(), 0)
}

func TestDisputeInAnotherCurrencyIsRecordedForReview(t *testing.T) {
	m := newMarket(t)
	report := m.provider.Report(m.act("/charges/"+m.chargeID+"/dispute", "{}"))
	report.Reversals[0].Currency = "USD"
	m.Notify(WebhookSecret, "evt_1", report).Is(200)
	m.has("90 10 0")
	Equal(t, "discrepancies", m.discrepancies(), "unposted_reversal")
}
