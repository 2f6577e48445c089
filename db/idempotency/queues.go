package idempotency

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sekali/sekali/db/idempotency/admission"
)

const (
	// maxGroup bounds the time for which a group holds its locks, and the work that one failure wastes.
	maxGroup = 256
	// minOverlap is how many members are worth a second group while one is still at work.
	minOverlap = 24
	// isolateFor is how long a scope has a queue of its own after its group has failed.
	isolateFor = 5 * time.Second
	// checkLocksFor is how long a scope's groups call [Grouping.Held] first after one has met a lock.
	checkLocksFor = time.Second
)

// errGroupFailed sends each member on to a smaller group, so that only the one at fault fails.
var errGroupFailed = errors.New("idempotency: the group failed")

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
	waiting []*ticket[T]
	running int // the groups that are not yet committing
}

// trouble is when a scope's group last failed or left a member out, and when one last met a lock.
type trouble struct{ at, metLockAt time.Time }

func (t trouble) metLockLately() bool { return time.Since(t.metLockAt) < checkLocksFor }

// member is a request with its item.
type member[T any] struct {
	*request
	item     T
	rows     []string // are from Rows and Held
	ownScope bool     // it has been in a group that failed, so it joins only its scope's queue
	alone    bool     // a group of its own scope has failed too, so it joins no queue
}

// ticket is one place of a member in a queue.
type ticket[T any] struct {
	*member[T]
	names []string    // are from Exclusive
	taken atomic.Bool // by a group, or by a client that has stopped waiting
	done  chan error
	// These are for the observer.
	ctx     context.Context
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
		if m.rows == nil && q.Rows != nil {
			m.rows = q.Rows(m.item)
		}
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
	owner := admission.Owner{Tenant: m.Scope, Name: m.Endpoint, Essential: m.essential}
	endWait := q.engine.config.Observer.startWait(ctx, "its group")
	release, err := q.places.Acquire(ctx, owner, 1)
	if err != nil {
		endWait()
		return unavailable(err)
	}
	defer release()
	t := &ticket[T]{member: m, done: make(chan error, 1), ctx: ctx, endWait: endWait}
	if q.Exclusive != nil {
		t.names = q.Exclusive(m.item)
	}
	if m.essential { // a late attempt can report while a newer one does
		t.names = append(t.names, m.Key)
	}

	q.mu.Lock()
	if time.Since(q.troubled[m.Scope].at) > isolateFor {
		delete(q.troubled, m.Scope)
		if q.AcrossScopes && !m.ownScope {
			owner.Tenant = ""
		}
	}
	if q.byOwner[owner] == nil {
		q.byOwner[owner] = &queue[T]{}
	}
	q.byOwner[owner].waiting = append(q.byOwner[owner].waiting, t)
	group := q.nextGroup(owner)
	q.mu.Unlock()
	switch {
	case len(group) == 1 && group[0] == t: // another goroutine would only add to a lone request's time
		q.run(owner, group)
	case group != nil:
		go q.run(owner, group)
	}
	select {
	case err := <-t.done:
		return err
	case <-ctx.Done():
		if t.taken.Swap(true) {
			return <-t.done
		}
		endWait()
		return unavailable(ctx.Err())
	}
}

// nextGroup takes a group from a queue if one should start, and removes the queue if it is idle. q.mu must be held.
//
// A group starts when the one before is committing, so that as many as possible share it. One that is large
// already starts sooner, unless it would check for locks and find those of the one before.
func (q *queues[T]) nextGroup(owner admission.Owner) (group []*ticket[T]) {
	queue := q.byOwner[owner]
	mayOverlap := queue.running == 1 && len(queue.waiting) >= minOverlap && !q.troubled[owner.Tenant].metLockLately()
	if queue.running > 0 && !mayOverlap {
		return nil
	}
	used := map[keyID]bool{}
	queue.waiting = slices.DeleteFunc(queue.waiting, func(t *ticket[T]) bool {
		if len(group) == maxGroup || slices.ContainsFunc(t.names, func(name string) bool { return used[keyID{t.Scope, name}] }) {
			return false
		}
		if !t.taken.Swap(true) {
			group = append(group, t)
			for _, name := range t.names {
				used[keyID{t.Scope, name}] = true
			}
		}
		return true
	})
	if group != nil {
		queue.running++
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
func (q *queues[T]) run(owner admission.Owner, tickets []*ticket[T]) {
	startNext := sync.OnceFunc(func() { q.startNext(owner) })
	defer startNext()
	j := job{scope: owner.Tenant, group: owner.Name, essential: owner.Essential, committing: startNext}
	if observe := q.engine.config.Observer.Group; observe != nil && !j.essential {
		observe(j.group, len(tickets))
	}
	members := make([]*member[T], len(tickets))
	for i, t := range tickets {
		members[i] = t.member
		t.endWait()
	}
	requests := requestsOf(members)
	scope := commonScope(requests)
	q.mu.Lock()
	checkLocks := q.troubled[owner.Tenant].metLockLately()
	q.mu.Unlock()
	if checkLocks {
		j.committing = nil // or the next group would find this one's locks
	}
	start := time.Now()
	err := q.engine.run(q.groupContext(tickets), batch{
		job: j, requests: requests, lookUpFirst: checkLocks,
		beforeClaim: func(ctx context.Context, tx *Tx) error {
			tx.planForLookups(ctx)
			if !checkLocks {
				return nil
			}
			return q.markHeld(ctx, tx, selectMembers(members, undecided))
		},
		handle: func(ctx context.Context, tx *Tx) error { return q.handle(ctx, tx, selectMembers(members, won)) },
	})
	if time.Since(start) > maxPause {
		q.isolateMajority(requests)
	}

	switch {
	case err == nil || errors.Is(err, ErrOutcomeUnknown) || errors.Is(err, admission.ErrOverloaded): // a smaller group would not help
	case scope == "":
		err = errGroupFailed
	case isConflict(err) && q.Held != nil && !checkLocks: // the members come back, and the held ones are then left out
		q.noteTrouble(scope, true)
	default:
		q.noteTrouble(scope, false)
		err = errGroupFailed
	}
	for _, t := range tickets {
		if err == nil || (t.verdict != won && t.verdict != undecided) {
			t.done <- t.verdict.err()
			continue
		}
		t.ownScope, t.alone = true, scope != "" && errors.Is(err, errGroupFailed)
		t.done <- err
	}
}

// groupContext is no member's context, since one client that leaves must not fail the others.
func (q *queues[T]) groupContext(tickets []*ticket[T]) context.Context {
	observe := q.engine.config.Observer.GroupContext
	if observe == nil {
		return context.Background()
	}
	requests := make([]context.Context, len(tickets))
	for i, t := range tickets {
		requests[i] = t.ctx
	}
	return observe(requests)
}

// isolateMajority follows a slow group. A scope that had over half of it keeps the others waiting, and gains
// little from sharing.
func (q *queues[T]) isolateMajority(requests []*request) {
	counts := map[string]int{}
	for _, r := range requests {
		if counts[r.Scope]++; counts[r.Scope] == len(requests)/2+1 {
			q.noteTrouble(r.Scope, false)
		}
	}
}

func (q *queues[T]) noteTrouble(scope string, metLock bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	t := q.troubled[scope]
	if t.at = time.Now(); metLock {
		t.metLockAt = t.at
	}
	q.troubled[scope] = t
}
