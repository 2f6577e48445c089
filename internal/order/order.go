// Package order holds the rules for orders.
package order

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/event"
	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/money"
	"github.com/sekali/sekali/internal/refusal"
)

// MaxItems keeps the largest order small enough to store as an answer.
const MaxItems = 1000

// ErrTooManyItems means that an order would pass MaxItems.
var ErrTooManyItems = fmt.Errorf("an order can have at most %d items", MaxItems)

// Item is a line to add to an order.
type Item struct {
	SKU       string
	Quantity  int64
	UnitPrice int64
}

// Total adds the items to a total so far, and reports whether the sum is a valid amount.
func Total(total int64, items []Item) (sum int64, ok bool) {
	for _, item := range items {
		if item.UnitPrice > 0 && item.Quantity > (money.MaxAmount-total)/item.UnitPrice {
			return 0, false
		}
		total += item.Quantity * item.UnitPrice
	}
	return total, true
}

// Create makes an order whose items have a valid Total, unless its reference is taken.
func Create(ctx context.Context, q *paydb.Queries, params paydb.CreateOrderParams, items []Item) (paydb.Order, error) {
	params.Total, _ = Total(0, items)
	params.ItemCount = int32(len(items)) //nolint:gosec // at most MaxItems
	order, err := q.CreateOrder(ctx, params)
	if errors.Is(err, pgx.ErrNoRows) {
		holder, err := q.FindOrderByReference(ctx, paydb.FindOrderByReferenceParams{TenantID: params.TenantID, Reference: *params.Reference})
		if err != nil {
			return order, err
		}
		return order, refusal.Duplicate(id.Order.Format(holder.ID))
	}
	if err != nil {
		return order, err
	}
	return order, cmp.Or(insertItems(ctx, q, order, 0, items), record(ctx, q, order, event.Created))
}

// AddItems appends items to an open order.
func AddItems(ctx context.Context, q *paydb.Queries, tenant string, orderID uuid.UUID, items []Item) (paydb.Order, error) {
	before, err := LockOpen(ctx, q, tenant, orderID)
	if err != nil {
		return before, err
	}
	if int(before.ItemCount)+len(items) > MaxItems {
		return before, ErrTooManyItems
	}
	total, ok := Total(before.Total, items)
	if !ok {
		return before, refusal.New(refusal.BalanceOverflow, "The order's total would be more than one payment can be.")
	}
	order, err := q.GrowOrder(ctx, paydb.GrowOrderParams{
		TenantID: tenant, ID: orderID, Amount: total - before.Total, Items: int32(len(items)), //nolint:gosec // at most MaxItems
	})
	if err != nil {
		return order, err
	}
	return order, cmp.Or(insertItems(ctx, q, order, before.ItemCount, items), record(ctx, q, order, event.Updated))
}

// Cancel cancels an open order. Cancelling it again changes nothing.
func Cancel(ctx context.Context, q *paydb.Queries, tenant string, orderID uuid.UUID) (paydb.Order, error) {
	order, err := LockOpen(ctx, q, tenant, orderID)
	if order.Status == paydb.OrderCancelled {
		return order, nil
	}
	if err != nil {
		return order, err
	}
	return Move(ctx, q, tenant, orderID, paydb.OrderOpen, paydb.OrderCancelled)
}

// Move changes an order's status. It is an error if that is not from.
func Move(ctx context.Context, q *paydb.Queries, tenant string, orderID uuid.UUID, from, to paydb.OrderStatus) (paydb.Order, error) {
	order, err := q.MoveOrder(ctx, paydb.MoveOrderParams{TenantID: tenant, ID: orderID, FromStatus: from, ToStatus: to})
	if err != nil {
		return order, err
	}
	return order, record(ctx, q, order, string(to))
}

func record(ctx context.Context, q *paydb.Queries, o paydb.Order, happened string) error {
	return event.Record(ctx, q, event.Resource{
		Kind: "order", Tenant: o.TenantID, ID: o.ID, Status: string(o.Status), Amount: o.Total, Currency: o.Currency, Reference: o.Reference,
	}, happened)
}

// LockOpen locks an order and returns it, with a refusal if it is not open.
func LockOpen(ctx context.Context, q *paydb.Queries, tenant string, orderID uuid.UUID) (paydb.Order, error) {
	order, err := q.LockOrder(ctx, paydb.LockOrderParams{TenantID: tenant, ID: orderID})
	if err == nil && order.Status != paydb.OrderOpen {
		return order, refusal.New(refusal.OrderNotOpen, "The order is "+string(order.Status)+".")
	}
	return order, refusal.IfMissing(err, "order")
}

func insertItems(ctx context.Context, q *paydb.Queries, order paydb.Order, after int32, items []Item) error {
	p := paydb.CreateOrderItemsParams{TenantID: order.TenantID, OrderID: order.ID, After: after}
	for _, item := range items {
		p.Skus, p.Quantities, p.UnitPrices = append(p.Skus, item.SKU), append(p.Quantities, item.Quantity), append(p.UnitPrices, item.UnitPrice)
	}
	return q.CreateOrderItems(ctx, p)
}
