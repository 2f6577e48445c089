// Package payment charges, refunds and pays out through providers.
//
// A payment, a refund and a payout are all intents, and flow.go follows one from its request
// to its answer. payment.go, refund.go and payout.go hold what differs between them. Whoever
// learns an intent's outcome applies it through settle.go: the request itself, the
// recovery worker, a poll, a notification, a reconciliation or an operator.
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
	"github.com/sekali/sekali/internal/pace"
	"github.com/sekali/sekali/internal/provider"
)

// These errors mean that there is no provider to send a new intent to.
var (
	ErrNoProvider       = errors.New("no payment provider is set: set SEKALI_PROVIDER")
	ErrNoPayoutProvider = errors.New("no payout provider is set: set SEKALI_PAYOUT_PROVIDER")
)

// Config is what the service runs on.
type Config struct {
	Pool *pgxpool.Pool
	// Engine has the retention of payments.
	Engine *idempotency.Engine
	// AcrossTenants lets the intents of different tenants share a transaction.
	AcrossTenants bool
	// Provider charges and refunds, and PayoutProvider pays out. Either may be nil.
	Provider, PayoutProvider provider.Provider
	// Timeout bounds a call to the provider, and Lease an attempt.
	Timeout, Lease time.Duration
	// PendingTimeout is how long a payer has before a pending intent is cancelled.
	PendingTimeout time.Duration
	// ReviewAfter is how long an outcome may stay unknown before a person is asked.
	ReviewAfter time.Duration
	// ReconcileEvery is the time between rounds of reconciliation. Zero leaves it to each provider.
	ReconcileEvery time.Duration
	Log            *slog.Logger
}

// Service makes payments, refunds and payouts, and settles them.
type Service struct {
	Config
	// Now reads the instance's monotonic clock. A test may replace it before the service is used.
	Now func() time.Time

	externals     map[paydb.Source]*idempotency.External
	groups        map[paydb.Source]*idempotency.ExternalGroup[*draft, *reply]
	cancellations *idempotency.External
	reconcilers   []*reconciler
	unanswered    unansweredSends
}

// kinds lists the kinds of intent.
var kinds = map[paydb.Source]struct {
	endpoint string
	// insert writes the rows of a JSON array of drafts, and returns the refusals as JSON.
	insert func(ctx context.Context, q *paydb.Queries, tenant, drafts string) (string, error)
	// lock returns those of the intents that exist, and the database's time.
	lock       func(context.Context, *paydb.Queries, idList) ([]kind, time.Time, error)
	noProvider error
}{
	paydb.SourcePayment: {"POST /v1/payments", insertPayments, lockPayments, ErrNoProvider},
	paydb.SourceRefund:  {"POST /v1/refunds", insertRefunds, lockRefunds, ErrNoProvider},
	paydb.SourcePayout:  {"POST /v1/payouts", insertPayouts, lockPayouts, ErrNoPayoutProvider},
}

// New returns a service. Run does its background work.
func New(config Config) (*Service, error) {
	s := &Service{
		Config: config, externals: map[paydb.Source]*idempotency.External{}, groups: map[paydb.Source]*idempotency.ExternalGroup[*draft, *reply]{},
		Now: time.Now, unanswered: unansweredSends{seenAt: map[attemptID]time.Time{}},
	}
	for source, k := range kinds {
		lock := func(ctx context.Context, tx *idempotency.Tx, tenant, intentID string) (*intent, error) {
			return s.lock(ctx, tx, Ref{source, tenant, id.KindOf(source).Parse(intentID)})
		}
		external, err := idempotency.NewExternal(config.Engine, idempotency.ExternalConfig{
			Endpoint: k.endpoint, Timeout: config.Timeout, Lease: config.Lease, MaxRecovering: concurrency(s.providerOf(source), maxRecovering),
			Prepare: func(ctx context.Context, tx *idempotency.Tx, a idempotency.Attempt) (idempotency.Call, error) {
				in, err := lock(ctx, tx, a.Scope, a.Intent)
				if err != nil {
					return nil, err
				}
				return s.prepare(ctx, in, a.Number)
			},
			Answer: func(ctx context.Context, tx *idempotency.Tx, tenant, intentID string) (idempotency.Answer, error) {
				in, err := lock(ctx, tx, tenant, intentID)
				if err != nil {
					return idempotency.Answer{}, err
				}
				return in.kind.answer()
			},
		})
		if err != nil {
			return nil, err
		}
		s.externals[source], s.groups[source] = external, s.newGroup(external)
	}
	if s.Provider != nil {
		s.reconcilers = append(s.reconcilers, s.newReconciler(s.Provider, s.Provider.Name(), paydb.SourcePayment, paydb.SourceRefund))
	}
	if p := s.PayoutProvider; p != nil { // it may have the name of the other
		s.reconcilers = append(s.reconcilers, s.newReconciler(p, p.Name()+"_payouts", paydb.SourcePayout))
	}
	var err error
	s.cancellations, err = s.newCancellations()
	return s, err
}

// maxRecovering bounds the attempts that each recovery worker has under way.
const maxRecovering = 256

// concurrency returns how many calls a background worker should have under way at a provider, which may be nil.
func concurrency(p provider.Provider, most int) int {
	if p == nil {
		return most
	}
	return p.Limiter().Concurrency(most)
}

// Run finishes the intents that their clients left, polls the pending ones and reconciles, until ctx ends.
func (s *Service) Run(ctx context.Context) {
	var workers sync.WaitGroup
	for _, external := range s.externals {
		workers.Go(func() { external.Recover(ctx) })
	}
	workers.Go(func() { s.cancellations.Recover(ctx) })
	for _, r := range s.reconcilers {
		workers.Go(func() { r.run(ctx) })
	}
	workers.Go(func() { s.watchClock(ctx) })
	// Each provider has its own polls, so that a slow one delays none of the other's.
	workers.Go(func() { s.pollPending(ctx, paydb.SourcePayment) })
	workers.Go(func() { s.pollPending(ctx, paydb.SourcePayout) })
	if loader, ok := s.PayoutProvider.(provider.Loader); ok {
		workers.Go(func() { s.keepLoaded(ctx, loader) })
	}
	workers.Wait()
}

// keepLoaded calls Load every hour, and a minute after it has failed, until ctx ends.
func (s *Service) keepLoaded(ctx context.Context, loader provider.Loader) {
	for pause := time.Duration(0); pace.Sleep(ctx, pause); {
		loading, cancel := context.WithTimeout(ctx, s.Timeout)
		err := loader.Load(loading)
		cancel()
		if pause = time.Hour; err != nil && ctx.Err() == nil {
			pause = time.Minute
			s.Log.WarnContext(ctx, "read the payout provider's channels", "error", err)
		}
	}
}

// providerOf returns the provider in use for a kind of intent, or nil.
func (s *Service) providerOf(source paydb.Source) provider.Provider {
	if source == paydb.SourcePayout {
		return s.PayoutProvider
	}
	return s.Provider
}

// serves reports whether the provider in use is the one that an intent was made for.
func (s *Service) serves(source paydb.Source, name string) bool {
	p := s.providerOf(source)
	return p != nil && p.Name() == name
}

// sendMargin is how long after its deadline a send that left no trace may still arrive.
func (s *Service) sendMargin() time.Duration { return max(s.Lease-s.Timeout, s.Timeout) }

// lookups returns queries that go straight to the pool, so that overload cannot refuse them.
func (s *Service) lookups() *paydb.Queries { return paydb.New(idempotency.Lookups(s.Pool)) }
