package schema_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/jackc/pgerrcode"

	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

// rejects checks that a call fails with an error that names the cause.
func (s *shop) rejects(cause, call string, args ...any) {
	s.t.Helper()
	_, err := s.run.Exec(s.t.Context(), "SELECT payments."+call+" FROM payments.tenants WHERE tenant_id = 'a'", args...)
	if got := refusal(err); got.Code != pgerrcode.InvalidParameterValue || !strings.Contains(got.Message, cause) {
		s.t.Errorf("%s: got the error %v, want one that names %s", call, err, cause)
	}
}

func TestFunctionsRefuseAMemberThatTheyDoNotKnow(t *testing.T) {
	s := newShop(t)
	transfers := "[" + s.leg(id.New()) + "," + s.leg(id.New()) + "]"
	calls := map[string]string{
		"post_transfers(tenant_id, $1)":                         transfers,
		"post_transaction(tenant_id, $1)":                       transfers,
		"place_holds(tenant_id, $1)":                            transfers,
		"end_holds(tenant_id, $1)":                              fmt.Sprintf(`[{"id":%q,"capture":true}]`, s.ids["hold"]),
		"create_order(tenant_id, gen_random_uuid(), 'IDR', $1)": items,
		"create_payments(tenant_id, $1)":                        s.paymentParams(id.New()).Requests,
		"create_refunds(tenant_id, $1)":                         s.refundParams(id.New(), s.ids["payment"]).Requests,
		"create_payouts(tenant_id, $1)":                         s.payoutParams(id.New()).Requests,
		"settle_intents(tenant_id, $1)":                         s.settleParams(s.ids["unsettled"]).Settlements,
	}
	calls[fmt.Sprintf("add_order_items(tenant_id, '%s', $1, NULL)", s.ids["order"])] = items
	events := s.Count("payments.events")
	for call, valid := range calls {
		for _, member := range []string{"referance", "transaction_id"} { // a misspelling, and a column that no caller sets
			s.rejects(member, call, fmt.Sprintf(`%s,%q:null}]`, strings.TrimSuffix(valid, "}]"), member))
		}
		s.rejects("JSON array of objects", call, `["text"]`)
		s.rejects("JSON array of objects", call, `{}`)
		s.rejects("JSON array of objects", call, nil)
	}
	Equal(t, "events", s.Count("payments.events"), events)
}

func TestFunctionsRefuseACurrencyThatTheyDoNotKnow(t *testing.T) {
	s := newShop(t)
	for _, currency := range []string{"usd", "ABC"} {
		s.rejects(currency, "create_account(tenant_id, gen_random_uuid(), 'Wallet', $1, false)", currency)
		s.rejects(currency, "create_order(tenant_id, gen_random_uuid(), $1, '"+items+"')", currency)
		Equal(t, "accounts and orders", s.Count("payments.accounts WHERE currency = $1", currency)+s.Count("payments.orders WHERE currency = $1", currency), 0)
	}
}

func TestFunctionsWorkWhenEveryTableGainsAColumn(t *testing.T) {
	t.Parallel()
	db := Fresh(t)
	for _, table := range Value[[]string](db, "SELECT array_agg(oid::regclass::text) FROM "+ourTables+" t") {
		db.Exec("ALTER TABLE " + table + " ADD note text")
	}
	s := shopOn(t, db)
	for _, name := range []string{"AddOrderItems", "ExpireHolds", "EndHolds", "PostAdjustment", "RecordProviderRefund", "PostTransaction"} {
		method, _ := reflect.TypeFor[*paydb.Queries]().MethodByName(name)
		Must(t, s.try(record(method, validCalls[name](s))))
	}
	s.windUp()
}
