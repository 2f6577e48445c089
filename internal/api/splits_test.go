package api_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/sekali/sekali/db/ledger"
	"github.com/sekali/sekali/internal/dev/sandbox"
	"github.com/sekali/sekali/internal/id"
	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

// market is a shop whose sales go to three accounts.
type market struct {
	*Instance
	w                     *World
	provider              *Sandbox
	seller, fees, courier string
}

func newMarket(t *testing.T) market {
	w := NewWorld(t)
	provider := w.StartSandbox(sandbox.Config{})
	a := w.Start(provider.Use)
	return market{a, w, provider, a.Account(), a.Account(), a.Account()}
}

// sell takes a payment of 100: 70 for the seller, 10 in fees and 20 for the courier.
func (m market) sell(key, method string, more ...string) Response {
	return m.Pay(key, m.seller, 100, method, append(more, Splits(Split(m.fees, 10), Split(m.courier, 20)))...)
}

// available returns what the seller, the fees and the courier have available.
func (m market) available() string {
	of := func(account string) string { return m.Get("/v1/accounts/" + account).Field("available") }
	return of(m.seller) + " " + of(m.fees) + " " + of(m.courier)
}

func (m market) refundAll(key, payment string, more ...string) Response {
	return m.Post("/v1/refunds", key, Object(append(more, `"payment_id":"`+payment+`"`)...))
}

func TestPaymentPostsItsSplitsWithTheCharge(t *testing.T) {
	m := newMarket(t)
	m.sell(NewKey(), sandbox.MethodDeclined).Fails(402, "PAYMENT_DECLINED")
	m.sell(NewKey(), sandbox.MethodAbandoned).Is(201).Has("status", "pending")
	Equal(t, "before any charge", m.available(), "0.00 0.00 0.00")

	paid := m.sell("K", sandbox.MethodOK, `"reference":"r"`).Is(201).Lists("splits", "account_id", m.fees, m.courier).Lists("splits", "amount", "10.00", "20.00")
	m.sell("K", sandbox.MethodOK, `"reference":"r"`).Replays(paid)
	m.sell(NewKey(), sandbox.MethodOK, `"reference":"r"`).Fails(422, "DUPLICATE_REFERENCE").Has("matches", "true")
	m.Pay(NewKey(), m.seller, 100, sandbox.MethodOK, `"reference":"r"`).Fails(422, "DUPLICATE_REFERENCE").Has("matches", "false")
	Equal(t, "after the charge", m.available(), "70.00 10.00 20.00")
	m.Get("/v1/accounts/"+m.fees+"/entries").Lists("data", "source_id", paid.ID())
	m.provider.HasMoved(1, 0)
}

func TestPaymentWithBadSplitsChargesNothing(t *testing.T) {
	m := newMarket(t)
	pay := func(account string, splits ...string) Response {
		return m.Pay(NewKey(), account, 100, sandbox.MethodOK, Splits(splits...))
	}
	pay(m.seller, Split(m.fees, 60), Split(m.courier, 41)).Rejects("splits")
	pay(m.seller, Split(m.fees, -1)).Rejects("splits[0].amount")
	for account, code := range map[string]string{
		"nonsense": "NOT_FOUND", m.As(m.w.Tenant("other")).Account(): "NOT_FOUND",
		id.Account.Format(ledger.ClearingID("IDR")): "NOT_FOUND", dollarAccount(m.Client): "CURRENCY_MISMATCH",
	} {
		pay(m.seller, Split(m.fees, 1), Split(account, 1)).Has("code", code).Blames("splits[1].account_id")
		pay(account, Split(m.fees, 100)).Has("code", code) // though it would get nothing
	}
	m.provider.HasMoved(0, 0)

	m.refundAll(NewKey(), pay(m.seller, Split(m.fees, 60), Split(m.fees, 40)).Is(201).ID()).Is(201).Lists("splits", "amount", "100.00")
	Equal(t, "funds", m.available(), "0.00 0.00 0.00")
}

func TestRefundsTakeFromEachAccountInProportion(t *testing.T) {
	m := newMarket(t)
	payment := m.sell(NewKey(), sandbox.MethodOK).ID()
	for _, step := range []struct{ members, left string }{
		{`"amount":50`, "35.00 5.00 10.00"},
		{`"amount":0.01`, "34.99 5.00 10.00"}, // the largest remainder gives the minor unit
		{`"amount":0.03`, "34.97 5.00 9.99"},
		{`"amount":6,` + Splits(Split(m.fees, 5)), "33.97 0.00 9.99"},
		{`"amount":4,` + Splits(), "29.97 0.00 9.99"}, // no split gives anything back
		{`"amount":4`, "26.97 0.00 8.99"},
		{`"metadata":{}`, "0.00 0.00 0.00"},
	} {
		m.refundAll(NewKey(), payment, step.members).Is(201)
		Equal(t, "after "+step.members, m.available(), step.left)
	}
	m.Get("/v1/payments/"+payment).Has("amount_refunded", "100.00")
	m.Refund(NewKey(), payment, 1).Fails(422, "REFUND_EXCEEDS_PAYMENT")
}

func TestNoAccountGivesBackMoreThanItGot(t *testing.T) {
	m := newMarket(t)
	payment := m.sell(NewKey(), sandbox.MethodOK).ID()
	m.sell(NewKey(), sandbox.MethodOK) // so that funds are not what stops them
	m.Refund("K", payment, 5, Splits(Split(m.fees, 6))).Rejects("splits")
	m.refundAll("K", payment, Splits(Split(m.fees, 6))).Rejects("amount")
	m.Refund(NewKey(), payment, 12, Splits(Split(m.fees, 6), Split(m.fees, 5))).Fails(422, "REFUND_EXCEEDS_PAYMENT").Blames("splits[0].account_id")
	m.Refund(NewKey(), payment, 1, Splits(Split(m.Bank(), 1))).Fails(422, "REFUND_EXCEEDS_PAYMENT").Blames("splits[0].account_id")
	m.Refund(NewKey(), payment, 1, Splits(Split("nonsense", 1))).Has("detail", "splits[0].account_id: no account with this id got a part of the payment.")
	m.Refund(NewKey(), payment, 72, Splits(Split(m.fees, 1))).Fails(422, "REFUND_EXCEEDS_PAYMENT")
	m.provider.HasMoved(2, 0)

	all := `"reference":"r",` + Splits(Split(m.seller, 70), Split(m.fees, 10), Split(m.courier, 20))
	first := m.refundAll("K", payment, all).Is(201).Has("amount", "100.00")
	m.refundAll("K", payment, all).Replays(first)
	m.refundAll(NewKey(), payment, all).Fails(422, "DUPLICATE_REFERENCE").Has("matches", "true")
	Equal(t, "funds", m.available(), "70.00 10.00 20.00")
}

func TestRefundThatFailsTakesNothingFromAnyAccount(t *testing.T) {
	m := newMarket(t)
	payment := m.sell(NewKey(), sandbox.MethodOK).ID()
	hold := m.PlaceHold(NewKey(), m.courier, m.seller, 1).ID()
	m.refundAll(NewKey(), payment).Fails(422, "INSUFFICIENT_FUNDS")
	m.Void(NewKey(), hold)

	m.provider.OnSend(func(w http.ResponseWriter, _ *http.Request, _ func(http.ResponseWriter)) {
		Equal(t, "while the provider has it", m.available(), "65.00 0.00 20.00")
		fmt.Fprint(w, `{"id":"sb_1","status":"declined"}`)
	})
	m.Refund(NewKey(), payment, 15, Splits(Split(m.fees, 10))).Fails(402, "REFUND_DECLINED")
	Equal(t, "after it failed", m.available(), "70.00 10.00 20.00")
	m.refundAll(NewKey(), payment).Is(201).Lists("splits", "amount", "10.00", "20.00")
	Equal(t, "after a full refund", m.available(), "0.00 0.00 0.00")
}

func TestSystemAccountsCanBeReadAndNotMoved(t *testing.T) {
	m := newMarket(t)
	m.Get("/v1/accounts?kind=system").Has("data", "[]")
	m.Refund(NewKey(), m.sell(NewKey(), sandbox.MethodOK).ID(), 10).Is(201)

	clearing := m.Get("/v1/accounts?kind=system").Lists("data", "name", "clearing").Lists("data", "balance", "-90.00").Field("data.0.id")
	m.Get("/v1/accounts").Lists("data", "balance", "18.00", "9.00", "63.00")
	m.Get("/v1/accounts/"+clearing).Has("kind", "system")
	m.Get("/v1/accounts/"+clearing+"/entries").Lists("data", "amount", "2.00", "1.00", "7.00", "-20.00", "-10.00", "-70.00")
	m.Get("/v1/accounts?kind=clearing").Rejects("kind")
	m.As(m.w.Tenant("other")).Get("/v1/accounts/"+clearing).Fails(404, "NOT_FOUND")

	m.Transfer(NewKey(), clearing, m.seller, 1).Fails(404, "NOT_FOUND")
	m.Transact(NewKey(), TransferBody(m.seller, clearing, 1)).Fails(404, "NOT_FOUND")
	m.PlaceHold(NewKey(), clearing, m.seller, 1).Fails(404, "NOT_FOUND")
	m.Capture(NewKey(), m.PlaceHold(NewKey(), m.seller, m.fees, 5).ID(), Splits(Split(clearing, 1))).Fails(404, "NOT_FOUND")
	m.HasBalance(clearing, -90)
}
