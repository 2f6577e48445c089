package audit

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sekali/sekali/db/money"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/provider"
)

const intentsPerPage = 1000

// Provider returns where the settled intents of some kinds, by default all, differ from
// the provider's books, leaving out what an operator has closed. It changes nothing,
// here or at the provider. Only a
// [provider.Lister] can show what it alone has. timeout bounds each look-up.
func Provider(ctx context.Context, pool *pgxpool.Pool, p provider.Provider, timeout time.Duration, kinds ...provider.Kind) ([]Finding, error) {
	c := comparison{pool: pool, provider: p, kinds: kinds, timeout: timeout, theirs: map[string][]provider.Fact{}}
	// Theirs are read first, so that whatever is in them was recorded here before ours are read.
	if lister, ok := p.(provider.Lister); ok {
		facts, err := provider.ListAll(ctx, lister, time.Time{}, timeout)
		if err != nil {
			return nil, fmt.Errorf("list the provider's books: %w", err)
		}
		for _, fact := range facts {
			c.add(fact)
		}
		c.listed = true
	}
	if err := c.readPosted(ctx); err != nil {
		return nil, err
	}
	if err := c.compareOurs(ctx); err != nil {
		return c.findings, err
	}
	for _, reference := range slices.Sorted(maps.Keys(c.theirs)) {
		fact := c.theirs[reference][0]
		problem := fmt.Sprintf("moved %s %s at the provider, and is not in our books", fact.Currency.Format(fact.Amount), fact.Currency)
		if err := c.report(ctx, reference, "", Finding{Row: fmt.Sprintf("%s %q", fact.Kind, fact.ID), Problem: problem}); err != nil {
			return c.findings, err
		}
	}
	return c.findings, nil
}

type comparison struct {
	pool     *pgxpool.Pool
	provider provider.Provider
	kinds    []provider.Kind
	timeout  time.Duration
	listed   bool
	theirs   map[string][]provider.Fact // by reference, until it is matched with one of ours
	posted   map[paydb.AuditPostedReversalsRow]bool
	findings []Finding
}

func (c *comparison) covers(kind provider.Kind) bool {
	return len(c.kinds) == 0 || slices.Contains(c.kinds, kind)
}

// add keeps a listed fact if it moved money. A list can have a record again, with other reversals.
func (c *comparison) add(fact provider.Fact) {
	known := c.theirs[fact.Reference]
	switch at := slices.IndexFunc(known, func(f provider.Fact) bool { return f.ID == fact.ID }); {
	case fact.Outcome != provider.Succeeded || !c.covers(fact.Kind):
	case at < 0:
		c.theirs[fact.Reference] = append(known, fact)
	default:
		known[at].Reversals = append(known[at].Reversals, fact.Reversals...)
	}
}

func (c *comparison) compareOurs(ctx context.Context) error {
	for after := ""; ; {
		page, err := read(ctx, c.pool, func(q *paydb.Queries) ([]paydb.AuditIntentsRow, error) {
			return q.AuditIntents(ctx, paydb.AuditIntentsParams{Provider: c.provider.Name(), After: after, MaxRows: intentsPerPage})
		})
		if err != nil || len(page) == 0 {
			return err
		}
		for _, ours := range page {
			if after = ours.ProviderReference; !c.covers(kindOf(ours)) {
				continue
			}
			problem, err := c.compare(ctx, ours)
			if err == nil && problem != "" {
				err = c.report(ctx, ours.ProviderReference, ours.ProviderID, Finding{ours.TenantID, name(id.KindOf(ours.Source), ours.ID), problem})
			}
			if err != nil {
				return err
			}
			if c.theirs[after] = slices.DeleteFunc(c.theirs[after], isRecordOf(ours)); len(c.theirs[after]) == 0 {
				delete(c.theirs, after)
			}
		}
	}
}

func kindOf(ours paydb.AuditIntentsRow) provider.Kind {
	if ours.Source == paydb.SourcePayment {
		return provider.Charge
	}
	return provider.Kind(ours.Source)
}

// isRecordOf tells an intent's records from those of a lost intent that had the same reference.
func isRecordOf(ours paydb.AuditIntentsRow) func(provider.Fact) bool {
	return func(f provider.Fact) bool {
		return f.ID == ours.ProviderID || !provider.Digest(ours.Digest).Differs(f.Digest)
	}
}

func (c *comparison) compare(ctx context.Context, ours paydb.AuditIntentsRow) (problem string, err error) {
	isOurs := isRecordOf(ours)
	moved := slices.DeleteFunc(slices.Clone(c.theirs[ours.ProviderReference]), func(f provider.Fact) bool { return !isOurs(f) })
	succeeded, failed := ours.Status == paydb.StatusSucceeded, ours.Status == paydb.StatusFailed
	// One that succeeded and is not listed may only be newer than the list.
	if len(moved) == 0 && (succeeded || (failed && !c.listed)) {
		if moved, err = c.find(ctx, ours); err != nil {
			return "", err
		}
	}
	switch {
	case len(moved) > 1:
		return fmt.Sprintf("moved money %d times at the provider", len(moved)), nil
	case failed && len(moved) == 1:
		return "failed, but moved money at the provider", nil
	case succeeded && len(moved) == 0 && c.wasUndone(ours):
		return "", nil
	case succeeded && len(moved) == 0:
		return "succeeded, but moved no money at the provider", nil
	case succeeded && (moved[0].Amount != ours.Amount || string(moved[0].Currency) != ours.Currency):
		return fmt.Sprintf("moved %s %s at the provider", moved[0].Currency.Format(moved[0].Amount), moved[0].Currency), nil
	case succeeded && !moved[0].Hidden:
		return c.compareReversals(ctx, ours, moved[0].Reversals)
	}
	return "", nil
}

func (c *comparison) readPosted(ctx context.Context) error {
	rows, err := read(ctx, c.pool, func(q *paydb.Queries) ([]paydb.AuditPostedReversalsRow, error) {
		return q.AuditPostedReversals(ctx, c.provider.Name())
	})
	c.posted = make(map[paydb.AuditPostedReversalsRow]bool, len(rows))
	for _, row := range rows {
		c.posted[row] = true
	}
	return err
}

func (c *comparison) hasPosted(ours paydb.AuditIntentsRow, kind, providerID string) bool {
	return c.posted[paydb.AuditPostedReversalsRow{ProviderReference: cmp.Or(ours.ChargeReference, ours.ProviderReference), Kind: kind, ProviderID: providerID}]
}

// wasUndone reports whether the books have all of an intent's money going back.
func (c *comparison) wasUndone(ours paydb.AuditIntentsRow) bool {
	kind := map[paydb.Source]string{paydb.SourcePayment: "reversal", paydb.SourceRefund: "refund_failed", paydb.SourcePayout: "payout_returned"}[ours.Source]
	return c.hasPosted(ours, kind, ours.ProviderID)
}

// compareReversals leaves out those that an operator has closed.
func (c *comparison) compareReversals(ctx context.Context, ours paydb.AuditIntentsRow, theirs []provider.Reversal) (problem string, err error) {
	undone := slices.ContainsFunc(theirs, func(r provider.Reversal) bool { return r.Kind == provider.Undone })
	switch {
	case undone && !c.wasUndone(ours):
		return "succeeded, but its money has gone back at the provider", nil
	case !undone && c.wasUndone(ours):
		return "has had its money moved back, but not at the provider", nil
	}
	for _, r := range theirs {
		neverPosted := r.Kind == provider.RefundFailed && !c.hasPosted(ours, "refund", r.ID)
		// A dispute under the charge's own id has taken all that was left, and so stands for any other that takes money.
		covered := (r.Kind == provider.Disputed || r.Kind == provider.Refunded) && c.hasPosted(ours, "dispute", ours.ProviderID)
		covered = covered || (r.ID == ours.ProviderID && c.hasPosted(ours, "nothing_left", r.ID))
		if r.Kind == provider.Undone || neverPosted || covered || c.hasPosted(ours, string(r.Kind), r.ID) {
			continue
		}
		known, err := read(ctx, c.pool, func(q *paydb.Queries) ([]paydb.Discrepancy, error) {
			return q.FindDiscrepanciesOfRecord(ctx, paydb.FindDiscrepanciesOfRecordParams{Provider: c.provider.Name(), ProviderID: r.ID})
		})
		if err != nil {
			return "", err
		}
		if !slices.ContainsFunc(known, func(d paydb.Discrepancy) bool { return d.ClosedAt != nil }) {
			return fmt.Sprintf("has a %s at the provider that is not in our books", r.Kind), nil
		}
	}
	return "", nil
}

func (c *comparison) find(ctx context.Context, ours paydb.AuditIntentsRow) ([]provider.Fact, error) {
	req := provider.Request{
		Kind: kindOf(ours), Reference: ours.ProviderReference, Amount: ours.Amount, Currency: money.Currency(ours.Currency),
		Digest: provider.Digest(ours.Digest), ID: ours.ProviderID, CreatedAt: ours.CreatedAt, ChargeReference: ours.ChargeReference, ChargeID: ours.ChargeID,
	}
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	switch result := (provider.Fact{Result: c.provider.Find(ctx, req)}); {
	case result.Outcome == provider.Succeeded && isRecordOf(ours)(result):
		return []provider.Fact{result}, nil
	case result.Hidden && ours.Status == paydb.StatusSucceeded: // nothing contradicts the books
		return []provider.Fact{{Result: provider.Result{Amount: req.Amount, Currency: req.Currency, Hidden: true}}}, nil
	case result.Outcome == provider.Unknown && !result.NeedsCancel && !result.Hidden:
		return nil, fmt.Errorf("look %s up at the provider: %q", id.KindOf(ours.Source).Format(ours.ID), result.Message)
	default:
		return nil, nil
	}
}

// report keeps a finding, unless an operator has closed all that the provider has under its reference.
func (c *comparison) report(ctx context.Context, reference, ownID string, finding Finding) error {
	known, err := read(ctx, c.pool, func(q *paydb.Queries) ([]paydb.Discrepancy, error) { return q.FindDiscrepancies(ctx, reference) })
	if err != nil {
		return err
	}
	// A record that an intent has adopted was closed by that, and not by an operator.
	known = slices.DeleteFunc(known, func(d paydb.Discrepancy) bool { return d.IntentID == nil && d.ProviderID == ownID })
	reviewed := len(known) > 0
	accounted := map[string]bool{ownID: true}
	for _, d := range known {
		reviewed, accounted[d.ProviderID] = reviewed && d.ClosedAt != nil, true
	}
	if !reviewed || slices.ContainsFunc(c.theirs[reference], func(f provider.Fact) bool { return !accounted[f.ID] }) {
		c.findings = append(c.findings, finding)
	}
	return nil
}
