package api

import (
	"context"

	"github.com/google/uuid"
	"github.com/labstack/echo/v4"

	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/wire"
)

// A page of all accounts' entries looks at a few accounts first, and then at as many as it seems to need.
const firstAccounts, mostAccounts = 32, 4096

// listAllEntries is every account's statement, one after another. That order needs no index but the primary key.
func (s *server) listAllEntries(c echo.Context) error {
	return serveList(s, c, func(ctx context.Context, q *paydb.Queries, p *page) ([]wire.Entry, error) {
		next, lastShown := paydb.ListAllAccountsParams{TenantID: p.tenant, Before: uuid.Max, UsedFrom: &p.created.from, UsedBefore: &p.created.before}, paydb.Entry{}
		if p.cursor != "" {
			if lastShown.AccountID, lastShown.Number = parseEntryID(p.cursor); lastShown.AccountID == uuid.Nil {
				return nil, errBadCursor
			}
			next.Before = successor(lastShown.AccountID)
		}
		var rows []paydb.Entry
		accounts := map[uuid.UUID]paydb.ListAllAccountsRow{}
		for seen := 0; len(rows) < int(p.rows()); seen += int(next.MaxRows) {
			wanted := int(p.rows()) - len(rows)
			next.MaxRows = accountsToRead(wanted, seen, len(rows))
			batch, err := q.ListAllAccounts(ctx, next)
			if err != nil {
				return nil, err
			} else if len(batch) == 0 {
				break
			}
			found, err := findEntriesOfAccounts(ctx, q, p, batch, lastShown, int64(wanted))
			if err != nil {
				return nil, err
			}
			if len(found) > 0 {
				for _, account := range batch {
					accounts[account.ID] = account
				}
			}
			rows, next.Before = append(rows, found...), batch[len(batch)-1].ID
		}
		return showEntries(ctx, q, p, rows, accounts)
	})
}

// accountsToRead estimates how many accounts have the wanted entries, from how many were found in those seen so far.
// It adds a quarter, since reading too few costs another round of queries.
func accountsToRead(wanted, seen, found int) int32 {
	if seen == 0 {
		return int32(min(firstAccounts, wanted+1)) //nolint:gosec // it is small; the cursor's account may have no entry left
	}
	return int32(min(mostAccounts, 4*seen, wanted*seen*5/4/max(1, found)+1)) //nolint:gosec // it is small
}

// findEntriesOfAccounts returns the first of some accounts' entries that are in the page's range, and come after lastShown.
func findEntriesOfAccounts(ctx context.Context, q *paydb.Queries, p *page, accounts []paydb.ListAllAccountsRow, lastShown paydb.Entry, wanted int64) ([]paydb.Entry, error) {
	numbersOf, err := p.searchEntries(ctx, q, 0, wire.ShowAll(accounts, func(a paydb.ListAllAccountsRow) uuid.UUID { return a.ID })...)
	if err != nil {
		return nil, err
	}
	params := paydb.ListEntriesOfAccountsParams{TenantID: p.tenant}
	for _, account := range accounts {
		after, before := numbersOf(account.ID)
		if before = min(before, account.EntryCount+1); account.ID == lastShown.AccountID {
			before = min(before, lastShown.Number)
		}
		if count := min(wanted, before-1-after); count > 0 { // entries have no gaps
			params.AccountIds, params.Afters, params.Befores = append(params.AccountIds, account.ID), append(params.Afters, before-1-count), append(params.Befores, before)
			wanted -= count
		}
	}
	if params.AccountIds == nil {
		return nil, nil
	}
	return q.ListEntriesOfAccounts(ctx, params)
}

// successor returns the id that follows another.
func successor(u uuid.UUID) uuid.UUID {
	for i := len(u) - 1; i >= 0; i-- {
		if u[i]++; u[i] != 0 {
			break
		}
	}
	return u
}
