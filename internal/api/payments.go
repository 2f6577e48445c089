package api

import (
	"context"
	"net/http"
	"time"

	"github.com/google/uuid"
	"github.com/labstack/echo/v4"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/payment"
	"github.com/sekali/sekali/internal/refusal"
	"github.com/sekali/sekali/internal/wire"
)

// maxPending bounds expires_at, since a pending payment is polled until then.
const maxPending = 180 * 24 * time.Hour

type paymentBody wire.Payment

func (p paymentBody) cursor() string { return p.ID }

func showPayment(p paydb.Payment) paymentBody { return paymentBody(wire.ShowPayment(p)) }

func (s *server) createPayment(_ echo.Context, _ idempotency.Request, f fields) (operation, error) {
	account, currency := id.Account.Parse(f.text("account_id", maxText)), f.currency()
	params := payment.PayParams{
		AccountID: account, Amount: f.amount(currency), Currency: currency,
		Method: f.text("payment_method", maxText), Reference: f.reference(), Metadata: f.metadata(),
	}
	params.Splits = f.splits(currency, params.Amount)
	if f.has("order_id") {
		params.OrderID = new(id.Order.Parse(f.text("order_id", maxText)))
	}
	if params.OffSession = f.flag("off_session"); f.has("customer") {
		params.Customer = f.text("customer", maxText)
	}
	if params.ExpiresAt = f.expiresAt(time.Now()); params.ExpiresAt != nil && time.Until(*params.ExpiresAt) > maxPending {
		f.reject("expires_at", "must be within 180 days")
	}
	return func(ctx context.Context, req idempotency.Request) (idempotency.Result, error) {
		return s.Payments.Pay(ctx, req, params)
	}, nil
}

func (s *server) cancelPayment(c echo.Context, _ idempotency.Request, _ fields) (operation, error) {
	paymentID := id.Payment.Parse(c.Param("id"))
	return func(ctx context.Context, req idempotency.Request) (idempotency.Result, error) {
		return s.Payments.Cancel(ctx, req, paymentID)
	}, nil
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
	return listResources(s, c, id.Payment, func(ctx context.Context, q *paydb.Queries, p *page) ([]paymentBody, error) {
		if p.succeeded.given {
			rows, err := paymentsBySuccess(ctx, q, p)
			return showAll(rows, showPayment), err
		}
		rows, err := q.ListPayments(ctx, paydb.ListPaymentsParams{
			TenantID: p.tenant, Index: p.index, Before: p.before, MaxRows: p.rows(),
			HasTimes: p.hasTimes, CreatedFrom: p.createdFrom, CreatedBefore: p.createdBefore, FirstID: p.firstID, LastID: p.lastID,
			Reference: p.text("reference"), OrderID: p.id("order_id"), AccountID: p.id("account_id"), Status: (*paydb.Status)(p.text("status")),
		})
		return showAll(rows, showPayment), err
	}, byOrder, byAccount, byOutcome, bySucceededFrom, bySucceededBefore)
}
