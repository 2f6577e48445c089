package wire

import (
	"cmp"
	"context"

	"github.com/google/uuid"

	"github.com/sekali/sekali/db/money"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
)

// Transfer is a transfer as the API shows it.
type Transfer struct {
	ID            string  `json:"id"`
	FromAccountID string  `json:"from_account_id"`
	ToAccountID   string  `json:"to_account_id"`
	Amount        string  `json:"amount"`
	Currency      string  `json:"currency"`
	TransactionID *string `json:"transaction_id,omitzero"`
	labels
}

// ShowTransfer returns a transfer's wire form.
func ShowTransfer(t paydb.Transfer) Transfer {
	return Transfer{
		ID: id.Transfer.Format(t.ID), FromAccountID: id.Account.Format(t.FromAccountID), ToAccountID: id.Account.Format(t.ToAccountID),
		Amount: money.Currency(t.Currency).Format(t.Amount), Currency: t.Currency, TransactionID: id.Transaction.FormatOrNil(t.TransactionID),
		labels: labels{t.Reference, t.Metadata, Time(t.CreatedAt)},
	}
}

// TransferRow is a transfer in a CSV file, where every row has every column.
type TransferRow struct {
	Transfer
	TransactionID *string `json:"transaction_id"`
}

// MaxTransfersPerPage ends a page of large transactions early.
const MaxTransfersPerPage = 500

// Transaction is a transaction or a reversal as the API shows it.
type Transaction struct {
	ID        string     `json:"id"`
	Transfers []Transfer `json:"transfers"`
	Reverses  *string    `json:"reverses"`
	labels
}

// ShowTransaction returns a transaction's wire form.
func ShowTransaction(t paydb.Transaction, transfers []Transfer) Transaction {
	return Transaction{
		ID: id.Transaction.Format(t.ID), Transfers: transfers,
		Reverses: cmp.Or(id.Transfer.FormatOrNil(t.ReversedTransferID), id.Transaction.FormatOrNil(t.ReversedTransactionID)),
		labels:   labels{t.Reference, t.Metadata, Time(t.CreatedAt)},
	}
}

// ShowTransactions reads the transfers of a tenant's transactions, and returns the transactions whole.
func ShowTransactions(ctx context.Context, q *paydb.Queries, tenant string, transactions ...paydb.Transaction) ([]Transaction, error) {
	var ids []uuid.UUID
	for _, t := range transactions {
		ids = append(ids, t.TransferIds...)
	}
	transfers, err := showTransfersByID(ctx, q, tenant, ids)
	return ShowAll(transactions, func(t paydb.Transaction) Transaction {
		return ShowTransaction(t, ShowAll(t.TransferIds, func(u uuid.UUID) Transfer { return transfers[u] }))
	}), err
}

func showTransfersByID(ctx context.Context, q *paydb.Queries, tenant string, ids []uuid.UUID) (map[uuid.UUID]Transfer, error) {
	rows, err := q.ListTransfersByID(ctx, paydb.ListTransfersByIDParams{TenantID: tenant, Ids: ids})
	transfers := make(map[uuid.UUID]Transfer, len(rows))
	for _, row := range rows {
		transfers[row.ID] = ShowTransfer(row)
	}
	return transfers, err
}
