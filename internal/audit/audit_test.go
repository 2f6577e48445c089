package audit_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/sekali/sekali/internal/dev/sandbox"

	"github.com/sekali/sekali/internal/audit"
	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { os.Exit(Main(m)) }

func TestEachKindOfDamageIsFoundAndNamed(t *testing.T) {
	for _, c := range []struct{ damage, row, problem string }{
		{"UPDATE payments.accounts SET balance = balance + 1 WHERE name = 'Wallet'", "wallet", "does not match its entries"},
		{"UPDATE payments.entries SET balance = balance + 1 WHERE amount > 0", "wallet", "does not follow"},
		{"UPDATE payments.entries SET created_at = created_at - interval '1 hour' WHERE number = 2", "wallet", "entry 2 is dated earlier"},
		{"DELETE FROM payments.entries WHERE source = 'transfer' AND amount < 0", "transfer", "not one balanced pair"},
		{"DELETE FROM payments.entries WHERE source = 'transfer'", "transfer", "lacks its debit"},
		{"UPDATE payments.transfers SET amount = amount + 1", "transfer", "lacks its debit"},
		{"DELETE FROM payments.transfers", "transfer", "does not exist"},
		{"UPDATE payments.orders SET status = 'open'", "order", "does not match its payments"},
		{"DELETE FROM payments.entries WHERE source = 'payment'", "payment", "succeeded, but lacks"},
		{"DELETE FROM payments.entries WHERE source = 'refund'", "refund", "succeeded, but lacks"},
		{"UPDATE payments.refunds SET status = 'failed'", "refund", "did not succeed"},
		{"UPDATE payments.payments SET amount_refunded = 0", "payment", "does not match its refunds"},
		{"UPDATE payments.accounts SET reserved = 1", "wallet", "holds other amounts"},
		{"UPDATE payments.order_items SET quantity = 2", "order", "does not match its items"},
	} {
		t.Run(c.damage, func(t *testing.T) {
			w := NewWorld(t)
			a := w.Start(w.StartSandbox(sandbox.Config{}).Use)
			rows := map[string]string{"wallet": a.Account(), "order": a.Order(5)}
			rows["transfer"] = a.Transfer(NewKey(), a.Bank(), rows["wallet"], 100).Is(201).ID()
			rows["payment"] = a.Pay(NewKey(), rows["wallet"], 5, sandbox.MethodOK, `"order_id":"`+rows["order"]+`"`).Is(201).ID()
			rows["refund"] = a.Refund(NewKey(), rows["payment"], 2).Is(201).ID()
			w.Audit()

			w.Damaged = true
			w.Exec(c.damage)
			findings, err := audit.Books(t.Context(), w.Admin)
			Must(t, err)
			if !slices.ContainsFunc(findings, func(f audit.Finding) bool {
				return strings.Contains(f.Row, rows[c.row]) && strings.Contains(f.Problem, c.problem)
			}) {
				t.Error("the findings are " + fmt.Sprint(findings))
			}
		})
	}
}
