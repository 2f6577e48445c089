package payment

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/provider"
	"github.com/sekali/sekali/internal/refusal"
	"github.com/sekali/sekali/internal/wire"
)

// An intent takes these steps, in the order of this file:
//
//  1. One transaction claims the key, writes the intent (create) and records an attempt (prepare).
//  2. With no connection held, the attempt calls the provider (send).
//  3. One transaction records what the provider said (report), and stores the answer.
//
// While the outcome is unknown, the engine repeats the steps from prepare on.

const (
	// minAttempts are made before an intent is given up, which takes about 7 seconds.
	minAttempts = 4
	// maxUnkeyedSends bounds the unanswered sends that no key protects, since each is a small risk.
	maxUnkeyedSends = 3
)

// draft is a request for a payment or a refund, before it has a row.
type draft interface {
	// digestParts returns what its digest covers.
	digestParts(ctx context.Context, q *paydb.Queries, tenant string) (digestParts, error)
	// insert writes its row and reserves all that it needs, unless the ledger or the provider refuses it.
	insert(ctx context.Context, q *paydb.Queries, identity identity, p provider.Provider) error
}

// run makes one intent for req's key, and returns the answer or the refusal.
func (s *Service) run(ctx context.Context, source paydb.Source, req idempotency.Request, d draft) (idempotency.Result, error) {
	return s.externals[source].Do(ctx, req, func(ctx context.Context, tx *idempotency.Tx) (string, idempotency.Answer, error) {
		ref, err := s.create(ctx, tx, source, req, d)
		if refused, ok := errors.AsType[*refusal.Error](err); ok {
			answer, err := wire.Refusal(refused)
			return "", answer, err
		}
		return ref.String(), idempotency.Answer{}, err
	})
}

// create writes an intent, or refuses it.
func (s *Service) create(ctx context.Context, tx *idempotency.Tx, source paydb.Source, req idempotency.Request, d draft) (Ref, error) {
	if s.Provider == nil {
		return Ref{}, ErrNoProvider
	}
	q := paydb.New(tx)
	parts, err := d.digestParts(ctx, q, req.Scope)
	if err != nil {
		return Ref{}, err
	}
	identity, err := s.identify(ctx, paydb.New(tx.Pipeline()), source, req, parts)
	if err != nil {
		return Ref{}, err
	}
	if err := d.insert(ctx, q, identity, s.Provider); err != nil || identity.lost == nil {
		return identity.Ref, err
	}
	in, err := s.lock(ctx, tx, identity.Ref)
	if err != nil {
		return Ref{}, err
	}
	return in.Ref, in.adopt(ctx, identity.lost)
}

// attempt is all that one call to the provider needs, once its transaction has ended.
type attempt struct {
	description
	number int32
	age    time.Duration
	// unknown counts the earlier attempts that may have moved money.
	unknown paydb.CountUnknownAttemptsRow
}

// prepare decides, under the lease, whether an intent is attempted again or given up.
func (s *Service) prepare(ctx context.Context, in *intent, number int32) (_ idempotency.Call, err error) {
	if in.status != paydb.StatusProcessing {
		return nil, nil
	}
	a := attempt{description: in.description, number: number, age: in.age()}
	if number > 1 {
		a.unknown, err = in.q.CountUnknownAttempts(ctx, paydb.CountUnknownAttemptsParams{TenantID: in.Tenant, IntentID: in.ID, Margin: s.sendMargin()})
	}
	switch {
	case err != nil:
		return nil, err
	case number > minAttempts && a.unknown.Total == 0 && in.providerID == "":
		return nil, in.failUnsent(ctx)
	case number > minAttempts && a.age > s.ReviewAfter:
		return nil, in.transition(ctx, state{status: paydb.StatusNeedsReview, reason: wire.ReasonUnknown})
	}

	call := func(ctx context.Context) idempotency.Report {
		result := clean(s.send(ctx, a))
		// What the provider said is recorded even if the lease has ended. The lease decides only who may
		// send, give up or choose another reference.
		return idempotency.Report{
			Settle: func(ctx context.Context, tx *idempotency.Tx) error { return s.report(ctx, tx, a, result, true) },
			Late:   func(ctx context.Context, tx *idempotency.Tx) error { return s.report(ctx, tx, a, result, false) },
			Row:    id.Account.Format(a.accountID),
		}
	}
	return call, in.q.CreateAttempt(ctx, paydb.CreateAttemptParams{TenantID: in.Tenant, IntentID: in.ID, Number: number, Timeout: s.Timeout})
}

// send sends the request if that cannot move the money twice. It returns NotDone if it sent nothing.
func (s *Service) send(ctx context.Context, a attempt) provider.Result {
	notSent := func(why string) provider.Result { return provider.Result{Outcome: provider.NotDone, Message: why} }
	if !s.serves(a.provider) {
		return notSent("its provider, " + a.provider + ", is not the one in use")
	}
	if a.providerID != "" { // it has adopted a record that the provider has already
		return s.lookUp(ctx, a.request)
	}
	lifetime, err := s.Provider.KeyLifetime(ctx)
	if err != nil {
		return notSent(err.Error())
	}
	// The key is no older than the intent, and has to be remembered until this send arrives.
	keyed := a.age+s.Lease < lifetime
	if keyed && a.unknown.Total == 0 {
		return s.Provider.Send(ctx, a.request)
	}

	// Look first even with a live key, since the provider may have stored an error under it, and would replay that.
	looking, cancel := context.WithTimeout(ctx, s.Timeout/2)
	defer cancel()
	found := s.lookUp(looking, a.request)
	switch {
	case found.IsFallbackAction && keyed: // the key replays the reply that was lost
		if replay := s.Provider.Send(ctx, a.request); replay.Found() {
			return replay
		}
		return found
	case found.Found():
		return found
	case keyed:
	case found.Outcome != provider.NotDone:
		return notSent("the look-up failed: " + found.Message)
	case a.unknown.InTransit > 0:
		return notSent("an earlier send may still arrive")
	case a.unknown.Total >= maxUnkeyedSends:
		return notSent("too many sends went unanswered")
	}
	return s.Provider.Send(ctx, a.request)
}

// report records the result of an attempt.
func (s *Service) report(ctx context.Context, tx *idempotency.Tx, a attempt, result provider.Result, leased bool) error {
	in, err := s.lock(ctx, tx, a.Ref)
	if errors.Is(err, pgx.ErrNoRows) {
		return s.reportLost(ctx, tx, a, result)
	}
	if err != nil {
		return err
	}
	finished := paydb.FinishAttemptParams{
		TenantID: in.Tenant, IntentID: in.ID, Number: a.number, Outcome: paydb.Outcome(result.Outcome), Message: redact(result.Message, a.request),
	}
	taken := belongsToAnother(a.request, result)
	if taken {
		finished.Outcome, finished.Message = paydb.OutcomeNotDone, "the provider has another request under this reference"
	}
	if err := in.q.FinishAttempt(ctx, finished); err != nil {
		return err
	}
	if err := s.settle(ctx, in, a.request.Reference, result); err != nil {
		return err
	}
	// A send of ours that is still on its way could yet move money under the old reference.
	if taken && leased && a.unknown.InTransit == 0 && in.status == paydb.StatusProcessing {
		return s.renumber(ctx, in)
	}
	return nil
}

// reportLost is report for an intent that a failover lost during the call. Its client may have resent it since.
func (s *Service) reportLost(ctx context.Context, tx *idempotency.Tx, a attempt, result provider.Result) error {
	resent, err := findOrRecordUnknown(ctx, tx, a.provider, a.Source, a.request.Reference, result)
	if err != nil || resent == nil {
		return err
	}
	in, err := s.lock(ctx, tx, *resent)
	if err != nil {
		return err
	}
	return s.settle(ctx, in, a.request.Reference, result)
}
