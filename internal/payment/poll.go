package payment

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/provider"
)

const (
	pollEvery = 500 * time.Millisecond
	maxPolls  = 64 // at once
)

// pollPending asks the provider about pending intents, since a notification may never come.
func (s *Service) pollPending(ctx context.Context) {
	for pause := pollEvery; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
		polled, err := s.pollDue(ctx)
		if pause = pollEvery; err == nil && polled == maxPolls {
			pause = 0
		}
		if err != nil && ctx.Err() == nil {
			s.Log.ErrorContext(ctx, "poll pending payments", "error", err)
		}
	}
}

func (s *Service) pollDue(ctx context.Context) (polled int, err error) {
	listing, cancel := context.WithTimeout(ctx, s.Timeout)
	defer cancel()
	due, err := paydb.New(s.Pool).ListIntentsToPoll(listing, maxPolls)
	if err != nil {
		return 0, err
	}
	var polls errgroup.Group
	for _, row := range due {
		polls.Go(func() error { return s.poll(context.WithoutCancel(ctx), Ref{row.Source, row.TenantID, row.ID}) })
	}
	return len(due), polls.Wait()
}

// poll looks one intent up or, past its deadline, cancels it. Both are safe to repeat, so it needs no
// fence: moving check_at on only spares other instances the same call.
func (s *Service) poll(ctx context.Context, ref Ref) error {
	var ask func(context.Context, provider.Request) provider.Result
	var req provider.Request
	err := s.change(ctx, ref, func(ctx context.Context, in *intent) error {
		if in.status != paydb.StatusPending || in.checkAt.After(in.now) {
			return nil
		}
		switch req = in.request; {
		case !s.serves(in.provider):
		case in.overdue():
			ask = s.Provider.Cancel
		default:
			ask = s.Provider.Find
		}
		next := in.state
		next.checkAt = in.nextCheck(*in.deadline)
		if in.now.Sub(*in.deadline) > s.ReviewAfter && in.checkAt.After(*in.deadline) { // cancelling has been tried
			next, ask = state{status: paydb.StatusNeedsReview, reason: reasonUnknown, message: "It is past its deadline, and could not be cancelled."}, nil
		}
		return in.move(ctx, next)
	})
	if err != nil || ask == nil {
		return err
	}

	calling, cancel := context.WithTimeout(ctx, s.Timeout)
	defer cancel()
	result := clean(ask(calling, req), req)
	return s.change(ctx, ref, func(ctx context.Context, in *intent) error { return in.settle(ctx, result) })
}
