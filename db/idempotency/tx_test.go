package idempotency_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sekali/sekali/db/idempotency"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

func TestHandlerThatEndsTheTransactionCommitsNothingAndFreesTheKey(t *testing.T) {
	ends := map[string]func(context.Context, *idempotency.Tx){
		"Commit":   func(ctx context.Context, tx *idempotency.Tx) { _ = tx.Commit(ctx) },
		"Rollback": func(ctx context.Context, tx *idempotency.Tx) { _ = tx.Rollback(ctx) },
	}
	for _, sql := range []string{"COMMIT", "ROLLBACK", "end", "COMMIT AND CHAIN", "ROLLBACK AND CHAIN"} {
		ends["Exec "+sql] = func(ctx context.Context, tx *idempotency.Tx) { _, _ = tx.Exec(ctx, sql) }
		ends["script "+sql] = func(ctx context.Context, tx *idempotency.Tx) {
			_, _ = tx.Exec(ctx, "SELECT 1; "+sql+"; INSERT INTO effects VALUES ('batched', 1)")
		}
		ends["QueryRow "+sql] = func(ctx context.Context, tx *idempotency.Tx) { _ = tx.QueryRow(ctx, sql).Scan() }
		ends["Pipeline "+sql] = func(ctx context.Context, tx *idempotency.Tx) { _, _ = tx.Pipeline().Exec(ctx, sql) }
		ends["Conn "+sql] = func(ctx context.Context, tx *idempotency.Tx) { _, _ = tx.Conn().Exec(ctx, sql) }
		ends["SendBatch "+sql] = func(ctx context.Context, tx *idempotency.Tx) {
			_ = tx.SendBatch(ctx, &pgx.Batch{QueuedQueries: []*pgx.QueuedQuery{{SQL: sql}, {SQL: "INSERT INTO effects VALUES ('batched', 1)"}}}).Close()
		}
	}
	w := newTeam(t)
	e := w.engine(idempotency.Config{})
	for name, end := range ends {
		// It ignores every error, and writes before and after.
		misbehave := func(ctx context.Context, tx *idempotency.Tx) idempotency.Answer {
			_ = bump(ctx, tx, name)
			end(ctx, tx)
			_ = bump(ctx, tx, name)
			return idempotency.Answer{Status: 201}
		}
		_, alone := e.Do(t.Context(), request(name), func(ctx context.Context, tx *idempotency.Tx) (idempotency.Answer, error) {
			return misbehave(ctx, tx), nil
		})
		group := idempotency.NewGroup(e, func(ctx context.Context, tx *idempotency.Tx, _ string, _ []int) ([]idempotency.Answer, error) {
			return []idempotency.Answer{misbehave(ctx, tx)}, nil
		})
		_, grouped := group.Do(t.Context(), request(name), 0, idempotency.Answer{Status: 201})
		Equal(t, name+" failed", alone != nil && grouped != nil, true)
		Equal(t, name+" left", w.effects(name)+w.effects("batched")+w.Count("idempotency.keys WHERE key = $1", name), 0)

		retry, err := e.Do(t.Context(), request(name), effect("retry", 201))
		Must(t, err)
		Equal(t, name+" is replayed", retry.Replayed, false)
	}
}

func TestBeginIsASavepoint(t *testing.T) {
	w := newTeam(t)
	planted := errors.New("planted")
	_, err := w.engine(idempotency.Config{}).Do(t.Context(), request("k"), func(ctx context.Context, tx *idempotency.Tx) (idempotency.Answer, error) {
		insert := func(tx pgx.Tx, name string) error {
			_, err := tx.Exec(ctx, "INSERT INTO effects VALUES ($1, 1)", name)
			return err
		}
		return idempotency.Answer{Status: 201}, pgx.BeginFunc(ctx, tx, func(outer pgx.Tx) error {
			wantError(t, pgx.BeginFunc(ctx, outer, func(inner pgx.Tx) error { return errors.Join(insert(inner, "undone"), planted) }), planted)
			Must(t, insert(outer, "kept"))
			Equal(t, "a duplicate failed", pgx.BeginFunc(ctx, outer, func(inner pgx.Tx) error { return insert(inner, "kept") }) != nil, true)
			return insert(outer, "afterwards")
		})
	})
	Must(t, err)
	Equal(t, "effects", Value[string](w.DB, "SELECT string_agg(name, ' ' ORDER BY name) FROM effects"), "afterwards kept")
}

func TestLargeObjectsCommitWithTheAnswer(t *testing.T) {
	w := newTeam(t)
	e := w.engine(idempotency.Config{})
	for _, status := range []int{201, 422} {
		var kept pgx.LargeObjects
		_, err := e.Do(t.Context(), request(fmt.Sprint(status)), func(ctx context.Context, tx *idempotency.Tx) (idempotency.Answer, error) {
			kept = tx.LargeObjects()
			oid, err := kept.Create(ctx, 0)
			Must(t, err)
			object, err := kept.Open(ctx, oid, pgx.LargeObjectModeWrite)
			Must(t, err)
			_, err = io.WriteString(object, "scan")
			return idempotency.Answer{Status: status}, err
		})
		Must(t, err)
		_, err = kept.Create(t.Context(), 0)
		wantError(t, err, pgx.ErrTxClosed)
	}
	Equal(t, "large objects", w.Count("pg_largeobject_metadata"), 1)
}

func TestTxFailsOnceItsHandlerHasReturned(t *testing.T) {
	w := newTeam(t)
	var kept, nested pgx.Tx
	ctx := t.Context()
	_, err := w.engine(idempotency.Config{}).Do(ctx, request("k"), func(ctx context.Context, tx *idempotency.Tx) (_ idempotency.Answer, err error) {
		kept = tx
		nested, err = tx.Begin(ctx)
		return idempotency.Answer{Status: 201}, err
	})
	Must(t, err)
	for _, tx := range []pgx.Tx{kept, nested} {
		_, exec := tx.Exec(ctx, "SELECT 1")
		_, begin := tx.Begin(ctx)
		_, copied := tx.CopyFrom(ctx, pgx.Identifier{"effects"}, nil, pgx.CopyFromRows(nil))
		for _, err := range []error{exec, begin, copied, tx.QueryRow(ctx, "SELECT 1").Scan(new(int)), tx.SendBatch(ctx, &pgx.Batch{}).Close(), tx.Commit(ctx)} {
			wantError(t, err, pgx.ErrTxClosed)
		}
	}
}

func TestGoroutineThatIsStillUsingTheTxFailsTheRequest(t *testing.T) {
	w := newTeam(t)
	e := w.engine(idempotency.Config{})
	release := w.Hold("INSERT INTO effects VALUES ('held', 0)")
	var stray func() error
	_, err := e.Do(t.Context(), request("k"), func(ctx context.Context, tx *idempotency.Tx) (idempotency.Answer, error) {
		stray = Later(func() error { return bump(context.WithoutCancel(ctx), tx, "held") })
		w.AwaitWaiters(1)
		return idempotency.Answer{Status: 201}, nil
	})
	Equal(t, "both failed", err != nil && stray() != nil, true)
	release()

	retry, err := e.Do(t.Context(), request("k"), effect("x", 201))
	Must(t, err)
	Equal(t, "the retry", fmt.Sprint(retry.Replayed, w.effects("x"), w.effects("held")), "false 1 0")
}

func TestSerialisationFailureIsRunAgain(t *testing.T) {
	for _, hidden := range []bool{false, true} {
		t.Run(fmt.Sprint("the handler hides it=", hidden), func(t *testing.T) {
			w := newTeam(t)
			if w.OnCitus() {
				t.Skip("Citus hides why a worker's commit has failed, so the caller is told to retry")
			}
			e := w.engine(idempotency.Config{Isolation: pgx.Serializable})
			var calls atomic.Int32
			bothRead := make(chan struct{})
			// Each books a seat if none is booked, which only SERIALIZABLE keeps right.
			book := func(ctx context.Context, tx *idempotency.Tx) (idempotency.Answer, error) {
				var booked int
				err := tx.QueryRow(ctx, "SELECT count(*) FROM effects").Scan(&booked)
				call := calls.Add(1)
				if call == 2 {
					close(bothRead)
				}
				if <-bothRead; err == nil && booked > 0 {
					return idempotency.Answer{Status: 409}, nil
				}
				if err = errors.Join(err, bump(ctx, tx, fmt.Sprint("seat", call))); err != nil && hidden {
					return idempotency.Answer{Status: 500}, nil
				}
				return idempotency.Answer{Status: 201}, err
			}
			outcomes := Together(2, func(i int) outcome { return outcomeOf(e.Do(t.Context(), request(fmt.Sprint(i)), book)) })
			Must(t, errors.Join(outcomes[0].err, outcomes[1].err))
			Equal(t, "the sum of the statuses", outcomes[0].Status+outcomes[1].Status, 201+409)
			Equal(t, "seats", w.Count("effects"), 1)
		})
	}
}

func TestCopiesHaveOneEffectAtEveryIsolationLevel(t *testing.T) {
	for _, level := range []pgx.TxIsoLevel{pgx.RepeatableRead, pgx.Serializable} {
		t.Run(string(level), func(t *testing.T) {
			w := newTeam(t)
			config := idempotency.Config{Isolation: level, Timeout: time.Minute}
			engines := []*idempotency.Engine{w.engine(config), w.engine(config)}
			for _, o := range Together(40, func(i int) outcome {
				return outcomeOf(engines[i%2].Do(t.Context(), request(fmt.Sprint(i/2)), effect("x", 201)))
			}) {
				Must(t, o.err)
			}
			Equal(t, "effects", w.effects("x"), 20)
		})
	}
}

func TestOppositeLockOrdersDeadlockAndBothCommit(t *testing.T) {
	w := newTeam(t)
	w.Exec("INSERT INTO effects VALUES ('a', 0), ('b', 0)")
	var calls atomic.Int32
	bothHoldOne := make(chan struct{})
	for _, o := range Together(2, func(i int) outcome {
		rows := []string{"a", "b", "a"}[i:]
		return outcomeOf(w.engine(idempotency.Config{}).Do(t.Context(), request(rows[0]), func(ctx context.Context, tx *idempotency.Tx) (idempotency.Answer, error) {
			err := bump(ctx, tx, rows[0])
			if calls.Add(1) == 2 {
				close(bothHoldOne)
			}
			<-bothHoldOne
			return idempotency.Answer{Status: 201}, errors.Join(err, bump(ctx, tx, rows[1]))
		}))
	}) {
		Must(t, o.err)
	}
	Equal(t, "one of them ran again", calls.Load() > 2, true)
	Equal(t, "effects", fmt.Sprint(w.effects("a"), w.effects("b")), "2 2")
}

func TestCommitIsDurableAndAStrongerSettingIsKept(t *testing.T) {
	for set, want := range map[string]string{"off": "on", "remote_apply": "remote_apply"} {
		t.Run(set, func(t *testing.T) {
			w := newTeam(t)
			w.SetDefault("synchronous_commit", set)
			result, err := w.engine(idempotency.Config{}).Do(t.Context(), request("k"), func(ctx context.Context, tx *idempotency.Tx) (idempotency.Answer, error) {
				var setting []byte
				err := tx.QueryRow(ctx, "SELECT current_setting('synchronous_commit')").Scan(&setting)
				return idempotency.Answer{Status: 200, Body: setting}, err
			})
			Must(t, err)
			Equal(t, "synchronous_commit", string(result.Body), want)
		})
	}
}

func TestRefusalThatHidesAConflictIsNotStored(t *testing.T) {
	for name, c := range map[string]struct {
		sql  string
		want int
	}{
		"a lock timeout":          {"SELECT set_config('lock_timeout', '1', true); SELECT FROM effects FOR UPDATE", 201},
		"a serialisation failure": {"DO 'BEGIN RAISE serialization_failure; END'", 201},
		"NOWAIT, which it chose":  {"SELECT FROM effects FOR UPDATE NOWAIT", 422},
	} {
		t.Run(name, func(t *testing.T) {
			w := newTeam(t)
			w.Exec("INSERT INTO effects VALUES ('held', 0)")
			defer w.Hold("SELECT FROM effects FOR UPDATE")()
			sql := c.sql
			result, err := w.engine(idempotency.Config{}).Do(t.Context(), request("k"), func(ctx context.Context, tx *idempotency.Tx) (idempotency.Answer, error) {
				_, err := tx.Exec(ctx, sql)
				if sql = "SELECT 1"; err != nil {
					return idempotency.Answer{Status: 422}, nil //nolint:nilerr // it takes every error for a broken constraint
				}
				return idempotency.Answer{Status: 201}, nil
			})
			Must(t, err)
			Equal(t, "status", result.Status, c.want)
			Equal(t, "stored answers", w.Count("idempotency.keys WHERE response_status = $1", c.want), 1)
		})
	}
}

// The first statement of a transaction has BEGIN queued before it.
func TestStatementThatNoBatchCanHoldRunsAfterQueuedOnes(t *testing.T) {
	w := newTeam(t)
	e := w.engine(idempotency.Config{})
	const insert = "INSERT INTO effects VALUES ($1, 1) RETURNING n"
	for name, statement := range map[string]func(ctx context.Context, tx pgx.Tx, name string) error{
		"script": func(ctx context.Context, tx pgx.Tx, _ string) error {
			_, err := tx.Exec(ctx, "INSERT INTO effects VALUES ('script', 0); UPDATE effects SET n = 1")
			return err
		},
		"mode of Exec": func(ctx context.Context, tx pgx.Tx, name string) error {
			_, err := tx.Exec(ctx, insert, pgx.QueryExecModeSimpleProtocol, name)
			return err
		},
		"formats of Query": func(ctx context.Context, tx pgx.Tx, name string) error {
			return tx.QueryRow(ctx, insert, pgx.QueryResultFormats{pgx.TextFormatCode}, name).Scan(new(int))
		},
	} {
		err := e.Transact(t.Context(), "acme", func(ctx context.Context, tx *idempotency.Tx) error { return statement(ctx, tx, name) })
		Equal(t, name, fmt.Sprint(err, w.effects(name)), "<nil> 1")
	}
}
