package main

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/sekali/sekali/db/idempotency/idemtest"

	"example.com/premiums/internal/testdb"
)

const counts = "SELECT (SELECT count(*) FROM users) || ' users, ' || (SELECT count(*) FROM river_job) || ' jobs'"

func setUp(t *testing.T) (db *testdb.DB, signUp func(key, team string) int) {
	db = testdb.New(t)
	handler, err := newService(t.Context(), db.URL)
	testdb.Must(t, err)
	return db, func(key, team string) int {
		req := httptest.NewRequest(http.MethodPost, "/users?email=ana@example.com&nickname=ana&team="+team, nil)
		req.Header.Set("Idempotency-Key", key)
		res := httptest.NewRecorder()
		handler.ServeHTTP(res, req)
		return res.Code
	}
}

func TestRequestSentTwiceInsertsOneJob(t *testing.T) {
	db, signUp := setUp(t)
	testdb.Equal(t, "the first", signUp("k", "design"), 201)
	testdb.Equal(t, "the retry", signUp("k", "design"), 201)
	testdb.Equal(t, "rows", db.Text(counts), "1 users, 1 jobs")
	db.Await("SELECT state = 'completed' FROM river_job")
}

func TestRefusalInsertsNoJob(t *testing.T) {
	db, signUp := setUp(t)
	testdb.Equal(t, "status", signUp("k", "sales"), 422)
	testdb.Equal(t, "rows", db.Text(counts), "0 users, 0 jobs")
	testdb.Equal(t, "the stored answer", db.Text("SELECT response_status FROM idempotency.keys"), "422")
}

func TestErrorInsertsNoJobAndTheRetryInsertsOne(t *testing.T) {
	db, signUp := setUp(t)
	db.Exec("ALTER TABLE seats ADD CONSTRAINT planted_fault CHECK (free = 2)")
	testdb.Equal(t, "the first", signUp("k", "design"), 500)
	testdb.Equal(t, "rows", db.Text(counts), "0 users, 0 jobs")

	db.Exec("ALTER TABLE seats DROP CONSTRAINT planted_fault")
	testdb.Equal(t, "the retry", signUp("k", "design"), 201)
	testdb.Equal(t, "rows", db.Text(counts), "1 users, 1 jobs")
}

func TestFailedSavepointKeepsTheJob(t *testing.T) {
	db, signUp := setUp(t)
	testdb.Equal(t, "the first user", signUp("k1", "design"), 201)
	testdb.Equal(t, "a user with the same nickname", signUp("k2", "design"), 201)
	testdb.Equal(t, "rows", db.Text(counts), "2 users, 2 jobs")
	testdb.Equal(t, "nicknames", db.Text("SELECT count(nickname) FROM users"), "1")
}

func TestSignUpsPassEveryCheck(t *testing.T) {
	db := testdb.New(t)
	service, err := newService(t.Context(), db.URL)
	testdb.Must(t, err)
	db.Exec("UPDATE seats SET free = 100")
	idemtest.Check(t, db.DB, service, idemtest.Endpoint{
		Path: "/users", Header: http.Header{"Content-Type": {"application/x-www-form-urlencoded"}},
		Body: "team=design&email={key}@example.com", ChangedBody: "team=design&email=other-{key}@example.com", Count: "SELECT count(*) FROM users",
	})
}
