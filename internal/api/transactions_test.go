package api_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/sekali/sekali/db/ledger"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

// race lets winner do its work, sees loser wait for it, and only then commits the winner.
func race(t *testing.T, w *World, winner func(ledger.Ledger) error, loser func() Response) Response {
	t.Helper()
	var answer func() Response
	Must(t, pgx.BeginFunc(t.Context(), w.PoolAs("run"), func(tx pgx.Tx) error {
		Must(t, winner(ledger.New(tx, "acme")))
		answer = Later(func() Response { return w.Retry(loser) })
		w.AwaitWaiters(1)
		return nil
	}))
	return answer()
}

func dollarAccount(c Client) string {
	return c.Post("/v1/accounts", NewKey(), `{"name":"A","currency":"USD","allow_negative":true}`).Is(201).ID()
}

func inDollars(body string) string { return strings.Replace(body, "IDR", "USD", 1) }

func TestTransactionAppliesItsTransfersInOrder(t *testing.T) {
	a := NewWorld(t).Start()
	buyer, seller, fees, left, right := a.Funded(100), a.Account(), a.Account(), dollarAccount(a.Client), dollarAccount(a.Client)
	sale, fee := TransferBody(buyer, seller, 100, `"reference":"sale"`), TransferBody(seller, fees, 10, `"metadata":{"for":"fee"}`)
	a.Transact(NewKey(), fee, sale).Fails(422, "INSUFFICIENT_FUNDS").Has("index", "0") // though the end result would do

	body := TransactionBody([]string{sale, fee, inDollars(TransferBody(left, right, 7))}, `"reference":"r","metadata":{"cart":"17"}`)
	first := a.Post("/v1/transactions", "K", body).Is(201).IsFirst().Has("metadata.cart", "17").Has("reverses", "null").
		Lists("transfers", "amount", "100.00", "10.00", "7.00").Lists("transfers", "currency", "IDR", "IDR", "USD")
	a.Post("/v1/transactions", "K", body).Replays(first)
	Equal(t, "the transaction", a.Get(first.Header.Get("Location")).Body, first.Body)
	for i, transfer := range first.Column("transfers", "id") {
		Equal(t, "its transfer", a.Get("/v1/transfers/"+transfer).Has("transaction_id", first.ID()).Body, first.Field(fmt.Sprint("transfers.", i))+"\n")
	}
	a.Get("/v1/accounts/"+seller+"/entries").Lists("data", "balance", "90.00", "100.00")
	a.HasBalance(fees, 10)
	a.HasBalance(right, 7)
}

func TestRefusedTransactionNamesItsTransferAndPostsNothing(t *testing.T) {
	w := NewWorld(t)
	a := w.Start()
	from, to, foreign := a.Funded(100), a.Account(), a.As(w.Tenant("other")).Bank()
	a.Transfer(NewKey(), a.Bank(), a.Account(), 1, `"reference":"used"`).Is(201)
	for _, c := range []struct {
		transfer    string
		status      int
		code, field string
	}{
		{TransferBody(from, to, 41), 422, "INSUFFICIENT_FUNDS", "amount"},
		{TransferBody(from, dollarAccount(a.Client), 1), 422, "CURRENCY_MISMATCH", "currency"},
		{TransferBody(from, to, 1, `"reference":"used"`), 422, "DUPLICATE_REFERENCE", "reference"},
		{TransferBody(foreign, to, 1), 404, "NOT_FOUND", "from_account_id"},
		{TransferBody(from, "nonsense", 1), 404, "NOT_FOUND", "to_account_id"},
		{TransferBody("some", "nonsense", 1), 404, "NOT_FOUND", "from_account_id"},
	} {
		key, transfers := NewKey(), []string{TransferBody(from, to, 60, `"reference":"fresh"`), c.transfer, TransferBody(to, from, 1)}
		first := a.Transact(key, transfers...).Fails(c.status, c.code).Has("index", "1").Blames("transfers[1]." + c.field).IsFirst()
		a.Transact(key, transfers...).Replays(first)
	}
	a.HasFunds(from, 100, 100)
	a.Get("/v1/transactions").Has("data", "[]")
	a.Get("/v1/transfers?reference=fresh").Has("data", "[]")
}

func TestTransfersReferenceMatchesOnlyIfTheWholeTransactionWasPosted(t *testing.T) {
	a := NewWorld(t).Start()
	bank, seller, fees := a.Bank(), a.Account(), a.Account()
	alone, sale, fee := TransferBody(bank, seller, 1, `"reference":"alone"`), TransferBody(bank, seller, 90, `"reference":"sale"`), TransferBody(bank, fees, 10)
	a.Post("/v1/transfers", NewKey(), alone).Is(201)
	a.Transact(NewKey(), fee, sale).Is(201)
	for matches, transactions := range map[string][][]string{
		"true":  {{alone}, {fee, sale}},
		"false": {{fee, alone}, {sale}, {fee, sale, fee}},
	} {
		for _, transfers := range transactions {
			a.Transact(NewKey(), transfers...).Fails(422, "DUPLICATE_REFERENCE").Has("matches", matches)
		}
	}
	a.HasBalance(fees, 10)
}

func TestInvalidTransactionIsNamedByItsPath(t *testing.T) {
	a := NewWorld(t).Start()
	from, to := a.Bank(), a.Account()
	good, named := TransferBody(from, to, 1), TransferBody(from, to, 1, `"reference":"r"`)
	// The request is just under 1 MiB, and the answer adds ids and times to it.
	wordy := TransferBody(from, to, 1, fmt.Sprintf(`"metadata":{"a":%q,"b":%[1]q}`, strings.Repeat("x", 440)))
	for _, c := range []struct {
		field     string
		transfers []string
	}{
		{"transfers[3].amount", []string{good, good, good, TransferBody(from, to, 0)}},
		{"transfers[1].to_account_id", []string{good, TransferBody(from, from, 1)}},
		{"transfers[0].fee", []string{TransferBody(from, to, 1, `"fee":1`)}},
		{"transfers[2].reference", []string{named, good, named}},
		{"transfers[1]", []string{good, "null"}},
		{"transfers", nil},
		{"transfers", slices.Repeat([]string{good}, 1001)},
		{"transfers", slices.Repeat([]string{wordy}, 1000)},
	} {
		a.Transact("K", c.transfers...).Rejects(c.field)
	}
	a.Post("/v1/transactions", "K", "{}").Rejects("transfers")
	a.HasBalance(to, 0)
}

func TestLargestTransactionIsPostedListedAndReversed(t *testing.T) {
	a := NewWorld(t).Start()
	bank, wallet := a.Bank(), a.Account()
	small := a.Transact(NewKey(), TransferBody(bank, wallet, 1))
	transfers := slices.Repeat([]string{TransferBody(bank, wallet, 1)}, 1000)
	large := a.Transact("K", transfers...).Is(201)
	a.Transact("K", transfers...).Replays(large)
	a.HasBalance(wallet, 1001)

	page := a.Get("/v1/transactions").Lists("data", "id", large.ID())
	a.Get("/v1/transactions?cursor="+page.Field("next_cursor")).Lists("data", "id", small.ID()).Has("next_cursor", "null")
	Equal(t, "transfers back", len(a.Reverse(NewKey(), large.ID()).Is(201).Column("transfers", "id")), 1000)
	a.HasBalance(wallet, 1)
}

func TestTransactionsThatShareOnlyATransfersReferencePostOnce(t *testing.T) {
	w := NewWorld(t)
	a := w.Start()
	winner := &paydb.Transfer{FromAccountID: id.Account.Parse(a.Bank()), ToAccountID: id.Account.Parse(a.Account()), Amount: 1, Currency: "IDR", Reference: new("r")}
	from, to := a.Bank(), a.Account()
	race(t, w,
		func(l ledger.Ledger) error {
			return l.Post(t.Context(), &paydb.Transaction{}, []*paydb.Transfer{winner})
		},
		func() Response {
			return a.Transact("K", TransferBody(from, to, 1), TransferBody(from, to, 1, `"reference":"r"`))
		},
	).Fails(422, "DUPLICATE_REFERENCE").Has("index", "1").Has("existing_id", id.Transfer.Format(winner.ID)).Has("matches", "false")
	a.HasBalance(to, 0)
	Equal(t, "a 503 was needed", strings.Contains(a.Log(), `"status":503`), false)
}

func TestReversalMovesEverythingBackInReverseOrder(t *testing.T) {
	a := NewWorld(t).Start()
	buyer, seller, fees := a.Funded(100), a.Account(), a.Account()
	sale := a.Transact(NewKey(), TransferBody(buyer, seller, 100, `"reference":"sale"`), TransferBody(seller, fees, 10))

	reversal := a.Reverse("K", sale.ID(), `"metadata":{"why":"fraud"}`).Is(201).IsFirst().Has("reverses", sale.ID()).Has("metadata.why", "fraud").
		Lists("transfers", "from_account_id", fees, seller).Lists("transfers", "to_account_id", seller, buyer).Lists("transfers", "amount", "10.00", "100.00")
	a.Reverse("K", sale.ID(), `"metadata":{"why":"fraud"}`).Replays(reversal)
	for _, again := range append(sale.Column("transfers", "id"), sale.ID()) {
		a.Reverse(NewKey(), again).Fails(422, "ALREADY_REVERSED").Has("existing_id", reversal.ID()).IsFirst()
	}
	a.HasBalance(buyer, 100)

	Equal(t, "the reversal", a.Get("/v1/reversals/"+reversal.ID()).Body, reversal.Body)
	Equal(t, "its location", a.Get(reversal.Header.Get("Location")).Body, reversal.Body)
	a.Get("/v1/reversals/"+sale.ID()).Fails(404, "NOT_FOUND")
	a.Get("/v1/reversals").Lists("data", "id", reversal.ID())
	a.Get("/v1/transactions").Lists("data", "id", reversal.ID(), sale.ID())

	a.Reverse(NewKey(), reversal.ID()).Is(201) // a reversal made in error is a transaction like any other
	a.HasBalance(seller, 90)
}

func TestReversalNeedsAvailableFunds(t *testing.T) {
	a := NewWorld(t).Start()
	bank, seller, fees := a.Bank(), a.Account(), a.Account()
	sale := a.Transact(NewKey(), TransferBody(bank, seller, 100), TransferBody(bank, fees, 10))
	hold := a.PlaceHold(NewKey(), seller, bank, 1).ID()
	a.Reverse(NewKey(), sale.ID()).Fails(422, "INSUFFICIENT_FUNDS").IsFirst()
	a.HasBalance(fees, 10)
	a.Void(NewKey(), hold)
	a.Reverse(NewKey(), sale.ID()).Is(201)
	a.HasBalance(bank, 0)
}

func TestReversalOfOneTransferStopsThatOfItsTransaction(t *testing.T) {
	w := NewWorld(t)
	a := w.Start()
	from, to := a.Bank(), a.Bank()
	sale := a.Transact(NewKey(), TransferBody(from, to, 100), TransferBody(from, to, 10))
	winner := paydb.PostReversalParams{ID: id.New(), TransferID: new(id.Transfer.Parse(sale.Field("transfers.1.id")))}
	race(t, w,
		func(l ledger.Ledger) error { _, err := l.Reverse(t.Context(), winner); return err },
		func() Response { return a.Reverse("K", sale.ID()) },
	).Fails(422, "ALREADY_REVERSED").Has("existing_id", id.Transaction.Format(winner.ID))
	a.HasBalance(to, 100)
	a.Reverse(NewKey(), sale.Field("transfers.0.id")).Is(201).Has("reverses", sale.Field("transfers.0.id"))
	a.HasBalance(to, 0)
}

func TestReversalNamesOneOriginal(t *testing.T) {
	a := NewWorld(t).Start()
	from, to := a.Bank(), a.Account()
	sale, other := a.Transact(NewKey(), TransferBody(from, to, 5)), a.Transfer(NewKey(), from, to, 5)
	a.Post("/v1/reversals", "K", "{}").Rejects("transfer_id")
	a.Reverse("K", sale.ID(), `"transfer_id":"`+other.ID()+`"`).Rejects("transfer_id")
	a.Reverse("K", sale.ID(), `"amount":1`).Rejects("amount")
	a.Reverse(NewKey(), "txn_nonsense").Fails(404, "NOT_FOUND").Blames("transaction_id")
	a.Post("/v1/reversals", NewKey(), `{"transfer_id":"`+sale.ID()+`"}`).Fails(404, "NOT_FOUND").Blames("transfer_id")

	first := a.Reverse("K", sale.ID(), `"reference":"r"`).Is(201)
	a.Reverse(NewKey(), sale.ID(), `"reference":"r"`).Fails(422, "DUPLICATE_REFERENCE").Has("existing_id", first.ID()).Has("matches", "true")
	a.Reverse(NewKey(), other.ID(), `"reference":"r"`).Fails(422, "DUPLICATE_REFERENCE").Has("matches", "false")
	a.Get("/v1/reversals?reference=r").Lists("data", "id", first.ID())
	a.HasBalance(to, 5)
}
