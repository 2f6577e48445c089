package idemsql_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/idempotency/idemhttp"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
	"github.com/sekali/sekali/internal/tools/faultproxy"
)

type event struct{ ID, Amount string }

// webhook takes the key and what must match from an event.
var webhook = idemhttp.Config{
	Key: func(_ *http.Request, body []byte) (string, error) {
		var e event
		err := json.Unmarshal(body, &e)
		return e.ID, err
	},
	Fingerprint: func(_ *http.Request, body []byte) ([]byte, error) {
		var e event
		err := json.Unmarshal(body, &e)
		return []byte(e.Amount), err
	},
}

// cases are what every guard promises. Each names how many effects it leaves.
var cases = []struct {
	name string
	options
	effects int
	run     func(a *app)
}{
	{name: "a retry is replayed, and another request is refused", effects: 1, run: func(a *app) {
		a.expect(a.post(0, `{"a":1,"b":2}`), "201")
		a.expect(a.post(1, `{ "b": 2.0, "a": 1 }`), "201 replayed")
		a.expect(a.do(1, "POST", `{"b":2,"a":1}`).Body.String(), `{"a":1,"b":2}`)
		a.expect(a.post(1, `{"a":2}`), "422 KEY_REUSED")
	}},
	{name: "keys and scopes are apart", effects: 3, run: func(a *app) {
		a.expect(a.post(0, "{}")+a.post(0, "{}", idemhttp.HeaderKey, "K")+a.post(0, "{}", "User", "budi"), "201201201")
	}},
	{name: "a bad request is refused", run: func(a *app) {
		a.expect(a.post(0, "{}", idemhttp.HeaderKey, ""), "400 KEY_MISSING")
		a.expect(a.post(0, "{}", idemhttp.HeaderKey, "k, k"), "400 KEY_INVALID")
		a.expect(a.post(0, "{"), "400 INVALID_JSON")
		a.expect(a.post(0, "{}", idemhttp.HeaderFirstSent, time.Now().Add(-25*time.Hour).UTC().Format(http.TimeFormat)), "412 KEY_EXPIRED")
		a.expect(a.post(0, "{}", "User", ""), "500")
	}},
	{name: "fifty duplicates on two instances", effects: 1, run: func(a *app) {
		answers := Together(50, func(i int) string { return a.post(i%2, "{}") })
		slices.Sort(answers)
		a.expect(fmt.Sprint(answers[0], slices.Compact(answers[1:])), "201[201 replayed]")
	}},
	{name: "duplicates under serializable isolation", options: options{engine: idempotency.Config{Isolation: pgx.Serializable}}, effects: 1, run: func(a *app) {
		first, release := a.holdFirst()
		second := Later(func() string { return a.post(1, "{}") })
		a.AwaitWaiters(1)
		release()
		a.expect(first()+", "+second(), "201, 201 replayed")
	}},
	{name: "a duplicate that may not wait", options: options{engine: idempotency.Config{Wait: idempotency.NoWait}}, effects: 1, run: func(a *app) {
		first, release := a.holdFirst()
		a.expect(a.post(0, "{}")+", "+a.post(1, "{}"), "409 KEY_IN_FLIGHT, 409 KEY_IN_FLIGHT")
		release()
		a.expect(first(), "201")
	}},
	{name: "a refusal undoes the writes and is stored", run: func(a *app) {
		for i, respond := range []func(call) error{
			writes(422),
			func(c call) error { return c.fail(422) },
			func(c call) error { _ = c.exec("SELECT 1/0"); return c.fail(422) }, // as when a constraint decides
		} {
			a.respond = respond
			a.expect(a.post(0, "{}", idemhttp.HeaderKey, fmt.Sprint(i)), "422")
			a.respond = created
			a.expect(a.post(1, "{}", idemhttp.HeaderKey, fmt.Sprint(i)), "422 replayed")
		}
	}},
	{name: "a failure leaves nothing, and the retry runs", effects: 1, run: func(a *app) {
		for _, c := range []struct {
			want    string
			respond func(call) error
		}{
			{"400", func(c call) error { return c.fail(400) }},
			{"429", writes(429)},
			{"502", writes(502)},
			{"500", func(call) error { return errors.New("planted") }},
			{"500", func(call) error { panic("planted") }},
			{"500", func(call) error { return nil }},
			{"500", func(c call) error { _ = c.exec("SELECT 1/0"); return created(c) }},
			{"500", func(c call) error { _ = c.exec("COMMIT"); return created(c) }},
			{"500", func(c call) error { _ = c.exec("ROLLBACK"); return created(c) }},
			{"500", func(c call) error { _, _ = c.w.Write(make([]byte, idempotency.MaxAnswerSize+1)); return nil }},
		} {
			a.respond = c.respond
			a.expect(a.post(0, "{}"), c.want)
		}
		a.respond = created
		a.expect(a.post(0, "{}"), "201")
	}},
	{name: "a handler is run again after a conflict", effects: 1, run: func(a *app) {
		a.respond = func(c call) error {
			a.respond = created
			return c.exec("DO $$ BEGIN RAISE deadlock_detected; END $$")
		}
		a.expect(a.do(0, "POST", "[1]").Body.String(), "[1]")
	}},
	{name: "a handler that outlasts its timeout", options: options{engine: idempotency.Config{Timeout: time.Second}}, run: func(a *app) {
		a.respond = func(c call) error { return errors.Join(c.exec("SELECT pg_sleep(60)"), created(c)) }
		// This instance has no proxy. Closing one would cut the driver's cancel request, which crashes PgBouncer 1.18.
		a.expect(a.post(1, "{}"), "503 UNAVAILABLE")
	}},
	{name: "the reply to COMMIT is lost", effects: 1, run: func(a *app) {
		a.proxy.DropReply(faultproxy.Commit)
		a.expect(a.post(0, "{}")+", "+a.post(0, "{}"), "503 OUTCOME_UNKNOWN, 201 replayed")
	}},
	{name: "the connection is lost before COMMIT", effects: 1, run: func(a *app) {
		a.respond = func(c call) error {
			a.respond = created
			a.proxy.Cut()
			return errors.Join(c.exec("SELECT 1"), created(c))
		}
		a.expect(a.post(0, "{}")+", "+a.post(0, "{}"), "503 UNAVAILABLE, 201")
	}},
	{name: "the database is down", effects: 2, run: func(a *app) {
		a.expect(a.post(0, "{}", idemhttp.HeaderKey, "before"), "201")
		a.proxy.SetDown(true)
		a.expect(a.post(0, "{}")+", "+a.post(0, "{}"), "503 UNAVAILABLE, 503 UNAVAILABLE")
		a.proxy.SetDown(false)
		a.expect(a.post(0, "{}"), "201")
	}},
	{name: "only kept headers are replayed, for the retention", options: options{guard: idemhttp.Config{KeepHeaders: []string{"ETag"}, Retention: time.Hour}}, effects: 2, run: func(a *app) {
		a.respond = func(c call) error {
			c.w.Header().Set("ETag", "v1")
			c.w.Header().Set("Set-Cookie", "a=b")
			return created(c)
		}
		a.expect(a.post(0, "\x00\xff", "Content-Type", "image/png"), "201")
		replay := a.do(1, "POST", "\x00\xff", "Content-Type", "image/png")
		a.expect(replay.Header().Get("ETag")+replay.Header().Get("Set-Cookie")+replay.Body.String(), "v1\x00\xff")
		a.expect(fmt.Sprint(a.Count("idempotency.keys WHERE expires_at - now() BETWEEN '59 minutes' AND '1 hour'")), "1")
		a.ExpireKeys()
		a.expect(a.post(0, "{}"), "201")
	}},
	{name: "a PUT with no key is a plain transaction", effects: 1, run: func(a *app) {
		a.expect(fmt.Sprint(a.do(0, "PUT", "{}", idemhttp.HeaderKey, "").Code), "201")
		a.respond = writes(409)
		a.expect(fmt.Sprint(a.do(0, "PUT", "{}", idemhttp.HeaderKey, "").Code), "409")
	}},
	{name: "a webhook's key is in its body", options: options{guard: webhook}, effects: 2, run: func(a *app) {
		a.expect(a.post(0, `{"id":"évt 1","amount":"5","sent":1}`, idemhttp.HeaderKey, ""), "201")
		a.expect(a.post(1, `{"id":"évt 1","amount":"5","sent":2}`), "201 replayed")
		a.expect(a.post(1, `{"id":"évt 1","amount":"6"}`), "422 KEY_REUSED")
		a.expect(a.do(1, "POST", `{"id":"evt 2"}`).Body.String(), `{"id":"evt 2"}`)
		a.expect(a.post(0, `{"amount":"5"}`), "400 KEY_MISSING")
		a.expect(a.post(0, `{"id":"\u0000"}`), "400 KEY_INVALID")
		a.expect(a.post(0, `{"id":7}`), "400 INVALID_REQUEST")
	}},
	{name: "a key is cancelled, unless it is too late", effects: 1, run: func(a *app) {
		cancel := func(key string) string {
			c, err := a.canceller.Cancel(a.t.Context(), idempotency.Request{Scope: "ana", Endpoint: "POST /things", Key: key})
			return fmt.Sprintln(c.Outcome, c.ResponseStatus, err)
		}
		a.expect(cancel("never")+cancel("never"), "cancelled 0 <nil>\ncancelled 0 <nil>\n")
		a.expect(a.post(0, "{}", idemhttp.HeaderKey, "never"), "422 KEY_CANCELLED")
		first, release := a.holdFirst()
		cancelled := Later(func() string { return cancel("k") })
		a.AwaitWaiters(1)
		release()
		a.expect(first()+" "+cancelled(), "201 answered 201 <nil>\n")
	}},
}

// holdFirst starts a request on the first instance, and returns once that is in its handler.
func (a *app) holdFirst() (answer func() string, release func()) {
	var isHeld atomic.Bool
	entered, released := make(chan struct{}), make(chan struct{})
	a.respond = func(c call) error {
		if !isHeld.Swap(true) {
			close(entered)
			<-released
		}
		return created(c)
	}
	answer = Later(func() string { return a.post(0, "{}") })
	<-entered
	return answer, func() { close(released) }
}

func TestEveryGuardKeepsEveryPromise(t *testing.T) {
	for name, flavour := range flavours {
		for _, c := range cases {
			t.Run(name+"/"+c.name, func(t *testing.T) {
				a := newApp(t, flavour, c.options)
				c.run(a)
				Equal(t, "effects", a.Count("effects"), c.effects)
			})
		}
	}
}
