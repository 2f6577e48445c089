package migrator_test

import (
	"fmt"
	"testing"

	"github.com/sekali/sekali/db/migrator"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

func TestMigrationOutwaitsASlowRequestAndDoesNotDeadlockWithIt(t *testing.T) {
	t.Parallel()
	db := Empty(t)
	Must(t, migrator.Idempotency.Up(t.Context(), db.URL))
	Must(t, migrator.Payments.Up(t.Context(), db.URL))
	for _, c := range []struct {
		version    uint
		has, needs string // a request's tables, in the opposite order to the migration's
	}{{43, "events", "tenants"}, {40, "refunds", "payments"}, {11, "refunds", "payments"}} {
		Must(t, migrator.Payments.DownTo(t.Context(), db.URL, c.version-1))
		request, err := db.Admin.Begin(t.Context())
		Must(t, err)
		_, err = request.Exec(t.Context(), fmt.Sprintf("LOCK idempotency.keys, payments.%s IN ROW EXCLUSIVE MODE", c.has))
		Must(t, err)

		migrated := Later(func() error { return migrator.Payments.Up(t.Context(), db.URL) })
		Eventually(t, "a wait that is longer than the first attempt's", func() bool {
			return db.Count("pg_stat_activity WHERE datname = current_database() AND wait_event = 'relation' AND query_start < now() - interval '400 ms'") == 1
		})
		if _, err := request.Exec(t.Context(), fmt.Sprintf("LOCK payments.%s IN ROW EXCLUSIVE MODE NOWAIT", c.needs)); err != nil {
			t.Errorf("migration %d: %v", c.version, err)
		}
		Must(t, request.Rollback(t.Context()))
		Must(t, migrated())
	}
}
