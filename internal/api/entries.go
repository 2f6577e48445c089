package api

import (
	"context"
	"errors"
	"math"
	"strconv"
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
		if p.cursor != "" {
			ofAccount, number := parseEntryID(p.cursor)
			if ofAccount != account.ID {
				return nil, errBadCursor
			}
			before = min(before, number)
		}
		rows, err := findEntries(ctx, q, p, account.ID, after, before)
		if err != nil {
			return nil, err
		}
		return showEntries(ctx, q, p, rows, map[uuid.UUID]paydb.ListAllAccountsRow{account.ID: {Name: account.Name, Currency: account.Currency}})
	}, byPayment, byTransaction, oneOf("type", paydb.SourceTransfer, paydb.SourcePayment, paydb.SourceRefund, paydb.SourcePayout, "adjustment"))
}

// parseEntryID reads an entry's id, which is its account's, followed by its number. It returns the nil id for any other text.
func parseEntryID(text string) (account uuid.UUID, number int64) {
	length := min(len(text), len(id.Entry.Format(uuid.Max)))
	number, err := strconv.ParseInt(text[length:], 10, 64)
	if err != nil {
		return uuid.Nil, 0
	}
	return id.Entry.Parse(text[:length]), number
}

// showEntries returns the wire forms of the entries of some accounts.
func showEntries(ctx context.Context, q *paydb.Queries, p *page, rows []paydb.Entry, accounts map[uuid.UUID]paydb.ListAllAccountsRow) ([]wire.Entry, error) {
	sources, err := describeSources(ctx, q, p.tenant, rows)
	return wire.ShowAll(rows, func(e paydb.Entry) wire.Entry {
		account, source := accounts[e.AccountID], sources[e.SourceID]
		currency, other := money.Currency(account.Currency), source.Debited
		if e.Amount < 0 {
			other = source.Credited
		}
		entry := wire.Entry{
			ID: id.Entry.Format(e.AccountID) + strconv.FormatInt(e.Number, 10), AccountID: id.Account.Format(e.AccountID), AccountName: account.Name,
			Amount: currency.Format(e.Amount), Balance: currency.Format(e.Balance), Currency: account.Currency, CreatedAt: wire.Time(e.CreatedAt),
			SourceType: e.Source, SourceID: id.KindOf(e.Source).Format(e.SourceID), Reference: wire.OrNull(source.Reference),
		}
		if other != uuid.Nil {
			entry.OtherAccountID = id.Account.FormatOrNil(&other)
		}
		return entry
	}), err
}

// describeSources returns the sources of some entries, by id.
func describeSources(ctx context.Context, q *paydb.Queries, tenant string, entries []paydb.Entry) (map[uuid.UUID]paydb.DescribeSourcesRow, error) {
	var transfers, others []uuid.UUID
	for _, e := range entries {
		if e.Source == paydb.SourceTransfer {
			transfers = append(transfers, e.SourceID)
		} else {
			others = append(others, e.SourceID)
		}
	}
	sources := make(map[uuid.UUID]paydb.DescribeSourcesRow, len(entries))
	if transfers != nil {
		rows, err := q.DescribeTransfers(ctx, paydb.DescribeTransfersParams{TenantID: tenant, SourceIds: transfers})
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			sources[row.SourceID] = paydb.DescribeSourcesRow(row)
		}
	}
	if others == nil {
		return sources, nil
	}
	rows, err := q.DescribeSources(ctx, paydb.DescribeSourcesParams{TenantID: tenant, SourceIds: others})
	for _, row := range rows {
		sources[row.SourceID] = row
	}
	return sources, err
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
	numbersOf, err := p.searchEntries(ctx, q, margin, account)
	if err != nil {
		return 0, 0, err
	}
	after, before = numbersOf(account)
	return after, before, nil
}

// searchEntries is entryNumbers for several accounts at once.
func (p page) searchEntries(ctx context.Context, q *paydb.Queries, margin time.Duration, accounts ...uuid.UUID) (func(account uuid.UUID) (after, before int64), error) {
	if !p.created.given {
		return func(uuid.UUID) (int64, int64) { return 0, math.MaxInt64 }, nil
	}
	// The end is found first, so an entry that is posted between the two searches is past both.
	last, err := findLastEntries(ctx, q, p.tenant, p.created.before.Add(margin), accounts...)
	if err != nil {
		return nil, err
	}
	earlier, err := findLastEntries(ctx, q, p.tenant, p.created.from.Add(-margin), accounts...)
	return func(account uuid.UUID) (int64, int64) { return earlier[account].Number, last[account].Number + 1 }, err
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
