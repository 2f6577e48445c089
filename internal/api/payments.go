package api

import (
	"context"
	"net/http"

	"github.com/google/uuid"
	"github.com/labstack/echo/v4"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/money"
	"github.com/sekali/sekali/internal/payment"
	"github.com/sekali/sekali/internal/refusal"
)

type paymentBody struct {
	ID             string  `json:"id"`
	AccountID      string  `json:"account_id"`
	OrderID        *string `json:"order_id"`
	Amount         string  `json:"amount"`
	AmountRefunded string  `json:"amount_refunded"`
	Currency       string  `json:"currency"`
	standing
	NextAction *map[string]string `json:"next_action"`
	labels
}

func (p paymentBody) cursor() string { return p.ID }

func showPayment(p paydb.Payment) paymentBody {
	currency := money.Currency(p.Currency)
	body := paymentBody{
		ID: id.Payment.Format(p.ID), AccountID: id.Account.Format(p.AccountID),
		Amount: currency.Format(p.Amount), AmountRefunded: currency.Format(p.AmountRefunded), Currency: p.Currency,
		standing: standing{p.Status, orNull(p.Reason), orNull(p.Message), p.Provider, orNull(p.ProviderID)},
		labels:   labels{p.Reference, p.Metadata, timestamp(p.CreatedAt)},
	}
	if p.OrderID != nil {
		body.OrderID = new(id.Order.Format(*p.OrderID))
	}
	if len(p.NextAction) > 0 {
		body.NextAction = &p.NextAction
	}
	return body
}

func (s *server) createPayment(_ echo.Context, req idempotency.Request, f fields) (operation, error) {
	account, currency := id.Account.Parse(f.text("account_id", maxText)), f.currency()
	params := paydb.CreatePaymentParams{
		AccountID: account, Amount: f.amount("amount", currency), Currency: string(currency),
		PaymentMethod: f.text("payment_method", maxText), Reference: f.reference(), Metadata: f.metadata(),
	}
	if f.has("order_id") {
		params.OrderID = new(id.Order.Parse(f.text("order_id", maxText)))
	}
	return s.runIntent(paydb.SourcePayment, func(ctx context.Context, q *paydb.Queries) (payment.Ref, error) {
		return s.Payments.RecordPayment(ctx, q, req, params)
	}), nil
}

func paymentOf(ctx context.Context, q *paydb.Queries, tenant string, paymentID uuid.UUID) (paydb.Payment, error) {
	return q.GetPayment(ctx, paydb.GetPaymentParams{TenantID: tenant, ID: paymentID})
}

func (s *server) getPayment(c echo.Context) error {
	paymentID := id.Payment.Parse(c.Param("id"))
	return s.transact(c, func(ctx context.Context, tx *idempotency.Tx) (idempotency.Answer, error) {
		found, err := paymentOf(ctx, paydb.New(tx), tenantOf(c), paymentID)
		if err != nil {
			return idempotency.Answer{}, refusal.IfMissing(err, "id", id.Payment, paymentID)
		}
		return render(http.StatusOK, showPayment(found))
	})
}

func (s *server) listPayments(c echo.Context) error {
	return listResources(s, c, id.Payment, func(ctx context.Context, q *paydb.Queries, p *page) (_ []paymentBody, err error) {
		var rows []paydb.Payment
		if reference, ok := p.reference(); ok {
			rows, err = q.ListPaymentsByReference(ctx, paydb.ListPaymentsByReferenceParams{TenantID: p.tenant, Reference: reference, Before: p.before, MaxRows: p.rows()})
		} else {
			rows, err = q.ListPayments(ctx, paydb.ListPaymentsParams{TenantID: p.tenant, Before: p.before, MaxRows: p.rows()})
		}
		return showAll(rows, showPayment), err
	})
}
