package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"
	"github.com/labstack/echo/v4"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/ledger"
	"github.com/sekali/sekali/db/money"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/payment"
	"github.com/sekali/sekali/internal/refusal"
)

const (
	// maxItems keeps the largest order small enough to store as an answer.
	maxItems    = 1000
	maxSKU      = 128
	maxQuantity = 1_000_000_000
	// maxItemsPerPage bounds what is read for a page of large orders.
	maxItemsPerPage = 5000
)

type orderBody struct {
	ID       string            `json:"id"`
	Status   paydb.OrderStatus `json:"status"`
	Currency string            `json:"currency"`
	Total    string            `json:"total"`
	Items    []itemBody        `json:"items"`
	labels
}

type itemBody struct {
	SKU       string `json:"sku"`
	Quantity  int64  `json:"quantity"`
	UnitPrice string `json:"unit_price"`
}

func (o orderBody) cursor() string { return o.ID }

// showOrders reads the items of one tenant's orders, and returns the orders whole.
func showOrders(ctx context.Context, q *paydb.Queries, orders ...paydb.Order) ([]orderBody, error) {
	if len(orders) == 0 {
		return nil, nil
	}
	ids := showAll(orders, func(o paydb.Order) uuid.UUID { return o.ID })
	rows, err := q.ListOrderItems(ctx, paydb.ListOrderItemsParams{TenantID: orders[0].TenantID, OrderIds: ids})
	items := map[uuid.UUID][]paydb.OrderItem{}
	for _, item := range rows {
		items[item.OrderID] = append(items[item.OrderID], item)
	}
	return showAll(orders, func(o paydb.Order) orderBody {
		// An item that was added since the order was read is not in its total.
		return showOrder(o, items[o.ID][:min(int(o.ItemCount), len(items[o.ID]))])
	}), err
}

func showOrder(o paydb.Order, items []paydb.OrderItem) orderBody {
	currency := money.Currency(o.Currency)
	return orderBody{
		ID: id.Order.Format(o.ID), Status: o.Status, Currency: o.Currency, Total: currency.Format(o.Total),
		Items: showAll(items, func(i paydb.OrderItem) itemBody {
			return itemBody{SKU: i.SKU, Quantity: i.Quantity, UnitPrice: currency.Format(i.UnitPrice)}
		}),
		labels: labels{o.Reference, o.Metadata, timestamp(o.CreatedAt)},
	}
}

// orderHandler runs change, if there is one, and answers with the order.
func orderHandler(tenant string, orderID uuid.UUID, change func(context.Context, *paydb.Queries) error) idempotency.Handler {
	return func(ctx context.Context, tx *idempotency.Tx) (idempotency.Answer, error) {
		q := paydb.New(tx)
		if change != nil {
			if err := change(ctx, q); err != nil {
				return idempotency.Answer{}, refusal.Explain(err, refusal.Field{Name: "id", ID: orderID})
			}
		}
		found, err := q.GetOrder(ctx, paydb.GetOrderParams{TenantID: tenant, ID: orderID})
		if err != nil {
			return idempotency.Answer{}, refusal.IfMissing(err, "id", id.Order, orderID)
		}
		bodies, err := showOrders(ctx, q, found)
		if err != nil {
			return idempotency.Answer{}, err
		}
		return render(http.StatusOK, bodies[0])
	}
}

func readItems(f fields, name string, currency money.Currency) (items []paydb.OrderItem) {
	f.each(name, 1, maxItems, func(f fields) {
		items = append(items, paydb.OrderItem{SKU: f.text("sku", maxSKU), Quantity: f.count("quantity", maxQuantity), UnitPrice: f.price("unit_price", currency)})
	})
	return items
}

// encodeItems returns items as the order functions take them.
func encodeItems(items []paydb.OrderItem) (string, error) {
	type item struct {
		SKU       string `json:"sku"`
		Quantity  int64  `json:"quantity"`
		UnitPrice int64  `json:"unit_price"`
	}
	encoded, err := json.Marshal(showAll(items, func(i paydb.OrderItem) item { return item{i.SKU, i.Quantity, i.UnitPrice} }))
	return string(encoded), err
}

// invalidItems turns the refusals that the client must correct its items for into a 400, which is not stored.
func invalidItems(field string, err error) error {
	switch refused, _ := errors.AsType[*ledger.Refusal](err); {
	case errors.Is(err, ledger.ErrTooManyItems):
		return fieldErrors{{field, fmt.Sprintf("would give the order %d items, and it can have at most %d", refused.Amount, maxItems)}}
	case errors.Is(err, ledger.ErrTotalNotPositive):
		return fieldErrors{{field, "would make the order's total zero or less; the discounts must come to less than the other items"}}
	}
	return err
}

func (s *server) createOrder(_ echo.Context, req idempotency.Request, f fields) (operation, error) {
	currency := f.currency()
	items := readItems(f, "items", currency)
	encoded, err := encodeItems(items)
	order := paydb.Order{ID: id.New(), Status: paydb.OrderOpen, Currency: string(currency), Reference: f.reference(), Metadata: f.metadata(), CreatedAt: now()}
	for _, item := range items {
		order.Total += item.Quantity * item.UnitPrice // it wraps around, so it is right whenever the database accepts the total
	}
	body := showOrder(order, items)
	success, renderErr := created("/v1/orders/"+body.ID, body)
	params := paydb.CreateOrderParams{
		TenantID: req.Scope, ID: order.ID, Currency: order.Currency, Items: encoded,
		Reference: order.Reference, Metadata: order.Metadata, KeyHash: payment.HashKey(req.Key), CreatedAt: &order.CreatedAt,
	}
	create := once(s.Engine, "", func(ctx context.Context, tx *idempotency.Tx) (idempotency.Answer, error) {
		if order.Reference == nil { // then no refusal has to be stored, so the order can go with the commit
			return success, paydb.New(tx.Pipeline()).CreateOrderOrFail(ctx, paydb.CreateOrderOrFailParams(params))
		}
		return success, refusal.Explain(invalidOrder(paydb.New(tx).CreateOrder(ctx, params)))
	})
	return func(ctx context.Context, req idempotency.Request) (idempotency.Result, error) {
		req.Expected = success
		result, err := create(ctx, req)
		return result, invalidOrder("", err) // the refusal of CreateOrderOrFail comes from the commit
	}, errors.Join(err, renderErr)
}

// invalidOrder is [ledger.Check] and invalidItems for a new order.
func invalidOrder(refused string, err error) error {
	if err = ledger.Check(refused, err); errors.Is(err, ledger.ErrBalanceOverflow) {
		return fieldErrors{{"items", "must total at most 10^15 minor units, which is the largest payment"}}
	}
	return invalidItems("items", err)
}

func (s *server) addOrderItems(c echo.Context, req idempotency.Request, f fields) (operation, error) {
	orderID := id.Order.Parse(c.Param("id"))
	currency, err := s.currencyOf(c, func(ctx context.Context, q *paydb.Queries) (string, error) {
		found, err := q.GetOrder(ctx, paydb.GetOrderParams{TenantID: req.Scope, ID: orderID})
		return found.Currency, err
	})
	if err != nil {
		return nil, err
	}
	items, err := encodeItems(readItems(f, "add_items", currency))
	params := paydb.AddOrderItemsParams{TenantID: req.Scope, ID: orderID, Items: items, Reference: f.reference()}
	return once(s.Engine, id.Order.Format(orderID), orderHandler(req.Scope, orderID, func(ctx context.Context, q *paydb.Queries) error {
		return invalidItems("add_items", ledger.Check(q.AddOrderItems(ctx, params)))
	})), err
}

func (s *server) cancelOrder(c echo.Context) error {
	params := paydb.CancelOrderParams{TenantID: tenantOf(c), ID: id.Order.Parse(c.Param("id"))}
	return s.transact(c, orderHandler(params.TenantID, params.ID, func(ctx context.Context, q *paydb.Queries) error {
		return ledger.Check(q.CancelOrder(ctx, params))
	}))
}

func (s *server) getOrder(c echo.Context) error {
	return s.transact(c, orderHandler(tenantOf(c), id.Order.Parse(c.Param("id")), nil))
}

func (s *server) listOrders(c echo.Context) error {
	return listResources(s, c, id.Order, func(ctx context.Context, q *paydb.Queries, p *page) ([]orderBody, error) {
		rows, err := q.ListOrders(ctx, paydb.ListOrdersParams{
			TenantID: p.tenant, Index: p.index, Before: p.before, MaxRows: p.rows(),
			HasTimes: p.hasTimes, CreatedFrom: p.createdFrom, CreatedBefore: p.createdBefore, FirstID: p.firstID, LastID: p.lastID,
			Reference: p.text("reference"), Status: (*paydb.OrderStatus)(p.text("status")),
		})
		if err != nil {
			return nil, err
		}
		return showOrders(ctx, q, shorten(p, rows, maxItemsPerPage, func(o paydb.Order) int { return int(o.ItemCount) })...)
	}, oneOf("status", paydb.OrderOpen, paydb.OrderPaying, paydb.OrderPaid, paydb.OrderCancelled))
}
