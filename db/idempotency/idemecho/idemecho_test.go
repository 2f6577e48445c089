package idemecho_test

import (
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/idempotency/idemecho"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { os.Exit(MainWithExamples(m)) }

// app is a team's service with one route, whose handler writes a row and then calls respond.
type app struct {
	*DB
	echo    *echo.Echo
	route   echo.HandlerFunc
	respond idemecho.HandlerFunc
}

func newApp(t *testing.T, config idemecho.Config) *app {
	t.Parallel()
	a := &app{DB: NewWith(t, "CREATE TABLE effects (n integer); GRANT ALL ON effects TO PUBLIC"), echo: echo.New(), respond: created}
	engine, err := idempotency.New(a.PoolAs("run"), idempotency.Config{})
	Must(t, err)
	config.Scope = func(c echo.Context) string { return c.Request().Header.Get("User") }
	guard, err := idemecho.New(engine, config)
	Must(t, err)
	a.echo.Logger.SetOutput(io.Discard)
	a.echo.Use(middleware.Recover(), middleware.RequestID(), middleware.CORS(), middleware.Gzip())
	a.route = guard.Wrap(func(c echo.Context, tx *idempotency.Tx) error {
		if _, err := tx.Exec(c.Request().Context(), "INSERT INTO effects VALUES (1)"); err != nil {
			return err
		}
		return a.respond(c, tx)
	})
	a.echo.Any("/things/:id", a.route)
	return a
}

func created(c echo.Context, _ *idempotency.Tx) error {
	body, err := io.ReadAll(c.Request().Body)
	return errors.Join(err, c.Blob(http.StatusCreated, "text/plain", body))
}

// post sends body with the key "key-0001"; headers are pairs that override the usual ones, or with "" remove them.
func (a *app) post(body string, headers ...string) *httptest.ResponseRecorder {
	return a.send(http.MethodPost, "/things/1", body, headers...)
}

func (a *app) send(method, path, body string, headers ...string) *httptest.ResponseRecorder {
	req := httptest.NewRequest(method, path, strings.NewReader(body))
	headers = append([]string{"User", "ana", "Idempotency-Key", "key-0001", "Content-Type", "application/json"}, headers...)
	for i := 0; i < len(headers); i += 2 {
		if req.Header.Set(headers[i], headers[i+1]); headers[i+1] == "" {
			req.Header.Del(headers[i])
		}
	}
	recorder := httptest.NewRecorder()
	a.echo.ServeHTTP(recorder, req)
	return recorder
}

func summary(r *httptest.ResponseRecorder) string {
	return strings.TrimSpace(fmt.Sprint(r.Code, " ", strings.Replace(r.Header().Get("Idempotent-Replayed"), "true", "replayed", 1)))
}

func TestFailedHandlerLeavesNothingAndTheRetryRuns(t *testing.T) {
	for name, c := range map[string]struct {
		respond idemecho.HandlerFunc
		status  int
	}{
		"panic":       {func(echo.Context, *idempotency.Tx) error { panic("planted") }, 500},
		"error":       {func(echo.Context, *idempotency.Tx) error { return errors.New("planted") }, 500},
		"HTTP error":  {func(echo.Context, *idempotency.Tx) error { return echo.ErrBadRequest }, 400},
		"no response": {func(echo.Context, *idempotency.Tx) error { return nil }, 500},
		"written 502": {func(c echo.Context, _ *idempotency.Tx) error { return c.NoContent(502) }, 502},
		"written 429": {func(c echo.Context, _ *idempotency.Tx) error { return c.NoContent(429) }, 429},
		"201 and error": {func(c echo.Context, tx *idempotency.Tx) error {
			return errors.Join(created(c, tx), errors.New("planted"))
		}, 500},
		"flushed 201 and panic": {func(c echo.Context, tx *idempotency.Tx) error {
			_ = created(c, tx)
			c.Response().Flush()
			panic("planted")
		}, 500},
		"ignored SQL error": {func(c echo.Context, tx *idempotency.Tx) error {
			_, _ = tx.Exec(c.Request().Context(), "SELECT 1/0")
			return created(c, tx)
		}, 500},
		"COMMIT": {func(c echo.Context, tx *idempotency.Tx) error {
			_, _ = tx.Exec(c.Request().Context(), "COMMIT")
			return created(c, tx)
		}, 500},
		"too large to store": {func(c echo.Context, _ *idempotency.Tx) error {
			_ = c.Blob(201, "text/plain", make([]byte, idempotency.MaxAnswerSize+1))
			return nil
		}, 500},
	} {
		t.Run(name, func(t *testing.T) {
			a := newApp(t, idemecho.Config{KeyOptional: true})
			a.respond = c.respond
			Equal(t, "status", a.post("{}").Code, c.status)
			Equal(t, "status with no key", a.post("{}", "Idempotency-Key", "").Code, c.status)
			Equal(t, "rows left", a.Count("effects")+a.Count("idempotency.keys"), 0)

			a.respond = created
			Equal(t, "the retry", summary(a.post("{}")), "201")
			Equal(t, "effects", a.Count("effects"), 1)
		})
	}
}

func TestRefusalUndoesTheHandlersWritesAndIsStored(t *testing.T) {
	a := newApp(t, idemecho.Config{})
	a.respond = func(c echo.Context, tx *idempotency.Tx) error {
		_, err := tx.Exec(c.Request().Context(), "SELECT 1/0") // as when a constraint decides
		return c.String(http.StatusUnprocessableEntity, err.Error())
	}
	Equal(t, "the first", summary(a.post("{}")), "422")
	a.respond = created
	Equal(t, "the retry", summary(a.post("{}")), "422 replayed")
	Equal(t, "effects", a.Count("effects"), 0)
}

func TestEndpointIsTheMethodAndEchosPath(t *testing.T) {
	a := newApp(t, idemecho.Config{})
	for _, method := range []string{"POST", "PUT", "DELETE"} {
		send := func(path string) string { return summary(a.send(method, path, "{}")) }
		Equal(t, method, send("/things/1")+", "+send("/things/1")+", "+send("/things/2"), "201, 201 replayed, 422")
		Equal(t, "its key", a.Count("idempotency.keys WHERE endpoint = $1", method+" /things/:id"), 1)
	}
	Equal(t, "effects", a.Count("effects"), 3)
}

func TestHandlerThatIsRunAgainGetsAFreshContext(t *testing.T) {
	a := newApp(t, idemecho.Config{})
	runs := 0
	a.respond = func(c echo.Context, tx *idempotency.Tx) error {
		runs++
		c.Response().Header().Add("Run", fmt.Sprint(runs))
		err := c.String(200+runs, c.FormValue("name"))
		if runs == 1 {
			_, err = tx.Exec(c.Request().Context(), "DO $$ BEGIN RAISE serialization_failure; END $$")
		}
		return err
	}
	res := a.post("name=ana", "Content-Type", "application/x-www-form-urlencoded")
	Equal(t, "the response", fmt.Sprint(res.Code, res.Header().Values("Run"), res.Body), "202 [2] ana")
	Equal(t, "effects", a.Count("effects"), 1)
}

func TestOnlyKeptHeadersAreReplayed(t *testing.T) {
	a := newApp(t, idemecho.Config{KeepHeaders: []string{"etag"}, Retention: time.Hour})
	a.respond = func(c echo.Context, tx *idempotency.Tx) error {
		c.SetCookie(&http.Cookie{Name: "session", Value: "secret"})
		c.Response().Header().Set("ETag", `"a&b=c"`)
		c.Response().Header().Set("X-Other", "first")
		return created(c, tx)
	}
	first, replay := a.post("{}").Header(), a.post("{}").Header()
	show := func(h http.Header) string { return h.Get("Set-Cookie") + "|" + h.Get("ETag") + "|" + h.Get("X-Other") }
	Equal(t, "the first", show(first), `session=secret|"a&b=c"|first`)
	Equal(t, "the replay", show(replay), `|"a&b=c"|`)
	Equal(t, "the original request", replay.Get("Original-Request-Id"), first.Get("X-Request-Id"))
	Equal(t, "keys kept for an hour", a.Count("idempotency.keys WHERE expires_at < now() + interval '1 hour'"), 1)
}

func TestGzipAndCORSApplyToEachRequestAfresh(t *testing.T) {
	a := newApp(t, idemecho.Config{})
	zipped, err := gzip.NewReader(a.post(`{"a":1}`, "Accept-Encoding", "gzip").Body)
	Must(t, err)
	body, err := io.ReadAll(zipped)
	Must(t, err)
	Equal(t, "the first", string(body), `{"a":1}`)

	replay := a.post(`{"a":1}`, "Origin", "https://shop.example")
	Equal(t, "the replay", summary(replay)+" "+replay.Body.String(), `201 replayed {"a":1}`)
	Equal(t, "its encoding", replay.Header().Get("Content-Encoding"), "")
	Equal(t, "its CORS header", replay.Header().Get("Access-Control-Allow-Origin"), "*")
}

func TestScopesAreApartAndAnEmptyOneIsABug(t *testing.T) {
	a := newApp(t, idemecho.Config{})
	Equal(t, "ana", summary(a.post("{}")), "201")
	Equal(t, "budi", summary(a.post("{}", "User", "budi")), "201")
	Equal(t, "nobody", summary(a.post("{}", "User", "")), "500")
	Equal(t, "effects", a.Count("effects"), 2)
}

func TestOptionsShapeTheAnswers(t *testing.T) {
	a := newApp(t, idemecho.Config{MismatchStatus: 409, MinKeyLength: 8, MaxKeyLength: 12, KeyOptional: true, MaxBodySize: 10})
	for _, c := range []struct{ body, key, want, code string }{
		{"1", "1234567", "400", "IDEMPOTENCY_KEY_INVALID"},
		{"1", "1234567890123", "400", "IDEMPOTENCY_KEY_INVALID"},
		{"1", " ", "400", "IDEMPOTENCY_KEY_MISSING"},
		{"12345678901", "12345678", "413", "BODY_TOO_LARGE"},
		{"1", "12345678", "201", ""},
		{"2", "12345678", "409", `"code":"IDEMPOTENCY_KEY_REUSED","retryable":false`},
		{"1", "", "201", ""},
		{"1", "", "201", ""},
	} {
		r := a.post(c.body, "Idempotency-Key", c.key)
		if summary(r) != c.want || !strings.Contains(r.Body.String(), c.code) {
			t.Errorf("%+v: got %s %s", c, summary(r), r.Body)
		}
	}
	Equal(t, "effects", a.Count("effects"), 3)
}

func TestEachKindOfBodyHasItsOwnSpellings(t *testing.T) {
	a := newApp(t, idemecho.Config{})
	type body struct{ text, contentType string }
	scan := func(content string) (b body) {
		b.text, b.contentType = upload(t, "100", content)
		return b
	}
	const form, binary, vendor = "application/x-www-form-urlencoded", "application/octet-stream", "application/vnd.api+json"
	for i, c := range []struct{ first, same, other body }{
		{body{"a=1&b=x+y", form}, body{"b=x%20y&a=1", form}, body{"a=1&b=x", form}},
		{body{"a=1&a=2", form}, body{"a=1&a=2", form}, body{"a=2&a=1", form}},
		{body{"a=1;b=2", form}, body{"a=1;b=2", form}, body{"a=1;b=3", form}},
		{scan("one"), scan("one"), scan("two")},
		{body{"\x00\xff", binary}, body{"\x00\xff", binary}, body{"\x00\xfe", binary}},
		{body{`[9007199254740995]`, vendor}, body{`[ 9007199254740995.0 ]`, vendor}, body{`[9007199254740996]`, vendor}},
		{body{"", "application/json"}, body{"", ""}, body{"{}", "application/json"}},
	} {
		send := func(b body) string {
			return summary(a.post(b.text, "Content-Type", b.contentType, "Idempotency-Key", fmt.Sprint(i)))
		}
		Equal(t, c.first.text, send(c.first)+", "+send(c.same)+", "+send(c.other), "201, 201 replayed, 422")
	}
}

func TestWrongOptionIsNamed(t *testing.T) {
	t.Parallel()
	engine, err := idempotency.New(New(t).Admin, idempotency.Config{})
	Must(t, err)
	scope := func(echo.Context) string { return "x" }
	for name, config := range map[string]idemecho.Config{
		"Scope":          {},
		"Retention":      {Scope: scope, Retention: -time.Hour},
		"MismatchStatus": {Scope: scope, MismatchStatus: 400},
		"MinKeyLength":   {Scope: scope, MinKeyLength: 65, MaxKeyLength: 64},
		"MaxKeyLength":   {Scope: scope, MaxKeyLength: 256},
		"KeepHeaders":    {Scope: scope, KeepHeaders: []string{"set-cookie"}},
		"MaxBodySize":    {Scope: scope, MaxBodySize: -1},
	} {
		if _, err := idemecho.New(engine, config); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
