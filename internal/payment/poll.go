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
	// verifyFor is how long an intent that failed for want of a provider waits for its one look-up.
	verifyFor = 7 * 24 * time.Hour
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

// question is a call to the provider that is safe to repeat.
type question func(context.Context, provider.Request) provider.Result

// poll looks one intent up or, past its deadline, cancels it. It needs no fence: moving check_at on only
// spares other instances the same call.
func (s *Service) poll(ctx context.Context, ref Ref) error {
	var ask question
	var req provider.Request
	err := s.change(ctx, ref, func(ctx context.Context, in *intent) (err error) {
		if req, err = in.lookUp(ctx); err != nil {
			return err
		}
		ask, err = in.takePoll(ctx)
		return err
	})
	if err != nil || ask == nil {
		return err
	}

	calling, cancel := context.WithTimeout(ctx, s.Timeout)
	defer cancel()
	result := clean(ask(calling, req))
	return s.change(ctx, ref, func(ctx context.Context, in *intent) error {
		if err := in.settle(ctx, result); err != nil {
			return err
		}
		if final(in.status) && result.Outcome != provider.Unknown && result.Outcome != provider.Pending {
			return in.schedule(ctx, nil)
		}
		return nil
	})
}

// takePoll returns what to ask about the intent, if it is due, and schedules the time after that.
func (in *intent) takePoll(ctx context.Context) (ask question, err error) {
	s := in.service
	switch {
	case in.checkAt == nil || in.checkAt.After(in.now):
		return nil, nil
	case final(in.status) && in.age() > verifyFor:
		return nil, in.schedule(ctx, nil)
	case in.status == paydb.StatusPending && in.now.Sub(*in.deadline) > s.ReviewAfter && in.checkAt.After(*in.deadline): // cancelling has been tried
		return nil, in.move(ctx, state{
			status: paydb.StatusNeedsReview, reason: reasonUnknown, message: "It is past its deadline, and could not be cancelled.",
			checkAt: in.nextCheck(nil), // a bank may yet confirm it
		})
	case !s.serves(in.provider):
	case final(in.status):
		ask = s.findAndCancel
	case in.overdue():
		ask = s.Provider.Cancel
	default:
		ask = s.Provider.Find
	}
	return ask, in.schedule(ctx, in.nextCheck(in.deadline))
}

// findAndCancel is for an intent whose client was told no, and whose payer must not be able to pay it.
func (s *Service) findAndCancel(ctx context.Context, req provider.Request) provider.Result {
	found := s.Provider.Find(ctx, req)
	if found.Outcome != provider.Pending {
		return found
	}
	req.ID = found.ID
	return s.Provider.Cancel(ctx, req)
}

func (in *intent) schedule(ctx context.Context, at *time.Time) error {
	params := paydb.SchedulePaymentCheckParams{TenantID: in.Tenant, ID: in.ID, CheckAt: at}
	if in.Source == paydb.SourceRefund {
		return in.q.ScheduleRefundCheck(ctx, paydb.ScheduleRefundCheckParams(params))
	}
	return in.q.SchedulePaymentCheck(ctx, params)
}
