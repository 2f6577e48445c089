package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/labstack/echo/v4"

	"github.com/sekali/sekali/db/idempotency/idemtest"

	"example.com/premiums/internal/testdb"
)

// fixture is two instances of the service on one database.
type fixture struct {
	t         *testing.T
	db        *testdb.DB
	instances [2]*echo.Echo
}

func setUp(t *testing.T) *fixture {
	f := &fixture{t: t, db: testdb.New(t)}
	for i := range f.instances {
		var err error
		f.instances[i], err = newService(t.Context(), f.db.URL)
		testdb.Must(t, err)
	}
	return f
}

// pay returns the answer's status and body.
func (f *fixture) pay(instance int, amount string) string {
	req := httptest.NewRequest("POST", "/premiums", strings.NewReader(`{"policyNumber": "P-001", "amount": `+amount+`}`))
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Idempotency-Key", "january-premium")
	req.Header.Set("X-Agent", "agent-7")
	answer := httptest.NewRecorder()
	f.instances[instance].ServeHTTP(answer, req)
	return fmt.Sprint(answer.Code, " ", strings.TrimSpace(answer.Body.String()))
}

func (f *fixture) expect(got, wantPrefix string) {
	f.t.Helper()
	if !strings.HasPrefix(got, wantPrefix) {
		f.t.Errorf("got %s, want %s", got, wantPrefix)
	}
}

func (f *fixture) books() string {
	return f.db.Text("SELECT (SELECT count(*) FROM premiums) || ' paid, ' || due || ' due' FROM policies")
}

const paid = `201 {"id":1,"policyNumber":"P-001","amount":250000.00,"stillDue":750000.00}`

func TestPremiumSentTwiceIsPaidOnce(t *testing.T) {
	f := setUp(t)
	f.expect(f.pay(0, "250000.00"), paid)
	f.expect(f.pay(1, "250000"), paid)
	f.expect(f.pay(1, "250001"), "422")
	f.expect(f.books(), "1 paid, 750000.00 due")
}

func TestConcurrentCopiesArePaidOnce(t *testing.T) {
	f := setUp(t)
	var copies sync.WaitGroup
	for i := range 50 {
		copies.Go(func() { f.expect(f.pay(i%2, "250000.00"), paid) })
	}
	copies.Wait()
	f.expect(f.books(), "1 paid, 750000.00 due")
}

func TestRefusalRollsThePremiumBackAndIsStored(t *testing.T) {
	f := setUp(t)
	f.expect(f.pay(0, "2000000"), `422 {"message":"that is more than is due"}`)
	f.expect(f.books(), "0 paid, 1000000.00 due")
	f.db.Exec("UPDATE policies SET due = 5000000")
	f.expect(f.pay(1, "2000000"), `422 {"message":"that is more than is due"}`)
}

func TestFailureRollsEverythingBackAndTheRetryRuns(t *testing.T) {
	f := setUp(t)
	f.expect(f.pay(0, "125.000"), "400")
	f.db.Exec("ALTER TABLE policies ADD CONSTRAINT planted_fault CHECK (due = 1000000)")
	f.expect(f.pay(0, "250000.00"), "500")
	f.expect(f.books(), "0 paid, 1000000.00 due")

	f.db.Exec("ALTER TABLE policies DROP CONSTRAINT planted_fault")
	f.expect(f.pay(0, "250000.00"), "201")
	f.expect(f.books(), "1 paid, 750000.00 due")
}

func TestPaymentsTrackIsAbsent(t *testing.T) {
	f := setUp(t)
	tables := f.db.Text("SELECT string_agg(relname, ' ' ORDER BY relname) || '.' FROM pg_stat_user_tables")
	f.expect(tables, "idempotency_migrations keys policies premiums schema_migrations.")
}

func TestPremiumsPassEveryCheck(t *testing.T) {
	f := setUp(t)
	idemtest.Check(t, f.db.DB, f.instances[0], idemtest.Endpoint{
		Path: "/premiums", Header: http.Header{"X-Agent": {"agent-7"}}, Count: "SELECT count(*) FROM premiums",
		Body: `{"policyNumber": "P-001", "amount": 1}`, ChangedBody: `{"policyNumber": "P-001", "amount": 2}`,
	})
}
