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
	return shopOn(t, New(t))
}

func shopOn(t *testing.T, db *DB) *shop {
	if db.Role("run") == db.URL {
		t.Skip("DATABASE_URL's user cannot create roles")
	}
	db.Exec("INSERT INTO payments.tenants (tenant_id, salt) VALUES ('a', sha256('')), ('b', sha256(''))")
	s := &shop{DB: db, t: t, run: db.Borrow(1), ids: map[string]uuid.UUID{"clearing": ledger.ClearingID("IDR")}}
	s.q = paydb.New(s.run)
	endpoint := endpointParams()
	s.must(s.q.CreateWebhookEndpoint(t.Context(), endpoint))
	s.ids["endpoint"] = endpoint.ID
	for _, a := range [][3]string{{"bank", "a", "IDR"}, {"wallet", "a", "IDR"}, {"fees", "a", "IDR"}, {"dollars", "a", "USD"}, {"foreign", "b", "IDR"}} {
		account, err := ledger.New(s.run, a[1]).CreateAccount(t.Context(), paydb.CreateAccountParams{Currency: a[2], AllowNegative: a[0] == "bank"})
		Must(t, err)
		s.ids[a[0]] = account.ID
	}
	s.ids["transfer"], s.ids["reversed"], s.ids["transaction"] = s.transfer(), s.transfer(), id.New()
	s.must(s.q.PostReversal(t.Context(), paydb.PostReversalParams{TenantID: "a", ID: s.ids["transaction"], TransferID: new(s.ids["reversed"])}))
	s.ids["hold"], s.ids["order"], s.ids["unsettled"], s.ids["payment"] = s.hold(nil), s.order(), s.payment(), s.settle(s.payment())
	s.ids["refund"] = id.New()
	s.must(s.q.CreateRefunds(t.Context(), s.refundParams(s.ids["refund"], s.ids["payment"])))
	s.ids["payout"] = id.New()
	s.must(s.q.CreatePayouts(t.Context(), s.payoutParams(s.ids["payout"])))
	s.ids["event"] = Value[uuid.UUID](db, "SELECT event_id FROM payments.deliveries LIMIT 1")
	return s
}

func endpointParams() paydb.CreateWebhookEndpointParams {
	return paydb.CreateWebhookEndpointParams{TenantID: "a", ID: id.New(), URL: "unused", EventTypes: []string{"*"}, Secret: "s"}
}

func (s *shop) must(refusal string, err error) {
	s.t.Helper()
	Must(s.t, err)
	Equal(s.t, "the refusal", refusal, "")
}

func (s *shop) roleName(role string) string {
	return s.PoolAs(role).Config().ConnConfig.User
}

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

// intent returns a list of one new intent, which has some members and those that every kind has.
func intent(u uuid.UUID, members string, args ...any) string {
	return fmt.Sprintf(`[{"id":%[1]q,"key_hash":%[1]q,"key_sequence":0,"provider":"sandbox","provider_reference":%[1]q,"digest":"",%[2]s}]`, u, fmt.Sprintf(members, args...))
}

func (s *shop) paymentParams(u uuid.UUID) paydb.CreatePaymentsParams {
	return paydb.CreatePaymentsParams{TenantID: "a", Requests: intent(u,
		`"account_id":%q,"order_id":%q,"amount":100,"currency":"IDR","payment_method":"","split_account_ids":[%q],"split_amounts":[30]`,
		s.ids["wallet"], s.order(), s.ids["fees"])}
}

func (s *shop) payment() uuid.UUID {
	u := id.New()
	s.must(s.q.CreatePayments(s.t.Context(), s.paymentParams(u)))
	return u
}

func (s *shop) refundParams(u, payment uuid.UUID) paydb.CreateRefundsParams {
	return paydb.CreateRefundsParams{TenantID: "a", Requests: intent(u, `"payment_id":%q,"amount":10,"split_account_ids":[%q],"split_amounts":[5]`, payment, s.ids["fees"])}
}

func (s *shop) payoutParams(u uuid.UUID) paydb.CreatePayoutsParams {
	return paydb.CreatePayoutsParams{TenantID: "a", Requests: intent(u,
		`"account_id":%q,"amount":10,"currency":"IDR","channel":"ID_BCA","account_number":"1234567890","holder_name":""`, s.ids["bank"])}
}

func (s *shop) settleParams(u uuid.UUID) paydb.SettleIntentsParams {
	source := Value[string](s.DB, "SELECT source::text FROM payments.intents WHERE id = $1", u)
	return paydb.SettleIntentsParams{TenantID: "a", Settlements: fmt.Sprintf(`[{"source":%q,"id":%q,"status":"succeeded","reason":"","message":"","provider_id":""}]`, source, u)}
}

func (s *shop) settle(u uuid.UUID) uuid.UUID {
	Must(s.t, s.q.SettleIntents(s.t.Context(), s.settleParams(u)))
	return u
}

func (s *shop) audit() {
	s.t.Helper()
	if findings, err := audit.Books(s.t.Context(), s.PoolAs("read"), audit.Scope{}); err != nil || len(findings) > 0 {
		s.t.Errorf("audit: %v %v", err, findings)
	}
}

// windUp audits the books, and then checks that no money is stuck in them: everything that is open can
// end, and a payment can still be taken in each currency.
func (s *shop) windUp() {
	s.t.Helper()
	s.audit()
	s.must(s.q.CreatePayments(s.t.Context(), paydb.CreatePaymentsParams{TenantID: "a", Requests: intent(id.New(),
		`"account_id":%q,"amount":100,"currency":"USD","payment_method":"","split_account_ids":[],"split_amounts":[]`, s.ids["dollars"])}))
	for _, intent := range Value[[]uuid.UUID](s.DB, "SELECT array_agg(id) FROM payments.intents WHERE status NOT IN ('succeeded', 'failed')") {
		s.settle(intent)
	}
	holds := Value[[]uuid.UUID](s.DB, "SELECT array_agg(id) FROM payments.holds WHERE status = 'held'")
	Must(s.t, s.q.ExpireHolds(s.t.Context(), paydb.ExpireHoldsParams{TenantID: "a", Ids: holds}))
	for _, hold := range holds {
		_, err := s.q.EndHolds(s.t.Context(), paydb.EndHoldsParams{TenantID: "a", Endings: fmt.Sprintf(`[{"id":%q,"capture":false}]`, hold)})
		Must(s.t, err)
	}
	Equal(s.t, "accounts with money still set aside", s.Count("payments.accounts WHERE reserved <> 0 OR incoming <> 0"), 0)
	s.audit()
}
