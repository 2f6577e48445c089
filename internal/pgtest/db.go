package pgtest

import (
	"context"
	"errors"
	"net/url"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sekali/sekali/internal/database"
)

// DB is a database that is dropped when its test ends.
type DB struct {
	// URL reaches it directly, with every right.
	URL string
	// Admin is a pool on URL.
	Admin *pgxpool.Pool

	t       testing.TB
	address *url.URL
}

// New returns a database with both tracks.
func New(t testing.TB) *DB {
	t.Helper()
	name, err := template()
	Must(t, err)
	return create(t, name)
}

// Empty returns a database with no tables.
func Empty(t testing.TB) *DB {
	t.Helper()
	return create(t, "template0 ENCODING 'UTF8'")
}

func create(t testing.TB, template string) *DB {
	t.Helper()
	name := server.prefix + randomName()
	Must(t, execAt(server.url, "CREATE DATABASE "+name+" TEMPLATE "+template))
	t.Cleanup(func() { Must(t, execAt(server.url, "DROP DATABASE "+name+" WITH (FORCE)")) })
	db := &DB{URL: urlOf(name).String(), t: t, address: urlOf(name)}
	db.Admin = db.Open(db.URL, 4)
	return db
}

// ExamplePool is for Example functions, which have no test. It returns a pool on a
// database with both tracks and whatever ddl adds.
func ExamplePool(ddl string) *pgxpool.Pool {
	from, err := template()
	name := server.prefix + randomName()
	if err = errors.Join(err, execAt(server.url, "CREATE DATABASE "+name+" TEMPLATE "+from), execAt(urlOf(name), ddl)); err != nil {
		panic(err)
	}
	pool, err := database.Open(context.Background(), urlOf(name).String(), 4)
	if err != nil {
		panic(err)
	}
	atExit(func() error {
		pool.Close()
		return execAt(server.url, "DROP DATABASE "+name+" WITH (FORCE)")
	})
	return pool
}

// Role returns the URL of the role "run" or "read", which have only their documented grants.
func (db *DB) Role(role string) string { return as(role, db.address).String() }

// Open returns a pool that is closed when the test ends.
func (db *DB) Open(url string, size int32) *pgxpool.Pool {
	db.t.Helper()
	pool, err := database.Open(context.Background(), url, size)
	Must(db.t, err)
	db.t.Cleanup(pool.Close)
	return pool
}

// Exec runs sql with every right.
func (db *DB) Exec(sql string, args ...any) {
	db.t.Helper()
	_, err := db.Admin.Exec(context.Background(), sql, args...)
	Must(db.t, err)
}

// Value returns the one value that sql selects.
func Value[T any](db *DB, sql string, args ...any) (value T) {
	db.t.Helper()
	Must(db.t, db.Admin.QueryRow(context.Background(), sql, args...).Scan(&value))
	return value
}

// Count returns the number of rows in a table, which may be followed by a WHERE clause.
func (db *DB) Count(from string, args ...any) int {
	db.t.Helper()
	return Value[int](db, "SELECT count(*) FROM "+from, args...)
}

// Hold runs sql in a transaction that stays open, with its locks, until release is called.
func (db *DB) Hold(sql string, args ...any) (release func()) {
	db.t.Helper()
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, db.URL)
	Must(db.t, err)
	release = sync.OnceFunc(func() {
		_, _ = conn.Exec(ctx, "ROLLBACK") // closing would too, but not before it returned
		_ = conn.Close(ctx)
	})
	db.t.Cleanup(release)
	_, err = conn.Exec(ctx, "BEGIN")
	Must(db.t, err)
	_, err = conn.Exec(ctx, sql, args...)
	Must(db.t, err)
	return release
}

// AwaitWaiters returns once n sessions are waiting for a lock.
func (db *DB) AwaitWaiters(n int) {
	db.t.Helper()
	Eventually(db.t, "sessions to wait for a lock", func() bool {
		return db.Count("pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'") >= n
	})
}

// TurnReadOnly makes the one connection of pool refuse writes, as after its node was demoted.
func (db *DB) TurnReadOnly(pool *pgxpool.Pool) {
	db.t.Helper()
	_, err := pool.Exec(context.Background(), "SET default_transaction_read_only = on")
	Must(db.t, err)
}

// ExpireKeys moves every finished key past its retention.
func (db *DB) ExpireKeys() {
	db.t.Helper()
	db.Exec("UPDATE idempotency.keys SET expires_at = now() - interval '1 second' WHERE expires_at IS NOT NULL")
}

// Eventually returns once done does, and fails the test if that takes a minute.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// Must ends the test if err is not nil.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Equal fails the test unless got is want.
func Equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// Together runs fn(0) to fn(n-1) at once, and returns their results in order.
func Together[T any](n int, fn func(i int) T) []T {
	results := make([]T, n)
	var group sync.WaitGroup
	for i := range n {
		group.Go(func() { results[i] = fn(i) })
	}
	group.Wait()
	return results
}

// Later starts fn, and returns a function that waits for its result.
func Later[T any](fn func() T) func() T {
	result := sync.OnceValue(fn)
	go result()
	return result
}
