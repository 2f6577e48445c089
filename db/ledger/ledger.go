// Package ledger moves money between a tenant's accounts, inside the caller's own
// transaction and beside its own rows.
//
// The rules are PostgreSQL functions, and this package only calls them. When a rule says
// no, the error is a [*Refusal], nothing has been written, and the transaction can go on.
//
// Amounts are in minor units; package money reads and writes them. The methods take the
// generated row types, and fill in an ID or a CreatedAt that is zero. An argument that
// could never be valid, such as an amount of zero, fails the transaction.
//
// Accounts stay locked until the transaction ends, so post late and commit soon. One call
// locks its accounts in the order of their ids, but two calls can deadlock with another
// transaction. Two that use one reference at once can get a serialisation failure, at any
// isolation level. Run the transaction again after either error.
package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/sekali/sekali/db/money"
	"github.com/sekali/sekali/db/paydb"
)

// Ledger is one tenant's books, as one transaction sees them.
type Ledger struct {
	q      *paydb.Queries
	tenant string
}

// New returns the ledger of a tenant that exists. db is usually a [pgx.Tx].
//
// With an empty tenant, only the methods that take a list work, and each element has its
// own TenantID. Citus does not allow that.
func New(db paydb.DBTX, tenant string) Ledger { return Ledger{paydb.New(db), tenant} }

// CreateAccount opens an empty account, unless its reference is taken.
func (l Ledger) CreateAccount(ctx context.Context, params paydb.CreateAccountParams) (paydb.Account, error) {
	currency, err := money.ParseCurrency(params.Currency)
	if err != nil {
		return paydb.Account{}, fmt.Errorf("ledger: the currency %q %w", params.Currency, err)
	}
	params.TenantID, params.ID, params.Currency = l.tenant, idOrNew(params.ID), string(currency)
	account, err := l.q.CreateAccount(ctx, params)
	if !errors.Is(err, pgx.ErrNoRows) || params.Reference == nil {
		return account, explainError(err)
	}
	holder, err := l.q.FindAccountByReference(ctx, paydb.FindAccountByReferenceParams{TenantID: l.tenant, Reference: *params.Reference})
	if err != nil {
		return paydb.Account{}, explainError(err)
	}
	matches := *cmp.Or(holder.OriginalName, &holder.Name) == params.Name && holder.Currency == params.Currency &&
		(holder.AllowNegative == params.AllowNegative || holder.AllowNegativeChangedAfter != nil)
	return paydb.Account{}, &Refusal{Code: ErrDuplicateReference, Resource: "account", ID: holder.ID, Matches: matches}
}

// UpdateAccount changes those of an account's name, metadata, AllowNegative and Frozen that are not nil. Turning
// AllowNegative off is refused with [ErrInsufficientFunds] while the account is overdrawn.
func (l Ledger) UpdateAccount(ctx context.Context, params paydb.UpdateAccountParams) (paydb.Account, error) {
	params.TenantID = l.tenant
	if err := Check(l.q.UpdateAccount(ctx, params)); err != nil {
		return paydb.Account{}, err
	}
	return l.q.GetAccount(ctx, paydb.GetAccountParams{TenantID: l.tenant, ID: params.ID})
}

// SkipLocked makes the rest of the transaction wait for no account. What needs an account that another transaction
// has locked is refused with [ErrBusy], and can be tried again.
func (l Ledger) SkipLocked(ctx context.Context) error { return l.q.SkipLockedAccounts(ctx) }

// Lock waits for an account, and locks it. After [Ledger.SkipLocked] it is the one way to wait for one.
func (l Ledger) Lock(ctx context.Context, account uuid.UUID) error {
	return l.q.AwaitAccount(ctx, paydb.AwaitAccountParams{TenantID: l.tenant, ID: account})
}

// callEach calls a query that takes a list as JSON, and returns each element's refusal, or nil.
func callEach[T any](list []T, query func(encoded string) (refusals string, err error)) ([]error, error) {
	if len(list) == 0 {
		return nil, nil
	}
	encoded, err := json.Marshal(list)
	if err != nil {
		return nil, err
	}
	refusals, err := query(string(encoded))
	return CheckEach(len(list), refusals, err)
}

// only returns the outcome of a list of one.
func only(refusals []error, err error) error {
	if err != nil {
		return err
	}
	return refusals[0]
}

// idOrNew makes UUIDv7s, which grow with time, because lists are in the order of their ids.
func idOrNew(id uuid.UUID) uuid.UUID {
	if id == uuid.Nil {
		return uuid.Must(uuid.NewV7())
	}
	return id
}

func timeOrNow(t time.Time) time.Time {
	if t.IsZero() {
		return time.Now().Truncate(time.Microsecond)
	}
	return t
}

// ClearingID returns the id of a tenant's clearing account in a currency. That is the
// other side of every payment and refund, and exists from the first of them.
func ClearingID(currency string) uuid.UUID {
	clearing := uuid.Max
	copy(clearing[len(clearing)-3:], currency)
	return clearing
}

// PayoutClearingID returns the id of the account that a tenant's payouts in a currency go to.
func PayoutClearingID(currency string) uuid.UUID {
	first := min(1, len(currency))
	return ClearingID(currency[:first] + strings.ToLower(currency[first:]))
}

// ShortfallID returns the id of a tenant's shortfall account in a currency. That gives
// what an account cannot when the provider takes money back, and exists from then on.
func ShortfallID(currency string) uuid.UUID { return ClearingID(strings.ToLower(currency)) }
