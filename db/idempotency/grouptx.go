package idempotency

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime/debug"
	"slices"
	"time"

	"github.com/jackc/pgerrcode"

	"github.com/sekali/sekali/db/keydb"
)

// replay answers the members whose keys have finished, with no transaction, and returns the others.
func (g *Group[T]) replay(members []*member[T]) (others []*member[T]) {
	keys := make([]string, len(members))
	for i, m := range members {
		keys[i] = m.Key
	}
	// After an error their transaction meets it, or does not.
	found, _ := g.engine.findAll(context.Background(), members[0].Scope, members[0].Endpoint, keys)
	for _, m := range members {
		if winner := found[m.Key]; winner != nil && winner.finished() {
			result, err := winner.replay(m.Request)
			m.finish(reply{result, err})
		} else {
			others = append(others, m)
		}
	}
	return others
}

// run gives every member its reply, and reports whether their first transaction got through. When that
// fails it runs each half without waiting for locks, and so on, until the failure is one member's alone or
// the engine's patience, counted from start, has run out.
func (g *Group[T]) run(members []*member[T], patient bool, start time.Time) (through bool) { //nolint:unparam // drain uses it
	if len(members) == 0 || time.Since(start) > g.engine.patience() {
		for _, m := range members {
			m.finish(reply{err: errOverloaded})
		}
		return false
	}
	replies, err := g.commit(members, patient)
	if len(members) == 1 && sqlState(err) == pgerrcode.UniqueViolation {
		// The handler found a value free, and another transaction then committed it. Now it will see that.
		replies, err = g.commit(members, patient)
	}
	if err != nil && len(members) > 1 && !errors.Is(err, errDatabaseAway) && !errors.Is(err, ErrOutcomeUnknown) {
		if free := g.dropHeld(members, err); len(free) < len(members) {
			g.run(free, false, start)
		} else {
			g.run(members[:len(members)/2], false, start)
			g.run(members[len(members)/2:], false, start)
		}
		return false
	}
	for i, m := range members {
		if err != nil && !replies[i].result.Replayed && replies[i].err == nil {
			replies[i] = reply{err: err}
		}
		m.finish(replies[i])
	}
	return err == nil && !errors.Is(replies[0].err, ErrInFlight)
}

// dropHeld gives the group's failure to the members that need a held row, and returns the others.
func (g *Group[T]) dropHeld(members []*member[T], failure error) (free []*member[T]) {
	if g.Held == nil || !lostRace(failure) {
		return members
	}
	items := make([]T, len(members))
	for i, m := range members {
		items[i] = m.item
	}
	var held []bool
	err := g.transact(false, func(ctx context.Context, tx *Tx) (err error) {
		held, err = g.Held(ctx, tx, members[0].Scope, items)
		return err
	})
	if err != nil || len(held) != len(members) {
		return members
	}
	for i, m := range members {
		if held[i] {
			m.finish(reply{err: failure})
		} else {
			free = append(free, m)
		}
	}
	return free
}

// commit runs members in one transaction. After an error, only the replies that came from keys that
// had already committed still hold.
func (g *Group[T]) commit(members []*member[T], patient bool) (replies []reply, err error) {
	replies = make([]reply, len(members))
	return replies, g.transact(patient, func(ctx context.Context, tx *Tx) error {
		if err := g.claim(ctx, tx, members, replies); err != nil {
			return err
		}
		return g.handle(ctx, tx, members, replies)
	})
}

// transact runs fn with no member's context, since one client that leaves must not fail the others.
func (g *Group[T]) transact(patient bool, fn func(context.Context, *Tx) error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("idempotency: the handler panicked: %v\n%s", p, debug.Stack())
		}
	}()
	return g.engine.transact(context.Background(), func(ctx context.Context, tx *Tx) error {
		settings := keydb.New(tx.Pipeline())
		setWait := settings.WaitNoLonger
		if patient {
			setWait = settings.WaitBriefly
		}
		if err := errors.Join(settings.PlanForLookups(ctx), setWait(ctx)); err != nil {
			return err
		}
		return g.engine.bounded(fn)(ctx, tx)
	})
}

// claim claims the members' keys, and fills in the replies of those that an earlier request holds. For
// the others it notes when the expected answer, if it was written, expires.
func (g *Group[T]) claim(ctx context.Context, tx *Tx, members []*member[T], replies []reply) error {
	keys := make([]keyed, len(members))
	unclaimed := make(map[string]int, len(members)) // flights keep a key from being here twice
	for i, m := range members {
		keys[i], unclaimed[m.Key] = m.keyed, i
	}
	q := keydb.New(tx)
	params := g.engine.keyParams(keys)
	claimed, err := q.ClaimKeys(ctx, params)
	if err != nil {
		return claimError(err)
	}
	for _, k := range claimed {
		if k.ExpiresAt != nil {
			replies[unclaimed[k.Key]].result.ExpiresAt = *k.ExpiresAt
		}
		delete(unclaimed, k.Key)
	}
	if len(unclaimed) == 0 {
		return nil
	}

	// A finished key needs no lock, so replays write no WAL.
	found, err := inForce(q.FindKeys(ctx, keydb.FindKeysParams{TenantID: params.TenantID, Endpoint: params.Endpoint, Keys: slices.Collect(maps.Keys(unclaimed))}))
	if err != nil {
		return err
	}
	for key, winner := range found {
		i := unclaimed[key]
		replies[i].result, replies[i].err = winner.replay(members[i].Request)
		delete(unclaimed, key)
	}
	// What is left has expired, or was swept a moment ago.
	for _, i := range unclaimed {
		winner, err := g.engine.claim(ctx, tx, members[i].Request)
		if err != nil {
			return err
		}
		if winner != nil {
			replies[i].result, replies[i].err = winner.replay(members[i].Request)
		}
	}
	return nil
}

// handle runs the handler on the members that have no reply yet, and stores the answers that their
// claims do not already hold.
func (g *Group[T]) handle(ctx context.Context, tx *Tx, members []*member[T], replies []reply) error {
	items, positions := make([]T, 0, len(members)), make([]int, 0, len(members))
	for i, m := range members {
		if !replies[i].result.Replayed && replies[i].err == nil {
			items, positions = append(items, m.item), append(positions, i)
		}
	}
	if len(items) == 0 {
		return nil
	}
	answers, err := g.handler(ctx, tx, members[0].Scope, items)
	if err != nil {
		return err
	}
	if len(answers) != len(items) {
		return fmt.Errorf("idempotency: the handler gave %d answers to %d requests", len(answers), len(items))
	}

	var unstored []keyed
	for n, i := range positions {
		result := &replies[i].result
		result.Answer, result.RequestID = answers[n], members[i].ID
		if !result.Stored() || !result.equal(members[i].answer) {
			result.ExpiresAt = time.Time{}
			unstored = append(unstored, keyed{members[i].Request, result.Answer})
		}
	}
	if len(unstored) == 0 {
		return nil
	}
	expiresAt, err := g.engine.store(ctx, tx, unstored...)
	for _, i := range positions {
		if !replies[i].result.Stored() {
			replies[i].result.ExpiresAt = expiresAt
		}
	}
	return err
}
