package api_test

import (
	"fmt"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/sekali/sekali/db/ledger"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/dev/sandbox"
	"github.com/sekali/sekali/internal/id"
	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

func TestAllBalancesAndEntriesAgreeWithEachAccountsOwn(t *testing.T) {
	w := NewWorld(t)
	a := w.Start(w.StartSandbox(sandbox.Config{}).Use)
	bank, shop := a.Bank(), a.Account()
	for range 40 { // more than a page looks at first
		a.Account()
	}
	fees, times := a.Account(), []time.Time{time.Now()}
	for i := range 4 {
		a.Transfer(NewKey(), bank, shop, 10+i).Is(201)
		a.Refund(NewKey(), a.Pay(NewKey(), shop, 20, sandbox.MethodOK, Splits(Split(fees, 2))).Is(201).ID(), 10).Is(201)
		times = append(times, time.Now())
	}
	a.As(w.Tenant("other")).Funded(5)
	accounts := append(follow(a, "/v1/accounts?kind=system", "id"), follow(a, "/v1/accounts?kind=standard", "id")...)

	for i, at := range times {
		path := "/v1/balances?as_of=" + stamp(at)
		Equal(t, "the accounts", fmt.Sprint(follow(a, path, "account_id")), fmt.Sprint(accounts))
		total := 0.0
		for place, balance := range exported(t, a, path)["balance"] {
			amount, err := strconv.ParseFloat(balance, 64)
			Must(t, err)
			if total += amount; amount != 0 {
				a.Get("/v1/accounts/"+accounts[place]+"/balance?as_of="+stamp(at)).Has("balance", balance)
			}
			if accounts[place] == fees {
				Equal(t, "the fees", amount, float64(i))
			}
		}
		Equal(t, "the sum", total, 0)
	}

	for query, count := range map[string]int{
		"created_from=2020-01-01T00:00:00Z": 40, "created_before=" + stamp(times[0]): 0,
		"created_from=" + stamp(times[1]) + "&created_before=" + stamp(times[3]): 20,
	} {
		var want []string
		for _, account := range []string{accounts[0], fees, shop, bank} {
			want = append(want, follow(a, "/v1/accounts/"+account+"/entries?"+query, "id")...)
		}
		Equal(t, "entries", len(want), count)
		Equal(t, query, fmt.Sprint(follow(a, "/v1/entries?"+query, "id")), fmt.Sprint(want))
		Equal(t, query+", exported", fmt.Sprint(exported(t, a, "/v1/entries?"+query)["id"]), fmt.Sprint(want))
	}
	for query, field := range map[string]string{
		"balances": "as_of", "balances?as_of=2030-01-31": "as_of", "balances?as_of=2030-01-31T00:00:00Z&cursor=x": "cursor",
		"balances?as_of=2030-01-31T00:00:00Z&created_from=2030-01-01T00:00:00Z": "created_from", "entries?cursor=" + shop: "cursor",
	} {
		a.Get("/v1/" + query).Rejects(field)
	}
}

func TestExportHasEveryEntryHoweverTheyAreSpreadOverTheAccounts(t *testing.T) {
	w := NewWorld(t)
	a := w.Start()
	bank := a.Bank()
	var transfers []string
	for _, run := range []struct{ accounts, entries int }{{150, 1}, {1, 450}, {40, 10}} {
		for range run.accounts {
			transfers = append(transfers, slices.Repeat([]string{TransferBody(bank, a.Account(), 1)}, run.entries)...)
		}
	}
	a.Transact(NewKey(), transfers...).Is(201)
	between := stamp(time.Now())
	a.Transact(NewKey(), transfers[:200]...).Is(201)

	all := exported(t, a, "/v1/entries")
	var want []string
	for _, account := range exported(t, a, "/v1/accounts")["id"] {
		want = append(want, exported(t, a, "/v1/accounts/"+account+"/entries")["id"]...)
	}
	Equal(t, "entries", len(want), 2400)
	Equal(t, "they are the statements, in order", slices.Equal(all["id"], want), true)
	Equal(t, "the earlier ones", len(exported(t, a, "/v1/entries?created_before="+between)["id"]), 2000)
	Equal(t, "the later ones", len(exported(t, a, "/v1/entries?created_from="+between)["id"]), 400)
	for i, account := range all["account_id"] {
		Equal(t, "the bank is on one side", account == bank, all["other_account_id"][i] != bank)
	}
}

func TestEntryNamesItsAccountItsSourceAndTheOtherSide(t *testing.T) {
	w := NewWorld(t)
	a := w.Start(w.StartSandbox(sandbox.Config{}).Use)
	bank, shop, fees, clearing := a.Bank(), a.Account(), a.Account(), id.Account.Format(ledger.ClearingID("IDR"))
	a.Transfer(NewKey(), bank, shop, 10, `"reference":"top-up"`).Is(201)
	a.Pay(NewKey(), shop, 20, sandbox.MethodOK, Splits(Split(fees, 2)), `"reference":"sale"`).Is(201)
	a.Get("/v1/accounts/"+shop+"/entries").Lists("data", "reference", "sale", "top-up").Lists("data", "other_account_id", clearing, bank).Has("data.0.account_name", "Wallet")
	a.Get("/v1/entries").Has("data.0.account_name", "clearing").Has("data.0.reference", "sale").Has("data.0.other_account_id", "null").Has("data.5.other_account_id", shop)
}

func TestAllBalancesWaitForEntriesThatAreDatedButNotCommitted(t *testing.T) {
	w := NewWorld(t)
	a := w.Start()
	bank, shop := a.Bank(), a.Account()
	tx, err := w.PoolAs("run").Begin(t.Context())
	Must(t, err)
	defer tx.Rollback(t.Context()) //nolint:errcheck // it has committed unless the test failed
	err = ledger.New(tx, "acme").Transfer(t.Context(), &paydb.Transfer{FromAccountID: id.Account.Parse(bank), ToAccountID: id.Account.Parse(shop), Amount: 700, Currency: "IDR"})
	Must(t, err)
	path := "/v1/balances?as_of=" + stamp(time.Now())
	answer := Later(func() Response { return w.Retry(func() Response { return a.Get(path) }) })
	w.AwaitWaiters(1)
	Must(t, tx.Commit(t.Context()))
	answer().Lists("data", "balance", "7.00", "-7.00")
}
