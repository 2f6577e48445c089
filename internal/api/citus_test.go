//go:build citus

package api_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/ledger"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/database"
	"github.com/sekali/sekali/internal/dev/sandbox"
	"github.com/sekali/sekali/internal/id"
	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

func TestShardingKeepsTheDataAndEachRequestWritesToOneWorker(t *testing.T) {
	db, ok := Cluster(t)
	if !ok {
		t.Fatal("DATABASE_URL is not a Citus coordinator")
	}
	Must(t, database.Migrate(t.Context(), db.Owner()))
	db.Grant()
	w := WorldOn(t, db)
	provider := w.StartSandbox(sandbox.Config{})
	a := w.Start(provider.Use)
	shop, savings := a.Account(), a.Account()
	trade := func(key string) []Response {
		order := a.Post("/v1/orders", key, `{"currency":"IDR","items":[{"sku":"A","quantity":1,"unit_price":100}]}`).Is(201)
		payment := a.Pay(key, shop, 100, sandbox.MethodOK, `"order_id":"`+order.ID()+`"`).Is(201)
		return []Response{order, payment, a.Refund(key, payment.ID(), 10).Is(201), a.Transfer(key, shop, savings, 50).Is(201)}
	}
	before := trade("before")

	Must(t, database.Distribute(t.Context(), db.PoolAs("migrate")))
	// Running it again, as after adding a worker, waits for no request.
	release := db.Hold("LOCK payments.api_keys, payments.accounts IN ROW EXCLUSIVE MODE")
	Must(t, database.Distribute(t.Context(), db.PoolAs("migrate")))
	release()
	Equal(t, "tables left on the coordinator", Value[string](db, `SELECT string_agg(relname, ' ' ORDER BY relname) FROM pg_stat_user_tables
		WHERE schemaname IN ('idempotency', 'payments') AND relid NOT IN (SELECT logicalrelid FROM pg_dist_partition WHERE partmethod = 'h')`), "api_keys currencies")
	Equal(t, "bytes left behind", Value[int](db, "SELECT sum(pg_relation_size(logicalrelid))::integer FROM pg_dist_partition WHERE partmethod = 'h'"), 0)
	Equal(t, "workers where anyone may call a function", db.Count(`run_command_on_workers($$SELECT count(*) FROM pg_proc
		WHERE pronamespace = 'payments'::regnamespace AND has_function_privilege('public', oid, 'EXECUTE')$$) WHERE result <> '0'`), 0)
	for i, r := range trade("before") {
		r.Replays(before[i])
	}

	// For its two-phase commit, Citus records each node that a transaction wrote to.
	earlier := Value[[]string](db, "SELECT ARRAY(SELECT gid FROM pg_dist_transaction)")
	trade("after")
	Equal(t, "workers written to", Value[int](db, "SELECT count(DISTINCT groupid) FROM pg_dist_transaction WHERE gid <> ALL($1)", earlier), 1)
	Equal(t, "workers with the tenant's rows", Value[int](db, `SELECT count(DISTINCT groupid) FROM pg_dist_partition
		JOIN pg_dist_placement ON shardid = get_shard_id_for_distribution_column(logicalrelid, 'acme') WHERE partmethod = 'h'`), 1)
	a.HasBalance(shop, 80)
	a.HasBalance(savings, 100)
	provider.HasMoved(2, 2)
}

func TestFunctionsCanBeCalledOnTheCoordinatorAsFromPsql(t *testing.T) {
	w := NewWorld(t)
	a := w.Start()
	from, to := a.Bank(), a.Account()
	legs := Value[string](w.DB, `SELECT jsonb_build_array(jsonb_build_object('from_account_id', f.id, 'to_account_id', t.id, 'amount', 100, 'currency', 'IDR'))::text
		FROM payments.accounts f JOIN payments.accounts t USING (tenant_id) WHERE f.allow_negative AND NOT t.allow_negative`)
	call := "SELECT payments.post_transaction('acme', '" + legs + "');"
	run := w.Open(w.Role("run"), 1)
	for _, sql := range []string{call, "BEGIN;" + call + call + "COMMIT", "BEGIN;" + call + "ROLLBACK"} {
		_, err := run.Exec(t.Context(), sql)
		Must(t, err)
	}
	_, err := w.Open(w.Role("read"), 1).Exec(t.Context(), call)
	Equal(t, "the reader is refused", err != nil && strings.Contains(err.Error(), "permission denied"), true)
	a.HasBalance(from, -3)
	a.HasBalance(to, 3)
}

// A row lock does not follow its shard. If the shard moved, the transaction would write to the new copy what it
// had decided from the old one, over whatever had been written there since.
func TestAShardDoesNotMoveWhileATransactionDecides(t *testing.T) {
	w := NewWorld(t)
	a := w.Start()
	bank, shop := a.Bank(), a.Account()
	hold := id.Hold.Parse(a.PlaceHold(NewKey(), bank, shop, 1).Is(201).ID())
	engine, err := idempotency.New(w.PoolAs("run"), idempotency.Config{Timeout: 10 * time.Minute})
	Must(t, err)
	a.Stop() // so that only this test's sessions wait for locks

	const worker = "SELECT groupid FROM pg_dist_placement WHERE shardid = get_shard_id_for_distribution_column('payments.tenants', 'acme')"
	ctx, books := t.Context(), ledger.New(w.PoolAs("run"), "acme")
	for _, c := range []struct {
		table string // whose rows it waits for
		run   func() error
	}{
		{"payments.accounts", func() error {
			return engine.Transact(ctx, "acme", func(ctx context.Context, tx *idempotency.Tx) error {
				_, err := tx.Exec(ctx, "SELECT FROM payments.accounts WHERE tenant_id = 'acme' FOR NO KEY UPDATE")
				return err
			})
		}},
		{"payments.accounts", func() error {
			return books.PlaceHold(ctx, &paydb.Hold{FromAccountID: id.Account.Parse(bank), ToAccountID: id.Account.Parse(shop), Amount: 7, Currency: "IDR"})
		}},
		{"payments.holds", func() error {
			_, err := books.VoidHold(ctx, hold)
			return err
		}},
	} {
		before := Value[int](w.DB, worker)
		release := w.Hold("SELECT FROM " + c.table + " WHERE tenant_id = 'acme' FOR UPDATE")
		decided := Later(c.run)
		w.AwaitWaiters(1)
		moved := Later(func() error {
			_, err := w.Admin.Exec(ctx, `SELECT citus_move_shard_placement(shardid, here.nodeid, there.nodeid, 'block_writes')
				FROM pg_dist_placement JOIN pg_dist_node here USING (groupid) JOIN pg_dist_node there ON there.groupid NOT IN (0, here.groupid)
				WHERE shardid = get_shard_id_for_distribution_column('payments.tenants', 'acme') LIMIT 1`)
			return err
		})
		w.AwaitWaiters(2) // the second is the move, or else the dropping of the old copy
		Equal(t, "the worker while a transaction waits for "+c.table, Value[int](w.DB, worker), before)
		release()
		Must(t, errors.Join(decided(), moved()))
	}
	w.Start().Transfer(NewKey(), bank, shop, 1).Is(201)
}
