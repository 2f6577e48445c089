package migrator_test

import (
	"context"
	"errors"
	"log"
	"strings"
	"testing"

	"github.com/golang-migrate/migrate/v4/database"

	"github.com/sekali/sekali/db/migrator"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

// logLines passes on what the default logger writes.
type logLines chan string

func (l logLines) Write(line []byte) (int, error) {
	l <- string(line)
	return len(line), nil
}

// This is not parallel, since it replaces the default logger's output.
func TestSecondMigratorSaysThatItWaitsAndStopsOnlyWithItsContext(t *testing.T) {
	lines := make(logLines, 2)
	defer log.SetOutput(log.Writer())
	log.SetOutput(lines)

	db := Empty(t)
	id, err := database.GenerateAdvisoryLockId(Value[string](db, "SELECT current_database()"), "public", "payments_migrations")
	Must(t, err)
	release := db.Hold("SELECT pg_advisory_xact_lock(" + id + ")") // as any golang-migrate holds it
	db.SetDefault("lock_timeout", "1ms")

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	cancelled := Later(func() error { return migrator.Payments.Up(ctx, db.URL) })
	patient := Later(func() error { return migrator.Payments.Up(t.Context(), db.URL) })
	Eventually(t, "both to say that they wait", func() bool { return len(lines) == 2 })
	Equal(t, "the log says why", strings.Contains(<-lines, "waiting for another migrator to finish track=payments"), true)

	cancel()
	Equal(t, "cancelled", errors.Is(cancelled(), context.Canceled), true)
	Equal(t, "status", status(t, db, migrator.Payments), migrator.Status{})
	release()
	Must(t, patient())
	Must(t, migrator.Payments.Check(t.Context(), db.Admin))
}

func TestMigrationsCommitDurablyAndKeepAnyOtherSetting(t *testing.T) {
	t.Parallel()
	for setting, want := range map[string]string{"off": "on", "local": "local", "remote_apply": "remote_apply"} {
		db := Empty(t)
		db.SetDefault("synchronous_commit", setting)
		db.Exec("CREATE TABLE idempotency_migrations (version bigint, dirty boolean, setting text DEFAULT current_setting('synchronous_commit'))")
		Must(t, migrator.Idempotency.Up(t.Context(), db.URL))
		Equal(t, "with "+setting, Value[string](db, "SELECT setting FROM idempotency_migrations"), want)
	}
}
