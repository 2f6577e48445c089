// Package idemtest helps a team to test its own idempotent endpoints: [NewDB] makes a database for one test, and
// [Check] sends an [net/http.Handler] requests as unlucky clients do, while that database fails.
package idemtest

import (
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sekali/sekali/db/migrator"
	"github.com/sekali/sekali/internal/dev/localpg"
	"github.com/sekali/sekali/internal/tools/faultproxy"
)

// DB is a database that has the idempotency track, and is dropped when its test ends.
type DB struct {
	// URL is for the service under test. It leads through a proxy, without TLS, so that [Check] can break it.
	URL string
	// Pool is for the test's own statements.
	Pool *pgxpool.Pool

	t     testing.TB
	proxy *faultproxy.Proxy
}

// NewDB creates a database on the server that DATABASE_URL names. Without that, it starts a private PostgreSQL
// for the test, and downloads one first if none is installed.
func NewDB(t testing.TB) *DB {
	t.Helper()
	db, server := &DB{t: t}, os.Getenv("DATABASE_URL")
	if server == "" {
		postgres, stop, err := localpg.StartTemp(t.Context(), localpg.Config{Settings: localpg.TestSettings})
		db.must(err)
		t.Cleanup(stop)
		server = postgres.URL
	}
	address, err := url.Parse(server)
	if err != nil || address.Hostname() == "" {
		t.Fatal("idemtest: DATABASE_URL must be in the form postgres://user:password@host/database, or unset")
	}
	name := "idemtest_" + strings.ToLower(rand.Text())
	db.must(localpg.Exec(t.Context(), server, "CREATE DATABASE "+name))
	t.Cleanup(func() { db.must(localpg.Exec(context.Background(), server, "DROP DATABASE "+name+" WITH (FORCE)")) })

	address.Path = "/" + name
	db.must(migrator.Idempotency.Up(t.Context(), address.String()))
	db.Pool, err = pgxpool.New(context.Background(), address.String())
	db.must(err)
	t.Cleanup(db.Pool.Close)
	db.proxy, db.URL, err = faultproxy.Before(address.String())
	db.must(err)
	t.Cleanup(db.proxy.Close)
	return db
}

// Exec runs SQL, such as the statements that create the service's tables.
func (db *DB) Exec(sql string) {
	db.t.Helper()
	_, err := db.Pool.Exec(db.t.Context(), sql)
	db.must(err)
}

// Count returns the number that a query selects.
func (db *DB) Count(query string) (count int64) {
	db.t.Helper()
	db.must(db.Pool.QueryRow(db.t.Context(), query).Scan(&count))
	return count
}

func (db *DB) must(err error) {
	db.t.Helper()
	if err != nil {
		db.t.Fatal("idemtest:", err)
	}
}
