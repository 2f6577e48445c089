package payment_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/sekali/sekali/db/ledger"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/dev/sandbox"
	"github.com/sekali/sekali/internal/id"
	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

// newEscrow is a market whose payment has a liable seller. Of its account's 90, 70 have been released to that seller.
func newEscrow(t *testing.T) (m *market, seller string) {
	m = &market{shop: &shop{World: NewWorld(t)}, t: t}
	m.provider = m.StartSandbox(sandbox.Config{})
	m.Instance = m.Start(m.provider.Use)
	m.account, m.fees, seller = m.Account(), m.Account(), m.Account()
	paid := m.Pay(NewKey(), m.account, 100, sandbox.MethodOK, Splits(Split(m.fees, 10)), `"liable_account_id":"`+seller+`"`).Is(201).Has("liable_account_id", seller)
	m.payment, m.chargeID = paid.ID(), paid.Field("provider_id")
	m.Transfer(NewKey(), m.account, seller, 70).Is(201)
	return m, seller
}

func TestLiableAccountGivesWhatTheEscrowNoLongerHas(t *testing.T) {
	m, seller := newEscrow(t)
	m.Refund(NewKey(), m.payment, 10).Is(201).Has("liable_amount", "0.00")
	m.has("11 9 0")
	refund := m.Refund(NewKey(), m.payment, 50).Is(201).Has("liable_account_id", seller).Has("liable_amount", "34.00")
	m.has("0 4 0")
	m.HasBalance(seller, 36)

	m.tell("/refunds/"+refund.Field("provider_id")+"/reverse", 0)
	m.has("11 9 0")
	m.HasBalance(seller, 70)

	m.Transfer(NewKey(), seller, m.Account(), 1).Is(201)
	m.Refund(NewKey(), m.payment, 90).Fails(422, "INSUFFICIENT_FUNDS") // a request never makes a debt
	m.Patch("/v1/accounts/"+seller, NewKey(), `{"frozen":true}`).Is(200)
	m.Refund(NewKey(), m.payment, 20).Fails(422, "ACCOUNT_FROZEN")
	m.tell("/charges/"+m.chargeID+"/refund", 90)
	m.has("0 0 -1")
	m.Get("/v1/accounts/"+seller).Has("balance", "0.00").Has("owed", "1.00")
}

func TestLiableAccountOwesAChargebackAndIsRepaidFirst(t *testing.T) {
	m, seller := newEscrow(t)
	m.Transfer(NewKey(), seller, m.Account(), 40).Is(201)
	dispute := m.dispute(0)
	m.has("0 0 -40")
	m.Get("/v1/adjustments").Has("data.0.liable_amount", "70.00").Has("data.0.shortfalls.0.account_id", seller)
	m.Get("/v1/accounts/"+seller).Has("balance", "0.00").Has("owed", "40.00")
	m.Get("/v1/accounts/"+m.account).Has("owed", "0.00")
	m.Audit()

	m.tell("/disputes/"+dispute+"/win", 80)
	m.has("2 8 0")
	m.Get("/v1/accounts/"+seller).Has("balance", "30.00").Has("owed", "0.00")
}

func TestRefundsAtOnceEmptyTheEscrowBeforeTheyTakeFromTheSeller(t *testing.T) {
	m, seller := newEscrow(t)
	m.Transfer(NewKey(), m.Bank(), seller, 100).Is(201)
	payments := Together(8, func(int) string {
		payment := m.Pay(NewKey(), m.account, 10, sandbox.MethodOK, `"liable_account_id":"`+seller+`"`).Is(201).ID()
		m.Transfer(NewKey(), m.account, seller, 10).Is(201)
		return payment
	})
	Together(8, func(i int) Response { return m.Refund(NewKey(), payments[i], 10).Is(201) })
	m.HasBalance(m.account, 0)
	m.HasBalance(seller, 190)
}

func TestLiableAccountMustBeAnotherOfTheTenantsInTheCurrency(t *testing.T) {
	m, seller := newEscrow(t)
	pay := func(liable string, more ...string) Response {
		return m.Pay(NewKey(), m.account, 1, sandbox.MethodOK, append(more, `"liable_account_id":"`+liable+`"`)...)
	}
	pay(m.account).Rejects("liable_account_id")
	for _, unknown := range []string{"nonsense", m.As(m.Tenant("other")).Account(), id.Account.Format(ledger.ClearingID("IDR"))} {
		pay(unknown).Fails(404, "NOT_FOUND").Blames("liable_account_id")
	}
	pay(m.Post("/v1/accounts", NewKey(), `{"name":"A","currency":"USD"}`).ID()).Fails(422, "CURRENCY_MISMATCH")
	pay(seller, `"reference":"r"`).Is(201)
	pay(seller, `"reference":"r"`).Has("matches", "true")
	pay(m.fees, `"reference":"r"`).Has("matches", "false")
}

func TestBusySellerDelaysOnlyItsOwnRefunds(t *testing.T) {
	m, seller := newEscrow(t)
	other := m.Pay(NewKey(), m.Account(), 10, sandbox.MethodOK).Is(201).ID()
	refund := func(payment string) string {
		return fmt.Sprintf(`{"id":%q,"payment_id":%q,"key_hash":"\\x00","key_sequence":%d,"provider":"sandbox","provider_reference":%q,"digest":""}`,
			id.New(), id.Payment.Parse(payment), time.Now().UnixNano(), NewKey())
	}
	for _, busy := range []string{seller, m.account} {
		release := m.Hold("SELECT FROM payments.accounts WHERE tenant_id = 'acme' AND id = $1 FOR NO KEY UPDATE", id.Account.Parse(busy))
		tx, err := m.PoolAs("run").Begin(t.Context())
		Must(t, err)
		_, err = tx.Exec(t.Context(), "SET LOCAL citus.propagate_set_commands = 'local'; SET LOCAL lock_timeout = '10s'") // as the engine does
		Must(t, err)
		Must(t, ledger.New(tx, "acme").SkipLocked(t.Context()))
		answer, err := paydb.New(tx).CreateRefunds(t.Context(), paydb.CreateRefundsParams{TenantID: "acme", Requests: "[" + refund(m.payment) + "," + refund(other) + "]"})
		refusals, err := ledger.CheckEach(2, answer, err)
		Must(t, err)
		Equal(t, "refusals", fmt.Sprint(refusals), fmt.Sprintf("[ledger: BUSY: account %s <nil>]", id.Account.Parse(busy)))
		Must(t, tx.Rollback(t.Context()))
		release()
	}
}

func TestTrialBalanceHasAShortfallThatWasOpenedWhileItWaited(t *testing.T) {
	m, seller := newEscrow(t)
	m.Damaged = true // the provider knows nothing of this dispute
	m.Transfer(NewKey(), seller, m.fees, 40).Is(201)
	tx, err := m.PoolAs("run").Begin(t.Context())
	Must(t, err)
	defer tx.Rollback(t.Context()) //nolint:errcheck // it has committed unless the test failed
	_, err = tx.Exec(t.Context(), "SELECT payments.post_adjustment(tenant_id, $1, 'dispute', 'd', 10000) FROM payments.tenants WHERE tenant_id = 'acme'", id.Payment.Parse(m.payment))
	Must(t, err)
	path := "/v1/balances?as_of=" + time.Now().UTC().Format(time.RFC3339Nano)
	answer := Later(func() Response { return m.Get(path) })
	m.AwaitWaiters(1)
	Must(t, tx.Commit(t.Context()))
	answer().Lists("data", "balance", "-40.00", "0.00", "0.00", "40.00", "0.00")
}
