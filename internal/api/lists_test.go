package api_test

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/sekali/sekali/db/ledger"
	"github.com/sekali/sekali/db/migrator"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/database"
	"github.com/sekali/sekali/internal/dev/sandbox"
	"github.com/sekali/sekali/internal/id"
	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

// follow returns one field of every row of a list, which it reads in small pages.
func follow(a *Instance, path, field string) (values []string) {
	for cursor := ""; cursor != "null"; {
		page := a.Get(path + "&limit=3&cursor=" + cursor).Is(200)
		if values, cursor = append(values, page.Column("data", field)...), page.Field("next_cursor"); page.Status != 200 {
			break
		}
	}
	return values
}

func stamp(t time.Time) string { return url.QueryEscape(t.Format(time.RFC3339Nano)) }

func TestFiltersSelectAloneAndTogether(t *testing.T) {
	w := NewWorld(t)
	a := w.Start(w.StartSandbox(sandbox.Config{}).Use)
	other := a.As(w.Tenant("other"))
	bank, shop, fees := a.Bank(), a.Account(), a.Account()
	lone := a.Transfer(NewKey(), bank, shop, 50, `"reference":"r"`).ID()
	transaction := a.Transact(NewKey(), TransferBody(bank, shop, 5), TransferBody(shop, fees, 1)).Is(201)
	in, out := transaction.Field("transfers.0.id"), transaction.Field("transfers.1.id")
	held, voided := a.PlaceHold(NewKey(), shop, fees, 1).ID(), a.Void(NewKey(), a.PlaceHold(NewKey(), bank, shop, 1).ID()).ID()
	captured := a.Capture(NewKey(), a.PlaceHold(NewKey(), bank, fees, 1).ID()).Is(200)
	open, order := a.Order(7), a.Order(10)
	declined := a.Pay(NewKey(), shop, 10, sandbox.MethodDeclined, `"order_id":"`+order+`"`, `"reference":"r"`).Is(402).Field("payment_id")
	paid := a.Pay(NewKey(), shop, 10, sandbox.MethodOK, `"order_id":"`+order+`"`, `"reference":"r"`).Is(201).ID()
	fee := a.Pay(NewKey(), fees, 3, sandbox.MethodOK).Is(201).ID()
	refund, feeRefund := a.Refund(NewKey(), paid, 1).Is(201).ID(), a.Refund(NewKey(), fee, 1).Is(201).ID()

	for query, want := range map[string][]string{
		"transfers?account_id=" + shop:                                         {out, in, lone},
		"transfers?transaction_id=" + transaction.ID():                         {out, in},
		"transfers?transaction_id=" + transaction.ID() + "&account_id=" + fees: {out},
		"transfers?reference=r&account_id=" + shop:                             {lone},
		"transfers?reference=r&account_id=" + fees:                             nil,
		"transfers?reference=r&transaction_id=" + transaction.ID():             nil,
		"transfers?account_id=acct_unknown&created_from=2020-01-01T00:00:00Z":  nil,
		"holds?status=held":                                                      {held},
		"holds?account_id=" + shop:                                               {voided, held},
		"holds?status=voided&account_id=" + shop:                                 {voided},
		"holds?transaction_id=" + captured.Field("transaction_id"):               {captured.ID()},
		"orders?status=open":                                                     {open},
		"orders?status=paid":                                                     {order},
		"payments?status=succeeded":                                              {fee, paid},
		"payments?account_id=" + shop:                                            {paid, declined},
		"payments?order_id=" + order:                                             {paid, declined},
		"payments?order_id=" + order + "&account_id=" + fees:                     nil,
		"payments?reference=r&order_id=" + open:                                  nil,
		"payments?reference=r&status=failed&created_before=2100-01-01T00:00:00Z": {declined},
		"refunds?payment_id=" + paid:                                             {refund},
		"refunds?status=succeeded":                                               {feeRefund, refund},
		"refunds?status=failed&payment_id=" + paid:                               nil,
		"accounts?kind=standard":                                                 {fees, shop, bank},
	} {
		Equal(t, query, fmt.Sprint(follow(a, "/v1/"+query, "id")), fmt.Sprint(want))
		other.Get("/v1/"+query).Is(200).Has("data", "[]")
	}
	for query, want := range map[string][]string{
		"type=payment.succeeded":             {fee, paid},
		"type=payment.succeeded&reference=r": {paid},
		"type=transfer.created&reference=r":  {lone},
		"type=transfer.created&created_before=" + a.Get("/v1/events?type=hold.created").Field("data.2.created_at"): {out, in, lone},
	} {
		Equal(t, query, fmt.Sprint(follow(a, "/v1/events?"+query, "data.id")), fmt.Sprint(want))
	}
	for query, want := range map[string][]string{
		"type=transfer":                                 {out, in, lone},
		"type=refund":                                   {refund},
		"payment_id=" + paid:                            {paid},
		"payment_id=" + fee:                             nil,
		"payment_id=" + paid + "&type=transfer":         nil,
		"transaction_id=" + transaction.ID():            {out, in},
		"transaction_id=txn_unknown":                    nil,
		"transaction_id=txn_unknown&payment_id=" + paid: nil,
	} {
		Equal(t, query, fmt.Sprint(follow(a, "/v1/accounts/"+shop+"/entries?"+query, "source_id")), fmt.Sprint(want))
	}

	for query, field := range map[string]string{
		"events?type=payment.paid":                                                     "type",
		"payments?status=paid":                                                         "status",
		"payments?account_id=" + order:                                                 "account_id",
		"payments?order_id=":                                                           "order_id",
		"transfers?status=failed":                                                      "status",
		"transfers?created_from=2030-01-31":                                            "created_from",
		"transfers?created_before=2030-01-31T10:00:00":                                 "created_before",
		"transfers?account_id=" + fees + "&cursor=" + lone:                             "cursor",
		"accounts/" + shop + "/balance":                                                "as_of",
		"accounts/" + shop + "/balance?as_of=2030-01-31":                               "as_of",
		"orders?created_from=2030-01-02T00:00:00Z&created_before=2030-01-01T00:00:00Z": "created_before",
	} {
		a.Get("/v1/" + query).Rejects(field)
	}
}

// fillEveryList makes seven rows, or more, for each list.
func fillEveryList(a *Instance, bank, shop string) {
	for range 7 {
		a.Reverse(NewKey(), a.Transact(NewKey(), TransferBody(bank, shop, 1)).ID()).Is(201)
		a.PlaceHold(NewKey(), bank, a.Account(), 1).Is(201)
		a.Refund(NewKey(), a.Pay(NewKey(), shop, 2, sandbox.MethodOK, `"order_id":"`+a.Order(2)+`"`).ID(), 1).Is(201)
	}
}

// Each row of the last release's is given a time that is a little, or a lot, before or after the time in its id.
func TestRangeOfTimesFindsStoredRowsWhateverTheirIDsSay(t *testing.T) {
	t.Parallel()
	w := WorldOn(t, Fresh(t))
	w.Damaged = true // the times are false
	a := w.Start(w.StartSandbox(sandbox.Config{}).Use)
	bank, shop := a.Bank(), a.Account()
	fillEveryList(a, bank, shop)
	a.Stop()

	Must(t, migrator.Payments.DownTo(t.Context(), w.Owner(), 54))
	for _, table := range []string{"accounts", "transfers", "transactions", "holds", "orders", "payments", "refunds", "events"} {
		w.Exec(fmt.Sprintf(`UPDATE payments.%s t SET created_at = timezone('UTC', timezone('UTC', t.created_at) + (ARRAY[0, 0.9, -0.9, 1.1, -1.1, 3600, -3600])[n %% 7 + 1] * interval '1 second')
			FROM (SELECT id, row_number() OVER (ORDER BY id) AS n FROM payments.%[1]s WHERE tenant_id = 'acme') numbered WHERE t.tenant_id = 'acme' AND t.id = numbered.id`, table))
	}
	// The shop's later entries were posted long after their transfers' ids were made.
	w.Exec("UPDATE payments.entries SET created_at = timezone('UTC', timezone('UTC', created_at) + interval '1 minute') WHERE tenant_id = 'acme' AND account_id = $1 AND number > 14", id.Account.Parse(shop))
	w.Exec("UPDATE payments.accounts SET last_entry_at = NULL WHERE tenant_id = 'acme'") // as the first release left it
	Must(t, database.Migrate(t.Context(), w.Owner()))
	w.Grant()
	checkRangesOfTimes(t, w.Start(), shop)
}

// A caller of the ledger chooses ids and times that have nothing to do with each other, or with the clock.
func TestRangeOfTimesFindsNewRowsWhateverTheirIDsSay(t *testing.T) {
	w := NewWorld(t)
	w.Damaged = true // the times are false
	a := w.Start(w.StartSandbox(sandbox.Config{}).Use)
	bank, shop := a.Bank(), a.Account()
	fillEveryList(a, bank, shop)

	books, from, to := ledger.New(w.PoolAs("run"), "acme"), id.Account.Parse(bank), id.Account.Parse(shop)
	for i := range 24 {
		at := time.Now().Add(time.Duration(i-12) * time.Hour)
		chosen := func() uuid.UUID { return []uuid.UUID{id.New(), uuid.New(), id.FirstAt(at)}[i%3] }
		_, err := books.CreateAccount(t.Context(), paydb.CreateAccountParams{ID: chosen(), Currency: "IDR"})
		Must(t, err)
		Must(t, books.Post(t.Context(), &paydb.Transaction{ID: chosen(), CreatedAt: at}, []*paydb.Transfer{
			{ID: chosen(), CreatedAt: at, FromAccountID: from, ToAccountID: to, Amount: 1, Currency: "IDR"},
		}))
		Must(t, books.PlaceHold(t.Context(), &paydb.Hold{ID: chosen(), CreatedAt: at, FromAccountID: from, ToAccountID: to, Amount: 1, Currency: "IDR"}))
	}
	// The clock has been an hour ahead, and the order's next event must not come before its last.
	order := a.Order(1)
	w.Exec("UPDATE payments.events SET created_at = $2 WHERE tenant_id = 'acme' AND resource_id = $1", id.Order.Parse(order), time.Now().Add(time.Hour))
	a.Delete("/v1/orders/" + order).Is(200)
	checkRangesOfTimes(t, a, shop, "events?type=order.cancelled&")
}

// Its times are years before its ids, and it has more rows than one query for skewed ids returns.
func TestImportedHistoryIsListedByItsOwnTimes(t *testing.T) {
	w := NewWorld(t)
	a := w.Start()
	bank, shop := a.Bank(), a.Account()
	start, transfers := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC), make([]*paydb.Transfer, 2300)
	for i := range transfers {
		transfers[i] = &paydb.Transfer{
			CreatedAt: start.Add(time.Duration(i) * time.Minute), FromAccountID: id.Account.Parse(bank), ToAccountID: id.Account.Parse(shop), Amount: 1, Currency: "IDR",
		}
	}
	transfers[0].Reference = new("first")
	_, err := ledger.New(w.PoolAs("run"), "acme").TransferEach(t.Context(), transfers)
	Must(t, err)
	a.Transfer(NewKey(), bank, shop, 1).Is(201)

	for _, filter := range []string{"", "&account_id=" + shop} {
		for _, minutes := range []int{7, 2200} {
			path := "/v1/transfers?created_before=" + stamp(start.Add(time.Duration(minutes)*time.Minute)) + filter
			Equal(t, path, strings.Count(a.Send(accepting(a.Client, path, "text/csv")).Is(200).Body, "\ntr_"), minutes)
		}
	}
	a.Get("/v1/transfers?reference=first&created_before=2021-01-01T00:00:00Z").Lists("data", "id", id.Transfer.Format(transfers[0].ID))
}

// checkRangesOfTimes asks each list for the ranges that start or end at each of its rows.
func checkRangesOfTimes(t *testing.T, a *Instance, shop string, more ...string) {
	for _, path := range append(more,
		"accounts?", "accounts?kind=system&", "transfers?", "transfers?account_id="+shop+"&", "transactions?", "reversals?", "holds?status=held&",
		"orders?", "payments?account_id="+shop+"&", "refunds?", "events?type=payment.succeeded&", "accounts/"+shop+"/entries?",
	) {
		all := a.Get("/v1/" + path + "limit=200").Is(200)
		ids, times := all.Column("data", "id"), all.Column("data", "created_at")
		check := func(query string, matches func(at string) bool) {
			var want []string
			for i, at := range times {
				if matches(at) {
					want = append(want, ids[i])
				}
			}
			a.Get("/v1/"+path+"limit=200&"+query).Is(200).Lists("data", "id", want...)
		}
		for _, edge := range times {
			at, _ := time.Parse(time.RFC3339, edge)
			check("created_from="+edge, func(at string) bool { return at >= edge })
			check("created_before="+strings.ReplaceAll(stamp(at.In(time.FixedZone("", 7*3600))), "%2B", "+"), func(at string) bool { return at < edge })
			check("created_from="+stamp(at.Add(-1))+"&created_before="+stamp(at.Add(1)), func(at string) bool { return at == edge })
		}
		Equal(t, path+" has rows, and pages", len(ids) > 0 && slices.Equal(follow(a, "/v1/"+path+"created_from=2020-01-01T00:00:00Z", "id"), ids), true)
	}
}

func TestBalanceAsOfIncludesEveryEntryUpToThen(t *testing.T) {
	w := NewWorld(t)
	a := w.Start()
	bank, shop := a.Bank(), a.Account()
	balance := func(at time.Time) Response {
		return a.Get("/v1/accounts/" + shop + "/balance?as_of=" + stamp(at)).Is(200)
	}
	balance(time.Now()).Has("balance", "0.00").Has("currency", "IDR").Has("account_id", shop)
	for range 6 {
		a.Transact(NewKey(), TransferBody(bank, shop, 3), TransferBody(shop, bank, 1)).Is(201) // its entries have one time
	}
	for i, text := range a.Get("/v1/accounts/"+shop+"/entries").Column("data", "created_at") {
		at, _ := time.Parse(time.RFC3339, text)
		balance(at).Has("balance", fmt.Sprintf("%d.00", 12-i/2*2)).Has("as_of", text)
		balance(at.Add(-1)).Has("balance", fmt.Sprintf("%d.00", 10-i/2*2))
	}
	a.As(w.Tenant("other")).Get("/v1/accounts/"+shop+"/balance?as_of="+stamp(time.Now())).Fails(404, "NOT_FOUND")
}

func TestBalanceAsOfWaitsForEntriesThatAreDatedButNotCommitted(t *testing.T) {
	w := NewWorld(t)
	a := w.Start()
	bank, shop := a.Bank(), a.Account()
	earlier := Value[time.Time](w.DB, "SELECT clock_timestamp()")
	a.Transfer(NewKey(), bank, shop, 1).Is(201)

	tx, err := w.PoolAs("run").Begin(t.Context())
	Must(t, err)
	defer tx.Rollback(t.Context()) //nolint:errcheck // it has committed, unless the test has failed
	Must(t, ledger.New(tx, "acme").Transfer(t.Context(), &paydb.Transfer{
		FromAccountID: id.Account.Parse(bank), ToAccountID: id.Account.Parse(shop), Amount: 500, Currency: "IDR",
	}))
	path := "/v1/accounts/" + shop + "/balance?as_of="
	a.Get(path+stamp(earlier)).Is(200).Has("balance", "0.00") // this is final already, and does not wait

	now := Value[time.Time](w.DB, "SELECT clock_timestamp()")
	answer := Later(func() Response { return a.Get(path + stamp(now)) })
	w.AwaitWaiters(1)
	Must(t, tx.Commit(t.Context()))
	answer().Is(200).Has("balance", "6.00")
}
