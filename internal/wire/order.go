package wire

import (
	"context"

	"github.com/google/uuid"

	"github.com/sekali/sekali/db/money"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
)

// MaxItemsPerPage bounds what is read for a page of large orders.
const MaxItemsPerPage = 5000

// Order is an order as the API shows it.
type Order struct {
	ID       string            `json:"id"`
	Status   paydb.OrderStatus `json:"status"`
	Currency string            `json:"currency"`
	Total    string            `json:"total"`
	Items    []Item            `json:"items"`
	labels
}

// Item is a line of an order.
type Item struct {
	SKU       string `json:"sku"`
	Quantity  int64  `json:"quantity"`
	UnitPrice string `json:"unit_price"`
}

// ShowOrders reads the items of one tenant's orders, and returns the orders whole.
func ShowOrders(ctx context.Context, q *paydb.Queries, orders ...paydb.Order) ([]Order, error) {
	if len(orders) == 0 {
		return nil, nil
	}
	ids := ShowAll(orders, func(o paydb.Order) uuid.UUID { return o.ID })
	rows, err := q.ListOrderItems(ctx, paydb.ListOrderItemsParams{TenantID: orders[0].TenantID, OrderIds: ids})
	items := map[uuid.UUID][]paydb.OrderItem{}
	for _, item := range rows {
		items[item.OrderID] = append(items[item.OrderID], item)
	}
	return ShowAll(orders, func(o paydb.Order) Order {
		// An item that was added since the order was read is not in its total.
		return ShowOrder(o, items[o.ID][:min(int(o.ItemCount), len(items[o.ID]))])
	}), err
}

// ShowOrder returns an order's wire form.
func ShowOrder(o paydb.Order, items []paydb.OrderItem) Order {
	currency := money.Currency(o.Currency)
	return Order{
		ID: id.Order.Format(o.ID), Status: o.Status, Currency: o.Currency, Total: currency.Format(o.Total),
		Items: ShowAll(items, func(i paydb.OrderItem) Item {
			return Item{SKU: i.SKU, Quantity: i.Quantity, UnitPrice: currency.Format(i.UnitPrice)}
		}),
		labels: labels{o.Reference, o.Metadata, Time(o.CreatedAt)},
	}
}
