package schema_test

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5/pgconn"

	. "github.com/sekali/sekali/internal/testkit/pgtest"
	"github.com/sekali/sekali/schema"
)

func TestMain(m *testing.M) { os.Exit(Main(m)) }

// expand lets the cases write #1 for a UUID.
func expand(sql string) string {
	var pairs []string
	for _, digit := range strings.Split("123456789", "") {
		pairs = append(pairs, "#"+digit, "'00000000-0000-0000-0000-00000000000"+digit+"'")
	}
	return strings.NewReplacer(pairs...).Replace(sql)
}

const (
	transfer = "INSERT INTO payments.transfers (tenant_id, id, from_account_id, to_account_id, amount, currency, reference) VALUES "
	entry    = "INSERT INTO payments.entries (tenant_id, account_id, number, amount, balance, source, source_id) VALUES "
	hold     = "INSERT INTO payments.holds (tenant_id, id, from_account_id, to_account_id, amount, amount_captured, currency, status) VALUES "
	payment  = `INSERT INTO payments.payments (payment_method, key_hash, provider, provider_reference,
		tenant_id, id, key_sequence, account_id, order_id, amount, currency, status, reference) VALUES ('', '', '', '', `
	refund = `INSERT INTO payments.refunds (key_hash, provider, provider_reference,
		tenant_id, id, key_sequence, payment_id, amount, currency, reference) VALUES ('', '', '', `
	payout = `INSERT INTO payments.payouts (channel, account_number_last4, holder_name, key_hash, provider, provider_reference,
		tenant_id, id, key_sequence, account_id, amount, currency, account_number, status) VALUES ('', '', '', '', '', '', `
)

// books has accounts #1 and #2 in rupiah and #3 in dollars, order #4 with its payment #5 and that one's
// refund #6, and an unpaid order #7. Tenant b has account #8.
func books(t *testing.T) *DB {
	t.Parallel()
	db := New(t)
	db.Exec(expand(`
		INSERT INTO payments.tenants (tenant_id, salt) VALUES ('a', sha256('')), ('b', sha256(''));
		INSERT INTO payments.accounts (tenant_id, id, name, currency, allow_negative, balance, reference) VALUES
			('a', #1, '', 'IDR', false, 100, 'r'), ('a', #2, '', 'IDR', true, 0, NULL), ('a', #3, '', 'USD', false, 0, NULL), ('b', #8, '', 'IDR', false, 0, NULL);
		INSERT INTO payments.orders (tenant_id, id, currency, total, item_count, reference) VALUES ('a', #4, 'IDR', 100, 1, 'r'), ('a', #7, 'IDR', 100, 1, NULL);
		INSERT INTO payments.order_items VALUES ('a', #4, 1, 'sku', 1, 100);` +
		transfer + "('a', #1, #1, #2, 5, 'IDR', 'r');" + entry + "('a', #1, 1, 100, 100, 'payment', #5);" +
		payment + "'a', #5, 0, #1, #4, 100, 'IDR', 'succeeded', 'r');" + refund + "'a', #6, 0, #5, 10, 'IDR', 'r')"))
	return db
}

func refusal(err error) pgconn.PgError {
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok {
		return *pgErr
	}
	return pgconn.PgError{}
}

func TestEachMoneyRuleRefusesABadRow(t *testing.T) {
	db := books(t)
	for _, c := range [][2]string{
		{"accounts_are_not_overdrawn", "UPDATE payments.accounts SET balance = -1 WHERE id = #1"},
		{"accounts_are_not_overdrawn", "UPDATE payments.accounts SET reserved = 101 WHERE id = #1"},
		{"accounts_hold_no_negative_amount", "UPDATE payments.accounts SET reserved = -1 WHERE id = #1"},
		{"accounts_have_room_for_holds", "UPDATE payments.accounts SET incoming = 9223372036854775800 WHERE id = #1"},
		{"accounts_have_a_known_currency", "UPDATE payments.accounts SET currency = 'usd' WHERE id = #3"},
		{"accounts_use_a_reference_once", "UPDATE payments.accounts SET reference = 'r' WHERE id = #2"},
		{"transfers_leave_an_account_in_their_currency", transfer + "('a', #9, #3, #2, 5, 'IDR', NULL)"},
		{"transfers_reach_an_account_in_their_currency", transfer + "('a', #9, #1, #3, 5, 'IDR', NULL)"},
		{"transfers_reach_an_account_in_their_currency", transfer + "('a', #9, #1, #8, 5, 'IDR', NULL)"},
		{"transfers_join_two_accounts", transfer + "('a', #9, #1, #1, 5, 'IDR', NULL)"},
		{"transfers_have_a_valid_amount", transfer + "('a', #9, #1, #2, 0, 'IDR', NULL)"},
		{"transfers_have_a_valid_amount", transfer + "('a', #9, #1, #2, 1000000000000001, 'IDR', NULL)"},
		{"transfers_use_a_reference_once", transfer + "('a', #9, #1, #2, 5, 'IDR', 'r')"},
		{"entries_pkey", entry + "('a', #1, 1, 5, 5, 'transfer', #1)"},
		{"entries_move_money", entry + "('a', #1, 2, 0, 100, 'transfer', #1)"},
		{"transactions_have_transfers", "INSERT INTO payments.transactions (tenant_id, id, transfer_ids) VALUES ('a', #9, '{}')"},
		{"transactions_reverse_one_thing", "INSERT INTO payments.transactions VALUES ('a', #9, ARRAY[#1::uuid], #1, #2)"},
		{"holds_reach_an_account_in_their_currency", hold + "('a', #9, #1, #3, 5, 0, 'IDR', 'held')"},
		{"holds_capture_at_most_their_amount", hold + "('a', #9, #1, #2, 5, 6, 'IDR', 'captured')"},
		{"holds_move_money_when_captured", hold + "('a', #9, #1, #2, 5, 5, 'IDR', 'captured')"},
		{"orders_have_a_valid_total", "UPDATE payments.orders SET total = 0 WHERE id = #7"},
		{"orders_use_a_reference_once", "UPDATE payments.orders SET reference = 'r' WHERE id = #7"},
		{"order_items_have_a_quantity", "UPDATE payments.order_items SET quantity = 0"},
		{"order_additions_use_a_reference_once", "INSERT INTO payments.order_additions VALUES ('a', #4, 2, 1, 'r'), ('a', #4, 3, 1, 'r')"},
		{"payments_have_a_valid_amount", payment + "'a', #9, 1, #1, NULL, 0, 'IDR', 'processing', NULL)"},
		{"payments_credit_an_account_in_their_currency", payment + "'a', #9, 1, #3, NULL, 5, 'IDR', 'processing', NULL)"},
		{"payments_pay_an_order_once", payment + "'a', #9, 1, #1, #4, 100, 'IDR', 'processing', NULL)"},
		{"payments_are_for_the_orders_total", payment + "'a', #9, 1, #1, #7, 99, 'IDR', 'processing', NULL)"},
		{"payments_are_for_the_orders_total", "UPDATE payments.orders SET total = 101 WHERE id = #4"},
		{"payments_use_a_reference_once", payment + "'a', #9, 1, #1, NULL, 5, 'IDR', 'processing', 'r')"},
		{"payments_by_key", payment + "'a', #9, 0, #1, NULL, 5, 'IDR', 'processing', NULL)"},
		{"payments_are_polled_while_pending", "UPDATE payments.payments SET status = 'pending'"},
		{"payments_refund_at_most_their_amount", "UPDATE payments.payments SET amount_refunded = 60, amount_refunding = 41"},
		{"payments_refund_only_once_paid", "UPDATE payments.payments SET status = 'processing', amount_refunding = 1"},
		{"refunds_have_a_valid_amount", refund + "'a', #9, 1, #5, 0, 'IDR', NULL)"},
		{"refunds_return_a_payment_in_its_currency", refund + "'a', #9, 1, #5, 5, 'USD', NULL)"},
		{"refunds_use_a_reference_once", refund + "'a', #9, 1, #5, 5, 'IDR', 'r')"},
		{"refunds_by_key", refund + "'a', #9, 0, #5, 5, 'IDR', NULL)"},
		{"refunds_are_polled_while_pending", "UPDATE payments.refunds SET status = 'pending'"},
		{"payouts_have_a_valid_amount", payout + "'a', #9, 0, #1, 0, 'IDR', '123', 'processing')"},
		{"payouts_debit_an_account_in_their_currency", payout + "'a', #9, 0, #3, 5, 'IDR', '123', 'processing')"},
		{"payouts_keep_the_number_until_final", payout + "'a', #9, 0, #1, 5, 'IDR', '123', 'failed')"},
		{"payouts_keep_the_number_until_final", payout + "'a', #9, 0, #1, 5, 'IDR', '', 'processing')"},
		{"payouts_are_polled_while_pending", payout + "'a', #9, 0, #1, 5, 'IDR', '123', 'pending')"},
	} {
		_, err := db.Admin.Exec(t.Context(), expand(c[1]))
		Equal(t, c[1], refusal(err).ConstraintName, c[0])
	}
	// A payment that failed holds neither its order nor its reference.
	db.Exec(expand(payment + "'a', #9, 1, #1, #4, 99, 'IDR', 'failed', 'r');" + payment + "'a', #8, 2, #1, #4, 99, 'IDR', 'failed', 'r')"))
}

func TestRolesCannotChangeTheLedgerOrReadWhatTheyNeedNot(t *testing.T) {
	db := books(t)
	if db.Role("run") == db.URL {
		t.Skip("DATABASE_URL's user cannot create roles")
	}
	forbidden := map[string][]string{
		"run": {
			"UPDATE payments.entries SET amount = 1", "DELETE FROM payments.entries", "TRUNCATE payments.entries",
			"UPDATE payments.transfers SET amount = 1", "DELETE FROM payments.transfers",
			"UPDATE payments.payments SET amount = 1", "DELETE FROM payments.payments", "DELETE FROM payments.refunds",
			"DELETE FROM payments.events", "UPDATE payments.events SET position = 1", "UPDATE payments.webhook_endpoints SET operator_url = url",
			"UPDATE payments.accounts SET allow_negative = true", "DELETE FROM payments.accounts",
			"INSERT INTO payments.api_keys VALUES (sha256(''), 'a')", "DROP TABLE payments.entries", "CREATE TABLE payments.other ()",
		},
		"read": {
			"UPDATE payments.accounts SET balance = 0", "DELETE FROM idempotency.keys", "SELECT FROM payments.api_keys",
			"SELECT salt FROM payments.tenants", "SELECT webhook_secret FROM payments.tenants", "SELECT payment_method FROM payments.payments",
			"SELECT body FROM idempotency.keys", "SELECT secret FROM payments.webhook_endpoints", "SELECT url FROM payments.webhook_endpoints",
			"SELECT account_number FROM payments.payouts", "SELECT fingerprint FROM idempotency.keys",
		},
	}
	for role, statements := range forbidden {
		pool := db.Open(db.Role(role), 1)
		for _, sql := range statements {
			_, err := pool.Exec(context.Background(), sql)
			Equal(t, role+": "+sql, refusal(err).Code, pgerrcode.InsufficientPrivilege)
		}
	}
}

const ourTables = `(SELECT c.oid FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
	WHERE n.nspname IN ('idempotency', 'payments') AND c.relkind = 'r')`

// Citus is not packaged for CI, so this checks what it would need.
func TestSchemaCanBeShardedByTenant(t *testing.T) {
	t.Parallel()
	db := New(t)
	const ourTables = "(SELECT oid FROM " + ourTables + " t WHERE oid <> 'payments.currencies'::regclass)" // every node has a copy of it
	const tenant = "(SELECT attnum FROM pg_attribute WHERE attname = 'tenant_id' AND attrelid = "
	for rule, breakers := range map[string]string{
		"tenant_id is text in every table": `SELECT oid::regclass::text FROM ` + ourTables + ` t WHERE NOT EXISTS (
			SELECT FROM pg_attribute WHERE attrelid = t.oid AND attname = 'tenant_id' AND atttypid = 'text'::regtype AND attnotnull
			AND attcollation = (SELECT oid FROM pg_collation WHERE collname = 'C'))`,
		"it leads every unique index": `SELECT indexrelid::regclass::text FROM pg_index WHERE indisunique AND indrelid IN ` + ourTables +
			` AND indkey[0] <> ` + tenant + `indrelid) AND indrelid <> 'payments.api_keys'::regclass`,
		"it leads every foreign key": `SELECT conname::text FROM pg_constraint WHERE contype = 'f' AND conrelid IN ` + ourTables +
			` AND confrelid <> 'payments.currencies'::regclass AND (conkey[1] <> ` + tenant + `conrelid) OR confkey[1] <> ` + tenant + `confrelid))`,
		"there are no triggers": `SELECT tgname::text FROM pg_trigger WHERE NOT tgisinternal AND tgrelid IN ` + ourTables,
	} {
		Equal(t, rule, Value[string](db, "SELECT coalesce(string_agg(name, ', '), '') FROM ("+breakers+") AS breakers (name)"), "")
	}
	for _, table := range Value[[]string](db, "SELECT array_agg(oid::regclass::text) FROM "+ourTables+" t") {
		Equal(t, table+" is distributed", strings.Contains(schema.Distribute, "'"+table+"'"), table != "payments.api_keys")
	}
}

func TestSchemaIsExplainedAndValidated(t *testing.T) {
	t.Parallel()
	db := New(t)
	for what, names := range map[string]string{
		"tables with no comment":    "SELECT oid::regclass::text FROM " + ourTables + " t WHERE obj_description(oid, 'pg_class') IS NULL",
		"functions with no comment": "SELECT proname::text FROM pg_proc WHERE pronamespace::regnamespace::text IN ('idempotency', 'payments') AND obj_description(oid, 'pg_proc') IS NULL",
		"indexes with no comment": `SELECT indexrelid::regclass::text FROM pg_index WHERE NOT indisprimary AND indrelid IN ` + ourTables + ` AND obj_description(indexrelid, 'pg_class') IS NULL
			AND NOT EXISTS (SELECT FROM pg_constraint WHERE conindid = indexrelid AND contype = 'u' AND obj_description(oid, 'pg_constraint') IS NOT NULL)`,
		"constraints that are not valid": "SELECT conname::text FROM pg_constraint WHERE NOT convalidated AND conrelid IN " + ourTables,
	} {
		Equal(t, what, Value[string](db, "SELECT coalesce(string_agg(name, ', '), '') FROM ("+names+") AS found (name)"), "")
	}
}
