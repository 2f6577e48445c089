// Command trips books a flight, books a hotel and charges a card, each once, wherever it is killed.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/idempotency/idemhttp"
	"github.com/sekali/sekali/db/migrator"
)

func main() {
	ctx := context.Background()
	handler, err := newService(ctx, os.Getenv("DATABASE_URL"), supplier(os.Getenv("SUPPLIER_URL")))
	if err != nil {
		log.Fatal(err)
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", cmp.Or(os.Getenv("ADDR"), "127.0.0.1:8090"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("http://%s\n", listener.Addr())
	server := http.Server{Handler: handler, ReadTimeout: 10 * time.Second}
	log.Fatal(server.Serve(listener))
}

func newService(ctx context.Context, databaseURL string, s supplier) (http.Handler, error) {
	if s == "" {
		return nil, errors.New("set SUPPLIER_URL")
	}
	if err := migrator.Idempotency.Up(ctx, databaseURL); err != nil {
		return nil, err
	}
	pool, err := pgxpool.New(ctx, databaseURL)
	if err != nil {
		return nil, err
	}
	if _, err := pool.Exec(ctx, schema); err != nil {
		return nil, err
	}

	engine, err := idempotency.New(pool, idempotency.Config{})
	if err != nil {
		return nil, err
	}
	go engine.Sweep(ctx)
	const route = "POST /trips"
	trips, err := idempotency.NewExternal(engine, idempotency.ExternalConfig{Endpoint: route, Prepare: s.prepare, Answer: describeTrip, Timeout: 2 * time.Second, Lease: 5 * time.Second})
	if err != nil {
		return nil, err
	}
	go trips.Recover(ctx) // finishes the trips whose clients never return
	// A real service takes the scope from its authentication.
	guard, err := idemhttp.New(engine, idemhttp.Config{Scope: func(*http.Request) string { return "demo" }})
	if err != nil {
		return nil, err
	}

	mux := http.NewServeMux()
	mux.HandleFunc(route, func(w http.ResponseWriter, r *http.Request) {
		var result idempotency.Result
		req, _, err := guard.Read(w, r)
		if err == nil {
			result, err = trips.Do(r.Context(), req, recordTrip)
		}
		if err := guard.Respond(w, result, err); err != nil {
			idemhttp.WriteError(w, r, err)
		}
	})
	return mux, nil
}
