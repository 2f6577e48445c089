package api

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"time"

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

// orderItem is an item as the order functions take it.
type orderItem struct {
	SKU       string `json:"sku"`
	Quantity  int64  `json:"quantity"`
	UnitPrice int64  `json:"unit_price"`
}

func orderItemOf(i paydb.OrderItem) orderItem { return orderItem{i.SKU, i.Quantity, i.UnitPrice} }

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
	if err != nil {
		return err
	}
	keyHash := id.HashKey(r.request.Key)
	result, err := s.orders.Do(c.Request().Context(), r.checked(), newOrder{
		TenantID: r.tenant, ID: order.ID, Currency: order.Currency, Items: wire.ShowAll(items, orderItemOf), Reference: order.Reference,
		Metadata: order.Metadata, KeyHashHex: `\x` + hex.EncodeToString(keyHash), CreatedAt: order.CreatedAt, keyHash: keyHash, success: success,
	}, success)
	return s.respond(c, result, invalidOrder(ledger.Check("", err))) // the refusal of CreateOrderOrFail comes from the commit
}

// newOrder is an order as create_orders takes it, with its answer if it is not refused.
type newOrder struct {
	TenantID   string            `json:"tenant_id"`
	ID         uuid.UUID         `json:"id"`
	Currency   string            `json:"currency"`
	Items      []orderItem       `json:"items"`
	Reference  *string           `json:"reference,omitzero"`
	Metadata   map[string]string `json:"metadata,omitempty"`
	KeyHashHex string            `json:"key_hash"`
	CreatedAt  time.Time         `json:"created_at"`
	keyHash    []byte
	success    idempotency.Answer
}

// groupOrders returns the group that commits concurrent orders together.
func (s *server) groupOrders() *idempotency.Group[newOrder] {
	group := idempotency.NewGroup(s.Engine, createOrders)
	group.AcrossScopes = s.AcrossTenants
	group.Exclusive = func(o newOrder) []string { return nameOf(o.Reference) }
	return group
}

func createOrders(ctx context.Context, tx *idempotency.Tx, _ string, orders []newOrder) ([]idempotency.Answer, error) {
	if o := orders[0]; len(orders) == 1 && o.Reference == nil { // no refusal has to be stored, so the order can go with the commit
		items, err := json.Marshal(o.Items)
		if err != nil {
			return nil, err
		}
		return []idempotency.Answer{o.success}, paydb.New(tx.Pipeline()).CreateOrderOrFail(ctx, paydb.CreateOrderOrFailParams{
			TenantID: o.TenantID, ID: o.ID, Currency: o.Currency, Items: string(items), Metadata: o.Metadata, KeyHash: o.keyHash, CreatedAt: &o.CreatedAt,
		})
	}
	encoded, err := json.Marshal(orders)
	if err != nil {
		return nil, err
	}
	refused, err := paydb.New(tx).CreateOrders(ctx, paydb.CreateOrdersParams{TenantID: orders[0].TenantID, Orders: string(encoded)})
	refusals, err := ledger.CheckEach(len(orders), refused, err)
	return answerEach(refusals, err, func(i int, refused error) (idempotency.Answer, error) {
		if refused != nil {
			return refuse(invalidOrder(refused))
		}
		return orders[i].success, nil
	})
}

// invalidOrder is invalidItems for a new order.
func invalidOrder(err error) error {
	if errors.Is(err, ledger.ErrBalanceOverflow) {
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
	order, err := orZero(s.queries(c).GetOrder(c.Request().Context(), paydb.GetOrderParams{TenantID: r.tenant, ID: orderID}))
	if err != nil {
		return s.respond(c, idempotency.Result{}, err)
	}
	items, err := json.Marshal(wire.ShowAll(readItems(r.fields, "add_items", money.Currency(order.Currency)), orderItemOf))
	if err != nil {
		return err
	}
	params := paydb.AddOrderItemsParams{TenantID: r.tenant, ID: orderID, Items: string(items), Reference: r.reference()}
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
	answer, err := answerWithOrder(c.Request().Context(), s.queries(c), tenantOf(c), id.Order.Parse(c.Param("id")))
	return s.respond(c, idempotency.Result{Answer: answer}, err)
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
