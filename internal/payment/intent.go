package payment

import (
	"cmp"
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/provider"
)

// Ref names a payment, a refund or a payout.
type Ref struct {
	Source paydb.Source
	Tenant string
	ID     uuid.UUID
}

// String returns its id in the API.
func (r Ref) String() string { return id.KindOf(r.Source).Format(r.ID) }

// kind is the row of a payment, a refund or a payout, with all that differs between them.
type kind interface {
	// describe returns what all kinds have in common.
	describe() description
	// answer answers the request that made it.
	answer() (idempotency.Answer, error)
	// set changes the row in memory, as settle_intents does in the database.
	set(state)
	schedule(ctx context.Context, q *paydb.Queries, checkAt *time.Time) error
	renumber(ctx context.Context, q *paydb.Queries, n number) error
}

type description struct {
	Ref
	state
	provider        string
	request         provider.Request
	accountID       uuid.UUID // for a refund, its payment's
	cancelRequested bool
}

// state is the part of an intent that changes.
type state struct {
	status            paydb.Status
	reason, message   string
	providerID        string
	nextAction        map[string]string
	checkAt, deadline *time.Time
	succeededAt       *time.Time
}

func (s state) final() bool {
	return s.status == paydb.StatusSucceeded || s.status == paydb.StatusFailed
}

// intent is a payment, a refund or a payout that a transaction has locked.
type intent struct {
	description
	kind kind
	now  time.Time // on the database's clock

	tx *idempotency.Tx
	// q is pipelined: a statement that returns nothing is sent with the next one.
	q *paydb.Queries
	// together, if it is set, collects its transitions with other intents', to be written in one statement.
	together *settlements
}

func newIntent(tx *idempotency.Tx, row kind, now time.Time) *intent {
	return &intent{description: row.describe(), kind: row, now: now, tx: tx, q: paydb.New(tx.Pipeline())}
}

// age goes by the time in the intent's id if the database's clock was ahead when it was made.
func (in *intent) age() time.Duration {
	if in.request.CreatedAt.After(in.now) {
		return in.now.Sub(id.TimeOf(in.ID))
	}
	return in.now.Sub(in.request.CreatedAt)
}

func (in *intent) overdue() bool { return in.deadline != nil && !in.deadline.After(in.now) }

// lock locks an intent. Locks are taken in this order: the key, the payment or payout, its order, the accounts.
// A new intent locks its provider reference after its key.
func (s *Service) lock(ctx context.Context, tx *idempotency.Tx, ref Ref) (*intent, error) {
	rows, now, err := lockRows(ctx, tx, []Ref{ref})
	if err != nil || rows[ref] == nil {
		return nil, cmp.Or(err, pgx.ErrNoRows)
	}
	return newIntent(tx, rows[ref], now), nil
}

// lockRows locks some intents of one kind. It returns the rows of those that exist, and the database's time.
func lockRows(ctx context.Context, tx *idempotency.Tx, refs []Ref) (locked map[Ref]kind, now time.Time, err error) {
	if len(refs) == 0 {
		return nil, now, nil
	}
	rows, now, err := kinds[refs[0].Source].lock(ctx, paydb.New(tx), listIDs(refs))
	locked = make(map[Ref]kind, len(rows))
	for _, row := range rows {
		locked[row.describe().Ref] = row
	}
	return locked, now, err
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
	account, err := s.lookups().GetAccountOfIntent(reading, paydb.GetAccountOfIntentParams{TenantID: ref.Tenant, ID: ref.ID})
	if err != nil {
		return err
	}
	return s.changeRow(ctx, ref, id.Account.Format(account), fn)
}

func (s *Service) changeRow(ctx context.Context, ref Ref, row string, fn func(context.Context, *intent) error) error {
	return s.externals[ref.Source].SettleRow(ctx, ref.Tenant, ref.String(), row, func(ctx context.Context, tx *idempotency.Tx) error {
		in, err := s.lock(ctx, tx, ref)
		if err != nil {
			return err
		}
		return fn(ctx, in)
	})
}
