package apitest

import (
	"context"
	"net/http"
	"net/http/httptest"
	"sync/atomic"

	"github.com/sekali/sekali/internal/dev/sandbox"
	"github.com/sekali/sekali/internal/server"
	"github.com/sekali/sekali/internal/testkit/pgtest"
)

// WebhookSecret is what a test's sandbox signs with.
const WebhookSecret = "known to the tests" //nolint:gosec // it guards nothing

// Sandbox is the stand-in provider, with a way to come between it and its caller.
type Sandbox struct {
	*sandbox.Server
	URL string

	w         *World
	intercept atomic.Pointer[Interceptor]
}

// Interceptor takes a request in the sandbox's place. It may call serve to let the sandbox act on it.
type Interceptor func(w http.ResponseWriter, r *http.Request, serve func(http.ResponseWriter))

// StartSandbox runs a sandbox until the test ends.
func (w *World) StartSandbox(config sandbox.Config) *Sandbox {
	w.t.Helper()
	server, err := sandbox.New(config)
	pgtest.Must(w.t, err)
	s := &Sandbox{Server: server, w: w}
	listening := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		serve := func(w http.ResponseWriter) { server.ServeHTTP(w, r) }
		if intercept := s.intercept.Load(); intercept != nil {
			(*intercept)(w, r, serve)
		} else {
			serve(w)
		}
	}))
	s.URL = listening.URL
	w.t.Cleanup(func() { listening.Close(); server.Close() })
	return s
}

// Use is the option that makes s an instance's provider.
func (s *Sandbox) Use(settings *server.Settings) {
	settings.Provider, settings.ProviderURL, settings.WebhookSecret = "sandbox", s.URL, []string{"an older secret", WebhookSecret}
}

// Intercept gives every request to fn, until Restore.
func (s *Sandbox) Intercept(fn Interceptor) { s.intercept.Store(&fn) }

// Restore ends an interception.
func (s *Sandbox) Restore() { s.intercept.Store(nil) }

// OnSend gives the next charge or refund to fn.
func (s *Sandbox) OnSend(fn Interceptor) {
	var used atomic.Bool
	s.Intercept(func(w http.ResponseWriter, r *http.Request, serve func(http.ResponseWriter)) {
		if r.Method == http.MethodPost && !used.Swap(true) {
			fn(w, r, serve)
		} else {
			serve(w)
		}
	})
}

// HasMoved fails the test unless the sandbox's own books have that many charges and refunds.
func (s *Sandbox) HasMoved(charges, refunds int) {
	s.w.t.Helper()
	pgtest.Equal(s.w.t, "charges at the provider", len(s.Moved("charge")), charges)
	pgtest.Equal(s.w.t, "refunds at the provider", len(s.Moved("refund")), refunds)
}

// Notify sends c a notification of the sandbox's, signed with secret.
func (c Client) Notify(secret, eventID string, op sandbox.Operation) Response {
	c.t.Helper()
	req, err := sandbox.Notification(context.Background(), c.URL+"/webhooks/sandbox", secret, eventID, op)
	pgtest.Must(c.t, err)
	return c.Send(req)
}
