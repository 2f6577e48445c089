package schema_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/migrator"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

// These tests are a program that has only SQL.
const (
	claim  = `SELECT concat_ws(' ', verdict, status, body) FROM idempotency.claim('ana', 'pay', 'k', '{"amount": 250000}');`
	effect = `INSERT INTO premiums VALUES (250000);`
	finish = `SELECT idempotency.finish('ana', 'pay', 'k', 201, '{"id": 7}');`
	pay    = "BEGIN;" + claim + effect + finish + "COMMIT;"
	replay = `replay 201 {"id": 7}`

	premiums = "CREATE TABLE premiums (amount integer); GRANT ALL ON premiums TO PUBLIC"
)

func newInsurer(t *testing.T) *DB {
	t.Parallel()
	return NewWith(t, premiums)
}

// session is one connection, as the role that runs programs.
type session struct {
	*pgconn.PgConn
	t *testing.T
}

func connect(t *testing.T, db *DB) session {
	conn, err := pgconn.Connect(t.Context(), db.Role("run"))
	Must(t, err)
	t.Cleanup(func() { _ = conn.Close(t.Context()) })
	return session{conn, t}
}

// run sends statements one by one. It returns the last value that they selected, or the error that stopped them.
func (s session) run(script string) (last string) {
	for statement := range strings.SplitSeq(script, ";") {
		results, err := s.Exec(s.t.Context(), statement).ReadAll()
		if err != nil {
			_ = s.Exec(s.t.Context(), "ROLLBACK").Close()
			return err.Error()
		}
		if len(results) > 0 && len(results[0].Rows) > 0 {
			last = string(results[0].Rows[0][0])
		}
	}
	return last
}

// pay makes the effect if it wins the key, and returns the verdict.
func (s session) pay(level pgx.TxIsoLevel) string {
	verdict := s.run("BEGIN ISOLATION LEVEL " + string(level) + ";" + claim)
	if verdict == "won" {
		s.run(effect + finish)
	}
	s.run("COMMIT")
	return verdict
}

func wantText(t *testing.T, got, part string) {
	t.Helper()
	if !strings.Contains(got, part) {
		t.Errorf("got %q, want it to have %q", got, part)
	}
}

func TestFiftyDuplicatesAtOnceHaveOneEffect(t *testing.T) {
	db := newInsurer(t)
	verdicts := map[string]int{}
	for _, verdict := range Together(50, func(int) string { return connect(t, db).pay(pgx.ReadCommitted) }) {
		verdicts[verdict]++
	}
	Equal(t, "verdicts", fmt.Sprint(verdicts), fmt.Sprint(map[string]int{"won": 1, replay: 49}))
	Equal(t, "effects", db.Count("premiums"), 1)
}

func TestDuplicateWaitsForTheWinnerAtEachIsolationLevel(t *testing.T) {
	for _, level := range []pgx.TxIsoLevel{pgx.ReadCommitted, pgx.RepeatableRead, pgx.Serializable} {
		for _, fate := range []string{"commits", "is killed"} {
			t.Run(fmt.Sprint(level, ", and it ", fate), func(t *testing.T) {
				db := newInsurer(t)
				winner, loser := connect(t, db), connect(t, db)
				Equal(t, "the first verdict", winner.run("BEGIN ISOLATION LEVEL "+string(level)+";"+claim+effect), "won")
				verdict := Later(func() string { return loser.pay(level) })
				db.AwaitWaiters(1)

				want := "won"
				if winner.run(finish); fate == "is killed" {
					Must(t, winner.Conn().Close())
				} else if winner.run("COMMIT"); level == pgx.ReadCommitted {
					want = replay
				} else {
					want = pgerrcode.SerializationFailure
				}
				wantText(t, verdict(), want)
				Equal(t, "a retry", loser.pay(level), replay)
				Equal(t, "effects", db.Count("premiums"), 1)
			})
		}
	}
}

func TestPostgreSQLStopsEachMisuse(t *testing.T) {
	db := newInsurer(t)
	s := connect(t, db)
	won, unfinished := "BEGIN;"+claim+effect, "keys_must_call_finish"
	if db.OnCitus() { // it names the constraint only in a warning
		unfinished = "could not commit"
	}
	finishWith := func(arguments string) string { return won + "SELECT idempotency.finish(" + arguments + "); COMMIT" }
	for script, want := range map[string]string{
		claim:          unfinished,
		won + "COMMIT": unfinished,
		won + "SAVEPOINT a;" + finish + "ROLLBACK TO a; COMMIT": unfinished,
		"BEGIN;" + effect + finish + "COMMIT":                   "has not won the key",
		won + finish + finish + "COMMIT":                        "has finished it already",

		finishWith("'ana', 'pay', 'other', 201, ''"):                    "has not won the key",
		finishWith("'ana', 'pay', 'k', 408, ''"):                        "408 cannot be stored",
		finishWith("'ana', 'pay', 'k', 425, ''"):                        "425 cannot be stored",
		finishWith("'ana', 'pay', 'k', 429, ''"):                        "429 cannot be stored",
		finishWith("'ana', 'pay', 'k', 500, ''"):                        "500 cannot be stored",
		finishWith("'ana', 'pay', 'k', NULL, ''"):                       "NULL cannot be stored",
		finishWith("'ana', 'pay', 'k', 201, '', retention => '999 ms'"): "at least a second",
		finishWith("'ana', 'pay', 'k', 201, '', retention => NULL"):     "at least a second",

		"SELECT idempotency.claim(' ', 'pay', 'k', '{}')":                "the scope must",
		"SELECT idempotency.claim(NULL, 'pay', 'k', '{}')":               "the scope must",
		"SELECT idempotency.claim('ana', '', 'k', '{}')":                 "the endpoint must",
		"SELECT idempotency.claim('ana', 'pay', '', '{}')":               "the key must",
		"SELECT idempotency.claim('ana', 'pay', NULL, '{}')":             "the key must",
		"SELECT idempotency.claim('ana', 'pay', repeat('k', 256), '{}')": "the key must",
		"SELECT idempotency.claim('ana', 'pay', 'k', NULL)":              "the request is NULL",
		"SELECT idempotency.once('ana', 'mailer', 'm', '0')":             "at least a second",
		"SELECT idempotency.cancel('ana', 'pay', ' ')":                   "the key must",
		"SELECT idempotency.sweep(0)":                                    "max_rows must",
	} {
		wantText(t, s.run(script), want)
		Equal(t, "what is left by "+script, db.Count("premiums")+db.Count("idempotency.keys"), 0)
	}

	s.run(pay)
	wantText(t, s.run("BEGIN;"+claim+"SELECT idempotency.finish('ana', 'pay', 'k', 200, 'other'); COMMIT"), "has not won the key")
	Equal(t, "the stored answer", s.run(claim), replay)
}

func TestOnlyTheMeaningOfARequestCounts(t *testing.T) {
	s := connect(t, newInsurer(t))
	verdictOn := func(request string) string {
		return "SELECT verdict FROM idempotency.claim('ana', 'pay', 'k', '" + request + "');"
	}
	s.run("BEGIN;" + verdictOn(`{"a": 100, "b": [0.5, "1.50"]}`) + finish + "COMMIT")
	for request, want := range map[string]string{
		`{"b":[0.5,"1.50"],"a":100}`:            "replay",
		`{"a": 1e2, "b": [0.500, "\u0031.50"]}`: "replay",
		`{"a": 100.00, "b": [5e-1, "1.50"]}`:    "replay",
		`{"a": 10, "b": [0.5, "1.50"]}`:         "mismatch",
		`{"a": 100, "b": [0.05, "1.50"]}`:       "mismatch",
		`{"a": 100.0, "b": [0.5, "1.5"]}`:       "mismatch",
		`{"a": "100", "b": [0.5, "1.50"]}`:      "mismatch",
	} {
		Equal(t, request, s.run(verdictOn(request)), want)
	}
}

func TestReplayNeedsNoWrite(t *testing.T) {
	s := connect(t, newInsurer(t))
	s.run(pay)
	Equal(t, "a read-only replay", s.run("BEGIN READ ONLY;"+claim), replay)
	Equal(t, "it has a transaction id", s.run("SELECT pg_current_xact_id_if_assigned() IS NOT NULL; COMMIT"), "f")
}

func TestKeyIsNewAgainOnceItHasExpired(t *testing.T) {
	db := newInsurer(t)
	s := connect(t, db)
	s.run(pay + "SELECT idempotency.once('ana', 'mailer', i::text) FROM generate_series(1, 3) AS i")
	db.ExpireKeys()
	Equal(t, "the verdict", s.pay(pgx.ReadCommitted), "won")
	const sweep = "SELECT idempotency.sweep(2)"
	Equal(t, "three sweeps", s.run(sweep)+s.run(sweep)+s.run(sweep), "210")
	Equal(t, "the key that is in force", s.run(claim), replay)
}

func TestOnceIsTrueUntilItsTransactionHasCommitted(t *testing.T) {
	s := connect(t, newInsurer(t))
	const once = "BEGIN; SELECT idempotency.once('ana', 'mailer', 'm');"
	Equal(t, "three deliveries", s.run(once+"ROLLBACK")+s.run(once+"COMMIT")+s.run(once+"COMMIT"), "ttf")
}

func TestCancelledKeyIsRefusedAndAnAnsweredOneIsNotUndone(t *testing.T) {
	db := newInsurer(t)
	s := connect(t, db)
	const cancel = "SELECT concat_ws(' ', outcome, response_status) FROM idempotency.cancel('ana', 'pay', 'k');"
	Equal(t, "cancelling twice", s.run(cancel)+" "+s.run(cancel), "cancelled cancelled")
	Equal(t, "the request", s.pay(pgx.ReadCommitted), "cancelled")

	db.ExpireKeys()
	s.run("BEGIN;" + claim + effect + finish)
	outcome := Later(func() string { return connect(t, db).run(cancel) })
	db.AwaitWaiters(1)
	s.run("COMMIT")
	Equal(t, "cancelling a request that is running", outcome(), "answered 201")
	Equal(t, "a retry", s.run(claim), replay)
}

func TestKeyOfOneKindOfCallerNeverRunsThroughAnother(t *testing.T) {
	db := newInsurer(t)
	s := connect(t, db)
	engine, err := idempotency.New(db.PoolAs("run"), idempotency.Config{})
	Must(t, err)
	once := func(endpoint, key string) string {
		ran, err := engine.Once(t.Context(), idempotency.Request{Scope: "ana", Endpoint: endpoint, Key: key}, func(context.Context, *idempotency.Tx) error { return nil })
		return fmt.Sprint(ran, " ", err)
	}
	s.run(pay + "SELECT idempotency.once('ana', 'mailer', 'by SQL'); SELECT idempotency.cancel('ana', 'pay', 'cancelled')")
	Equal(t, "a claim of SQL's", once("pay", "k"), "false "+idempotency.ErrKeyReused.Error())
	Equal(t, "a cancelled key", once("pay", "cancelled"), "false "+idempotency.ErrKeyCancelled.Error())
	Equal(t, "a message of SQL's", once("mailer", "by SQL"), "false <nil>")
	Equal(t, "a new message", once("mailer", "by Go"), "true <nil>")
	Equal(t, "that message in SQL", s.run("SELECT idempotency.once('ana', 'mailer', 'by Go')"), "f")
	Equal(t, "its key in SQL", s.run("SELECT verdict FROM idempotency.claim('ana', 'mailer', 'by Go', '{}')"), "mismatch")
}

func TestOneFileInstallsWhatTheMigratorCanTakeOver(t *testing.T) {
	t.Parallel()
	script, err := os.ReadFile("idempotency.sql")
	Must(t, err)
	db := Empty(t)
	db.Exec(string(script))
	db.Exec(premiums)
	db.Exec(pay)
	Must(t, migrator.Idempotency.Check(t.Context(), db.Admin))
	Must(t, migrator.Idempotency.DownTo(t.Context(), db.URL, 4))
	Must(t, migrator.Idempotency.Up(t.Context(), db.URL))
	Equal(t, "a retry", Value[string](db, claim), replay)
}
