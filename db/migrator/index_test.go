package migrator_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sekali/sekali/db/migrator"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

const (
	validIndex = "pg_index WHERE indexrelid = to_regclass('payments.entries_by_source') AND indisvalid"
	indexBuild = "pg_stat_activity WHERE datname = current_database() AND wait_event = 'virtualxid'"
)

// beforeTheIndex leaves a database at version 13, with a writer for which migration 14's index must wait.
func beforeTheIndex(t *testing.T) (db *DB, release func()) {
	t.Parallel()
	db = Empty(t)
	Must(t, migrator.Payments.Up(t.Context(), db.URL))
	Must(t, migrator.Payments.DownTo(t.Context(), db.URL, 13))
	return db, db.Hold("LOCK payments.entries IN ROW EXCLUSIVE MODE")
}

func TestIndexBuildOutlastsTheRolesTimeoutsAndASecondMigrator(t *testing.T) {
	db, release := beforeTheIndex(t)
	strict := db.URL + "&lock_timeout=1&statement_timeout=1000"
	both := Later(func() []error {
		return Together(2, func(int) error { return migrator.Payments.Up(t.Context(), strict) })
	})
	Eventually(t, "the build to outlast both timeouts", func() bool {
		return db.Count(indexBuild+" AND query_start < now() - interval '1.1 seconds'") == 1
	})
	release()
	Must(t, errors.Join(both()...))
	Equal(t, "valid indexes", db.Count(validIndex), 1)
}

func TestCancelledIndexBuildSaysHowToGoOn(t *testing.T) {
	db, release := beforeTheIndex(t)
	cancelled := Later(func() error { return migrator.Payments.Up(t.Context(), db.URL) })
	Eventually(t, "a build to cancel", func() bool { return db.Count("(SELECT pg_cancel_backend(pid) FROM "+indexBuild+") c") == 1 })
	Equal(t, "it failed", cancelled() != nil, true)
	release()

	const drop = "DROP INDEX CONCURRENTLY IF EXISTS payments.entries_by_source"
	err := migrator.Payments.Up(t.Context(), db.URL)
	if err == nil || !strings.Contains(err.Error(), "`"+drop+"` and `sekali migrate force payments 13`") {
		t.Fatalf("got %v", err)
	}
	db.Exec(drop)
	Must(t, migrator.Payments.Force(t.Context(), db.URL, 13))
	Must(t, migrator.Payments.Up(t.Context(), db.URL))
	Equal(t, "valid indexes", db.Count(validIndex), 1)
}

func TestNoIndexIsDroppedUntilItsReplacementIsBuilt(t *testing.T) {
	t.Parallel()
	files, err := filepath.Glob("../../schema/payments/*_webhook_endpoints.up.sql")
	Must(t, err)
	var version uint
	_, err = fmt.Sscanf(filepath.Base(files[0]), "%d", &version)
	Must(t, err)
	db := Empty(t)
	Must(t, migrator.Payments.Up(t.Context(), db.URL))
	Must(t, migrator.Payments.DownTo(t.Context(), db.URL, version-1))
	db.Exec("DROP INDEX payments.payments_by_key")
	if err := migrator.Payments.Up(t.Context(), db.URL); err == nil || !strings.Contains(err.Error(), "payments.payments_by_key") {
		t.Fatalf("got %v", err)
	}
	Equal(t, "the old constraint", db.Count("pg_constraint WHERE conname = 'payments_are_numbered_under_their_key'"), 1)
}
