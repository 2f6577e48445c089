package idempotency_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sekali/sekali/db/idempotency"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
	"github.com/sekali/sekali/internal/tools/faultproxy"
)

// paused wraps a handler so that it stops, with its work done, until resume is called.
func paused(handler idempotency.Handler, err error) (_ idempotency.Handler, reached <-chan struct{}, resume func()) {
	at, goOn := make(chan struct{}), make(chan struct{})
	return func(ctx context.Context, tx *idempotency.Tx) (idempotency.Answer, error) {
		answer, failure := handler(ctx, tx)
		close(at)
		<-goOn
		return answer, errors.Join(failure, err)
	}, at, sync.OnceFunc(func() { close(goOn) })
}

func TestWaitingDuplicateGetsTheWinnersOutcome(t *testing.T) {
	for name, c := range map[string]struct {
		status, wantStatus, wantEffects int
		err                             error
	}{
		"success":  {201, 201, 1, nil},
		"refusal":  {422, 422, 0, nil},
		"rollback": {201, 200, 1, errors.New("failed")},
	} {
		t.Run(name, func(t *testing.T) {
			w := newTeam(t)
			a, b := w.engine(idempotency.Config{}), w.engine(idempotency.Config{})
			handler, reached, resume := paused(effect("x", c.status), c.err)
			defer resume()
			winner := Later(func() outcome { return outcomeOf(a.Do(t.Context(), request("k"), handler)) })
			<-reached
			loser := Later(func() outcome { return outcomeOf(b.Do(t.Context(), request("k"), effect("x", 200))) })
			w.AwaitWaiters(1)
			resume()

			wantError(t, winner().err, c.err)
			Must(t, loser().err)
			Equal(t, "status", loser().Status, c.wantStatus)
			Equal(t, "replayed", loser().Replayed, c.err == nil)
			Equal(t, "effects", w.effects("x"), c.wantEffects)
		})
	}
}

func TestClaimHoldsWhateverTheDatabasesIsolationLevel(t *testing.T) {
	w := newTeam(t)
	w.SetDefault("default_transaction_isolation", "serializable")
	patient := idempotency.Config{Wait: time.Minute, Timeout: 2 * time.Minute} // so that a busy machine refuses none
	engines := []*idempotency.Engine{w.engine(patient), w.engine(patient)}
	for _, o := range Together(40, func(i int) outcome {
		return outcomeOf(engines[i%2].Do(t.Context(), request(fmt.Sprint(i/2)), effect("x", 201)))
	}) {
		Must(t, o.err)
	}
	Equal(t, "effects", w.effects("x"), 20)
}

func TestRetentionRunsFromWhenTheAnswerIsStored(t *testing.T) {
	w := newTeam(t)
	var handled time.Time
	result, err := w.engine(idempotency.Config{Retention: time.Hour}).Do(t.Context(), request("k"),
		func(ctx context.Context, tx *idempotency.Tx) (idempotency.Answer, error) {
			return idempotency.Answer{Status: 200}, tx.QueryRow(ctx, "SELECT clock_timestamp()").Scan(&handled)
		})
	Must(t, err)
	if result.ExpiresAt.Before(handled.Add(time.Hour)) {
		t.Errorf("handled at %v, and expires at %v", handled, result.ExpiresAt)
	}
}

func TestClientThatLeavesDoesNotUndoItsEffect(t *testing.T) {
	w := newTeam(t)
	ctx, leave := context.WithCancel(t.Context())
	_, err := w.engine(idempotency.Config{}).Do(ctx, request("k"), func(ctx context.Context, tx *idempotency.Tx) (idempotency.Answer, error) {
		leave()
		return effect("x", 201)(ctx, tx)
	})
	Must(t, err)
	Equal(t, "effects", w.effects("x"), 1)
}

// A deferred trigger that waits for a lock stands for a synchronous standby that is slow to answer.
func TestCommitIsNeverCancelled(t *testing.T) {
	for _, cut := range []bool{false, true} {
		t.Run(fmt.Sprint("connection cut=", cut), func(t *testing.T) {
			w := newTeam(t)
			w.Exec(`CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql SET lock_timeout = 0 AS 'BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NULL; END';
				CREATE CONSTRAINT TRIGGER stall AFTER INSERT ON effects INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION stall()`)
			proxy, url, err := faultproxy.Before(w.Role("run"))
			Must(t, err)
			t.Cleanup(proxy.Close)
			pool := w.Open(url, 1)
			e, err := idempotency.New(pool, idempotency.Config{Timeout: 2 * time.Second})
			Must(t, err)

			release := w.Hold("SELECT pg_advisory_xact_lock(1)")
			sent := Later(func() outcome { return outcomeOf(e.Do(t.Context(), request("k"), effect("x", 201))) })
			w.AwaitWaiters(1)
			if cut {
				proxy.Cut()
				// pgx has sent its cancel request by the time that it forgets the connection.
				Eventually(t, "the connection to go", func() bool { return pool.Stat().TotalConns() == 0 })
			}
			wantError(t, sent().err, idempotency.ErrOutcomeUnknown)
			release()

			retry, err := w.engine(idempotency.Config{}).Do(t.Context(), request("k"), effect("x", 201))
			Must(t, err)
			Equal(t, "replayed", retry.Replayed, true)
		})
	}
}

func TestTxRunsQueuedStatementsFirstAndReportsTheirErrors(t *testing.T) {
	w := newTeam(t)
	e := w.engine(idempotency.Config{})
	const insert = "INSERT INTO effects VALUES ($1, 1)"
	Must(t, e.Transact(t.Context(), "acme", func(ctx context.Context, tx *idempotency.Tx) error {
		_, queued := tx.Pipeline().Exec(ctx, insert, "a")
		_, copied := tx.CopyFrom(ctx, pgx.Identifier{"effects"}, []string{"name", "n"}, pgx.CopyFromRows([][]any{{"b", 1}}))
		_, queuedAgain := tx.Pipeline().Exec(ctx, insert, "c")
		tag, updated := tx.Exec(ctx, "UPDATE effects SET n = 2")
		Equal(t, "rows updated", tag.RowsAffected(), 3)
		batch := &pgx.Batch{}
		batch.Queue(insert, "d")
		return errors.Join(queued, copied, queuedAgain, updated, tx.SendBatch(ctx, batch).Close())
	}))
	err := e.Transact(t.Context(), "acme", func(ctx context.Context, tx *idempotency.Tx) error {
		_, first := tx.Pipeline().Exec(ctx, insert, "e")
		_, duplicate := tx.Pipeline().Exec(ctx, insert, "a")
		return errors.Join(first, duplicate)
	})
	if err == nil || errors.Is(err, idempotency.ErrOutcomeUnknown) {
		t.Errorf("a queued statement that failed gave %v", err)
	}
	Equal(t, "rows", w.Count("effects"), 4)
}

func TestOnceRunsARedeliveredMessageOnce(t *testing.T) {
	w := newTeam(t)
	engines := []*idempotency.Engine{w.engine(idempotency.Config{}), w.engine(idempotency.Config{})}
	ran := Together(10, func(i int) bool {
		ran, err := engines[i%2].Once(t.Context(), request("message-1"), func(ctx context.Context, tx *idempotency.Tx) error { return bump(ctx, tx, "x") })
		wantError(t, err, nil)
		return ran
	})
	Equal(t, "consumers that ran", strings.Count(fmt.Sprint(ran), "true"), 1)
	Equal(t, "effects", w.effects("x"), 1)
}

func TestConnectionOnANodeThatTurnedReadOnlyIsDropped(t *testing.T) {
	w := newTeam(t)
	pool := w.Open(w.Role("run"), 1)
	e, err := idempotency.New(pool, idempotency.Config{})
	Must(t, err)
	_, err = pool.Exec(t.Context(), "SET default_transaction_read_only = on")
	Must(t, err)

	_, err = e.Do(t.Context(), request("k"), effect("x", 201))
	wantError(t, err, idempotency.ErrUnavailable)
	_, err = e.Do(t.Context(), request("k"), effect("x", 201))
	Must(t, err)
	Equal(t, "effects", w.effects("x"), 1)
}

func TestReadOnlyDatabaseStillReplays(t *testing.T) {
	w := newTeam(t)
	if w.HasStandby() {
		t.Skip("of several hosts, the service connects only to one that takes writes")
	}
	if w.Pooled() {
		t.Skip("a pooler keeps its own sessions")
	}
	_, err := w.engine(idempotency.Config{}).Do(t.Context(), request("k"), effect("x", 201))
	Must(t, err)
	w.SetDefault("default_transaction_read_only", "on")
	e, err := idempotency.New(w.Open(w.Role("run"), 1), idempotency.Config{})
	Must(t, err)

	result, err := e.Do(t.Context(), request("k"), effect("x", 201))
	Must(t, err)
	Equal(t, "replayed", result.Replayed, true)
	_, err = e.Do(t.Context(), request("new"), effect("x", 201))
	wantError(t, err, idempotency.ErrUnavailable)
}

func TestKeyOfANewerReleaseIsNeitherRunNorCalledAMismatch(t *testing.T) {
	w := newTeam(t)
	e := w.engine(idempotency.Config{Wait: idempotency.NoWait})
	_, err := e.Do(t.Context(), request("k"), effect("x", 201))
	Must(t, err)
	w.Exec("UPDATE idempotency.keys SET fingerprint_version = 2, fingerprint = 'other'")
	_, err = e.Do(t.Context(), request("k"), effect("x", 201))
	wantError(t, err, idempotency.ErrInFlight)
	Equal(t, "effects", w.effects("x"), 1)
}

func TestObserverIsToldEachOutcome(t *testing.T) {
	w := newTeam(t)
	var seen []idempotency.Outcome
	e := w.engine(idempotency.Config{Wait: idempotency.NoWait, Observer: idempotency.Observer{
		Request: func(_ string, outcome idempotency.Outcome, _ time.Duration) { seen = append(seen, outcome) },
	}})
	w.Hold("INSERT INTO idempotency.keys (tenant_id, endpoint, key, fingerprint, fingerprint_version, request_id) VALUES ('acme', 'job', 'held', '', 1, '')")
	other := request("a")
	other.Fingerprint[0] = 1
	for i, req := range []idempotency.Request{request("a"), request("a"), other, request("b"), request("c"), request("held"), request("")} {
		_, _ = e.Do(t.Context(), req, effect("x", []int{201, 201, 201, 422, 503, 201, 201}[i]))
	}
	Equal(t, "outcomes", fmt.Sprint(seen), "[executed replayed mismatch refused failed in_flight failed]")
	Equal(t, "effects", w.effects("x"), 1)
}

func TestWrongOptionIsNamed(t *testing.T) {
	pool := newTeam(t).Admin
	for name, config := range map[string]idempotency.Config{"Retention": {Retention: 3600}, "Wait": {Wait: -time.Second}, "Timeout": {Timeout: -1}, "Isolation": {Isolation: "snapshot"}} {
		if _, err := idempotency.New(pool, config); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestQueuedStatementThatWasNeverSentFailsTheTransaction(t *testing.T) {
	w := newTeam(t)
	e := w.engine(idempotency.Config{})
	_, err := e.Do(t.Context(), request("k"), func(ctx context.Context, tx *idempotency.Tx) (idempotency.Answer, error) {
		_, _ = tx.Pipeline().Exec(ctx, "INSERT INTO effects VALUES ('x', 1)")
		ended, cancel := context.WithCancel(ctx)
		cancel()
		_, _ = tx.Exec(ended, "SELECT 1")
		return idempotency.Answer{Status: 201}, nil
	})
	Equal(t, "it failed", err != nil, true)

	err = e.Transact(t.Context(), "acme", func(ctx context.Context, tx *idempotency.Tx) error {
		_, _ = tx.Exec(ctx, "not SQL") // BEGIN was queued before it
		_ = bump(ctx, tx, "x")
		return nil
	})
	Equal(t, "it failed", err != nil, true)
	Equal(t, "rows", w.Count("effects")+w.Count("idempotency.keys"), 0)
}

func TestInvalidRequestWaitsForAFirstAttemptAndReplaysIt(t *testing.T) {
	w := newTeam(t)
	a, b := w.engine(idempotency.Config{}), w.engine(idempotency.Config{})
	invalid := request("k")
	invalid.Invalid = errors.New("planted")
	_, err := b.Do(t.Context(), invalid, effect("x", 201))
	wantError(t, err, invalid.Invalid)

	handler, reached, resume := paused(effect("x", 201), nil)
	defer resume()
	first := Later(func() outcome { return outcomeOf(a.Do(t.Context(), request("k"), handler)) })
	<-reached
	retry := Later(func() outcome { return outcomeOf(b.Do(t.Context(), invalid, effect("x", 201))) })
	w.AwaitWaiters(1)
	resume()
	Must(t, errors.Join(first().err, retry().err))
	Equal(t, "the retry", fmt.Sprint(retry().Replayed, w.effects("x")), "true 1")

	invalid.Fingerprint[0] = 1
	_, err = b.Do(t.Context(), invalid, effect("x", 201))
	wantError(t, err, invalid.Invalid)
}

// Above READ COMMITTED, a claim that has waited for the first attempt fails to serialise when that commits.
func TestDuplicateThatOutwaitsTheLockTimeoutIsReplayedAtEveryIsolationLevel(t *testing.T) {
	for _, level := range []pgx.TxIsoLevel{pgx.ReadCommitted, pgx.RepeatableRead, pgx.Serializable} {
		t.Run(string(level), func(t *testing.T) {
			w := newTeam(t)
			a := w.engine(idempotency.Config{Isolation: level, Timeout: time.Minute})
			b := w.engine(idempotency.Config{Isolation: level, Timeout: 2 * time.Second, Wait: time.Minute})
			handler, reached, resume := paused(effect("x", 201), nil)
			defer resume()
			winner := Later(func() outcome { return outcomeOf(a.Do(t.Context(), request("k"), handler)) })
			<-reached
			loser := Later(func() outcome { return outcomeOf(b.Do(t.Context(), request("k"), effect("x", 200))) })
			w.AwaitWaiters(1)
			firstTry := Value[time.Time](w.DB, "SELECT now()")
			Eventually(t, "the duplicate to wait in a second try", func() bool {
				return w.Count("pg_stat_activity WHERE datname = current_database() AND query LIKE '-- name: Claim %' AND xact_start > $1", firstTry) > 0
			})
			w.AwaitWaiters(1)
			resume()

			Must(t, errors.Join(winner().err, loser().err))
			Equal(t, "the duplicate", fmt.Sprint(loser().Status, loser().Replayed, w.effects("x")), "201 true 1")
		})
	}
}
