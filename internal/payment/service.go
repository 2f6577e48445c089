// Package payment charges and refunds through a provider, on the engine's
// two-transaction protocol. A payment and a refund are both intents, and whoever
// learns an intent's outcome, be it a request, the recovery worker, a notification
// or an operator, settles it through the same guarded transition.
package payment

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/provider"
)

// ErrNoProvider means that there is no provider to send a new intent to.
var ErrNoProvider = errors.New("no payment provider is set: set SEKALI_PROVIDER")

// Config is what the service runs on.
type Config struct {
	Pool *pgxpool.Pool
	// Engine has the retention of payments.
	Engine *idempotency.Engine
	// Provider may be nil.
	Provider provider.Provider
	// Timeout bounds a call to the provider, and Lease an attempt. A send that left no
	// trace is taken for lost after its lease, and no sooner than twice the timeout.
	Timeout, Lease time.Duration
	// PendingTimeout is how long a payer has before a pending intent is cancelled.
	PendingTimeout time.Duration
	// ReviewAfter is how long an outcome may stay unknown before a person is asked.
	ReviewAfter time.Duration
	// Answer renders a payment or refund for the request that made it.
	Answer func(ctx context.Context, q *paydb.Queries, ref Ref) (idempotency.Answer, error)
	Log    *slog.Logger
}

// Service makes payments and refunds, and sees them through.
type Service struct {
	Config
	externals map[paydb.Source]*idempotency.External
}

// New returns a service. Run does its background work.
func New(config Config) (*Service, error) {
	s := &Service{Config: config, externals: map[paydb.Source]*idempotency.External{}}
	for source, endpoint := range map[paydb.Source]string{paydb.SourcePayment: "POST /v1/payments", paydb.SourceRefund: "POST /v1/refunds"} {
		refOf := func(tenant, intent string) Ref { return Ref{source, tenant, id.KindOf(source).Parse(intent)} }
		external, err := idempotency.NewExternal(config.Engine, idempotency.ExternalConfig{
			Endpoint: endpoint, Timeout: config.Timeout, Lease: config.Lease,
			Prepare: func(ctx context.Context, tx *idempotency.Tx, a idempotency.Attempt) (idempotency.Call, error) {
				return s.prepare(ctx, paydb.New(tx), refOf(a.Scope, a.Intent), a.Number)
			},
			Answer: func(ctx context.Context, tx *idempotency.Tx, tenant, intent string) (idempotency.Answer, error) {
				return config.Answer(ctx, paydb.New(tx), refOf(tenant, intent))
			},
		})
		if err != nil {
			return nil, err
		}
		s.externals[source] = external
	}
	return s, nil
}

// Run finishes the intents that their clients left, and polls the pending ones, until ctx ends.
func (s *Service) Run(ctx context.Context) {
	var workers sync.WaitGroup
	for _, external := range s.externals {
		workers.Go(func() { external.Recover(ctx) })
	}
	workers.Go(func() { s.pollPending(ctx) })
	workers.Wait()
}

// Do runs a keyed request whose recorder calls [Service.RecordPayment] or [Service.RecordRefund].
func (s *Service) Do(ctx context.Context, source paydb.Source, req idempotency.Request, record idempotency.Recorder) (idempotency.Result, error) {
	return s.externals[source].Do(ctx, req, record)
}

// change runs fn on a locked intent, and stores its request's answer if that settles it.
func (s *Service) change(ctx context.Context, ref Ref, fn func(context.Context, *intent) error) error {
	return s.externals[ref.Source].Settle(ctx, ref.Tenant, ref.String(), func(ctx context.Context, tx *idempotency.Tx) error {
		in, err := s.lock(ctx, paydb.New(tx), ref)
		if err != nil {
			return err
		}
		return fn(ctx, in)
	})
}

// serves reports whether the provider in use is the one that an intent was made for.
func (s *Service) serves(name string) bool { return s.Provider != nil && s.Provider.Name() == name }
