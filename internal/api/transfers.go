package api

import (
	"context"
	"net/http"

	"github.com/google/uuid"
	"github.com/labstack/echo/v4"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/database"
	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/wire"
)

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

func accountFields(from, to uuid.UUID) []wire.Field {
	return []wire.Field{{Name: "from_account_id", ID: from}, {Name: "to_account_id", ID: to}}
}

func (s *server) createTransfer(c echo.Context) error {
	r, err := s.read(c)
	if err != nil {
		return err
	}
	transfer := readTransfer(r.fields)
	transfer.TenantID = r.tenant
	body := wire.ShowTransfer(*transfer)
	success, err := created("/v1/transfers/"+body.ID, body)
	if err != nil {
		return err
	}
	result, err := s.transfers.Do(c.Request().Context(), r.checked(), newTransfer{transfer, success}, success)
	return s.respond(c, result, err)
}

// newTransfer is a transfer to be posted, with its answer if it is not refused.
type newTransfer struct {
	transfer *paydb.Transfer
	success  idempotency.Answer
}

// groupTransfers returns the group that commits concurrent transfers together.
func (s *server) groupTransfers() *idempotency.Group[newTransfer] {
	group := idempotency.NewGroup(s.LedgerEngine, func(ctx context.Context, tx *idempotency.Tx, tenant string, items []newTransfer) ([]idempotency.Answer, error) {
		refusals, err := database.JoinLane(ctx, tx, tenant).TransferEach(ctx, wire.ShowAll(items, func(i newTransfer) *paydb.Transfer { return i.transfer }))
		return answerEach(refusals, err, func(i int, refused error) (idempotency.Answer, error) {
			if refused != nil {
				return refuse(refused, accountFields(items[i].transfer.FromAccountID, items[i].transfer.ToAccountID)...)
			}
			return items[i].success, nil
		})
	})
	group.AcrossScopes = s.AcrossTenants
	group.Rows = func(i newTransfer) []string {
		return uuid.UUIDs{i.transfer.FromAccountID, i.transfer.ToAccountID}.Strings()
	}
	return group
}

func (s *server) getTransfer(c echo.Context) error {
	transferID := id.Transfer.Parse(c.Param("id"))
	result, err := s.transact(c, func(ctx context.Context, tx *idempotency.Tx) (idempotency.Answer, error) {
		transfer, err := paydb.New(tx).GetTransfer(ctx, paydb.GetTransferParams{TenantID: tenantOf(c), ID: transferID})
		if err != nil {
			return idempotency.Answer{}, wire.IfMissing(err, "id", id.Transfer, transferID)
		}
		return render(http.StatusOK, wire.ShowTransfer(transfer))
	})
	return s.respond(c, result, err)
}

func (s *server) listTransfers(c echo.Context) error {
	if !prefersCSV(c.Request().Header) {
		return listTransfersAs(s, c, wire.ShowTransfer)
	}
	return listTransfersAs(s, c, func(t paydb.Transfer) wire.TransferRow {
		body := wire.ShowTransfer(t)
		return wire.TransferRow{Transfer: body, TransactionID: body.TransactionID}
	})
}

func listTransfersAs[T listed](s *server, c echo.Context, show func(paydb.Transfer) T) error {
	return listResources(s, c, id.Transfer, func(ctx context.Context, q *paydb.Queries, p *page) ([]T, error) {
		if p.index == byAccount.name {
			rows, err := transfersOfAccount(ctx, q, p, *p.id("account_id"))
			return wire.ShowAll(rows, show), err
		}
		rows, err := findRows(ctx, q, p, findTransfers)
		return wire.ShowAll(rows, show), err
	}, byTransaction, byAccount)
}
