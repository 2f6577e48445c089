package idempotency_test

import (
	"context"
	"fmt"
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
	Equal(t, "they took at most three transactions", g.transactions("k") <= 3, true)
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
	g.group.Exclusive = func(item string) []string { return map[string][]string{"row": {"row"}}[item] }
	release := g.stall()
	var sent []func() outcome
	for i := range 5 {
		sent = append(sent, g.send(t.Context(), fmt.Sprint("k", i), "row"))
	}
	release(5)
	for _, s := range sent {
		Must(t, s().err)
	}
	Equal(t, "transactions", g.transactions("k"), 5)
}

func TestBusyRowDelaysOnlyItsOwnRequestsAndTheyAreStillGrouped(t *testing.T) {
	g := newGrouped(t)
	ctx := t.Context()
	Must(t, g.send(ctx, "earlier", "busy")().err)
	releaseRow, release := g.Hold("SELECT FROM effects WHERE name = 'busy' FOR UPDATE"), g.stall()
	var blocked, free []func() outcome
	for i := range 50 {
		blocked, free = append(blocked, g.send(ctx, fmt.Sprint("blocked", i), "busy")), append(free, g.send(ctx, fmt.Sprint("free", i), "x"))
	}
	release(100)
	for _, s := range free {
		Must(t, s().err)
	}
	Equal(t, "a retry is replayed meanwhile", g.send(ctx, "earlier", "busy")().Replayed, true)
	Equal(t, "keys of the requests that wait", g.Count("idempotency.keys WHERE key LIKE 'blocked%'"), 0)

	releaseRow()
	for _, s := range blocked {
		Must(t, s().err)
	}
	Equal(t, "effects", fmt.Sprint(g.effects("x"), g.effects("busy")), "50 51")
	if free, blocked := g.transactions("free"), g.transactions("blocked"); free > 2 || blocked > 25 {
		t.Errorf("the free requests took %d transactions, and the others %d", free, blocked)
	}
}

func TestItemThatFindsAnotherRowBusyMovesToThatRowsLane(t *testing.T) {
	g := &grouped{team: newTeam(t)}
	g.group = idempotency.NewGroup(g.engine(idempotency.Config{}), g.handle)
	Must(t, g.send(t.Context(), "k", "busy twice")().err)
	Equal(t, "effects", g.effects("busy twice"), 1)
}
