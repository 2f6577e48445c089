package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/json"
	"io"
	"net/http"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/labstack/echo/v4"

	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/tools/bench/benchdb"
)

//go:embed textbook.sql
var textbookSchema string

// addTextbookRoutes serves the baselines. They have one statement for each round trip, and no API keys, validation,
// log or events.
func addTextbookRoutes(e *echo.Echo, pool *pgxpool.Pool) {
	e.GET("/v1/accounts/:id", readBalance(pool))
	e.POST("/v1/transfers", keyed(pool, createTransfer))
	e.POST("/v1/transactions", keyed(pool, createTransaction))
	for _, path := range []string{"/wrap", "/idemsql", "/functions"} {
		e.POST(path, keyed(pool, createNote))
	}
	e.POST("/once", consumeNote(pool))
}

func readBalance(pool *pgxpool.Pool) echo.HandlerFunc {
	return func(c echo.Context) error {
		balance, err := benchdb.New(pool).GetBalance(context.Background(), benchdb.GetBalanceParams{Tenant: tenantOf(c), ID: id.Account.Parse(c.Param("id"))})
		if err != nil {
			return err
		}
		return c.JSON(http.StatusOK, echo.Map{"balance": balance})
	}
}

// consumeNote is the textbook's consumer of messages. It inserts a key, and has no hash or answer to store.
func consumeNote(pool *pgxpool.Pool) echo.HandlerFunc {
	return func(c echo.Context) error {
		body, err := io.ReadAll(c.Request().Body)
		if err != nil {
			return err
		}
		ctx := context.Background()
		err = pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
			claimed, err := benchdb.New(tx).ClaimKey(ctx, benchdb.ClaimKeyParams{Tenant: tenantOf(c), Key: keyOf(c), Endpoint: c.Path(), Hash: []byte{}})
			if claimed > 0 {
				_, err = benchdb.New(tx).CreateNote(ctx, string(body))
			}
			return err
		})
		if err != nil {
			return err
		}
		return c.NoContent(http.StatusOK)
	}
}

// effect does a request's work, and returns its answer.
type effect func(ctx context.Context, q *benchdb.Queries, c echo.Context, body []byte) ([]byte, error)

// keyed is the textbook's key: an INSERT before the effect, and an UPDATE after it.
func keyed(pool *pgxpool.Pool, do effect) echo.HandlerFunc {
	return func(c echo.Context) error {
		body, err := io.ReadAll(c.Request().Body)
		if err != nil {
			return err
		}
		ctx, tenant, key, hash := context.Background(), tenantOf(c), keyOf(c), sha256.Sum256(body)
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
			if answer, err = do(ctx, q, c, body); err != nil {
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

func createTransfer(ctx context.Context, q *benchdb.Queries, c echo.Context, body []byte) ([]byte, error) {
	var t transferJSON
	if err := json.Unmarshal(body, &t); err != nil {
		return nil, err
	}
	if err := moveMoney(ctx, q, tenantOf(c), &t); err != nil {
		return nil, err
	}
	return json.Marshal(t)
}

// createTransaction locks one pair of accounts after another. Two at once could deadlock, so its load has one connection.
func createTransaction(ctx context.Context, q *benchdb.Queries, c echo.Context, body []byte) ([]byte, error) {
	var t transactionJSON
	if err := json.Unmarshal(body, &t); err != nil {
		return nil, err
	}
	for i := range t.Transfers {
		if err := moveMoney(ctx, q, tenantOf(c), &t.Transfers[i]); err != nil {
			return nil, err
		}
	}
	return json.Marshal(t)
}

func moveMoney(ctx context.Context, q *benchdb.Queries, tenant string, t *transferJSON) error {
	t.ID, t.CreatedAt = id.New(), time.Now()
	fromID, toID := id.Account.Parse(t.From), id.Account.Parse(t.To)
	if err := q.LockPair(ctx, benchdb.LockPairParams{Tenant: tenant, FromID: fromID, ToID: toID}); err != nil {
		return err
	}
	from, err := q.AddToBalance(ctx, benchdb.AddToBalanceParams{Tenant: tenant, ID: fromID, Balance: -t.Amount})
	if err != nil {
		return err
	}
	to, err := q.AddToBalance(ctx, benchdb.AddToBalanceParams{Tenant: tenant, ID: toID, Balance: t.Amount})
	if err != nil {
		return err
	}
	if err := q.CreateTransfer(ctx, benchdb.CreateTransferParams{Tenant: tenant, ID: t.ID, FromID: fromID, ToID: toID, Amount: t.Amount}); err != nil {
		return err
	}
	return q.CreateEntries(ctx, benchdb.CreateEntriesParams{
		Tenant: tenant, TransferID: t.ID, Amount: t.Amount,
		FromID: fromID, FromVersion: from.Version, FromBalance: from.Balance, ToID: toID, ToVersion: to.Version, ToBalance: to.Balance,
	})
}
