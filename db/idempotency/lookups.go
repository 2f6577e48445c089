package idempotency

import (
	"context"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sekali/sekali/db/idempotency/internal/enginedb"
	"github.com/sekali/sekali/db/idempotency/internal/pipe"
	"github.com/sekali/sekali/db/keydb"
)

// Lookups returns a view of pool, for sqlc's New, that plans each statement as
// [Config.PlanForLookups] does. It spends no extra round trip.
func Lookups(pool *pgxpool.Pool) keydb.DBTX {
	return pipe.Prefixed{Pool: pool, Acquire: Acquire, Prefix: func(ctx context.Context, db Pipeline) {
		_ = enginedb.New(db).PlanForLookups(ctx) // a queued statement reports its error later
	}}
}
