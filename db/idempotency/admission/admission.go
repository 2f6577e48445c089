// Package admission decides who may use something scarce, such as database
// connections or bytes of memory. It has one rule for sharing and one for waiting.
//
// An owner may hold at most twice as much as it leaves free. So a lone tenant can
// use two thirds of a [Limiter], and there is room for the next tenant however
// busy or stuck the others are.
//
// A request that does not fit waits its turn. Early in that wait it looks at how
// fast its queue has moved, and gives up if it would not be served in time. So
// overload is refused quickly, and a burst that can be served is served.
package admission

import (
	"cmp"
	"container/list"
	"context"
	"errors"
	"math"
	"sync"
	"time"
)

// ErrOverloaded means that a request would have waited too long.
var ErrOverloaded = errors.New("too many requests are waiting")

const (
	// A request looks at its queue after one of waitParts parts of MaxWait. It stays if the requests
	// ahead of it would be served in stayParts more.
	waitParts, stayParts = 8, 5
	// minQueue requests stay even if the queue has not moved, so that a short pause refuses no light load.
	minQueue = 8
)

// Owner is whose share a request counts against. Each owner has a queue of its own.
type Owner struct {
	// Tenant and Name together identify the owner.
	Tenant, Name string
}

// Limiter shares out a capacity. Set its fields before the first use.
type Limiter struct {
	// Capacity is how much there is, and PerOwner the most that one owner may hold.
	// Zero means no limit.
	Capacity, PerOwner int
	// MaxWait is the longest that a request waits. With zero, none is refused, and each waits for as long as its
	// context allows.
	MaxWait time.Duration

	mu      sync.Mutex
	used    int
	shares  map[Owner]*share
	waiting list.List // the shares that have a queue, in the order of their turns
}

// share is what one owner holds, and its queue.
type share struct {
	Owner
	held    int
	queue   list.List // of *waiter
	turn    *list.Element
	served  int // counts the waiters that have been granted
	staying int // the waiters that have looked at the queue and stayed
}

type waiter struct {
	size    int
	granted chan struct{}
}

// HasRoom reports whether [Limiter.Acquire] would grant size with no wait.
func (l *Limiter) HasRoom(owner Owner, size int) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	s := l.shareOf(owner)
	defer l.tidy(s)
	return s.queue.Len() == 0 && l.fits(s, size)
}

// TryAcquire is [Limiter.Acquire] for a request that cannot wait.
func (l *Limiter) TryAcquire(owner Owner, size int) (release func(), ok bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	s := l.shareOf(owner)
	defer l.tidy(s)
	if s.queue.Len() > 0 || !l.fits(s, size) {
		return nil, false
	}
	l.take(s, size)
	return func() { l.release(s, size) }, true
}

// Acquire waits until size fits in the owner's share. Call release once, when it is
// no longer needed. The error is [ErrOverloaded] or ctx's.
func (l *Limiter) Acquire(ctx context.Context, owner Owner, size int) (release func(), err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	s := l.shareOf(owner)
	release = func() { l.release(s, size) }
	if s.queue.Len() == 0 && l.fits(s, size) {
		l.take(s, size)
		return release, nil
	}
	w := &waiter{size: size, granted: make(chan struct{})}
	place, servedBefore := s.queue.PushBack(w), s.served
	l.tidy(s)

	patience := cmp.Or(l.MaxWait, math.MaxInt64)
	granted := l.await(ctx, w, patience/waitParts)
	if !granted && s.staying < minQueue+stayParts*(s.served-servedBefore) {
		s.staying++
		granted = l.await(ctx, w, patience-patience/waitParts)
		s.staying--
	}
	if granted {
		return release, nil
	}
	s.queue.Remove(place)
	l.tidy(s)
	l.grant() // a smaller request may have been waiting behind this one
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return nil, ErrOverloaded
}

// await gives up l.mu for at most d, and reports whether w has been granted.
func (l *Limiter) await(ctx context.Context, w *waiter, d time.Duration) bool {
	l.mu.Unlock()
	select {
	case <-w.granted:
	case <-ctx.Done():
	case <-time.After(d):
	}
	l.mu.Lock()
	select {
	case <-w.granted:
		return true
	default:
		return false
	}
}

// fits is the rule for sharing.
func (l *Limiter) fits(s *share, size int) bool {
	if l.PerOwner > 0 && s.held+size > l.PerOwner {
		return false
	}
	if l.Capacity == 0 {
		return true
	}
	left := l.Capacity - l.used - size
	return left >= 0 && (s.held == 0 || s.held+size <= 2*left)
}

func (l *Limiter) take(s *share, size int) {
	s.held, l.used = s.held+size, l.used+size
}

func (l *Limiter) release(s *share, size int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	s.held, l.used = s.held-size, l.used-size
	l.tidy(s)
	l.grant()
}

// grant serves the waiters that fit. Owners take turns.
func (l *Limiter) grant() {
	for turn := l.waiting.Front(); turn != nil && (l.Capacity == 0 || l.used < l.Capacity); {
		s, _ := turn.Value.(*share)
		w, _ := s.queue.Front().Value.(*waiter)
		if !l.fits(s, w.size) {
			turn = turn.Next()
			continue
		}
		l.take(s, w.size)
		s.served++
		s.queue.Remove(s.queue.Front())
		close(w.granted)
		l.waiting.MoveToBack(turn)
		l.tidy(s)
		turn = l.waiting.Front()
	}
}

func (l *Limiter) shareOf(owner Owner) *share {
	if l.shares == nil {
		l.shares = map[Owner]*share{}
	}
	if l.shares[owner] == nil {
		l.shares[owner] = &share{Owner: owner}
	}
	return l.shares[owner]
}

// tidy keeps s in l.waiting while it has a queue, and in l.shares while it is in use.
func (l *Limiter) tidy(s *share) {
	switch queued := s.queue.Len() > 0; {
	case queued && s.turn == nil:
		s.turn = l.waiting.PushBack(s)
	case !queued && s.turn != nil:
		l.waiting.Remove(s.turn)
		s.turn = nil
	}
	if s.turn == nil && s.held == 0 {
		delete(l.shares, s.Owner)
	}
}
