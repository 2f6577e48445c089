package api_test

import (
	"strings"
	"testing"

	"github.com/sekali/sekali/db/ledger"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/audit"
	"github.com/sekali/sekali/internal/dev/sandbox"
	"github.com/sekali/sekali/internal/id"
	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

func TestATransactionThatBeganFirstAndPostsLastHasTheLaterTime(t *testing.T) {
	w := NewWorld(t)
	a := w.Start()
	bank, wallet := a.Bank(), a.Account()
	tx, err := w.PoolAs("run").Begin(t.Context())
	Must(t, err)
	defer func() { Must(t, tx.Rollback(t.Context())) }()

	a.Transfer(NewKey(), bank, wallet, 5).Is(201)
	Must(t, ledger.New(tx, "acme").Transfer(t.Context(), &paydb.Transfer{
		FromAccountID: id.Account.Parse(bank), ToAccountID: id.Account.Parse(wallet), Amount: 5, Currency: "IDR",
	}))
	var later bool
	Must(t, tx.QueryRow(t.Context(), `SELECT min(created_at) FILTER (WHERE number = 2) > max(created_at) FILTER (WHERE number = 1)
		FROM payments.entries`).Scan(&later))
	Equal(t, "the second entries are later", later, true)
}

func TestEntriesKeepTheirOrderWhenTheClockStepsBack(t *testing.T) {
	w := NewWorld(t)
	a := w.Start(w.StartSandbox(sandbox.Config{}).Use)
	bank, wallet := a.Bank(), a.Account()
	a.Transfer(NewKey(), bank, wallet, 5).Is(201)
	// Citus allows no arithmetic that depends on the time zone.
	w.Exec("UPDATE payments.entries SET created_at = timezone('UTC', timezone('UTC', created_at) + interval '1 hour')")
	w.Exec("UPDATE payments.accounts SET last_entry_at = timezone('UTC', timezone('UTC', last_entry_at) + interval '1 hour')")

	transfer := a.Transfer(NewKey(), bank, wallet, 5).Is(201).ID()
	a.Refund(NewKey(), a.Pay(NewKey(), wallet, 5, sandbox.MethodOK).Is(201).ID(), 5).Is(201)
	Equal(t, "entries at the earlier clock's time", w.Count("payments.entries WHERE created_at > now()"), 6)
	Equal(t, "the clearing account's, at today's", w.Count("payments.entries WHERE created_at < now()"), 2)
	page := NewClient(t, a.AdminURL, AdminToken).Get("/?q=" + transfer).Is(200)
	Equal(t, "the transfer's entries in the console", strings.Count(page.Body, " on acct_"), 2)

	w.Damaged = true
	findings, err := audit.Books(t.Context(), w.PoolAs("read"), audit.Scope{})
	Must(t, err)
	Equal(t, "the audit's findings, one for each account", len(findings), 2)
	for _, f := range findings {
		Equal(t, f.Problem, strings.Contains(f.Problem, "dated in the future"), true)
	}
}
