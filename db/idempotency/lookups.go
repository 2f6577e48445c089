package idempotency

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sekali/sekali/db/idempotency/internal/enginedb"
	"github.com/sekali/sekali/db/idempotency/internal/pipe"
	"github.com/sekali/sekali/db/keydb"
)

// Lookups returns a view of pool, for sqlc's New, that plans each statement as
// [Config.PlanForLookups] does. It spends no extra round trip.
func Lookups(pool *pgxpool.Pool) keydb.DBTX {
	return pipe.Prefixed{Prefix: planForLookups, Acquire: func(ctx context.Context) (context.Context, *pgx.Conn, func(error) error, error) {
		conn, err := Acquire(ctx, pool)
		if err != nil {
			return nil, nil, nil, err
		}
		return ctx, conn.Conn(), func(err error) error { conn.Release(); return err }, nil
	}}
}

// Reads is [Lookups] for a scope's reads, which each take one round trip and no transaction. They share connections with
// its requests, may take half of [Config.Timeout], and return [ErrUnavailable] as those do.
func (e *Engine) Reads(scope string) keydb.DBTX {
	return pipe.Prefixed{Prefix: planForLookups, Acquire: func(ctx context.Context) (context.Context, *pgx.Conn, func(error) error, error) {
		conn, leave, err := e.connect(ctx, turn{gate: e.requests, scope: scope})
		if err != nil {
			return nil, nil, nil, err
		}
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), e.waitTimeout()) // a client that leaves would cost the connection
		return ctx, conn.Conn(), func(err error) error {
			if err != nil && (conn.Conn().IsClosed() || IsUnavailable(err)) {
				err = unavailable(err)
			}
			cancel()
			conn.Release()
			leave()
			return err
		}, nil
	}}
}

func planForLookups(ctx context.Context, db Pipeline) {
	_ = enginedb.New(db).PlanForLookups(ctx) // a queued statement reports its error later
}
