package main

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/labstack/echo/v4"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/idempotency/idemecho"
	"github.com/sekali/sekali/db/idempotency/idemsql"
	"github.com/sekali/sekali/db/keydb"
	"github.com/sekali/sekali/db/ledger"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/tools/bench/benchdb"
)

// addLibraryRoutes serves the textbook's routes through each of the library's interfaces.
func addLibraryRoutes(e *echo.Echo, pool *pgxpool.Pool) error {
	db := stdlib.OpenDB(*pool.Config().ConnConfig)
	db.SetMaxOpenConns(int(pool.Config().MaxConns))
	db.SetMaxIdleConns(int(pool.Config().MaxConns))
	engine, err := idempotency.New(pool, idempotency.Config{})
	sqlEngine, sqlErr := idemsql.New(db, idempotency.Config{})
	if err := errors.Join(err, sqlErr); err != nil {
		return err
	}
	guard, err := idemecho.New(engine, idemecho.Config{Scope: tenantOf})
	sqlGuard, sqlErr := idemecho.New(sqlEngine, idemecho.Config{Scope: tenantOf})
	if err := errors.Join(err, sqlErr); err != nil {
		return err
	}
	e.POST("/wrap", guard.Wrap(handle(func(c echo.Context, tx *idempotency.Tx, body []byte) ([]byte, error) {
		return createNote(c.Request().Context(), benchdb.New(tx), c, body)
	})))
	e.POST("/idemsql", sqlGuard.Wrap(handle(createNoteOnSQL)))
	e.POST("/functions", createNoteWithFunctions(pool))
	e.POST("/once", createNoteOnce(engine))
	e.POST("/v1/transfers", guard.Wrap(handle(transferOnLedger)))
	e.POST("/v1/transactions", guard.Wrap(handle(postOnLedger)))
	return nil
}

// handle returns a guard's handler, which reads the body and sends the answer of do.
func handle[Tx any](do func(c echo.Context, tx Tx, body []byte) ([]byte, error)) func(echo.Context, Tx) error {
	return func(c echo.Context, tx Tx) error {
		body, err := io.ReadAll(c.Request().Body)
		if err != nil {
			return err
		}
		answer, err := do(c, tx, body)
		if err != nil {
			return err
		}
		return c.JSONBlob(http.StatusCreated, answer)
	}
}

// createNoteOnSQL has the text of CreateNote, whose generated code needs pgx.
func createNoteOnSQL(c echo.Context, tx *sql.Tx, body []byte) ([]byte, error) {
	var noteID int64
	err := tx.QueryRowContext(c.Request().Context(), "INSERT INTO textbook.notes (body) VALUES ($1) RETURNING id", string(body)).Scan(&noteID)
	return noteAnswer(c, noteID, body), err
}

// createNoteWithFunctions follows docs/protocol.md, with one statement for each round trip.
func createNoteWithFunctions(pool *pgxpool.Pool) echo.HandlerFunc {
	return func(c echo.Context) error {
		body, err := io.ReadAll(c.Request().Body)
		if err != nil {
			return err
		}
		ctx, scope, key := context.Background(), tenantOf(c), keyOf(c)
		var answer []byte
		err = pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
			claim, err := keydb.New(tx).Claim(ctx, keydb.ClaimParams{Scope: scope, Endpoint: c.Path(), Key: key, Request: string(body)})
			if err != nil {
				return err
			}
			if claim.Verdict != "won" { // The load sends no key twice.
				return echo.ErrConflict
			}
			if answer, err = createNote(ctx, benchdb.New(tx), c, body); err != nil {
				return err
			}
			_, err = keydb.New(tx).Finish(ctx, keydb.FinishParams{
				Scope: scope, Endpoint: c.Path(), Key: key, Status: http.StatusCreated, Body: string(answer),
				Retention: 24 * time.Hour, ContentType: echo.MIMEApplicationJSON,
			})
			return err
		})
		if err != nil {
			return err
		}
		return c.JSONBlob(http.StatusCreated, answer)
	}
}

func createNoteOnce(engine *idempotency.Engine) echo.HandlerFunc {
	return func(c echo.Context) error {
		body, err := io.ReadAll(c.Request().Body)
		if err != nil {
			return err
		}
		message := idempotency.Request{Scope: tenantOf(c), Endpoint: c.Path(), Key: keyOf(c)}
		_, err = engine.Once(context.Background(), message, func(ctx context.Context, tx *idempotency.Tx) error {
			_, err := benchdb.New(tx).CreateNote(ctx, string(body))
			return err
		})
		if err != nil {
			return err
		}
		return c.NoContent(http.StatusOK)
	}
}

func transferOnLedger(c echo.Context, tx *idempotency.Tx, body []byte) ([]byte, error) {
	var t transferJSON
	if err := json.Unmarshal(body, &t); err != nil {
		return nil, err
	}
	if err := ledger.New(tx, tenantOf(c)).Transfer(c.Request().Context(), t.forLedger()); err != nil {
		return nil, err
	}
	return json.Marshal(t)
}

func postOnLedger(c echo.Context, tx *idempotency.Tx, body []byte) ([]byte, error) {
	var t transactionJSON
	if err := json.Unmarshal(body, &t); err != nil {
		return nil, err
	}
	transfers := make([]*paydb.Transfer, len(t.Transfers))
	for i := range transfers {
		transfers[i] = t.Transfers[i].forLedger()
	}
	if err := ledger.New(tx, tenantOf(c)).Post(c.Request().Context(), &paydb.Transaction{}, transfers); err != nil {
		return nil, err
	}
	return json.Marshal(t)
}

// forLedger gives t its id and its time, and returns it as the ledger takes it.
func (t *transferJSON) forLedger() *paydb.Transfer {
	t.ID, t.CreatedAt = id.New(), time.Now()
	return &paydb.Transfer{
		ID: t.ID, FromAccountID: id.Account.Parse(t.From), ToAccountID: id.Account.Parse(t.To), Amount: t.Amount, Currency: t.Currency, CreatedAt: t.CreatedAt,
	}
}
