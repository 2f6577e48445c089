package api

import (
	"cmp"
	"context"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/payment"
	"github.com/sekali/sekali/internal/refusal"
	"github.com/sekali/sekali/internal/wire"
)

type refundBody wire.Refund

func (r refundBody) cursor() string { return r.ID }

func showRefund(r paydb.Refund) refundBody { return refundBody(wire.ShowRefund(r)) }

func (s *server) createRefund(c echo.Context, req idempotency.Request, f fields) (operation, error) {
	params := payment.RefundParams{PaymentID: id.Payment.Parse(f.text("payment_id", maxText)), Reference: f.reference(), Metadata: f.metadata()}
	var left int64
	currency, err := s.currencyOf(c, func(ctx context.Context, q *paydb.Queries) (string, error) {
		found, err := paymentOf(ctx, q, req.Scope, params.PaymentID)
		params.Payment, left = found, found.Amount-found.AmountRefunded-found.AmountRefunding
		return found.Currency, err
	})
	if err != nil {
		return nil, err
	}
	params.Amount = f.amountOrAll(currency, "refund all that is left")
	params.Splits = f.splits(currency, *cmp.Or(params.Amount, new(int64)))
	if params.Amount == nil && len(params.Splits) > 0 && currency != "" { // this could mean all, or only the splits
		if params.Amount = new(sumOf(params.Splits)); *params.Amount != left && left > 0 { // with nothing left, the ledger says why
			f.reject("amount", "is required, unless the splits come to all that is left to refund, which is "+currency.Format(left))
		}
	}
	return func(ctx context.Context, req idempotency.Request) (idempotency.Result, error) {
		return s.Payments.Refund(ctx, req, params)
	}, nil
}

func (s *server) getRefund(c echo.Context) error {
	refundID := id.Refund.Parse(c.Param("id"))
	return s.transact(c, func(ctx context.Context, tx *idempotency.Tx) (idempotency.Answer, error) {
		found, err := paydb.New(tx).GetRefund(ctx, paydb.GetRefundParams{TenantID: tenantOf(c), ID: refundID})
		if err != nil {
			return idempotency.Answer{}, refusal.IfMissing(err, "id", id.Refund, refundID)
		}
		return render(http.StatusOK, showRefund(found))
	})
}

func (s *server) listRefunds(c echo.Context) error {
	return listResources(s, c, id.Refund, func(ctx context.Context, q *paydb.Queries, p *page) ([]refundBody, error) {
		if p.succeeded.given {
			rows, err := refundsBySuccess(ctx, q, p)
			return showAll(rows, showRefund), err
		}
		rows, err := q.ListRefunds(ctx, paydb.ListRefundsParams{
			TenantID: p.tenant, Index: p.index, Before: p.before, MaxRows: p.rows(),
			HasTimes: p.hasTimes, CreatedFrom: p.createdFrom, CreatedBefore: p.createdBefore, FirstID: p.firstID, LastID: p.lastID,
			Reference: p.text("reference"), PaymentID: p.id("payment_id"), Status: (*paydb.Status)(p.text("status")),
		})
		return showAll(rows, showRefund), err
	}, byPayment, byOutcome, bySucceededFrom, bySucceededBefore)
}
