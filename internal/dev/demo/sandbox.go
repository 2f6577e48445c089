package demo

import (
	"context"
	"errors"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sekali/sekali/db/paydb"
)

// sessionPrefix starts the name of the database session that dev holds. The sandbox's URL follows it.
const sessionPrefix = "sekali dev, sandbox at "

// AnnounceSandbox tells commands on the same database where dev's sandbox is, until
// stop is called. The address is in the name of an open session and is not stored,
// so it cannot outlive dev or reach another database in a dump.
func AnnounceSandbox(ctx context.Context, pool *pgxpool.Pool, sandboxURL string) (stop func(), err error) {
	config := pool.Config().ConnConfig
	config.RuntimeParams["application_name"] = sessionPrefix + sandboxURL
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	return func() { _ = conn.Close(context.WithoutCancel(ctx)) }, nil
}

// FindSandbox returns the URL of the sandbox of the dev that is running on pool's
// database, or "" if there is none.
func FindSandbox(ctx context.Context, pool *pgxpool.Pool) (string, error) {
	name, err := paydb.New(pool).FindSessionName(ctx, sessionPrefix)
	if errors.Is(err, pgx.ErrNoRows) {
		return "", nil
	}
	return strings.TrimPrefix(name, sessionPrefix), err
}
