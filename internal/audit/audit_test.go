package audit_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sekali/sekali/internal/dev/sandbox"

	"github.com/sekali/sekali/internal/audit"
	"github.com/sekali/sekali/internal/id"
	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { os.Exit(Main(m)) }

// shop has a row of every kind, by a name that the tests use.
func shop(t *testing.T) (*World, *Instance, map[string]string) {
	w := NewWorld(t)
	a := w.Start(w.StartSandbox(sandbox.Config{}).Use)
	bank, wallet, fees := a.Bank(), a.Account(), a.Account()
	rows := map[string]string{"bank": bank, "wallet": wallet, "fees": fees, "order": a.Order(50)}
	splits := fmt.Sprintf(`"splits":[{"account_id":%q,"amount":"10"}]`, fees)
	post := func(path, body string) Response { return a.Post(path, NewKey(), body) }

	rows["transfer"] = a.Transfer(NewKey(), bank, wallet, 100).Is(201).ID()
	rows["payment"] = a.Pay(NewKey(), wallet, 50, sandbox.MethodOK, `"order_id":"`+rows["order"]+`"`, splits).Is(201).ID()
	rows["refund"] = a.Refund(NewKey(), rows["payment"], 20).Is(201).ID()
	rows["transaction"] = post("/v1/transactions", `{"transfers":[`+TransferBody(bank, wallet, 7)+","+TransferBody(wallet, fees, 3)+"]}").Is(201).ID()
	rows["reversal"] = post("/v1/reversals", `{"transaction_id":"`+rows["transaction"]+`"}`).Is(201).ID()
	rows["open hold"] = post("/v1/holds", TransferBody(wallet, fees, 11)).Is(201).ID()
	rows["hold"] = post("/v1/holds", TransferBody(bank, wallet, 40)).Is(201).ID()
	post("/v1/holds/"+rows["hold"]+"/capture", Object(`"amount":"30"`, splits)).Is(200)
	a.Pay(NewKey(), wallet, 60, sandbox.MethodPending, splits)
	w.Audit()
	return w, a, rows
}

func finds(findings []audit.Finding, row, problem string) bool {
	return slices.ContainsFunc(findings, func(f audit.Finding) bool {
		return strings.Contains(f.Row, row) && strings.Contains(f.Problem, problem)
	})
}

func TestEachKindOfDamageIsFoundAndNamed(t *testing.T) {
	const first = "(SELECT transfer_ids[1] FROM payments.transactions ORDER BY id LIMIT 1)"
	for _, c := range []struct{ damage, row, problem string }{
		{"UPDATE payments.accounts SET balance = balance + 1 WHERE name = 'Wallet'", "wallet", "does not match its entries"},
		{"UPDATE payments.entries SET balance = balance + 1 WHERE amount > 0", "wallet", "does not follow"},
		{"UPDATE payments.entries SET created_at = timezone('UTC', timezone('UTC', created_at) - interval '30 seconds') WHERE number = 2", "wallet", "entry 2 is dated earlier"},
		{"DELETE FROM payments.entries WHERE source = 'transfer' AND amount < 0", "transfer", "not in balanced pairs"},
		{"DELETE FROM payments.entries WHERE source = 'transfer'", "transfer", "lacks its debit"},
		{"UPDATE payments.accounts SET frozen = true, frozen_changed_after = 0 WHERE name = 'Wallet'", "wallet", "while it was frozen"},
		{"UPDATE payments.refunds r SET liable_amount = 1, liable_account_id = coalesce(split_account_ids[1])", "refund", "entries do not match"}, // Citus crashes without coalesce
		{"UPDATE payments.transfers SET amount = amount + 1", "transfer", "lacks its debit"},
		{"DELETE FROM payments.transfers", "transfer", "does not exist"},
		{"UPDATE payments.orders SET status = 'open'", "order", "does not match its payments"},
		{"DELETE FROM payments.entries WHERE source = 'payment'", "payment", "entries do not match"},
		{"DELETE FROM payments.entries WHERE source = 'refund'", "refund", "entries do not match"},
		{"UPDATE payments.refunds SET status = 'failed'", "refund", "did not succeed"},
		{"UPDATE payments.payments SET amount_refunded = 0", "payment", "does not match its refunds"},
		{"UPDATE payments.accounts SET reserved = 1", "wallet", "other amounts"},
		{"UPDATE payments.order_items SET quantity = 2", "order", "does not match its items"},
		{"DELETE FROM payments.transfers WHERE id = " + first, "transaction", "lists a transfer"},
		{"UPDATE payments.transfers SET transaction_id = NULL", "transaction", "lists a transfer"},
		{"UPDATE payments.transactions SET transfer_ids = transfer_ids || transfer_ids", "transaction", "lists a transfer"},
		{"UPDATE payments.transactions SET transfer_ids = ARRAY[transfer_ids[1]]", "transaction", "does not list"},
		{"UPDATE payments.transfers SET amount = amount + 1 WHERE id = " + first, "reversal", "does not mirror"},
		{"UPDATE payments.transactions SET transfer_ids = ARRAY[transfer_ids[2], transfer_ids[1]] WHERE is_reversal", "reversal", "does not mirror"},
		{"UPDATE payments.reversed_transfers r SET reversal_id = h.transaction_id FROM payments.holds h WHERE h.tenant_id = r.tenant_id AND h.status = 'captured'", "reversal", "only reversal"},
		{"UPDATE payments.holds SET amount_captured = 1 WHERE status = 'captured'", "hold", "captured amount"},
		{"UPDATE payments.holds SET from_account_id = to_account_id WHERE status = 'captured'", "hold", "captured amount"},
		{"UPDATE payments.holds SET status = 'voided' WHERE status = 'held'", "wallet", "other amounts"},
		{"UPDATE payments.holds SET status = 'voided' WHERE status = 'held'", "fees", "other amounts"},
		{"UPDATE payments.payments SET split_amounts = '{1}' WHERE status = 'pending'", "fees", "other amounts"},
		{"UPDATE payments.payments SET split_amounts = '{999}'", "payment", "entries do not match"},
		{"UPDATE payments.refunds SET split_amounts = '{1}'", "refund", "entries do not match"},
		{"UPDATE payments.refunds SET split_amounts = '{1001}'", "payment", "takes back more"},
		{"UPDATE payments.refunds SET succeeded_at = NULL", "refund", "does not match its status"},
		{"UPDATE payments.payments SET created_at = '2200-01-01'", "payment", "dated in the future"},
	} {
		t.Run(c.damage, func(t *testing.T) {
			start := time.Now().Add(-time.Minute)
			w, _, rows := shop(t)
			w.Damaged = true
			w.Exec(c.damage)
			for _, scope := range []audit.Scope{{}, {Tenant: "acme", Since: start}} {
				findings, err := audit.Books(t.Context(), w.PoolAs("read"), scope)
				Must(t, err)
				if !finds(findings, rows[c.row], c.problem) {
					t.Errorf("in %v the findings are %v", scope, findings)
				}
			}
		})
	}
}

func TestTenantsOnlyRowIsChecked(t *testing.T) {
	w := NewWorld(t)
	w.Damaged = true
	cases := []struct{ tenant, insert, problem string }{
		{"account", "accounts (tenant_id, id, name, currency, allow_negative, balance) VALUES ($1, $2, '', 'IDR', true, 1)", "does not match its entries"},
		{"entry", "entries (tenant_id, account_id, number, amount, balance, source, source_id) VALUES ($1, $2, 1, 1, 1, 'payment', $2)", "did not succeed"},
		{"transaction", "transactions (tenant_id, id, transfer_ids) VALUES ($1, $2, ARRAY[$2::uuid])", "lists a transfer"},
		{"order", "orders (tenant_id, id, currency, total, item_count) VALUES ($1, $2, 'IDR', 1, 1)", "does not match its items"},
	}
	for _, c := range cases {
		w.Tenant(c.tenant)
		w.Exec("INSERT INTO payments."+c.insert, c.tenant, id.New())
	}
	findings, err := audit.Books(t.Context(), w.PoolAs("read"), audit.Scope{})
	Must(t, err)
	for _, c := range cases {
		if !slices.ContainsFunc(findings, func(f audit.Finding) bool { return f.Tenant == c.tenant && strings.Contains(f.Problem, c.problem) }) {
			t.Errorf("a lone %s is not among the findings %v", c.tenant, findings)
		}
	}
}

func TestEventThatIsMissingFromAFeedIsFound(t *testing.T) {
	w := NewWorld(t)
	a := w.Start()
	a.Funded(1)
	a.Get("/v1/feed").Is(200)
	w.Audit()
	w.Damaged = true
	w.Exec("DELETE FROM payments.events WHERE position = 2")
	findings, err := audit.Books(t.Context(), w.PoolAs("read"), audit.Scope{})
	Must(t, err)
	Equal(t, "found", finds(findings, "the feed", "each position up to 3"), true)
}

func TestEachKindOfDamageToAnAdjustmentIsFound(t *testing.T) {
	w := NewWorld(t)
	a := w.Start(w.StartSandbox(sandbox.Config{}).Use)
	seller, fees := a.Account(), a.Account()
	payment := id.Payment.Parse(a.Pay(NewKey(), seller, 100, sandbox.MethodOK, Splits(Split(fees, 10))).ID())
	a.Transfer(NewKey(), seller, fees, 80).Is(201)
	for _, call := range []string{
		"post_adjustment('acme', $1, 'dispute', 'dp', 5000)", "post_adjustment('acme', $1, 'dispute_won', 'dp', 1000)",
		"record_provider_refund('acme', $1, 're', 2000)", "post_adjustment('acme', $1, 'refund_failed', 're', 0)",
	} {
		w.Exec("SELECT payments."+call, payment)
	}
	w.Audit()
	a.Stop()
	w.Damaged = true
	restore := w.Backup()
	for _, c := range []struct{ damage, row, problem string }{
		{"DELETE FROM payments.entries WHERE source = 'adjustment'", "adj_", "entries do not match"},
		{"DELETE FROM payments.adjustments WHERE kind = 'dispute_won'", "adj_", "does not exist"},
		{"UPDATE payments.adjustments SET shortfall_amounts = '{1}' WHERE kind = 'dispute'", "adj_", "entries do not match"},
		{"UPDATE payments.refunds SET shortfall_amounts = '{1}'", "re_", "entries do not match"},
		{"UPDATE payments.adjustments SET provider_id = 'other' WHERE kind = 'dispute'", "adj_", "that it adjusts"},
		{"UPDATE payments.adjustments SET amount = 5001 WHERE kind = 'dispute_won'", "adj_", "that it adjusts"},
		{"UPDATE payments.adjustments SET amount = 1999 WHERE kind = 'refund_failed'", "adj_", "that it adjusts"},
		{"UPDATE payments.refunds SET returned_at = NULL", "adj_", "that it adjusts"},
		{"UPDATE payments.accounts SET owed = 0", "shortfall", "what the accounts owe"},
		{"UPDATE payments.payments SET amount_adjusted = 0", "pay_", "refunds and adjustments"},
		{"UPDATE payments.payments SET amount_refunded = 2000", "pay_", "refunds and adjustments"},
		{"UPDATE payments.refunds SET made_at_provider = false", "pay_", "refunds and adjustments"},
	} {
		w.Exec(c.damage)
		findings, err := audit.Books(t.Context(), w.PoolAs("read"), audit.Scope{})
		if Must(t, err); !finds(findings, c.row, c.problem) {
			t.Errorf("after %s the findings are %v", c.damage, findings)
		}
		restore()
	}
}

func TestScopeLeavesOutOtherTenantsAndWhatHasNotChanged(t *testing.T) {
	w, a, rows := shop(t)
	w.Tenant("other")
	idle := a.Transfer(NewKey(), a.Bank(), a.Account(), 9).Is(201).ID()
	since := time.Now().Add(time.Millisecond) // ids have milliseconds
	Eventually(t, "the window to begin", func() bool { return time.Since(since) > time.Millisecond })
	a.Post("/v1/holds/"+rows["open hold"]+"/capture", NewKey(), "{}").Is(200)
	a.Refund(NewKey(), rows["payment"], 1).Is(201)
	books := func(scope audit.Scope) []audit.Finding {
		findings, err := audit.Books(t.Context(), w.PoolAs("read"), scope)
		Must(t, err)
		return findings
	}
	Equal(t, "findings in a window of sound books", len(books(audit.Scope{Since: since})), 0)

	w.Damaged = true
	w.Exec(`UPDATE payments.transfers SET amount = 1 WHERE amount = 900; UPDATE payments.holds SET amount_captured = 1 WHERE status = 'captured';
		UPDATE payments.payments SET amount_refunded = 0; UPDATE payments.accounts SET balance = balance + 1`)
	recent := books(audit.Scope{Since: since})
	Equal(t, "the whole audit finds the old transfer", finds(books(audit.Scope{}), idle, "lacks"), true)
	Equal(t, "the window has the old transfer", finds(recent, idle, ""), false)
	Equal(t, "it has an idle account", finds(recent, rows["bank"], ""), false)
	Equal(t, "it has an account that moved", finds(recent, rows["wallet"], "does not match its entries"), true)
	Equal(t, "it has the old hold that was captured in it", finds(recent, rows["open hold"], "captured amount"), true)
	Equal(t, "it has the old payment that was refunded in it", finds(recent, rows["payment"], "its refunds"), true)
	Equal(t, "another tenant's findings", len(books(audit.Scope{Tenant: "other"})), 0)
}

func TestCostFollowsTheWindow(t *testing.T) {
	t.Parallel()
	w := WorldOn(t, Fresh(t))
	if w.Deployed() {
		t.Skip("it reads one server's statistics")
	}
	a := w.Start()
	from, to := id.Account.Parse(a.Bank()), id.Account.Parse(a.Account())
	a.Stop()
	post := func(transactions int) {
		w.Exec(`SELECT payments.post_transaction('acme', (
			SELECT jsonb_agg(jsonb_build_object('from_account_id', $1::uuid, 'to_account_id', $2::uuid, 'amount', n + leg, 'currency', 'IDR')) FROM generate_series(1, 100) AS leg
		)) FROM generate_series(1, $3) AS n`, from, to, transactions)
	}
	post(198)
	since := time.Now()
	post(2)
	w.Exec("ANALYZE")

	rowsRead := func(scope audit.Scope) int {
		pool := w.Open(w.Role("read"), 1)
		count := func() (rows int) {
			_, err := pool.Exec(t.Context(), "SELECT pg_stat_force_next_flush()")
			Must(t, err)
			Must(t, pool.QueryRow(t.Context(), `SELECT sum(pg_stat_get_tuples_returned(oid)) FROM pg_class WHERE relnamespace = 'payments'::regnamespace`).Scan(&rows))
			return rows
		}
		before := count()
		findings, err := audit.Books(t.Context(), pool, scope)
		Must(t, err)
		Equal(t, "findings", len(findings), 0)
		return count() - before
	}
	all, recent := rowsRead(audit.Scope{}), rowsRead(audit.Scope{Since: since})
	if t.Logf("read %d rows for all, and %d for the last 1%%", all, recent); recent > all/20 {
		t.Error("the window costs too much")
	}
}
