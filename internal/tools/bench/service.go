package main

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/labstack/echo/v4"

	"github.com/sekali/sekali/internal/tools/bench/benchdb"
)

// serviceCommand is another team's Echo service. It is either the textbook, or the same routes on Sekali's library.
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
	if s.Server == textbook {
		addTextbookRoutes(e, pool)
	} else if err := addLibraryRoutes(e, pool); err != nil {
		return err
	}
	go http.ListenAndServe(s.Addr, e) //nolint:errcheck,gosec // the benchmark reports a service that does not listen
	<-ctx.Done()
	return nil
}

// tenantOf trusts the caller, since the service has no API keys.
func tenantOf(c echo.Context) string {
	return strings.TrimPrefix(c.Request().Header.Get("Authorization"), "Bearer ")
}

func keyOf(c echo.Context) string { return c.Request().Header.Get("Idempotency-Key") }

type transferJSON struct {
	ID        uuid.UUID `json:"id"`
	From      string    `json:"from_account_id"`
	To        string    `json:"to_account_id"`
	Amount    int64     `json:"amount"`
	Currency  string    `json:"currency"`
	CreatedAt time.Time `json:"created_at"`
}

type transactionJSON struct {
	Transfers []transferJSON `json:"transfers"`
}

func createNote(ctx context.Context, q *benchdb.Queries, c echo.Context, body []byte) ([]byte, error) {
	noteID, err := q.CreateNote(ctx, string(body))
	return noteAnswer(c, noteID, body), err
}

// noteAnswer has the note's id, and the note too if the query asks for it.
func noteAnswer(c echo.Context, noteID int64, body []byte) []byte {
	if c.QueryString() == "echo" {
		return fmt.Appendf(nil, `{"id":"%d","note":%s}`, noteID, body)
	}
	return fmt.Appendf(nil, `{"id":"%d"}`, noteID)
}
