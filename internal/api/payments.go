package api

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/labstack/echo/v4"

	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/payment"
	"github.com/sekali/sekali/internal/tenant"
	"github.com/sekali/sekali/internal/wire"
)

// maxPending bounds expires_at, since a pending payment is polled until then.
const maxPending = 180 * 24 * time.Hour

func (s *server) createPayment(c echo.Context) error {
	r, err := s.read(c)
	if err != nil {
		return err
	}
	account, currency := id.Account.Parse(r.text("account_id", maxText)), r.currency()
	params := payment.PayParams{
		AccountID: account, Amount: r.amount(currency), Currency: currency,
		Method: r.text("payment_method", maxText), Reference: r.reference(), Metadata: r.metadata(),
	}
	params.Splits = r.splits(currency, params.Amount)
	if r.has("order_id") {
		params.OrderID = new(id.Order.Parse(r.text("order_id", maxText)))
	}
	if r.has("liable_account_id") {
		if params.LiableAccountID = new(id.Account.Parse(r.text("liable_account_id", maxText))); *params.LiableAccountID == account && account != uuid.Nil {
			r.reject("liable_account_id", "must be another account than account_id")
		}
	}
	if params.OffSession = r.flag("off_session"); r.has("customer") {
		params.Customer = r.text("customer", maxText)
	}
	if params.ExpiresAt = r.expiresAt(time.Now()); params.ExpiresAt != nil && time.Until(*params.ExpiresAt) > maxPending {
		r.reject("expires_at", "must be within 180 days")
	}
	result, err := s.Payments.Pay(c.Request().Context(), r.checked(), params)
	return s.respond(c, result, err)
}

func (s *server) cancelPayment(c echo.Context) error {
	r, err := s.read(c)
	if err != nil {
		return err
	}
	result, err := s.Payments.Cancel(c.Request().Context(), r.checked(), id.Payment.Parse(c.Param("id")))
	return s.respond(c, result, err)
}

// showPaymentTo keeps next_action from a key that may only read, since it lets its holder act as the payer.
func showPaymentTo(c echo.Context) func(paydb.Payment) wire.Payment {
	return func(p paydb.Payment) wire.Payment {
		if scopeOf(c) == tenant.Read {
			p.NextAction = nil
		}
		return wire.ShowPayment(p)
	}
}

func (s *server) getPayment(c echo.Context) error {
	paymentID := id.Payment.Parse(c.Param("id"))
	found, err := s.queries(c).GetPayment(c.Request().Context(), paydb.GetPaymentParams{TenantID: tenantOf(c), ID: paymentID})
	return show(s, c, showPaymentTo(c)(found), wire.IfMissing(err, "id", id.Payment, paymentID))
}

func (s *server) listPayments(c echo.Context) error {
	return listResources(s, c, id.Payment, func(ctx context.Context, q *paydb.Queries, p *page) ([]wire.Payment, error) {
		if p.succeeded.given {
			rows, err := paymentsBySuccess(ctx, q, p)
			return wire.ShowAll(rows, showPaymentTo(c)), err
		}
		rows, err := findRows(ctx, q, p, findPayments)
		return wire.ShowAll(rows, showPaymentTo(c)), err
	}, byOrder, byAccount, byOutcome, bySucceededFrom, bySucceededBefore)
}
