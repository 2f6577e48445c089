package migrator_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/sekali/sekali/db/migrator"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

func requireVersion(track migrator.Track, oldest uint) string {
	return fmt.Sprintf("CREATE OR REPLACE VIEW %s.compatibility AS SELECT %d::bigint AS oldest_version", track, oldest)
}

func TestNewerSchemaIsAcceptedUnlessItSaysOtherwise(t *testing.T) {
	for _, track := range []migrator.Track{migrator.Idempotency, migrator.Payments} {
		t.Run(string(track), func(t *testing.T) {
			t.Parallel()
			db := New(t)
			run, next := db.Open(db.Role("run"), 1), track.Latest()+1
			for _, step := range []struct {
				name, sql string
				want      error
			}{
				{"an additive migration", "SELECT", nil},
				{"one that needs this very release", requireVersion(track, track.Latest()), nil},
				{"a breaking one", requireVersion(track, next), migrator.ErrAhead},
				{"one that dropped the view", "DROP VIEW " + string(track) + ".compatibility", migrator.ErrAhead},
			} {
				db.Exec(step.sql)
				for _, dirty := range []bool{true, false} {
					db.Exec("UPDATE "+string(track)+"_migrations SET version = $1, dirty = $2", next, dirty)
					for _, err := range []error{track.Check(t.Context(), run), track.Up(t.Context(), db.URL)} {
						if !errors.Is(err, step.want) {
							t.Errorf("%s (dirty: %t): got %v, want %v", step.name, dirty, err, step.want)
						}
					}
					Equal(t, "status", status(t, db, track), migrator.Status{Version: next, Dirty: dirty})
				}
			}
			Equal(t, "undoing it is refused", errors.Is(track.DownTo(t.Context(), db.URL, 0), migrator.ErrAhead), true)
		})
	}
}

func TestCheckWaitsForABreakingMigrationAndThenRefuses(t *testing.T) {
	t.Parallel()
	db := New(t)
	next := migrator.Payments.Latest() + 1
	db.Exec("UPDATE payments_migrations SET version = $1, dirty = true", next)
	migration, err := db.Admin.Begin(t.Context())
	Must(t, err)
	defer migration.Rollback(t.Context()) //nolint:errcheck // it has usually committed
	_, err = migration.Exec(t.Context(), requireVersion(migrator.Payments, next))
	Must(t, err)

	checked := Later(func() error { return migrator.Payments.Check(t.Context(), db.Admin) })
	db.AwaitWaiters(1)
	Must(t, migration.Commit(t.Context()))
	Equal(t, "refused", errors.Is(checked(), migrator.ErrAhead), true)
}
