package main

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/labstack/echo/v4"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/idempotency/idemecho"
	"github.com/sekali/sekali/db/idempotency/idemsql"
	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/tools/bench/benchdb"
)

//go:embed textbook.sql
var textbookSchema string

// serviceCommand is another team's Echo service. As the textbook, it has one statement for each round trip, and no API
// keys, validation, log or events. As sekali, it has one insert behind the library's guard.
type serviceCommand struct {
	Server      subject `arg:""`
	Connections int32   `help:"The size of its pool."`
	Addr        string  `env:"SEKALI_ADDR"`
}

func (s *serviceCommand) Run(ctx context.Context, flags *cli) error {
	config, err := pgxpool.ParseConfig(flags.DatabaseURL)
	if err != nil {
		return err
	}
	config.MaxConns = s.Connections
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return err
	}
	defer pool.Close()

	e := echo.New()
	e.GET("/readyz", func(c echo.Context) error { return c.NoContent(http.StatusOK) })
	if s.Server == textbook {
		e.POST("/v1/transfers", keyed(pool, createTransfer))
		e.POST("/notes", keyed(pool, createNote))
		e.POST("/sql/notes", keyed(pool, createNote))
	} else if err := cmp.Or(guardNotes(e, pool), guardNotesOnSQL(e, config)); err != nil {
		return err
	}
	go http.ListenAndServe(s.Addr, e) //nolint:errcheck,gosec // the benchmark reports a service that does not listen
	<-ctx.Done()
	return nil
}

func guardNotes(e *echo.Echo, pool *pgxpool.Pool) error {
	engine, err := idempotency.New(pool, idempotency.Config{})
	if err != nil {
		return err
	}
	guard, err := idemecho.New(engine, idemecho.Config{Scope: tenantOf})
	if err != nil {
		return err
	}
	e.POST("/notes", guard.Wrap(func(c echo.Context, tx *idempotency.Tx) error {
		body, err := io.ReadAll(c.Request().Body)
		if err != nil {
			return err
		}
		answer, err := createNote(c.Request().Context(), benchdb.New(tx), tenantOf(c), body)
		if err != nil {
			return err
		}
		return c.JSONBlob(http.StatusCreated, answer)
	}))
	return nil
}

func guardNotesOnSQL(e *echo.Echo, config *pgxpool.Config) error {
	db := stdlib.OpenDB(*config.ConnConfig)
	db.SetMaxOpenConns(int(config.MaxConns))
	db.SetMaxIdleConns(int(config.MaxConns))
	engine, err := idemsql.New(db, idempotency.Config{})
	if err != nil {
		return err
	}
	guard, err := idemecho.New(engine, idemecho.Config{Scope: tenantOf})
	if err != nil {
		return err
	}
	e.POST("/sql/notes", guard.Wrap(func(c echo.Context, tx *sql.Tx) error {
		body, err := io.ReadAll(c.Request().Body)
		if err != nil {
			return err
		}
		var noteID int64
		if err := tx.QueryRowContext(c.Request().Context(), "INSERT INTO textbook.notes (body) VALUES ($1) RETURNING id", string(body)).Scan(&noteID); err != nil {
			return err
		}
		return c.JSONBlob(http.StatusCreated, fmt.Appendf(nil, `{"id":"%d"}`, noteID))
	}))
	return nil
}

func tenantOf(c echo.Context) string { return c.Request().Header.Get("Authorization") }

// effect does a request's work, and returns its answer.
type effect func(ctx context.Context, q *benchdb.Queries, tenant string, body []byte) ([]byte, error)

// keyed is the textbook's key: an INSERT before the effect, and an UPDATE after it.
func keyed(pool *pgxpool.Pool, do effect) echo.HandlerFunc {
	return func(c echo.Context) error {
		body, err := io.ReadAll(c.Request().Body)
		if err != nil {
			return err
		}
		ctx, tenant, key, hash := context.Background(), tenantOf(c), c.Request().Header.Get("Idempotency-Key"), sha256.Sum256(body)
		var answer []byte
		err = pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
			q := benchdb.New(tx)
			claimed, err := q.ClaimKey(ctx, benchdb.ClaimKeyParams{Tenant: tenant, Key: key, Endpoint: c.Path(), Hash: hash[:]})
			if err != nil {
				return err
			}
			if claimed == 0 {
				stored, err := q.LockKey(ctx, benchdb.LockKeyParams{Tenant: tenant, Key: key, Endpoint: c.Path()})
				if answer = stored.Answer; err == nil && !bytes.Equal(stored.Hash, hash[:]) {
					return echo.ErrUnprocessableEntity
				}
				c.Response().Header().Set("Idempotent-Replayed", "true")
				return err
			}
			if answer, err = do(ctx, q, tenant, body); err != nil {
				return err
			}
			return q.StoreAnswer(ctx, benchdb.StoreAnswerParams{Tenant: tenant, Key: key, Endpoint: c.Path(), Answer: answer})
		})
		if err != nil {
			return err
		}
		return c.JSONBlob(http.StatusCreated, answer)
	}
}

func createNote(ctx context.Context, q *benchdb.Queries, _ string, body []byte) ([]byte, error) {
	noteID, err := q.CreateNote(ctx, string(body))
	return fmt.Appendf(nil, `{"id":"%d"}`, noteID), err
}

func createTransfer(ctx context.Context, q *benchdb.Queries, tenant string, body []byte) ([]byte, error) {
	t := struct {
		ID        uuid.UUID `json:"id"`
		From      string    `json:"from_account_id"`
		To        string    `json:"to_account_id"`
		Amount    int64     `json:"amount"`
		Currency  string    `json:"currency"`
		CreatedAt time.Time `json:"created_at"`
	}{ID: id.New(), CreatedAt: time.Now()}
	if err := json.Unmarshal(body, &t); err != nil {
		return nil, err
	}
	fromID, toID := id.Account.Parse(t.From), id.Account.Parse(t.To)
	if err := q.LockPair(ctx, benchdb.LockPairParams{Tenant: tenant, FromID: fromID, ToID: toID}); err != nil {
		return nil, err
	}
	from, err := q.AddToBalance(ctx, benchdb.AddToBalanceParams{Tenant: tenant, ID: fromID, Balance: -t.Amount})
	if err != nil {
		return nil, err
	}
	to, err := q.AddToBalance(ctx, benchdb.AddToBalanceParams{Tenant: tenant, ID: toID, Balance: t.Amount})
	if err != nil {
		return nil, err
	}
	if err := q.CreateTransfer(ctx, benchdb.CreateTransferParams{Tenant: tenant, ID: t.ID, FromID: fromID, ToID: toID, Amount: t.Amount}); err != nil {
		return nil, err
	}
	err = q.CreateEntries(ctx, benchdb.CreateEntriesParams{
		Tenant: tenant, TransferID: t.ID, Amount: t.Amount,
		FromID: fromID, FromVersion: from.Version, FromBalance: from.Balance, ToID: toID, ToVersion: to.Version, ToBalance: to.Balance,
	})
	if err != nil {
		return nil, err
	}
	return json.Marshal(t)
}
