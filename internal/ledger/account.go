// Package ledger holds the rules for moving money between accounts. The schema's
// constraints hold them too, and have the last word.
package ledger

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/money"
	"github.com/sekali/sekali/internal/refusal"
)

// CreateAccount opens an account, unless its reference is taken.
func CreateAccount(ctx context.Context, q *paydb.Queries, params paydb.CreateAccountParams) (paydb.Account, error) {
	account, err := q.CreateAccount(ctx, params)
	if !errors.Is(err, pgx.ErrNoRows) {
		return account, err
	}
	holder, err := q.FindAccountByReference(ctx, paydb.FindAccountByReferenceParams{TenantID: params.TenantID, Reference: *params.Reference})
	if err != nil {
		return paydb.Account{}, err
	}
	matches := holder.Name == params.Name && holder.Currency == params.Currency && holder.AllowNegative == params.AllowNegative
	return paydb.Account{}, refusal.Duplicate(id.Account.Format(holder.ID), matches)
}

// accounts are rows that this transaction has locked.
type accounts map[uuid.UUID]*paydb.LockAccountsRow

func lock(ctx context.Context, q *paydb.Queries, tenant string, ids ...uuid.UUID) (accounts, error) {
	rows, err := q.LockAccounts(ctx, paydb.LockAccountsParams{TenantID: tenant, Ids: ids})
	locked := make(accounts, len(rows))
	for i := range rows {
		locked[rows[i].ID] = &rows[i]
	}
	return locked, err
}

// checkMove refuses to move amount between two accounts if either cannot bear it.
func checkMove(from, to *paydb.LockAccountsRow, amount int64, currency string) error {
	for _, account := range []*paydb.LockAccountsRow{from, to} {
		if account.Currency != currency {
			return refusal.New(refusal.CurrencyMismatch, fmt.Sprintf("currency: it is %s, but account %s is in %s.", currency, id.Account.Format(account.ID), account.Currency))
		}
	}
	switch format := money.Currency(currency).Format; {
	case !from.AllowNegative && from.Balance-from.Reserved < amount:
		return refusal.New(refusal.InsufficientFunds, fmt.Sprintf("amount: it is %s, but account %s has only %s %s available.",
			format(amount), id.Account.Format(from.ID), format(from.Balance-from.Reserved), currency))
	case from.Balance-from.Reserved < amount-math.MaxInt64 || from.Reserved > math.MaxInt64-amount,
		to.Balance+to.Incoming > math.MaxInt64-amount || to.Incoming > math.MaxInt64-amount:
		return refusal.New(refusal.BalanceOverflow, "amount: it would make a balance too large to record.")
	}
	return nil
}
