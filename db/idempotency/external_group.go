package idempotency

import (
	"context"

	"github.com/sekali/sekali/db/idempotency/internal/enginedb"
	"github.com/sekali/sekali/db/idempotency/internal/lanes"
)

// Started is what became of one item in an [ExternalGroup]'s first transaction.
type Started struct {
	// Intent is the id of the row that was written. If it is empty, Answer is stored, unless that is [Busy].
	Intent string
	Answer Answer
	// Prepare is [ExternalConfig.Prepare] for the intent's first attempt. It is called for
	// each item, so it should send its statements through [Tx.Pipeline].
	Prepare func(ctx context.Context, tx *Tx, attempt Attempt) (Call, error)
}

// Reported is what one call learned, in an [ExternalGroup]'s second transaction.
type Reported[R any] struct {
	Value R
	// Leased is false where [Report.Late] would run. It is not yet set for [Grouping.ReadAhead].
	Leased bool

	lease  *lease
	report Report
}

// ExternalGroup is a [Group] for an [External]: concurrent requests share its first
// transaction, and concurrent reports its second. T is a request's item, and R what a
// call learns.
type ExternalGroup[T, R any] struct {
	// Starts and Reports say which items may share each of the two.
	Starts  Grouping[T]
	Reports Grouping[Reported[R]]

	external *External
	starts   *groups[T, progress]
	reports  *groups[Reported[R], progress]
}

// NewExternalGroup returns a group whose functions follow the rules of a [SetHandler].
// start is the [Recorder] of each item. settle applies each report, and returns what
// [ExternalConfig.Answer] would.
func NewExternalGroup[T, R any](
	x *External,
	start func(ctx context.Context, tx *Tx, scope string, items []T) ([]Started, error),
	settle func(ctx context.Context, tx *Tx, scope string, reports []Reported[R]) ([]Answer, error),
) *ExternalGroup[T, R] {
	g, engine := &ExternalGroup[T, R]{external: x}, x.engine.withPlanForLookups(true)
	g.starts = newGroups(engine, x.engine.requests, &g.Starts, func(ctx context.Context, tx *transaction, members []*member[T, progress]) (bool, error) {
		claims, started, err := claimAndHandle(ctx, tx, &g.Starts, members, start)
		wrote := false
		for i := 0; i < len(claims) && err == nil; i++ {
			p := progress{Result: &claims[i].Result}
			if claims[i].won {
				p, err = x.leaseOrFinish(ctx, tx, claims[i], started[i])
			}
			members[i].result, members[i].err, wrote = &p, claims[i].err, wrote || claims[i].won
		}
		return wrote, err
	})
	g.reports = newGroups(engine, x.engine.outcomes, &g.Reports, func(ctx context.Context, tx *transaction, members []*member[Reported[R], progress]) (bool, error) {
		intents := make([]intent, len(members))
		for i, m := range members {
			intents[i] = m.item.lease.intent
		}
		var keys []lockedKey
		err := g.Reports.withReadAhead(ctx, tx, itemsOf(members), func(q *enginedb.Queries) (err error) {
			keys, err = lockKeys(ctx, q, intents...)
			return err
		})
		if err != nil {
			return false, err
		}
		for i, m := range members {
			m.item.Leased = keys[i].isLeasedTo(m.item.lease)
		}
		answers, err := callForEach(ctx, tx, members, settle)
		for i := 0; i < len(answers) && err == nil; i++ {
			m, answer := members[i], func(context.Context, *Tx, string, string) (Answer, error) { return answers[i], nil }
			if m.result, m.err = new(progress), nil; answers[i].busyRow != "" {
				m.err = busyError{answers[i].busyRow}
			} else {
				*m.result, err = x.endAttempt(ctx, tx, keys[i], m.item.lease, m.item.report, answer)
			}
		}
		return true, err
	})
	g.reports.observeSize = nil // its requests have been counted once
	g.starts.isLocked = g.reports.lanes.Uses
	return g
}

// Do is [External.Do] for one item.
func (g *ExternalGroup[T, R]) Do(ctx context.Context, req Request, item T) (Result, error) {
	m := &member[T, progress]{Request: &req, item: item}
	return g.external.serve(ctx, &req, func(waitsLong bool) (progress, error) { return g.starts.try(ctx, m, waitsLong) })
}

// Report returns the report for a [Call] that has learned value. The group's settle
// function takes the place of its Settle and Late.
func (g *ExternalGroup[T, R]) Report(value R) Report {
	return Report{inGroup: func(ctx context.Context, l *lease, report Report) func(bool) (progress, error) {
		m := &member[Reported[R], progress]{
			Request: &Request{Scope: l.scope, Endpoint: l.endpoint, Key: l.key, Row: report.Row}, item: Reported[R]{Value: value, lease: l, report: report},
			exclusive: []lanes.Name{{Owner: l.scope, Name: l.key}}, // a late attempt can report while a newer one does
		}
		return func(waitsLong bool) (progress, error) { return g.reports.try(ctx, m, waitsLong) }
	}}
}
