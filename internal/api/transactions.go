package api

import (
	"context"
	"errors"
	"fmt"

	"github.com/labstack/echo/v4"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/ledger"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/wire"
)

func (s *server) createTransaction(c echo.Context) error {
	r, err := s.read(c)
	if err != nil {
		return err
	}
	transaction := paydb.Transaction{ID: id.New(), CreatedAt: now()}
	transfers := readTransfers(r.fields, &transaction)
	transaction.Reference, transaction.Metadata = r.reference(), r.metadata()
	body := wire.ShowTransaction(transaction, wire.ShowAll(transfers, func(t *paydb.Transfer) wire.Transfer { return wire.ShowTransfer(*t) }))
	success, err := created("/v1/transactions/"+body.ID, body)
	if err != nil {
		return err
	}
	if len(success.Body) > idempotency.MaxAnswerSize {
		r.reject("transfers", "have so much metadata that the answer would be over 1 MiB")
	}
	var source string
	if len(transfers) > 0 {
		source = body.Transfers[0].FromAccountID
	}
	result, err := s.LedgerEngine.Do(c.Request().Context(), r.checkedFor(source), func(ctx context.Context, tx *idempotency.Tx) (idempotency.Answer, error) {
		err := ledger.New(tx, r.tenant).Post(ctx, &transaction, transfers)
		if refused, ok := errors.AsType[*ledger.Refusal](err); ok && refused.Index != nil {
			t := transfers[*refused.Index]
			return wire.OrRefusal(success, wire.ExplainAt(fmt.Sprintf("transfers[%d].", *refused.Index), err, accountFields(t.FromAccountID, t.ToAccountID)...))
		} else if err != nil {
			return refuse(err)
		}
		return success, nil
	})
	return s.respond(c, result, err)
}

func readTransfers(f fields, transaction *paydb.Transaction) (transfers []*paydb.Transfer) {
	references := map[string]string{}
	f.each("transfers", 1, ledger.MaxTransfers, func(f fields) {
		t := readTransfer(f)
		t.TransactionID, t.CreatedAt = &transaction.ID, transaction.CreatedAt
		if transfers = append(transfers, t); t.Reference == nil {
			return
		}
		if earlier, used := references[*t.Reference]; used {
			f.reject("reference", "must differ from "+earlier+"reference")
		}
		references[*t.Reference] = f.path
	})
	return transfers
}

func (s *server) createReversal(c echo.Context) error {
	r, err := s.read(c)
	if err != nil {
		return err
	}
	var params paydb.PostReversalParams
	var original wire.Field
	if r.has("transfer_id") {
		original = wire.Field{Name: "transfer_id", ID: id.Transfer.Parse(r.text("transfer_id", maxText))}
		params.TransferID = new(original.ID)
	}
	if r.has("transaction_id") {
		original = wire.Field{Name: "transaction_id", ID: id.Transaction.Parse(r.text("transaction_id", maxText))}
		params.TransactionID = new(original.ID)
	}
	if (params.TransferID == nil) == (params.TransactionID == nil) {
		r.reject("transfer_id", "or transaction_id is required, but not both")
	}
	params.Reference, params.Metadata = r.reference(), r.metadata()
	result, err := s.LedgerEngine.Do(c.Request().Context(), r.checkedFor(original.ID.String()), func(ctx context.Context, tx *idempotency.Tx) (idempotency.Answer, error) {
		reversal, err := ledger.New(tx, r.tenant).Reverse(ctx, params)
		if err != nil {
			return refuse(err, original)
		}
		bodies, err := wire.ShowTransactions(ctx, paydb.New(tx), r.tenant, reversal)
		if err != nil {
			return idempotency.Answer{}, err
		}
		return created("/v1/transactions/"+bodies[0].ID, bodies[0])
	})
	return s.respond(c, result, err)
}

func (s *server) getTransaction(c echo.Context) error { return s.findTransaction(c, false) }

func (s *server) getReversal(c echo.Context) error { return s.findTransaction(c, true) }

func (s *server) findTransaction(c echo.Context, onlyReversal bool) error {
	ctx, q, transactionID := c.Request().Context(), s.queries(c), id.Transaction.Parse(c.Param("id"))
	found, err := q.GetTransaction(ctx, paydb.GetTransactionParams{TenantID: tenantOf(c), ID: transactionID})
	if err == nil && onlyReversal && !found.IsReversal {
		err = &wire.Refusal{Code: ledger.ErrNotFound, Detail: "id: transaction " + id.Transaction.Format(found.ID) + " is not a reversal."}
	}
	if err != nil {
		return s.respond(c, idempotency.Result{}, wire.IfMissing(err, "id", id.Transaction, transactionID))
	}
	bodies, err := wire.ShowTransactions(ctx, q, tenantOf(c), found)
	return showFirst(s, c, bodies, err)
}

func (s *server) listTransactions(c echo.Context) error {
	return s.serveTransactions(c, findTransactions)
}

func (s *server) listReversals(c echo.Context) error { return s.serveTransactions(c, findReversals) }

func (s *server) serveTransactions(c echo.Context, find rangeFinder[paydb.Transaction]) error {
	return listResources(s, c, id.Transaction, func(ctx context.Context, q *paydb.Queries, p *page) ([]wire.Transaction, error) {
		rows, err := findRows(ctx, q, p, find)
		if err != nil {
			return nil, err
		}
		return wire.ShowTransactions(ctx, q, p.tenant, shorten(p, rows, wire.MaxTransfersPerPage, func(t paydb.Transaction) int { return len(t.TransferIds) })...)
	})
}
