// Package event delivers what happens to a tenant's resources to its webhook. The
// database function that makes a change also writes its event. That is sent
// afterwards: at least once, in any order, and never for a change that rolled back.
package event

import (
	"strings"

	"github.com/sekali/sekali/db/money"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
)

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
		Status    string  `json:"status,omitempty"`
		Amount    string  `json:"amount,omitempty"`
		Currency  string  `json:"currency,omitempty"`
		Reference *string `json:"reference"`
	} `json:"data"`
}

// Show returns an event's wire form.
func Show(e paydb.Event) Body {
	at := e.CreatedAt.UTC().Format("2006-01-02T15:04:05.000000Z")
	kind, _, _ := strings.Cut(e.Type, ".")
	if kind == "reversal" {
		kind = "transaction"
	}
	b := Body{ID: id.Event.Format(e.ID), Type: e.Type, Timestamp: at, CreatedAt: at}
	b.Data.ID, b.Data.Status, b.Data.Reference = id.KindOf(kind).Format(e.ResourceID), e.Status, e.Reference
	if e.Currency != "" { // a transaction has no one amount
		b.Data.Amount, b.Data.Currency = money.Currency(e.Currency).Format(e.Amount), e.Currency
	}
	switch {
	case e.ParentID == nil:
	case kind == "payment":
		b.Data.OrderID = id.Order.Format(*e.ParentID)
	default:
		b.Data.PaymentID = id.Payment.Format(*e.ParentID)
	}
	return b
}
