package api_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/sekali/sekali/internal/api"
	"github.com/sekali/sekali/internal/server"
	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

func TestBadRequestsAreRefusedInOrderOfPrecedence(t *testing.T) {
	w := NewWorld(t)
	a := w.Start()
	// It starts with every fault, and each step fixes the one that was just reported.
	header := http.Header{"Content-Type": {"text/plain"}}
	body := strings.Repeat(" ", 1<<20+1)
	for _, step := range []struct {
		status int
		code   string
		fix    func()
	}{
		{401, "UNAUTHENTICATED", func() { header.Set("Authorization", "bearer "+a.APIKey) }},
		{400, "IDEMPOTENCY_KEY_MISSING", func() { header.Set("Idempotency-Key", "é") }},
		{400, "IDEMPOTENCY_KEY_INVALID", func() { header.Set("Idempotency-Key", "K") }},
		{413, "BODY_TOO_LARGE", func() { body = "{" }},
		{415, "UNSUPPORTED_MEDIA_TYPE", func() { header.Set("Content-Type", "Application/JSON; charset=UTF-8") }},
		{400, "INVALID_JSON", func() { body = "{}" }},
		{400, "INVALID_REQUEST", func() { body = `{"name":"A","currency":"idr"}` }},
	} {
		req := a.Request("POST", "/v1/accounts", "", body)
		req.Header = header.Clone()
		a.Send(req).Fails(step.status, step.code)
		step.fix()
	}
	Equal(t, "keys", w.Count("idempotency.keys"), 0)
	a.Post("/v1/accounts", "K", body).Is(201).IsFirst().Has("currency", "IDR")
	a.Post("/v1/accounts", "K", "{}").Fails(400, "INVALID_REQUEST")
}

func TestBadHeadersAreRefused(t *testing.T) {
	w := NewWorld(t)
	a := w.Start()
	for _, c := range []struct {
		name   string
		values []string
		status int
		code   string
	}{
		{"Idempotency-Key", []string{"   "}, 400, "IDEMPOTENCY_KEY_MISSING"},
		{"Idempotency-Key", []string{`""`}, 400, "IDEMPOTENCY_KEY_MISSING"},
		{"Idempotency-Key", []string{strings.Repeat("k", 256)}, 400, "IDEMPOTENCY_KEY_INVALID"},
		{"Idempotency-Key", []string{strings.Repeat("k", 10_000)}, 400, "IDEMPOTENCY_KEY_INVALID"},
		{"Idempotency-Key", []string{"a\tb"}, 400, "IDEMPOTENCY_KEY_INVALID"},
		{"Idempotency-Key", []string{`"unclosed`}, 400, "IDEMPOTENCY_KEY_INVALID"},
		{"Idempotency-Key", []string{"K", "K"}, 400, "IDEMPOTENCY_KEY_INVALID"},
		{"Content-Encoding", []string{"gzip"}, 415, "UNSUPPORTED_MEDIA_TYPE"},
		{"Content-Type", []string{"application/x-www-form-urlencoded"}, 415, "UNSUPPORTED_MEDIA_TYPE"},
		{"Content-Type", []string{"application/json; charset=latin1"}, 415, "UNSUPPORTED_MEDIA_TYPE"},
		{"Authorization", []string{"Basic " + a.APIKey}, 401, "UNAUTHENTICATED"},
		{"Authorization", []string{"Bearer " + a.APIKey + "x"}, 401, "UNAUTHENTICATED"},
	} {
		req := a.Request("POST", "/v1/accounts", "K", `{"name":"A","currency":"IDR"}`)
		req.Header[c.name] = c.values
		a.Send(req).Fails(c.status, c.code)
	}
	Equal(t, "keys", w.Count("idempotency.keys"), 0)
	a.Post("/v1/accounts", strings.Repeat("k", 255), `{"name":"A","currency":"IDR"}`).Is(201)
	a.Send(a.Request("GET", "/v1/accounts", "é", "")).Is(200)
}

func TestMalformedJSONIsRefusedWithItsCause(t *testing.T) {
	w := NewWorld(t)
	a := w.Start()
	for body, cause := range map[string]string{
		`[]`:                               "must be an object",
		`{"name":"A"} {"name":"B"}`:        "more follows",
		`{"name":"A","name":"B"}`:          "duplicate",
		`{"name":"A","n\u0061me":"B"}`:     "duplicate",
		`{"name":"\ud800"}`:                "surrogate",
		"{\"name\":\"\xff\"}":              "UTF-8",
		`{"name":"A",}`:                    "invalid character",
		strings.Repeat("[", 1_000_000):     "deeper than 32",
		strings.Repeat(`{"a":`, 33) + "1}": "deeper than 32",
	} {
		if detail := a.Post("/v1/accounts", "K", body).Fails(400, "INVALID_JSON").Field("detail"); !strings.Contains(detail, cause) {
			t.Errorf("%.40q: the detail %q does not say %q", body, detail, cause)
		}
	}
	Equal(t, "keys", w.Count("idempotency.keys"), 0)
}

func TestEveryBadFieldIsNamedWithItsCause(t *testing.T) {
	w := NewWorld(t)
	a := w.Start()
	from, to := a.Funded(1000), a.Account()
	keys := w.Count("idempotency.keys")
	transfer := func(amount string, more ...string) string {
		return Object(append(more, fmt.Sprintf(`"from_account_id":%q,"to_account_id":%q,"currency":"IDR","amount":%s`, from, to, amount))...)
	}
	order := func(items ...string) string { return `{"currency":"IDR","items":[` + strings.Join(items, ",") + `]}` }
	var pairs []string
	for i := range 51 {
		pairs = append(pairs, fmt.Sprintf(`"k%d":"v"`, i))
	}

	for _, c := range []struct{ path, body, fields, cause string }{
		{"transfers", `{}`, "from_account_id to_account_id currency amount", "required"},
		{"transfers", transfer(`"125.000"`), "amount", "3 fraction digits"},
		{"transfers", transfer(`125.000`), "amount", "3 fraction digits"},
		{"transfers", transfer(`"125,000"`), "amount", "separator"},
		{"transfers", transfer(`"Rp125.000"`), "amount", "symbol"},
		{"transfers", transfer(`0`), "amount", "more than zero"},
		{"transfers", transfer(`-5`), "amount", "more than zero"},
		{"transfers", transfer(`10000000000000.01`), "amount", "at most"},
		{"transfers", transfer(`true`), "amount", "number or a string"},
		{"transfers", transfer(`1`, `"Amount":2`), "Amount", "not a known field; the known ones are from_account_id, to_account_id, currency, amount, reference, metadata"},
		{"transfers", transfer(`1`, `"reference":" "`), "reference", "blank"},
		{"transfers", transfer(`1`, `"reference":"a\u0000"`), "reference", "U+0000"},
		{"transfers", transfer(`1`, `"metadata":["a"]`), "metadata", "object"},
		{"transfers", transfer(`1`, `"metadata":{"a":1}`), "metadata.a", "string"},
		{"transfers", transfer(`1`, `"metadata":{"a":"\u0000"}`), "metadata.a", "U+0000"},
		{"transfers", transfer(`1`, `"metadata":{"a":"`+strings.Repeat("é", 501)+`"}`), "metadata.a", "500 characters"},
		{"transfers", transfer(`1`, `"metadata":`+Object(pairs...)), "metadata", "50 pairs"},
		{"transfers", TransferBody(from, from, 1), "to_account_id", "must differ"},
		{"accounts", `{"name":7,"currency":"RUPIAH","allow_negative":"yes"}`, "name currency allow_negative", "a string"},
		{"orders", order(), "items", "1 to 1000"},
		{"orders", order(slices.Repeat([]string{`{"sku":"A","quantity":1,"unit_price":1}`}, 1001)...), "items", "1 to 1000"},
		{"orders", order(`{"sku":"A","quantity":1.5,"unit_price":1,"x":1}`, `7`), "items[0].quantity items[0].x items[1]", "whole number"},
		{"orders", order(`{"sku":"A","quantity":"2","unit_price":1}`, `{"sku":"A","quantity":"1.000","unit_price":1}`), "items[1].quantity", "whole number"},
		{"orders", order(`{"sku":"A","quantity":1000000000,"unit_price":10000000000000}`), "items", "must total at most"},
	} {
		r := a.Post("/v1/"+c.path, "K", c.body).Fails(400, "INVALID_REQUEST")
		Equal(t, "fields", strings.Join(r.Column("errors", "field"), " "), c.fields)
		if message := r.Field("errors.0.message"); !strings.Contains(message, c.cause) {
			t.Errorf("%s: %q does not say %q", c.fields, message, c.cause)
		}
	}
	Equal(t, "keys", w.Count("idempotency.keys"), keys)
	a.HasBalance(from, 1000)
}

func TestTextComesBackAsItWasSentAndIsNotLogged(t *testing.T) {
	a := NewWorld(t).Start()
	const text = `<b>Café</b> '); DROP TABLE x; -- {a,"b"} \ 🎉 `
	more := fmt.Sprintf(`"reference":%q,"metadata":{"note":%[1]q,"Note":""}`, text)
	for _, made := range []Response{
		a.Post("/v1/accounts", "private-key", Object(more, fmt.Sprintf(`"name":%q,"currency":"IDR"`, text))),
		a.Transfer("private-key", a.Bank(), a.Account(), 1, more),
	} {
		made.Is(201).Has("reference", text).Has("metadata.note", text)
		Equal(t, "read back", a.Get(made.Header.Get("Location")).Body, made.Body)
	}
	a.Stop()
	for _, private := range []string{"Café", "private-key", a.APIKey} {
		if strings.Contains(a.Log(), private) {
			t.Errorf("the log holds %q", private)
		}
	}
}

// rawPost sends the head of a request, lets body write what follows, and returns the answer's status.
func rawPost(t *testing.T, a *Instance, framing string, body func(io.Writer)) int {
	conn, err := net.Dial("tcp", strings.TrimPrefix(a.URL, "http://"))
	Must(t, err)
	defer conn.Close()
	fmt.Fprintf(conn, "POST /v1/accounts HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer %s\r\nIdempotency-Key: K\r\n%s\r\n\r\n", a.APIKey, framing)
	go body(conn)
	res, err := http.ReadResponse(bufio.NewReader(conn), nil)
	Must(t, err)
	defer res.Body.Close()
	return res.StatusCode
}

func TestHugeBodyIsRefusedUnread(t *testing.T) {
	a := NewWorld(t).Start()
	Equal(t, "status before any byte is sent", rawPost(t, a, "Content-Length: 100000000", func(io.Writer) {}), 413)

	// The body never ends, so an answer shows that the server stopped reading it.
	Equal(t, "status when chunked", rawPost(t, a, "Transfer-Encoding: chunked", func(w io.Writer) {
		for range 32 {
			fmt.Fprintf(w, "10000\r\n%s\r\n", strings.Repeat(" ", 0x10000))
		}
	}), 413)
}

func TestStalledUploadIsRefusedAndHoldsNoConnection(t *testing.T) {
	w := NewWorld(t)
	a := w.Start(func(s *server.Settings) { s.PoolSize = 1 })
	sent := make(chan struct{})
	status := Later(func() int {
		return rawPost(t, a, "Content-Length: 1000", func(w io.Writer) { fmt.Fprint(w, `{"name":`); close(sent) })
	})
	<-sent
	a.Post("/v1/accounts", "K", `{"name":"A","currency":"IDR"}`).Is(201).IsFirst()
	Equal(t, "status", status(), 408)
}

func TestEveryRouteRefusesAQueryParameterThatItDoesNotTake(t *testing.T) {
	w := NewWorld(t)
	a := w.Start()
	from, to := a.Bank(), a.Account()
	a.Post("/v1/transfers?dry_run=true", "K", TransferBody(from, to, 5)).Fails(400, "INVALID_REQUEST").Has("errors.0.field", "dry_run")
	a.HasBalance(to, 0)

	spec, err := openapi3.NewLoader().LoadFromData(api.OpenAPI)
	Must(t, err)
	for path, item := range spec.Paths.Map() {
		for method := range item.Operations() {
			if strings.HasPrefix(path, "/v1/") {
				req := a.Request(method, strings.ReplaceAll(path, "{id}", "x")+"?amount=500", "K", "{}")
				a.Send(req).Fails(400, "INVALID_REQUEST").Has("errors.0.field", "amount")
			}
		}
	}
	a.Get("/v1/idempotency-keys?key=K").Has("data", "[]")
}

func TestEmptyArrayIsNoMetadata(t *testing.T) {
	NewWorld(t).Start().Post("/v1/accounts", "K", `{"name":"A","currency":"IDR","metadata":[ ]}`).Is(201).Has("metadata", "{}")
}

func TestUnknownPathIs404AndAWrongMethodIs405(t *testing.T) {
	a := NewWorld(t).Start()
	order := a.Order(1)
	for _, path := range []string{"/v1/payments/pay_x/nonsense", "/v1/orders/" + order + "/a/b", "/v1/accounts/acct_x/entries/1", "/v1/nonsense"} {
		a.Post(path, "K", "{}").Fails(404, "NOT_FOUND")
		a.Delete(path).Fails(404, "NOT_FOUND")
	}
	a.Post("/v1/orders/"+order, "K", "{}").Fails(405, "METHOD_NOT_ALLOWED")
	a.Post("/v1/accounts/acct_x/entries", "K", "{}").Fails(405, "METHOD_NOT_ALLOWED")
}
