package api

import (
	"context"

	"github.com/google/uuid"

	"github.com/sekali/sekali/db/paydb"
)

// Each function here reads a range of ids with the query whose index suits the page's narrowest filter.

func findAccounts(ctx context.Context, q *paydb.Queries, p *page, r idRange) ([]paydb.Account, error) {
	if p.index == "reference" {
		return q.ListAccountsByReference(ctx, paydb.ListAccountsByReferenceParams{
			TenantID: p.tenant, FirstID: r.first, LastID: r.last, Before: p.before, CreatedFrom: p.created.from, CreatedBefore: p.created.before, MaxRows: p.rows(),
			Reference: *p.text("reference"),
		})
	}
	return q.ListAccounts(ctx, paydb.ListAccountsParams{
		TenantID: p.tenant, FirstID: r.first, LastID: r.last, Before: p.before, CreatedFrom: p.created.from, CreatedBefore: p.created.before, MaxRows: p.rows(),
	})
}

// firstSystemID is where the ids of Sekali's own accounts start. They hold no time.
var firstSystemID = uuid.MustParse("ffffffff-ffff-ffff-ffff-ffffff000000")

func findSystemAccounts(ctx context.Context, q *paydb.Queries, p *page) ([]paydb.Account, error) {
	if p.index == "reference" { // none of them has one
		return nil, nil
	}
	return q.ListAccounts(ctx, paydb.ListAccountsParams{
		TenantID: p.tenant, FirstID: firstSystemID, LastID: uuid.Max, Before: p.before, CreatedFrom: p.created.from, CreatedBefore: p.created.before, MaxRows: p.rows(),
		Clearing: true,
	})
}

func findTransfers(ctx context.Context, q *paydb.Queries, p *page, r idRange) ([]paydb.Transfer, error) {
	switch p.index {
	case "reference":
		return q.ListTransfersByReference(ctx, paydb.ListTransfersByReferenceParams{
			TenantID: p.tenant, FirstID: r.first, LastID: r.last, Before: p.before, CreatedFrom: p.created.from, CreatedBefore: p.created.before, MaxRows: p.rows(),
			Reference: *p.text("reference"), TransactionID: p.id("transaction_id"), AccountID: p.id("account_id"),
		})
	case "transaction_id":
		return q.ListTransfersByTransaction(ctx, paydb.ListTransfersByTransactionParams{
			TenantID: p.tenant, FirstID: r.first, LastID: r.last, Before: p.before, CreatedFrom: p.created.from, CreatedBefore: p.created.before, MaxRows: p.rows(),
			TransactionID: *p.id("transaction_id"), AccountID: p.id("account_id"),
		})
	}
	return q.ListTransfers(ctx, paydb.ListTransfersParams{
		TenantID: p.tenant, FirstID: r.first, LastID: r.last, Before: p.before, CreatedFrom: p.created.from, CreatedBefore: p.created.before, MaxRows: p.rows(),
	})
}

func findTransactions(ctx context.Context, q *paydb.Queries, p *page, r idRange) ([]paydb.Transaction, error) {
	if p.index == "reference" {
		return q.ListTransactionsByReference(ctx, paydb.ListTransactionsByReferenceParams{
			TenantID: p.tenant, FirstID: r.first, LastID: r.last, Before: p.before, CreatedFrom: p.created.from, CreatedBefore: p.created.before, MaxRows: p.rows(),
			Reference: *p.text("reference"),
		})
	}
	return q.ListTransactions(ctx, paydb.ListTransactionsParams{
		TenantID: p.tenant, FirstID: r.first, LastID: r.last, Before: p.before, CreatedFrom: p.created.from, CreatedBefore: p.created.before, MaxRows: p.rows(),
	})
}

func findReversals(ctx context.Context, q *paydb.Queries, p *page, r idRange) ([]paydb.Transaction, error) {
	if p.index == "reference" {
		return q.ListTransactionsByReference(ctx, paydb.ListTransactionsByReferenceParams{
			TenantID: p.tenant, FirstID: r.first, LastID: r.last, Before: p.before, CreatedFrom: p.created.from, CreatedBefore: p.created.before, MaxRows: p.rows(),
			Reference: *p.text("reference"), IsReversal: true,
		})
	}
	return q.ListReversals(ctx, paydb.ListReversalsParams{
		TenantID: p.tenant, FirstID: r.first, LastID: r.last, Before: p.before, CreatedFrom: p.created.from, CreatedBefore: p.created.before, MaxRows: p.rows(),
	})
}

func findHolds(ctx context.Context, q *paydb.Queries, p *page, r idRange) ([]paydb.Hold, error) {
	switch p.index {
	case "reference":
		return q.ListHoldsByReference(ctx, paydb.ListHoldsByReferenceParams{
			TenantID: p.tenant, FirstID: r.first, LastID: r.last, Before: p.before, CreatedFrom: p.created.from, CreatedBefore: p.created.before, MaxRows: p.rows(),
			Reference: *p.text("reference"), TransactionID: p.id("transaction_id"), AccountID: p.id("account_id"), Status: (*paydb.HoldStatus)(p.text("status")),
		})
	case "transaction_id":
		return q.ListHoldsByTransaction(ctx, paydb.ListHoldsByTransactionParams{
			TenantID: p.tenant, FirstID: r.first, LastID: r.last, Before: p.before, CreatedFrom: p.created.from, CreatedBefore: p.created.before, MaxRows: p.rows(),
			TransactionID: *p.id("transaction_id"), AccountID: p.id("account_id"), Status: (*paydb.HoldStatus)(p.text("status")),
		})
	case "account_id":
		return q.ListHoldsByAccount(ctx, paydb.ListHoldsByAccountParams{
			TenantID: p.tenant, FirstID: r.first, LastID: r.last, Before: p.before, CreatedFrom: p.created.from, CreatedBefore: p.created.before, MaxRows: p.rows(),
			AccountID: *p.id("account_id"), Status: (*paydb.HoldStatus)(p.text("status")),
		})
	case "status":
		return q.ListHoldsByStatus(ctx, paydb.ListHoldsByStatusParams{
			TenantID: p.tenant, FirstID: r.first, LastID: r.last, Before: p.before, CreatedFrom: p.created.from, CreatedBefore: p.created.before, MaxRows: p.rows(),
			Status: *(*paydb.HoldStatus)(p.text("status")),
		})
	}
	return q.ListHolds(ctx, paydb.ListHoldsParams{
		TenantID: p.tenant, FirstID: r.first, LastID: r.last, Before: p.before, CreatedFrom: p.created.from, CreatedBefore: p.created.before, MaxRows: p.rows(),
	})
}

func findOrders(ctx context.Context, q *paydb.Queries, p *page, r idRange) ([]paydb.Order, error) {
	switch p.index {
	case "reference":
		return q.ListOrdersByReference(ctx, paydb.ListOrdersByReferenceParams{
			TenantID: p.tenant, FirstID: r.first, LastID: r.last, Before: p.before, CreatedFrom: p.created.from, CreatedBefore: p.created.before, MaxRows: p.rows(),
			Reference: *p.text("reference"), Status: (*paydb.OrderStatus)(p.text("status")),
		})
	case "status":
		return q.ListOrdersByStatus(ctx, paydb.ListOrdersByStatusParams{
			TenantID: p.tenant, FirstID: r.first, LastID: r.last, Before: p.before, CreatedFrom: p.created.from, CreatedBefore: p.created.before, MaxRows: p.rows(),
			Status: *(*paydb.OrderStatus)(p.text("status")),
		})
	}
	return q.ListOrders(ctx, paydb.ListOrdersParams{
		TenantID: p.tenant, FirstID: r.first, LastID: r.last, Before: p.before, CreatedFrom: p.created.from, CreatedBefore: p.created.before, MaxRows: p.rows(),
	})
}

func findPayments(ctx context.Context, q *paydb.Queries, p *page, r idRange) ([]paydb.Payment, error) {
	switch p.index {
	case "reference":
		return q.ListPaymentsByReference(ctx, paydb.ListPaymentsByReferenceParams{
			TenantID: p.tenant, FirstID: r.first, LastID: r.last, Before: p.before, CreatedFrom: p.created.from, CreatedBefore: p.created.before, MaxRows: p.rows(),
			Reference: *p.text("reference"), OrderID: p.id("order_id"), AccountID: p.id("account_id"), Status: (*paydb.Status)(p.text("status")),
		})
	case "order_id":
		return q.ListPaymentsByOrder(ctx, paydb.ListPaymentsByOrderParams{
			TenantID: p.tenant, FirstID: r.first, LastID: r.last, Before: p.before, CreatedFrom: p.created.from, CreatedBefore: p.created.before, MaxRows: p.rows(),
			OrderID: *p.id("order_id"), AccountID: p.id("account_id"), Status: (*paydb.Status)(p.text("status")),
		})
	case "account_id":
		return q.ListPaymentsByAccount(ctx, paydb.ListPaymentsByAccountParams{
			TenantID: p.tenant, FirstID: r.first, LastID: r.last, Before: p.before, CreatedFrom: p.created.from, CreatedBefore: p.created.before, MaxRows: p.rows(),
			AccountID: *p.id("account_id"), Status: (*paydb.Status)(p.text("status")),
		})
	case "status":
		return q.ListPaymentsByStatus(ctx, paydb.ListPaymentsByStatusParams{
			TenantID: p.tenant, FirstID: r.first, LastID: r.last, Before: p.before, CreatedFrom: p.created.from, CreatedBefore: p.created.before, MaxRows: p.rows(),
			Status: *(*paydb.Status)(p.text("status")),
		})
	}
	return q.ListPayments(ctx, paydb.ListPaymentsParams{
		TenantID: p.tenant, FirstID: r.first, LastID: r.last, Before: p.before, CreatedFrom: p.created.from, CreatedBefore: p.created.before, MaxRows: p.rows(),
	})
}

func findRefunds(ctx context.Context, q *paydb.Queries, p *page, r idRange) ([]paydb.Refund, error) {
	switch p.index {
	case "reference":
		return q.ListRefundsByReference(ctx, paydb.ListRefundsByReferenceParams{
			TenantID: p.tenant, FirstID: r.first, LastID: r.last, Before: p.before, CreatedFrom: p.created.from, CreatedBefore: p.created.before, MaxRows: p.rows(),
			Reference: *p.text("reference"), PaymentID: p.id("payment_id"), Status: (*paydb.Status)(p.text("status")),
		})
	case "payment_id":
		return q.ListRefundsByPayment(ctx, paydb.ListRefundsByPaymentParams{
			TenantID: p.tenant, FirstID: r.first, LastID: r.last, Before: p.before, CreatedFrom: p.created.from, CreatedBefore: p.created.before, MaxRows: p.rows(),
			PaymentID: *p.id("payment_id"), Status: (*paydb.Status)(p.text("status")),
		})
	case "status":
		return q.ListRefundsByStatus(ctx, paydb.ListRefundsByStatusParams{
			TenantID: p.tenant, FirstID: r.first, LastID: r.last, Before: p.before, CreatedFrom: p.created.from, CreatedBefore: p.created.before, MaxRows: p.rows(),
			Status: *(*paydb.Status)(p.text("status")),
		})
	}
	return q.ListRefunds(ctx, paydb.ListRefundsParams{
		TenantID: p.tenant, FirstID: r.first, LastID: r.last, Before: p.before, CreatedFrom: p.created.from, CreatedBefore: p.created.before, MaxRows: p.rows(),
	})
}

func findPayouts(ctx context.Context, q *paydb.Queries, p *page, r idRange) ([]paydb.Payout, error) {
	switch p.index {
	case "reference":
		return q.ListPayoutsByReference(ctx, paydb.ListPayoutsByReferenceParams{
			TenantID: p.tenant, FirstID: r.first, LastID: r.last, Before: p.before, CreatedFrom: p.created.from, CreatedBefore: p.created.before, MaxRows: p.rows(),
			Reference: *p.text("reference"), AccountID: p.id("account_id"), Status: (*paydb.Status)(p.text("status")),
		})
	case "account_id":
		return q.ListPayoutsByAccount(ctx, paydb.ListPayoutsByAccountParams{
			TenantID: p.tenant, FirstID: r.first, LastID: r.last, Before: p.before, CreatedFrom: p.created.from, CreatedBefore: p.created.before, MaxRows: p.rows(),
			AccountID: *p.id("account_id"), Status: (*paydb.Status)(p.text("status")),
		})
	case "status":
		return q.ListPayoutsByStatus(ctx, paydb.ListPayoutsByStatusParams{
			TenantID: p.tenant, FirstID: r.first, LastID: r.last, Before: p.before, CreatedFrom: p.created.from, CreatedBefore: p.created.before, MaxRows: p.rows(),
			Status: *(*paydb.Status)(p.text("status")),
		})
	}
	return q.ListPayouts(ctx, paydb.ListPayoutsParams{
		TenantID: p.tenant, FirstID: r.first, LastID: r.last, Before: p.before, CreatedFrom: p.created.from, CreatedBefore: p.created.before, MaxRows: p.rows(),
	})
}

func findAdjustments(ctx context.Context, q *paydb.Queries, p *page, r idRange) ([]paydb.Adjustment, error) {
	switch p.index {
	case "reference": // no adjustment has one
		return nil, nil
	case "payment_id":
		return q.ListAdjustmentsByPayment(ctx, paydb.ListAdjustmentsByPaymentParams{
			TenantID: p.tenant, FirstID: r.first, LastID: r.last, Before: p.before, CreatedFrom: p.created.from, CreatedBefore: p.created.before, MaxRows: p.rows(),
			PaymentID: *p.id("payment_id"), PayoutID: p.id("payout_id"), AccountID: p.id("account_id"), Kind: (*paydb.AdjustmentKind)(p.text("kind")),
		})
	case "payout_id":
		return q.ListAdjustmentsByPayout(ctx, paydb.ListAdjustmentsByPayoutParams{
			TenantID: p.tenant, FirstID: r.first, LastID: r.last, Before: p.before, CreatedFrom: p.created.from, CreatedBefore: p.created.before, MaxRows: p.rows(),
			PayoutID: *p.id("payout_id"), AccountID: p.id("account_id"), Kind: (*paydb.AdjustmentKind)(p.text("kind")),
		})
	case "account_id":
		return q.ListAdjustmentsByAccount(ctx, paydb.ListAdjustmentsByAccountParams{
			TenantID: p.tenant, FirstID: r.first, LastID: r.last, Before: p.before, CreatedFrom: p.created.from, CreatedBefore: p.created.before, MaxRows: p.rows(),
			AccountID: *p.id("account_id"), Kind: (*paydb.AdjustmentKind)(p.text("kind")),
		})
	case "kind":
		return q.ListAdjustmentsByKind(ctx, paydb.ListAdjustmentsByKindParams{
			TenantID: p.tenant, FirstID: r.first, LastID: r.last, Before: p.before, CreatedFrom: p.created.from, CreatedBefore: p.created.before, MaxRows: p.rows(),
			Kind: *(*paydb.AdjustmentKind)(p.text("kind")),
		})
	}
	return q.ListAdjustments(ctx, paydb.ListAdjustmentsParams{
		TenantID: p.tenant, FirstID: r.first, LastID: r.last, Before: p.before, CreatedFrom: p.created.from, CreatedBefore: p.created.before, MaxRows: p.rows(),
	})
}

func findEvents(ctx context.Context, q *paydb.Queries, p *page, r idRange) ([]paydb.Event, error) {
	switch p.index {
	case "reference":
		return q.ListEventsByReference(ctx, paydb.ListEventsByReferenceParams{
			TenantID: p.tenant, FirstID: r.first, LastID: r.last, Before: p.before, CreatedFrom: p.created.from, CreatedBefore: p.created.before, MaxRows: p.rows(),
			Reference: *p.text("reference"), Type: p.text("type"),
		})
	case "type":
		return q.ListEventsByType(ctx, paydb.ListEventsByTypeParams{
			TenantID: p.tenant, FirstID: r.first, LastID: r.last, Before: p.before, CreatedFrom: p.created.from, CreatedBefore: p.created.before, MaxRows: p.rows(),
			Type: *p.text("type"),
		})
	}
	return q.ListEvents(ctx, paydb.ListEventsParams{
		TenantID: p.tenant, FirstID: r.first, LastID: r.last, Before: p.before, CreatedFrom: p.created.from, CreatedBefore: p.created.before, MaxRows: p.rows(),
	})
}
