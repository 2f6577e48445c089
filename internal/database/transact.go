package database

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/ledger"
	"github.com/sekali/sekali/db/paydb"
)

// commandTimeout is far longer than a request's, because one command may update all of a tenant's events.
const commandTimeout = 10 * time.Minute

// Transact runs an operator's command in one of the engine's transactions, whose
// commit is durable even where synchronous_commit is off.
func Transact(ctx context.Context, pool *pgxpool.Pool, fn func(context.Context, *paydb.Queries) error) error {
	return TransactOn(ctx, pool, func(ctx context.Context, db paydb.DBTX) error { return fn(ctx, paydb.New(db)) })
}

// TransactOn is Transact for a function that needs the transaction itself.
func TransactOn(ctx context.Context, pool *pgxpool.Pool, fn func(context.Context, paydb.DBTX) error) error {
	engine, err := idempotency.New(pool, idempotency.Config{Timeout: commandTimeout})
	if err != nil {
		return err
	}
	return engine.Transact(ctx, "operator", func(ctx context.Context, tx *idempotency.Tx) error { return fn(ctx, tx) })
}

// JoinLane returns the ledger for a group's handler. From then on its transaction waits for an account only as
// its lane may. The statements that it queues report their errors later.
func JoinLane(ctx context.Context, tx *idempotency.Tx, tenant string) ledger.Ledger {
	books := ledger.New(tx.Pipeline(), tenant)
	row, mayWaitForAll := idempotency.MayWait(ctx)
	if account, err := uuid.Parse(row); err == nil {
		_ = books.Lock(ctx, account)
	}
	if !mayWaitForAll {
		_ = books.SkipLocked(ctx)
	}
	return books
}
