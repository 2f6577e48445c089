package api

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/sekali/sekali/db/paydb"
)

// These filters put a list in the order of succeeded_at and id. readPage checks them together.
var (
	bySucceededFrom   = filter{"succeeded_from", func(string) error { return nil }}
	bySucceededBefore = filter{"succeeded_before", func(string) error { return nil }}
)

// successBound returns the succeeded_at and the id that the rows of a page are below. A cursor is only an id, so
// succeededAt looks up the time of its row.
func (p page) successBound(succeededAt func(uuid.UUID) (*time.Time, error)) (time.Time, uuid.UUID, error) {
	if p.cursor != "" {
		switch at, err := succeededAt(p.before); {
		case err != nil && !errors.Is(err, pgx.ErrNoRows):
			return time.Time{}, uuid.Nil, err
		case at == nil:
			return time.Time{}, uuid.Nil, errBadCursor
		case at.Before(p.succeeded.before):
			return *at, p.before, nil
		}
	}
	return p.succeeded.before, uuid.Nil, nil
}

func paymentsBySuccess(ctx context.Context, q *paydb.Queries, p *page) ([]paydb.Payment, error) {
	beforeTime, beforeID, err := p.successBound(func(u uuid.UUID) (*time.Time, error) {
		found, err := q.GetPayment(ctx, paydb.GetPaymentParams{TenantID: p.tenant, ID: u})
		return found.SucceededAt, err
	})
	if err != nil {
		return nil, err
	}
	return q.ListPaymentsBySuccess(ctx, paydb.ListPaymentsBySuccessParams{
		TenantID: p.tenant, SucceededFrom: p.succeeded.from, BeforeTime: beforeTime, BeforeID: beforeID, MaxRows: p.rows(),
		CreatedFrom: p.created.from, CreatedBefore: p.created.before,
		Reference: p.text("reference"), OrderID: p.id("order_id"), AccountID: p.id("account_id"), Status: (*paydb.Status)(p.text("status")),
	})
}

func refundsBySuccess(ctx context.Context, q *paydb.Queries, p *page) ([]paydb.Refund, error) {
	beforeTime, beforeID, err := p.successBound(func(u uuid.UUID) (*time.Time, error) {
		found, err := q.GetRefund(ctx, paydb.GetRefundParams{TenantID: p.tenant, ID: u})
		return found.SucceededAt, err
	})
	if err != nil {
		return nil, err
	}
	return q.ListRefundsBySuccess(ctx, paydb.ListRefundsBySuccessParams{
		TenantID: p.tenant, SucceededFrom: p.succeeded.from, BeforeTime: beforeTime, BeforeID: beforeID, MaxRows: p.rows(),
		CreatedFrom: p.created.from, CreatedBefore: p.created.before,
		Reference: p.text("reference"), PaymentID: p.id("payment_id"), Status: (*paydb.Status)(p.text("status")),
	})
}

func payoutsBySuccess(ctx context.Context, q *paydb.Queries, p *page) ([]paydb.Payout, error) {
	beforeTime, beforeID, err := p.successBound(func(u uuid.UUID) (*time.Time, error) {
		found, err := q.GetPayout(ctx, paydb.GetPayoutParams{TenantID: p.tenant, ID: u})
		return found.SucceededAt, err
	})
	if err != nil {
		return nil, err
	}
	return q.ListPayoutsBySuccess(ctx, paydb.ListPayoutsBySuccessParams{
		TenantID: p.tenant, SucceededFrom: p.succeeded.from, BeforeTime: beforeTime, BeforeID: beforeID, MaxRows: p.rows(),
		CreatedFrom: p.created.from, CreatedBefore: p.created.before,
		Reference: p.text("reference"), AccountID: p.id("account_id"), Status: (*paydb.Status)(p.text("status")),
	})
}
