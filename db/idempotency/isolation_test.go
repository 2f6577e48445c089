package idempotency_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/sekali/sekali/db/idempotency"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

func TestLockedRowsOfManyScopesLeaveThePoolToOthers(t *testing.T) {
	w := newTeam(t)
	e := w.engine(idempotency.Config{Timeout: 2 * time.Minute})
	release := w.Hold("INSERT INTO effects VALUES ('held', 0)")
	blocked := Later(func() []outcome {
		return Together(12, func(i int) outcome {
			return outcomeOf(e.Do(t.Context(), idempotency.Request{Scope: fmt.Sprint(i), Endpoint: "job", Key: "k"}, effect("held", 201)))
		})
	})
	w.AwaitWaiters(2)
	for i := range 10 {
		_, err := e.Do(t.Context(), request(fmt.Sprint(i)), effect("x", 201))
		Must(t, err)
	}
	Equal(t, "effects while the row is locked", fmt.Sprint(w.effects("x"), w.effects("held")), "10 0")
	release()
	for _, o := range blocked() {
		Must(t, o.err)
	}
	Equal(t, "effects afterwards", w.effects("held"), 12)
}

func TestRequestsThatNameALockedRowWaitInMemory(t *testing.T) {
	w := newTeam(t)
	pool := w.Open(w.Role("run"), 16)
	e, err := idempotency.New(pool, idempotency.Config{Timeout: 2 * time.Minute})
	Must(t, err)
	send := func(key string) outcome {
		req := request(key)
		req.Row = "held"
		return outcomeOf(e.Do(t.Context(), req, effect("held", 201)))
	}
	Must(t, send("earlier").err)

	release := w.Hold("SELECT FROM effects FOR UPDATE")
	blocked := Later(func() []outcome { return Together(50, func(i int) outcome { return send(fmt.Sprint(i)) }) })
	w.AwaitWaiters(2)
	Equal(t, "a retry is replayed meanwhile", send("earlier").Replayed, true)
	Eventually(t, "two connections to be in use", func() bool { return pool.Stat().AcquiredConns() == 2 })
	release()
	for _, o := range blocked() {
		Must(t, o.err)
	}
	Equal(t, "effects", w.effects("held"), 51)
}

func TestRequestsQueueWhenTheDatabaseHasFewerConnectionsThanThePool(t *testing.T) {
	t.Parallel()
	db := Fresh(t)
	if db.Deployed() || db.Role("run") == db.URL {
		t.Skip("the limit must bind the engine's own connections")
	}
	db.Exec("DO $$ BEGIN EXECUTE format('ALTER DATABASE %I CONNECTION LIMIT %s', current_database(), 3 + (SELECT numbackends FROM pg_stat_database WHERE datname = current_database())); END $$")
	e := team{db, t}.engineOf(16, idempotency.Config{Timeout: time.Minute})
	send := func(i int) error {
		_, err := e.Once(t.Context(), request(fmt.Sprint(i)), func(ctx context.Context, tx *idempotency.Tx) error {
			_, err := tx.Exec(ctx, "SELECT pg_sleep(0.01)")
			return err
		})
		return err
	}
	Must(t, send(-1)) // a pool with no connection yet has none to queue for
	for _, err := range Together(60, send) {
		Must(t, err)
	}
}
