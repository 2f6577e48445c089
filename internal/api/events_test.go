package api_test

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/sekali/sekali/internal/tenant"
	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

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
		got[resource] = append(got[resource], types[i])
	}
	want := map[string]string{
		captured: "hold.created hold.captured", voided: "hold.created hold.voided", expired: "hold.created hold.expired",
		capture: "transaction.created", sale: "transaction.created", reversal: "transaction.created reversal.created",
	}
	Equal(t, "resources with events", len(got), len(want))
	for resource, types := range want {
		Equal(t, "the events of "+resource, strings.Join(got[resource], " "), types)
	}
}

func TestWebhookFromAnEarlierReleaseGetsNoNewKindOfEvent(t *testing.T) {
	w := NewWorld(t)
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	t.Cleanup(receiver.Close)
	a := w.Start()
	from, to := a.Bank(), a.Account()
	delivered := func() string {
		a.PlaceHold(NewKey(), from, to, 1).Is(201)
		a.Transact(NewKey(), TransferBody(from, to, 1)).Is(201)
		a.Order(1)
		Eventually(t, "the deliveries", func() bool { return w.Count("payments.events WHERE deliver_at IS NOT NULL") == 0 })
		return Value[string](w.DB, "SELECT string_agg(type, ' ' ORDER BY id) FROM payments.events WHERE tenant_id = 'acme' AND delivered_at IS NOT NULL")
	}

	w.Exec("UPDATE payments.tenants SET webhook_url = $1, webhook_secret = 'whsec_c2VjcmV0' WHERE tenant_id = 'acme'", receiver.URL) // as that release did
	Equal(t, "delivered", delivered(), "order.created")
	_, err := tenant.SetWebhook(t.Context(), w.Admin, "acme", receiver.URL)
	Must(t, err)
	Equal(t, "delivered once it is set again", delivered(), "order.created hold.created transaction.created order.created")
}
