// Package server puts one instance together: the API and its background work.
package server

import (
	"cmp"
	"context"
	"log/slog"
	"net"
	"net/http"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"golang.org/x/sync/errgroup"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/ledger"
	"github.com/sekali/sekali/internal/admin"
	"github.com/sekali/sekali/internal/api"
	"github.com/sekali/sekali/internal/database"
	"github.com/sekali/sekali/internal/event"
	"github.com/sekali/sekali/internal/metrics"
	"github.com/sekali/sekali/internal/payment"
	"github.com/sekali/sekali/internal/provider"
	"github.com/sekali/sekali/internal/tracing"
)

// Server is one instance. Any number may share a database.
type Server struct {
	// API is what Run will serve.
	API api.Config

	settings Settings
	admin    http.Handler
	traces   *sdktrace.TracerProvider // nil when they are off
	workers  []func(context.Context)
}

// New connects to the database, and refuses a schema that this release cannot run on.
func New(ctx context.Context, databaseURL string, settings Settings, log *slog.Logger) (*Server, error) {
	if err := settings.validate(); err != nil {
		return nil, err
	}
	s := &Server{API: api.Config{Log: log}, settings: settings, traces: newTraces(ctx, log)}
	var sqlTracer pgx.QueryTracer
	if s.traces != nil {
		s.API.Traces, sqlTracer = s.traces, tracing.SQL{}
	}
	pool, err := database.OpenTraced(ctx, databaseURL, settings.PoolSize, sqlTracer)
	if err != nil {
		s.flushTraces()
		return nil, err
	}
	if err := s.wire(ctx, pool, log); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// NewOnPool is New on a pool that is open already. It sends no traces, and needs no Close.
func NewOnPool(ctx context.Context, pool *pgxpool.Pool, settings Settings, log *slog.Logger) (*Server, error) {
	if err := settings.validate(); err != nil {
		return nil, err
	}
	s := &Server{API: api.Config{Log: log}, settings: settings}
	if err := s.wire(ctx, pool, log); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Server) wire(ctx context.Context, pool *pgxpool.Pool, log *slog.Logger) error {
	s.API.Pool = pool
	adapter, err := s.settings.NewProvider()
	if err != nil {
		return err
	}
	payoutAdapter, err := s.settings.NewPayoutProvider()
	if err != nil {
		return err
	}
	if err := database.Check(ctx, pool); err != nil {
		return err
	}
	if s.API.AcrossTenants, err = database.CanLockAcrossTenants(ctx, pool); err != nil {
		return err
	}
	measured := metrics.New(pool, log)
	s.API.Responded = measured.Responded
	if s.traces != nil {
		measured.Observer.Waited, measured.Observer.GroupContext = tracing.Waited, tracing.GroupContext
	}
	s.admin = admin.New(admin.Config{
		Token: s.settings.AdminToken, Pool: pool, Metrics: measured, Log: log,
		Retention: s.settings.Retention, RetentionTransfers: s.settings.RetentionTransfers, RetentionPayments: s.settings.RetentionPayments,
	})
	engine, err := idempotency.New(pool, idempotency.Config{
		Retention: s.settings.Retention, Wait: cmp.Or(s.settings.Wait, idempotency.NoWait), PlanForLookups: true,
		Observer: measured.Observer, Logger: log,
	})
	if err != nil {
		return err
	}
	transfers, err := engine.WithRetention(s.settings.RetentionTransfers)
	if err != nil {
		return err
	}
	intents, err := engine.WithRetention(s.settings.RetentionPayments)
	if err != nil {
		return err
	}
	payments, err := payment.New(payment.Config{
		Pool: pool, Engine: intents, AcrossTenants: s.API.AcrossTenants, Provider: adapter, PayoutProvider: payoutAdapter, Log: log,
		Timeout: s.settings.ProviderTimeout, Lease: s.settings.Lease, PendingTimeout: s.settings.PendingTimeout, ReviewAfter: s.settings.ReviewAfter,
		ReconcileEvery: s.settings.ReconcileEvery,
	})
	if err != nil {
		return err
	}
	measured.WatchReconciliations(payments.ReconciliationNames())
	s.API.Engine, s.API.LedgerEngine, s.API.Payments = engine, transfers, payments
	s.API.Feeds = event.NewWatcher(pool, log)
	events := &event.Worker{Pool: pool, Engine: engine, Allowed: s.settings.WebhookAllow, Log: log}
	books := ledger.Background{Pool: pool, EventRetention: s.settings.RetentionEvents, Logger: log}
	s.workers = []func(context.Context){engine.Sweep, payments.Run, books.Run, events.Deliver, s.API.Feeds.Run}
	return nil
}

// ListenAndRun is Run on the addresses in the settings, for a process that does nothing else.
func (s *Server) ListenAndRun(ctx context.Context) error {
	paceCollector()
	public, private, err := s.settings.Listen(ctx)
	if err != nil {
		return err
	}
	return s.Run(ctx, public, private)
}

// Run serves the API on public, and the admin address on private unless that is nil,
// until ctx ends. Then it lets the requests and the background work that are under
// way finish.
func (s *Server) Run(ctx context.Context, public, private net.Listener) error {
	group, ctx := errgroup.WithContext(ctx)
	s.API.Stopping = ctx.Done()
	handler, err := api.New(s.API)
	if err != nil {
		return err
	}
	for _, work := range s.workers {
		group.Go(func() error { work(provider.InBackground(ctx)); return nil })
	}
	if private != nil {
		group.Go(func() error { return Serve(ctx, private, s.admin, 0) })
	}
	group.Go(func() error { return Serve(ctx, public, handler, s.settings.Wait+s.settings.ProviderTimeout) })
	s.API.Log.InfoContext(ctx, "listening", "addr", public.Addr().String())
	return group.Wait()
}

// Close closes the database connections, and sends the last traces.
func (s *Server) Close() {
	s.API.Pool.Close()
	s.flushTraces()
}
