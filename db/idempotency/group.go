package idempotency

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sekali/sekali/db/idempotency/admission"
)

const (
	// maxGroup bounds the time for which a group holds its locks, and the work that one failure wastes.
	maxGroup = 256
	// checkLocksFor is how long a queue calls [Group.Held] first, after one of its groups met a lock.
	checkLocksFor = time.Second
)

// errGroupFailed sends each member on to a transaction of its own, so that only the one at fault fails.
var errGroupFailed = errors.New("idempotency: the group failed")

// SetHandler makes the effects of several requests of one scope and endpoint in
// one transaction, and returns an answer for each, in order.
//
// It must decide each item as if those before it had committed, and write
// nothing for an item that it refuses, since there is no savepoint. After an
// error it is called again for each item alone, so it must have no effect outside
// tx. Locks are waited for only briefly, and its queries are planned as look-ups
// by index.
type SetHandler[T any] func(ctx context.Context, tx *Tx, scope string, items []T) ([]Answer, error)

// Group commits concurrent requests together. Whatever requests of one scope
// arrive while a transaction is running share the next one. There is no timer,
// so a lone request loses nothing, and no request can tell that it was grouped.
type Group[T any] struct {
	// Held is optional, and must be set before the first request. When a group has
	// met a lock, it reports without waiting which items need a row that is locked, as
	// SKIP LOCKED can. Those wait, and the others stay together. Without it every
	// member of that group runs alone.
	Held func(ctx context.Context, tx *Tx, scope string, items []T) ([]bool, error)

	engine  *Engine
	handler SetHandler[T]
	places  admission.Limiter // in the running group and the next
	metLock sync.Map          // holds the queues that call Held first

	mu sync.Mutex
	// Each queue has a goroutine, which removes it when it is empty. It runs one transaction at a time: they
	// would only wait for each other's rows, and the longer one takes, the more requests share the next.
	queues map[admission.Owner][]*member[T]
}

type member[T any] struct {
	*request
	item  T
	taken atomic.Bool // by a group, or by a client that has stopped waiting
	held  bool
	done  chan error
}

// NewGroup returns a group that runs handler on engine.
func NewGroup[T any](engine *Engine, handler SetHandler[T]) *Group[T] {
	return &Group[T]{
		engine: engine, handler: handler, queues: map[admission.Owner][]*member[T]{},
		places: admission.Limiter{PerOwner: 2 * maxGroup, MaxWait: engine.waitTimeout()},
	}
}

// Do is [Engine.Do] for one item of the set-based handler.
//
// If the answer on success is known beforehand, pass it as expected: it is
// written with the claim, and the key's row is written again only if the handler
// answers otherwise. If not, pass the zero Answer.
func (g *Group[T]) Do(ctx context.Context, req Request, item T, expected Answer) (Result, error) {
	if expected.validate() != nil {
		expected = Answer{}
	}
	alone := false
	return g.engine.serve(ctx, req, func(r *request) error {
		r.expected = expected
		m := &member[T]{request: r, item: item, done: make(chan error, 1)}
		if !alone && r.Invalid == nil && !r.lookUpOnly {
			err := g.join(ctx, m)
			if alone = errors.Is(err, errGroupFailed); !alone {
				return err
			}
		}
		return g.engine.runAlone(ctx, r, func(ctx context.Context, tx *Tx) error {
			tx.planForLookups(ctx)
			return g.handle(ctx, tx, []*member[T]{m})
		})
	})
}

// join queues m for the next group, and waits until that has ended.
func (g *Group[T]) join(ctx context.Context, m *member[T]) error {
	queue := admission.Owner{Tenant: m.Scope, Name: m.Endpoint}
	release, err := g.places.Acquire(ctx, queue, 1)
	if err != nil {
		return unavailable(err)
	}
	defer release()
	g.mu.Lock()
	waiting, running := g.queues[queue]
	g.queues[queue] = append(waiting, m)
	g.mu.Unlock()
	if !running {
		go g.drain(queue)
	}
	select {
	case err := <-m.done:
		return err
	case <-ctx.Done():
		if m.taken.Swap(true) {
			return <-m.done
		}
		return unavailable(ctx.Err())
	}
}

// drain runs groups until the queue is empty.
func (g *Group[T]) drain(queue admission.Owner) {
	for expectReplays := false; ; {
		g.mu.Lock()
		waiting := g.queues[queue]
		if len(waiting) == 0 {
			delete(g.queues, queue)
			g.mu.Unlock()
			return
		}
		n := min(len(waiting), maxGroup)
		g.queues[queue] = slices.Clone(waiting[n:])
		g.mu.Unlock()

		if members := slices.DeleteFunc(waiting[:n], func(m *member[T]) bool { return m.taken.Swap(true) }); len(members) > 0 {
			expectReplays = g.run(queue, members, expectReplays)
		}
	}
}

// run runs one group, and tells each member how it ended. It reports whether the last member was a
// replay, since retries come in storms.
func (g *Group[T]) run(queue admission.Owner, members []*member[T], expectReplays bool) (lastWasReplay bool) {
	if observe := g.engine.config.Observer.Group; observe != nil {
		observe(queue.Name, len(members))
	}
	_, checkLocks := g.metLock.Load(queue)
	// It runs with no member's context, since one client that leaves must not fail the others.
	err := g.engine.run(context.Background(), batch{
		job: job{scope: queue.Tenant, group: queue.Name}, requests: requestsOf(members), skipLookUp: !expectReplays && !checkLocks,
		beforeClaim: func(ctx context.Context, tx *Tx) (_ []*request, err error) {
			tx.planForLookups(ctx)
			claiming := selectMembers(members, undecided)
			if checkLocks {
				claiming, err = g.dropHeld(ctx, tx, claiming)
			}
			return requestsOf(claiming), err
		},
		handle: func(ctx context.Context, tx *Tx) error { return g.handle(ctx, tx, selectMembers(members, won)) },
	})
	switch {
	case err == nil || errors.Is(err, ErrOutcomeUnknown) || errors.Is(err, admission.ErrOverloaded): // running alone would not help
	case isConflict(err) && g.Held != nil && !checkLocks: // the members come back, and the held ones are then left out
		g.metLock.Store(queue, true)
		time.AfterFunc(checkLocksFor, func() { g.metLock.Delete(queue) })
	default:
		err = errGroupFailed
	}

	lastWasReplay = members[len(members)-1].verdict == replay
	for _, m := range members {
		switch {
		case m.held:
			m.done <- errRowLocked
		case err != nil && (m.verdict == won || m.verdict == undecided):
			m.done <- err
		default:
			m.done <- m.verdict.err()
		}
	}
	return lastWasReplay
}

// dropHeld marks the members that need a locked row, and returns the others.
func (g *Group[T]) dropHeld(ctx context.Context, tx *Tx, members []*member[T]) ([]*member[T], error) {
	held, err := callForEach(ctx, tx, members, g.Held)
	for i := range held {
		members[i].held = held[i]
	}
	return slices.DeleteFunc(members, func(m *member[T]) bool { return m.held }), err
}

// handle makes the effects of members that have won their keys, and stores their answers.
func (g *Group[T]) handle(ctx context.Context, tx *Tx, members []*member[T]) error {
	answers, err := callForEach(ctx, tx, members, g.handler)
	if err != nil {
		return err
	}
	for i, m := range members {
		m.result.Answer = answers[i]
	}
	return g.engine.store(ctx, tx, requestsOf(members)...)
}

// callForEach calls a function of the caller's that returns a result for each member's item.
func callForEach[T, R any](ctx context.Context, tx *Tx, members []*member[T], fn func(context.Context, *Tx, string, []T) ([]R, error)) (results []R, err error) {
	defer recoverAsError(&err)
	items := make([]T, len(members))
	for i, m := range members {
		items[i] = m.item
	}
	err = tx.lend(ctx, func(ctx context.Context, tx *Tx) (err error) {
		results, err = fn(ctx, tx, members[0].Scope, items)
		return err
	})
	if err != nil || len(results) != len(items) {
		return nil, cmp.Or(err, fmt.Errorf("idempotency: got %d results for %d items", len(results), len(items)))
	}
	return results, nil
}

func selectMembers[T any](members []*member[T], v verdict) []*member[T] {
	return slices.DeleteFunc(slices.Clone(members), func(m *member[T]) bool { return m.verdict != v })
}

func requestsOf[T any](members []*member[T]) []*request {
	requests := make([]*request, len(members))
	for i, m := range members {
		requests[i] = m.request
	}
	return requests
}
