package idempotency

import (
	"context"
	"fmt"
	"sync"
	"time"
)

// Bounds on the requests that are inside an engine at once.
const (
	// maxPerEndpoint is for one scope on one endpoint: a full queue of transfers
	// drains in a fraction of a second.
	maxPerEndpoint = 1024
	// Past crowded that bound shrinks, so that a few busy scopes cannot fill the
	// engine for the rest.
	crowded               = 2048
	maxPerEndpointCrowded = 64
	maxInEngine           = 4096
)

// backedUpAfter is the wait that shows a queue to be overloaded, however short it is. Until it has drained
// it then holds only its next turn, so that the rest hear no at once, and not at a timeout.
const backedUpAfter = 2 * time.Second

var errOverloaded = fmt.Errorf("%w: too many requests are waiting", ErrUnavailable)

// gate bounds the queues, and keeps any one scope from holding the whole pool.
type gate struct {
	share int // the connections that one scope may hold

	mu       sync.Mutex
	total    int
	admitted map[laneID]int
	slots    map[queueID]*slots
}

type laneID struct{ scope, endpoint string }

// queueID names a scope's queue for connections. The reads of keys have one apart, so that a replay does
// not wait behind transactions that are waiting for locks.
type queueID struct {
	scope string
	reads bool
}

type slots struct {
	taken    chan struct{}
	users    int // holding one, or waiting
	backedUp bool
}

func newGate(poolSize int) *gate {
	return &gate{
		share:    max(1, poolSize-max(1, poolSize/4)),
		admitted: map[laneID]int{},
		slots:    map[queueID]*slots{},
	}
}

// admit reports whether there is room for another request. If so, call dismiss when it ends.
func (g *gate) admit(id laneID) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	n := g.admitted[id]
	if n >= maxPerEndpoint || g.total >= maxInEngine || (g.total >= crowded && n >= maxPerEndpointCrowded) {
		return false
	}
	g.admitted[id] = n + 1
	g.total++
	return true
}

// backedUp reports whether scope should start nothing more that needs a slot.
func (g *gate) backedUp(scope string) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	full := func(s *slots) bool { return s != nil && s.backedUp && s.users >= 2*g.share }
	return full(g.slots[queueID{scope, false}]) || full(g.slots[queueID{scope, true}])
}

func (g *gate) dismiss(id laneID) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.total--
	if g.admitted[id]--; g.admitted[id] == 0 {
		delete(g.admitted, id)
	}
}

// takeSlot waits until the queue holds less than its share of the pool.
func (g *gate) takeSlot(ctx context.Context, id queueID, patience time.Duration) (leave func(), err error) {
	g.mu.Lock()
	s := g.slots[id]
	if s == nil {
		s = &slots{taken: make(chan struct{}, g.share)}
		g.slots[id] = s
	}
	s.users++
	g.mu.Unlock()

	start := time.Now()
	select {
	case s.taken <- struct{}{}:
	case <-ctx.Done():
		err = unavailable(ctx.Err())
	case <-time.After(patience):
		err = errOverloaded
	}
	waited := time.Since(start)
	forget := func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		if s.users--; s.users == 0 {
			delete(g.slots, id)
		}
		s.backedUp = (s.backedUp || waited > backedUpAfter) && s.users >= g.share
	}
	if err != nil {
		forget()
		return nil, err
	}
	return func() { <-s.taken; forget() }, nil
}
