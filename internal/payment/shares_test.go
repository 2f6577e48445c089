package payment_test

import (
	"testing"

	"github.com/sekali/sekali/internal/dev/sandbox"
	"github.com/sekali/sekali/internal/id"
	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

// newSale is a market whose payment is of Rp300,700, with a fee of Rp19,546.
func newSale(t *testing.T) *market {
	m := newMarket(t)
	m.account, m.fees = m.Account(), m.Account()
	paid := m.Pay(NewKey(), m.account, 300_700, sandbox.MethodOK, Splits(Split(m.fees, 19_546))).Is(201)
	m.payment, m.chargeID = paid.ID(), paid.Field("provider_id")
	return m
}

func TestSharesOfWholeRupiahAreWholeRupiah(t *testing.T) {
	m := newSale(t)
	m.Refund(NewKey(), m.payment, 99_900).Is(201)
	m.has("187748 13052 0")
	dispute := m.dispute(10_001)
	m.has("178397 12402 0")
	m.tell("/disputes/"+dispute+"/win", 777)
	m.has("179124 12452 0")
	m.tell("/charges/"+m.chargeID+"/refund", 333)
	m.has("178813 12430 0")
	m.Post("/v1/refunds", NewKey(), `{"payment_id":"`+m.payment+`"}`).Is(201)
	m.has("0 0 0")
}

func TestSharesAreWholeAfterARefundThatLeftFractionsAndTheLastTakesThose(t *testing.T) {
	m := newSale(t)
	m.Refund(NewKey(), m.payment, 99_900, `"splits":[{"account_id":"`+m.fees+`","amount":"6493.67"}]`).Is(201)
	m.has("187747.67 13052.33 0")
	m.Refund(NewKey(), m.payment, 1000).Is(201).Has("splits.0.amount", "65.00")
	m.Post("/v1/refunds", NewKey(), `{"payment_id":"`+m.payment+`"}`).Is(201)
	m.has("0 0 0")
}

func TestPaymentWithAThousandRefundsTakesOnlyOneOfAllThatIsLeft(t *testing.T) {
	m := newMarket(t)
	m.account = m.Account()
	m.payment = m.Pay(NewKey(), m.account, 2000, sandbox.MethodOK).Is(201).ID()
	m.Exec(`SELECT payments.record_provider_refund(tenant_id, $1, 'made-' || n, 100) FROM payments.tenants, generate_series(1, 999) AS n WHERE tenant_id = 'acme'`,
		id.Payment.Parse(m.payment))
	m.Refund(NewKey(), m.payment, 1).Is(201)
	m.Refund(NewKey(), m.payment, 1).Fails(422, "TOO_MANY_REFUNDS")
	m.HasFunds(m.account, 1000, 1000)
	m.Refund(NewKey(), m.payment, 1000).Is(201)
	m.HasFunds(m.account, 0, 0)
	Equal(t, "refunds at the provider", len(m.provider.Moved("refund")), 2)
}
