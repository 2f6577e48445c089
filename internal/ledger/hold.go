package ledger

import (
	"context"

	"github.com/google/uuid"

	"github.com/sekali/sekali/db/paydb"
)

// Hold is money that may move between two accounts, once a provider has said
// whether it did. All that could refuse the move is checked when the hold is
// placed, so that posting it cannot be refused.
type Hold struct {
	Tenant   string
	From, To uuid.UUID
	Amount   int64
	Currency string
}

// Clearing returns the id of a tenant's clearing account in a currency. It sorts
// after every other id, so that the account which all payments share is locked last.
func Clearing(currency string) uuid.UUID {
	clearing := uuid.Max
	copy(clearing[len(clearing)-3:], currency)
	return clearing
}

// Place reserves the amount in From and room for it in To, or refuses. One of them
// must be the clearing account, and the other must exist.
func (h Hold) Place(ctx context.Context, q *paydb.Queries) error {
	err := q.EnsureClearingAccount(ctx, paydb.EnsureClearingAccountParams{TenantID: h.Tenant, ID: Clearing(h.Currency), Currency: h.Currency})
	if err != nil {
		return err
	}
	locked, err := lock(ctx, q, h.Tenant, h.From, h.To)
	if err != nil {
		return err
	}
	if err := checkMove(locked[h.From], locked[h.To], h.Amount, h.Currency); err != nil {
		return err
	}
	return h.adjust(ctx, q, h.Amount)
}

// Release ends the hold, moving nothing.
func (h Hold) Release(ctx context.Context, q *paydb.Queries) error {
	if _, err := lock(ctx, q, h.Tenant, h.From, h.To); err != nil {
		return err
	}
	return h.adjust(ctx, q, -h.Amount)
}

// Post ends the hold by moving the money.
func (h Hold) Post(ctx context.Context, q *paydb.Queries, source paydb.Source, sourceID uuid.UUID) error {
	if err := h.Release(ctx, q); err != nil {
		return err
	}
	return q.PostEntries(ctx, paydb.PostEntriesParams{
		TenantID: h.Tenant, Source: source, SourceIds: []uuid.UUID{sourceID},
		FromAccountIds: []uuid.UUID{h.From}, ToAccountIds: []uuid.UUID{h.To}, Amounts: []int64{h.Amount},
	})
}

func (h Hold) adjust(ctx context.Context, q *paydb.Queries, by int64) error {
	if err := q.AdjustHolds(ctx, paydb.AdjustHoldsParams{TenantID: h.Tenant, ID: h.From, Reserved: by}); err != nil {
		return err
	}
	return q.AdjustHolds(ctx, paydb.AdjustHoldsParams{TenantID: h.Tenant, ID: h.To, Incoming: by})
}
