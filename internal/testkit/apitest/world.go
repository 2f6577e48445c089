// Package apitest runs real instances of the service for tests, as the running
// role. Every answer is checked against the OpenAPI file, and every test's books
// are audited when it ends.
package apitest

import (
	"bytes"
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/alecthomas/kong"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sekali/sekali/internal/audit"
	"github.com/sekali/sekali/internal/payment"
	"github.com/sekali/sekali/internal/server"
	"github.com/sekali/sekali/internal/tenant"
	"github.com/sekali/sekali/internal/testkit/pgtest"
	"github.com/sekali/sekali/internal/tools/faultproxy"
)

// AdminToken opens every instance's admin address.
const AdminToken = "known-to-the-tests" //nolint:gosec // it guards nothing

// World is a database with one tenant, "acme".
type World struct {
	*pgtest.DB
	APIKey string
	// Damaged is set by a test that spoils the books on purpose.
	Damaged bool

	t       testing.TB
	skipped atomic.Int64 // the time that Age and Pass have let go by
}

// NewWorld returns a world with no instance running.
func NewWorld(t *testing.T) *World {
	t.Helper()
	t.Parallel()
	return WorldOn(t, pgtest.New(t))
}

// WorldOn is NewWorld on a database that the test has prepared.
func WorldOn(t testing.TB, db *pgtest.DB) *World {
	t.Helper()
	w := &World{DB: db, t: t}
	w.APIKey = w.Tenant("acme")
	t.Cleanup(func() {
		if !w.Damaged {
			w.Audit()
		}
	})
	return w
}

// Audit fails the test if the books are wrong.
func (w *World) Audit() {
	w.t.Helper()
	if findings, err := audit.Books(context.Background(), w.PoolAs("read"), audit.Scope{}); err != nil || len(findings) > 0 {
		w.t.Errorf("audit: %v %v", err, findings)
	}
}

// Tenant makes a tenant, and returns its API key.
func (w *World) Tenant(name string) string {
	w.t.Helper()
	key, err := tenant.Create(context.Background(), w.PoolAs("migrate"), name)
	pgtest.Must(w.t, err)
	return key
}

// Instance is a running service with a pool of its own, and a client of it.
type Instance struct {
	Client
	Pool     *pgxpool.Pool
	Payments *payment.Service
	AdminURL string
	// Stop drains it, as SIGTERM does.
	Stop func()

	log *lockedBuffer
}

// Option changes the default settings.
type Option func(*server.Settings)

// NoWait is the option that answers 409 or 202 at once, where a request would wait for its outcome.
func NoWait(settings *server.Settings) { settings.Wait = 0 }

// Start runs an instance until the test ends.
func (w *World) Start(options ...Option) *Instance {
	w.t.Helper()
	return w.StartOn("", options...)
}

// StartBehindProxy runs an instance whose database connections can be broken.
func (w *World) StartBehindProxy(options ...Option) (*Instance, *faultproxy.Proxy) {
	w.t.Helper()
	proxy, url, err := faultproxy.Before(w.Role("run"))
	pgtest.Must(w.t, err)
	w.t.Cleanup(proxy.Close)
	// With no prepared statements, each statement's text crosses the proxy for traps to see.
	return w.StartOn(url+"&default_query_exec_mode=cache_describe", options...), proxy
}

// StartOn runs an instance that opens and closes its own pool, as serve does, on a URL of the database.
// With no URL it borrows a pool, which is much faster.
func (w *World) StartOn(databaseURL string, options ...Option) *Instance {
	w.t.Helper()
	var settings server.Settings
	pgtest.Must(w.t, kong.ApplyDefaults(&settings))
	settings.PoolSize, settings.Addr, settings.AdminAddr, settings.AdminToken = 8, "127.0.0.1:0", "127.0.0.1:0", AdminToken
	settings.ReconcileEvery = 10000 * time.Hour // or it would settle what a test means to leave unsettled
	for _, option := range options {
		option(&settings)
	}
	log := &lockedBuffer{}
	ctx, cancel := context.WithCancel(context.Background())
	w.t.Cleanup(cancel)
	s, closeServer := w.newServer(ctx, databaseURL, settings, slog.New(slog.NewJSONHandler(log, nil)))
	s.API.Payments.Now = w.now
	listener, admin, err := settings.Listen(ctx)
	pgtest.Must(w.t, err)

	ended := pgtest.Later(func() error { return s.Run(ctx, listener, admin) })
	i := &Instance{Client: NewClient(w.t, "http://"+listener.Addr().String(), w.APIKey), Pool: s.API.Pool, Payments: s.API.Payments, log: log}
	i.AdminURL = "http://" + admin.Addr().String()
	i.Stop = sync.OnceFunc(func() {
		i.http.CloseIdleConnections()
		cancel()
		if err := ended(); err != nil {
			w.t.Errorf("the service ended with %v", err)
		}
		closeServer()
	})
	w.t.Cleanup(func() {
		if i.Stop(); w.t.Failed() {
			text := i.Log()
			w.t.Log(text[max(0, len(text)-4000):])
		}
	})
	return i
}

func (w *World) newServer(ctx context.Context, databaseURL string, settings server.Settings, log *slog.Logger) (_ *server.Server, closeServer func()) {
	w.t.Helper()
	if databaseURL == "" {
		s, err := server.NewOnPool(ctx, w.Borrow(settings.PoolSize), settings, log)
		pgtest.Must(w.t, err)
		return s, func() {}
	}
	s, err := server.New(ctx, databaseURL, settings, log)
	pgtest.Must(w.t, err)
	return s, s.Close
}

// Log returns all that the instance has logged.
func (i *Instance) Log() string {
	i.log.mu.Lock()
	defer i.log.mu.Unlock()
	return i.log.buffer.String()
}

type lockedBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(p)
}
