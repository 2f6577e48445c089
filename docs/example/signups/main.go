// Command signups inserts a River job in the transaction that holds a request's key.
package main

import (
	"cmp"
	"context"
	_ "embed"
	"log"
	"net/http"
	"os"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"example.com/premiums/signups/signupdb"
	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/idempotency/idemhttp"
	"github.com/sekali/sekali/db/migrator"
)

func main() {
	handler, err := newService(context.Background(), os.Getenv("DATABASE_URL"))
	if err != nil {
		log.Fatal(err)
	}
	server := http.Server{Addr: cmp.Or(os.Getenv("ADDR"), "127.0.0.1:8090"), Handler: handler, ReadTimeout: 10 * time.Second}
	log.Fatal(server.ListenAndServe())
}

// newService returns the service, which runs until ctx ends.
func newService(ctx context.Context, databaseURL string) (http.Handler, error) {
	pool, err := pgxpool.New(ctx, databaseURL)
	if err != nil {
		return nil, err
	}
	if err := migrate(ctx, pool); err != nil {
		return nil, err
	}

	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(sendWelcome))
	jobs, err := river.NewClient(riverpgxv5.New(pool), &river.Config{
		Workers: workers, Queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: 2}},
	})
	if err != nil {
		return nil, err
	}
	if err := jobs.Start(ctx); err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { <-jobs.Stopped(); pool.Close() })

	engine, err := idempotency.New(pool, idempotency.Config{})
	if err != nil {
		return nil, err
	}
	go engine.Sweep(ctx)
	// A real service takes the scope from its authentication.
	guard, err := idemhttp.New(engine, idemhttp.Config{Scope: func(*http.Request) string { return "demo" }})
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	mux.Handle("POST /users", guard.Wrap(service{signupdb.New(pool), jobs}.signUp))
	return mux, nil
}

//go:embed schema.sql
var schema string

// migrate installs the service's own tables, River's and the engine's.
func migrate(ctx context.Context, pool *pgxpool.Pool) error {
	if _, err := pool.Exec(ctx, schema); err != nil {
		return err
	}
	riverMigrator, err := rivermigrate.New(riverpgxv5.New(pool), nil)
	if err != nil {
		return err
	}
	if _, err := riverMigrator.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return err
	}
	return migrator.Idempotency.Up(ctx, pool.Config().ConnString())
}
