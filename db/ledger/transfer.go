package ledger

import (
	"cmp"
	"context"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"github.com/sekali/sekali/db/paydb"
)

// MaxTransfers is the most transfers that one transaction may have.
const MaxTransfers = 1000

// Transfer moves t's amount between its accounts.
func (l Ledger) Transfer(ctx context.Context, t *paydb.Transfer) error {
	return only(l.TransferEach(ctx, []*paydb.Transfer{t}))
}

// TransferEach is Transfer for each of several, in order, with one statement. It returns
// each one's refusal, or nil. One that is refused does not stop the others.
func (l Ledger) TransferEach(ctx context.Context, transfers []*paydb.Transfer) (refusals []error, err error) {
	return callEach(l.movements(transfers), func(encoded string) (string, error) {
		return l.q.PostTransfers(ctx, paydb.PostTransfersParams{TenantID: transfers[0].TenantID, Transfers: encoded})
	})
}

// Post makes 1 to [MaxTransfers] transfers in order, all or none, as the transaction t. A
// refusal of one of them has its Index.
func (l Ledger) Post(ctx context.Context, t *paydb.Transaction, transfers []*paydb.Transfer) error {
	t.TenantID, t.ID, t.CreatedAt = l.tenant, idOrNew(t.ID), timeOrNow(t.CreatedAt)
	encoded, err := json.Marshal(l.movements(transfers))
	if err != nil {
		return err
	}
	t.TransferIds = make([]uuid.UUID, len(transfers))
	for i, transfer := range transfers {
		t.TransferIds[i], transfer.TransactionID = transfer.ID, &t.ID
	}
	return Check(l.q.PostTransaction(ctx, paydb.PostTransactionParams{
		TenantID: l.tenant, ID: t.ID, Transfers: string(encoded), Reference: t.Reference, Metadata: t.Metadata, CreatedAt: t.CreatedAt,
	}))
}

// Reverse moves all of a transfer or of a transaction back, once. It returns the new
// transaction, which has the transfers in reverse order.
func (l Ledger) Reverse(ctx context.Context, params paydb.PostReversalParams) (paydb.Transaction, error) {
	params.TenantID, params.ID = l.tenant, idOrNew(params.ID)
	if err := Check(l.q.PostReversal(ctx, params)); err != nil {
		return paydb.Transaction{}, err
	}
	return l.q.GetTransaction(ctx, paydb.GetTransactionParams{TenantID: l.tenant, ID: params.ID})
}

// movement is a transfer or a hold, as the functions read it.
type movement struct {
	TenantID  string            `json:"tenant_id"`
	ID        uuid.UUID         `json:"id"`
	From      uuid.UUID         `json:"from_account_id"`
	To        uuid.UUID         `json:"to_account_id"`
	Amount    int64             `json:"amount"`
	Currency  string            `json:"currency"`
	Reference *string           `json:"reference,omitzero"`
	Metadata  map[string]string `json:"metadata,omitempty"`
	CreatedAt time.Time         `json:"created_at"`
	ExpiresAt *time.Time        `json:"expires_at,omitzero"`
}

// EncodeTransfer returns t as an element of the JSON list that post_transfers takes.
func EncodeTransfer(t *paydb.Transfer) (string, error) {
	encoded, err := json.Marshal(Ledger{}.movements([]*paydb.Transfer{t})[0])
	return string(encoded), err
}

func (l Ledger) movements(transfers []*paydb.Transfer) []movement {
	movements := make([]movement, len(transfers))
	for i, t := range transfers {
		t.TenantID, t.ID, t.CreatedAt = cmp.Or(l.tenant, t.TenantID), idOrNew(t.ID), timeOrNow(t.CreatedAt)
		movements[i] = movement{t.TenantID, t.ID, t.FromAccountID, t.ToAccountID, t.Amount, t.Currency, t.Reference, t.Metadata, t.CreatedAt, nil}
	}
	return movements
}
