package api_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/sekali/sekali/internal/api"
	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

// A type that the API does not know cannot be shown, and would stop its tenant's feed.
func TestEveryDocumentedTypeOfEventIsKnown(t *testing.T) {
	a := NewWorld(t).Start()
	doc, err := openapi3.NewLoader().LoadFromData(api.OpenAPI)
	Must(t, err)
	for _, kind := range doc.Components.Schemas["Event"].Value.OneOf {
		for _, eventType := range kind.Value.Properties["type"].Value.Enum {
			a.Get(fmt.Sprint("/v1/events?type=", eventType)).Is(200)
		}
	}
}

func TestEachChangeToTheLedgerHasOneEvent(t *testing.T) {
	w := NewWorld(t)
	a := w.Start()
	from, to := a.Funded(100), a.Account()
	hold := func() string { return a.PlaceHold(NewKey(), from, to, 10, farFuture).ID() }
	captured, voided, expired := hold(), hold(), hold()
	capture := a.Capture(NewKey(), captured).Field("transaction_id")
	a.Void(NewKey(), voided)
	makeDue(w, expired)
	w.Await(a.Client, "/v1/holds/"+expired, "expired", 0)
	sale := a.Transact("K", TransferBody(from, to, 5)).ID()
	reversal := a.Reverse(NewKey(), sale).ID()

	// A replay and a refusal change nothing.
	a.Transact("K", TransferBody(from, to, 5)).Is(201)
	a.Transact(NewKey(), TransferBody(from, to, 500)).Is(422)
	a.PlaceHold(NewKey(), from, to, 500).Is(422)
	a.Void(NewKey(), captured).Is(422)
	a.Reverse(NewKey(), sale).Is(422)

	events, got := a.Get("/v1/events"), map[string][]string{}
	types := events.Column("data", "type")
	for i, resource := range slices.Backward(events.Column("data", "data.id")) {
		if types[i] != "account.created" && types[i] != "transfer.created" {
			got[resource] = append(got[resource], types[i])
		}
	}
	want := map[string]string{
		captured: "hold.created hold.captured", voided: "hold.created hold.voided", expired: "hold.created hold.expired",
		capture: "transaction.created", sale: "transaction.created", reversal: "transaction.created reversal.created",
	}
	Equal(t, "resources with events", len(got), len(want))
	Equal(t, "events of the three accounts and four transfers", w.Count("payments.events WHERE type ~ '^(account|transfer)'"), 3+4)
	for resource, types := range want {
		Equal(t, "the events of "+resource, strings.Join(got[resource], " "), types)
	}
}
