package api

import (
	"cmp"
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
	"github.com/sekali/sekali/internal/wire"
)

const (
	// maxItems keeps the largest order small enough to store as an answer.
	maxItems    = 1000
	maxSKU      = 128
	maxQuantity = 1_000_000_000
)

// answerWithOrder answers with an order as it is now.
func answerWithOrder(ctx context.Context, q *paydb.Queries, tenant string, orderID uuid.UUID) (idempotency.Answer, error) {
	found, err := q.GetOrder(ctx, paydb.GetOrderParams{TenantID: tenant, ID: orderID})
	if err != nil {
		return idempotency.Answer{}, wire.IfMissing(err, "id", id.Order, orderID)
	}
	bodies, err := wire.ShowOrders(ctx, q, found)
	if err != nil {
		return idempotency.Answer{}, err
	}
	return render(http.StatusOK, bodies[0])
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
	encoded, err := json.Marshal(wire.ShowAll(items, func(i paydb.OrderItem) item { return item{i.SKU, i.Quantity, i.UnitPrice} }))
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

func (s *server) createOrder(c echo.Context) error {
	r, err := s.read(c)
	if err != nil {
		return err
	}
	currency := r.currency()
	items := readItems(r.fields, "items", currency)
	order := paydb.Order{ID: id.New(), Status: paydb.OrderOpen, Currency: string(currency), Reference: r.reference(), Metadata: r.metadata(), CreatedAt: now()}
	for _, item := range items {
		order.Total += item.Quantity * item.UnitPrice // it wraps around, so it is right whenever the database accepts the total
	}
	success, err := created("/v1/orders/"+id.Order.Format(order.ID), wire.ShowOrder(order, items))
	encoded, encodeErr := encodeItems(items)
	if err := cmp.Or(err, encodeErr); err != nil {
		return err
	}
	params := paydb.CreateOrderParams{
		TenantID: r.tenant, ID: order.ID, Currency: order.Currency, Items: encoded,
		Reference: order.Reference, Metadata: order.Metadata, KeyHash: id.HashKey(r.request.Key), CreatedAt: &order.CreatedAt,
	}
	result, err := s.Engine.Do(c.Request().Context(), r.checked(), func(ctx context.Context, tx *idempotency.Tx) (idempotency.Answer, error) {
		if order.Reference == nil { // then no refusal has to be stored, so the order can go with the commit
			return success, paydb.New(tx.Pipeline()).CreateOrderOrFail(ctx, paydb.CreateOrderOrFailParams(params))
		}
		if err := invalidOrder(paydb.New(tx).CreateOrder(ctx, params)); err != nil {
			return refuse(err)
		}
		return success, nil
	})
	err = invalidOrder("", err) // the refusal of CreateOrderOrFail comes from the commit
	return s.respond(c, result, err)
}

// invalidOrder is [ledger.Check] and invalidItems for a new order.
func invalidOrder(refused string, err error) error {
	if err = ledger.Check(refused, err); errors.Is(err, ledger.ErrBalanceOverflow) {
		return fieldErrors{{"items", "must total at most 10^15 minor units, which is the largest payment"}}
	}
	return invalidItems("items", err)
}

func (s *server) addOrderItems(c echo.Context) error {
	r, err := s.read(c)
	if err != nil {
		return err
	}
	orderID := id.Order.Parse(c.Param("id"))
	order, err := findFirst(s, c, (*paydb.Queries).GetOrder, paydb.GetOrderParams{TenantID: r.tenant, ID: orderID})
	if err != nil {
		return s.respond(c, idempotency.Result{}, err)
	}
	items, err := encodeItems(readItems(r.fields, "add_items", money.Currency(order.Currency)))
	if err != nil {
		return err
	}
	params := paydb.AddOrderItemsParams{TenantID: r.tenant, ID: orderID, Items: items, Reference: r.reference()}
	result, err := s.Engine.Do(c.Request().Context(), r.checkedFor(id.Order.Format(orderID)), func(ctx context.Context, tx *idempotency.Tx) (idempotency.Answer, error) {
		q := paydb.New(tx)
		if err := ledger.Check(q.AddOrderItems(ctx, params)); err != nil {
			return refuse(invalidItems("add_items", err), wire.Field{Name: "id", ID: orderID})
		}
		return answerWithOrder(ctx, q, r.tenant, orderID)
	})
	return s.respond(c, result, err)
}

func (s *server) cancelOrder(c echo.Context) error {
	params := paydb.CancelOrderParams{TenantID: tenantOf(c), ID: id.Order.Parse(c.Param("id"))}
	result, err := s.transact(c, func(ctx context.Context, tx *idempotency.Tx) (idempotency.Answer, error) {
		q := paydb.New(tx)
		if err := ledger.Check(q.CancelOrder(ctx, params)); err != nil {
			return idempotency.Answer{}, wire.Explain(err, wire.Field{Name: "id", ID: params.ID})
		}
		return answerWithOrder(ctx, q, params.TenantID, params.ID)
	})
	return s.respond(c, result, err)
}

func (s *server) getOrder(c echo.Context) error {
	orderID := id.Order.Parse(c.Param("id"))
	result, err := s.transact(c, func(ctx context.Context, tx *idempotency.Tx) (idempotency.Answer, error) {
		return answerWithOrder(ctx, paydb.New(tx), tenantOf(c), orderID)
	})
	return s.respond(c, result, err)
}

func (s *server) listOrders(c echo.Context) error {
	return listResources(s, c, id.Order, func(ctx context.Context, q *paydb.Queries, p *page) ([]wire.Order, error) {
		rows, err := findRows(ctx, q, p, findOrders)
		if err != nil {
			return nil, err
		}
		return wire.ShowOrders(ctx, q, shorten(p, rows, wire.MaxItemsPerPage, func(o paydb.Order) int { return int(o.ItemCount) })...)
	}, oneOf("status", paydb.OrderOpen, paydb.OrderPaying, paydb.OrderPaid, paydb.OrderCancelled))
}
