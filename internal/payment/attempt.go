package payment

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/event"
	"github.com/sekali/sekali/internal/provider"
)

const (
	// minAttempts are made before an intent is given up, which takes about 7 seconds.
	minAttempts = 4
	// maxBlindSends bounds the unanswered sends that no key protects, since each is a small risk.
	maxBlindSends = 3
)

// prepare decides, under the lease, whether an intent is attempted again or given up.
func (s *Service) prepare(ctx context.Context, q *paydb.Queries, ref Ref, number int32) (idempotency.Call, error) {
	in, err := s.lock(ctx, q, ref)
	if err == nil && number == 1 { // this is the transaction that records it
		err = in.announce(ctx, event.Created)
	}
	if err != nil || in.status != paydb.StatusProcessing {
		return nil, err
	}
	earlier, err := q.CountDoubts(ctx, paydb.CountDoubtsParams{TenantID: ref.Tenant, IntentID: ref.ID, Margin: max(s.Lease-s.Timeout, s.Timeout)})
	switch {
	case err != nil:
		return nil, err
	case number > minAttempts && earlier.Doubts == 0:
		// None of its attempts did anything. One whose rows a failover lost might have, so it is looked up
		// once the provider is back.
		return nil, in.move(ctx, state{status: paydb.StatusFailed, reason: ReasonUnavailable, checkAt: &in.now})
	case number > minAttempts && in.age() > s.ReviewAfter:
		return nil, in.move(ctx, state{status: paydb.StatusNeedsReview, reason: reasonUnknown})
	}

	call := func(ctx context.Context) idempotency.Report {
		result := provider.Result{Outcome: provider.NotDone, Message: "its provider, " + in.provider + ", is not the one in use"}
		if s.serves(in.provider) {
			result = clean(s.send(ctx, in.request, in.age(), earlier))
		}
		record := func(ctx context.Context, tx *idempotency.Tx) error {
			return s.report(ctx, paydb.New(tx), ref, in.request, number, result)
		}
		// What a provider said is true whoever heard it, and the transition is guarded. The lease
		// decides only who may send or give up.
		return idempotency.Report{Settle: record, Late: record}
	}
	return call, q.CreateAttempt(ctx, paydb.CreateAttemptParams{TenantID: ref.Tenant, IntentID: ref.ID, Number: number, Timeout: s.Timeout})
}

// send sends req if that cannot move the money twice. It returns NotDone if it sent nothing.
func (s *Service) send(ctx context.Context, req provider.Request, age time.Duration, earlier paydb.CountDoubtsRow) provider.Result {
	holdBack := func(why string) provider.Result { return provider.Result{Outcome: provider.NotDone, Message: why} }
	lifetime, err := s.Provider.KeyLifetime(ctx)
	if err != nil {
		return holdBack(err.Error())
	}
	// The key is no older than the intent, and has to be remembered until this send arrives.
	keyed := age+s.Lease < lifetime
	if keyed && earlier.Doubts == 0 {
		return s.Provider.Send(ctx, req)
	}

	// With a live key too, since the provider may have stored an error under it, and would replay that.
	looking, cancel := context.WithTimeout(ctx, s.Timeout/2)
	defer cancel()
	found := s.Provider.Find(looking, req)
	switch {
	case found.Makeshift && keyed: // the key replays the reply that was lost
		if replay := s.Provider.Send(ctx, req); replay.Found() {
			return replay
		}
		return found
	case found.Found():
		return found
	case keyed:
	case found.Outcome != provider.NotDone:
		return holdBack("the look-up failed: " + found.Message)
	case earlier.Recent > 0:
		return holdBack("an earlier send may still arrive")
	case earlier.Doubts >= maxBlindSends:
		return holdBack("too many sends went unanswered")
	}
	return s.Provider.Send(ctx, req)
}

func (s *Service) report(ctx context.Context, q *paydb.Queries, ref Ref, req provider.Request, number int32, result provider.Result) error {
	in, err := s.lock(ctx, q, ref)
	if errors.Is(err, pgx.ErrNoRows) { // a failover lost it during the call
		return s.raiseUnknown(ctx, q, ref.Source, req.Reference, result)
	}
	if err != nil {
		return err
	}
	err = q.FinishAttempt(ctx, paydb.FinishAttemptParams{
		TenantID: ref.Tenant, IntentID: ref.ID, Number: number, Outcome: paydb.Outcome(result.Outcome), Message: redact(result.Message, req),
	})
	if err != nil {
		return err
	}
	return in.settle(ctx, result)
}
