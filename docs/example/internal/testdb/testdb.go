// Package testdb adds a few helpers to idemtest's database, for the tests of the examples.
package testdb

import (
	"context"
	"testing"
	"time"

	"github.com/sekali/sekali/db/idempotency/idemtest"
)

// DB is a database that is dropped when its test ends.
type DB struct {
	*idemtest.DB
	t *testing.T
}

// New creates a database.
func New(t *testing.T) *DB { return &DB{idemtest.NewDB(t), t} }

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
