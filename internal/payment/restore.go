package payment

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/pace"
	"github.com/sekali/sekali/internal/provider"
	"github.com/sekali/sekali/internal/wire"
)

// maxRestoreLookUps bounds the look-ups at once after a restore, to stay under a provider's rate limit.
const maxRestoreLookUps = 4

// Restored is an intent that was unsettled in a backup, with the status that it has now.
type Restored struct {
	Ref
	Status paydb.Status
}

// SettleRestored applies the providers' lists, looks up every intent that was unsettled in the backup,
// and sends none. No instance may be running. After the backup, the client of a processing intent may
// have been told that it failed and have paid under a new key, so it must never be sent.
// If only a list could not be read, it returns the intents with the error.
func (s *Service) SettleRestored(ctx context.Context) ([]Restored, error) {
	// A send of the stopped instances may still be on its way, or not yet listed, and would be missed.
	stoppedAt, wait := time.Now(), s.sendMargin()
	for _, r := range s.reconcilers {
		if listing := r.list.Listing(); listing.ServesLookUps {
			wait += listing.Delay + time.Second // the second is for the database's clock
		}
	}
	if !pace.Sleep(ctx, wait) {
		return nil, ctx.Err()
	}
	rows, err := paydb.New(s.Pool).ListUnsettledIntents(ctx)
	if err != nil {
		return nil, err
	}
	var unread error // the look-ups go on regardless, so that no intent is left to be sent
	for _, r := range s.reconcilers {
		if r.hasList() { // rechecks find nothing that was lost, and can wait for the instances
			unread = errors.Join(unread, r.readNow(ctx, true))
		}
	}
	restored := make([]Restored, len(rows))
	var lookUps errgroup.Group
	lookUps.SetLimit(maxRestoreLookUps)
	for i, row := range rows {
		restored[i].Ref = Ref{row.Source, row.TenantID, row.ID}
		lookUps.Go(func() error { return s.settleRestored(ctx, &restored[i], stoppedAt) })
	}
	if err := lookUps.Wait(); err != nil {
		return nil, err
	}
	return restored, unread
}

func (s *Service) settleRestored(ctx context.Context, r *Restored, stoppedAt time.Time) error {
	req, err := s.requestOf(ctx, r.Ref)
	if err != nil && !errors.Is(err, errOtherProvider) {
		return err
	}
	var result provider.Result
	if req.SentBy = stoppedAt; err == nil {
		result = s.call(ctx, s.lookUp, req)
	}
	return s.change(ctx, r.Ref, func(ctx context.Context, in *intent) error {
		defer func() { r.Status = in.status }()
		switch err := s.settle(ctx, in, req.Reference, result); {
		case err != nil || in.status != paydb.StatusProcessing:
			return err
		case result.Outcome == provider.NotDone && in.providerID == "":
			return in.failUnsent(ctx, wire.ReasonUnavailable, "")
		}
		return in.transition(ctx, state{status: paydb.StatusNeedsReview, reason: wire.ReasonUnknown, message: "It could not be looked up after a restore."})
	})
}
