// Package testdb gives each test of the examples a database of its own.
package testdb

import (
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
)

// DB is an empty database on DATABASE_URL's server, which is dropped when its test ends.
type DB struct {
	URL  string
	Pool *pgxpool.Pool
	t    *testing.T
}

// New creates a database.
func New(t *testing.T) *DB {
	address, err := url.Parse(os.Getenv("DATABASE_URL"))
	if err != nil || address.Scheme == "" {
		t.Fatal("set DATABASE_URL, or run make test at the root of the repository")
	}
	server, name := open(t, address), "example_test_"+strings.ToLower(rand.Text())
	server.Exec("CREATE DATABASE " + name)
	t.Cleanup(func() { server.Exec("DROP DATABASE " + name + " WITH (FORCE)") })
	address.Path = "/" + name
	return open(t, address)
}

func open(t *testing.T, address *url.URL) *DB {
	pool, err := pgxpool.New(context.Background(), address.String())
	Must(t, err)
	t.Cleanup(pool.Close)
	return &DB{URL: address.String(), Pool: pool, t: t}
}

// Exec runs sql.
func (db *DB) Exec(sql string) {
	db.t.Helper()
	_, err := db.Pool.Exec(context.Background(), sql)
	Must(db.t, err)
}

// Text returns the one value that sql selects, as text.
func (db *DB) Text(sql string) (text string) {
	db.t.Helper()
	Must(db.t, db.Pool.QueryRow(context.Background(), "SELECT ("+sql+")::text").Scan(&text))
	return text
}

// Await returns once sql selects true, and ends the test if that takes a minute.
func (db *DB) Await(sql string) {
	db.t.Helper()
	for deadline := time.Now().Add(time.Minute); db.Text(sql) != "true"; time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			db.t.Fatalf("gave up waiting for %s", sql)
		}
	}
}

// Must ends the test if err is not nil.
func Must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Equal fails the test unless got is want.
func Equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}
