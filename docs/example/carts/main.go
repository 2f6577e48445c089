// Command carts shows idempotent routes on chi.
package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"net/http"
	"os"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/idempotency/idemhttp"
	"github.com/sekali/sekali/db/migrator"
)

func main() {
	router, err := newService(context.Background(), os.Getenv("DATABASE_URL"))
	if err != nil {
		log.Fatal(err)
	}
	server := http.Server{Addr: cmp.Or(os.Getenv("ADDR"), "127.0.0.1:8090"), Handler: router, ReadTimeout: 10 * time.Second}
	log.Fatal(server.ListenAndServe())
}

// newService returns the service, which runs until ctx ends.
func newService(ctx context.Context, databaseURL string) (chi.Router, error) {
	if err := migrator.Idempotency.Up(ctx, databaseURL); err != nil {
		return nil, err
	}
	pool, err := pgxpool.New(ctx, databaseURL)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, pool.Close)
	if _, err := pool.Exec(ctx, "CREATE TABLE IF NOT EXISTS items (id serial PRIMARY KEY, list text NOT NULL, sku text NOT NULL)"); err != nil {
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

	// Keys are stored under a route's whole pattern, so these two routes do not share them.
	items := chi.NewRouter()
	items.Post("/items", guard.Wrap(addItem))
	router := chi.NewRouter()
	router.Mount("/carts/{list}", items)
	router.Mount("/wishlists/{list}", items)
	return router, nil
}

func addItem(w http.ResponseWriter, r *http.Request, tx *idempotency.Tx) error {
	list, sku := chi.URLParam(r, "list"), r.FormValue("sku")
	if sku == "" {
		return idemhttp.NewError(http.StatusBadRequest, "INVALID_REQUEST", "Send a sku.")
	}
	var id int
	if err := tx.QueryRow(r.Context(), "INSERT INTO items (list, sku) VALUES ($1, $2) RETURNING id", list, sku).Scan(&id); err != nil {
		return err
	}
	w.WriteHeader(http.StatusCreated)
	_, err := fmt.Fprintln(w, "item", id)
	return err
}
