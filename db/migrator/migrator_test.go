package migrator_test

import (
	"errors"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/golang-migrate/migrate/v4"
	_ "github.com/golang-migrate/migrate/v4/source/file"

	"github.com/sekali/sekali/db/migrator"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { os.Exit(MainWithExamples(m)) }

func status(t *testing.T, db *DB, track migrator.Track) migrator.Status {
	t.Helper()
	s, err := track.Status(t.Context(), db.Admin)
	Must(t, err)
	return s
}

func TestEachTrackGoesUpDownAndUpAgainAlone(t *testing.T) {
	for _, track := range []migrator.Track{migrator.Idempotency, migrator.Payments} {
		t.Run(string(track), func(t *testing.T) {
			t.Parallel()
			db := Empty(t)
			db.Exec("CREATE TABLE schema_migrations AS SELECT 7::bigint AS version, false AS dirty") // a team's own
			const schemas = "pg_namespace WHERE nspname IN ('idempotency', 'payments')"
			for range 2 {
				if err := track.Check(t.Context(), db.Admin); !errors.Is(err, migrator.ErrBehind) {
					t.Errorf("before: %v", err)
				}
				Must(t, track.Up(t.Context(), db.URL))
				Must(t, track.Up(t.Context(), db.URL))
				Must(t, track.Check(t.Context(), db.Admin))
				Equal(t, "schemas", db.Count(schemas), 1)
				for version := track.Latest(); version > 0; version-- {
					Must(t, track.DownTo(t.Context(), db.URL, version-1))
					Equal(t, "status", status(t, db, track), migrator.Status{Version: version - 1})
				}
				Equal(t, "schemas left", db.Count(schemas), 0)
			}
			Equal(t, "the team's version", Value[int](db, "SELECT version FROM schema_migrations"), 7)
		})
	}
}

func TestOneOfThreeMigratorsRuns(t *testing.T) {
	t.Parallel()
	db := Empty(t)
	Must(t, errors.Join(Together(3, func(int) error { return migrator.Payments.Up(t.Context(), db.URL) })...))
	Must(t, migrator.Payments.Check(t.Context(), db.Admin))
}

// behindAWriter leaves a database with a tenant at version 1, and blocks migration 2, which must lock its table.
func behindAWriter(t *testing.T) (db *DB, release func()) {
	t.Parallel()
	db = Empty(t)
	Must(t, migrator.Payments.Up(t.Context(), db.URL))
	Must(t, migrator.Payments.DownTo(t.Context(), db.URL, 1))
	db.Exec("INSERT INTO payments.tenants VALUES ('acme', sha256(''))")
	return db, db.Hold("LOCK payments.tenants IN ROW EXCLUSIVE MODE")
}

func TestMigrationThatGaveUpOnALockTriesAgain(t *testing.T) {
	db, release := behindAWriter(t)
	migrated := Later(func() error { return migrator.Payments.Up(t.Context(), db.URL) })
	db.AwaitWaiters(1)
	db.Exec("INSERT INTO payments.tenants VALUES ('queued', sha256(''))") // it returns once the migration has given up
	release()
	Must(t, migrated())
}

func TestMigrationGivesUpOnALockAndCanBeRunAgain(t *testing.T) {
	db, release := behindAWriter(t)
	if err := migrator.Payments.Up(t.Context(), db.URL); err == nil || !strings.Contains(err.Error(), "lock timeout") {
		t.Errorf("got %v", err)
	}
	Equal(t, "status", status(t, db, migrator.Payments), migrator.Status{Version: 1})
	release()
	Must(t, migrator.Payments.Up(t.Context(), db.URL))
	Equal(t, "tenants", db.Count("payments.tenants"), 1)
}

func TestKilledMigratorLeavesADirtyVersionThatForceFixes(t *testing.T) {
	db, release := behindAWriter(t)
	all := Later(func() []error {
		return Together(3, func(int) error { return migrator.Payments.Up(t.Context(), db.URL) })
	})
	Eventually(t, "a migration to kill", func() bool {
		return db.Count("(SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'relation') killed") == 1
	})
	reported := 0
	for _, err := range append(all(), migrator.Payments.Check(t.Context(), db.Admin)) {
		if dirty, ok := errors.AsType[*migrator.DirtyError](err); ok && dirty.Version == 2 {
			reported++
		}
	}
	Equal(t, "reports of the dirty version", reported, 3)

	release()
	Must(t, migrator.Payments.Force(t.Context(), db.URL, 1))
	Must(t, migrator.Payments.Up(t.Context(), db.URL))
	Must(t, migrator.Payments.Check(t.Context(), db.Admin))
}

// This is what the golang-migrate CLI does with -path and -database, as docs/database.md gives them.
func TestPlainGolangMigrateInstallsTheSameTracksWhateverTheSearchPath(t *testing.T) {
	t.Parallel()
	db := Empty(t)
	db.Exec("CREATE SCHEMA app")
	for _, track := range []migrator.Track{migrator.Idempotency, migrator.Payments} {
		address, err := url.Parse(db.URL)
		Must(t, err)
		address.Scheme = "pgx5"
		address.RawQuery += `&search_path=app&x-migrations-table-quoted=1&x-migrations-table="public"."` + string(track) + `_migrations"`
		m, err := migrate.New("file://../../schema/"+string(track), address.String())
		Must(t, err)
		t.Cleanup(func() { _, _ = m.Close() })
		Must(t, m.Up())
		Must(t, track.Check(t.Context(), db.Admin))
		Must(t, track.Up(t.Context(), db.URL))
	}
}

func TestAccountInAnUnknownCurrencyDoesNotStopTheUpgrade(t *testing.T) {
	t.Parallel()
	db := Empty(t)
	Must(t, migrator.Payments.Up(t.Context(), db.URL))
	Must(t, migrator.Payments.DownTo(t.Context(), db.URL, 54))
	const create = "SELECT payments.create_account('a', gen_random_uuid(), 'Points', 'PTS', true)"
	db.Exec("INSERT INTO payments.tenants (tenant_id, salt) VALUES ('a', sha256(''));" + create + ";" + create)

	Must(t, migrator.Payments.Up(t.Context(), db.URL))
	const transfer = `SELECT payments.post_transfers('a', jsonb_build_array(jsonb_build_object(
		'from_account_id', min(id::text), 'to_account_id', max(id::text), 'amount', 5, 'currency', 'PTS'))) FROM payments.accounts;`
	db.Exec(transfer + transfer)
	Equal(t, "the larger balance", Value[int](db, "SELECT max(balance) FROM payments.accounts"), 10)
}
