package payment_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sekali/sekali/db/migrator"
	"github.com/sekali/sekali/internal/dev/sandbox"
	"github.com/sekali/sekali/internal/id"
	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

func newMarketWithPayouts(t *testing.T) *market {
	m := newMarket(t)
	m.Stop()
	m.Instance = m.Start(m.provider.Use, m.provider.UseForPayouts)
	return m
}

// debtor opens an account that is paid an amount, spends it, and then has it disputed.
func (m *market) debtor(amount int) (account, dispute string) {
	m.t.Helper()
	account = m.Account()
	charge := m.Pay(NewKey(), account, amount, sandbox.MethodOK).Is(201).Field("provider_id")
	m.Transfer(NewKey(), account, m.Bank(), amount).Is(201)
	return account, m.tell("/charges/"+charge+"/dispute", 0)
}

func (m *market) earn(account string, amount int) {
	m.t.Helper()
	m.Pay(NewKey(), account, amount, sandbox.MethodOK).Is(201)
}

func (m *market) owes(account string, balance, owed int) {
	m.t.Helper()
	m.Get("/v1/accounts/"+account).Has("balance", fmt.Sprintf("%d.00", balance)).Has("owed", fmt.Sprintf("%d.00", owed))
}

func TestWonDisputeGoesToTheSellerWhoHasRepaidAndNotToAnothersDebt(t *testing.T) {
	m := newMarket(t)
	a, dispute := m.debtor(1_000_000)
	b, _ := m.debtor(2_000_000)
	m.owes(a, 0, 1_000_000)
	m.earn(a, 1_000_000)
	m.Transfer(NewKey(), a, shortfall, 1_000_000).Is(201)
	m.owes(a, 0, 0)

	m.tell("/disputes/"+dispute+"/win", 0)
	m.owes(a, 1_000_000, 0)
	m.owes(b, 0, 2_000_000)
	m.owes(shortfall, -2_000_000, 0)
}

func TestMoneyThatComesBackRepaysWhatIsStillOwed(t *testing.T) {
	m := newMarketWithPayouts(t)
	seller, dispute := m.debtor(100)
	m.earn(seller, 30)
	m.Capture(NewKey(), m.PlaceHold(NewKey(), seller, shortfall, 30).Is(201).ID()).Is(200)
	m.owes(seller, 0, 70)
	m.tell("/disputes/"+dispute+"/win", 0)
	m.owes(seller, 30, 0)
	m.owes(shortfall, 0, 0)

	payout := m.PayOut(NewKey(), m.account, 80, sandbox.MethodOK).Is(201)
	m.dispute(0)
	m.owes(m.account, 0, 80)
	m.tell("/payouts/"+payout.Field("provider_id")+"/reverse", 0)
	m.owes(m.account, 0, 0)
	m.owes(shortfall, 0, 0)
}

func TestPayoutLeavesWhatTheAccountOwes(t *testing.T) {
	m := newMarketWithPayouts(t)
	seller, _ := m.debtor(2_000_000)
	m.earn(seller, 3_000_000)
	refused := m.PayOut(NewKey(), seller, 1_000_001, sandbox.MethodOK).Fails(422, "INSUFFICIENT_FUNDS").Blames("amount")
	Equal(t, refused.Body, strings.Contains(refused.Body, "only 1000000.00 IDR, because it owes 2000000.00 IDR"), true)
	m.owes(seller, 3_000_000, 2_000_000)

	answers := Together(8, func(int) Response { return m.PayOut(NewKey(), seller, 250_000, sandbox.MethodOK) })
	Equal(t, "payouts made", Statuses(answers)[201], 4)
	m.owes(seller, 2_000_000, 2_000_000)
}

func TestPayoutThatTheProviderHasStillPostsAfterItsAccountComesToOwe(t *testing.T) {
	m := newMarketWithPayouts(t)
	acted, release := m.holdReply(t)
	payout := Later(func() Response { return m.PayOut(NewKey(), m.account, 90, sandbox.MethodOK) })
	<-acted
	m.dispute(0)
	m.owes(m.account, 90, 90)
	release()
	payout().Is(201).Has("status", "succeeded")
	m.owes(m.account, 0, 90)
}

func TestAccountsNeverOweMoreThanTheShortfallLacks(t *testing.T) {
	m := newMarket(t)
	a, _ := m.debtor(100)
	b, _ := m.debtor(200)
	c, dispute := m.debtor(50)
	platform := m.Bank()
	m.earn(c, 150)
	m.Transfer(NewKey(), c, shortfall, 150).Is(201) // 100 more than it owes
	m.owes(a, 0, 67)
	m.owes(b, 0, 133)
	m.owes(c, 0, 0)
	m.Transact(NewKey(), TransferBody(platform, a, 67), TransferBody(a, shortfall, 67), TransferBody(platform, shortfall, 33)).Is(201)
	m.owes(a, 0, 0)
	m.owes(b, 0, 100)

	m.Transfer(NewKey(), platform, shortfall, 130).Is(201)
	m.tell("/disputes/"+dispute+"/win", 0)
	m.owes(b, 0, 0)
	m.owes(c, 50, 0)
	d, _ := m.debtor(100) // the shortfall account had 30 to spare
	m.owes(d, 0, 70)
	m.owes(shortfall, -70, 0)
}

func TestUpgradeWorksOutDebtsAndTimesFromTheEntries(t *testing.T) {
	t.Parallel()
	m := &market{shop: &shop{World: WorldOn(t, Fresh(t))}, t: t} // an earlier test's sessions would have statements prepared for the dropped types
	m.provider = m.StartSandbox(sandbox.Config{})
	m.Instance = m.Start(m.provider.Use, m.provider.UseForPayouts)
	a, dispute := m.debtor(100)
	b, _ := m.debtor(200)
	m.Transfer(NewKey(), m.Bank(), shortfall, 60).Is(201)
	m.tell("/disputes/"+dispute+"/win", 30)
	paid := m.Pay(NewKey(), b, 50, sandbox.MethodOK).Is(201)
	m.tell("/refunds/"+m.Refund(NewKey(), paid.ID(), 10).Is(201).Field("provider_id")+"/reverse", 0)
	m.tell("/charges/"+paid.Field("provider_id")+"/refund", 45)
	m.tell("/charges/"+paid.Field("provider_id")+"/reverse", 0)
	m.tell("/payouts/"+m.PayOut(NewKey(), m.Funded(5), 5, sandbox.MethodOK).Is(201).Field("provider_id")+"/reverse", 0)
	m.Pay(NewKey(), a, 1, sandbox.MethodDeclined).Is(402)
	m.Stop()
	const returns = `SELECT string_agg(concat(id, ' ', returned_at), ', ' ORDER BY id) FROM (
		SELECT id, returned_at FROM payments.payments UNION ALL SELECT id, returned_at FROM payments.refunds UNION ALL SELECT id, returned_at FROM payments.payouts) AS i`
	returned := Value[string](m.DB, returns)

	Must(t, migrator.Payments.DownTo(t.Context(), m.Owner(), 54))
	m.Exec("UPDATE payments.events SET data = data - 'succeeded_at' - 'returned_at'")
	Must(t, migrator.Payments.Up(t.Context(), m.Owner()))
	m.Grant()

	m.Instance = m.Start(m.provider.Use, m.provider.UseForPayouts)
	m.owes(a, 0, 50)
	m.owes(b, 0, 160)
	Equal(t, "the times of the returns", Value[string](m.DB, returns), returned)
	postedAt := m.Get("/v1/accounts/" + b + "/entries?type=payment").Field("data.0.created_at")
	m.Get("/v1/payments/"+paid.ID()).Has("succeeded_at", postedAt)
	m.Get("/v1/events?type=payment.succeeded").Has("data.0.data.succeeded_at", postedAt)
}

func TestRepaymentForOthersDoesNotDeadlockWithTheirTransfers(t *testing.T) {
	m := newMarket(t)
	if m.Deployed() {
		t.Skip("it reads one server's locks")
	}
	seller, _ := m.debtor(100)
	platform := m.Bank() // its id is the higher one, so a transfer between the two locks the seller first
	transfer, err := m.Admin.Begin(t.Context())
	Must(t, err)
	defer transfer.Rollback(t.Context()) //nolint:errcheck // it has usually ended
	const lock = "SELECT FROM payments.accounts WHERE id = $1 FOR NO KEY UPDATE NOWAIT"
	_, err = transfer.Exec(t.Context(), lock, id.Account.Parse(seller))
	Must(t, err)

	repaid := Later(func() error {
		_, err := m.Admin.Exec(t.Context(), `SELECT payments.post_transfers('acme', jsonb_build_array(jsonb_build_object(
			'from_account_id', $1::uuid, 'to_account_id', $2::uuid, 'amount', 4000, 'currency', 'IDR')))`, id.Account.Parse(platform), id.Account.Parse(shortfall))
		return err
	})
	m.AwaitWaiters(1)
	_, err = transfer.Exec(t.Context(), lock, id.Account.Parse(platform))
	Must(t, err)
	Must(t, transfer.Rollback(t.Context()))
	Must(t, repaid())
	m.owes(seller, 0, 60)
}
