package idemsql_test

import (
	"database/sql"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"

	_ "github.com/jackc/pgx/v5/stdlib"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/idempotency/idemhttp"
	"github.com/sekali/sekali/db/idempotency/idemsql"
)

func Example() {
	db, err := sql.Open("pgx", os.Getenv("DATABASE_URL")) // after migrator.Idempotency.Up
	if err != nil {
		log.Fatal(err)
	}
	db.SetMaxOpenConns(10)
	if _, err := db.Exec("CREATE TABLE invoices (number serial)"); err != nil {
		log.Fatal(err)
	}

	engine, err := idemsql.New(db, idempotency.Config{})
	if err != nil {
		log.Fatal(err)
	}
	guard, err := idemhttp.New(engine, idemhttp.Config{ // or idemecho.New
		Scope: func(r *http.Request) string { user, _, _ := r.BasicAuth(); return user },
	})
	if err != nil {
		log.Fatal(err)
	}

	mux := http.NewServeMux()
	mux.Handle("POST /invoices", guard.Wrap(func(w http.ResponseWriter, r *http.Request, tx *sql.Tx) error {
		var number int
		if err := tx.QueryRowContext(r.Context(), "INSERT INTO invoices DEFAULT VALUES RETURNING number").Scan(&number); err != nil {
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
