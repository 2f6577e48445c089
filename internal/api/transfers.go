package api

import (
	"cmp"
	"context"

	"github.com/google/uuid"
	"github.com/labstack/echo/v4"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/ledger"
	"github.com/sekali/sekali/db/paydb"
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
	encoded, encodeErr := ledger.EncodeTransfer(transfer)
	if err := cmp.Or(err, encodeErr); err != nil {
		return err
	}
	result, err := s.transfers.Do(c.Request().Context(), r.checked(), newTransfer{transfer.FromAccountID, transfer.ToAccountID, encoded}, success)
	return s.respond(c, result, err)
}

// newTransfer is a transfer to be posted.
type newTransfer struct {
	from, to uuid.UUID
	encoded  string
}

// groupTransfers returns the group that commits concurrent transfers together.
func (s *server) groupTransfers() *idempotency.StatementGroup[newTransfer] {
	group := idempotency.NewStatementGroup(s.LedgerEngine, claimAndPostTransfers)
	group.AcrossScopes = s.AcrossTenants
	group.Rows = func(t newTransfer) []string { return uuid.UUIDs{t.from, t.to}.Strings() }
	return group
}

func claimAndPostTransfers(ctx context.Context, tx *idempotency.Tx, c idempotency.Claims, transfers []newTransfer) ([]idempotency.Claimed, error) {
	awaitedAccount, mayWaitForAll := idempotency.MayWait(ctx)
	rows, err := paydb.New(tx).ClaimAndPostTransfers(ctx, paydb.ClaimAndPostTransfersParams{
		Scope: c.Scope, Scopes: c.Scopes, Endpoint: c.Endpoint, Keys: c.Keys, Fingerprints: c.Fingerprints, RequestIds: c.RequestIds, Retention: c.Retention,
		Statuses: c.Statuses, ContentTypes: c.ContentTypes, Locations: c.Locations, Headers: c.Headers, Bodies: c.Bodies,
		Transfers: wire.ShowAll(transfers, func(t newTransfer) string { return t.encoded }), AwaitedAccount: awaitedAccount, SkipLocked: !mayWaitForAll,
	})
	err = ledger.Check("", err)
	claimed := make([]idempotency.Claimed, len(rows))
	for i := 0; i < len(rows) && err == nil; i++ {
		if claimed[i].Verdict = idempotency.Verdict(rows[i]); rows[i].Verdict == "refused" {
			claimed[i].Refusal, err = refuse(ledger.Check(string(rows[i].Body), nil), accountFields(transfers[i].from, transfers[i].to)...)
		}
	}
	return claimed, err
}

func (s *server) getTransfer(c echo.Context) error {
	transferID := id.Transfer.Parse(c.Param("id"))
	transfer, err := s.queries(c).GetTransfer(c.Request().Context(), paydb.GetTransferParams{TenantID: tenantOf(c), ID: transferID})
	return show(s, c, wire.ShowTransfer(transfer), wire.IfMissing(err, "id", id.Transfer, transferID))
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
