package api_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/sekali/sekali/internal/id"
	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

func TestTransferRefusalsAreStoredAndMoveNothing(t *testing.T) {
	a := NewWorld(t).Start()
	from, to := a.Funded(100), a.Account()
	dollars := a.Post("/v1/accounts", NewKey(), `{"name":"A","currency":"USD"}`).ID()
	for _, c := range []struct {
		body   string
		status int
		code   string
	}{
		{TransferBody(from, id.Account.Format(id.New()), 1), 404, "NOT_FOUND"},
		{TransferBody("acct_nonsense", to, 1), 404, "NOT_FOUND"},
		{TransferBody(from, to, 101), 422, "INSUFFICIENT_FUNDS"},
		{TransferBody(from, dollars, 1), 422, "CURRENCY_MISMATCH"},
		{strings.Replace(TransferBody(from, to, 1), "IDR", "USD", 1), 422, "CURRENCY_MISMATCH"},
	} {
		key := NewKey()
		first := a.Post("/v1/transfers", key, c.body).Fails(c.status, c.code).IsFirst()
		a.Post("/v1/transfers", key, c.body).Replays(first)
	}
	a.HasBalance(from, 100)
	a.HasBalance(to, 0)
}

func TestBalanceCannotOverflow(t *testing.T) {
	w := NewWorld(t)
	a := w.Start()
	poor, rich, bank := a.Bank(), a.Account(), a.Bank()
	// Getting here through the API takes 9,224 of the largest transfers.
	const plant = "UPDATE payments.accounts SET balance = balance + $2 WHERE tenant_id = 'acme' AND id = $1"
	for account, by := range map[string]int64{rich: math.MaxInt64 - 100, poor: 100 - math.MaxInt64} {
		w.Exec(plant, id.Account.Parse(account), by)
		defer w.Exec(plant, id.Account.Parse(account), -by)
	}
	a.Transfer(NewKey(), bank, rich, 2).Fails(422, "BALANCE_OVERFLOW").IsFirst()
	a.Transfer(NewKey(), poor, bank, 2).Fails(422, "BALANCE_OVERFLOW").IsFirst()
	a.PlaceHold(NewKey(), bank, rich, 2).Fails(422, "BALANCE_OVERFLOW")
	a.Transact(NewKey(), TransferBody(bank, rich, 2), TransferBody(rich, bank, 2)).Fails(422, "BALANCE_OVERFLOW").Has("index", "0")
	a.HasBalance(bank, 0)
}

func TestConcurrentSpendingNeverOverdraws(t *testing.T) {
	w := NewWorld(t)
	instances := []*Instance{w.Start(), w.Start()}
	from, to := instances[0].Funded(1000), instances[0].Account()
	statuses := Statuses(Together(60, func(i int) Response { return instances[i%2].Transfer(NewKey(), from, to, 30) }))
	Equal(t, "statuses", fmt.Sprint(statuses), "map[201:33 422:27]")
	instances[0].HasBalance(from, 10)
}

func TestOppositeTransfersDoNotDeadlock(t *testing.T) {
	w := NewWorld(t)
	instances := []*Instance{w.Start(), w.Start()}
	accounts := []string{instances[0].Bank(), instances[0].Bank()}
	statuses := Statuses(Together(100, func(i int) Response { return instances[i%2].Transfer(NewKey(), accounts[i%2], accounts[1-i%2], 7) }))
	Equal(t, "successes", statuses[201], 100)
	instances[0].HasBalance(accounts[0], 0)
}

func TestReferenceStopsOneIntentUnderManyKeys(t *testing.T) {
	w := NewWorld(t)
	instances := []*Instance{w.Start(), w.Start()}
	var transfers, transactions []string // between different accounts, so that no row lock orders them
	for range 2 {
		transactions = append(transactions, TransactionBody([]string{TransferBody(instances[0].Bank(), instances[0].Account(), 1)}, `"reference":"r"`))
		transfers = append(transfers, TransferBody(instances[0].Bank(), instances[0].Account(), 1, `"reference":"r"`))
	}
	for path, bodies := range map[string][]string{
		"/v1/transfers":    transfers,
		"/v1/holds":        transfers,
		"/v1/transactions": transactions,
		"/v1/accounts":     {`{"name":"A","currency":"IDR","reference":"r"}`},
		"/v1/orders":       {`{"currency":"IDR","items":[{"sku":"A","quantity":1,"unit_price":5}],"reference":"r"}`},
	} {
		answers := Together(20, func(i int) Response { return instances[i%2].Post(path, NewKey(), bodies[i%len(bodies)]) })
		Equal(t, path+" created", Statuses(answers)[201], 1)
		holder := instances[0].Get(path+"?reference=r").Has("data.1", "").Field("data.0.id")
		for _, r := range answers {
			if r.Status != 201 {
				r.Fails(422, "DUPLICATE_REFERENCE").Has("existing_id", holder).IsFirst()
			}
		}
		instances[0].Get(path+"?reference=other").Has("data", "[]")
	}
}

func TestStatementShowsEachEntryWithTheBalanceAfterIt(t *testing.T) {
	a := NewWorld(t).Start()
	bank, wallet := a.Bank(), a.Account()
	a.Transfer(NewKey(), bank, wallet, 100)
	a.Transfer(NewKey(), bank, wallet, 50)
	last := a.Transfer(NewKey(), wallet, bank, 30)

	path := "/v1/accounts/" + wallet + "/entries?limit=2"
	page := a.Get(path).Has("data.0.source_type", "transfer").Has("data.0.source_id", last.ID())
	Equal(t, "first page", fmt.Sprint(page.Column("data", "amount"), page.Column("data", "balance")), "[-30.00 50.00] [120.00 150.00]")
	a.Get(path+"&cursor="+page.Field("next_cursor")).Has("data.0.balance", "100.00").Has("data.1", "").Has("next_cursor", "null")
	a.Get("/v1/accounts/"+bank+"/entries?cursor="+page.Field("next_cursor")).Fails(400, "INVALID_REQUEST")
}

func TestListsPageThroughEverythingNewestFirst(t *testing.T) {
	a := NewWorld(t).Start()
	made := map[string][]string{"/v1/accounts": {a.Bank()}}
	for range 5 {
		account := a.Account()
		made["/v1/accounts"] = append(made["/v1/accounts"], account)
		made["/v1/transfers"] = append(made["/v1/transfers"], a.Transfer(NewKey(), made["/v1/accounts"][0], account, 1).ID())
		made["/v1/orders"] = append(made["/v1/orders"], a.Order(1))
		made["/v1/holds"] = append(made["/v1/holds"], a.PlaceHold(NewKey(), made["/v1/accounts"][0], account, 1).ID())
		sale := a.Transact(NewKey(), TransferBody(account, made["/v1/accounts"][0], 1))
		reversal := a.Reverse(NewKey(), sale.ID())
		made["/v1/transfers"] = append(made["/v1/transfers"], sale.Field("transfers.0.id"), reversal.Field("transfers.0.id"))
		made["/v1/transactions"] = append(made["/v1/transactions"], sale.ID(), reversal.ID())
		made["/v1/reversals"] = append(made["/v1/reversals"], reversal.ID())
	}
	for path, want := range made {
		var got []string
		for cursor := ""; cursor != "null" && !t.Failed(); {
			page := a.Get(path + "?limit=2&cursor=" + cursor).Is(200)
			got, cursor = append(got, page.Column("data", "id")...), page.Field("next_cursor")
		}
		slices.Reverse(got)
		Equal(t, path, fmt.Sprint(got), fmt.Sprint(want))

		for _, query := range []string{"limit=0", "limit=201", "limit=x", "cursor=x", "ref=r", "reference=%00", "reference=%ff", "reference=%zz", "%ff=1"} {
			a.Get(path+"?"+query).Fails(400, "INVALID_REQUEST")
		}
	}
}

func TestAmountsKeepTheirCurrencysDigits(t *testing.T) {
	a := NewWorld(t).Start()
	for _, c := range []struct{ currency, sent, shown string }{
		{"IDR", `"125000"`, "125000.00"}, {"USD", `19.9`, "19.90"}, {"JPY", `5e2`, "500"}, {"KWD", `"1.234"`, "1.234"}, {"USD", `9999999999999.99`, "9999999999999.99"},
	} {
		open := func() string {
			return a.Post("/v1/accounts", NewKey(), `{"name":"A","allow_negative":true,"currency":"`+c.currency+`"}`).ID()
		}
		from := open()
		a.Post("/v1/transfers", NewKey(), fmt.Sprintf(`{"from_account_id":%q,"to_account_id":%q,"amount":%s,"currency":%q}`, from, open(), c.sent, c.currency)).Has("amount", c.shown)
		a.Get("/v1/accounts/"+from).Has("balance", "-"+c.shown)
	}
}

func TestHeldAccountDelaysOnlyTheTransfersThatNeedIt(t *testing.T) {
	w := NewWorld(t)
	a := w.Start()
	bank, free, held := a.Bank(), a.Account(), a.Account() // the bank sorts first, so a waiter would hold it

	release := holdAccount(w, held)
	waiting := Later(func() []Response {
		return Together(10, func(i int) Response {
			return w.Retry(func() Response { return a.Transfer(fmt.Sprint(i), bank, held, 1) })
		})
	})
	w.AwaitWaiters(1)
	Equal(t, "successes meanwhile", Statuses(Together(30, func(int) Response { return a.Transfer(NewKey(), bank, free, 1) }))[201], 30)
	a.HasBalance(held, 0)
	release()
	Equal(t, "successes afterwards", Statuses(waiting())[201], 10)
}

func TestAccountThatWasHeldIsNotKeptByTransfersToOneThatStillIs(t *testing.T) {
	w := NewWorld(t)
	a := w.Start()
	bank, free, held := a.Bank(), a.Account(), a.Account()
	releaseBank, release := holdAccount(w, bank), holdAccount(w, held)
	waiting := Later(func() []Response {
		return Together(10, func(i int) Response {
			return w.Retry(func() Response { return a.Transfer(fmt.Sprint(i), bank, held, 1) })
		})
	})
	others := Later(func() []Response {
		return Together(10, func(int) Response { return a.Transfer(NewKey(), bank, free, 1) })
	})
	w.AwaitWaiters(1)
	releaseBank()
	Equal(t, "successes of those that waited for the bank", Statuses(others())[201], 10)
	for range 20 {
		a.Transfer(NewKey(), bank, free, 1).Is(201)
	}
	a.HasBalance(held, 0)
	release()
	Equal(t, "successes afterwards", Statuses(waiting())[201], 10)
}
