package payment_test

import (
	"strings"
	"testing"
	"time"

	"github.com/sekali/sekali/internal/dev/sandbox"
	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

func TestResendAfterAReturnIsToldThatTheMoneyCameBack(t *testing.T) {
	for kind, c := range map[string]struct {
		send   func(m *market, reference string) Response
		record string
	}{
		"payment": {func(m *market, ref string) Response { return m.Pay(NewKey(), m.account, 20, sandbox.MethodOK, ref) }, "/charges/"},
		"refund":  {func(m *market, ref string) Response { return m.Refund(NewKey(), m.payment, 20, ref) }, "/refunds/"},
		"payout":  {func(m *market, ref string) Response { return m.PayOut(NewKey(), m.account, 20, sandbox.MethodOK, ref) }, "/payouts/"},
	} {
		t.Run(kind, func(t *testing.T) {
			m := newMarketWithPayouts(t)
			const reference = `"reference":"june"`
			first := c.send(m, reference).Is(201).Has("returned_at", "null")
			path := first.Header.Get("Location")
			_, err := time.Parse(time.RFC3339, first.Field("succeeded_at"))
			Must(t, err)
			c.send(m, reference).Fails(422, "DUPLICATE_REFERENCE").Has("matches", "true").Has("returned", "")

			m.tell(c.record+first.Field("provider_id")+"/reverse", 0)
			again := c.send(m, reference).Fails(422, "DUPLICATE_REFERENCE").Has("existing_id", first.ID()).Has("matches", "false").Has("returned", "true")
			Equal(t, again.Body, strings.Contains(again.Field("detail"), "use a new reference"), true)
			m.has("90 10 0")
			returnedAt := m.Get("/v1/adjustments").Field("data.0.created_at")
			m.Get(path).Has("status", "succeeded").Has("succeeded_at", first.Field("succeeded_at")).Has("returned_at", returnedAt)
			m.Get("/v1/events?type="+kind+".updated").Has("data.0.data.id", first.ID()).Has("data.0.data.returned_at", returnedAt)
			c.send(m, `"reference":"june-2"`).Is(201)
		})
	}
}

func TestDisputeIsNoReturnSinceItCanBeWon(t *testing.T) {
	m := newMarket(t)
	m.dispute(0)
	m.Get("/v1/payments/"+m.payment).Has("amount_adjusted", "-100.00").Has("returned_at", "null")
}

// mirrors checks that a resource's latest event shows it as it is now.
func (m *market) mirrors(path string) {
	m.t.Helper()
	now, events := m.Get(path).Is(200), m.Get("/v1/events?limit=200")
	for i, resource := range events.Column("data", "data.id") {
		if resource == now.ID() {
			Equal(m.t, "the latest event of "+path, events.Column("data", "data")[i], strings.Replace(strings.TrimSpace(now.Body), `"next_action":null,`, "", 1))
			return
		}
	}
	m.t.Errorf("%s has no event", path)
}

func TestEveryChangeToAPaymentRefundOrPayoutHasAnEvent(t *testing.T) {
	m := newMarket(t)
	payment := "/v1/payments/" + m.payment
	refund := m.Refund(NewKey(), m.payment, 10).Is(201)
	m.mirrors(payment)
	dispute := m.dispute(20)
	m.mirrors(payment)
	m.tell("/disputes/"+dispute+"/win", 0)
	m.mirrors(payment)
	m.tell("/charges/"+m.chargeID+"/refund", 30)
	m.mirrors(payment)
	m.mirrors("/v1/refunds/" + m.Get("/v1/refunds").Has("data.0.origin", "provider").Field("data.0.id"))
	m.tell("/refunds/"+refund.Field("provider_id")+"/reverse", 0)
	m.mirrors(payment)
	m.mirrors("/v1/refunds/" + refund.ID())
	m.Get("/v1/events?type=payment.updated").Lists("data", "data.amount_refunded", "30.00", "40.00", "10.00", "10.00", "10.00")
}

func TestChangeThatKeepsTheStatusHasAnEventAndAPollThatFindsNothingNewHasNone(t *testing.T) {
	m := newMarket(t)
	pending := m.Pay(NewKey(), m.account, 100, sandbox.MethodAbandoned).Is(201).Has("status", "pending").Has("succeeded_at", "null")
	report := m.provider.Report(pending.Field("provider_id"))
	m.Notify(WebhookSecret, NewKey(), report).Is(200)
	m.Get("/v1/events?type=payment.updated").Lists("data", "id")

	m.Exec(`SELECT payments.settle_intents(tenant_id, jsonb_build_array(jsonb_build_object('source', 'payment', 'id', id, 'status', status, 'reason', reason,
		'message', message, 'provider_id', provider_id, 'next_action', next_action, 'check_at', check_at, 'deadline', deadline - interval '1 hour')))
		FROM payments.payments WHERE tenant_id = 'acme' AND status = 'pending'`)
	m.Get("/v1/events?type=payment.updated").Lists("data", "data.expires_at", m.Get("/v1/payments/"+pending.ID()).Field("expires_at"))
}
