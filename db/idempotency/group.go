package idempotency

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgerrcode"
)

// maxGroup bounds the time for which a group holds its locks, and the work that one failure wastes.
const maxGroup = 256

// SetHandler makes the effects of several requests of one scope and endpoint in
// one transaction, and returns an answer for each, in order.
//
// It must decide each item as if those before it had committed, and write
// nothing for an item that it refuses, since there is no savepoint. After an
// error it is called again with fewer items, so it must have no effect outside
// tx. Locks are waited for only briefly, and its queries are planned as look-ups
// by index.
type SetHandler[T any] func(ctx context.Context, tx *Tx, scope string, items []T) ([]Answer, error)

// Group commits concurrent requests together. Whatever requests of one scope
// arrive while a transaction is running share the next one. There is no timer,
// so a lone request loses nothing, and no request can tell that it was grouped.
type Group[T any] struct {
	// Held is optional, and must be set before the first request. When a group has
	// met a lock, it reports without waiting which items need a row that is held, as
	// SKIP LOCKED can. Without it they are found by halving, which is slow if they are many.
	Held func(ctx context.Context, tx *Tx, scope string, items []T) ([]bool, error)

	engine  *Engine
	handler SetHandler[T]

	lastWaited atomic.Int64 // the second in which a blocked request last waited for a lock

	mu    sync.Mutex
	lanes map[laneID]*lane[T] // each has a goroutine, which removes it when it is empty
}

// lane is the queue of one scope and endpoint. It runs one transaction at a time: they would only
// wait for each other's rows, and the longer one takes, the more requests share the next.
type lane[T any] struct {
	fresh    []*member[T]
	blocked  []*member[T] // they have met a held row
	backedUp bool
}

type member[T any] struct {
	keyed    // with the expected answer
	item     T
	arrived  time.Time
	tries    int
	done     chan reply
	replayed bool // for the lane's goroutine
}

func (m *member[T]) finish(r reply) {
	m.replayed = r.result.Replayed
	m.done <- r
}

type reply struct {
	result Result
	err    error
}

// NewGroup returns a group that runs handler on engine.
func NewGroup[T any](engine *Engine, handler SetHandler[T]) *Group[T] {
	return &Group[T]{engine: engine, handler: handler, lanes: map[laneID]*lane[T]{}}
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
	m := &member[T]{keyed: keyed{req, expected}, item: item, arrived: time.Now(), done: make(chan reply, 1)}
	return g.engine.serve(ctx, req, steps{
		run:  func(deadline time.Time) (Result, error) { return g.do(ctx, m, deadline) },
		look: func() (Result, error) { return g.engine.look(ctx, req) },
	})
}

// do submits m until no other transaction is in its way. It waits for one here, between tries, where
// it holds no connection and no lock that another request may need.
func (g *Group[T]) do(ctx context.Context, m *member[T], keyDeadline time.Time) (Result, error) {
	rowDeadline := time.Now().Add(g.engine.patience())
	deadline, timedOut := rowDeadline, errOverloaded
	for ; ; m.tries++ {
		r := g.submit(ctx, m, deadline, timedOut)
		switch {
		case errors.Is(r.err, ErrInFlight):
			deadline = keyDeadline
		case lostRace(r.err):
			deadline = rowDeadline
		default:
			return r.result, r.err
		}
		timedOut = r.err
		left := time.Until(deadline)
		if left <= 0 {
			return Result{}, r.err
		}
		if err := sleep(ctx, min(left, time.Millisecond<<min(m.tries, 8))); err != nil {
			return Result{}, err
		}
	}
}

// lostRace reports whether err came from another transaction's holding a row.
func lostRace(err error) bool {
	if err == nil {
		return false
	}
	code := sqlState(err)
	return code == pgerrcode.LockNotAvailable || code == pgerrcode.DeadlockDetected
}

// submit queues m and waits for its reply. It gives up only while m is still queued.
func (g *Group[T]) submit(ctx context.Context, m *member[T], deadline time.Time, timedOut error) reply {
	id := laneID{m.Scope, m.Endpoint}
	g.mu.Lock()
	l := g.lanes[id]
	if l == nil {
		l = &lane[T]{}
		g.lanes[id] = l
		go g.drain(id, l)
	}
	queue := &l.fresh
	if m.tries > 0 {
		queue = &l.blocked
	} else if l.backedUp && len(l.fresh) >= maxGroup {
		g.mu.Unlock()
		return reply{err: errOverloaded}
	}
	*queue = append(*queue, m)
	g.mu.Unlock()

	timer := time.NewTimer(time.Until(deadline))
	defer timer.Stop()
	select {
	case r := <-m.done:
		return r
	case <-ctx.Done():
		timedOut = unavailable(ctx.Err())
	case <-timer.C:
	}

	g.mu.Lock()
	i := slices.Index(*queue, m)
	if i >= 0 {
		*queue = slices.Delete(*queue, i, i+1)
	}
	g.mu.Unlock()
	if i < 0 {
		return <-m.done
	}
	return reply{err: timedOut}
}

// drain runs the lane until it is empty. A group and a blocked request take turns.
func (g *Group[T]) drain(id laneID, l *lane[T]) {
	for storm := false; ; {
		g.mu.Lock()
		fresh, blocked := take(&l.fresh, maxGroup), take(&l.blocked, 1)
		if len(fresh)+len(blocked) == 0 {
			delete(g.lanes, id)
			g.mu.Unlock()
			return
		}
		l.backedUp = len(fresh) == maxGroup && (l.backedUp || time.Since(fresh[0].arrived) > backedUpAfter)
		g.mu.Unlock()

		if len(fresh) > 0 {
			if observe := g.engine.observer.Group; observe != nil {
				observe(id.endpoint, len(fresh))
			}
			// Retries come in storms, and a plain read answers them in one round trip. A group whose last
			// member was one is taken for a sign.
			last := fresh[len(fresh)-1]
			if storm {
				fresh = g.replay(fresh)
			}
			g.run(fresh, true, time.Now())
			storm = last.replayed
		}
		if len(blocked) > 0 {
			// It only probes, since the lane would wait with it. Once a second it waits, or a row that
			// other servers pass between them might never be found free.
			second := time.Now().Unix()
			if g.run(blocked, g.lastWaited.Swap(second) != second, time.Now()) {
				g.release(l)
			}
		}
	}
}

// release runs the blocked requests together, since one of them has just got through.
func (g *Group[T]) release(l *lane[T]) {
	g.mu.Lock()
	blocked := take(&l.blocked, maxGroup)
	g.mu.Unlock()
	g.run(blocked, false, time.Now())
}

func take[T any](queue *[]*member[T], n int) []*member[T] {
	n = min(n, len(*queue))
	taken := slices.Clone((*queue)[:n])
	*queue = slices.Delete(*queue, 0, n)
	return taken
}
