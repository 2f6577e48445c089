package idempotency_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/ledger"
	"github.com/sekali/sekali/db/paydb"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

// bank is a ledger whose transfers go through a StatementGroup. The wallet has 100, and the shop nothing.
type bank struct {
	team
	books              ledger.Ledger
	mint, wallet, shop uuid.UUID
}

type transferGroup = *idempotency.StatementGroup[*paydb.Transfer]

func newBank(t *testing.T) bank {
	b := bank{team: newTeam(t)}
	b.Exec("INSERT INTO payments.tenants (tenant_id, salt) VALUES ('acme', sha256(''))")
	b.books = ledger.New(b.PoolAs("run"), "acme")
	b.mint, b.wallet, b.shop = b.open(true), b.open(false), b.open(false)
	b.fund(100)
	return b
}

func (b bank) open(allowNegative bool) uuid.UUID {
	account, err := b.books.CreateAccount(b.t.Context(), paydb.CreateAccountParams{Name: "A", Currency: "IDR", AllowNegative: allowNegative})
	Must(b.t, err)
	return account.ID
}

func (b bank) fund(amount int64) {
	Must(b.t, b.books.Transfer(b.t.Context(), &paydb.Transfer{FromAccountID: b.mint, ToAccountID: b.wallet, Amount: amount, Currency: "IDR"}))
}

func (b bank) hasBalance(account uuid.UUID, want int) {
	b.t.Helper()
	Equal(b.t, "the balance", Value[int](b.DB, "SELECT balance FROM payments.accounts WHERE tenant_id = 'acme' AND id = $1", account), want)
}

// group returns a group with an engine of its own, as another process would have.
func (b bank) group(statement idempotency.Statement[*paydb.Transfer]) transferGroup {
	return idempotency.NewStatementGroup(b.engineOf(8, idempotency.Config{Wait: time.Minute, Timeout: 2 * time.Minute}), statement)
}

// send sends a transfer from the wallet. Its answer on success is its amount.
func (b bank) send(g transferGroup, key string, to uuid.UUID, amount int64) outcome {
	req, body := request(key), fmt.Append(nil, amount)
	req.Fingerprint = idempotency.NewFingerprint(body)
	transfer := &paydb.Transfer{TenantID: "acme", ID: uuid.New(), FromAccountID: b.wallet, ToAccountID: to, Amount: amount, Currency: "IDR"}
	return outcomeOf(g.Do(b.t.Context(), req, transfer, idempotency.Answer{Status: 201, Body: body}))
}

func describe(o outcome) string {
	if o.err != nil {
		return o.err.Error()
	}
	return fmt.Sprintf("%d %s replayed=%t stored=%t", o.Status, o.Body, o.Replayed, o.Stored())
}

// postTransfers is a Statement that answers a refusal with its code.
func postTransfers(ctx context.Context, tx *idempotency.Tx, c idempotency.Claims, transfers []*paydb.Transfer) ([]idempotency.Claimed, error) {
	awaited, mayWaitForAll := idempotency.MayWait(ctx)
	params := paydb.ClaimAndPostTransfersParams{
		Scope: c.Scope, Scopes: c.Scopes, Endpoint: c.Endpoint, Keys: c.Keys, Fingerprints: c.Fingerprints, RequestIds: c.RequestIds, Retention: c.Retention,
		Statuses: c.Statuses, ContentTypes: c.ContentTypes, Locations: c.Locations, Headers: c.Headers, Bodies: c.Bodies,
		AwaitedAccount: awaited, SkipLocked: !mayWaitForAll,
	}
	for _, transfer := range transfers {
		encoded, err := ledger.EncodeTransfer(transfer)
		if err != nil {
			return nil, err
		}
		params.Transfers = append(params.Transfers, encoded)
	}
	rows, err := paydb.New(tx).ClaimAndPostTransfers(ctx, params)
	claimed := make([]idempotency.Claimed, len(rows))
	for i, row := range rows {
		if claimed[i].Verdict = idempotency.Verdict(row); row.Verdict != "refused" {
			continue
		}
		refused, _ := errors.AsType[*ledger.Refusal](ledger.Check(string(row.Body), nil))
		if claimed[i].Refusal = (idempotency.Answer{Status: 422, Body: []byte(refused.Code)}); refused.Code == ledger.ErrBusy {
			claimed[i].Refusal = idempotency.Busy(refused.ID.String())
		}
	}
	return claimed, err
}

func TestEachTransferOfOneStatementGetsItsOwnAnswerAndEffect(t *testing.T) {
	b := newBank(t)
	locked, earlier := b.open(false), b.group(postTransfers)
	Must(t, b.send(earlier, "expired", b.shop, 1).err)
	Must(t, b.send(earlier, "expired and refused", b.shop, 1).err)
	b.ExpireKeys()
	Must(t, errors.Join(b.send(earlier, "replayed", b.shop, 2).err, b.send(earlier, "reused", b.shop, 4).err))
	unlock := b.Hold("SELECT FROM payments.accounts WHERE tenant_id = 'acme' AND id = $1 FOR UPDATE", locked)

	// The first statement waits, so that the others queue behind it for the wallet.
	var statements, queued, largest atomic.Int32
	opened := make(chan struct{})
	open := sync.OnceFunc(func() { close(opened) })
	defer open()
	g := b.group(func(ctx context.Context, tx *idempotency.Tx, c idempotency.Claims, transfers []*paydb.Transfer) ([]idempotency.Claimed, error) {
		if statements.Add(1); len(transfers) > 1 {
			largest.Store(int32(len(transfers)))
		}
		<-opened
		return postTransfers(ctx, tx, c, transfers)
	})
	g.Rows = func(*paydb.Transfer) []string { queued.Add(1); return []string{b.wallet.String()} }
	gate := Later(func() outcome { return b.send(g, "replayed", b.shop, 2) })
	Eventually(t, "the first statement", func() bool { return statements.Load() == 1 })

	type member struct {
		key    string
		to     uuid.UUID
		amount int64
		want   string
	}
	Must(t, b.send(earlier, "also replayed", b.shop, 8).err)
	members := []member{
		{"also replayed", b.shop, 8, "201 8 replayed=true stored=true"},
		{"refused", b.shop, 1000, "422 INSUFFICIENT_FUNDS replayed=false stored=true"},
		{"reused", b.shop, 5, idempotency.ErrKeyReused.Error()},
		{"new", b.shop, 16, "201 16 replayed=false stored=true"},
		{"expired and refused", uuid.New(), 3, "422 NOT_FOUND replayed=false stored=true"},
		{"busy", locked, 7, "201 7 replayed=false stored=true"},
		{"expired", b.shop, 32, "201 32 replayed=false stored=true"},
	}
	sent := map[string]func() outcome{}
	for i, m := range members {
		sent[m.key] = Later(func() outcome { return b.send(g, m.key, m.to, m.amount) })
		Eventually(t, "it to queue", func() bool { return int(queued.Load()) == i+2 })
	}
	open()
	Must(t, gate().err)
	for _, m := range slices.DeleteFunc(slices.Clone(members), func(m member) bool { return m.key == "busy" }) {
		sent[m.key]()
	}
	Equal(t, "they shared a statement", int(largest.Load()) >= len(members)-1, true) // the last may still have been on its way
	Equal(t, "the busy one's key", b.Count("idempotency.keys WHERE key = 'busy'"), 0)
	b.hasBalance(locked, 0)
	unlock()

	sent["busy"]()
	b.fund(1000) // a refusal is replayed though its cause has gone
	for _, m := range members {
		first := sent[m.key]()
		Equal(t, m.key, describe(first), m.want)
		first.Replayed = true
		Equal(t, "the retry of "+m.key, describe(b.send(earlier, m.key, m.to, m.amount)), describe(first))
	}
	b.hasBalance(b.shop, 1+1+2+4+8+16+32)
	b.hasBalance(locked, 7)
	b.hasBalance(b.wallet, 1100-64-7)
}

func TestRequestThatTakesAKeyBeforeItsRefusalIsStoredDecidesTheAnswer(t *testing.T) {
	for name, c := range map[string]struct {
		amount int64
		want   string
	}{
		"a duplicate":     {150, "201 150 replayed=true stored=true"},
		"another request": {160, idempotency.ErrKeyReused.Error()},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBank(t)
			other := b.group(postTransfers)
			slow := b.group(func(ctx context.Context, tx *idempotency.Tx, claims idempotency.Claims, transfers []*paydb.Transfer) ([]idempotency.Claimed, error) {
				claimed, err := postTransfers(ctx, tx, claims, transfers)
				b.fund(100)
				Equal(t, "the winner", describe(b.send(other, "k", b.shop, c.amount)), fmt.Sprint("201 ", c.amount, " replayed=false stored=true"))
				return claimed, err
			})
			Equal(t, "the refused one", describe(b.send(slow, "k", b.shop, 150)), c.want)
			b.hasBalance(b.shop, int(c.amount))
		})
	}
}

func TestFaultyStatementFailsItsRequestAndKeepsKeyAndEffectTogether(t *testing.T) {
	b := newBank(t)
	correct, moved := b.group(postTransfers), 0
	for name, c := range map[string]struct {
		queries   int
		spoil     func([]idempotency.Claimed) []idempotency.Claimed
		committed bool
	}{
		"no query":    {queries: 0},
		"two queries": {queries: 2, committed: true},
		"no results":  {queries: 1, committed: true, spoil: func([]idempotency.Claimed) []idempotency.Claimed { return nil }},
	} {
		faulty := b.group(func(ctx context.Context, tx *idempotency.Tx, claims idempotency.Claims, transfers []*paydb.Transfer) (claimed []idempotency.Claimed, err error) {
			claimed = []idempotency.Claimed{{Verdict: idempotency.Verdict{Verdict: "won", ExpiresAt: time.Now()}}}
			for i := 0; i < c.queries && err == nil; i++ {
				claimed, err = postTransfers(ctx, tx, claims, transfers)
				claims.Keys = []string{"of the second query"}
			}
			if c.spoil != nil {
				claimed = c.spoil(claimed)
			}
			return claimed, err
		})
		Equal(t, name+" fails", b.send(faulty, name, b.shop, 1).err != nil, true)
		Equal(t, "the retry after "+name, describe(b.send(correct, name, b.shop, 1)), fmt.Sprintf("201 1 replayed=%t stored=true", c.committed))
		moved++
		b.hasBalance(b.shop, moved)
	}
	Equal(t, "keys", b.Count("idempotency.keys"), moved)
}

func TestStatementsRefusalThatAsksForARetryIsNotStored(t *testing.T) {
	b := newBank(t)
	g := b.group(func(ctx context.Context, tx *idempotency.Tx, claims idempotency.Claims, transfers []*paydb.Transfer) ([]idempotency.Claimed, error) {
		claimed, err := postTransfers(ctx, tx, claims, transfers)
		if err == nil && claimed[0].Refusal.Status != 0 {
			claimed[0].Refusal.Status = 429
		}
		return claimed, err
	})
	Equal(t, "it fails", b.send(g, "k", b.shop, 150).err != nil, true)
	b.fund(50)
	Equal(t, "the retry", describe(b.send(g, "k", b.shop, 150)), "201 150 replayed=false stored=true")
}
