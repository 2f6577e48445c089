package idemecho_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"

	"github.com/labstack/echo/v4"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/idempotency/idemecho"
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
	guard, err := idemecho.New(engine, idemecho.Config{
		Scope: func(c echo.Context) string { user, _, _ := c.Request().BasicAuth(); return user },
	})
	if err != nil {
		log.Fatal(err)
	}

	e := echo.New()
	e.POST("/invoices", guard.Wrap(func(c echo.Context, tx *idempotency.Tx) error {
		var number int // or yourdb.New(tx).CreateInvoice(...)
		if err := tx.QueryRow(c.Request().Context(), "INSERT INTO invoices DEFAULT VALUES RETURNING number").Scan(&number); err != nil {
			return err
		}
		return c.String(http.StatusCreated, fmt.Sprint("invoice ", number))
	}))

	for range 2 {
		req, res := httptest.NewRequest(http.MethodPost, "/invoices", nil), httptest.NewRecorder()
		req.SetBasicAuth("user-9", "")
		req.Header.Set("Idempotency-Key", "march")
		e.ServeHTTP(res, req)
		fmt.Printf("%d %s replayed=%q\n", res.Code, res.Body, res.Header().Get("Idempotent-Replayed"))
	}
	// Output:
	// 201 invoice 1 replayed=""
	// 201 invoice 1 replayed="true"
}
