package payment

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/event"
	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/ledger"
	"github.com/sekali/sekali/internal/provider"
)

// Ref names a payment or a refund.
type Ref struct {
	Source paydb.Source
	Tenant string
	ID     uuid.UUID
}

// String returns its id in the API.
func (r Ref) String() string { return id.KindOf(r.Source).Format(r.ID) }

// kind is the row of a payment or a refund, with all that differs between the two.
type kind interface {
	// describe returns what all kinds have in common.
	describe() description
	// answer answers the request that made it.
	answer() (idempotency.Answer, error)
	// reserve takes its order, or its share of its payment.
	reserve(ctx context.Context, q *paydb.Queries) error
	// finish uses what reserve took, or gives it back.
	finish(ctx context.Context, q *paydb.Queries, succeeded bool) error
	// save writes a new state. It changes no row if the intent is final.
	save(ctx context.Context, q *paydb.Queries, next state) (rows int64, err error)
	schedule(ctx context.Context, q *paydb.Queries, checkAt *time.Time) error
	renumber(ctx context.Context, q *paydb.Queries, n number) error
}

type description struct {
	Ref
	state
	provider  string
	request   provider.Request
	hold      ledger.Hold
	accountID uuid.UUID  // the side of the hold that is not the clearing account
	parentID  *uuid.UUID // a payment's order, or a refund's payment
	reference *string    // the client's
}

// state is the part of an intent that changes.
type state struct {
	status            paydb.Status
	reason, message   string
	providerID        string
	nextAction        map[string]string
	checkAt, deadline *time.Time
}

func (s state) final() bool {
	return s.status == paydb.StatusSucceeded || s.status == paydb.StatusFailed
}

// intent is a payment or a refund that a transaction has locked.
type intent struct {
	description
	kind kind
	now  time.Time // on the database's clock

	tx *idempotency.Tx
	// q is pipelined: a statement that returns nothing is sent with the next one.
	q *paydb.Queries
}

func (in *intent) age() time.Duration { return in.now.Sub(in.request.CreatedAt) }

func (in *intent) overdue() bool { return in.deadline != nil && !in.deadline.After(in.now) }

func (in *intent) recordEvent(ctx context.Context, happened string) error {
	return event.Record(ctx, in.q, event.Resource{
		Kind: string(in.Source), Tenant: in.Tenant, ID: in.ID, ParentID: in.parentID, Status: string(in.status),
		Amount: in.hold.Amount, Currency: in.hold.Currency, Reference: in.reference,
	}, happened)
}

// lock locks an intent. Locks are taken in this order: the key, the payment, its order, the accounts.
//
// The engine calls back several times in one transaction. Under [withIntentCache], only the first of
// those calls reads the row.
func (s *Service) lock(ctx context.Context, tx *idempotency.Tx, ref Ref) (*intent, error) {
	if in := intentCache(ctx).Load(); in != nil && in.tx == tx && in.Ref == ref {
		return in, nil
	}
	k, now, err := kinds[ref.Source].lock(ctx, paydb.New(tx), ref)
	if err != nil {
		return nil, err
	}
	return newIntent(ctx, tx, k, now), nil
}

func newIntent(ctx context.Context, tx *idempotency.Tx, k kind, now time.Time) *intent {
	in := &intent{description: k.describe(), kind: k, now: now, tx: tx, q: paydb.New(tx.Pipeline())}
	intentCache(ctx).Store(in)
	return in
}

type intentCacheKey struct{}

func withIntentCache(ctx context.Context) context.Context {
	return context.WithValue(ctx, intentCacheKey{}, new(atomic.Pointer[intent]))
}

func intentCache(ctx context.Context) *atomic.Pointer[intent] {
	if cache, ok := ctx.Value(intentCacheKey{}).(*atomic.Pointer[intent]); ok {
		return cache
	}
	return new(atomic.Pointer[intent])
}

// change runs fn on a locked intent outside an attempt, and stores its request's answer if that settles it.
// Overload does not refuse it.
func (s *Service) change(ctx context.Context, ref Ref, fn func(context.Context, *intent) error) error {
	return s.changeRow(ctx, ref, "", fn)
}

// changeInTurn is change for an fn that may move money. It waits in memory for its turn at the intent's
// account, so that settlements to a locked account do not fill the pool.
func (s *Service) changeInTurn(ctx context.Context, ref Ref, fn func(context.Context, *intent) error) error {
	reading, cancel := context.WithTimeout(ctx, s.Timeout)
	defer cancel()
	account, err := paydb.New(idempotency.Lookups(s.Pool)).GetAccountOfIntent(reading, paydb.GetAccountOfIntentParams{TenantID: ref.Tenant, ID: ref.ID})
	if err != nil {
		return err
	}
	return s.changeRow(ctx, ref, id.Account.Format(account), fn)
}

func (s *Service) changeRow(ctx context.Context, ref Ref, row string, fn func(context.Context, *intent) error) error {
	return s.externals[ref.Source].SettleRow(withIntentCache(ctx), ref.Tenant, ref.String(), row, func(ctx context.Context, tx *idempotency.Tx) error {
		in, err := s.lock(ctx, tx, ref)
		if err != nil {
			return err
		}
		return fn(ctx, in)
	})
}
