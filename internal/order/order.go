// Package order holds the rules for orders.
package order

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/big"
	"slices"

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

// Item is a line to add to an order. Its UnitPrice is zero for a gift, and below
// zero for a discount.
type Item struct {
	SKU       string
	Quantity  int64
	UnitPrice int64
}

// InvalidItems says why an order cannot have some items. It continues the name of
// the request's field.
type InvalidItems string

func (why InvalidItems) Error() string { return string(why) }

// Total returns an order's total after the items are added to it, or [InvalidItems].
// A new order has only its currency.
func Total(order paydb.Order, items []Item) (int64, error) {
	total := big.NewInt(order.Total)
	for _, item := range items {
		total.Add(total, new(big.Int).Mul(big.NewInt(item.Quantity), big.NewInt(item.UnitPrice)))
	}
	switch count := int(order.ItemCount) + len(items); {
	case count > MaxItems:
		return 0, InvalidItems(fmt.Sprintf("would give the order %d items, and it can have at most %d", count, MaxItems))
	case total.Sign() <= 0:
		return 0, InvalidItems("would make the order's total zero or less; the discounts must come to less than the other items")
	case total.Cmp(big.NewInt(money.MaxAmount)) > 0:
		return 0, ErrTotalTooLarge
	}
	return total.Int64(), nil
}

// ErrTotalTooLarge means that no payment could pay for the order.
const ErrTotalTooLarge InvalidItems = "must total at most 10^15 minor units, which is the largest payment"

// Create makes an order whose items have a valid Total, unless its reference is taken.
func Create(ctx context.Context, q *paydb.Queries, params paydb.CreateOrderParams, items []Item) (paydb.Order, error) {
	params.Total, _ = Total(paydb.Order{}, items)
	params.ItemCount = int32(len(items)) //nolint:gosec // at most MaxItems
	order, err := q.CreateOrder(ctx, params)
	if errors.Is(err, pgx.ErrNoRows) {
		return order, refuseDuplicateOrder(ctx, q, params, items)
	}
	if err != nil {
		return order, err
	}
	return order, cmp.Or(insertItems(ctx, q, order, 0, items), record(ctx, q, order, event.Created))
}

func refuseDuplicateOrder(ctx context.Context, q *paydb.Queries, params paydb.CreateOrderParams, items []Item) error {
	holder, err := q.FindOrderByReference(ctx, paydb.FindOrderByReferenceParams{TenantID: params.TenantID, Reference: *params.Reference})
	if err != nil {
		return err
	}
	count, err := q.CountOriginalItems(ctx, paydb.CountOriginalItemsParams{TenantID: holder.TenantID, ID: holder.ID})
	if err != nil {
		return err
	}
	same, err := hasItems(ctx, q, holder, 1, count, items)
	return cmp.Or(err, refusal.Duplicate(id.Order.Format(holder.ID), same && holder.Currency == params.Currency))
}

// AddItems appends items to an open order. A reference names this addition, and can
// be used once in each order.
func AddItems(ctx context.Context, q *paydb.Queries, tenant string, orderID uuid.UUID, items []Item, reference *string) (paydb.Order, error) {
	before, err := LockOpen(ctx, q, tenant, "id", orderID)
	if found := before.Status != ""; found && reference != nil {
		// This comes first, so that a late retry learns that it worked though the order has been paid since.
		err = cmp.Or(refuseDuplicateAddition(ctx, q, before, *reference, items), err)
	}
	if err != nil {
		return before, err
	}
	total, err := Total(before, items)
	if errors.Is(err, ErrTotalTooLarge) {
		err = refusal.New(refusal.BalanceOverflow, "add_items: the order's items "+err.Error()+".")
	}
	if err != nil {
		return before, err
	}
	count := int32(len(items)) //nolint:gosec // at most MaxItems
	order, err := q.GrowOrder(ctx, paydb.GrowOrderParams{TenantID: tenant, ID: orderID, Amount: total - before.Total, Items: count})
	if err != nil {
		return order, err
	}
	addition := paydb.CreateOrderAdditionParams{TenantID: tenant, OrderID: orderID, FirstNumber: before.ItemCount + 1, ItemCount: count, Reference: reference}
	return order, cmp.Or(q.CreateOrderAddition(ctx, addition), insertItems(ctx, q, order, before.ItemCount, items), record(ctx, q, order, event.Updated))
}

// refuseDuplicateAddition returns nil if the reference is free.
func refuseDuplicateAddition(ctx context.Context, q *paydb.Queries, order paydb.Order, reference string, items []Item) error {
	earlier, err := q.FindOrderAdditionByReference(ctx, paydb.FindOrderAdditionByReferenceParams{TenantID: order.TenantID, OrderID: order.ID, Reference: reference})
	if errors.Is(err, pgx.ErrNoRows) {
		return nil
	}
	if err != nil {
		return err
	}
	same, err := hasItems(ctx, q, order, earlier.FirstNumber, earlier.ItemCount, items)
	return cmp.Or(err, refusal.Duplicate(id.Order.Format(order.ID), same))
}

// hasItems reports whether count of an order's items, from the number first on, are the given ones.
func hasItems(ctx context.Context, q *paydb.Queries, order paydb.Order, first, count int32, items []Item) (bool, error) {
	rows, err := q.ListOrderItems(ctx, paydb.ListOrderItemsParams{TenantID: order.TenantID, OrderIds: []uuid.UUID{order.ID}})
	rows = slices.DeleteFunc(rows, func(row paydb.OrderItem) bool { return row.Number < first || row.Number >= first+count })
	return slices.EqualFunc(rows, items, func(row paydb.OrderItem, item Item) bool { return item == Item{row.SKU, row.Quantity, row.UnitPrice} }), err
}

// Cancel cancels an open order. Cancelling it again changes nothing.
func Cancel(ctx context.Context, q *paydb.Queries, tenant string, orderID uuid.UUID) (paydb.Order, error) {
	order, err := LockOpen(ctx, q, tenant, "id", orderID)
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

// LockOpen locks an order and returns it, with a refusal if it is not open. field
// is where the request has its id.
func LockOpen(ctx context.Context, q *paydb.Queries, tenant, field string, orderID uuid.UUID) (paydb.Order, error) {
	order, err := q.LockOrder(ctx, paydb.LockOrderParams{TenantID: tenant, ID: orderID})
	if err == nil && order.Status != paydb.OrderOpen {
		return order, refusal.New(refusal.OrderNotOpen, fmt.Sprintf("%s: order %s is %s, and this needs an open one.", field, id.Order.Format(orderID), order.Status))
	}
	return order, refusal.IfMissing(err, field, id.Order, orderID)
}

func insertItems(ctx context.Context, q *paydb.Queries, order paydb.Order, after int32, items []Item) error {
	p := paydb.CreateOrderItemsParams{TenantID: order.TenantID, OrderID: order.ID, After: after}
	for _, item := range items {
		p.Skus, p.Quantities, p.UnitPrices = append(p.Skus, item.SKU), append(p.Quantities, item.Quantity), append(p.UnitPrices, item.UnitPrice)
	}
	return q.CreateOrderItems(ctx, p)
}
