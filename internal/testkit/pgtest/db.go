package pgtest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sekali/sekali/internal/database"
	"github.com/sekali/sekali/internal/tools/citus"
)

// DB is a database that one test has to itself until it ends.
type DB struct {
	// URL reaches it directly, with every right.
	URL string
	// Admin is a pool on URL.
	Admin *pgxpool.Pool

	t       testing.TB
	address *url.URL
	managed bool // it is a [Managed] database
	nodes   citus.Nodes
	pools   map[string]*pgxpool.Pool // by role

	borrowable *borrowable
	baseline   *baseline // nil if it is not to be reused
}

// New returns a database with both tracks, and with no rows but those that the migrations add.
func New(t testing.TB) *DB {
	t.Helper()
	return NewWith(t, "")
}

// NewWith is New with the empty tables that ddl adds, which must have no sequences.
func NewWith(t testing.TB, ddl string) *DB {
	t.Helper()
	if db, ok := takeSpare(ddl); ok {
		db.t = t
		t.Cleanup(db.release)
		return &db
	}
	db := Fresh(t)
	db.Exec(ddl)
	db.baseline = db.readBaseline(ddl)
	return db
}

// Fresh is New for a test that reads the server's counters or sessions. No other test uses the database before or after.
func Fresh(t testing.TB) *DB {
	t.Helper()
	if onCitus(t) {
		return newSharded(t)
	}
	name, err := template()
	Must(t, err)
	return create(t, name)
}

// OnCitus reports whether db is a Citus cluster.
func (db *DB) OnCitus() bool { return len(db.nodes) > 0 }

// Pooled reports whether the service reaches db through a pooler, whose URL turns named statements off.
func (db *DB) Pooled() bool {
	return server.serviceURL != nil && server.serviceURL.Query().Has("default_query_exec_mode")
}

// HasStandby reports whether the service has several hosts to choose from.
func (db *DB) HasStandby() bool {
	return server.serviceURL != nil && strings.Contains(server.serviceURL.Host, ",")
}

// Deployed reports whether the service's statements run in other sessions than its own: a pooler's, or a Citus worker's.
func (db *DB) Deployed() bool { return db.Pooled() || db.OnCitus() }

// Empty returns a database with no tables.
func Empty(t testing.TB) *DB {
	t.Helper()
	return create(t, "template0 ENCODING 'UTF8'")
}

// Encoded returns a database with no tables and another encoding than UTF-8.
func Encoded(t testing.TB, encoding string) *DB {
	t.Helper()
	return create(t, "template0 LOCALE 'C' ENCODING '"+encoding+"'")
}

// SetDefault changes a setting for the database's new sessions.
func (db *DB) SetDefault(setting, value string) {
	db.t.Helper()
	db.Exec(fmt.Sprintf("ALTER DATABASE %s SET %s = '%s'", db.address.Path[1:], setting, value))
	db.renewSessions()
}

// renewSessions closes the sessions that an earlier test may have opened, except those of Admin and of running instances.
func (db *DB) renewSessions() {
	for _, pool := range slices.AppendSeq(slices.Clone(db.borrowable.spare), maps.Values(db.pools)) {
		pool.Reset()
	}
}

// Restore returns a database in which the role "migrate" has run dump.
func Restore(t testing.TB, dump string) *DB {
	t.Helper()
	_, err := template() // which makes the roles
	Must(t, err)
	db := Empty(t)
	if len(roles) > 0 {
		db.Exec(script("roles"))
	}
	Must(t, execAt(as("migrate", db.address), dump))
	return db
}

// Grant gives the roles of [DB.Role] their documented grants. Migrating cannot, since their names are not the real ones.
func (db *DB) Grant() {
	db.t.Helper()
	Must(db.t, grant(as("migrate", db.address)))
}

func create(t testing.TB, template string) *DB {
	t.Helper()
	name := server.prefix + randomName()
	Must(t, execAt(server.url, "CREATE DATABASE "+name+" TEMPLATE "+template))
	db := connectTo(t, urlOf(name), false)
	t.Cleanup(db.release)
	return db
}

func connectTo(t testing.TB, address *url.URL, managed bool) *DB {
	t.Helper()
	db := &DB{URL: address.String(), t: t, address: address, managed: managed, pools: map[string]*pgxpool.Pool{}, borrowable: &borrowable{}}
	db.Admin = db.open(db.URL, 4)
	for _, role := range []string{"migrate", "run", "read"} {
		db.pools[role] = db.open(db.Role(role), 4) // it connects when it is first used
	}
	return db
}

func (db *DB) close() {
	for _, pool := range db.allPools() {
		pool.Close()
	}
}

func (db *DB) drop() error {
	db.close()
	drop := "DROP DATABASE IF EXISTS " + db.address.Path[1:] + " WITH (FORCE)"
	return errors.Join(execAt(server.url, drop), db.nodes.Exec(context.Background(), server.url, drop))
}

// allPools returns the pools that last as long as the database.
func (db *DB) allPools() []*pgxpool.Pool {
	return slices.Concat(slices.Collect(maps.Values(db.pools)), db.borrowable.spare, db.borrowable.lent, []*pgxpool.Pool{db.Admin})
}

// Role returns the URL of the role "migrate", "run" or "read", which have only their documented grants.
// It goes the way of SEKALI_TEST_SERVICE_URL, if that is set.
func (db *DB) Role(role string) string {
	u := db.as(role)
	if way := server.serviceURL; way != nil && !db.managed {
		u.Host, u.RawQuery = way.Host, way.RawQuery
	}
	return u.String()
}

// Owner returns the URL of the role "migrate" that passes no pooler, as migrating needs.
func (db *DB) Owner() string { return db.as("migrate").String() }

// RoleName returns the name in PostgreSQL of one of the roles of [DB.Role]. It skips the test if there are none.
func (db *DB) RoleName(role string) string {
	db.t.Helper()
	name := db.as(role).User.Username()
	if name == db.address.User.Username() {
		db.t.Skip("DATABASE_URL's user cannot create roles")
	}
	return name
}

func (db *DB) as(role string) *url.URL {
	u := as(role, db.address)
	if db.managed {
		u.User = url.UserPassword("sekali_"+role, managedPassword)
	}
	return u
}

// PoolAs returns the test's pool on [DB.Role]. Product code gets this, and not Admin.
func (db *DB) PoolAs(role string) *pgxpool.Pool { return db.pools[role] }

// Open returns a pool that is closed when the test ends.
func (db *DB) Open(url string, size int32) *pgxpool.Pool {
	db.t.Helper()
	pool := db.open(url, size)
	db.t.Cleanup(pool.Close)
	return pool
}

func (db *DB) open(url string, size int32) *pgxpool.Pool {
	db.t.Helper()
	pool, err := database.Open(context.Background(), url, size)
	Must(db.t, err)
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

// Waiters returns how many sessions are waiting for a lock.
func (db *DB) Waiters() int {
	db.t.Helper()
	sessions := "pg_stat_activity"
	if db.OnCitus() {
		sessions = "citus_stat_activity"
	}
	return db.Count(sessions + " WHERE datname = current_database() AND wait_event_type = 'Lock'")
}

// AwaitWaiters returns once n sessions are waiting for a lock.
func (db *DB) AwaitWaiters(n int) {
	db.t.Helper()
	Eventually(db.t, "sessions to wait for a lock", func() bool { return db.Waiters() >= n })
}

// SetReadOnly cuts the database's connections, and says whether new ones may write.
func (db *DB) SetReadOnly(on bool) {
	db.t.Helper()
	name := db.address.Path[1:]
	Must(db.t, execAt(server.url, fmt.Sprintf("ALTER DATABASE %s SET default_transaction_read_only = %t", name, on),
		"SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE backend_type = 'client backend' AND datname = '"+name+"'"))
	db.Admin.Reset()
	db.renewSessions()
}

// ExpireKeys moves every finished key past its retention.
func (db *DB) ExpireKeys() {
	db.t.Helper()
	db.Exec("UPDATE idempotency.keys SET expires_at = now() - interval '1 second' WHERE expires_at IS NOT NULL")
}
