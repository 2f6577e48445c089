package idemhttp_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/idempotency/idemhttp"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { os.Exit(MainWithExamples(m)) }

// app is a team's service with one route, whose handler writes a row and then calls respond.
type app struct {
	*DB
	mux     *http.ServeMux
	route   http.Handler
	respond idemhttp.HandlerFunc
}

func newApp(t *testing.T, config idempotency.Config) *app {
	t.Parallel()
	a := &app{DB: NewWith(t, "CREATE TABLE effects (n integer); GRANT ALL ON effects TO PUBLIC"), mux: http.NewServeMux(), respond: created}
	engine, err := idempotency.New(a.PoolAs("run"), config)
	Must(t, err)
	guard, err := idemhttp.New(engine, idemhttp.Config{Scope: func(*http.Request) string { return "ana" }})
	Must(t, err)
	a.route = guard.Wrap(func(w http.ResponseWriter, r *http.Request, tx *idempotency.Tx) error {
		if _, err := tx.Exec(r.Context(), "INSERT INTO effects VALUES (1)"); err != nil {
			return err
		}
		return a.respond(w, r, tx)
	})
	a.mux.Handle("/things/{id}", a.route)
	return a
}

func created(w http.ResponseWriter, r *http.Request, _ *idempotency.Tx) error {
	w.WriteHeader(http.StatusCreated)
	_, err := io.Copy(w, r.Body)
	return err
}

// do sends the body "hello". headers are pairs of a name and a value, and an empty value is left out.
func (a *app) do(method, path string, headers ...string) *httptest.ResponseRecorder {
	req, res := httptest.NewRequest(method, path, strings.NewReader("hello")), httptest.NewRecorder()
	for i := 0; i < len(headers); i += 2 {
		if headers[i+1] != "" {
			req.Header.Add(headers[i], headers[i+1])
		}
	}
	a.mux.ServeHTTP(res, req)
	return res
}

// send returns the answer's status, followed by "replayed" or a problem's code.
func (a *app) send(method, path, key string, headers ...string) string {
	res := a.do(method, path, append(headers, idemhttp.HeaderKey, key)...)
	var problem idemhttp.Problem
	_ = json.Unmarshal(res.Body.Bytes(), &problem) // other bodies have no code
	replayed := strings.Replace(res.Header().Get(idemhttp.HeaderReplayed), "true", "replayed", 1)
	return strings.Join(strings.Fields(fmt.Sprintln(res.Code, problem.Code, replayed)), " ")
}

func (a *app) post(key string, headers ...string) string {
	return a.send(http.MethodPost, "/things/1", key, headers...)
}

func TestMethodDecidesWhetherAKeyCounts(t *testing.T) {
	const honoured, missing = "201, 201 replayed, 422 IDEMPOTENCY_KEY_REUSED", "400 IDEMPOTENCY_KEY_MISSING"
	for _, c := range []struct {
		method, withKey, withoutKey string
		effects, keys               int
	}{
		{"POST", honoured, missing, 1, 1},
		{"PATCH", honoured, missing, 1, 1},
		{"PUT", honoured, "201", 3, 1},
		{"DELETE", honoured, "201", 3, 1},
		{"GET", "201, 201, 201", "201", 5, 0},
	} {
		t.Run(c.method, func(t *testing.T) {
			a := newApp(t, idempotency.Config{})
			send := func(path string) string { return a.send(c.method, path, "k") }
			Equal(t, "twice, and then to another path", send("/things/1")+", "+send("/things/1")+", "+send("/things/2"), c.withKey)
			for range 2 {
				Equal(t, "with no key", a.send(c.method, "/things/1", ""), c.withoutKey)
			}
			Equal(t, "effects", a.Count("effects"), c.effects)
			Equal(t, "keys", a.Count("idempotency.keys"), c.keys)
		})
	}
}

func TestEachRouteHasItsOwnEndpointName(t *testing.T) {
	a := newApp(t, idempotency.Config{})
	orders := http.NewServeMux()
	orders.Handle("POST  /orders/{id}", a.route)
	a.mux.Handle("/orders/", orders)
	a.mux.Handle("/v1/", http.StripPrefix("/v1", orders))
	a.mux.Handle("/v2/", http.StripPrefix("/v2", orders))
	a.mux.Handle("/subtree/", a.route)
	long := "/subtree/" + strings.Repeat("x", 300)
	a.mux.Handle("POST shop.example/things/{id}", a.route)
	for _, c := range []struct{ method, path, endpoint string }{
		{"POST", "/things/1", "POST /things/{id}"},
		{"PUT", "/things/1", "PUT /things/{id}"},
		{"POST", "http://shop.example/things/1", "POST shop.example/things/{id}"},
		{"POST", "/orders/a%2Fb?x=1", "POST /orders/{id}"},
		{"POST", "/v1/orders/a%2Fb?x=1", "POST /v1/orders/{id}"},
		{"POST", "/v2/orders/a%2Fb?x=1", "POST /v2/orders/{id}"},
		{"POST", "/subtree/a", "POST /subtree/a"},
		{"POST", "/subtree/b", "POST /subtree/b"},
		{"POST", long, ("POST " + long)[:255]},
	} {
		Equal(t, c.path, a.send(c.method, c.path, "k"), "201")
		Equal(t, c.endpoint, a.Count("idempotency.keys WHERE endpoint = $1", c.endpoint), 1)
	}
}

func TestKeyThatAProxyJoinedIsRefused(t *testing.T) {
	a := newApp(t, idempotency.Config{})
	const invalid = "400 IDEMPOTENCY_KEY_INVALID"
	for _, key := range []string{"K, K", "K,K", "K, K, K", "a,b, a,b", `"K", "K"`} {
		Equal(t, key, a.post(key), invalid)
	}
	Equal(t, "two headers", a.post("K", idemhttp.HeaderKey, "K"), invalid)
	Equal(t, "rows", a.Count("effects")+a.Count("idempotency.keys"), 0)

	for _, key := range []string{"a,b", "K, k", "a,b,a", "a,a,b", "a,b, b,a", "K,"} {
		Equal(t, key, a.post(key)+", "+a.post(key), "201, 201 replayed")
	}
}

func TestAnswerStoredUnderAJoinedKeyIsReplayed(t *testing.T) {
	a := newApp(t, idempotency.Config{})
	Equal(t, "the first", a.post("K"), "201")
	a.Exec("UPDATE idempotency.keys SET key = 'K, K'") // as an earlier release would have stored it
	Equal(t, "the retry", a.post("K, K"), "201 replayed")
	Equal(t, "another request", a.send("POST", "/things/2", "K, K"), "400 IDEMPOTENCY_KEY_INVALID")
	Equal(t, "effects", a.Count("effects"), 1)
}

func TestFirstSentStopsARetryThatOutlivedItsKey(t *testing.T) {
	a := newApp(t, idempotency.Config{})
	const expired, invalid = "412 IDEMPOTENCY_KEY_EXPIRED", "400 INVALID_REQUEST"
	in := func(d time.Duration) string { return time.Now().Add(d).UTC().Format(http.TimeFormat) }
	for name, c := range map[string]struct{ firstSent, want string }{
		"fresh":                      {in(0), "201"},
		"within the retention":       {in(-23 * time.Hour), "201"},
		"a clock that is a bit fast": {in(4 * time.Minute), "201"},
		"within the skew of expiry":  {in(-24*time.Hour + time.Minute), expired},
		"too old":                    {in(-25 * time.Hour), expired},
		"the year 1":                 {time.Time{}.Format(http.TimeFormat), expired},
		"in the future":              {in(time.Hour), invalid},
		"malformed":                  {"yesterday", invalid},
	} {
		Equal(t, name, a.post(name, idemhttp.HeaderFirstSent, c.firstSent), c.want)
	}
	Equal(t, "effects and keys", fmt.Sprint(a.Count("effects"), a.Count("idempotency.keys")), "3 3")

	Equal(t, "too old, with an answer", a.post("fresh", idemhttp.HeaderFirstSent, in(-25*time.Hour)), "201 replayed")
	a.ExpireKeys()
	Equal(t, "too old, once that has expired", a.post("fresh", idemhttp.HeaderFirstSent, in(-25*time.Hour)), expired)
	Equal(t, "effects", a.Count("effects"), 3)
}

func TestHandlerThatIsRunAgainStartsAfresh(t *testing.T) {
	for name, c := range map[string]struct {
		key       string
		hideError bool
	}{
		"returns the error":       {"k", false},
		"writes a 500":            {"k", true},
		"no key, returns":         {"", false},
		"no key and writes a 500": {"", true},
	} {
		t.Run(name, func(t *testing.T) {
			a := newApp(t, idempotency.Config{Isolation: pgx.Serializable})
			a.Exec("CREATE TABLE counter AS SELECT 0 AS n; GRANT ALL ON counter TO PUBLIC")
			runs := 0
			a.respond = func(w http.ResponseWriter, r *http.Request, tx *idempotency.Tx) error {
				if runs++; runs == 1 {
					a.Exec("UPDATE counter SET n = n + 1") // after this transaction's snapshot
				}
				body, readErr := io.ReadAll(r.Body)
				_, err := tx.Exec(r.Context(), "UPDATE counter SET n = n + 1")
				w.Header().Add("Run", fmt.Sprint(runs))
				if err != nil && c.hideError {
					w.WriteHeader(http.StatusInternalServerError)
					err = nil
				}
				fmt.Fprintf(w, "run %d read %s", runs, body)
				return errors.Join(readErr, err)
			}
			res := a.do("PUT", "/things/1", idemhttp.HeaderKey, c.key)
			Equal(t, "the response", fmt.Sprint(res.Code, res.Header().Values("Run"), res.Body), "200 [2] run 2 read hello")
			Equal(t, "effects", a.Count("effects"), 1)
		})
	}
}

func TestHandlerThatEndsTheTransactionFailsAndLeavesTheKeyUsable(t *testing.T) {
	for _, statement := range []string{"COMMIT", "ROLLBACK", "COMMIT AND CHAIN", "ROLLBACK AND CHAIN"} {
		t.Run(statement, func(t *testing.T) {
			a := newApp(t, idempotency.Config{})
			a.respond = func(w http.ResponseWriter, r *http.Request, tx *idempotency.Tx) error {
				_, _ = tx.Exec(r.Context(), statement) // the handler ignores the errors, and reports success
				_, _ = tx.Exec(r.Context(), "INSERT INTO effects VALUES (2)")
				return created(w, r, tx)
			}
			Equal(t, "with a key", a.post("k"), "500 INTERNAL")
			Equal(t, "with no key", a.send("PUT", "/things/1", ""), "500 INTERNAL")
			Equal(t, "rows left", a.Count("effects")+a.Count("idempotency.keys"), 0)

			a.respond = created
			Equal(t, "the retry", a.post("k"), "201")
			Equal(t, "effects", a.Count("effects"), 1)
		})
	}
}

func TestFirstSentThatIsTooFarAheadForTheRetentionIsRefused(t *testing.T) {
	a := newApp(t, idempotency.Config{Retention: 20 * time.Second})
	sent := time.Now().Add(30 * time.Second).UTC().Format(http.TimeFormat)
	// Had it run, its key would expire while the time still looked recent.
	Equal(t, "the request", a.post("k", idemhttp.HeaderFirstSent, sent), "400 INVALID_REQUEST")
	Equal(t, "effects", a.Count("effects"), 0)
}

func TestInformationalStatusIsNotTheAnswer(t *testing.T) {
	a := newApp(t, idempotency.Config{})
	a.respond = func(w http.ResponseWriter, r *http.Request, tx *idempotency.Tx) error {
		w.WriteHeader(http.StatusEarlyHints)
		return created(w, r, tx)
	}
	Equal(t, "twice", a.post("k")+", "+a.post("k"), "201, 201 replayed")
}

func TestReturnedRefusalIsStoredAndAComplaintIsNot(t *testing.T) {
	a := newApp(t, idempotency.Config{})
	for status, retry := range map[int]string{409: "409 NO replayed", 400: "201"} {
		key := fmt.Sprint(status)
		a.respond = func(http.ResponseWriter, *http.Request, *idempotency.Tx) error {
			return fmt.Errorf("book a seat: %w", idemhttp.NewError(status, "NO", "It is sold out."))
		}
		Equal(t, "the first", a.post(key), key+" NO")
		a.respond = created
		Equal(t, "the retry", a.post(key), retry)
	}
	Equal(t, "effects", a.Count("effects"), 1)
}

func TestHandlerThatOutlastsItsTimeoutIsToldSo(t *testing.T) {
	for name, slow := range map[string]func(*http.Request, *idempotency.Tx) error{
		"in Go": func(r *http.Request, _ *idempotency.Tx) error {
			<-r.Context().Done()
			return r.Context().Err()
		},
		"in SQL": func(r *http.Request, tx *idempotency.Tx) error {
			_, err := tx.Exec(r.Context(), "SELECT pg_sleep(60)")
			return err
		},
		"until the database has hung up": func(r *http.Request, _ *idempotency.Tx) error {
			<-r.Context().Done()
			time.Sleep(200 * time.Millisecond)
			return nil
		},
	} {
		t.Run(name, func(t *testing.T) {
			a := newApp(t, idempotency.Config{Timeout: 2 * time.Second})
			a.respond = func(w http.ResponseWriter, r *http.Request, tx *idempotency.Tx) error {
				return errors.Join(slow(r, tx), created(w, r, tx))
			}
			res := a.do("POST", "/things/1", idemhttp.HeaderKey, "k")
			if res.Code != 503 || !strings.Contains(res.Body.String(), "took too long") {
				t.Errorf("got %d %s", res.Code, res.Body)
			}
			Equal(t, "rows", a.Count("effects")+a.Count("idempotency.keys"), 0)
		})
	}
}

func TestFirstSentCountsWithAChosenKeyToo(t *testing.T) {
	a := newApp(t, idempotency.Config{})
	engine, err := idempotency.New(a.PoolAs("run"), idempotency.Config{})
	Must(t, err)
	guard, err := idemhttp.New(engine, idemhttp.Config{
		Scope: func(*http.Request) string { return "ana" }, Key: func(*http.Request, []byte) (string, error) { return "k", nil },
	})
	Must(t, err)
	a.mux.Handle("/chosen", guard.Wrap(created))
	longAgo := time.Now().Add(-72 * time.Hour).UTC().Format(http.TimeFormat)
	Equal(t, "a late retry", a.send(http.MethodPost, "/chosen", "", idemhttp.HeaderFirstSent, longAgo), "412 IDEMPOTENCY_KEY_EXPIRED")
}

func TestOutsideRoutesCannotShareAName(t *testing.T) {
	a := newApp(t, idempotency.Config{})
	engine, err := idempotency.New(a.PoolAs("run"), idempotency.Config{})
	Must(t, err)
	guard, err := idemhttp.New(engine, idemhttp.Config{Scope: func(*http.Request) string { return "ana" }})
	Must(t, err)
	mount := func(prefix, endpoint string) error {
		inner := http.NewServeMux()
		a.mux.Handle(prefix+"/", http.StripPrefix(prefix, inner))
		return idemhttp.HandleOutside(t.Context(), inner, guard, "POST /create", idemhttp.Outside[struct{}, string]{
			Endpoint: endpoint, Call: func(context.Context, string, struct{}) (string, error) { return prefix, nil },
		})
	}
	post := func(path string) string {
		req, res := httptest.NewRequest(http.MethodPost, path, strings.NewReader("{}")), httptest.NewRecorder()
		req.Header.Set(idemhttp.HeaderKey, "k")
		a.mux.ServeHTTP(res, req)
		return fmt.Sprint(res.Code, " ", res.Body)
	}
	Must(t, mount("/charges", ""))
	Equal(t, "a route whose name lacks its prefix", post("/charges/create")[:3], "500")
	Equal(t, "a second with that name is refused", mount("/refunds", "") != nil, true)
	Must(t, mount("/payouts", "POST /payouts/create"))
	Equal(t, "a route with a name of its own", post("/payouts/create"), `201 "/payouts"`)
}
