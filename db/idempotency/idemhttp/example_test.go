package idemhttp_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/idempotency/idemhttp"
)

func ExampleGuardOf_Wrap() {
	ctx := context.Background()
	pool, err := pgxpool.New(ctx, os.Getenv("DATABASE_URL")) // after migrator.Idempotency.Up
	if err != nil {
		log.Fatal(err)
	}
	if _, err := pool.Exec(ctx, "CREATE TABLE invoices (number serial)"); err != nil {
		log.Fatal(err)
	}

	engine, err := idempotency.New(pool, idempotency.Config{})
	if err != nil {
		log.Fatal(err)
	}
	guard, err := idemhttp.New(engine, idemhttp.Config{
		Scope: func(r *http.Request) string { user, _, _ := r.BasicAuth(); return user },
	})
	if err != nil {
		log.Fatal(err)
	}

	mux := http.NewServeMux()
	mux.Handle("POST /invoices", guard.Wrap(func(w http.ResponseWriter, r *http.Request, tx *idempotency.Tx) error {
		var number int // or yourdb.New(tx).CreateInvoice(...)
		if err := tx.QueryRow(r.Context(), "INSERT INTO invoices DEFAULT VALUES RETURNING number").Scan(&number); err != nil {
			return err
		}
		w.WriteHeader(http.StatusCreated)
		_, err := fmt.Fprint(w, "invoice ", number)
		return err
	}))

	for range 2 {
		req, res := httptest.NewRequest(http.MethodPost, "/invoices", nil), httptest.NewRecorder()
		req.SetBasicAuth("user-9", "")
		req.Header.Set("Idempotency-Key", "march")
		mux.ServeHTTP(res, req)
		fmt.Printf("%d %s replayed=%q\n", res.Code, res.Body, res.Header().Get("Idempotent-Replayed"))
	}
	// Output:
	// 201 invoice 1 replayed=""
	// 201 invoice 1 replayed="true"
}
