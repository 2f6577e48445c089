package idempotency

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/sekali/sekali/db/idempotency/admission"
	"github.com/sekali/sekali/db/idempotency/internal/lanes"
)

// maxMoves is how often a member changes its lane. If its rows are still busy in turn, it runs alone and waits for them all.
const maxMoves = 3

// lane names the requests that may share a transaction. With no scope it is the lane that all scopes share. A lane
// that has a row waits for that row, and no lane waits for another.
type lane struct{ endpoint, scope, row string }

// groups takes members through the lanes. T is a member's item, and R its result.
type groups[T, R any] struct {
	*Grouping[T]
	engine      *Engine
	gate        *gate
	observeSize func(endpoint string, size int) // is optional
	// isLocked is optional. It reports a row that other groups of this process are known to be using.
	isLocked func(shared lane, row lanes.Name) bool
	// work does the members' work in tx, and gives each its result or its error. It reports whether there is anything left to commit.
	work   func(ctx context.Context, tx *transaction, members []*member[T, R]) (wrote bool, err error)
	lanes  lanes.Lanes[lane, *member[T, R]]
	places admission.Limiter // bounds the members that are waiting or running
}

// member is a request with its item.
type member[T, R any] struct {
	*Request
	item      T
	exclusive []lanes.Name // adds to those of its item
	waitsLong bool         // its last try timed out on a lock
	alone     bool         // a group of its own scope has failed, so it joins no other

	// These are for its latest place in a lane.
	ctx     context.Context // is for the observer
	endWait func()
	result  *R
	err     error
}

// groupError is what each member gets when its group has failed, and another of them may be at fault.
type groupError struct {
	error
	hadSeveralScopes bool
}

func newGroups[T, R any](e *Engine, gate *gate, grouping *Grouping[T], work func(context.Context, *transaction, []*member[T, R]) (bool, error)) *groups[T, R] {
	g := &groups[T, R]{Grouping: grouping, engine: e, gate: gate, work: work, observeSize: e.config.Observer.Group}
	g.places.Capacity, g.places.MaxWait = 3*lanes.MaxBatch, gate.connections.MaxWait
	g.lanes.Run = g.runGroup
	return g
}

// try runs m in the largest group that does not fail. A member whose row is busy moves to that row's lane. After any
// other failure it moves from the shared lane to its scope's, and from there it runs alone.
func (g *groups[T, R]) try(ctx context.Context, m *member[T, R], waitsLong bool) (none R, _ error) {
	m.waitsLong = waitsLong
	if !m.alone && m.Invalid == nil {
		if err := g.tryLanes(ctx, m); err != nil {
			return none, err
		}
	}
	if m.alone || m.Invalid != nil {
		if err := g.run(ctx, turn{gate: g.gate, scope: m.Scope, row: m.Row, waitsLong: waitsLong}, []*member[T, R]{m}); err != nil {
			return none, err
		}
	}
	if m.err != nil {
		return none, m.err
	}
	return *m.result, nil
}

// tryLanes returns once m has its outcome, or must run alone.
func (g *groups[T, R]) tryLanes(ctx context.Context, m *member[T, R]) error {
	leave, err := g.places.Acquire(ctx, admission.Owner{Tenant: m.Scope}, 1)
	if err != nil {
		return unavailable(err)
	}
	defer leave()
	needs := lanes.Needs{Shared: namesOf(m.Scope, g.Rows, m.item), Exclusive: append(namesOf(m.Scope, g.Exclusive, m.item), m.exclusive...)}
	rows := needs.Shared
	if m.waitsLong { // it may have waited in the lane of the wrong row, so PostgreSQL is asked again
		rows = nil
	}
	for at, moves := g.firstLane(m, rows, len(needs.Exclusive) > 0), 0; ; moves++ {
		if at.row != "" {
			needs.Shared = nil
		}
		m.ctx, m.endWait = ctx, g.engine.config.Observer.startWait(ctx, "its group")
		if err := g.lanes.Do(ctx, at, m, needs); err != nil {
			m.endWait()
			return unavailable(err)
		}
		busy, isBusy := errors.AsType[busyError](m.err)
		failed, hasFailed := errors.AsType[groupError](m.err)
		switch {
		case isBusy && busy.row == at.row: // it has waited for that row in vain
			return nil
		case isBusy && moves < maxMoves:
			at.scope, at.row = m.Scope, busy.row
		case hasFailed && failed.hadSeveralScopes:
			at.scope = m.Scope
		default:
			m.alone = hasFailed || isBusy
			return nil
		}
	}
}

// firstLane returns the lane of one of m's rows, or else of its scope, if that exists. A row's lane locks that row first.
// A member with exclusive names opens none, because it could deadlock with a group that holds those names and wants the row.
func (g *groups[T, R]) firstLane(m *member[T, R], rows []lanes.Name, hasExclusiveNames bool) lane {
	at := lane{endpoint: m.Endpoint, scope: m.Scope}
	if g.AcrossScopes && !g.lanes.Exists(at) {
		at.scope = ""
	}
	for _, row := range rows {
		if ofRow := (lane{m.Endpoint, m.Scope, row.Name}); g.lanes.Exists(ofRow) || (g.isLocked != nil && !hasExclusiveNames && g.isLocked(at, row)) {
			return ofRow
		}
	}
	return at
}

// runGroup runs the members that a lane has gathered. If that fails, it gives each of them an error.
func (g *groups[T, R]) runGroup(at lane, members []*member[T, R]) {
	ctx := context.WithValue(g.observe(members), laneKey{}, at)
	waitsLong := at.row != "" && slices.ContainsFunc(members, func(m *member[T, R]) bool { return m.waitsLong })
	err := g.run(ctx, turn{gate: g.gate, scope: at.scope, row: at.row, group: at.endpoint, waitsLong: waitsLong}, members)
	switch {
	case err == nil:
		return
	case errors.Is(err, ErrOutcomeUnknown) || errors.Is(err, admission.ErrOverloaded): // a smaller group would not help
	case at.row != "" && isLockTimeout(err):
		err = busyError{at.row}
	default:
		err = groupError{err, commonScope(requestsOf(members)) == ""}
	}
	for _, m := range members {
		m.err = err
	}
}

// run does the members' work in one transaction.
func (g *groups[T, R]) run(ctx context.Context, t turn, members []*member[T, R]) (err error) {
	ctx, tx, err := g.engine.begin(ctx, t)
	if err != nil {
		return err
	}
	defer tx.end(&err)
	defer recoverAsError(&err)
	if wrote, err := g.work(ctx, tx, members); err != nil || !wrote {
		return err
	}
	return tx.commit(ctx)
}

// observe tells the observer that a group starts, and returns its context. That is no member's, since one client
// that leaves must not fail the others.
func (g *groups[T, R]) observe(members []*member[T, R]) context.Context {
	observer := &g.engine.config.Observer
	contexts := make([]context.Context, len(members))
	for i, m := range members {
		m.endWait()
		contexts[i] = m.ctx
	}
	if g.observeSize != nil {
		g.observeSize(members[0].Endpoint, len(members))
	}
	if observer.GroupContext == nil {
		return context.Background()
	}
	return observer.GroupContext(contexts)
}

// callForEach calls a function of the caller's that returns a result for each member's item.
func callForEach[T, R, H any](ctx context.Context, tx *transaction, members []*member[T, R], fn func(context.Context, *Tx, string, []T) ([]H, error)) (results []H, err error) {
	if len(members) == 0 {
		return nil, nil
	}
	items := itemsOf(members)
	err = tx.lendWithTimeout(ctx, func(ctx context.Context, tx *Tx) (err error) {
		if results, err = fn(ctx, tx, commonScope(requestsOf(members)), items); err == nil && len(results) != len(items) {
			return fmt.Errorf("idempotency: got %d results for %d items", len(results), len(items))
		}
		return err
	})
	return results, err
}

func namesOf[T any](scope string, name func(T) []string, item T) (names []lanes.Name) {
	if name != nil {
		for _, each := range name(item) {
			names = append(names, lanes.Name{Owner: scope, Name: each})
		}
	}
	return names
}

func requestsOf[T, R any](members []*member[T, R]) []*Request {
	requests := make([]*Request, len(members))
	for i, m := range members {
		requests[i] = m.Request
	}
	return requests
}

func itemsOf[T, R any](members []*member[T, R]) []T {
	items := make([]T, len(members))
	for i, m := range members {
		items[i] = m.item
	}
	return items
}
