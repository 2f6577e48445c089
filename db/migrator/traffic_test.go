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

func TestWhatTheEarlierReleaseChangesBetweenMigrationsIsKept(t *testing.T) {
	t.Parallel()
	db := Empty(t)
	Must(t, migrator.Payments.Up(t.Context(), db.URL))
	Must(t, migrator.Payments.DownTo(t.Context(), db.URL, 42))
	// Migration 38 has copied the first two tenants' webhooks, and one delivery that was waiting.
	db.Exec(`
		INSERT INTO payments.tenants (tenant_id, salt, webhook_url, webhook_secret)
		VALUES ('moved', sha256('1'), 'http://new', 'new'), ('removed', sha256('2'), '', 'old'), ('added', sha256('3'), 'http://new', 'new');
		INSERT INTO payments.webhook_endpoints (tenant_id, id, url, operator_url, event_types, secret)
		SELECT unnest('{moved, removed}'::text[]), '00000000-0000-7000-8000-000000000000', 'http://old', 'http://old', '{*}', 'old';
		INSERT INTO payments.events (tenant_id, id, type, resource_id, status, amount, currency, deliver_at, delivered_at, deliveries)
		SELECT tenant, id::uuid, 'order.created', gen_random_uuid(), 'open', 1, 'IDR', due, done, tries FROM (VALUES
			('moved', '00000000-0000-7000-8000-000000000001', NULL, now(), 3),
			('moved', '7fffffff-0000-7000-8000-000000000002', NULL, now(), 1),
			('added', '7fffffff-0000-7000-8000-000000000003', now(), NULL, 0)) AS e (tenant, id, due, done, tries);
		INSERT INTO payments.deliveries (tenant_id, event_id, endpoint_id, deliver_at, attempts)
		VALUES ('moved', '00000000-0000-7000-8000-000000000001', '00000000-0000-7000-8000-000000000000', now(), 2)`)

	Must(t, migrator.Payments.Up(t.Context(), db.URL))
	Equal(t, "endpoints", Value[string](db, "SELECT string_agg(concat_ws(' ', tenant_id, url, secret), ', ' ORDER BY tenant_id) FROM payments.webhook_endpoints"),
		"added http://new new, moved http://new new")
	Equal(t, "deliveries, and whether each waits", Value[string](db, "SELECT string_agg(concat_ws(' ', attempts, deliver_at IS NOT NULL), ', ' ORDER BY event_id) FROM payments.deliveries"),
		"3 f, 1 f, 0 t")
}
