package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/labstack/echo/v4"
)

// fixture is two instances of the service on a throwaway database of DATABASE_URL's server.
type fixture struct {
	t         *testing.T
	db        *pgx.Conn
	instances [2]*echo.Echo
}

func setUp(t *testing.T) *fixture {
	f := &fixture{t: t}
	address, err := url.Parse(os.Getenv("DATABASE_URL"))
	if err != nil || address.Scheme == "" {
		t.Fatal("set DATABASE_URL, or run make test at the root of the repository")
	}
	server, name := f.connect(address), "premiums_test_"+strings.ToLower(rand.Text())
	f.exec(server, "CREATE DATABASE "+name)
	t.Cleanup(func() { f.exec(server, "DROP DATABASE "+name+" WITH (FORCE)") })
	address.Path = "/" + name
	f.db = f.connect(address)
	for i := range f.instances {
		f.instances[i], err = newService(t.Context(), address.String())
		f.must(err)
	}
	return f
}

func (f *fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) connect(address *url.URL) *pgx.Conn {
	conn, err := pgx.Connect(context.Background(), address.String())
	f.must(err)
	f.t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

func (f *fixture) exec(conn *pgx.Conn, sql string) {
	_, err := conn.Exec(context.Background(), sql)
	f.must(err)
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

func (f *fixture) query(sql string) (text string) {
	f.must(f.db.QueryRow(context.Background(), sql).Scan(&text))
	return text
}

func (f *fixture) books() string {
	return f.query("SELECT (SELECT count(*) FROM premiums) || ' paid, ' || due || ' due' FROM policies")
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
	f.exec(f.db, "UPDATE policies SET due = 5000000")
	f.expect(f.pay(1, "2000000"), `422 {"message":"that is more than is due"}`)
}

func TestFailureRollsEverythingBackAndTheRetryRuns(t *testing.T) {
	f := setUp(t)
	f.expect(f.pay(0, "125.000"), "400")
	f.exec(f.db, "ALTER TABLE policies ADD CONSTRAINT planted_fault CHECK (due = 1000000)")
	f.expect(f.pay(0, "250000.00"), "500")
	f.expect(f.books(), "0 paid, 1000000.00 due")

	f.exec(f.db, "ALTER TABLE policies DROP CONSTRAINT planted_fault")
	f.expect(f.pay(0, "250000.00"), "201")
	f.expect(f.books(), "1 paid, 750000.00 due")
}

func TestPaymentsTrackIsAbsent(t *testing.T) {
	f := setUp(t)
	tables := f.query("SELECT string_agg(relname, ' ' ORDER BY relname) || '.' FROM pg_stat_user_tables")
	f.expect(tables, "idempotency_migrations keys policies premiums schema_migrations.")
}
