package api

import (
	"context"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/labstack/echo/v4"

	"github.com/sekali/sekali/db/money"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/wire"
)

func (s *server) listEntries(c echo.Context) error {
	return serveList(s, c, func(ctx context.Context, q *paydb.Queries, p *page) ([]wire.Entry, error) {
		account, err := accountOf(ctx, c, q)
		if err != nil {
			return nil, err
		}
		after, before, err := p.entryNumbers(ctx, q, account.ID, 0)
		if err != nil {
			return nil, err
		}
		// An entry's id is its account's, followed by its number.
		prefix := id.Entry.Format(account.ID)
		if p.cursor != "" {
			digits, ours := strings.CutPrefix(p.cursor, prefix)
			number, err := strconv.ParseInt(digits, 10, 64)
			if err != nil || !ours {
				return nil, errBadCursor
			}
			before = min(before, number)
		}
		rows, err := findEntries(ctx, q, p, account.ID, after, before)
		// These were posted after the search for the first number, and yet too early.
		rows = slices.DeleteFunc(rows, func(e paydb.Entry) bool { return e.CreatedAt.Before(p.created.from) })
		currency := money.Currency(account.Currency)
		return wire.ShowAll(rows, func(e paydb.Entry) wire.Entry {
			return wire.Entry{
				ID: prefix + strconv.FormatInt(e.Number, 10), AccountID: id.Account.Format(e.AccountID),
				Amount: currency.Format(e.Amount), Balance: currency.Format(e.Balance), Currency: account.Currency,
				SourceType: e.Source, SourceID: id.KindOf(e.Source).Format(e.SourceID), CreatedAt: wire.Time(e.CreatedAt),
			}
		}), err
	}, byPayment, byTransaction, oneOf("type", paydb.SourceTransfer, paydb.SourcePayment, paydb.SourceRefund, paydb.SourcePayout, "adjustment"))
}

// findEntries reads the entries between two numbers, with the query whose index suits the page's narrowest filter.
func findEntries(ctx context.Context, q *paydb.Queries, p *page, account uuid.UUID, after, before int64) ([]paydb.Entry, error) {
	source := (*paydb.Source)(p.text("type"))
	switch ids, err := p.sourceIDs(ctx, q); {
	case err != nil:
		return nil, err
	case ids != nil:
		return q.ListEntriesBySource(ctx, paydb.ListEntriesBySourceParams{
			TenantID: p.tenant, AccountID: account, After: after, Before: before, MaxRows: p.rows(), SourceIds: ids, Source: source,
		})
	case source != nil && *source != paydb.SourceTransfer:
		return q.ListEntriesByType(ctx, paydb.ListEntriesByTypeParams{
			TenantID: p.tenant, AccountID: account, After: after, Before: before, MaxRows: p.rows(), Source: *source,
		})
	}
	return q.ListEntries(ctx, paydb.ListEntriesParams{
		TenantID: p.tenant, AccountID: account, After: after, Before: before, MaxRows: p.rows(), OnlyTransfers: source != nil,
	})
}

// entryNumbers returns the numbers between which an account's entries are in the range of times, widened by a margin.
func (p page) entryNumbers(ctx context.Context, q *paydb.Queries, account uuid.UUID, margin time.Duration) (after, before int64, err error) {
	if !p.created.given {
		return 0, math.MaxInt64, nil
	}
	params := paydb.FindLastEntryBeforeParams{TenantID: p.tenant, AccountID: account, Before: p.created.from.Add(-margin)}
	earlier, err := q.FindLastEntryBefore(ctx, params)
	if err != nil {
		return 0, 0, err
	}
	params.Before = p.created.before.Add(margin)
	last, err := q.FindLastEntryBefore(ctx, params)
	return earlier.Number, last.Number + 1, err
}

// sourceIDs returns the sources that a statement is narrowed to, or nil if it is not.
func (p page) sourceIDs(ctx context.Context, q *paydb.Queries) ([]uuid.UUID, error) {
	switch payment, transaction := p.id("payment_id"), p.id("transaction_id"); {
	case payment != nil && transaction != nil: // no entry is part of both
		return []uuid.UUID{}, nil
	case payment != nil:
		return []uuid.UUID{*payment}, nil
	case transaction != nil:
		found, err := q.GetTransaction(ctx, paydb.GetTransactionParams{TenantID: p.tenant, ID: *transaction})
		if errors.Is(err, pgx.ErrNoRows) {
			return []uuid.UUID{}, nil
		}
		return found.TransferIds, err
	}
	return nil, nil
}
