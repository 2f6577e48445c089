// Package event records what happens to payments, refunds and orders, and delivers
// it to the tenant's webhook. An event commits with its change, and is sent
// afterwards: at least once, in any order, and never for a change that rolled back.
package event

import (
	"context"
	"strings"

	"github.com/google/uuid"

	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/money"
)

// These name the events that are not a change of status. The others are named after the new status.
const (
	Created = "created"
	Updated = "updated"
)

// Resource is a payment, a refund or an order as it is after a change.
type Resource struct {
	// Kind is "payment", "refund" or "order".
	Kind   string
	Tenant string
	ID     uuid.UUID
	// ParentID is a payment's order, or a refund's payment.
	ParentID  *uuid.UUID
	Status    string
	Amount    int64
	Currency  string
	Reference *string
}

// Record writes that something happened to r.
func Record(ctx context.Context, q *paydb.Queries, r Resource, happened string) error {
	return q.RecordEvent(ctx, paydb.RecordEventParams{
		TenantID: r.Tenant, ID: id.New(), Type: r.Kind + "." + happened, ResourceID: r.ID, ParentID: r.ParentID,
		Status: r.Status, Amount: r.Amount, Currency: r.Currency, Reference: r.Reference,
	})
}

// Body is an event as it is listed and delivered. Its members are those that
// Standard Webhooks recommends, and the id and created_at of every resource.
type Body struct {
	ID        string `json:"id"`
	Type      string `json:"type"`
	Timestamp string `json:"timestamp"`
	CreatedAt string `json:"created_at"`
	Data      struct {
		ID        string  `json:"id"`
		OrderID   string  `json:"order_id,omitempty"`
		PaymentID string  `json:"payment_id,omitempty"`
		Status    string  `json:"status"`
		Amount    string  `json:"amount"`
		Currency  string  `json:"currency"`
		Reference *string `json:"reference"`
	} `json:"data"`
}

// Show returns an event's wire form.
func Show(e paydb.Event) Body {
	at := e.CreatedAt.UTC().Format("2006-01-02T15:04:05.000000Z")
	kind, _, _ := strings.Cut(e.Type, ".")
	b := Body{ID: id.Event.Format(e.ID), Type: e.Type, Timestamp: at, CreatedAt: at}
	b.Data.ID, b.Data.Status, b.Data.Reference = id.KindOf(kind).Format(e.ResourceID), e.Status, e.Reference
	b.Data.Amount, b.Data.Currency = money.Currency(e.Currency).Format(e.Amount), e.Currency
	switch {
	case e.ParentID == nil:
	case kind == "payment":
		b.Data.OrderID = id.Order.Format(*e.ParentID)
	default:
		b.Data.PaymentID = id.Payment.Format(*e.ParentID)
	}
	return b
}
