package main

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"os"

	"github.com/jackc/pgx/v5"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/server"
	"github.com/sekali/sekali/internal/tools/bench/benchdb"
)

// baselineCommand is sekali serve with another way of making a transfer.
type baselineCommand struct {
	Server          subject `arg:""`
	server.Settings `embed:""`
}

func (c *baselineCommand) Run(ctx context.Context, flags *cli) error {
	s, err := server.New(ctx, flags.DatabaseURL, c.Settings, slog.New(slog.NewJSONHandler(os.Stderr, nil)))
	if err != nil {
		return err
	}
	defer s.Close()
	s.API.Transfers = func(ctx context.Context, req idempotency.Request, t *paydb.Transfer, success idempotency.Answer) (result idempotency.Result, err error) {
		result.Answer, t.TenantID = success, req.Scope
		err = pgx.BeginFunc(ctx, s.API.Pool, func(tx pgx.Tx) error {
			if c.Server == unkeyed {
				return transfer(ctx, tx, t)
			}
			return keyedTransfer(ctx, tx, req, t, &result)
		})
		return result, err
	}
	return s.ListenAndRun(ctx)
}

func keyedTransfer(ctx context.Context, tx pgx.Tx, req idempotency.Request, t *paydb.Transfer, result *idempotency.Result) error {
	q := benchdb.New(tx)
	claimed, err := q.ClaimKey(ctx, benchdb.ClaimKeyParams{
		TenantID: req.Scope, Key: req.Key, Endpoint: req.Endpoint, Fingerprint: req.Fingerprint[:], RequestID: req.ID,
	})
	if err != nil {
		return err
	}
	if claimed == 0 {
		key, err := q.LockKey(ctx, benchdb.LockKeyParams{TenantID: req.Scope, Key: req.Key, Endpoint: req.Endpoint})
		if err != nil || !bytes.Equal(key.Fingerprint, req.Fingerprint[:]) {
			return errors.Join(idempotency.ErrKeyReused, err)
		}
		*result = idempotency.Result{
			Answer:   idempotency.Answer{Status: int(*key.ResponseStatus), ContentType: key.ContentType, Location: key.Location, Body: key.Body},
			Replayed: true, RequestID: key.RequestID, ExpiresAt: *key.ExpiresAt,
		}
		return nil
	}
	if err := transfer(ctx, tx, t); err != nil {
		return err
	}
	expiresAt, err := q.StoreAnswer(ctx, benchdb.StoreAnswerParams{
		TenantID: req.Scope, Key: req.Key, Endpoint: req.Endpoint,
		ResponseStatus: new(int16(201)), ContentType: result.ContentType, Location: result.Location, Body: result.Body,
	})
	if err == nil {
		result.ExpiresAt = *expiresAt
	}
	return err
}

// transfer leaves the money rules to the constraints: the benchmark sends nothing that they refuse.
func transfer(ctx context.Context, tx pgx.Tx, t *paydb.Transfer) error {
	q := benchdb.New(tx)
	err := q.LockPair(ctx, benchdb.LockPairParams{TenantID: t.TenantID, FromID: t.FromAccountID, ToID: t.ToAccountID})
	if err != nil {
		return err
	}
	from, err := q.AddToBalance(ctx, benchdb.AddToBalanceParams{TenantID: t.TenantID, ID: t.FromAccountID, Balance: -t.Amount})
	if err != nil {
		return err
	}
	to, err := q.AddToBalance(ctx, benchdb.AddToBalanceParams{TenantID: t.TenantID, ID: t.ToAccountID, Balance: t.Amount})
	if err != nil {
		return err
	}
	err = q.CreateTransfer(ctx, benchdb.CreateTransferParams{
		TenantID: t.TenantID, ID: t.ID, FromAccountID: t.FromAccountID, ToAccountID: t.ToAccountID,
		Amount: t.Amount, Currency: t.Currency, Reference: t.Reference, Metadata: t.Metadata, CreatedAt: t.CreatedAt,
	})
	if err != nil {
		return err
	}
	return q.CreateEntries(ctx, benchdb.CreateEntriesParams{
		TenantID: t.TenantID, SourceID: t.ID, Amount: t.Amount,
		FromID: t.FromAccountID, FromNumber: from.EntryCount, FromBalance: from.Balance,
		ToID: t.ToAccountID, ToNumber: to.EntryCount, ToBalance: to.Balance,
	})
}
