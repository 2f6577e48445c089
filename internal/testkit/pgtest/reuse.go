package pgtest

import (
	"context"
	"slices"
	"sync"

	"github.com/jackc/pgx/v5/pgxpool"
)

// Most of a short test's time would go into copying the template, and into new sessions that load the catalog
// and plan each statement. So a test hands its database to the next one, emptied and with its sessions open,
// unless it has changed more than the rows.

const (
	// maxGrowth is how many bytes of deleted rows a database may have and still be reused.
	maxGrowth = 8 << 20
	// maxSparePools bounds the sessions that a database keeps for the next test's instances.
	maxSparePools = 2
)

// spares are the databases that wait for their next test.
var spares struct {
	sync.Mutex
	dbs []DB
}

func takeSpare(ddl string) (db DB, ok bool) {
	spares.Lock()
	defer spares.Unlock()
	i := slices.IndexFunc(spares.dbs, func(db DB) bool { return db.baseline.ddl == ddl })
	if i < 0 {
		return DB{}, false
	}
	db = spares.dbs[i]
	spares.dbs = slices.Delete(spares.dbs, i, i+1)
	return db, true
}

// baseline describes a database that no test has used.
type baseline struct {
	ddl        string // what it has beside the tracks
	deleteRows string // empties the tables that tests write to
	readSchema string // selects a value that changes with any other table, and so with any DDL, grant, setting or statistic
	schema     string // what that selected
	size       int64
}

// readBaseline returns nil for a database that cannot be emptied, which needs a superuser.
func (db *DB) readBaseline(ddl string) *baseline {
	db.t.Helper()
	if !Value[bool](db, "SELECT current_setting('is_superuser')::boolean") {
		return nil
	}
	// Citus records each two-phase commit in pg_dist_transaction. Its workers check foreign keys, hence the order.
	b := baseline{ddl: ddl}
	Must(db.t, db.Admin.QueryRow(context.Background(), `
		SELECT string_agg(format('DELETE FROM %s;', name), '' ORDER BY oid DESC) FILTER (WHERE written),
			string_agg(format('SELECT xmin FROM %s', name), ' UNION ALL ') FILTER (WHERE NOT written),
			pg_database_size(current_database())
		FROM pg_class, cast(oid AS regclass) name,
			LATERAL (SELECT relnamespace::regnamespace::text IN ('idempotency', 'payments', 'public')
				AND relname NOT IN ('currencies', 'idempotency_migrations', 'payments_migrations')) kind (written)
		WHERE relkind = 'r' AND NOT relisshared AND relname <> 'pg_dist_transaction'`).Scan(&b.deleteRows, &b.readSchema, &b.size))
	b.deleteRows = "SET LOCAL session_replication_role = replica;" + b.deleteRows // so that no foreign key is checked
	b.readSchema = `SELECT count(*) || ' ' || sum(xmin::text::bigint) FROM (` + b.readSchema + `
		UNION ALL SELECT xmin FROM pg_database WHERE datname = current_database()
		UNION ALL SELECT s.xmin FROM pg_db_role_setting s JOIN pg_database d ON d.oid = setdatabase WHERE datname = current_database()) versions`
	b.schema = Value[string](db, b.readSchema)
	return &b
}

// release ends a test's use of db. It becomes a spare if it can be made as it was, and is dropped otherwise.
func (db *DB) release() {
	db.t.Helper()
	if db.baseline == nil || db.t.Failed() || !db.empty() {
		Must(db.t, db.drop())
		return
	}
	spares.Lock()
	defer spares.Unlock()
	spares.dbs = append(spares.dbs, *db)
}

// empty deletes the test's rows, and reports false if that would not undo all that the test did.
func (db *DB) empty() bool {
	db.t.Helper()
	sessions := db.resetSessions()
	// A session whose client has left could still commit.
	Eventually(db.t, "the test's other sessions to end", func() bool {
		return Value[int](db, `SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity
			WHERE datname = current_database() AND backend_type = 'client backend' AND application_name NOT LIKE 'citus%'
				AND pid <> pg_backend_pid() AND pid <> ALL ($1::bigint[])`, sessions) == 0
	})
	var schema string
	err := db.Admin.QueryRow(context.Background(), db.baseline.readSchema).Scan(&schema) // it fails if the test dropped a table
	if err != nil || schema != db.baseline.schema ||
		Value[int64](db, "SELECT pg_database_size(current_database())") > db.baseline.size+maxGrowth {
		return false
	}
	db.Exec(db.baseline.deleteRows)
	db.borrowable.takeBack()
	return true
}

// resetSessions waits until db's pools are idle, undoes every SET in them, and returns their sessions' process ids.
func (db *DB) resetSessions() []uint32 {
	db.t.Helper()
	ctx, pids := context.Background(), []uint32{} // nil would be NULL in SQL
	for _, pool := range db.allPools() {
		Eventually(db.t, "a pool to be idle", func() bool { stat := pool.Stat(); return stat.IdleConns() == stat.TotalConns() })
		for _, conn := range pool.AcquireAllIdle(ctx) {
			if _, err := conn.Exec(ctx, "RESET ALL; RESET ROLE"); err == nil { // the pool discards one that the test has broken
				pids = append(pids, conn.Conn().PgConn().PID())
			}
			conn.Release()
		}
	}
	return pids
}

// borrowable are the pools that a database lends to the instances of one test after another.
type borrowable struct {
	mu          sync.Mutex
	lent, spare []*pgxpool.Pool
}

// Borrow returns a pool of the role "run" that is the caller's alone until the test ends. The caller must not close it.
func (db *DB) Borrow(size int32) (pool *pgxpool.Pool) {
	db.t.Helper()
	b := db.borrowable
	b.mu.Lock()
	defer b.mu.Unlock()
	if i := slices.IndexFunc(b.spare, func(p *pgxpool.Pool) bool { return p.Stat().MaxConns() == size }); i >= 0 {
		pool = b.spare[i]
		b.spare = slices.Delete(b.spare, i, i+1)
	} else {
		pool = db.open(db.Role("run"), size)
	}
	b.lent = append(b.lent, pool)
	return pool
}

func (b *borrowable) takeBack() {
	b.lent, b.spare = nil, append(b.lent, b.spare...)
	for len(b.spare) > maxSparePools {
		b.spare[maxSparePools].Close()
		b.spare = slices.Delete(b.spare, maxSparePools, maxSparePools+1)
	}
}
