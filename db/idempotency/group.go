package idempotency

import (
	"cmp"
	"context"
	"fmt"
	"slices"
)

// SetHandler makes the effects of several requests of one endpoint in one
// transaction, and returns an answer for each, in order. scope is theirs, or empty
// if they have several, which only [Grouping.AcrossScopes] allows.
//
// It must decide each item as if those before it had committed, and write
// nothing for an item that it refuses, since there is no savepoint. After an
// error it is called again for fewer items, and at last for each alone, so it must
// have no effect outside tx. Locks are waited for only briefly, and its queries are
// planned as look-ups by index.
type SetHandler[T any] func(ctx context.Context, tx *Tx, scope string, items []T) ([]Answer, error)

// Grouping says which items may share a transaction. Its fields are optional, and
// must be set before the first request.
type Grouping[T any] struct {
	// AcrossScopes lets different scopes share one, so an item must know its own.
	// Leave it off on Citus, which cannot lock rows of several shards in one statement.
	AcrossScopes bool
	// Exclusive names what an item cannot share with another of its scope, such as a row
	// that both would change. Of two that have a name in common, the later goes in a later group.
	Exclusive func(item T) []string
	// Held is called for a second after a group of one scope has met a lock. For each item it
	// names a locked row that the item needs, or gives "". It must not wait, so use SKIP LOCKED.
	// Those items wait, and the others stay together. Without it they all run alone.
	Held func(ctx context.Context, tx *Tx, scope string, items []T) ([]string, error)
	// Lock waits for a row that Held has named. With it, the row is remembered until Lock
	// gets it, and the items that need it wait in memory instead of coming back to Held.
	Lock func(ctx context.Context, tx *Tx, scope, row string) error
	// Rows names the rows that an item needs, as Held does. With it, even a new item that
	// needs a remembered row joins no group, and so delays no other.
	Rows func(item T) []string
}

// Group commits concurrent requests together. Whatever requests arrive while a
// transaction is running share the next one, which may begin before that has ended.
// There is no timer, so a lone request loses nothing, and no request can tell that
// it was grouped.
type Group[T any] struct {
	Grouping[T]
	queues *queues[T]
}

// NewGroup returns a group that runs handler on engine.
func NewGroup[T any](engine *Engine, handler SetHandler[T]) *Group[T] {
	g := &Group[T]{}
	g.queues = newQueues(engine, &g.Grouping, func(ctx context.Context, tx *Tx, members []*member[T]) error {
		answers, err := callForEach(ctx, tx, members, handler)
		for i, answer := range answers {
			members[i].result.Answer = answer
			tx.store(members[i].request)
		}
		return err
	})
	return g
}

// Do is [Engine.Do] for one item of the set-based handler.
// expected is [Request.Expected], and may be the zero Answer.
func (g *Group[T]) Do(ctx context.Context, req Request, item T, expected Answer) (Result, error) {
	req.Expected = expected
	m := &member[T]{item: item}
	return g.queues.engine.serve(ctx, req, func(r *request) error {
		m.request = r
		return g.queues.try(ctx, m)
	})
}

// callForEach calls a function of the caller's that returns a result for each member's item.
func callForEach[T, R any](ctx context.Context, tx *Tx, members []*member[T], fn func(context.Context, *Tx, string, []T) ([]R, error)) (results []R, err error) {
	items := make([]T, len(members))
	for i, m := range members {
		items[i] = m.item
	}
	err = tx.lend(ctx, func(ctx context.Context, tx *Tx) (err error) {
		results, err = fn(ctx, tx, commonScope(requestsOf(members)), items)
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
