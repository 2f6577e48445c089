package idempotency

import (
	"context"

	"github.com/sekali/sekali/db/idempotency/internal/enginedb"
	"github.com/sekali/sekali/db/keydb"
)

// SetHandler makes the effects of several requests of one endpoint in one
// transaction, and returns an answer for each, in order. scope is theirs, or empty
// if they have several, which only [Grouping.AcrossScopes] allows.
//
// It must decide each item as if those before it had committed, and write
// nothing for an item that it refuses, since there is no savepoint. After an
// error it is called again for fewer items, and at last for each alone, so it must
// have no effect outside tx. Its queries are planned as look-ups by index.
//
// If rows are often locked, it should wait only for those that [MayWait] allows,
// and answer [Busy] for an item whose row it did not get.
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
	// Rows names the rows that an item locks, as [Busy] does. With it, two groups do not compete for
	// a row, and an item whose row has a lane goes straight there.
	Rows func(item T) []string
	// ReadAhead saves the handler a round trip. It is called before it with all of a group's items, replays too, and its
	// first query is sent with the statement that claims or locks their keys. It may lock rows, and must not write.
	ReadAhead func(ctx context.Context, tx *Tx, items []T) error
}

// withReadAhead makes the query that claims or locks the members' keys, and has ReadAhead called in its round trip.
func (g *Grouping[T]) withReadAhead(ctx context.Context, tx *transaction, items []T, takeKeys func(*enginedb.Queries) error) error {
	if g.ReadAhead == nil {
		return takeKeys(tx.queries)
	}
	return tx.DB().Together(ctx, func(db keydb.DBTX) error { return takeKeys(enginedb.New(db)) }, func() error {
		return tx.Lend(ctx, func(ctx context.Context, lent *Tx) error { return g.ReadAhead(ctx, lent, items) })
	})
}

// Busy is a [SetHandler]'s answer for an item that it has left out, because another transaction has locked a row
// that the item needs. The item's key stays free. It runs again in a lane for that row, where it may wait.
func Busy(row string) Answer { return Answer{busyRow: row} }

type laneKey struct{}

// MayWait says what the handler that was given ctx may wait for. In the lane of a [Busy] row, it returns that row,
// which the handler should wait for before it locks any other. For an item that runs alone, all is true. Every other
// row should be taken with SKIP LOCKED.
func MayWait(ctx context.Context) (row string, all bool) {
	at, isInLane := ctx.Value(laneKey{}).(lane)
	return at.row, !isInLane
}

// Group commits concurrent requests together. The requests that arrive while its
// transactions are at work share the next one. There is no timer, so a lone request
// loses nothing, and no request can tell that it was grouped.
type Group[T any] struct {
	Grouping[T]
	groups *groups[T, Result]
}

// NewGroup returns a group that runs handler on engine.
func NewGroup[T any](engine *Engine, handler SetHandler[T]) *Group[T] {
	g := &Group[T]{}
	g.groups = newGroups(engine.withPlanForLookups(true), engine.requests, &g.Grouping, func(ctx context.Context, tx *transaction, members []*member[T, Result]) (bool, error) {
		claims, answers, err := claimAndHandle(ctx, tx, &g.Grouping, members, handler)
		wrote := false
		for i := 0; i < len(claims) && err == nil; i++ {
			if claims[i].won {
				err = tx.finish(ctx, claims[i], answers[i])
			}
			members[i].result, members[i].err, wrote = &claims[i].Result, claims[i].err, wrote || claims[i].won
		}
		return wrote, err
	})
	return g
}

// Do is [Engine.Do] for one item of the set-based handler.
// expected is [Request.Expected], and may be the zero Answer.
func (g *Group[T]) Do(ctx context.Context, req Request, item T, expected Answer) (Result, error) {
	req.Expected = expected
	e, m := g.groups.engine, &member[T, Result]{Request: &req, item: item}
	return e.serve(ctx, &req, e.replay, func(waitsLong bool) (Result, error) { return g.groups.try(ctx, m, waitsLong) })
}

// claimAndHandle claims the members' keys, and calls handler with the items of those that have won. It returns
// each member's claim, and its result if it has won.
func claimAndHandle[T, R, H any](
	ctx context.Context, tx *transaction, grouping *Grouping[T], members []*member[T, R], handler func(context.Context, *Tx, string, []T) ([]H, error),
) (claims []*claim, results []H, err error) {
	err = grouping.withReadAhead(ctx, tx, itemsOf(members), func(q *enginedb.Queries) (err error) {
		claims, err = tx.claimAll(ctx, q, requestsOf(members))
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	var winners []*member[T, R]
	for i, m := range members {
		if claims[i].won && m.Invalid != nil { // it runs alone
			return nil, nil, m.Invalid
		} else if claims[i].won {
			winners = append(winners, m)
		}
	}
	handled, err := callForEach(ctx, tx, winners, handler)
	if err != nil {
		return nil, nil, err
	}
	results = make([]H, len(members))
	for i, c := range claims {
		if c.won {
			results[i], handled = handled[0], handled[1:]
		}
	}
	return claims, results, nil
}
