package idemclient_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sekali/sekali/db/idempotency/idemclient"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

// script is a server that gives its replies in order, and then 201.
type script struct {
	mu      sync.Mutex
	replies []http.HandlerFunc
	seen    []string
}

func (s *script) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	s.mu.Lock()
	next := reply(201, "done")
	if s.seen = append(s.seen, r.Header.Get("Idempotency-Key")+"|"+r.Header.Get("Repeatability-First-Sent")+"|"+string(body)); len(s.seen) <= len(s.replies) {
		next = s.replies[len(s.seen)-1]
	}
	s.mu.Unlock()
	next(w, r)
}

func (s *script) requests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.seen)
}

func reply(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		if len(header) > 0 {
			w.Header().Set(header[0], header[1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func hangUp(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func start(t *testing.T, replies ...http.HandlerFunc) (*script, *http.Client, string) {
	t.Parallel()
	s := &script{replies: replies}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	client, err := idemclient.New(idemclient.Config{MaxAttempts: 3, AttemptTimeout: 2 * time.Second, MinPause: time.Millisecond})
	Must(t, err)
	return s, client, server.URL
}

func post(t *testing.T, client *http.Client, url string) string {
	res, err := client.Post(url, "text/plain", io.MultiReader(strings.NewReader("pay"))) // a body that can be read only once
	Must(t, err)
	defer res.Body.Close()
	body, err := io.ReadAll(res.Body)
	Must(t, err)
	return fmt.Sprint(res.StatusCode, " ", string(body))
}

func TestCallIsRepeatedUnchangedUntilItsAnswerIsFinal(t *testing.T) {
	for name, c := range map[string]struct {
		first http.HandlerFunc
		want  string
	}{
		"no reply":             {hangUp, "201 done"},
		"a reply that is late": {func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }, "201 done"},
		"half of a reply":      {reply(201, "do", "Content-Length", "4"), "201 done"},
		"202":                  {reply(202, ""), "201 done"},
		"408":                  {reply(408, ""), "201 done"},
		"409 in flight":        {reply(409, `{"retryable":true}`), "201 done"},
		"409 with Retry-After": {reply(409, "", "Retry-After", "0"), "201 done"},
		"500":                  {reply(500, ""), "201 done"},
		"503":                  {reply(503, ""), "201 done"},
		"a redirect":           {reply(307, "", "Location", "/moved"), "201 done"},
		"a stored 202":         {reply(202, "queued", "Idempotency-Expires", "tomorrow"), "202 queued"},
		"409 for a reused key": {reply(409, `{"retryable":false}`), `409 {"retryable":false}`},
		"402":                  {reply(402, "declined"), "402 declined"},
	} {
		t.Run(name, func(t *testing.T) {
			s, client, url := start(t, c.first)
			Equal(t, "the answer", post(t, client, url), c.want)
			seen := slices.Compact(s.requests())
			Equal(t, "one request was sent, with a key and a time", len(seen) == 1 && strings.HasSuffix(seen[0], " GMT|pay") && seen[0][0] != '|', true)
			post(t, client, url)
			Equal(t, "the next call has another key", len(slices.Compact(s.requests())), 2)
		})
	}
}

func TestRetryAfterIsWaitedForOnA202(t *testing.T) {
	_, client, url := start(t, reply(202, "", "Retry-After", "1"))
	began := time.Now()
	Equal(t, "the answer", post(t, client, url), "201 done")
	Equal(t, "it waited", time.Since(began) >= time.Second, true)
}

func TestLastAnswerIsReturnedWhenTheAttemptsRunOut(t *testing.T) {
	_, client, url := start(t, reply(503, ""), reply(503, ""), reply(202, "processing"))
	Equal(t, "the answer", post(t, client, url), "202 processing")
}

func TestUnansweredCallCanGoOnUnderItsKey(t *testing.T) {
	s, client, url := start(t, hangUp, hangUp, hangUp)
	_, err := client.Post(url, "text/plain", strings.NewReader("pay")) //nolint:bodyclose // there is no response
	unanswered, ok := errors.AsType[*idemclient.Error](err)
	if !ok {
		t.Fatalf("got %v", err)
	}
	req, err := http.NewRequest(http.MethodPost, url, strings.NewReader("pay"))
	Must(t, err)
	unanswered.Key.Set(req)
	res, err := client.Do(req)
	Must(t, err)
	defer res.Body.Close()
	Equal(t, "attempts, and different requests", fmt.Sprint(res.StatusCode, len(s.requests()), len(slices.Compact(s.requests()))), "201 4 1")
	Equal(t, "the response's key", idemclient.KeyOf(res.Request).Value, unanswered.Key.Value)
}

func TestWrongOptionIsNamed(t *testing.T) {
	for name, config := range map[string]idemclient.Config{"MaxAttempts": {MaxAttempts: -1}, "AttemptTimeout": {AttemptTimeout: 30}, "MaxPause": {MaxPause: 5}} {
		if _, err := idemclient.New(config); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
