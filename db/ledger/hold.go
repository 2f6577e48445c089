package ledger

import (
	"context"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"github.com/sekali/sekali/db/paydb"
)

// MaxSplits is the most splits that one amount may have.
const MaxSplits = 100

// Split is a part of an amount that goes to another account than the rest does.
type Split struct {
	AccountID uuid.UUID
	Amount    int64
}

// Columns returns splits as the two arrays in which they are stored. They are nil if splits is.
func Columns(splits []Split) (accountIDs []uuid.UUID, amounts []int64) {
	if splits == nil {
		return nil, nil
	}
	accountIDs, amounts = make([]uuid.UUID, len(splits)), make([]int64, len(splits))
	for i, split := range splits {
		accountIDs[i], amounts[i] = split.AccountID, split.Amount
	}
	return accountIDs, amounts
}

// PlaceHold reserves h's amount in its source, and moves nothing. One with an ExpiresAt cannot be
// captured from then on, and is released by `sekali serve` or by [paydb.Queries.ExpireHolds].
func (l Ledger) PlaceHold(ctx context.Context, h *paydb.Hold) error {
	h.TenantID, h.ID, h.CreatedAt, h.Status = l.tenant, idOrNew(h.ID), timeOrNow(h.CreatedAt), paydb.HoldHeld
	encoded, err := json.Marshal(movement{h.ID, h.FromAccountID, h.ToAccountID, h.Amount, h.Currency, h.Reference, h.Metadata, h.CreatedAt, h.ExpiresAt})
	if err != nil {
		return err
	}
	return Check(l.q.PlaceHold(ctx, paydb.PlaceHoldParams{TenantID: l.tenant, Hold: string(encoded)}))
}

// CaptureHold moves an amount of an open hold, or all of it if that is nil, and releases
// the rest. The splits get their parts of the amount, and the hold's destination what they leave.
func (l Ledger) CaptureHold(ctx context.Context, id uuid.UUID, amount *int64, splits ...Split) (paydb.Hold, error) {
	return l.endHold(ctx, paydb.EndHoldParams{ID: id, Capture: true, Amount: amount}, splits)
}

// VoidHold releases an open hold.
func (l Ledger) VoidHold(ctx context.Context, id uuid.UUID) (paydb.Hold, error) {
	return l.endHold(ctx, paydb.EndHoldParams{ID: id}, nil)
}

func (l Ledger) endHold(ctx context.Context, params paydb.EndHoldParams, splits []Split) (paydb.Hold, error) {
	params.TenantID = l.tenant
	params.SplitAccountIds, params.SplitAmounts = Columns(splits)
	if err := Check(l.q.EndHold(ctx, params)); err != nil {
		return paydb.Hold{}, err
	}
	return l.q.GetHold(ctx, paydb.GetHoldParams{TenantID: l.tenant, ID: params.ID})
}
