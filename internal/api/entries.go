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
		params := paydb.ListEntriesParams{TenantID: p.tenant, AccountID: account.ID, Source: (*paydb.Source)(p.text("type")), MaxRows: p.rows()}
		if params.After, params.Before, err = p.entryNumbers(ctx, q, account.ID, 0); err != nil {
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
			params.Before = min(params.Before, number)
		}
		if params.SourceIds, err = p.sourceIDs(ctx, q); err != nil {
			return nil, err
		}
		rows, err := q.ListEntries(ctx, params)
		// These were posted after the search for the first number, and yet too early.
		rows = slices.DeleteFunc(rows, func(e paydb.Entry) bool { return e.CreatedAt.Before(p.createdFrom) })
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

// entryNumbers returns the numbers between which an account's entries are in the range of times, widened by a margin.
func (p page) entryNumbers(ctx context.Context, q *paydb.Queries, account uuid.UUID, margin time.Duration) (after, before int64, err error) {
	if !p.hasTimes {
		return 0, math.MaxInt64, nil
	}
	params := paydb.FindLastEntryBeforeParams{TenantID: p.tenant, AccountID: account, Before: p.createdFrom.Add(-margin)}
	earlier, err := q.FindLastEntryBefore(ctx, params)
	if err != nil {
		return 0, 0, err
	}
	params.Before = p.createdBefore.Add(margin)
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

// transfersOfAccount finds a page of an account's transfers through its entries, so that transfers need no index for it.
func transfersOfAccount(ctx context.Context, q *paydb.Queries, p *page, account uuid.UUID) ([]paydb.Transfer, error) {
	params := paydb.ListTransfersOfAccountParams{
		TenantID: p.tenant, AccountID: account, Before: math.MaxInt64, MaxRows: p.rows(),
		HasTimes: p.hasTimes, CreatedFrom: p.createdFrom, CreatedBefore: p.createdBefore, FirstID: p.firstID, LastID: p.lastID,
	}
	if p.cursor != "" {
		entries, err := q.ListEntriesOfSource(ctx, paydb.ListEntriesOfSourceParams{TenantID: p.tenant, SourceID: p.before})
		at := slices.IndexFunc(entries, func(e paydb.Entry) bool { return e.AccountID == account })
		if err != nil {
			return nil, err
		} else if at < 0 {
			return nil, errBadCursor
		}
		params.Before = entries[at].Number
	}
	var err error
	// A transfer's time and its entry's may be on opposite sides of the time in its id.
	if params.FirstNumber, params.LastNumber, err = p.entryNumbers(ctx, q, account, 2*maxSkew); err != nil {
		return nil, err
	}
	return q.ListTransfersOfAccount(ctx, params)
}
