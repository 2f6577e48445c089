package wire

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/sekali/sekali/db/money"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
)

const intentChanges = "created pending succeeded failed needs_review updated"

// eventResources has, for each resource with events, what can happen to it and how to show it as it stood.
var eventResources = map[string]struct {
	changes string
	show    showData
}{
	"account":          {"created updated", fromRow(ShowAccount)},
	"transfer":         {"created", showTransfersOfEvents},
	"transaction":      {"created", fromRows(ShowTransactions)},
	"reversal":         {"created", fromRows(ShowTransactions)},
	"hold":             {"created captured voided expired", fromRow(ShowHold)},
	"order":            {"created updated paying paid open cancelled", fromRows(showOrdersWithAmount)},
	"payment":          {intentChanges, fromRow(showPaymentWithoutAction)},
	"refund":           {intentChanges, fromRow(ShowRefund)},
	"payout":           {intentChanges, fromRow(ShowPayout)},
	"adjustment":       {"created", fromRow(ShowAdjustment)},
	"webhook_endpoint": {"created updated disabled deleted", fromRow(ShowWebhookEndpoint)},
}

// EventTypes returns every type of event, in order.
func EventTypes() (types []string) {
	for _, resource := range slices.Sorted(maps.Keys(eventResources)) {
		for change := range strings.FieldsSeq(eventResources[resource].changes) {
			types = append(types, resource+"."+change)
		}
	}
	return types
}

// HasEvents reports whether a kind of resource has events.
func HasEvents(resource string) bool { return eventResources[resource].show != nil }

func resourceOf(eventType string) string {
	resource, _, _ := strings.Cut(eventType, ".")
	return resource
}

// showData returns the data of each of some events, which are of one tenant and one kind of resource.
type showData func(ctx context.Context, q *paydb.Queries, events []paydb.Event) ([]jsontext.Value, error)

// fromRow is the showData of a resource that is all in its row.
func fromRow[R, T any](show func(R) T) showData {
	return fromRows(func(_ context.Context, _ *paydb.Queries, _ string, rows ...R) ([]T, error) {
		return ShowAll(rows, show), nil
	})
}

// fromRows is the showData of a resource that has parts in other rows, which never change.
func fromRows[R, T any](show func(ctx context.Context, q *paydb.Queries, tenant string, rows ...R) ([]T, error)) showData {
	return func(ctx context.Context, q *paydb.Queries, events []paydb.Event) ([]jsontext.Value, error) {
		rows := make([]R, len(events))
		for i, e := range events {
			if err := json.Unmarshal(e.Data, &rows[i], storedRow); err != nil {
				return nil, fmt.Errorf("read the event %s: %w", id.Event.Format(e.ID), err)
			}
		}
		bodies, err := show(ctx, q, events[0].TenantID, rows...)
		if err != nil {
			return nil, err
		}
		return marshalAll(bodies)
	}
}

// storedRow reads to_jsonb of a row into its generated struct. A time there is not always RFC 3339: in
// the session's zone it can be past the year 9999, or have seconds in its offset.
var storedRow = json.JoinOptions(json.MatchCaseInsensitiveNames(true), json.WithUnmarshalers(json.UnmarshalFunc(func(text []byte, t *time.Time) error {
	var stored pgtype.Timestamptz
	err := stored.Scan(strings.Replace(strings.Trim(string(text), `"`), "T", " ", 1))
	*t = stored.Time
	return err
})))

func marshalAll[T any](bodies []T) (values []jsontext.Value, err error) {
	values = make([]jsontext.Value, len(bodies))
	for i := 0; i < len(bodies) && err == nil; i++ {
		values[i], err = json.Marshal(bodies[i], json.Deterministic(true))
	}
	return values, err
}

// showTransfersOfEvents reads the transfers themselves. They never change, so their events do not copy them.
func showTransfersOfEvents(ctx context.Context, q *paydb.Queries, events []paydb.Event) ([]jsontext.Value, error) {
	transfers, err := showTransfersByID(ctx, q, events[0].TenantID, ShowAll(events, func(e paydb.Event) uuid.UUID { return e.ResourceID }))
	if err != nil {
		return nil, err
	}
	return marshalAll(ShowAll(events, func(e paydb.Event) Transfer { return transfers[e.ResourceID] }))
}

// orderData has the total as amount too, which is its name in the events of the first release.
type orderData struct {
	Order
	Amount string `json:"amount"`
}

func showOrdersWithAmount(ctx context.Context, q *paydb.Queries, _ string, orders ...paydb.Order) ([]orderData, error) {
	bodies, err := ShowOrders(ctx, q, orders...)
	return ShowAll(bodies, func(o Order) orderData { return orderData{o, o.Total} }), err
}

// paymentData hides next_action, which is the payer's and can hold a secret.
type paymentData struct {
	Payment
	NextAction struct{} `json:"next_action,omitzero"`
}

func showPaymentWithoutAction(p paydb.Payment) paymentData {
	return paymentData{Payment: ShowPayment(p)}
}

// summary is all that the first release stored of a payment, a refund or an order.
type summary struct {
	ID        string  `json:"id"`
	OrderID   *string `json:"order_id,omitzero"`
	PaymentID *string `json:"payment_id,omitzero"`
	Status    string  `json:"status"`
	Amount    string  `json:"amount"`
	Currency  string  `json:"currency"`
	Reference *string `json:"reference"`
}

func showSummaries(_ context.Context, _ *paydb.Queries, events []paydb.Event) ([]jsontext.Value, error) {
	return marshalAll(ShowAll(events, func(e paydb.Event) summary {
		kind := id.KindOf(resourceOf(e.Type))
		s := summary{
			ID: kind.Format(e.ResourceID), Status: e.Status, Amount: money.Currency(e.Currency).Format(e.Amount), Currency: e.Currency, Reference: e.Reference,
		}
		if kind == id.Payment {
			s.OrderID = id.Order.FormatOrNil(e.ParentID)
		} else {
			s.PaymentID = id.Payment.FormatOrNil(e.ParentID)
		}
		return s
	}))
}

// PartsOf weighs an event by the other rows that showing it reads, in items of an order.
func PartsOf(e paydb.Event) int {
	var row struct {
		ItemCount   int
		TransferIDs []uuid.UUID
	}
	_ = json.Unmarshal(e.Data, &row, storedRow) // with no data, or data that fromRows will refuse, there are no parts
	return row.ItemCount + len(row.TransferIDs)*MaxItemsPerPage/MaxTransfersPerPage
}
