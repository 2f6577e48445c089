package event_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"
	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/dev/sandbox"
	"github.com/sekali/sekali/internal/server"
	"github.com/sekali/sekali/internal/tenant"
	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { os.Exit(Main(m)) }

type delivery struct {
	header http.Header
	body   []byte
}

func (d delivery) id() string { return d.header.Get("Webhook-Id") }

func (d delivery) signedWith(secret string) bool {
	verifier, err := webhooks.NewWebhook(secret)
	return err == nil && verifier.Verify(d.body, d.header) == nil
}

// listen gives a tenant a webhook that answers as respond does.
func listen(t *testing.T, w *World, name string, respond http.HandlerFunc) (deliveries <-chan delivery, secret string) {
	received := make(chan delivery, 1000)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		received <- delivery{r.Header, body}
		respond(w, r)
	}))
	t.Cleanup(server.Close)
	secret, err := tenant.SetWebhook(t.Context(), w.Admin, name, server.URL+"/hook?token=private")
	Must(t, err)
	return received, secret
}

func accept(http.ResponseWriter, *http.Request) {}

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
	Equal(t, "events", types(a.Client, ""), "order.created order.updated order.paying payment.created order.open payment.failed")

	payment := a.Pay("K", account, 10, sandbox.MethodPending, forOrder, `"reference":"r"`)
	w.Await(a.Client, payment.Header.Get("Location"), "succeeded", time.Minute)
	refund := a.Refund("K", payment.ID(), 4, `"reference":"r"`)
	Equal(t, "events", types(a.Client, "?reference=r"), "payment.created payment.pending payment.succeeded refund.created refund.succeeded")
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
	const body = `{"currency":"IDR","items":[{"sku":"A","quantity":1,"unit_price":5}]}`
	db.DropRequest("StoreAnswers")
	a.Post("/v1/orders", "K", body).Is(503)
	Equal(t, "rows", w.Count("payments.events")+w.Count("payments.orders"), 0)
}

func TestDeliveryIsSignedAndRepeatedUnderOneIDUntilItIsAccepted(t *testing.T) {
	w := NewWorld(t)
	var tries atomic.Int32
	deliveries, secret := listen(t, w, "acme", func(w http.ResponseWriter, r *http.Request) {
		switch tries.Add(1) {
		case 1:
			http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
		case 2:
			panic(http.ErrAbortHandler)
		}
	})
	a := w.Start()
	w.Start()
	a.Order(5)
	first := <-deliveries
	Equal(t, "verified", first.signedWith(secret), true)
	Equal(t, "the body", string(first.body)+"\n", a.Get("/v1/events/"+first.id()).Body)

	newSecret, err := tenant.RotateWebhookSecret(t.Context(), w.Admin, "acme")
	Must(t, err)
	for _, failure := range []string{"%307%", "%EOF%"} {
		Eventually(t, "the failure to be recorded", func() bool { return w.Count("payments.events WHERE last_error LIKE $1", failure) == 1 })
		Equal(t, "backing off, with no token in the error", w.Count("payments.events WHERE deliver_at > created_at + interval '3 seconds' AND last_error NOT LIKE '%private%'"), 1)
		w.Exec("UPDATE payments.events SET deliver_at = now()")
		again := <-deliveries
		Equal(t, "the id", again.id(), first.id())
		Equal(t, "signed with both secrets", again.signedWith(secret) && again.signedWith(newSecret), true)
	}
	Eventually(t, "the delivery to be recorded", func() bool { return w.Count("payments.events WHERE deliver_at IS NULL AND deliveries = 3") == 1 })
	Equal(t, "requests", tries.Load(), 3)

	w.Exec("UPDATE payments.tenants SET rotated_at = now() - interval '25 hours'")
	a.Order(5)
	Equal(t, "the old secret signs a day later", (<-deliveries).signedWith(secret), false)
}

func TestWebhookOfThePreviousReleaseGetsNewTypesOnlyOnceItIsSetAgain(t *testing.T) {
	w := NewWorld(t)
	_, secret := listen(t, w, "acme", accept)
	w.Exec("UPDATE payments.tenants SET webhook_gets_all_events = DEFAULT")
	a := w.Start(w.StartSandbox(sandbox.Config{}).Use)
	account := a.Account()
	move := TransferBody(a.Bank(), account, 1)
	a.Order(5)
	a.Refund("K", a.Pay("K", account, 5, sandbox.MethodOK).ID(), 1).Is(201)
	transaction := a.Post("/v1/transactions", "K", `{"transfers":[`+move+`]}`).Is(201).ID()
	a.Post("/v1/reversals", "K", `{"transaction_id":"`+transaction+`"}`).Is(201)
	hold := a.Post("/v1/holds", "K", move).Is(201).ID()

	const oldKinds, allKinds = "order payment refund", "hold order payment refund reversal transaction"
	hasSent := func(when, want string) {
		t.Helper()
		Eventually(t, "the deliveries", func() bool { return w.Count("payments.events WHERE deliver_at IS NOT NULL") == 0 })
		Equal(t, "kinds sent "+when, Value[string](w.DB,
			"SELECT coalesce(string_agg(DISTINCT split_part(type, '.', 1), ' '), '') FROM payments.events WHERE delivered_at IS NOT NULL"), want)
		w.Exec("UPDATE payments.events SET delivered_at = NULL")
	}
	resend := func() {
		_, err := paydb.New(w.Admin).ResendEvents(t.Context(), paydb.ResendEventsParams{TenantID: "acme", LastID: uuid.Max})
		Must(t, err)
	}
	hasSent("at first", oldKinds)
	resend()
	hasSent("by a resend", oldKinds)
	Equal(t, "the newest that is listed", types(a.Client, "?limit=1"), "hold.created")

	_, sameSecret := listen(t, w, "acme", accept)
	Equal(t, "the secret", sameSecret, secret)
	a.Post("/v1/holds/"+hold+"/void", "K", "{}").Is(200)
	hasSent("once it is set again", "hold")
	resend()
	hasSent("by a resend then", allKinds)
}

func TestDeadEndpointDelaysNoOtherTenant(t *testing.T) {
	w := NewWorld(t)
	otherKey, answer := w.Tenant("other"), make(chan struct{})
	hung, _ := listen(t, w, "acme", func(http.ResponseWriter, *http.Request) { <-answer })
	deliveries, _ := listen(t, w, "other", accept)
	a := w.Start(func(s *server.Settings) { s.PoolSize = 2 })
	defer close(answer)
	for range 40 {
		a.Order(5)
	}
	<-hung
	order := a.As(otherKey).Order(5)
	Equal(t, "it is the other's", strings.Contains(string((<-deliveries).body), order), true)
	Equal(t, "sends that had timed out by then", w.Count("payments.events WHERE last_error <> ''"), 0)
}

func TestSweeperKeepsWhatIsRecentOrUndelivered(t *testing.T) {
	w := NewWorld(t)
	w.Start().Order(5)
	w.Exec(`INSERT INTO payments.events (tenant_id, id, type, resource_id, status, amount, currency, deliver_at)
		SELECT 'acme', lpad(to_hex(n), 32, '0')::uuid, 'order.created', gen_random_uuid(), 'open', 1, 'IDR', CASE WHEN n = 7 THEN now() + interval '1 hour' END
		FROM generate_series(1, 1200) n`)
	w.Start()
	Eventually(t, "the sweep", func() bool { return w.Count("payments.events") <= 2 })
	Equal(t, "events kept", w.Count("payments.events"), 2)
}

func TestEventThatOutlivesItsWebhookIsNotLeftWaiting(t *testing.T) {
	w := NewWorld(t)
	w.Start().Order(1)
	w.Exec("UPDATE payments.events SET deliver_at = now()")
	Eventually(t, "its delivery to be cancelled", func() bool { return w.Count("payments.events WHERE deliver_at IS NULL") == 1 })
}
