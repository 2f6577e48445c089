// Package service puts one instance together: the API and its background work.
package service

import (
	"cmp"
	"context"
	"log/slog"
	"net"
	"sync"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/internal/api"
	"github.com/sekali/sekali/internal/database"
	"github.com/sekali/sekali/internal/payment"
	"github.com/sekali/sekali/internal/provider"
)

// Service is one instance. Any number may share a database.
type Service struct {
	// API is what Run will serve.
	API api.Config

	settings Settings
	workers  []func(context.Context)
}

// New connects to the database, and refuses a schema that this release cannot run on.
func New(ctx context.Context, databaseURL string, settings Settings, log *slog.Logger) (*Service, error) {
	if err := settings.validate(); err != nil {
		return nil, err
	}
	adapter, err := settings.NewProvider()
	if err != nil {
		return nil, err
	}
	pool, err := database.Open(ctx, databaseURL, settings.PoolSize)
	if err != nil {
		return nil, err
	}
	s := &Service{API: api.Config{Pool: pool, Log: log}, settings: settings}
	if err = database.Check(ctx, pool); err == nil {
		err = s.wire(pool, adapter, log)
	}
	if err != nil {
		pool.Close()
		return nil, err
	}
	return s, nil
}

func (s *Service) wire(pool *pgxpool.Pool, adapter provider.Provider, log *slog.Logger) error {
	engine, err := idempotency.New(pool, idempotency.Config{
		Retention: s.settings.Retention, Wait: cmp.Or(s.settings.Wait, idempotency.NoWait), Logger: log,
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
		Pool: pool, Engine: intents, Provider: adapter, Answer: api.AnswerIntent, Log: log,
		Timeout: s.settings.ProviderTimeout, Lease: s.settings.Lease, PendingTimeout: s.settings.PendingTimeout, ReviewAfter: s.settings.ReviewAfter,
	})
	if err != nil {
		return err
	}
	s.API.Engine, s.API.Transfers, s.API.Payments = engine, api.GroupTransfers(transfers), payments
	s.workers = append(s.workers, engine.Sweep, payments.Run)
	return nil
}

// ListenAndRun is Run on the address in the settings.
func (s *Service) ListenAndRun(ctx context.Context) error {
	listener, err := Listen(ctx, s.settings.Addr)
	if err != nil {
		return err
	}
	return s.Run(ctx, listener)
}

// Run serves the API on listener until ctx ends, and then lets the requests and
// the background work that are under way finish.
func (s *Service) Run(ctx context.Context, listener net.Listener) error {
	handler, err := api.New(s.API)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	var workers sync.WaitGroup
	for _, work := range s.workers {
		workers.Go(func() { work(ctx) })
	}
	defer workers.Wait()
	defer stop()

	s.API.Log.InfoContext(ctx, "listening", "addr", listener.Addr().String())
	return Serve(ctx, listener, handler, s.settings.Wait+s.settings.ProviderTimeout)
}

// Close closes the database connections.
func (s *Service) Close() { s.API.Pool.Close() }
