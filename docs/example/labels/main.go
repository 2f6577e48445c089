// Command labels buys each shipping label once from a courier, wherever it is killed.
package main

import (
	"cmp"
	"context"
	"log"
	"net/http"
	"os"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/idempotency/idemhttp"
	"github.com/sekali/sekali/db/migrator"
)

func main() {
	handler, err := newService(context.Background(), os.Getenv("DATABASE_URL"), courier(os.Getenv("COURIER_URL")))
	if err != nil {
		log.Fatal(err)
	}
	server := http.Server{Addr: cmp.Or(os.Getenv("ADDR"), "127.0.0.1:8090"), Handler: handler, ReadTimeout: 10 * time.Second}
	log.Fatal(server.ListenAndServe())
}

// newService returns the service, which runs until ctx ends.
func newService(ctx context.Context, databaseURL string, c courier) (http.Handler, error) {
	if err := migrator.Idempotency.Up(ctx, databaseURL); err != nil {
		return nil, err
	}
	pool, err := pgxpool.New(ctx, databaseURL)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, pool.Close)
	if _, err := pool.Exec(ctx, "CREATE TABLE IF NOT EXISTS labels (order_id text NOT NULL, tracking text NOT NULL)"); err != nil {
		return nil, err
	}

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
	return mux, idemhttp.HandleOutside(ctx, mux, guard, "POST /labels", buyLabel(c))
}
