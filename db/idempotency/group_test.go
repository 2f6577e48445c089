package idempotency_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sekali/sekali/db/idempotency"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

// grouped is a group whose items name the effect to count, or how to misbehave.
type grouped struct {
	team
	group *idempotency.Group[string]
	open  chan struct{}

	queued atomic.Int32 // the requests that are waiting for a group
	mu     sync.Mutex
	sizes  []int
}

func newGrouped(t *testing.T) *grouped {
	g := &grouped{team: newTeam(t), open: make(chan struct{})}
	g.group = idempotency.NewGroup(g.engineOf(8, idempotency.Config{Wait: time.Minute, Timeout: 2 * time.Minute, Observer: idempotency.Observer{
		Group: func(_ string, size int) { g.mu.Lock(); defer g.mu.Unlock(); g.sizes = append(g.sizes, size) },
		Waited: func(_ context.Context, what string, _ time.Time) {
			if what == "its group" {
				g.queued.Add(-1)
			}
		},
	}}), g.handle)
	g.group.Rows = func(string) []string { g.queued.Add(1); return nil } // it is called as a request joins the queue
	return g
}

func (g *grouped) handle(ctx context.Context, tx *idempotency.Tx, _ string, items []string) (answers []idempotency.Answer, err error) {
	for _, item := range items {
		answer := idempotency.Answer{Status: 201, Body: []byte(item)}
		switch item {
		case "gate":
			<-g.open
		case "refuse":
			answer.Status = 422
		case "panic":
			panic("planted")
		case "bad statement":
			_, err = tx.Pipeline().Exec(ctx, "INSERT INTO effects VALUES ('null', NULL)")
		case "busy", "busy twice":
			wanted := map[string]string{"busy": "row", "busy twice": "second row"}[item]
			switch row, all := idempotency.MayWait(ctx); {
			case all || row == wanted:
				err = bump(ctx, tx, item)
			case row == "":
				answer = idempotency.Busy("row")
			default:
				answer = idempotency.Busy(wanted)
			}
		case "too large":
			answer.Body = make([]byte, idempotency.MaxAnswerSize+1)
		default:
			err = bump(ctx, tx, item)
		}
		if answers = append(answers, answer); err != nil {
			return nil, err
		}
	}
	return answers, nil
}

// send starts a request that expects success.
func (g *grouped) send(ctx context.Context, key, item string) func() outcome {
	req := request(key)
	req.Fingerprint = idempotency.NewFingerprint([]byte(item))
	return Later(func() outcome {
		return outcomeOf(g.group.Do(ctx, req, item, idempotency.Answer{Status: 201, Body: []byte(item)}))
	})
}

// stall keeps the group busy, so that what is sent next queues, until the result is called.
func (g *grouped) stall() (release func(queued int32)) {
	open := sync.OnceFunc(func() { close(g.open) })
	g.t.Cleanup(open) // or a test that fails would never close its pool
	g.queued.Store(0)
	var gates []func() outcome
	for range 2 { // two groups can be at work
		groups := len(g.groupSizes())
		gates = append(gates, g.send(context.Background(), fmt.Sprint("gate", len(gates)), "gate"))
		Eventually(g.t, "the group to be busy", func() bool { return len(g.groupSizes()) > groups })
	}
	return func(queued int32) {
		g.awaitQueued(queued)
		open()
		for _, gate := range gates {
			Must(g.t, gate().err)
		}
	}
}

func (g *grouped) awaitQueued(n int32) {
	Eventually(g.t, "requests to queue", func() bool { return g.queued.Load() == n })
}

// transactions counts those that have stored the keys whose names have a prefix.
func (g *grouped) transactions(prefix string) int {
	return Value[int](g.DB, "SELECT count(DISTINCT xmin::text) FROM idempotency.keys WHERE starts_with(key, $1)", prefix)
}

func (g *grouped) groupSizes() []int {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Clone(g.sizes)
}

func TestWaitingRequestsShareATransaction(t *testing.T) {
	g := newGrouped(t)
	release := g.stall()
	var sent []func() outcome
	for i := range 30 {
		sent = append(sent, g.send(t.Context(), fmt.Sprint("k", i), "x"))
	}
	release(30)
	for _, s := range sent {
		Must(t, s().err)
	}
	Equal(t, "they took at most two transactions", g.transactions("k") <= 2, true)
	Equal(t, "effects", g.effects("x"), 30)
}

func TestClientThatLeavesTheQueueIsNotRun(t *testing.T) {
	g := newGrouped(t)
	release := g.stall()
	ctx, leave := context.WithCancel(t.Context())
	left, stayed := g.send(ctx, "left", "x"), g.send(t.Context(), "stayed", "y")
	g.awaitQueued(2)
	leave()
	wantError(t, left().err, idempotency.ErrUnavailable)
	release(1)
	Must(t, stayed().err)
	Equal(t, "its effects", g.effects("x"), 0)
	Must(t, g.send(t.Context(), "left", "x")().err)
	Equal(t, "its effects after a retry", g.effects("x"), 1)
}

func TestEachMemberOfAGroupGetsItsOwnOutcome(t *testing.T) {
	for _, trouble := range []string{"none", "panic", "bad statement", "too large"} {
		t.Run(trouble, func(t *testing.T) {
			g := newGrouped(t)
			ctx := t.Context()
			Must(t, g.send(ctx, "expired", "old")().err)
			g.ExpireKeys()
			Must(t, errors.Join(g.send(ctx, "finished", "done")().err, g.send(ctx, "reused", "done")().err))

			release := g.stall()
			leaving, leave := context.WithCancel(ctx)
			left := g.send(leaving, "left", "left")
			g.awaitQueued(1)
			leave()
			wantError(t, left().err, idempotency.ErrUnavailable)
			fresh, twin := g.send(ctx, "fresh", "x"), g.send(ctx, "fresh", "x")
			troubled := g.send(ctx, "troubled", trouble)
			refused, replayed := g.send(ctx, "refused", "refuse"), g.send(ctx, "finished", "done")
			reused, expired := g.send(ctx, "reused", "x"), g.send(ctx, "expired", "x")
			release(6)

			Must(t, errors.Join(fresh().err, twin().err, refused().err, replayed().err, expired().err))
			Equal(t, "one twin is a replay", fresh().Replayed != twin().Replayed, true)
			Equal(t, "replays", fmt.Sprint(replayed().Replayed, expired().Replayed, refused().Replayed), "true false false")
			wantError(t, reused().err, idempotency.ErrKeyReused)
			Equal(t, "the troubled one failed", troubled().err != nil, trouble != "none")
			Equal(t, "the troubled one's key is free", g.Count("idempotency.keys WHERE key = 'troubled'") == 0, trouble != "none")
			Equal(t, "effects", fmt.Sprint(g.effects("x"), g.effects("done"), g.effects("left")), "2 2 0")

			// What is stored is what was answered, and not what was expected.
			for key, first := range map[[2]string]outcome{{"refused", "refuse"}: refused(), {"expired", "x"}: expired(), {"fresh", "x"}: fresh()} {
				again := g.send(ctx, key[0], key[1])()
				Equal(t, "replay of "+key[0], fmt.Sprint(again.Replayed, again.Status, again.ExpiresAt), fmt.Sprint(true, first.Status, first.ExpiresAt))
			}
			Equal(t, "refusal", refused().Status, 422)
		})
	}
}

func TestHeldKeyOrRowDelaysOnlyTheRequestsThatNeedIt(t *testing.T) {
	g := newGrouped(t)
	ctx := t.Context()
	releaseRow := g.Hold("INSERT INTO effects VALUES ('held', 0)")
	releaseKey := g.Hold("INSERT INTO idempotency.keys (tenant_id, endpoint, key, fingerprint, fingerprint_version, request_id) VALUES ('acme', 'job', 'held', '', 1, '')")

	release := g.stall()
	blocked := []func() outcome{g.send(ctx, "held", "late")}
	var free []func() outcome
	for i := range 20 {
		blocked, free = append(blocked, g.send(ctx, fmt.Sprint("blocked", i), "held")), append(free, g.send(ctx, fmt.Sprint("free", i), "x"))
	}
	release(41)
	for _, s := range append(free, g.send(ctx, "afterwards", "x")) {
		Must(t, s().err)
	}
	Equal(t, "effects while they are held", fmt.Sprint(g.effects("x"), g.effects("held"), g.effects("late")), "21 0 0")

	releaseRow()
	releaseKey()
	for _, s := range blocked {
		Must(t, s().err)
	}
	Equal(t, "effects afterwards", fmt.Sprint(g.effects("held"), g.effects("late")), "20 1")
}

func TestReplayWritesNothing(t *testing.T) {
	g := newGrouped(t)
	Must(t, g.send(t.Context(), "k", "x")().err)
	Equal(t, "replayed by the group", g.send(t.Context(), "k", "x")().Replayed, true)
	req := request("k")
	req.Fingerprint = idempotency.NewFingerprint([]byte("x"))
	result, err := g.engine(idempotency.Config{}).Do(t.Context(), req, nil)
	Must(t, err)
	Equal(t, "replayed by Do", result.Replayed, true)
	// Any lock or update would have left its transaction's id on the row.
	Equal(t, "xmax", strings.TrimSpace(Value[string](g.DB, "SELECT xmax::text FROM idempotency.keys")), "0")
}

func TestGroupWhoseEveryMemberTimesOutRefusesMostOfThem(t *testing.T) {
	var calls atomic.Int32
	group := idempotency.NewGroup(newTeam(t).engine(idempotency.Config{Timeout: 400 * time.Millisecond}),
		func(ctx context.Context, _ *idempotency.Tx, _ string, items []int) ([]idempotency.Answer, error) {
			if calls.Add(1) == 1 { // the others queue meanwhile
				time.Sleep(100 * time.Millisecond)
				return slices.Repeat([]idempotency.Answer{{Status: 201}}, len(items)), nil
			}
			<-ctx.Done()
			return nil, ctx.Err()
		})
	Together(32, func(i int) outcome {
		return outcomeOf(group.Do(t.Context(), request(fmt.Sprint(i)), i, idempotency.Answer{}))
	})
	if calls.Load() > 16 {
		t.Errorf("the handler was called %d times", calls.Load())
	}
}

func TestStormOfRetriesIsReplayedInGroupsAndWritesNothing(t *testing.T) {
	g := newGrouped(t)
	storm := func() []outcome {
		return Together(400, func(i int) outcome { return g.send(t.Context(), fmt.Sprint(i), "refuse")() })
	}
	storm()
	const versions = "SELECT md5(string_agg(xmin::text || ' ' || xmax::text, ',' ORDER BY key)) FROM idempotency.keys WHERE key NOT LIKE 'gate%'"
	before, groups := Value[string](g.DB, versions), len(g.groupSizes())

	release := g.stall()
	retries := Later(storm)
	release(400)
	for _, o := range retries() {
		Equal(t, "the retry", fmt.Sprint(o.Status, o.Replayed, o.err), "422 true <nil>")
	}
	Equal(t, "the keys' versions and locks", Value[string](g.DB, versions), before)
	if sizes := g.groupSizes()[groups:]; slices.Max(sizes) != 256 {
		t.Errorf("the groups were of %v", sizes)
	}
}

func TestOverloadedGroupRefusesItsOwnScopeAndNoOther(t *testing.T) {
	w := newTeam(t)
	open := make(chan struct{})
	group := idempotency.NewGroup(w.engine(idempotency.Config{}), func(ctx context.Context, tx *idempotency.Tx, scope string, items []int) ([]idempotency.Answer, error) {
		if scope == "acme" {
			<-open
		}
		_, err := tx.Exec(ctx, "INSERT INTO effects SELECT $1 || unnest($2::int[]), 1", scope, items)
		return slices.Repeat([]idempotency.Answer{{Status: 201}}, len(items)), err
	})
	var refused atomic.Int32
	sent := Later(func() []outcome {
		return Together(1000, func(i int) outcome {
			o := outcomeOf(group.Do(t.Context(), request(fmt.Sprint(i)), i, idempotency.Answer{}))
			if errors.Is(o.err, idempotency.ErrUnavailable) {
				refused.Add(1)
			}
			return o
		})
	})
	Eventually(t, "what does not fit in three groups to be refused", func() bool { return refused.Load() >= 1000-768 })
	_, err := group.Do(t.Context(), idempotency.Request{Scope: "other", Endpoint: "job", Key: "k"}, 0, idempotency.Answer{})
	Must(t, err)
	close(open)
	sent()
	served := 1000 - int(refused.Load())
	Equal(t, "two groups were served", served >= 512, true)
	Equal(t, "effects and keys", fmt.Sprint(w.Count("effects"), w.Count("idempotency.keys")), fmt.Sprint(served+1, served+1))
}
