package event_test

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/sekali/sekali/internal/dev/sandbox"
	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { os.Exit(Main(m)) }

func types(c Client, query string) string {
	all := c.Get("/v1/events"+query).Column("data", "type")
	slices.Reverse(all)
	return strings.Join(all, " ")
}

func TestEachChangeHasOneEvent(t *testing.T) {
	w := NewWorld(t)
	a := w.Start(w.StartSandbox(sandbox.Config{}).Use)
	account, order := a.Account(), a.Order(5)
	forOrder := `"order_id":"` + order + `"`
	for range 2 { // replays, refusals and repeats change nothing
		a.Patch("/v1/orders/"+order, "K", `{"add_items":[{"sku":"B","quantity":1,"unit_price":5}]}`)
		a.Pay("wrong", account, 9, sandbox.MethodOK, forOrder).Is(422)
		a.Pay("declined", account, 10, sandbox.MethodDeclined, forOrder).Is(402)
	}
	Equal(t, "events", types(a.Client, ""), "account.created order.created order.updated order.paying payment.created order.open payment.failed")

	payment := a.Pay("K", account, 10, sandbox.MethodPending, forOrder, `"reference":"r"`)
	w.Await(a.Client, payment.Header.Get("Location"), "succeeded", time.Minute)
	refund := a.Refund("K", payment.ID(), 4, `"reference":"r"`)
	Equal(t, "events", types(a.Client, "?reference=r"), "payment.created payment.pending payment.succeeded refund.created payment.updated refund.succeeded")
	a.Get("/v1/events/"+a.Get("/v1/events").Field("data.0.id")).
		Has("data.id", refund.ID()).Has("data.payment_id", payment.ID()).Has("data.amount", "4.00").Has("data.status", "succeeded")

	cancelled := "/v1/orders/" + a.Order(1)
	a.Delete(cancelled)
	a.Delete(cancelled)
	Equal(t, "events", types(a.Client, "?limit=2"), "order.created order.cancelled")
	Equal(t, "another tenant's events", types(a.As(w.Tenant("other")), ""), "")
}

func TestEventCommitsWithItsChangeOrNotAtAll(t *testing.T) {
	w := NewWorld(t)
	a, db := w.StartBehindProxy()
	db.DropRequest("idempotency.finish")
	a.Post("/v1/accounts", "K", `{"name":"Wallet","currency":"IDR"}`).Is(503)
	Equal(t, "rows", w.Count("payments.events")+w.Count("payments.accounts"), 0)
}

// members returns an object's members, but for some, in one form.
func members(t *testing.T, object string, except ...string) string {
	var all map[string]jsontext.Value
	Must(t, json.Unmarshal([]byte(object), &all))
	for _, name := range except {
		delete(all, name)
	}
	text, err := json.Marshal(all, json.Deterministic(true))
	Must(t, err)
	return string(text)
}

func TestDataIsTheResourceAsItStood(t *testing.T) {
	w := NewWorld(t)
	w.SetDefault("timezone", "Asia/Jakarta") // where the hold below expires in the year 10000
	provider := w.StartSandbox(sandbox.Config{})
	a := w.Start(provider.Use, provider.UseForPayouts)
	const labels = `"reference":"r","metadata":{"Note":"é \"T\""}`
	want := map[string]string{} // by type and resource
	stood := func(eventType string, r Response, except ...string) string {
		want[eventType+" "+r.ID()] = members(t, r.Body, except...)
		return r.ID()
	}
	bank, fees := a.Bank(), a.Account()
	shop := stood("account.created", a.Post("/v1/accounts", "K", Object(`"name":"Shop","currency":"IDR"`, labels)))
	stood("transfer.created", a.Transfer("K", bank, shop, 100, labels))
	sale := stood("transaction.created", a.Transact("K", TransferBody(shop, fees, 1), TransferBody(bank, fees, 2)))
	stood("reversal.created", a.Reverse("K", sale, labels))
	hold := stood("hold.created", a.PlaceHold("K", shop, fees, 5, labels, `"expires_at":"9999-12-31T23:00:00Z"`))
	stood("hold.captured", a.Capture("K", hold, `"amount":3`))
	order := stood("order.created", a.Get("/v1/orders/"+a.Order(5)))
	stood("order.updated", a.Patch("/v1/orders/"+order, "K", `{"add_items":[{"sku":"B","quantity":1,"unit_price":5}]}`))
	payment := stood("payment.succeeded", a.Pay("K", shop, 10, sandbox.MethodOK, labels, `"order_id":"`+order+`"`, Splits(Split(fees, 4))), "next_action")
	stood("refund.succeeded", a.Refund("K", payment, 5, labels))
	stood("payout.succeeded", a.PayOut("K", shop, 5, sandbox.MethodOK, labels).Has("status", "succeeded"))
	stood("payment.pending", a.Pay("later", shop, 10, sandbox.MethodAbandoned, `"customer":"cus_1"`).Has("status", "pending"), "next_action")

	feed := a.Get("/v1/feed").Is(200)
	data := feed.Column("data", "data")
	for i, eventType := range feed.Column("data", "type") {
		event, except := Response{Body: data[i]}, []string{}
		if strings.HasPrefix(eventType, "order.") {
			Equal(t, "an order's amount", event.Field("amount"), event.Field("total"))
			except = []string{"amount"}
		}
		if wanted, ok := want[eventType+" "+event.ID()]; ok {
			Equal(t, eventType, members(t, data[i], except...), wanted)
			delete(want, eventType+" "+event.ID())
		}
	}
	Equal(t, "resources with no event", len(want), 0)
	Equal(t, "events with the token or the number", w.Count("payments.events WHERE data::text ~ 'pm_'"), 0)
	listed := a.Get("/v1/events").Column("data", "data")
	slices.Reverse(listed)
	Equal(t, "the list has the same data", slices.Equal(listed, data), true)
}

// sekali_read can read events, so they must have no column that it is denied in the resource's own table.
func TestEventsStoreNoPrivateColumn(t *testing.T) {
	w := NewWorld(t)
	if w.Role("read") == w.URL {
		t.Skip("DATABASE_URL's user cannot create roles")
	}
	private := Value[[]string](w.DB, `SELECT array_agg(DISTINCT attname::text) FROM pg_attribute JOIN pg_class c ON c.oid = attrelid
		WHERE relnamespace = 'payments'::regnamespace AND relkind = 'r' AND relname NOT IN ('tenants', 'api_keys') AND attnum > 0 AND NOT attisdropped
		  AND NOT has_column_privilege($1::name, c.oid, attnum, 'SELECT')`, w.Open(w.Role("read"), 1).Config().ConnConfig.User)
	Equal(t, "the token is private", slices.Contains(private, "payment_method"), true)
	w.Exec(`SELECT payments.record_events('{payment.created}', ARRAY[
		jsonb_object($1::text[], $1::text[]) || jsonb_build_object('tenant_id', 'acme', 'id', gen_random_uuid())])`, private)
	Equal(t, "what is stored", Value[string](w.DB, "SELECT (data - 'id')::text FROM payments.events"), `{"tenant_id": "acme"}`)
}
