package ledger

import (
	"context"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/refusal"
)

// Transfer makes a tenant's transfers as if one after another, and returns for
// each its refusal, or nil. A lone transfer is a list of one.
func Transfer(ctx context.Context, tx *idempotency.Tx, tenant string, transfers []*paydb.Transfer) (refusals []error, err error) {
	b, err := openBook(ctx, paydb.New(tx), tenant, transfers)
	if err != nil {
		return nil, err
	}
	refusals = make([]error, len(transfers))
	accepted := make([]*paydb.Transfer, 0, len(transfers))
	for i, t := range transfers {
		if refusals[i] = b.decide(t); refusals[i] == nil {
			accepted = append(accepted, t)
		}
	}
	if len(accepted) == 0 {
		return refusals, nil
	}
	return refusals, write(ctx, paydb.New(tx.Pipeline()), tenant, accepted)
}

// Held reports which transfers need an account that another transaction has locked.
func Held(ctx context.Context, tx *idempotency.Tx, tenant string, transfers []*paydb.Transfer) ([]bool, error) {
	locked, err := paydb.New(tx).FindLockedAccounts(ctx, paydb.FindLockedAccountsParams{TenantID: tenant, Ids: accountsOf(transfers)})
	held := make([]bool, len(transfers))
	for i, t := range transfers {
		held[i] = slices.Contains(locked, t.FromAccountID) || slices.Contains(locked, t.ToAccountID)
	}
	return held, err
}

func accountsOf(transfers []*paydb.Transfer) []uuid.UUID {
	ids := make([]uuid.UUID, 0, 2*len(transfers))
	for _, t := range transfers {
		ids = append(ids, t.FromAccountID, t.ToAccountID)
	}
	return ids
}

// book is all that some transfers depend on, as the ones decided so far have left it.
type book struct {
	accounts   accounts
	references map[string]*paydb.Transfer
}

func openBook(ctx context.Context, q *paydb.Queries, tenant string, transfers []*paydb.Transfer) (*book, error) {
	var references []string
	for _, t := range transfers {
		if t.Reference != nil {
			references = append(references, *t.Reference)
		}
	}
	locked, err := lock(ctx, q, tenant, accountsOf(transfers)...)
	b := &book{accounts: locked, references: map[string]*paydb.Transfer{}}
	if err != nil || len(references) == 0 {
		return b, err
	}
	// Read after the locks, so that a twin which they waited for is seen here, and not as missing funds.
	holders, err := q.FindTransfersByReference(ctx, paydb.FindTransfersByReferenceParams{TenantID: tenant, Refs: references})
	for _, holder := range holders {
		b.references[*holder.Reference] = &holder
	}
	return b, err
}

// decide refuses t, or enters it in the book.
func (b *book) decide(t *paydb.Transfer) error {
	from, to := b.accounts[t.FromAccountID], b.accounts[t.ToAccountID]
	switch {
	case from == nil || from.Clearing:
		return refusal.Missing("from_account_id", id.Account, t.FromAccountID)
	case to == nil || to.Clearing:
		return refusal.Missing("to_account_id", id.Account, t.ToAccountID)
	case t.Reference != nil && b.references[*t.Reference] != nil:
		holder := b.references[*t.Reference]
		matches := holder.FromAccountID == t.FromAccountID && holder.ToAccountID == t.ToAccountID && holder.Amount == t.Amount && holder.Currency == t.Currency
		return refusal.Duplicate(id.Transfer.Format(holder.ID), matches)
	}
	if err := checkMove(from, to, t.Amount, t.Currency); err != nil {
		return err
	}
	from.Balance -= t.Amount
	to.Balance += t.Amount
	if t.Reference != nil {
		b.references[*t.Reference] = t
	}
	return nil
}

func write(ctx context.Context, q *paydb.Queries, tenant string, transfers []*paydb.Transfer) error {
	p := paydb.CreateTransfersParams{TenantID: tenant}
	for _, t := range transfers {
		metadata, err := json.Marshal(t.Metadata)
		if err != nil {
			return err
		}
		reference := ""
		if t.Reference != nil {
			reference = *t.Reference
		}
		p.Ids, p.CreatedAts = append(p.Ids, t.ID), append(p.CreatedAts, t.CreatedAt)
		p.FromAccountIds, p.ToAccountIds = append(p.FromAccountIds, t.FromAccountID), append(p.ToAccountIds, t.ToAccountID)
		p.Amounts, p.Currencies = append(p.Amounts, t.Amount), append(p.Currencies, t.Currency)
		p.Refs, p.Metadata = append(p.Refs, reference), append(p.Metadata, string(metadata))
	}
	if err := q.CreateTransfers(ctx, p); err != nil {
		return err
	}
	return q.PostEntries(ctx, paydb.PostEntriesParams{
		TenantID: tenant, Source: paydb.SourceTransfer, SourceIds: p.Ids,
		FromAccountIds: p.FromAccountIds, ToAccountIds: p.ToAccountIds, Amounts: p.Amounts,
	})
}
