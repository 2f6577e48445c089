package idempotency

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/sekali/sekali/db/idempotency/admission"
)

const (
	// maxGroup bounds the time for which a group holds its locks, and the work that one failure wastes.
	maxGroup = 256
	// minOverlap is how many members are worth a second group while one is still at work.
	minOverlap = 24
)

// queues gathers members into groups, and runs those. A member tries the queue that all scopes share,
// then its scope's own, and then runs alone.
type queues[T any] struct {
	*Grouping[T]
	engine *Engine
	handle func(context.Context, *Tx, []*member[T]) error
	places admission.Limiter // bounds the members that are waiting or running

	mu       sync.Mutex
	byOwner  map[admission.Owner]*queue[T]
	troubled map[string]trouble  // by scope
	locked   map[keyID]lockedRow // by scope and name
}

// queue exists while it has a group that is not yet committing.
type queue[T any] struct {
	waiting []*member[T]
	running int            // the groups that are not yet committing
	names   map[keyID]bool // are those of the latest group
}

// member is a request with its item.
type member[T any] struct {
	*request
	item     T
	rows     []string // are from Rows
	heldRows []string // are the rows that Held has named for it
	ownScope bool     // it has been in a group that failed, so it joins only its scope's queue
	alone    bool     // a group of its own scope has failed too, so it joins no queue

	// These are for its latest place in a queue.
	names   []string // are from Exclusive
	done    chan error
	ctx     context.Context // is for the observer
	endWait func()
}

func newQueues[T any](engine *Engine, grouping *Grouping[T], handle func(context.Context, *Tx, []*member[T]) error) *queues[T] {
	return &queues[T]{
		Grouping: grouping, engine: engine,
		handle: func(ctx context.Context, tx *Tx, members []*member[T]) (err error) {
			defer recoverAsError(&err)
			return handle(ctx, tx, members)
		},
		byOwner: map[admission.Owner]*queue[T]{}, troubled: map[string]trouble{}, locked: map[keyID]lockedRow{},
		places: admission.Limiter{Capacity: 3 * maxGroup, MaxWait: engine.waitTimeout()},
	}
}

// try runs m once, in the largest group that does not fail.
func (q *queues[T]) try(ctx context.Context, m *member[T]) error {
	if m.Invalid == nil && !m.lookUpOnly {
		if waits, err := q.waitOutsideGroups(ctx, m); waits {
			return err
		}
		for !m.alone {
			if err := q.join(ctx, m); !errors.Is(err, errGroupFailed) {
				return err
			}
		}
	}
	return q.engine.runAlone(ctx, m.request, batch{handle: func(ctx context.Context, tx *Tx) error {
		tx.planForLookups(ctx)
		return q.handle(ctx, tx, []*member[T]{m})
	}})
}

// join queues m for the next group, and waits until that has ended.
func (q *queues[T]) join(ctx context.Context, m *member[T]) error {
	m.ctx, m.done, m.endWait = ctx, make(chan error, 1), q.engine.config.Observer.startWait(ctx, "its group")
	owner := admission.Owner{Tenant: m.Scope, Name: m.Endpoint, Essential: m.essential}
	release, err := q.places.Acquire(ctx, owner, 1)
	if err != nil {
		m.endWait()
		return unavailable(err)
	}
	defer release()
	m.names = nil
	if q.Exclusive != nil {
		m.names = q.Exclusive(m.item)
	}
	if m.essential { // a late attempt can report while a newer one does
		m.names = append(m.names, m.Key)
	}

	q.mu.Lock()
	if q.mayShare(m) {
		owner.Tenant = ""
	}
	if q.byOwner[owner] == nil {
		q.byOwner[owner] = &queue[T]{}
	}
	joined := q.byOwner[owner]
	joined.waiting = append(joined.waiting, m)
	group := q.nextGroup(owner)
	q.mu.Unlock()
	switch {
	case len(group) == 1 && group[0] == m: // another goroutine would only add to a lone request's time
		q.run(owner, group)
	case group != nil:
		go q.run(owner, group)
	}
	select {
	case err := <-m.done:
		return err
	case <-ctx.Done():
		if !q.leave(joined, m) {
			return <-m.done
		}
		m.endWait()
		return unavailable(ctx.Err())
	}
}

// leave takes m out of a queue, unless a group has taken it.
func (q *queues[T]) leave(queue *queue[T], m *member[T]) (left bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	place := slices.Index(queue.waiting, m)
	if place >= 0 {
		queue.waiting = slices.Delete(queue.waiting, place, place+1)
	}
	return place >= 0
}

// nextGroup takes a group from a queue if one should start, and removes the queue if it is idle. q.mu must be held.
//
// A group starts when the one before is committing, so that as many as possible share it. One that is large
// already starts sooner, unless it would check for locks and find those of the one before.
func (q *queues[T]) nextGroup(owner admission.Owner) (group []*member[T]) {
	queue := q.byOwner[owner]
	mayOverlap := queue.running == 1 && len(queue.waiting) >= minOverlap && !q.troubled[owner.Tenant].metLockLately()
	if queue.running > 0 && !mayOverlap {
		return nil
	}
	names := map[keyID]bool{}
	inUse := func(m *member[T]) bool { // a group that overlaps would only wait for the rows of the one before
		return slices.ContainsFunc(m.names, func(name string) bool {
			return names[keyID{m.Scope, name}] || mayOverlap && queue.names[keyID{m.Scope, name}]
		})
	}
	queue.waiting = slices.DeleteFunc(queue.waiting, func(m *member[T]) bool {
		if len(group) == maxGroup || inUse(m) {
			return false
		}
		group = append(group, m)
		for _, name := range m.names {
			names[keyID{m.Scope, name}] = true
		}
		return true
	})
	if group != nil {
		queue.running++
		queue.names = names
	} else if queue.running == 0 {
		delete(q.byOwner, owner)
	}
	return group
}

// startNext follows a group that has only its commit left, or has ended.
func (q *queues[T]) startNext(owner admission.Owner) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.byOwner[owner].running--
	if group := q.nextGroup(owner); group != nil {
		go q.run(owner, group)
	}
}

// run runs one group, and tells each member how it ended.
func (q *queues[T]) run(owner admission.Owner, members []*member[T]) {
	startNext := sync.OnceFunc(func() { q.startNext(owner) })
	defer startNext()
	b := batch{
		job:      job{scope: owner.Tenant, group: owner.Name, essential: owner.Essential, committing: startNext},
		requests: requestsOf(members), lookUpFirst: !q.engine.expectNew.Load(),
		handle: func(ctx context.Context, tx *Tx) error { return q.handle(ctx, tx, selectMembers(members, won)) },
	}
	q.mu.Lock()
	checkLocks := q.troubled[owner.Tenant].metLockLately()
	q.mu.Unlock()
	if checkLocks {
		b.lookUpFirst, b.committing = true, nil // or the next group would find this one's locks
		b.beforeClaim = func(ctx context.Context, tx *Tx) error { return q.markHeld(ctx, tx, selectMembers(members, undecided)) }
	}
	start := time.Now()
	err := q.engine.run(q.observe(members), b)
	if time.Since(start) > maxPause {
		q.isolateMajority(members)
	}

	scope := commonScope(b.requests)
	err = q.noteOutcome(scope, checkLocks, err)
	for _, m := range members {
		if err == nil || (m.verdict != won && m.verdict != undecided) {
			m.done <- m.verdict.err()
			continue
		}
		m.ownScope, m.alone = true, scope != "" && errors.Is(err, errGroupFailed)
		m.done <- err
	}
}

// observe tells the observer that a group starts, and returns its context. That is no member's, since one client
// that leaves must not fail the others.
func (q *queues[T]) observe(members []*member[T]) context.Context {
	for _, m := range members {
		m.endWait()
	}
	observer := q.engine.config.Observer
	if observer.Group != nil && !members[0].essential {
		observer.Group(members[0].Endpoint, len(members))
	}
	if observer.GroupContext == nil {
		return context.Background()
	}
	contexts := make([]context.Context, len(members))
	for i, m := range members {
		contexts[i] = m.ctx
	}
	return observer.GroupContext(contexts)
}
