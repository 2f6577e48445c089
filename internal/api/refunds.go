package api

import (
	"cmp"
	"context"

	"github.com/labstack/echo/v4"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/money"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/payment"
	"github.com/sekali/sekali/internal/wire"
)

func (s *server) createRefund(c echo.Context) error {
	r, err := s.read(c)
	if err != nil {
		return err
	}
	params := payment.RefundParams{PaymentID: id.Payment.Parse(r.text("payment_id", maxText)), Reference: r.reference(), Metadata: r.metadata()}
	if params.Payment, err = orZero(s.queries(c).GetPayment(c.Request().Context(), paydb.GetPaymentParams{TenantID: r.tenant, ID: params.PaymentID})); err != nil {
		return s.respond(c, idempotency.Result{}, err)
	}
	currency, left := money.Currency(params.Payment.Currency), params.Payment.Amount-params.Payment.AmountRefunded-params.Payment.AmountRefunding
	params.Amount = r.amountOrAll(currency, "refund all that is left")
	params.Splits = r.splits(currency, *cmp.Or(params.Amount, new(int64)))
	if params.Amount == nil && len(params.Splits) > 0 && currency != "" { // this could mean all, or only the splits
		if params.Amount = new(sumOf(params.Splits)); *params.Amount != left && left > 0 { // with nothing left, the ledger says why
			r.reject("amount", "is required, unless the splits come to all that is left to refund, which is "+currency.Format(left))
		}
	}
	result, err := s.Payments.Refund(c.Request().Context(), r.checked(), params)
	return s.respond(c, result, err)
}

func (s *server) getRefund(c echo.Context) error {
	refundID := id.Refund.Parse(c.Param("id"))
	found, err := s.queries(c).GetRefund(c.Request().Context(), paydb.GetRefundParams{TenantID: tenantOf(c), ID: refundID})
	return show(s, c, wire.ShowRefund(found), wire.IfMissing(err, "id", id.Refund, refundID))
}

func (s *server) listRefunds(c echo.Context) error {
	return listResources(s, c, id.Refund, func(ctx context.Context, q *paydb.Queries, p *page) ([]wire.Refund, error) {
		if p.succeeded.given {
			rows, err := refundsBySuccess(ctx, q, p)
			return wire.ShowAll(rows, wire.ShowRefund), err
		}
		rows, err := findRows(ctx, q, p, findRefunds)
		return wire.ShowAll(rows, wire.ShowRefund), err
	}, byPayment, byOutcome, bySucceededFrom, bySucceededBefore)
}
