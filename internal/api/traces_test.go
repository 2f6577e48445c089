package api_test

import (
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/sekali/sekali/internal/dev/sandbox"
	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

const callersSpan = "00f067aa0ba902b7"

// collector keeps what is exported to it.
type collector struct {
	mu  sync.Mutex
	raw []byte
}

func startCollector(t *testing.T) *collector {
	c := &collector{}
	listener := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		Equal(t, "the export's path and header", r.URL.Path+" "+r.Header.Get("X-Team"), "/v1/traces payments")
		c.mu.Lock()
		defer c.mu.Unlock()
		c.raw = append(c.raw, body...) // messages that are joined read as one
	}))
	t.Cleanup(listener.Close)
	t.Setenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", listener.URL+"/v1/traces")
	t.Setenv("OTEL_EXPORTER_OTLP_HEADERS", "x-team=payments")
	return c
}

// trace returns a line for each span of a trace, and checks that they descend from the caller's.
func (c *collector) trace(t *testing.T, number int) (lines []string) {
	var data tracepb.TracesData
	Must(t, proto.Unmarshal(c.raw, &data))
	var spans []*tracepb.Span
	for _, batch := range data.GetResourceSpans() {
		spans = append(spans, batch.GetScopeSpans()[0].GetSpans()...)
	}
	spans = slices.DeleteFunc(spans, func(s *tracepb.Span) bool { return hex.EncodeToString(s.GetTraceId()) != fmt.Sprintf("%032x", number) })
	request := slices.IndexFunc(spans, func(s *tracepb.Span) bool { return s.GetKind() == tracepb.Span_SPAN_KIND_SERVER })
	for i, span := range spans {
		line, parent := span.GetName(), callersSpan
		if i != request {
			parent = hex.EncodeToString(spans[request].GetSpanId())
		}
		Equal(t, "the parent of "+line, hex.EncodeToString(span.GetParentSpanId()), parent)
		for _, a := range span.GetAttributes() {
			line += fmt.Sprintf(" %s=%s", a.GetKey(), strings.TrimSuffix(a.GetValue().GetStringValue()+fmt.Sprintf("#%d", a.GetValue().GetIntValue()), "#0"))
		}
		lines = append(lines, line)
	}
	return lines
}

// It is not parallel, because it sets the environment.
func TestTraceHasARequestsWaitsSQLAndProviderCallButNoneOfItsData(t *testing.T) {
	c := startCollector(t)
	w := WorldOn(t, New(t))
	a := w.StartOn(w.Role("run"), w.StartSandbox(sandbox.Config{}).Use)
	bank, shop := a.Bank(), a.Account()
	send := func(number int, flags, path, body string) Response {
		req := a.Request(http.MethodPost, path, fmt.Sprint("private-key-", number), body)
		req.Header.Set("Traceparent", fmt.Sprintf("00-%032x-%s-%s", number, callersSpan, flags))
		return a.Send(req)
	}
	payment := send(1, "01", "/v1/payments", fmt.Sprintf(
		`{"account_id":%q,"amount":987654,"currency":"IDR","payment_method":%q,"reference":"private-reference","metadata":{"a":"private-note"}}`, shop, sandbox.MethodOK)).Is(201)
	send(2, "00", "/v1/transfers", TransferBody(bank, shop, 1)).Is(201)
	a.Get("/v1/accounts/private-path?private-query=1").Is(400)
	a.Send(a.Request("PRIVATE", "/v1/accounts", "", "")).Is(405)
	const burst = 40
	Together(burst, func(i int) Response { return send(10+i, "01", "/v1/transfers", TransferBody(bank, shop, 1)).Is(201) })
	a.Stop()

	has := func(number int, parts ...string) bool {
		return slices.ContainsFunc(c.trace(t, number), func(line string) bool {
			return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(line, part) })
		})
	}
	for _, parts := range [][]string{
		{"POST /v1/payments ", "status_code=#201", "tenant=acme", "request_id=" + payment.Header.Get("X-Request-Id")},
		{"wait for a connection"}, {"CreatePayments", "db.system.name=postgresql"}, {"POST provider", "server.address=127.0.0.1"}, {"COMMIT"},
	} {
		if !has(1, parts...) {
			t.Errorf("no span has %q in\n%s", parts, strings.Join(c.trace(t, 1), "\n"))
		}
	}
	Equal(t, "spans of a request that its caller did not sample", len(c.trace(t, 2)), 0)
	shared := 0
	for number := 10; number < 10+burst; number++ {
		Equal(t, "a transfer's wait and SQL", has(number, "wait for its group") && has(number, "PostTransfers") && has(number, "COMMIT"), true)
		if !slices.ContainsFunc(c.trace(t, number), func(line string) bool { return strings.HasSuffix(line, "group.size=#1") }) {
			shared++
		}
	}
	Equal(t, "some transfers shared a transaction", shared > 1, true)
	for _, secret := range []string{"private", "PRIVATE", a.APIKey, sandbox.MethodOK, "987654", shop, "SELECT"} {
		Equal(t, secret+" was exported", strings.Contains(string(c.raw), secret), false)
	}
}
