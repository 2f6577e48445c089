package schema_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sekali/sekali/db/ledger"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/audit"
	"github.com/sekali/sekali/internal/id"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

// shop is the books of tenant a, with a row of every kind, as sekali_run has written them.
// The account "foreign" is tenant b's.
type shop struct {
	*DB
	t   *testing.T
	run *pgxpool.Pool
	q   *paydb.Queries
	ids map[string]uuid.UUID
}

func newShop(t *testing.T) *shop {
	t.Parallel()
	db := New(t)
	if db.Role("run") == db.URL {
		t.Skip("DATABASE_URL's user cannot create roles")
	}
	db.Exec("INSERT INTO payments.tenants (tenant_id, salt) VALUES ('a', sha256('')), ('b', sha256(''))")
	s := &shop{DB: db, t: t, run: db.Open(db.Role("run"), 1), ids: map[string]uuid.UUID{"clearing": ledger.ClearingID("IDR")}}
	s.q = paydb.New(s.run)
	for _, a := range [][3]string{{"bank", "a", "IDR"}, {"wallet", "a", "IDR"}, {"fees", "a", "IDR"}, {"dollars", "a", "USD"}, {"foreign", "b", "IDR"}} {
		account, err := ledger.New(s.run, a[1]).CreateAccount(t.Context(), paydb.CreateAccountParams{Currency: a[2], AllowNegative: a[0] == "bank"})
		Must(t, err)
		s.ids[a[0]] = account.ID
	}
	s.ids["transfer"], s.ids["reversed"], s.ids["transaction"] = s.transfer(), s.transfer(), id.New()
	s.must(s.q.PostReversal(t.Context(), paydb.PostReversalParams{TenantID: "a", ID: s.ids["transaction"], TransferID: new(s.ids["reversed"])}))
	s.ids["hold"], s.ids["order"], s.ids["unsettled"], s.ids["payment"] = s.hold(nil), s.order(), s.payment(), s.settle(s.payment())
	refund := s.refundParams(s.ids["payment"])
	s.must(s.q.CreateRefund(t.Context(), refund))
	s.ids["refund"], s.ids["event"] = refund.ID, Value[uuid.UUID](db, "SELECT id FROM payments.events LIMIT 1")
	return s
}

func (s *shop) must(refusal string, err error) {
	s.t.Helper()
	Must(s.t, ledger.Check(refusal, err))
}

func (s *shop) roleName(role string) string {
	return s.Open(s.Role(role), 1).Config().ConnConfig.User
}

func (s *shop) fees() []uuid.UUID { return []uuid.UUID{s.ids["fees"]} }

func (s *shop) leg(legID uuid.UUID) string {
	return fmt.Sprintf(`{"id":%q,"from_account_id":%q,"to_account_id":%q,"amount":100,"currency":"IDR"}`, legID, s.ids["bank"], s.ids["wallet"])
}

func (s *shop) transfer() uuid.UUID {
	t := paydb.Transfer{FromAccountID: s.ids["bank"], ToAccountID: s.ids["wallet"], Amount: 100, Currency: "IDR"}
	Must(s.t, ledger.New(s.run, "a").Transfer(s.t.Context(), &t))
	return t.ID
}

func (s *shop) hold(expiresAt *time.Time) uuid.UUID {
	h := paydb.Hold{FromAccountID: s.ids["bank"], ToAccountID: s.ids["wallet"], Amount: 100, Currency: "IDR", ExpiresAt: expiresAt}
	Must(s.t, ledger.New(s.run, "a").PlaceHold(s.t.Context(), &h))
	return h.ID
}

const items = `[{"sku":"tea","quantity":1,"unit_price":60},{"sku":"cup","quantity":2,"unit_price":20}]`

func orderParams() paydb.CreateOrderParams {
	return paydb.CreateOrderParams{TenantID: "a", ID: id.New(), Currency: "IDR", Items: items}
}

func (s *shop) order() uuid.UUID {
	params := orderParams()
	s.must(s.q.CreateOrder(s.t.Context(), params))
	return params.ID
}

func (s *shop) paymentParams() paydb.CreatePaymentParams {
	u := id.New()
	return paydb.CreatePaymentParams{
		TenantID: "a", ID: u, AccountID: s.ids["wallet"], OrderID: new(s.order()), Amount: 100, Currency: "IDR",
		SplitAccountIds: s.fees(), SplitAmounts: []int64{30}, KeyHash: u[:], Provider: "sandbox", ProviderReference: u.String(),
	}
}

func (s *shop) payment() uuid.UUID {
	params := s.paymentParams()
	s.must(s.q.CreatePayment(s.t.Context(), params))
	return params.ID
}

func (s *shop) refundParams(payment uuid.UUID) paydb.CreateRefundParams {
	u := id.New()
	return paydb.CreateRefundParams{
		TenantID: "a", ID: u, PaymentID: payment, Amount: new(int64(10)),
		SplitAccountIds: s.fees(), SplitAmounts: []int64{5}, KeyHash: u[:], Provider: "sandbox", ProviderReference: u.String(),
	}
}

func (s *shop) settle(intent uuid.UUID) uuid.UUID {
	Must(s.t, s.q.SettleIntent(s.t.Context(), paydb.SettleIntentParams{TenantID: "a", ID: intent, Status: paydb.StatusSucceeded}))
	return intent
}

func (s *shop) audit() {
	s.t.Helper()
	if findings, err := audit.Books(s.t.Context(), s.Open(s.Role("read"), 1), audit.Scope{}); err != nil || len(findings) > 0 {
		s.t.Errorf("audit: %v %v", err, findings)
	}
}

// windUp audits the books, and then checks that no money is stuck in them: everything that is open can
// end, and a payment can still be taken in each currency.
func (s *shop) windUp() {
	s.t.Helper()
	s.audit()
	dollars := s.paymentParams()
	dollars.AccountID, dollars.Currency, dollars.OrderID, dollars.SplitAccountIds, dollars.SplitAmounts = s.ids["dollars"], "USD", nil, nil, nil
	s.must(s.q.CreatePayment(s.t.Context(), dollars))
	for _, intent := range Value[[]uuid.UUID](s.DB, "SELECT array_agg(id) FROM payments.intents WHERE status NOT IN ('succeeded', 'failed')") {
		s.settle(intent)
	}
	holds := Value[[]uuid.UUID](s.DB, "SELECT array_agg(id) FROM payments.holds WHERE status = 'held'")
	Must(s.t, s.q.ExpireHolds(s.t.Context(), paydb.ExpireHoldsParams{TenantID: "a", Ids: holds}))
	for _, hold := range holds {
		_, err := s.q.EndHold(s.t.Context(), paydb.EndHoldParams{TenantID: "a", ID: hold})
		Must(s.t, err)
	}
	Equal(s.t, "accounts with money still set aside", s.Count("payments.accounts WHERE reserved <> 0 OR incoming <> 0"), 0)
	s.audit()
}
