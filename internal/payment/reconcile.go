package payment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/pace"
	"github.com/sekali/sekali/internal/provider"
)

// Reconciliation finds what no notification told us. A round reads, page by page, what has changed at the
// provider since the round before. One statement compares a page with the books, and each fact that
// differs is applied as a notification is. Applying a fact twice does no harm, so the lease only saves work.
// A record that cannot be read or applied is skipped, and the next round then starts from the same time as this one.

const (
	// leaseEvery is how often an instance asks whether a round is due.
	leaseEvery = time.Second
	// awaitedEvery is the time between rounds while a look-up waits for the list.
	awaitedEvery = 5 * time.Second
	// maxApplying bounds the transactions of one page, so that a backlog leaves room for requests.
	maxApplying = 4
)

// reconciler keeps the books equal to one provider's.
type reconciler struct {
	*Service
	provider provider.Provider
	sources  []paydb.Source // the kinds of intent that the provider is used for
	name     string         // of its place in the database
	list     provider.Lister
	awaited  atomic.Bool
}

func (s *Service) newReconciler(p provider.Provider, name string, sources ...paydb.Source) *reconciler {
	list, ok := p.(provider.Lister)
	if !ok {
		list = rechecks{s, p}
	}
	return &reconciler{Service: s, provider: p, sources: sources, name: name, list: list}
}

// ReconciliationNames returns the names under which the providers in use have their places.
func (s *Service) ReconciliationNames() (names []string) {
	for _, r := range s.reconcilers {
		names = append(names, r.name)
	}
	return names
}

// Reconcile applies all of each provider's list, or rechecks every recent intent where there is
// none. What the books lack becomes a discrepancy, which a resend of the lost request adopts. It
// is safe at any time, and reports whether any provider has a list.
func (s *Service) Reconcile(ctx context.Context) (listed bool, err error) {
	for _, r := range s.reconcilers {
		if err := r.readNow(ctx, true); err != nil {
			return listed, err
		}
		listed = listed || r.hasList()
	}
	return listed, nil
}

func (r *reconciler) hasList() bool {
	_, ok := r.provider.(provider.Lister)
	return ok
}

// run makes the rounds that this instance gets the lease for, until ctx ends.
func (r *reconciler) run(ctx context.Context) {
	for placed := false; ; {
		var err error
		if placed {
			err = r.takeTurn(ctx)
		} else {
			_, err = r.place(ctx)
			placed = err == nil
		}
		if err != nil && ctx.Err() == nil {
			r.Log.ErrorContext(ctx, "reconcile", "provider", r.name, "error", err)
		}
		if !pace.Sleep(ctx, leaseEvery) {
			return
		}
	}
}

// place returns how far the provider's books have been read. The first round starts a day before the oldest
// intent that may still be looked up, since one that was lost and made again is younger than its record.
func (r *reconciler) place(ctx context.Context) (paydb.GetReconciliationRow, error) {
	ctx, cancel := context.WithTimeout(ctx, r.Timeout)
	defer cancel()
	q := r.lookups()
	place, err := q.GetReconciliation(ctx, r.name)
	if !errors.Is(err, pgx.ErrNoRows) {
		return place, err
	}
	oldest, err := q.GetOldestOpenIntent(ctx)
	if err != nil {
		return place, err
	}
	if err := q.StartReconciliation(ctx, paydb.StartReconciliationParams{Provider: r.name, ReadUntil: oldest.Add(-day)}); err != nil {
		return place, err
	}
	return q.GetReconciliation(ctx, r.name)
}

// takeTurn makes a round, or the rest of one, if that is due and no other instance is at it.
func (r *reconciler) takeTurn(ctx context.Context) error {
	listing := r.list.Listing()
	every := cmp.Or(r.ReconcileEvery, listing.Every)
	if r.awaited.Load() {
		every = min(every, awaitedEvery)
	}
	leasing, cancel := context.WithTimeout(ctx, r.Timeout)
	defer cancel()
	leased, err := r.lookups().LeaseReconciliation(leasing, paydb.LeaseReconciliationParams{Provider: r.name, Every: every, Lease: r.Lease})
	if errors.Is(err, pgx.ErrNoRows) {
		return nil
	} else if err != nil {
		return err
	}
	r.awaited.Store(false)

	leasedAt := leased.LeaseUntil.Add(-r.Lease) // by the database's clock
	turnStartedAt := r.earlierClock(leasedAt)
	round := paydb.SaveReconciliationParams{
		Provider: r.name, Fence: leased.Fence, ReadUntil: leased.ReadUntil, StartedAt: leased.StartedAt, NextPage: leased.NextPage,
		HasSkipped: leased.HasSkipped,
	}
	for {
		next, err := r.applyPage(ctx, leased.ReadUntil, round.NextPage)
		if errors.Is(err, provider.ErrSkipped) && ctx.Err() == nil {
			r.Log.ErrorContext(ctx, "reconcile", "provider", r.name, "error", err)
			round.HasSkipped = true
		} else if err != nil { // any instance may try the page again, after a pause unless this one is stopping
			if round.Lease = 0; ctx.Err() == nil {
				round.Lease = min(every, r.Lease)
			}
			_, saveErr := r.save(ctx, round)
			return errors.Join(err, saveErr)
		}
		if round.NextPage == "" {
			round.StartedAt = turnStartedAt
		}
		if round.NextPage, round.Lease = next, r.Lease; next == "" {
			if round.HasSkipped { // it keeps the lease, so that the same pages are not read again at once
				round.HasSkipped, round.Lease = false, min(cmp.Or(r.ReconcileEvery, listing.Every), r.Lease)
			} else {
				round.ReadUntil, round.Lease = round.StartedAt.Add(-listing.Delay), 0
			}
			round.StartedAt = leasedAt // from here on it only says when the next round is due, which the database's clock decides
		}
		if held, err := r.save(ctx, round); err != nil || !held || next == "" {
			return err
		}
	}
}

// earlierClock returns the time that the database has just given, or this instance's if that is earlier. A round that
// took its start from a clock that is ahead would pass over changes that have yet to happen. A clock that is behind
// only has some changes read again.
func (r *reconciler) earlierClock(databaseNow time.Time) time.Time {
	if now := r.Now(); now.Before(databaseNow) {
		return now
	}
	return databaseNow
}

func (r *reconciler) save(ctx context.Context, round paydb.SaveReconciliationParams) (held bool, err error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), r.Timeout)
	defer cancel()
	saved, err := r.lookups().SaveReconciliation(ctx, round)
	return saved > 0, err
}

// readNow makes a round for an operator's command, which does not wait for the lease. With all, it reads
// from the beginning.
func (r *reconciler) readNow(ctx context.Context, all bool) error {
	place, err := r.place(ctx)
	if err != nil {
		return err
	}
	startedAt := r.earlierClock(place.Now)
	if all {
		place.ReadUntil = time.Time{}
	}
	var skipped error
	for page, first := "", true; first || page != ""; first = false {
		if page, err = r.applyPage(ctx, place.ReadUntil, page); errors.Is(err, provider.ErrSkipped) {
			skipped = cmp.Or(skipped, err)
		} else if err != nil {
			return err
		}
	}
	if skipped != nil {
		return skipped
	}
	return r.lookups().AdvanceReconciliation(ctx, paydb.AdvanceReconciliationParams{Provider: r.name, ReadUntil: startedAt.Add(-r.list.Listing().Delay)})
}

// applyPage reads one page, and returns the name of the next once the books agree with it, or with
// all but what it reports as [provider.ErrSkipped].
func (r *reconciler) applyPage(ctx context.Context, since time.Time, page string) (next string, err error) {
	reading, cancel := context.WithTimeout(ctx, r.Timeout)
	defer cancel()
	facts, next, skipped := r.list.List(reading, since, page)
	if skipped != nil && !errors.Is(skipped, provider.ErrSkipped) {
		return "", fmt.Errorf("list the provider's books: %w", skipped)
	}
	facts = slices.DeleteFunc(facts, func(f provider.Fact) bool { return !slices.Contains(r.sources, sourceOf(f.Kind)) })
	news, err := r.without(ctx, slices.Clone(facts), agrees)
	if err != nil {
		return "", err
	}
	var applying errgroup.Group
	applying.SetLimit(maxApplying)
	for _, fact := range news {
		if fact.Outcome == provider.Succeeded || fact.Outcome == provider.Declined {
			applying.Go(func() error {
				if err := r.applyFact(ctx, "", fact); err != nil {
					return fmt.Errorf("%w: apply the %s %q: %w", provider.ErrSkipped, fact.Kind, fact.ID, err)
				}
				return nil
			})
		}
	}
	skipped = cmp.Or(applying.Wait(), skipped)
	return next, cmp.Or(r.keepUnmatched(ctx, facts), skipped)
}

type bookedIntent = paydb.ListIntentsByProviderReferenceRow

// without drops each fact if drop says so for any intent that has its reference.
func (r *reconciler) without(ctx context.Context, facts []provider.Fact, drop func(bookedIntent, provider.Fact) bool) ([]provider.Fact, error) {
	if len(facts) == 0 {
		return nil, nil
	}
	references := make([]string, len(facts))
	for i, fact := range facts {
		references[i] = storable(fact.Reference, 255)
	}
	ctx, cancel := context.WithTimeout(ctx, r.Timeout)
	defer cancel()
	rows, err := r.lookups().ListIntentsByProviderReference(ctx, paydb.ListIntentsByProviderReferenceParams{
		Provider: r.provider.Name(), ProviderReferences: references, Lease: r.Lease,
	})
	booked := make(map[string][]bookedIntent, len(rows))
	for _, row := range rows {
		booked[row.ProviderReference] = append(booked[row.ProviderReference], row)
	}
	return slices.DeleteFunc(facts, func(f provider.Fact) bool {
		return slices.ContainsFunc(booked[f.Reference], func(in bookedIntent) bool { return drop(in, f) })
	}), err
}

func hasRecord(in bookedIntent, f provider.Fact) bool { return in.ProviderID == f.ID }

// agrees reports whether a fact tells the books nothing that they lack, or are about to learn.
func agrees(in bookedIntent, f provider.Fact) bool {
	switch {
	case len(f.Reversals) > 0:
		return false
	case f.Outcome == provider.Succeeded && in.Status == paydb.StatusProcessing:
		// Its own attempt records this, in a transaction that it shares with others, or else recovery does.
		return in.IsNew && in.ProviderID == "" && !f.Digest.Differs(provider.Digest(in.Digest))
	case f.Outcome == provider.Succeeded:
		return hasRecord(in, f) && in.Status == paydb.StatusSucceeded && in.Amount == f.Amount && in.Currency == string(f.Currency)
	case f.Outcome == provider.Declined:
		return hasRecord(in, f) && in.Status == paydb.StatusFailed
	}
	return hasRecord(in, f) // the intent is polled until it ends
}
