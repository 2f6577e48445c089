package payment

import (
	"context"
	"sync"
	"time"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/pace"
	"github.com/sekali/sekali/internal/provider"
	"github.com/sekali/sekali/internal/wire"
)

const (
	pollEvery = 500 * time.Millisecond
	// maxPolls bounds the polls under way. It is large because a look-up that hangs keeps its place
	// for the whole timeout, and costs no connection.
	maxPolls = 2048
	// maxPollStarts bounds the transactions that start polls, so that a backlog leaves room for requests.
	maxPollStarts = 4
	// maxPollWait is the longest time between the polls of an intent that is not final.
	maxPollWait = 10 * time.Minute
	// relistAfter is how long one list of due polls is worked on. A tenant whose poll has become due since is in the next.
	relistAfter = 2 * time.Second
	// verifyFor is how long Sekali tries to look up an intent that failed without a decline from the provider.
	verifyFor = 7 * 24 * time.Hour
)

// pollPending asks the provider of a kind of intent about all that is pending there, since a notification may
// never come. Each poll runs by itself, so one that hangs delays no other.
func (s *Service) pollPending(ctx context.Context, source paydb.Source) {
	var (
		polls    sync.WaitGroup
		running  sync.Map // of Ref
		room     = make(chan struct{}, concurrency(s.providerOf(source), maxPolls))
		starting = make(chan struct{}, maxPollStarts)
	)
	defer polls.Wait()
	for pause := pollEvery; pace.Sleep(ctx, pause); {
		due := s.listDue(ctx, source)
		listedAt := time.Now()
		pause = pollEvery
		for _, row := range due {
			if time.Since(listedAt) > relistAfter {
				pause = 0
				break
			}
			ref := Ref{row.Source, row.TenantID, row.ID}
			if _, started := running.LoadOrStore(ref, true); started {
				continue
			}
			room <- struct{}{}
			starting <- struct{}{}
			polls.Go(func() {
				defer func() { running.Delete(ref); <-room }()
				ask, req, err := s.startPoll(ctx, ref)
				<-starting
				if err == nil && ask != nil {
					err = s.finishPoll(ctx, ref, ask, req)
				}
				if err != nil && ctx.Err() == nil {
					s.Log.ErrorContext(ctx, "poll the provider", "id", ref.String(), "error", err)
				}
			})
		}
	}
}

func (s *Service) listDue(ctx context.Context, source paydb.Source) []paydb.ListIntentsToPollRow {
	listing, cancel := context.WithTimeout(ctx, s.Timeout)
	defer cancel()
	due, err := s.lookups().ListIntentsToPoll(listing, paydb.ListIntentsToPollParams{Payouts: source == paydb.SourcePayout, MaxRows: maxPolls})
	if err != nil && ctx.Err() == nil {
		s.Log.ErrorContext(ctx, "list the intents to poll", "error", err)
	}
	return due
}

// providerCall is a call to the provider that moves no money, and so is safe to repeat.
type providerCall func(context.Context, provider.Request) provider.Result

// startPoll returns the call to make for an intent, if it is still due, and schedules the next one.
// A poll needs no lease: moving check_at on only spares other instances the same call.
func (s *Service) startPoll(ctx context.Context, ref Ref) (ask providerCall, req provider.Request, err error) {
	if ctx.Err() != nil {
		return nil, req, ctx.Err()
	}
	err = s.change(ctx, ref, func(ctx context.Context, in *intent) (err error) {
		switch ask = nil; {
		case in.checkAt == nil || in.checkAt.After(in.now):
			return nil
		case in.final() && in.age() > verifyFor:
			return in.kind.schedule(ctx, in.q, nil)
		case in.status == paydb.StatusPending && in.now.Sub(*in.deadline) > s.ReviewAfter && in.checkAt.After(*in.deadline): // cancelling has been tried
			return in.transition(ctx, state{
				status: paydb.StatusNeedsReview, reason: wire.ReasonUnknown, message: "It is past its deadline, and could not be cancelled.",
				checkAt: in.nextCheck(nil), // a bank may yet confirm it
			})
		case !s.serves(in.Source, in.provider):
		case in.final():
			ask = s.lookUpAndCancel
		case in.overdue():
			ask = s.providerOf(in.Source).Cancel
		default:
			ask = s.lookUp
		}
		if req, err = in.lookUpRequest(ctx); err != nil {
			return err
		}
		return in.kind.schedule(ctx, in.q, in.nextCheck(in.deadline))
	})
	return ask, req, err
}

// finishPoll makes a poll's call, and records the result. If the database is busy or unreachable it
// keeps the result and tries again, because the next poll may come ten minutes later.
func (s *Service) finishPoll(ctx context.Context, ref Ref, ask providerCall, req provider.Request) error {
	result := s.call(ctx, ask, req)
	if result.Outcome == provider.Unknown {
		return nil
	}
	for {
		err := s.changeInTurn(context.WithoutCancel(ctx), ref, func(ctx context.Context, in *intent) error {
			if err := s.settle(ctx, in, req.Reference, result); err != nil {
				return err
			}
			if in.final() && (result.Outcome != provider.Pending || belongsToAnother(req, result)) {
				return in.kind.schedule(ctx, in.q, nil)
			}
			return nil
		})
		if err == nil || !idempotency.IsUnavailable(err) || !pace.Sleep(ctx, pollEvery) {
			return err
		}
	}
}

// nextCheck polls often while a payer is likely to be at the screen, and then less, and at the deadline.
func (in *intent) nextCheck(deadline *time.Time) *time.Time {
	wait := max(in.age()/2, 2*time.Second)
	if !in.final() {
		wait = min(wait, maxPollWait)
	}
	next := in.now.Add(wait)
	if deadline != nil && deadline.After(in.now) && deadline.Before(next) {
		return deadline
	}
	return &next
}

// lookUpRequest returns the request with which to ask about the intent, outside an attempt.
func (in *intent) lookUpRequest(ctx context.Context) (req provider.Request, err error) {
	if req = in.request; req.ID != "" { // only its own account knows its id
		return req, nil
	}
	sent, err := in.q.GetLastSend(ctx, paydb.GetLastSendParams{TenantID: in.Tenant, IntentID: in.ID})
	if req.Account = provider.Account(sent.ProviderAccount); in.status != paydb.StatusProcessing {
		req.SentBy = sent.SentBy
	}
	return req, err
}

// call makes one call outside an attempt.
func (s *Service) call(ctx context.Context, ask providerCall, req provider.Request) provider.Result {
	ctx, cancel := context.WithTimeout(ctx, s.Timeout)
	defer cancel()
	return clean(provider.WithRetryAfter(ctx, func(ctx context.Context) provider.Result { return ask(ctx, req) }))
}

// lookUp is the look-up of whoever means to settle an intent. Unlike an audit's, it cancels a charge
// that has failed and could still be paid.
func (s *Service) lookUp(ctx context.Context, req provider.Request) provider.Result {
	p := s.providerOf(sourceOf(req.Kind))
	if r := s.listOf(req); r != nil {
		p = listedProvider{p, r}
	}
	return provider.CancelIfNeeded(ctx, p, req, provider.FindInAccount(ctx, p, req))
}

// lookUpAndCancel is for an intent whose client was told no, and whose payer must not be able to pay it.
func (s *Service) lookUpAndCancel(ctx context.Context, req provider.Request) provider.Result {
	found := s.lookUp(ctx, req)
	if found.Outcome != provider.Pending || belongsToAnother(req, found) {
		return found
	}
	req.ID = found.ID
	return s.providerOf(sourceOf(req.Kind)).Cancel(ctx, req)
}
