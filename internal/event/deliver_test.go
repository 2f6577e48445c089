package event_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/sekali/sekali/internal/server"
	"github.com/sekali/sekali/internal/tenant"
	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

const waiting = "payments.deliveries WHERE deliver_at IS NOT NULL"

type delivery struct {
	Response
	header http.Header
}

func (d delivery) signedWith(secret string) bool {
	verifier, err := webhooks.NewWebhook(secret)
	return err == nil && verifier.Verify([]byte(d.Body), d.header) == nil
}

// receiver is a tenant's server, on loopback.
type receiver struct {
	url      string
	t        testing.TB
	received chan delivery
}

func listen(t testing.TB, respond http.HandlerFunc) receiver {
	r := receiver{t: t, received: make(chan delivery, 2000)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		body, _ := io.ReadAll(req.Body)
		r.received <- delivery{Response{Body: string(body)}, req.Header}
		respond(w, req)
	}))
	t.Cleanup(server.Close)
	r.url = server.URL + "/hook?token=private"
	return r
}

func (r receiver) next() delivery {
	r.t.Helper()
	select {
	case d := <-r.received:
		return d
	case <-time.After(time.Minute):
		r.t.Fatal("nothing was delivered")
		return delivery{}
	}
}

func accept(http.ResponseWriter, *http.Request) {}

func allowLoopback(s *server.Settings) {
	s.WebhookAllow = []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}
}

// addEndpoint returns the path of a new endpoint.
func addEndpoint(c Client, url string, more ...string) string {
	return c.Post("/v1/webhook-endpoints", NewKey(), Object(append(more, `"url":"`+url+`"`)...)).Is(201).Header.Get("Location")
}

// transferMany makes n transfers, and one transaction.
func transferMany(c Client, from, to string, n int) {
	c.Transact(NewKey(), slices.Repeat([]string{TransferBody(from, to, 1)}, n)...).Is(201)
}

func awaitDeliveries(t *testing.T, w *World) {
	t.Helper()
	Eventually(t, "the deliveries", func() bool { return w.Count(waiting) == 0 })
}

func TestDeliveryIsSignedAndRepeatedUnderOneIDUntilItIsAccepted(t *testing.T) {
	w := NewWorld(t)
	var tries atomic.Int32
	r := listen(t, func(w http.ResponseWriter, r *http.Request) {
		switch tries.Add(1) {
		case 1:
			http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
		case 2:
			panic(http.ErrAbortHandler)
		}
	})
	secret, err := tenant.SetWebhook(t.Context(), w.PoolAs("migrate"), "acme", r.url)
	Must(t, err)
	a := w.Start()
	w.Start()
	a.Order(5)
	first := r.next()
	Equal(t, "verified", first.signedWith(secret), true)
	Equal(t, "the body", first.Body+"\n", a.Get("/v1/events/"+first.header.Get("Webhook-Id")).Body)

	newSecret, err := tenant.RotateWebhookSecret(t.Context(), w.PoolAs("migrate"), "acme")
	Must(t, err)
	for _, failure := range []string{"%307%", "%EOF%"} {
		Eventually(t, "the failure to be recorded", func() bool { return w.Count("payments.deliveries WHERE last_error LIKE $1", failure) == 1 })
		Equal(t, "backing off, with no token in the error", w.Count(waiting+" AND deliver_at > created_at + interval '3 seconds' AND last_error NOT LIKE '%private%'"), 1)
		w.Exec("UPDATE payments.deliveries SET deliver_at = now()")
		again := r.next()
		Equal(t, "the body", again.Body, first.Body)
		Equal(t, "signed with both secrets", again.signedWith(secret) && again.signedWith(newSecret), true)
	}
	awaitDeliveries(t, w)
	Equal(t, "requests", tries.Load(), 3)
	a.Get("/v1/webhook-endpoints").Has("data.0.failing_since", "null").Has("data.0.last_error", "null")

	w.Exec("UPDATE payments.webhook_endpoints SET rotated_at = $1", time.Now().Add(-25*time.Hour))
	a.Order(5)
	Equal(t, "the old secret signs a day later", r.next().signedWith(secret), false)
}

func TestEndpointGetsItsTypesFromItsCreationToItsDeletion(t *testing.T) {
	w := NewWorld(t)
	a, r := w.Start(allowLoopback), listen(t, accept)
	a.Order(1)
	created := a.Post("/v1/webhook-endpoints", "K", `{"url":"`+r.url+`","event_types":["order.*","account.created"]}`).Is(201)
	path := created.Header.Get("Location")
	gets := func(want ...string) {
		t.Helper()
		a.Funded(1)
		a.Order(1)
		a.As(w.Tenant(NewKey())).Order(1)
		awaitDeliveries(t, w)
		var got []string
		for len(r.received) > 0 {
			d := r.next()
			Equal(t, "verified", d.signedWith(created.Field("secret")), true)
			got = append(got, d.Field("type"))
		}
		slices.Sort(got)
		Equal(t, "delivered", strings.Join(got, " "), strings.Join(want, " "))
	}
	gets("account.created", "account.created", "order.created")
	a.Patch(path, NewKey(), `{"event_types":["transfer.created"]}`).Is(200)
	gets("transfer.created")

	a.Patch(path, NewKey(), `{"disabled":true}`).Has("status", "disabled").Has("disabled_reason", "requested")
	a.Funded(1)
	Equal(t, "waiting", w.Count(waiting), 1)
	a.Delete(path).Is(200).Has("deleted", "true")
	gets()
}

func TestEndpointsFollowTheRulesOfEveryResource(t *testing.T) {
	w := NewWorld(t)
	a, url := w.Start(), `"url":"`+listen(t, accept).url+`"`
	const quiet = `"event_types":["refund.failed"]`
	body := Object(url, quiet, `"reference":"r","metadata":{"a":"b"}`)
	created := a.Post("/v1/webhook-endpoints", "K", body).Is(201).Has("status", "enabled")
	path := created.Header.Get("Location")
	a.Post("/v1/webhook-endpoints", "K", body).Replays(created)
	a.Post("/v1/webhook-endpoints", NewKey(), body).Fails(422, "DUPLICATE_REFERENCE").Has("existing_id", created.ID()).Has("matches", "true")
	a.Post("/v1/webhook-endpoints", NewKey(), Object(url, `"reference":"r"`)).Has("matches", "false")
	Equal(t, "a read", members(t, a.Get(path).Body), members(t, created.Body, "secret"))

	a.Patch(path, NewKey(), `{}`).Is(200).Has("metadata.a", "b")
	a.Patch(path, NewKey(), `{"metadata":{}}`).Has("metadata", "{}").Has("event_types.0", "refund.failed")
	for field, members := range map[string]string{
		"url": `"url":"ftp://shop.example"`, "event_types": url + `,"event_types":[]`, "secret": url + `,"secret":"x"`,
		"event_types[0]": url + `,"event_types":["payment.succeded"]`, "event_types[1]": url + `,"event_types":["*",5]`,
	} {
		a.Post("/v1/webhook-endpoints", NewKey(), Object(members)).Rejects(field)
		a.Patch(path, NewKey(), Object(members)).Rejects(field)
	}
	other := a.As(w.Tenant("other"))
	for _, r := range []Response{other.Get(path), other.Patch(path, "K", `{"disabled":true}`), other.Delete(path)} {
		r.Fails(404, "NOT_FOUND")
	}

	statuses := Statuses(Together(20, func(int) Response { return a.Post("/v1/webhook-endpoints", NewKey(), Object(url, quiet)) }))
	Equal(t, "endpoints made at once", statuses[201], 15)
	a.Post("/v1/webhook-endpoints", NewKey(), Object(url)).Fails(422, "TOO_MANY_ENDPOINTS")
	page := a.Get("/v1/webhook-endpoints?limit=15&status=enabled")
	a.Get("/v1/webhook-endpoints?cursor="+page.Field("next_cursor")).Lists("data", "id", created.ID())
	a.Get("/v1/webhook-endpoints?reference=r").Lists("data", "id", created.ID())

	a.Delete(path).Is(200)
	a.Get(path).Is(404)
	Equal(t, "its events", types(a.Client, "?reference=r"), "webhook_endpoint.created webhook_endpoint.updated webhook_endpoint.deleted")
	for _, text := range []string{a.Get("/v1/feed").Body, a.Log()} {
		Equal(t, "a secret or a URL is shown", strings.Contains(text, "whsec_") || strings.Contains(text, "private"), false)
	}
}

func TestTenantsURLReachesNoPrivateAddressUnlessTheOperatorSetIt(t *testing.T) {
	w := NewWorld(t)
	a, r := w.Start(), listen(t, accept)
	isRefused := func(path string) {
		t.Helper()
		a.Order(1)
		Eventually(t, "the refusal", func() bool {
			return strings.Contains(a.Get(path).Field("last_error"), "loopback, private or link-local")
		})
		Equal(t, "requests", len(r.received), 0)
		a.Delete(path).Is(200)
	}
	isRefused(addEndpoint(a.Client, r.url))
	isRefused(addEndpoint(a.Client, strings.Replace(r.url, "127.0.0.1", "localhost", 1)))

	_, err := tenant.SetWebhook(t.Context(), w.PoolAs("migrate"), "acme", r.url)
	Must(t, err)
	a.Order(1)
	r.next()
	awaitDeliveries(t, w)
	// The operator's connection is still open, and the tenant must not get the use of it.
	path := "/v1/webhook-endpoints/" + a.Get("/v1/webhook-endpoints").Field("data.0.id")
	a.Patch(path, "K", `{"url":"`+r.url+`&mine"}`).Is(200)
	isRefused(path)
}

func TestLastErrorNamesNoAddress(t *testing.T) {
	a := NewWorld(t).Start(allowLoopback)
	path := addEndpoint(a.Client, listen(t, func(w http.ResponseWriter, _ *http.Request) {
		if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
			_ = conn.(*net.TCPConn).SetLinger(0) // so that closing resets it
			_ = conn.Close()
		}
	}).url)
	a.Order(1)
	Eventually(t, "the failure", func() bool { return a.Get(path).Field("last_error") != "null" })
	a.Get(path).Has("last_error", "read: connection reset by peer")
}

func TestDeadEndpointDelaysNoOther(t *testing.T) {
	w := NewWorld(t)
	answer := make(chan struct{})
	dead, own, others := listen(t, func(http.ResponseWriter, *http.Request) { <-answer }), listen(t, accept), listen(t, accept)
	a := w.Start(allowLoopback, func(s *server.Settings) { s.PoolSize = 2 })
	defer close(answer)
	from, to, other := a.Bank(), a.Account(), a.As(w.Tenant("other"))
	addEndpoint(a.Client, dead.url)
	addEndpoint(a.Client, own.url, `"event_types":["order.*"]`)
	addEndpoint(other, others.url)
	transferMany(a.Client, from, to, 400)
	dead.next()
	Equal(t, "the tenant's own", a.Order(5), own.next().Field("data.id"))
	Equal(t, "the other's", other.Order(5), others.next().Field("data.id"))
	Equal(t, "sends that had timed out by then", w.Count("payments.deliveries WHERE last_error <> ''"), 0)
}

func TestEventsThatHangDelayNoOthersToTheirEndpoint(t *testing.T) {
	w := NewWorld(t)
	const events, hanging = 300, 70
	var requests atomic.Int32
	answer := make(chan struct{})
	r := listen(t, func(http.ResponseWriter, *http.Request) {
		if requests.Add(1) <= hanging {
			<-answer
		}
	})
	a := w.Start(allowLoopback)
	defer close(answer)
	from, to := a.Bank(), a.Account()
	addEndpoint(a.Client, r.url, `"event_types":["transfer.created"]`)
	transferMany(a.Client, from, to, events)
	Eventually(t, "the rest", func() bool { return w.Count(waiting) <= hanging })
	Equal(t, "sends that had timed out by then", w.Count("payments.deliveries WHERE last_error <> ''"), 0)
	Equal(t, "requests", requests.Load(), events)
}

// failing is an endpoint for orders that answers with a status, beside a healthy one.
type failing struct {
	receiver
	path    string
	status  atomic.Int32
	healthy receiver
}

func newFailing(t *testing.T, c Client, status int32) *failing {
	f := &failing{healthy: listen(t, accept)}
	f.status.Store(status)
	f.receiver = listen(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "600")
		w.WriteHeader(int(f.status.Load()))
	})
	addEndpoint(c, f.healthy.url, `"event_types":["order.*"]`)
	f.path = addEndpoint(c, f.url, `"event_types":["order.*"]`)
	return f
}

// getsNothing makes two orders, and checks that only the healthy endpoint gets them, in two rounds of the worker's.
func (f *failing) getsNothing(t *testing.T, c Client) {
	for len(f.received) > 0 {
		f.next()
	}
	for range 2 {
		for order := c.Order(1); f.healthy.next().Field("data.id") != order; {
			continue
		}
	}
	Equal(t, "requests", len(f.received), 0)
}

func TestRetryAfterPausesTheWholeEndpoint(t *testing.T) {
	w := NewWorld(t)
	a := w.Start(allowLoopback)
	f := newFailing(t, a.Client, http.StatusTooManyRequests)
	a.Order(1)
	Eventually(t, "the pause", func() bool {
		return w.Count("payments.webhook_endpoints WHERE paused_until BETWEEN now() + interval '9 minutes' AND now() + interval '10 minutes'") == 1
	})
	w.Exec("UPDATE payments.deliveries SET deliver_at = now() WHERE last_error <> ''")
	f.getsNothing(t, a.Client)

	f.status.Store(http.StatusOK)
	w.Exec("UPDATE payments.webhook_endpoints SET paused_until = now()")
	awaitDeliveries(t, w)
	Equal(t, "requests after the pause", len(f.received), 3)
}

func TestEndpointThatIsGoneOrFailsForDaysIsDisabledAndCanCatchUp(t *testing.T) {
	for reason, status := range map[string]int32{"gone": http.StatusGone, "failing": http.StatusInternalServerError} {
		t.Run(reason, func(t *testing.T) {
			w := NewWorld(t)
			a := w.Start(allowLoopback)
			f, console := newFailing(t, a.Client, status), NewClient(t, a.AdminURL, AdminToken)
			measures := func(lines ...string) {
				t.Helper()
				for _, line := range lines {
					Equal(t, line, strings.Contains(console.Get("/metrics").Body, line+"\n"), true)
				}
			}
			a.Order(1)
			Eventually(t, "the failure", func() bool { return a.Get(f.path).Field("failing_since") != "null" })
			if reason == "failing" {
				a.Get(f.path).Has("status", "enabled")
				measures(`sekali_unhealthy_webhook_endpoints{state="failing"} 1`)
				w.Exec("UPDATE payments.webhook_endpoints SET failing_since = $1 WHERE failing_since IS NOT NULL", time.Now().Add(-73*time.Hour))
				w.Exec("UPDATE payments.deliveries SET deliver_at = now() WHERE last_error <> ''")
			}
			w.Await(a.Client, f.path, "disabled", 0).Has("disabled_reason", reason).Has("last_error", fmt.Sprint("the endpoint answered ", status))
			a.Get("/v1/events?limit=1").Has("data.0.type", "webhook_endpoint.disabled")
			f.getsNothing(t, a.Client)
			Eventually(t, "the healthy one's records", func() bool { return w.Count(waiting) == 3 })
			measures(`sekali_unhealthy_webhook_endpoints{state="disabled"} 1`, "sekali_delivery_lag_seconds 0") // it is the tenant's to fix

			f.status.Store(http.StatusOK)
			w.Exec("UPDATE payments.deliveries SET deliver_at = $1 WHERE last_error <> ''", time.Now().Add(time.Hour))
			a.Patch(f.path, "K", `{"disabled":false}`).Has("status", "enabled").Has("failing_since", "null")
			awaitDeliveries(t, w)
			Equal(t, "requests to catch up", len(f.received), 3)
		})
	}
}

func TestOperatorsEndpointCountsAsBehindUntilItIsFixed(t *testing.T) {
	w := NewWorld(t)
	gone, moved := listen(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusGone) }), listen(t, accept)
	_, err := tenant.SetWebhook(t.Context(), w.PoolAs("migrate"), "acme", gone.url)
	Must(t, err)
	a := w.Start()
	isBehind := func() bool {
		return !strings.Contains(NewClient(t, a.AdminURL, AdminToken).Get("/metrics").Body, "sekali_delivery_lag_seconds 0\n")
	}
	order := a.Order(1)
	Eventually(t, "it to be disabled", func() bool { return a.Get("/v1/webhook-endpoints").Field("data.0.status") == "disabled" })
	Equal(t, "behind", isBehind(), true)
	_, err = tenant.SetWebhook(t.Context(), w.PoolAs("migrate"), "acme", moved.url)
	Must(t, err)
	Equal(t, "delivered", moved.next().Field("data.id"), order)
	awaitDeliveries(t, w)
	Equal(t, "behind", isBehind(), false)
}

func TestSweeperKeepsOnlyWhatAnEnabledEndpointAwaits(t *testing.T) {
	w := NewWorld(t)
	a, r := w.Start(), listen(t, accept) // which it may not reach
	addEndpoint(a.Client, r.url, `"event_types":["order.*"]`)
	a.Patch(addEndpoint(a.Client, r.url), "K", `{"disabled":true}`).Is(200)
	from, to := a.Bank(), a.Account()
	transferMany(a.Client, from, to, 300)
	order := a.Order(1)
	transferMany(a.Client, from, to, 300)
	sweep(t, w, 1)
	a.Get("/v1/events").Lists("data", "data.id", order)
	Equal(t, "its deliveries", w.Count("payments.deliveries"), 2)
}

// The first release left such a delivery when a webhook was removed, and then set again.
func TestSweeperDeletesAnEventWhoseDeliveryWasCancelled(t *testing.T) {
	w := NewWorld(t)
	a, r := w.Start(), listen(t, accept) // which it may not reach
	addEndpoint(a.Client, r.url)
	a.Order(1)
	a.Stop()
	w.Exec("UPDATE payments.deliveries SET deliver_at = NULL, attempts = 1")
	sweep(t, w, 0)
}

// One instance sends b.N events to an endpoint, while another of the same tenant never answers. The time
// includes making the events. Run it with -benchtime 20000x.
func BenchmarkDeliveryBesideAnEndpointThatHangs(b *testing.B) {
	w := WorldOn(b, New(b))
	answer := make(chan struct{})
	dead, healthy := listen(b, func(http.ResponseWriter, *http.Request) { <-answer }), listen(b, accept)
	a := w.Start(allowLoopback)
	defer close(answer)
	go func() {
		for range dead.received {
			continue
		}
	}()
	from, to := a.Bank(), a.Account()
	addEndpoint(a.Client, dead.url)
	addEndpoint(a.Client, healthy.url, `"event_types":["transfer.created"]`)

	b.ResetTimer()
	written := Later(func() bool {
		for left := b.N; left > 0; left -= 500 {
			transferMany(a.Client, from, to, min(left, 500))
		}
		return true
	})
	for delivered := map[string]bool{}; len(delivered) < b.N; {
		delivered[healthy.next().header.Get("Webhook-Id")] = true
	}
	b.StopTimer()
	written()
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "events/s")
}

func TestOneTenantsHangingEndpointsLeaveRoomForAnothersSlowOne(t *testing.T) {
	const slowSends = 60 // which is more than an endpoint's window
	w := NewWorld(t)
	answer := make(chan struct{})
	hang := func(http.ResponseWriter, *http.Request) { <-answer }
	dead, slow := listen(t, hang), listen(t, hang)
	a := w.Start(allowLoopback)
	defer close(answer)
	other := a.As(w.Tenant("other"))
	for range 16 {
		addEndpoint(a.Client, dead.url, `"event_types":["transfer.*"]`)
	}
	addEndpoint(other, slow.url, `"event_types":["transfer.*"]`)
	transferMany(a.Client, a.Bank(), a.Account(), 100)
	Eventually(t, "the tenant to use its share", func() bool { return len(dead.received) > 16*32+200 })
	transferMany(other, other.Bank(), other.Account(), slowSends)
	Eventually(t, "the other tenant's sends", func() bool { return len(slow.received) == slowSends })
	Equal(t, "sends that had timed out by then", w.Count("payments.deliveries WHERE last_error <> ''"), 0)
}

func TestLargeEventsThatHangAreNotAllKeptInMemory(t *testing.T) {
	w := NewWorld(t)
	answer := make(chan struct{})
	dead, others := listen(t, func(http.ResponseWriter, *http.Request) { <-answer }), listen(t, accept)
	a := w.Start(allowLoopback)
	defer close(answer)
	other := a.As(w.Tenant("other"))
	for range 16 {
		addEndpoint(a.Client, dead.url, `"event_types":["order.*"]`)
	}
	addEndpoint(other, others.url)
	item := `{"sku":"` + strings.Repeat(`\u0001`, 128) + `","quantity":1,"unit_price":1}`
	for range 4 { // each is 800 kB
		a.Post("/v1/orders", NewKey(), `{"currency":"IDR","items":[`+strings.Join(slices.Repeat([]string{item}, 1000), ",")+`]}`).Is(201)
	}
	Eventually(t, "the tenant to use its share", func() bool { return len(dead.received) > 16 })
	for range 3 {
		Equal(t, "the other's", other.Order(5), others.next().Field("data.id"))
	}
	if sending := len(dead.received); sending > 40 {
		t.Errorf("%d of 64 large events are being sent at once", sending)
	}
}
