package idempotency_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/sekali/sekali/db/idempotency"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

// external returns an External whose intent is settled once the effect "settled" exists.
func (w team) external(call func(idempotency.Attempt) idempotency.Report) *idempotency.External {
	return w.externalOn(w.engine(idempotency.Config{Wait: idempotency.NoWait}), call)
}

func (w team) externalOn(e *idempotency.Engine, call func(idempotency.Attempt) idempotency.Report) *idempotency.External {
	x, err := idempotency.NewExternal(e, idempotency.ExternalConfig{
		Endpoint: "job",
		Prepare: func(_ context.Context, _ *idempotency.Tx, a idempotency.Attempt) (idempotency.Call, error) {
			if call == nil {
				return nil, nil
			}
			return func(context.Context) idempotency.Report { return call(a) }, nil
		},
		Answer: func(ctx context.Context, tx *idempotency.Tx, _, _ string) (answer idempotency.Answer, err error) {
			err = tx.QueryRow(ctx, "SELECT 202 - count(*) FROM effects WHERE name = 'settled'").Scan(&answer.Status)
			return answer, err
		},
	})
	Must(w.t, err)
	return x
}

func record(context.Context, *idempotency.Tx) (string, idempotency.Answer, error) {
	return "intent-1", idempotency.Answer{}, nil
}

func counts(name string) func(context.Context, *idempotency.Tx) error {
	return func(ctx context.Context, tx *idempotency.Tx) error { return bump(ctx, tx, name) }
}

func (w team) endLease() {
	w.Exec("UPDATE idempotency.keys SET lease_until = now() WHERE lease_until IS NOT NULL")
}

func TestOnlyTheLatestAttemptSettles(t *testing.T) {
	w := newTeam(t)
	calling, returns := make(chan struct{}), []chan struct{}{nil, make(chan struct{}), make(chan struct{})}
	call := func(a idempotency.Attempt) idempotency.Report {
		calling <- struct{}{}
		<-returns[a.Number]
		return idempotency.Report{Settle: counts("settled"), Late: counts("late")}
	}
	send := func() func() outcome {
		x := w.external(call)
		sent := Later(func() outcome { return outcomeOf(x.Do(t.Context(), request("k"), record)) })
		<-calling
		return sent
	}
	first := send()
	w.endLease()
	second := send()

	close(returns[1])
	Equal(t, "the fenced attempt", fmt.Sprint(first().Status, first().Stored(), first().err), "202 false <nil>")
	Equal(t, "the lease is still held", w.Count("idempotency.keys WHERE attempting AND fence = 2"), 1)
	close(returns[2])
	Equal(t, "the latest attempt", fmt.Sprint(second().Status, second().Stored(), second().Replayed), "201 true true")
	Equal(t, "effects", fmt.Sprint(w.effects("settled"), w.effects("late")), "1 1")
}

func TestAnyFailureAfterTheIntentAsksForARetryAndIsRecovered(t *testing.T) {
	w := newTeam(t)
	x := w.external(func(a idempotency.Attempt) idempotency.Report {
		switch a.Number {
		case 1:
			panic("planted")
		case 2:
			return idempotency.Report{Settle: func(context.Context, *idempotency.Tx) error { return errors.New("planted") }}
		}
		return idempotency.Report{Settle: counts("settled")}
	})
	for range 2 {
		_, err := x.Do(t.Context(), request("k"), record)
		wantError(t, err, idempotency.ErrUnavailable)
		w.endLease()
	}
	ctx, stop := context.WithCancel(t.Context())
	recovered := Later(func() bool { x.Recover(ctx); return true })
	Eventually(t, "recovery", func() bool { return w.Count("idempotency.keys WHERE response_status = 201") == 1 })
	stop()
	recovered()
}

func TestBackoffGrowsToItsCap(t *testing.T) {
	w := newTeam(t)
	x := w.external(func(idempotency.Attempt) idempotency.Report { return idempotency.Report{} })
	var waits []time.Duration
	for range 12 {
		before := Value[time.Time](w.DB, "SELECT now()")
		result, err := x.Do(t.Context(), request("k"), record)
		Must(t, err)
		Equal(t, "status", result.Status, 202)
		waits = append(waits, Value[time.Time](w.DB, "SELECT lease_until FROM idempotency.keys").Sub(before))
		w.endLease()
	}
	if waits[0] > waits[6] || waits[11] < 45*time.Second || waits[11] > 2*time.Minute {
		t.Errorf("the waits are %v", waits)
	}
}

func TestParkedIntentWaitsForSettle(t *testing.T) {
	w := newTeam(t)
	x := w.external(nil)
	for range 2 {
		result, err := x.Do(t.Context(), request("k"), record)
		Must(t, err)
		Equal(t, "status", result.Status, 202)
	}
	Equal(t, "parked keys", w.Count("idempotency.keys WHERE lease_until IS NULL AND expires_at IS NULL AND fence = 1"), 1)

	Must(t, x.Settle(t.Context(), "acme", "intent-1", counts("settled")))
	Equal(t, "finished keys", w.Count("idempotency.keys WHERE response_status = 201"), 1)
}

func TestLeaseMustOutlastTheCall(t *testing.T) {
	_, err := idempotency.NewExternal(nil, idempotency.ExternalConfig{
		Endpoint: "job", Timeout: time.Minute,
		Prepare: func(context.Context, *idempotency.Tx, idempotency.Attempt) (idempotency.Call, error) { return nil, nil },
		Answer: func(context.Context, *idempotency.Tx, string, string) (idempotency.Answer, error) {
			return idempotency.Answer{}, nil
		},
	})
	if err == nil || !strings.Contains(err.Error(), "Lease") {
		t.Errorf("got %v", err)
	}
}

func TestRetryAfterDelaysTheNextAttempt(t *testing.T) {
	w := newTeam(t)
	x := w.external(func(idempotency.Attempt) idempotency.Report { return idempotency.Report{RetryAfter: time.Hour} })
	for range 2 {
		result, err := x.Do(t.Context(), request("k"), record)
		Equal(t, "the answer", fmt.Sprint(result.Status, result.Stored(), err), "202 false <nil>")
	}
	Equal(t, "keys that wait an hour", w.Count("idempotency.keys WHERE fence = 1 AND lease_until > now() + interval '59 minutes'"), 1)
}

func TestSettlementIsKeptWhenTheAnswerAsksForARetry(t *testing.T) {
	w := newTeam(t)
	x, err := idempotency.NewExternal(w.engine(idempotency.Config{}), idempotency.ExternalConfig{
		Endpoint: "job",
		Prepare: func(context.Context, *idempotency.Tx, idempotency.Attempt) (idempotency.Call, error) {
			return func(context.Context) idempotency.Report { return idempotency.Report{Settle: counts("settled")} }, nil
		},
		Answer: func(context.Context, *idempotency.Tx, string, string) (idempotency.Answer, error) {
			return idempotency.Answer{Status: 502}, nil
		},
	})
	Must(t, err)
	result, err := x.Do(t.Context(), request("k"), record)
	Equal(t, "the answer", fmt.Sprint(result.Status, result.Stored(), err), "502 false <nil>")
	Must(t, x.Settle(t.Context(), "acme", "intent-1", counts("notified")))
	Equal(t, "effects", fmt.Sprint(w.effects("settled"), w.effects("notified")), "1 1")
}

func TestReportWaitsForAPoolThatOtherCodeHasEmptied(t *testing.T) {
	w := newTeam(t)
	pool := w.Open(w.Role("run"), 1)
	e, err := idempotency.New(pool, idempotency.Config{Timeout: 2 * time.Second})
	Must(t, err)
	calling, emptied := make(chan struct{}), make(chan struct{})
	x := w.externalOn(e, func(idempotency.Attempt) idempotency.Report {
		close(calling)
		<-emptied
		return idempotency.Report{Settle: counts("settled")}
	})
	sent := Later(func() outcome { return outcomeOf(x.Do(t.Context(), request("k"), record)) })
	<-calling
	conn, err := pool.Acquire(t.Context())
	Must(t, err)
	close(emptied)

	// The pool stays empty for longer than new work would wait for it.
	other, err := idempotency.New(pool, idempotency.Config{Timeout: 3 * time.Second})
	Must(t, err)
	_, err = other.Do(t.Context(), request("new"), effect("x", 201))
	wantError(t, err, idempotency.ErrUnavailable)
	conn.Release()
	Equal(t, "the request", fmt.Sprint(sent().Status, sent().err, w.effects("settled")), "201 <nil> 1")
}

func TestAttemptsBackOffWhileSettleFails(t *testing.T) {
	w := newTeam(t)
	bug := errors.New("planted")
	x := w.external(func(idempotency.Attempt) idempotency.Report {
		return idempotency.Report{Settle: func(context.Context, *idempotency.Tx) error { return bug }}
	})
	for _, least := range []string{"20 s", "40 s", "80 s", "160 s"} {
		_, err := x.Do(t.Context(), request("k"), record)
		wantError(t, err, bug)
		Equal(t, "it says what failed", strings.Contains(err.Error(), "outside call"), true)
		Equal(t, "keys that wait over "+least, w.Count("idempotency.keys WHERE lease_until > now() + $1::text::interval", least), 1)
		w.endLease()
	}
}
