package api

import (
	"context"
	"net/http"
	"time"

	"github.com/google/uuid"
	"github.com/labstack/echo/v4"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/money"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/wire"
)

// byAsOf is checked by readAsOf, since it is required.
var byAsOf = filter{"as_of", func(string) error { return nil }}

func readAsOf(c echo.Context, f fields) time.Time {
	return queryTime(f, byAsOf.name, c.QueryParam(byAsOf.name)).Truncate(time.Microsecond)
}

func (s *server) getBalance(c echo.Context) error {
	f := newFields()
	asOf := readAsOf(c, f)
	if err := f.close(); err != nil {
		return err
	}
	result, err := s.transact(c, func(ctx context.Context, tx *idempotency.Tx) (idempotency.Answer, error) {
		q := paydb.New(tx)
		a, err := accountOf(ctx, c, q)
		if err != nil {
			return idempotency.Answer{}, err
		}
		account := paydb.ListAllAccountsRow{ID: a.ID, Name: a.Name, Currency: a.Currency, Clearing: a.Clearing, Reference: a.Reference, LastEntryAt: a.LastEntryAt}
		if err := waitForPostings(ctx, tx, a.TenantID, asOf, account); err != nil {
			return idempotency.Answer{}, err
		}
		balances, err := findBalances(ctx, q, a.TenantID, asOf, account)
		if err != nil {
			return idempotency.Answer{}, err
		}
		return render(http.StatusOK, balances[0])
	})
	return s.respond(c, result, err)
}

func (s *server) listBalances(c echo.Context) error {
	return serveList(s, c, withIDsOf(id.Account, func(ctx context.Context, q *paydb.Queries, p *page) ([]wire.Balance, error) {
		p.limit = min(p.limit, maxLimit) // even in an export, because waitForPostings locks the accounts
		params := paydb.ListAllAccountsParams{TenantID: p.tenant, Before: p.before, MaxRows: p.rows()}
		accounts, err := q.ListAllAccounts(ctx, params)
		if err == nil {
			err = waitForPostings(ctx, p.tx, p.tenant, p.asOf, accounts...)
		}
		if err == nil { // a transaction that has just committed may have opened the shortfall account
			accounts, err = q.ListAllAccounts(ctx, params)
		}
		if err != nil {
			return nil, err
		}
		return findBalances(ctx, q, p.tenant, p.asOf, accounts...)
	}), byAsOf)
}

// waitForPostings waits for the open transactions that may have dated these accounts' entries up to asOf. It holds no
// account while it waits for another.
func waitForPostings(ctx context.Context, tx *idempotency.Tx, tenant string, asOf time.Time, accounts ...paydb.ListAllAccountsRow) error {
	var idle, locked []uuid.UUID
	for _, a := range accounts {
		if a.LastEntryAt == nil || !a.LastEntryAt.After(asOf) { // or else a later one has committed
			idle = append(idle, a.ID)
		}
	}
	if len(idle) == 0 {
		return nil
	}
	err := withBriefLocks(ctx, tx, func(q *paydb.Queries) (err error) {
		locked, err = q.FindLockedAccounts(ctx, paydb.FindLockedAccountsParams{TenantID: tenant, Ids: idle})
		return err
	})
	for i := 0; i < len(locked) && err == nil; i++ {
		err = withBriefLocks(ctx, tx, func(q *paydb.Queries) error {
			return q.WaitForPosting(ctx, paydb.WaitForPostingParams{TenantID: tenant, ID: locked[i]})
		})
	}
	return err
}

// withBriefLocks frees the locks that fn takes.
func withBriefLocks(ctx context.Context, tx *idempotency.Tx, fn func(*paydb.Queries) error) error {
	savepoint, err := tx.Begin(ctx)
	if err != nil {
		return err
	}
	if err := fn(paydb.New(savepoint)); err != nil {
		return err
	}
	return savepoint.Rollback(ctx)
}

func findBalances(ctx context.Context, q *paydb.Queries, tenant string, asOf time.Time, accounts ...paydb.ListAllAccountsRow) ([]wire.Balance, error) {
	all := wire.ShowAll(accounts, func(a paydb.ListAllAccountsRow) uuid.UUID { return a.ID })
	last, err := findLastEntries(ctx, q, tenant, asOf.Add(time.Microsecond), all...)
	return wire.ShowAll(accounts, func(a paydb.ListAllAccountsRow) wire.Balance {
		return wire.Balance{
			AccountID: id.Account.Format(a.ID), Balance: money.Currency(a.Currency).Format(last[a.ID].Balance), Currency: a.Currency, AsOf: wire.Time(asOf),
			Name: a.Name, Kind: wire.ShowKind(a.Clearing), Reference: a.Reference,
		}
	}), err
}

// findLastEntries returns each account's last entry before a time.
func findLastEntries(ctx context.Context, q *paydb.Queries, tenant string, before time.Time, accounts ...uuid.UUID) (map[uuid.UUID]paydb.FindLastEntriesBeforeRow, error) {
	rows, err := q.FindLastEntriesBefore(ctx, paydb.FindLastEntriesBeforeParams{TenantID: tenant, AccountIds: accounts, Before: before})
	last := make(map[uuid.UUID]paydb.FindLastEntriesBeforeRow, len(rows))
	for _, row := range rows {
		last[row.AccountID] = row
	}
	return last, err
}
