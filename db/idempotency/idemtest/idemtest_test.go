package idemtest_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/idempotency/idemhttp"
	"github.com/sekali/sekali/db/idempotency/idemtest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

// recorder keeps what a check has said, and does not fail its test.
type recorder struct {
	testing.TB
	failures, notes string
}

func (r *recorder) Error(args ...any) { r.failures += fmt.Sprint(args...) }
func (r *recorder) Log(args ...any)   { r.notes += fmt.Sprint(args...) }

func checkNotes(t *testing.T, usesTheTransaction bool) *recorder {
	t.Parallel()
	db := idemtest.NewDB(t)
	db.Exec("CREATE TABLE notes (id serial)")
	pool, err := pgxpool.New(t.Context(), db.URL)
	Must(t, err)
	t.Cleanup(pool.Close)
	engine, err := idempotency.New(pool, idempotency.Config{})
	Must(t, err)
	guard, err := idemhttp.New(engine, idemhttp.Config{Scope: func(r *http.Request) string { return r.Header.Get("User") }})
	Must(t, err)

	r := &recorder{TB: t}
	idemtest.Check(r, db, guard.Wrap(func(w http.ResponseWriter, r *http.Request, tx *idempotency.Tx) error {
		query, id := pool.QueryRow, 0
		if usesTheTransaction {
			query = tx.QueryRow
		}
		err := query(r.Context(), "INSERT INTO notes DEFAULT VALUES RETURNING id").Scan(&id)
		fmt.Fprint(w, id)
		return err
	}), idemtest.Endpoint{Path: "/notes", Header: http.Header{"user": {"ana"}}, Body: "[1]", ChangedBody: "[2]", Count: "SELECT count(*) FROM notes"})
	return r
}

func TestCorrectHandlerPassesEveryCheck(t *testing.T) {
	r := checkNotes(t, true)
	Equal(t, "failures", r.failures, "")
	Equal(t, "checks that held", strings.Count(r.notes, "\nok "), 8)
}

func TestHandlerThatWritesOutsideItsTransactionFails(t *testing.T) {
	r := checkNotes(t, false)
	if strings.Count(r.failures, "FAIL") != 1 || !strings.Contains(r.failures, "runs twice") || !strings.Contains(r.failures, "outside the transaction") {
		t.Errorf("got %s", r.failures)
	}
}
