package idemsql_test

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib"
	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"
	_ "github.com/lib/pq"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/idempotency/idemecho"
	"github.com/sekali/sekali/db/idempotency/idemhttp"
	"github.com/sekali/sekali/db/idempotency/idemsql"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
	"github.com/sekali/sekali/internal/tools/faultproxy"
)

func TestMain(m *testing.M) { os.Exit(MainWithExamples(m)) }

// call is one run of a handler, whatever its guard.
type call struct {
	w    http.ResponseWriter
	r    *http.Request
	exec func(sql string) error
	// fail returns the error with a status that this guard's handlers use.
	fail func(status int) error
}

// options are those of a case, for every guard.
type options struct {
	engine idempotency.Config
	guard  idemhttp.Config
}

// canceller is either engine.
type canceller interface {
	Cancel(context.Context, idempotency.Request) (idempotency.Cancellation, error)
}

// A flavour makes an instance whose route /things calls handle.
type flavour func(a *app, url string, handle func(call) error) (http.Handler, canceller)

var flavours = map[string]flavour{
	"idemhttp":              on(pgxEngine, pgxExec, serveHTTP),
	"idemecho":              on(pgxEngine, pgxExec, serveEcho),
	"idemsql, pgx":          on(sqlEngine("pgx"), sqlExec, serveHTTP),
	"idemsql, lib/pq":       on(sqlEngine("postgres"), sqlExec, serveHTTP),
	"idemsql, lib/pq, Echo": on(sqlEngine("postgres"), sqlExec, serveEcho),
}

type engineOf[Tx, E any] interface {
	idemhttp.RetainingEngine[Tx, E]
	canceller
}

func on[Tx any, E engineOf[Tx, E]](
	open func(*app, string) E, exec func(context.Context, Tx, string) error, serve func(*app, E, func(call, Tx) error) http.Handler,
) flavour {
	return func(a *app, url string, handle func(call) error) (http.Handler, canceller) {
		engine := open(a, url)
		return serve(a, engine, func(c call, tx Tx) error {
			c.exec = func(sql string) error { return exec(c.r.Context(), tx, sql) }
			return handle(c)
		}), engine
	}
}

func pgxEngine(a *app, url string) *idempotency.Engine {
	engine, err := idempotency.New(a.Open(url, 8), a.engine)
	Must(a.t, err)
	return engine
}

func pgxExec(ctx context.Context, tx *idempotency.Tx, sql string) error {
	_, err := tx.Exec(ctx, sql)
	return err
}

func sqlEngine(driver string) func(*app, string) *idemsql.Engine {
	return func(a *app, url string) *idemsql.Engine {
		db, err := sql.Open(driver, forDriver(a.t, driver, url))
		Must(a.t, err)
		a.t.Cleanup(func() { _ = db.Close() })
		db.SetMaxOpenConns(8)
		engine, err := idemsql.New(db, a.engine)
		Must(a.t, err)
		return engine
	}
}

// forDriver returns a URL as a team would write it for a driver of database/sql, with a standby or a pooler too.
func forDriver(t *testing.T, driver, address string) string {
	u, err := url.Parse(address)
	Must(t, err)
	query := u.Query()
	if hosts := strings.Split(u.Host, ","); len(hosts) > 1 {
		query.Set("target_session_attrs", "read-write")
		var names, ports []string
		for _, host := range hosts { // lib/pq reads several hosts only from the query
			name, port, _ := strings.Cut(host, ":")
			names, ports = append(names, name), append(ports, port)
		}
		query.Set("host", strings.Join(names, ","))
		query.Set("port", strings.Join(ports, ","))
		u.Host = ""
	}
	if driver == "postgres" && query.Has("default_query_exec_mode") {
		query.Del("default_query_exec_mode")
		query.Set("binary_parameters", "yes")
	}
	u.RawQuery = query.Encode()
	return u.String()
}

func sqlExec(ctx context.Context, tx *sql.Tx, sql string) error {
	_, err := tx.ExecContext(ctx, sql)
	return err
}

func serveHTTP[Tx any, E engineOf[Tx, E]](a *app, engine E, handle func(call, Tx) error) http.Handler {
	config := a.guard
	config.Scope = func(r *http.Request) string { return r.Header.Get("User") }
	guard, err := idemhttp.New(engine, config)
	Must(a.t, err)
	route := guard.Wrap(func(w http.ResponseWriter, r *http.Request, tx Tx) error {
		return handle(call{w: w, r: r, fail: func(status int) error { return idemhttp.NewError(status, "", "No.") }}, tx)
	})
	mux := http.NewServeMux()
	mux.HandleFunc("/things", func(w http.ResponseWriter, r *http.Request) {
		defer func() {
			if recover() != nil {
				w.WriteHeader(http.StatusInternalServerError)
			}
		}()
		route(w, r)
	})
	return mux
}

func serveEcho[Tx any, E engineOf[Tx, E]](a *app, engine E, handle func(call, Tx) error) http.Handler {
	config := idemecho.Config{
		Scope: func(c echo.Context) string { return c.Request().Header.Get("User") }, Retention: a.guard.Retention, KeepHeaders: a.guard.KeepHeaders,
	}
	if a.guard.Key != nil {
		config.Key = func(c echo.Context, body []byte) (string, error) { return a.guard.Key(c.Request(), body) }
		config.Fingerprint = func(c echo.Context, body []byte) ([]byte, error) { return a.guard.Fingerprint(c.Request(), body) }
	}
	guard, err := idemecho.New(engine, config)
	Must(a.t, err)
	e := echo.New()
	e.Logger.SetOutput(io.Discard)
	e.Use(middleware.Recover())
	e.Any("/things", guard.Wrap(func(c echo.Context, tx Tx) error {
		return handle(call{w: c.Response(), r: c.Request(), fail: func(status int) error { return echo.NewHTTPError(status, "No.") }}, tx)
	}))
	return e
}

// app is two instances of a service. Its handler writes a row and then calls respond. The first instance is behind a proxy.
type app struct {
	*DB
	options
	t         *testing.T
	instances [2]http.Handler
	canceller canceller
	proxy     *faultproxy.Proxy
	respond   func(call) error
}

func newApp(t *testing.T, f flavour, o options) *app {
	t.Parallel()
	a := &app{DB: NewWith(t, "CREATE TABLE effects (n integer); GRANT ALL ON effects TO PUBLIC"), options: o, t: t, respond: created}
	proxy, proxied, err := faultproxy.Before(a.Role("run"))
	Must(t, err)
	t.Cleanup(proxy.Close)
	a.proxy = proxy
	for i, url := range []string{proxied, a.Role("run")} {
		a.instances[i], a.canceller = f(a, url, func(c call) error {
			if err := c.exec("INSERT INTO effects VALUES (1)"); err != nil {
				return err
			}
			return a.respond(c)
		})
	}
	return a
}

func created(c call) error {
	body, err := io.ReadAll(c.r.Body)
	c.w.WriteHeader(http.StatusCreated)
	_, writeErr := c.w.Write(body)
	return errors.Join(err, writeErr)
}

func writes(status int) func(call) error {
	return func(c call) error { c.w.WriteHeader(status); return nil }
}

// do sends JSON as ana, under the key k. headers are pairs that override those, or with "" remove them.
func (a *app) do(instance int, method, body string, headers ...string) *httptest.ResponseRecorder {
	req, res := httptest.NewRequest(method, "/things", strings.NewReader(body)), httptest.NewRecorder()
	headers = append([]string{"User", "ana", idemhttp.HeaderKey, "k", "Content-Type", "application/json"}, headers...)
	for i := 0; i < len(headers); i += 2 {
		if req.Header.Set(headers[i], headers[i+1]); headers[i+1] == "" {
			req.Header.Del(headers[i])
		}
	}
	a.instances[instance].ServeHTTP(res, req)
	return res
}

// post returns the answer's status, followed by the code of a problem with its key, and by "replayed".
func (a *app) post(instance int, body string, headers ...string) string {
	res := a.do(instance, http.MethodPost, body, headers...)
	var problem idemhttp.Problem
	if _ = json.Unmarshal(res.Body.Bytes(), &problem); problem.Code == "INTERNAL" { // Echo has its own 500
		problem.Code = ""
	}
	replayed := strings.Replace(res.Header().Get(idemhttp.HeaderReplayed), "true", "replayed", 1)
	return strings.Join(strings.Fields(fmt.Sprintln(res.Code, strings.TrimPrefix(problem.Code, "IDEMPOTENCY_"), replayed)), " ")
}

func (a *app) expect(got, want string) {
	a.t.Helper()
	Equal(a.t, "the answer", got, want)
}
