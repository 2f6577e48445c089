package api

import (
	"context"
	"errors"
	"net/http"

	"github.com/google/uuid"
	"github.com/labstack/echo/v4"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/money"
	"github.com/sekali/sekali/internal/order"
	"github.com/sekali/sekali/internal/payment"
	"github.com/sekali/sekali/internal/refusal"
)

const (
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
		currency := money.Currency(o.Currency)
		// An item that was added since the order was read is not in its total.
		counted := items[o.ID][:min(int(o.ItemCount), len(items[o.ID]))]
		return orderBody{
			ID: id.Order.Format(o.ID), Status: o.Status, Currency: o.Currency, Total: currency.Format(o.Total),
			Items: showAll(counted, func(i paydb.OrderItem) itemBody {
				return itemBody{SKU: i.SKU, Quantity: i.Quantity, UnitPrice: currency.Format(i.UnitPrice)}
			}),
			labels: labels{o.Reference, o.Metadata, timestamp(o.CreatedAt)},
		}
	}), err
}

// orderHandler answers with status and the order that find returns.
func orderHandler(status int, find func(context.Context, *paydb.Queries) (paydb.Order, error)) idempotency.Handler {
	return func(ctx context.Context, tx *idempotency.Tx) (idempotency.Answer, error) {
		q := paydb.New(tx)
		found, err := find(ctx, q)
		if err != nil {
			return idempotency.Answer{}, err
		}
		bodies, err := showOrders(ctx, q, found)
		switch {
		case err != nil:
			return idempotency.Answer{}, err
		case status == http.StatusCreated:
			return created("/v1/orders/"+bodies[0].ID, bodies[0])
		}
		return render(status, bodies[0])
	}
}

func readItems(f fields, name string, currency money.Currency) (items []order.Item) {
	f.each(name, order.MaxItems, func(f fields) {
		items = append(items, order.Item{SKU: f.text("sku", maxSKU), Quantity: f.count("quantity", maxQuantity), UnitPrice: f.price("unit_price", currency)})
	})
	return items
}

func (s *server) createOrder(_ echo.Context, req idempotency.Request, f fields) (operation, error) {
	currency := f.currency()
	items := readItems(f, "items", currency)
	if len(*f.errs) == 0 { // or the total would lack what could not be read
		_, err := order.Total(paydb.Order{}, items)
		f.check("items", err)
	}
	params := paydb.CreateOrderParams{
		TenantID: req.Scope, ID: id.New(), Currency: string(currency), Reference: f.reference(), Metadata: f.metadata(), KeyHash: payment.HashKey(req.Key),
	}
	return s.once(orderHandler(http.StatusCreated, func(ctx context.Context, q *paydb.Queries) (paydb.Order, error) {
		return order.Create(ctx, q, params, items)
	})), nil
}

func (s *server) addOrderItems(c echo.Context, req idempotency.Request, f fields) (operation, error) {
	orderID := id.Order.Parse(c.Param("id"))
	currency, err := s.currencyOf(c, func(ctx context.Context, q *paydb.Queries) (string, error) {
		found, err := q.GetOrder(ctx, paydb.GetOrderParams{TenantID: req.Scope, ID: orderID})
		return found.Currency, err
	})
	items, reference := readItems(f, "add_items", currency), f.reference()
	add := s.once(orderHandler(http.StatusOK, func(ctx context.Context, q *paydb.Queries) (paydb.Order, error) {
		grown, err := order.AddItems(ctx, q, req.Scope, orderID, items, reference)
		if why, ok := errors.AsType[order.InvalidItems](err); ok {
			err = fieldErrors{{"add_items", why.Error()}}
		}
		return grown, err
	}))
	return func(ctx context.Context, req idempotency.Request) (idempotency.Result, error) {
		req.Row = orderID.String()
		return add(ctx, req)
	}, err
}

func (s *server) cancelOrder(c echo.Context) error {
	return s.transact(c, orderHandler(http.StatusOK, func(ctx context.Context, q *paydb.Queries) (paydb.Order, error) {
		return order.Cancel(ctx, q, tenantOf(c), id.Order.Parse(c.Param("id")))
	}))
}

func (s *server) getOrder(c echo.Context) error {
	orderID := id.Order.Parse(c.Param("id"))
	return s.transact(c, orderHandler(http.StatusOK, func(ctx context.Context, q *paydb.Queries) (paydb.Order, error) {
		found, err := q.GetOrder(ctx, paydb.GetOrderParams{TenantID: tenantOf(c), ID: orderID})
		return found, refusal.IfMissing(err, "id", id.Order, orderID)
	}))
}

func (s *server) listOrders(c echo.Context) error {
	return listResources(s, c, id.Order, func(ctx context.Context, q *paydb.Queries, p *page) (_ []orderBody, err error) {
		var rows []paydb.Order
		if reference, ok := p.reference(); ok {
			rows, err = noneOrOne(q.FindOrderByReference(ctx, paydb.FindOrderByReferenceParams{TenantID: p.tenant, Reference: reference}))
		} else {
			rows, err = q.ListOrders(ctx, paydb.ListOrdersParams{TenantID: p.tenant, Before: p.before, MaxRows: p.rows()})
		}
		if err != nil {
			return nil, err
		}
		items := 0
		for i := int32(0); int(i) < len(rows) && i < p.limit; i++ {
			if items += int(rows[i].ItemCount); items >= maxItemsPerPage {
				p.limit = i + 1
			}
		}
		return showOrders(ctx, q, rows[:min(len(rows), int(p.rows()))]...)
	})
}
