package ledger_test

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sekali/sekali/db/ledger"
	"github.com/sekali/sekali/db/paydb"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { os.Exit(MainWithExamples(m)) }

// books is a tenant's ledger as the running role reaches it. The wallet has 100, and the shop nothing.
type books struct {
	ledger.Ledger
	db                 *DB
	pool               *pgxpool.Pool
	bank, wallet, shop uuid.UUID
}

func newBooks(t *testing.T) books {
	t.Parallel()
	db := New(t)
	db.Exec("INSERT INTO payments.tenants (tenant_id, salt) VALUES ('acme', sha256(''))")
	b := books{db: db, pool: db.Open(db.Role("run"), 2)}
	b.Ledger = ledger.New(b.pool, "acme")
	b.bank, b.wallet, b.shop = b.open(t, true), b.open(t, false), b.open(t, false)
	Must(t, b.Transfer(t.Context(), transfer(b.bank, b.wallet, 100)))
	return b
}

func (b books) open(t *testing.T, allowNegative bool) uuid.UUID {
	account, err := b.CreateAccount(t.Context(), paydb.CreateAccountParams{Name: "A", Currency: "IDR", AllowNegative: allowNegative})
	Must(t, err)
	return account.ID
}

func (b books) begin(t *testing.T) (ledger.Ledger, pgx.Tx) {
	tx, err := b.pool.Begin(t.Context())
	Must(t, err)
	t.Cleanup(func() { _ = tx.Rollback(t.Context()) })
	return ledger.New(tx, "acme"), tx
}

func (b books) hasAvailable(t *testing.T, account uuid.UUID, want int64) {
	t.Helper()
	Equal(t, "available", Value[int64](b.db, "SELECT balance - reserved FROM payments.accounts WHERE tenant_id = 'acme' AND id = $1", account), want)
}

func transfer(from, to uuid.UUID, amount int64) *paydb.Transfer {
	return &paydb.Transfer{FromAccountID: from, ToAccountID: to, Amount: amount, Currency: "IDR"}
}

func refusalOf(t *testing.T, err error, code ledger.Code) ledger.Refusal {
	t.Helper()
	refusal, ok := errors.AsType[*ledger.Refusal](err)
	if !ok || !errors.Is(err, code) {
		t.Fatalf("got %v, want %s", err, code)
	}
	return *refusal
}

func TestTransactionGoesOnAfterEveryRefusal(t *testing.T) {
	b, ctx := newBooks(t), t.Context()
	l, tx := b.begin(t)

	refused := l.Post(ctx, &paydb.Transaction{}, []*paydb.Transfer{transfer(b.wallet, b.shop, 60), transfer(b.wallet, b.shop, 60)})
	refusalOf(t, refused, ledger.ErrInsufficientFunds)
	Equal(t, "the refusal", refused.Error(), fmt.Sprintf("ledger: transfer 1: INSUFFICIENT_FUNDS: account %s", b.wallet))
	refusalOf(t, l.Transfer(ctx, transfer(b.wallet, uuid.New(), 1)), ledger.ErrNotFound)

	sale := paydb.Transaction{Reference: new("r")}
	Must(t, l.Post(ctx, &sale, []*paydb.Transfer{transfer(b.wallet, b.shop, 60)}))
	duplicate := refusalOf(t, l.Post(ctx, &paydb.Transaction{Reference: new("r")}, []*paydb.Transfer{transfer(b.wallet, b.shop, 60)}), ledger.ErrDuplicateReference)
	Equal(t, "the duplicate", duplicate, ledger.Refusal{Code: ledger.ErrDuplicateReference, Resource: "transaction", ID: sale.ID, Matches: true})

	reversal, err := l.Reverse(ctx, paydb.PostReversalParams{TransactionID: &sale.ID})
	Must(t, err)
	_, err = l.Reverse(ctx, paydb.PostReversalParams{TransferID: &sale.TransferIds[0]})
	Equal(t, "the earlier reversal", refusalOf(t, err, ledger.ErrAlreadyReversed).ID, reversal.ID)

	hold := paydb.Hold{FromAccountID: b.wallet, ToAccountID: b.shop, Amount: 50, Currency: "IDR"}
	Must(t, l.PlaceHold(ctx, &hold))
	_, err = l.CaptureHold(ctx, hold.ID, new(int64(51)))
	refusalOf(t, err, ledger.ErrCaptureExceedsHold)
	_, err = l.CaptureHold(ctx, hold.ID, new(int64(30)), ledger.Split{AccountID: b.bank, Amount: 5})
	Must(t, err)
	_, err = l.VoidHold(ctx, hold.ID)
	Equal(t, "its status", refusalOf(t, err, ledger.ErrHoldNotOpen).Status, "captured")

	b.hasAvailable(t, b.wallet, 100)
	Must(t, tx.Commit(ctx))
	b.hasAvailable(t, b.wallet, 70)
	b.hasAvailable(t, b.shop, 25)
}

func TestRollbackUndoesEverything(t *testing.T) {
	b, ctx := newBooks(t), t.Context()
	events := b.db.Count("payments.events")
	l, tx := b.begin(t)
	sale, transfers := paydb.Transaction{Reference: new("r")}, []*paydb.Transfer{transfer(b.wallet, b.shop, 60)}
	Must(t, l.Post(ctx, &sale, transfers))
	Must(t, l.PlaceHold(ctx, &paydb.Hold{FromAccountID: b.wallet, ToAccountID: b.shop, Amount: 40, Currency: "IDR"}))
	Must(t, tx.Rollback(ctx))
	b.hasAvailable(t, b.wallet, 100)
	Equal(t, "events", b.db.Count("payments.events"), events)
	Must(t, b.Post(ctx, &sale, transfers)) // so the same values can be posted again
}

func TestTransferEachPassesOverThoseThatAreRefused(t *testing.T) {
	b := newBooks(t)
	transfers := []*paydb.Transfer{transfer(b.wallet, b.shop, 101), transfer(b.wallet, b.shop, 60), transfer(b.wallet, b.shop, 1), transfer(b.wallet, b.shop, 40)}
	transfers[0].Reference, transfers[1].Reference, transfers[2].Reference = new("r"), new("r"), new("r")
	refusals, err := b.TransferEach(t.Context(), transfers)
	Must(t, errors.Join(err, refusals[1], refusals[3]))
	Equal(t, "what it had", refusalOf(t, refusals[0], ledger.ErrInsufficientFunds).Amount, 100)
	Equal(t, "the reference's holder", refusalOf(t, refusals[2], ledger.ErrDuplicateReference).ID, transfers[1].ID)
	b.hasAvailable(t, b.shop, 100)
}

func TestReferenceIsHeldOnlyByTheTransferOfAListThatWasPostedWithIt(t *testing.T) {
	b := newBooks(t)
	var transfers []*paydb.Transfer
	for _, amount := range []int64{1, 101, 2, 4, 8, 16} {
		transfers = append(transfers, transfer(b.wallet, b.shop, amount))
	}
	transfers[1].Reference, transfers[3].Reference, transfers[5].Reference = new("r"), new("r"), new("r")
	refusals, err := b.TransferEach(t.Context(), transfers)
	Must(t, errors.Join(err, refusals[0], refusals[2], refusals[3], refusals[4]))
	refusalOf(t, refusals[1], ledger.ErrInsufficientFunds)
	Equal(t, "the reference's holder", refusalOf(t, refusals[5], ledger.ErrDuplicateReference).ID, transfers[3].ID)
	b.hasAvailable(t, b.shop, 15)
}

func TestConcurrentUseOfATransfersReferenceAsksForARetry(t *testing.T) {
	b, ctx := newBooks(t), t.Context()
	winner, loser := transfer(b.wallet, b.shop, 1), transfer(b.bank, b.open(t, false), 1)
	winner.Reference, loser.Reference = new("r"), new("r")
	l, tx := b.begin(t)
	Must(t, l.Transfer(ctx, winner))
	lost := Later(func() error { return b.Transfer(ctx, loser) })
	b.db.AwaitWaiters(1)
	Must(t, tx.Commit(ctx))
	if pgErr, ok := errors.AsType[*pgconn.PgError](lost()); !ok || pgErr.Code != pgerrcode.SerializationFailure {
		t.Errorf("got %v, want a serialisation failure", lost())
	}
	refusalOf(t, b.Transfer(ctx, loser), ledger.ErrDuplicateReference)
}

func TestExpiredHoldCannotBeCapturedBeforeItIsReleased(t *testing.T) {
	b, ctx := newBooks(t), t.Context()
	hold := paydb.Hold{FromAccountID: b.wallet, ToAccountID: b.shop, Amount: 60, Currency: "IDR", ExpiresAt: new(time.Now().Add(time.Hour))}
	Must(t, b.PlaceHold(ctx, &hold))
	expire := func() {
		Must(t, paydb.New(b.pool).ExpireHolds(ctx, paydb.ExpireHoldsParams{TenantID: "acme", Ids: []uuid.UUID{hold.ID, hold.ID}}))
	}
	expire()
	b.hasAvailable(t, b.wallet, 40)

	b.db.Exec("UPDATE payments.holds SET expires_at = now() WHERE tenant_id = 'acme'")
	_, err := b.CaptureHold(ctx, hold.ID, nil)
	Equal(t, "its status", refusalOf(t, err, ledger.ErrHoldNotOpen).Status, "expired")
	expire()
	expire()
	b.hasAvailable(t, b.wallet, 100)
}

func TestDocumentedCallForPsqlPostsOnce(t *testing.T) {
	b := newBooks(t)
	if b.db.OnCitus() {
		t.Skip("on Citus the call selects from the tenant's row, as the generated queries do")
	}
	manual, err := os.ReadFile("../../docs/library.md")
	Must(t, err)
	call := strings.NewReplacer("0199c82c-c000-7000-8000-000000000001", b.bank.String(), "0199c82c-c000-7000-8000-000000000002", b.shop.String(), "USD", "IDR").
		Replace(regexp.MustCompile(`SELECT payments.post_transaction[^;]+`).FindString(string(manual)))
	var first, second *ledger.Refusal
	Must(t, errors.Join(b.pool.QueryRow(t.Context(), call).Scan(&first), b.pool.QueryRow(t.Context(), call).Scan(&second)))
	Equal(t, "the results", fmt.Sprint(first == nil, " ", errors.Is(second, ledger.ErrDuplicateReference)), "true true")
	b.hasAvailable(t, b.shop, 1500)
}

func TestInvalidArgumentsAreErrorsThatNameTheCause(t *testing.T) {
	b, ctx := newBooks(t), t.Context()
	hold := paydb.Hold{FromAccountID: b.wallet, ToAccountID: b.shop, Amount: 10, Currency: "IDR"}
	Must(t, b.PlaceHold(ctx, &hold))
	second := func(_ paydb.Hold, err error) error { return err }
	_, neither := b.Reverse(ctx, paydb.PostReversalParams{})
	_, noAccount := b.pool.Exec(ctx, `SELECT payments.post_transaction(tenant_id, '[{"amount": 1, "currency": "IDR"}]') FROM payments.tenants WHERE tenant_id = 'acme'`)
	for cause, errs := range map[string][]error{
		"a movement needs two different accounts, a currency, and 1 to 10^15 minor units": {
			b.Transfer(ctx, transfer(b.wallet, b.shop, 0)), b.Transfer(ctx, transfer(b.wallet, b.shop, -1)), b.Transfer(ctx, transfer(b.wallet, b.wallet, 1)),
			second(b.CaptureHold(ctx, hold.ID, nil, ledger.Split{AccountID: b.bank, Amount: 11})), noAccount,
		},
		"capture must be true or false, and its amount at least 1":     {second(b.CaptureHold(ctx, hold.ID, new(int64(0))))},
		"a transaction needs 1 to 1000 transfers":                      {b.Post(ctx, &paydb.Transaction{}, nil)},
		"a reversal needs a transfer_id or a transaction_id, not both": {neither},
	} {
		for _, err := range errs {
			Equal(t, "the error", fmt.Sprint(err), "ERROR: "+cause+" (SQLSTATE 22023)")
		}
	}
	b.hasAvailable(t, b.wallet, 90)

	stranger := ledger.New(b.pool, "nobody")
	_, err := stranger.CreateAccount(ctx, paydb.CreateAccountParams{Name: "A", Currency: "IDR"})
	Equal(t, "an account of no tenant", err, ledger.ErrUnknownTenant)
	Equal(t, "a transfer of no tenant", stranger.Transfer(ctx, transfer(b.wallet, b.shop, 1)), ledger.ErrUnknownTenant)
}

func TestWhatCouldNotBeReadBackIsNotStored(t *testing.T) {
	b := newBooks(t)
	l, tx := b.begin(t)
	_, err := l.CreateAccount(t.Context(), paydb.CreateAccountParams{Name: "Wallet", Currency: "RP"})
	Equal(t, "an unknown currency", fmt.Sprint(err), `ledger: the currency "RP" must be an ISO 4217 currency code, such as IDR or USD`)

	for _, metadata := range []string{`{"invoice": 17}`, `["17"]`, `{"tags": ["a"]}`} {
		err := pgx.BeginFunc(t.Context(), tx, func(tx pgx.Tx) error {
			_, err := tx.Exec(t.Context(), "SELECT payments.create_account('acme', gen_random_uuid(), 'Wallet', 'IDR', false, metadata => $1::text::jsonb)", metadata)
			return err
		})
		Equal(t, metadata+" is refused", strings.Contains(fmt.Sprint(err), "whose values are strings"), true)
	}

	_, err = tx.Exec(t.Context(), `SELECT payments.place_holds(tenant_id, jsonb_build_array(jsonb_build_object('from_account_id', $1::uuid, 'to_account_id', $2::uuid,
		'amount', 1, 'currency', 'IDR', 'expires_at', 'infinity'))) FROM payments.tenants WHERE tenant_id = 'acme'`, b.wallet, b.shop)
	Equal(t, "an infinite time is refused", strings.Contains(fmt.Sprint(err), "holds_expire_at_a_finite_time"), true)
}

func TestReferenceThatAnOlderSnapshotCannotSeeAsksForARetry(t *testing.T) {
	b, ctx := newBooks(t), t.Context()
	for _, level := range []pgx.TxIsoLevel{pgx.RepeatableRead, pgx.Serializable} {
		reference := new(string(level))
		for resource, use := range map[string]func(ledger.Ledger, *paydb.Transfer) error{
			"transaction": func(l ledger.Ledger, like *paydb.Transfer) error {
				return l.Post(ctx, &paydb.Transaction{Reference: reference}, []*paydb.Transfer{transfer(like.FromAccountID, like.ToAccountID, 1)})
			},
			"hold": func(l ledger.Ledger, like *paydb.Transfer) error {
				return l.PlaceHold(ctx, &paydb.Hold{FromAccountID: like.FromAccountID, ToAccountID: like.ToAccountID, Amount: 1, Currency: "IDR", Reference: reference})
			},
			"reversal": func(l ledger.Ledger, original *paydb.Transfer) error {
				_, err := l.Reverse(ctx, paydb.PostReversalParams{TransferID: &original.ID, Reference: reference})
				return err
			},
		} {
			winner, loser := transfer(b.wallet, b.shop, 1), transfer(b.bank, b.open(t, false), 1) // they share no account
			Must(t, errors.Join(b.Transfer(ctx, winner), b.Transfer(ctx, loser)))
			err := pgx.BeginTxFunc(ctx, b.pool, pgx.TxOptions{IsoLevel: level}, func(tx pgx.Tx) error {
				_, err := paydb.New(tx).GetTransfer(ctx, paydb.GetTransferParams{TenantID: "acme", ID: loser.ID}) // this takes the snapshot
				Must(t, errors.Join(err, use(b.Ledger, winner)))
				return use(ledger.New(tx, "acme"), loser)
			})
			if pgErr, ok := errors.AsType[*pgconn.PgError](err); !ok || pgErr.Code != pgerrcode.SerializationFailure {
				t.Errorf("a %s at %s: got %v, want a serialisation failure", resource, level, err)
			}
			refusalOf(t, use(b.Ledger, loser), ledger.ErrDuplicateReference)
		}
	}
}
