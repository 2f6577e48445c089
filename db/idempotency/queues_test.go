package idempotency_test

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/sekali/sekali/db/idempotency"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

func newMixed(t *testing.T) *grouped {
	g := newGrouped(t)
	if g.OnCitus() {
		t.Skip("Citus cannot mix scopes")
	}
	g.group.AcrossScopes = true
	return g
}

// sendAs is send for a scope.
func (g *grouped) sendAs(scope, key, item string) func() outcome {
	req := idempotency.Request{Scope: scope, Endpoint: "job", Key: key, Fingerprint: idempotency.NewFingerprint([]byte(item))}
	return Later(func() outcome { return outcomeOf(g.group.Do(context.Background(), req, item, idempotency.Answer{})) })
}

func TestScopesThatShareATransactionKeepTheirOwnKeys(t *testing.T) {
	g := newMixed(t)
	// The first answer is stored outside the group, which would isolate the scope if that happened to be slow.
	first := idempotency.Request{Scope: "0", Endpoint: "job", Key: "k", Fingerprint: idempotency.NewFingerprint([]byte("0"))}
	Must(t, outcomeOf(g.engine(idempotency.Config{}).Do(t.Context(), first, effect("0", 201))).err)
	release := g.stall()
	var sent []func() outcome
	for i := range 10 {
		sent = append(sent, g.sendAs(fmt.Sprint(i), "k", fmt.Sprint(i)))
	}
	release(10)
	for i, s := range sent {
		name := fmt.Sprint(i)
		Equal(t, "the answer", fmt.Sprintln(string(s().Body), s().Replayed, s().err), fmt.Sprintln(name, i == 0, nil))
		Equal(t, "the stored answer", Value[string](g.DB, "SELECT encode(body, 'escape') FROM idempotency.keys WHERE tenant_id = $1", name), name)
		Equal(t, "its effects", g.effects(name), 1)
	}
	Equal(t, "group sizes", fmt.Sprint(g.groupSizes()), "[1 10]")
}

func TestScopeThatFailsAMixedGroupLeavesTheOthersInGroups(t *testing.T) {
	g := newMixed(t)
	release := g.stall()
	failing := g.sendAs("failing", "k", "bad statement")
	var sent []func() outcome
	for i := range 40 {
		sent = append(sent, g.sendAs("other", fmt.Sprint(i), "x"))
	}
	release(41)
	for _, s := range sent {
		Must(t, s().err)
	}
	Equal(t, "it failed", failing().err != nil, true)
	Equal(t, "effects", g.effects("x"), 40)
	if n := Value[int](g.DB, "SELECT count(DISTINCT xmin::text) FROM idempotency.keys WHERE tenant_id = 'other'"); n > 20 {
		t.Errorf("the other scope's 40 requests took %d transactions", n)
	}
}

func TestItemsWithAnExclusiveNameNeverShareAGroup(t *testing.T) {
	g := newGrouped(t)
	g.group.Exclusive = func(item string) []string { return strings.Fields(strings.TrimPrefix(item, "free")) }
	release := g.stall()
	var sent []func() outcome
	for i, item := range []string{"row", "row", "row", "free", "free"} {
		sent = append(sent, g.send(t.Context(), fmt.Sprint(i), item))
	}
	release(5)
	for _, s := range sent {
		Must(t, s().err)
	}
	Equal(t, "group sizes", fmt.Sprint(g.groupSizes()), "[1 3 1 1]")
}

// findHeld says that the item "held" needs a locked row of that name.
func findHeld(_ context.Context, _ *idempotency.Tx, _ string, items []string) ([]string, error) {
	rows := make([]string, len(items))
	for i, item := range items {
		if item == "held" {
			rows[i] = item
		}
	}
	return rows, nil
}

// rememberLocks gives the group all that it needs to remember rows. An item's rows are its words.
func (g *grouped) rememberLocks() (found, arrived *atomic.Int32) {
	found, arrived = &atomic.Int32{}, &atomic.Int32{}
	g.group.Held = func(ctx context.Context, tx *idempotency.Tx, scope string, items []string) ([]string, error) {
		found.Add(1)
		return findHeld(ctx, tx, scope, items)
	}
	g.group.Lock = func(ctx context.Context, tx *idempotency.Tx, _, row string) error {
		_, err := tx.Exec(ctx, "SELECT FROM effects WHERE name = $1 FOR UPDATE", row)
		return err
	}
	g.group.Rows = func(item string) []string {
		if item == "held" {
			arrived.Add(1)
		}
		return strings.Fields(item)
	}
	return found, arrived
}

func TestRequestsForARowThatIsKnownToBeLockedJoinNoGroup(t *testing.T) {
	g := newGrouped(t)
	ctx := t.Context()
	found, arrived := g.rememberLocks()
	Must(t, g.send(ctx, "earlier", "held")().err)
	release := g.Hold("SELECT FROM effects WHERE name = 'held' FOR UPDATE")
	blocked := []func() outcome{g.send(ctx, "first", "held")}
	Eventually(t, "the lock to be found", func() bool { return found.Load() > 0 })
	Must(t, g.send(ctx, "free", "x")().err) // it follows the group that found the lock

	groups := len(g.groupSizes())
	for i := range 20 {
		blocked = append(blocked, g.send(ctx, fmt.Sprint(i), "held"))
	}
	Eventually(t, "all to arrive", func() bool { return arrived.Load() == 21 })
	Equal(t, "a retry is replayed meanwhile", g.send(ctx, "earlier", "held")().Replayed, true)
	Equal(t, "groups while the row is locked", len(g.groupSizes()), groups)

	release()
	Eventually(t, "the row to be found free, though only replays try it", func() bool {
		Must(t, g.send(ctx, "earlier", "held")().err)
		return len(g.groupSizes()) > groups
	})
	for _, s := range blocked {
		Must(t, s().err)
	}
	Equal(t, "effects", g.effects("held"), 22)
}

func TestLargeGroupStartsWhileTheOneBeforeIsAtWork(t *testing.T) {
	g := newGrouped(t)
	gate := g.send(t.Context(), "gate", "gate")
	Eventually(t, "the group to be busy", func() bool { return len(g.groupSizes()) == 1 })
	for _, sent := range Together(24, func(i int) outcome { return g.send(t.Context(), fmt.Sprint(i), "x")() }) {
		Must(t, sent.err)
	}
	close(g.open)
	Must(t, gate().err)
	Equal(t, "group sizes", fmt.Sprint(g.groupSizes()), "[1 24]")
}

func TestGroupThatOverlapsLeavesOutTheNamesOfTheOneBefore(t *testing.T) {
	g := newGrouped(t)
	g.group.Exclusive = func(item string) []string { return map[string][]string{"gate": {"row"}, "same row": {"row"}}[item] }
	gate := g.send(t.Context(), "gate", "gate")
	Eventually(t, "the group to be busy", func() bool { return len(g.groupSizes()) == 1 })
	sameRow := g.send(t.Context(), "same row", "same row")
	Eventually(t, "it to queue", func() bool { return g.group.Queued() == 1 })
	for _, sent := range Together(23, func(i int) outcome { return g.send(t.Context(), fmt.Sprint(i), "x")() }) {
		Must(t, sent.err)
	}
	close(g.open)
	Must(t, gate().err)
	Must(t, sameRow().err)
	Equal(t, "group sizes", fmt.Sprint(g.groupSizes()), "[1 23 1]")
}
