package payment

import (
	"context"
	"errors"
	"maps"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/pace"
)

// Instances agree on times by the database's clock, and that clock can step. A step ahead ends every wait early,
// so the wait that prevents a second charge is also measured here. A step back leaves due times in the
// future, so those are brought back.

const (
	checkClockEvery = 5 * time.Second
	// clockTolerance is how far ahead a time may be without a step, since it may be written after a statement has begun.
	clockTolerance = 5 * time.Second
)

// unansweredSends has the time at which this instance first saw each attempt that may have moved money. The
// attempt began before that, whichever instance made it.
type unansweredSends struct {
	mu     sync.Mutex
	seenAt map[attemptID]time.Time
}

type attemptID struct {
	intent uuid.UUID
	number int32
}

// knownFor returns how long ago the attempt was first seen, which is zero the first time.
func (u *unansweredSends) knownFor(a attemptID, now time.Time) time.Duration {
	u.mu.Lock()
	defer u.mu.Unlock()
	if _, seen := u.seenAt[a]; !seen {
		u.seenAt[a] = now
	}
	return now.Sub(u.seenAt[a])
}

func (u *unansweredSends) forgetBefore(t time.Time) {
	u.mu.Lock()
	defer u.mu.Unlock()
	maps.DeleteFunc(u.seenAt, func(_ attemptID, seenAt time.Time) bool { return seenAt.Before(t) })
}

// mayStillArrive reports whether an earlier send of a's intent may be on its way. It is not once its deadline and
// the margin have passed on both the database's clock and this instance's monotonic one.
func (s *Service) mayStillArrive(a attempt) bool {
	if a.unknown.Total == 0 {
		return false
	}
	waited := s.unanswered.knownFor(attemptID{a.ID, a.unknown.Latest}, s.Now())
	return a.unknown.InTransit > 0 || waited < s.Timeout+s.sendMargin()
}

// watchClock brings back the work that was scheduled while the database's clock was ahead, and forgets the
// sends whose intents are no longer attempted, until ctx ends.
func (s *Service) watchClock(ctx context.Context) {
	pace.Every(ctx, checkClockEvery, s.Log, "look for work that is scheduled too far ahead", func() error {
		s.unanswered.forgetBefore(s.Now().Add(-s.Timeout - s.sendMargin() - s.ReviewAfter))
		return errors.Join(s.rewindReconciliations(ctx), s.rewindPolls(ctx))
	})
}

// rewindReconciliations has the last day read again, since nothing records for how long the clock was wrong.
func (s *Service) rewindReconciliations(ctx context.Context) error {
	if len(s.reconcilers) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, s.Timeout)
	defer cancel()
	rewound, err := s.lookups().RewindReconciliations(ctx, paydb.RewindReconciliationsParams{Reread: day, Tolerance: clockTolerance, Lease: s.Lease})
	if rewound > 0 {
		s.Log.WarnContext(ctx, "the database's clock has stepped back, so reconciliation reads the last day again")
	}
	return err
}

// rewindPolls makes each poll due that is further off than it would be if it were scheduled now.
func (s *Service) rewindPolls(ctx context.Context) error {
	listing, cancel := context.WithTimeout(ctx, s.Timeout)
	defer cancel()
	ahead, err := s.lookups().ListPollsTooFarAhead(listing, paydb.ListPollsTooFarAheadParams{LongestWait: maxPollWait + clockTolerance, MaxRows: maxPolls})
	for i := 0; i < len(ahead) && err == nil; i++ {
		err = s.change(ctx, Ref{ahead[i].Source, ahead[i].TenantID, ahead[i].ID}, func(ctx context.Context, in *intent) error {
			if in.checkAt == nil || !in.checkAt.After(*in.nextCheck(nil)) {
				return nil
			}
			return in.kind.schedule(ctx, in.q, &in.now)
		})
	}
	return err
}
