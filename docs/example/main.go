// Command premiums is a service of another team's that uses Sekali's engine and
// none of its payments API: it records insurance premiums, each at most once.
package main

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"log"
	"os"
	"strings"

	"github.com/golang-migrate/migrate/v4"
	_ "github.com/golang-migrate/migrate/v4/database/pgx/v5"
	"github.com/golang-migrate/migrate/v4/source/iofs"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/idempotency/idemecho"
	"github.com/sekali/sekali/db/migrator"
)

func main() {
	databaseURL := os.Getenv("DATABASE_URL")
	if databaseURL == "" {
		log.Fatal("set DATABASE_URL")
	}
	e, err := newService(context.Background(), databaseURL)
	if err != nil {
		log.Fatal(err)
	}
	log.Fatal(e.Start(cmp.Or(os.Getenv("ADDR"), "127.0.0.1:8090")))
}

// newService returns the service, which runs until ctx ends.
func newService(ctx context.Context, databaseURL string) (*echo.Echo, error) {
	if err := errors.Join(migrateOwnTables(databaseURL), migrator.Idempotency.Up(ctx, databaseURL)); err != nil {
		return nil, err
	}
	pool, err := pgxpool.New(ctx, databaseURL)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, pool.Close)

	engine, err := idempotency.New(pool, idempotency.Config{})
	if err != nil {
		return nil, err
	}
	go engine.Sweep(ctx)
	guard, err := idemecho.New(engine, idemecho.Config{Scope: agent, MinKeyLength: 8, MaxKeyLength: 64})
	if err != nil {
		return nil, err
	}

	e := echo.New()
	e.Use(middleware.Recover(), middleware.RequestID(), requireAgent)
	e.POST("/premiums", guard.Wrap(payPremium))
	return e, nil
}

// agent is the caller. A real service takes it from its authentication, and not from a header.
func agent(c echo.Context) string { return c.Request().Header.Get("X-Agent") }

func requireAgent(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if agent(c) == "" {
			return echo.NewHTTPError(401, "send an X-Agent header")
		}
		return next(c)
	}
}

//go:embed schema
var schema embed.FS

// migrateOwnTables keeps its version in golang-migrate's usual schema_migrations.
func migrateOwnTables(databaseURL string) error {
	files, err := iofs.New(schema, "schema")
	if err != nil {
		return err
	}
	_, address, _ := strings.Cut(databaseURL, "://")
	m, err := migrate.NewWithSourceInstance("iofs", files, "pgx5://"+address)
	if err != nil {
		return err
	}
	defer m.Close()
	if err := m.Up(); !errors.Is(err, migrate.ErrNoChange) {
		return err
	}
	return nil
}
