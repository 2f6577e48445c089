package api

import (
	"context"
	"net/http"

	"github.com/google/uuid"
	"github.com/labstack/echo/v4"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/ledger"
	"github.com/sekali/sekali/db/money"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/grouping"
	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/refusal"
)

type transferBody struct {
	ID            string  `json:"id"`
	FromAccountID string  `json:"from_account_id"`
	ToAccountID   string  `json:"to_account_id"`
	Amount        string  `json:"amount"`
	Currency      string  `json:"currency"`
	TransactionID *string `json:"transaction_id,omitzero"`
	labels
}

func (t transferBody) cursor() string { return t.ID }

func showTransfer(t paydb.Transfer) transferBody {
	return transferBody{
		ID: id.Transfer.Format(t.ID), FromAccountID: id.Account.Format(t.FromAccountID), ToAccountID: id.Account.Format(t.ToAccountID),
		Amount: money.Currency(t.Currency).Format(t.Amount), Currency: t.Currency, TransactionID: id.Transaction.FormatOrNil(t.TransactionID),
		labels: labels{t.Reference, t.Metadata, timestamp(t.CreatedAt)},
	}
}

// TransferFunc makes a transfer once for req's key, and answers success unless it is refused.
type TransferFunc func(ctx context.Context, req idempotency.Request, transfer *paydb.Transfer, success idempotency.Answer) (idempotency.Result, error)

// GroupTransfers returns a TransferFunc that commits concurrent transfers together.
func GroupTransfers(engine *idempotency.Engine, acrossTenants bool) TransferFunc {
	type item struct {
		transfer *paydb.Transfer
		success  idempotency.Answer
	}
	group := idempotency.NewGroup(engine, func(ctx context.Context, tx *idempotency.Tx, tenant string, items []item) ([]idempotency.Answer, error) {
		refusals, err := ledger.New(tx, tenant).TransferEach(ctx, showAll(items, func(i item) *paydb.Transfer { return i.transfer }))
		return answerEach(refusals, err, func(i int, refused error) (idempotency.Answer, error) {
			t := items[i].transfer
			return items[i].success, refusal.Explain(refused, accountFields(t.FromAccountID, t.ToAccountID)...)
		})
	})
	group.Grouping = grouping.ByAccounts(acrossTenants, func(i item) uuid.UUIDs { return uuid.UUIDs{i.transfer.FromAccountID, i.transfer.ToAccountID} })
	return func(ctx context.Context, req idempotency.Request, transfer *paydb.Transfer, success idempotency.Answer) (idempotency.Result, error) {
		transfer.TenantID = req.Scope
		return group.Do(ctx, req, item{transfer, success}, success)
	}
}

// readTransfer reads a transfer's body. Its id and its time are ours and not the database's, so that the
// answer is known before the claim.
func readTransfer(f fields) *paydb.Transfer {
	from, to, currency := f.text("from_account_id", maxText), f.text("to_account_id", maxText), f.currency()
	if from != "" && from == to {
		f.reject("to_account_id", "must differ from from_account_id")
	}
	return &paydb.Transfer{
		ID: id.New(), CreatedAt: now(), FromAccountID: id.Account.Parse(from), ToAccountID: id.Account.Parse(to),
		Amount: f.amount(currency), Currency: string(currency), Reference: f.reference(), Metadata: f.metadata(),
	}
}

func accountFields(from, to uuid.UUID) []refusal.Field {
	return []refusal.Field{{Name: "from_account_id", ID: from}, {Name: "to_account_id", ID: to}}
}

func (s *server) createTransfer(_ echo.Context, _ idempotency.Request, f fields) (operation, error) {
	transfer := readTransfer(f)
	body := showTransfer(*transfer)
	success, err := created("/v1/transfers/"+body.ID, body)
	return func(ctx context.Context, req idempotency.Request) (idempotency.Result, error) {
		return s.Transfers(ctx, req, transfer, success)
	}, err
}

func (s *server) getTransfer(c echo.Context) error {
	transferID := id.Transfer.Parse(c.Param("id"))
	return s.transact(c, func(ctx context.Context, tx *idempotency.Tx) (idempotency.Answer, error) {
		transfer, err := paydb.New(tx).GetTransfer(ctx, paydb.GetTransferParams{TenantID: tenantOf(c), ID: transferID})
		if err != nil {
			return idempotency.Answer{}, refusal.IfMissing(err, "id", id.Transfer, transferID)
		}
		return render(http.StatusOK, showTransfer(transfer))
	})
}

// transferRow is a transfer in a CSV file, where every row has every column.
type transferRow struct {
	transferBody
	TransactionID *string `json:"transaction_id"`
}

func (s *server) listTransfers(c echo.Context) error {
	if !prefersCSV(c.Request().Header) {
		return listTransfersAs(s, c, showTransfer)
	}
	return listTransfersAs(s, c, func(t paydb.Transfer) transferRow {
		body := showTransfer(t)
		return transferRow{body, body.TransactionID}
	})
}

func listTransfersAs[T listed](s *server, c echo.Context, show func(paydb.Transfer) T) error {
	return listResources(s, c, id.Transfer, func(ctx context.Context, q *paydb.Queries, p *page) ([]T, error) {
		if p.index == byAccount.name {
			rows, err := transfersOfAccount(ctx, q, p, *p.id("account_id"))
			return showAll(rows, show), err
		}
		rows, err := q.ListTransfers(ctx, paydb.ListTransfersParams{
			TenantID: p.tenant, Index: p.index, Before: p.before, MaxRows: p.rows(),
			HasTimes: p.hasTimes, CreatedFrom: p.createdFrom, CreatedBefore: p.createdBefore, FirstID: p.firstID, LastID: p.lastID,
			Reference: p.text("reference"), TransactionID: p.id("transaction_id"), AccountID: p.id("account_id"),
		})
		return showAll(rows, show), err
	}, byTransaction, byAccount)
}
