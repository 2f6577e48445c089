// Package lanes gathers concurrent items into batches. The items that enter a lane while it is at work share its
// next batch. There is no timer, so a lone item does not wait.
package lanes

import (
	"context"
	"slices"
	"sync"
)

// MaxBatch bounds the time that one batch takes, and the work that its failure wastes.
const MaxBatch = 256

// Name names something that items may compete for.
type Name struct{ Owner, Name string }

// Needs says what keeps an item apart from others in its lane. Two batches that have a name in common never run at
// the same time, and two items that have an exclusive name in common never share a batch.
type Needs struct{ Shared, Exclusive []Name }

// Lanes has a lane for each key that has items. Set Run before the first use.
type Lanes[K comparable, T any] struct {
	// Run does a batch's work.
	Run func(key K, batch []T)

	mu    sync.Mutex
	lanes map[K]*lane[T]
}

type lane[T any] struct {
	waiting []*entry[T]
	running int // batches
	atWork  int // the items in those
	inUse   map[Name]bool
}

type entry[T any] struct {
	item  T
	names []Name // the exclusive ones come first
	needs Needs
	// turn gets the batch that this item's goroutine is to run, or nil once another's has run the item.
	turn chan []*entry[T]
}

// Exists reports whether a lane has items.
func (ls *Lanes[K, T]) Exists(key K) bool {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	return ls.lanes[key] != nil
}

// Uses reports whether a lane is running a batch that has a name.
func (ls *Lanes[K, T]) Uses(key K, name Name) bool {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	return ls.lanes[key] != nil && ls.lanes[key].inUse[name]
}

// Do returns once a batch with item has run. It returns ctx's error only if no batch has taken the item.
func (ls *Lanes[K, T]) Do(ctx context.Context, key K, item T, needs Needs) error {
	e := &entry[T]{item: item, names: slices.Concat(needs.Exclusive, needs.Shared), needs: needs, turn: make(chan []*entry[T], 1)}
	l := ls.enter(key, e)
	var batch []*entry[T]
	select {
	case batch = <-e.turn:
	case <-ctx.Done():
		if ls.leave(key, l, e) {
			return ctx.Err()
		}
		batch = <-e.turn
	}
	if batch != nil {
		ls.run(key, l, batch)
	}
	return nil
}

func (ls *Lanes[K, T]) enter(key K, e *entry[T]) *lane[T] {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	l := ls.lanes[key]
	if l == nil {
		if l = (&lane[T]{inUse: map[Name]bool{}}); ls.lanes == nil {
			ls.lanes = map[K]*lane[T]{}
		}
		ls.lanes[key] = l
	}
	if l.waiting = append(l.waiting, e); !containsAny(l.inUse, e.names) {
		ls.advance(key, l)
	}
	return l
}

// leave takes e out of its lane, unless a batch has taken it.
func (ls *Lanes[K, T]) leave(key K, l *lane[T], e *entry[T]) (left bool) {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	place := slices.Index(l.waiting, e)
	if place >= 0 {
		l.waiting = slices.Delete(l.waiting, place, place+1)
		ls.advance(key, l)
	}
	return place >= 0
}

func (ls *Lanes[K, T]) run(key K, l *lane[T], batch []*entry[T]) {
	items := make([]T, len(batch))
	for i, e := range batch {
		items[i] = e.item
	}
	defer func() {
		ls.end(key, l, batch)
		for _, e := range batch[1:] {
			e.turn <- nil
		}
	}()
	ls.Run(key, items)
}

func (ls *Lanes[K, T]) end(key K, l *lane[T], batch []*entry[T]) {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	l.running, l.atWork = l.running-1, l.atWork-len(batch)
	for _, e := range batch {
		for _, name := range e.names {
			delete(l.inUse, name)
		}
	}
	ls.advance(key, l)
}

// advance starts the batches that can start, and forgets the lane if it is empty. ls.mu must be held.
func (ls *Lanes[K, T]) advance(key K, l *lane[T]) {
	// A second batch starts beside the first once it would be as large. Fewer items gain more by sharing the next one.
	for l.running < 2 && len(l.waiting) >= max(1, l.atWork) {
		batch := l.takeBatch()
		if batch == nil {
			break
		}
		l.running, l.atWork = l.running+1, l.atWork+len(batch)
		batch[0].turn <- batch
	}
	if l.running == 0 {
		delete(ls.lanes, key)
	}
}

// takeBatch takes the waiting items that can run now. Later items leave the names of the oldest one that cannot,
// so that it does not wait for ever.
func (l *lane[T]) takeBatch() (batch []*entry[T]) {
	taken, isFirstLeft := map[Name]bool{}, true
	l.waiting = slices.DeleteFunc(l.waiting, func(e *entry[T]) bool {
		fits := len(batch) < MaxBatch && !containsAny(l.inUse, e.names) && !containsAny(taken, e.names)
		if fits {
			batch = append(batch, e)
			addAll(taken, e.needs.Exclusive)
		} else if isFirstLeft && containsAny(l.inUse, e.names) {
			addAll(taken, e.names)
			isFirstLeft = false
		}
		return fits
	})
	for _, e := range batch {
		addAll(l.inUse, e.names)
	}
	return batch
}

func containsAny(set map[Name]bool, names []Name) bool {
	return len(set) > 0 && slices.ContainsFunc(names, func(name Name) bool { return set[name] })
}

func addAll(set map[Name]bool, names []Name) {
	for _, name := range names {
		set[name] = true
	}
}
