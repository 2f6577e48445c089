package api_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sekali/sekali/internal/database"
	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

func notReadyBecause(t *testing.T, a *Instance, cause string) {
	t.Helper()
	if detail := a.Get("/readyz").Fails(503, "UNAVAILABLE").Field("detail"); !strings.Contains(detail, cause) {
		t.Errorf("got %q, want it to say %q", detail, cause)
	}
}

func TestReadOnlyDatabaseIsNotReadyUntilItTakesWrites(t *testing.T) {
	w := NewWorld(t)
	if w.HasStandby() {
		t.Skip("of several hosts, the service connects only to one that takes writes")
	}
	if w.Pooled() {
		t.Skip("a pooler keeps its own read-only sessions")
	}
	w.SetDefault("default_transaction_read_only", "on")
	a := w.Start()
	notReadyBecause(t, a, "read-only")
	a.Get("/healthz").Is(200)

	w.SetDefault("default_transaction_read_only", "off") // which the open sessions do not notice
	Eventually(t, "readiness", func() bool { return a.Get("/readyz").Status == 200 })
}

// The grants come from the catalog, so this covers whatever is added to schema/roles.
func TestEachMissingGrantIsNamedByReadiness(t *testing.T) {
	w := NewWorld(t)
	role := w.RoleName("run")
	grants := Value[[]string](w.DB, `
		SELECT array_agg(privilege_type || object) FROM (
			SELECT ' ON SCHEMA ' || nspname, nspacl FROM pg_namespace
			UNION ALL SELECT CASE relkind WHEN 'S' THEN ' ON SEQUENCE ' ELSE ' ON TABLE ' END || relnamespace::regnamespace || '.' || relname, relacl FROM pg_class
			UNION ALL SELECT format(' (%s) ON TABLE %s', attname, attrelid::regclass), attacl FROM pg_attribute
			UNION ALL SELECT ' ON FUNCTION ' || oid::regproc, proacl FROM pg_proc
		) objects (object, acl), aclexplode(acl)
		WHERE grantee = $1::text::regrole AND acl::text !~ '[{,]=' -- what PUBLIC has is not lost by revoking`, role)
	Equal(t, "grants are found", len(grants) > 50, true)

	a := w.Start()
	for _, grant := range grants {
		a.Get("/readyz").Is(200)
		w.Exec("REVOKE " + grant + " FROM " + role)
		notReadyBecause(t, a, role+" lacks "+grant)
		w.Exec("GRANT " + grant + " TO " + role)
	}
	a.Get("/readyz").Is(200)
}

func TestInstanceIsNotReadyWhileTheSchemaNeedsANewerRelease(t *testing.T) {
	w := NewWorld(t)
	a := w.Start()
	for _, track := range database.Tracks {
		require := func(version uint) {
			w.Exec(fmt.Sprintf("CREATE OR REPLACE VIEW %s.compatibility AS SELECT %d::bigint AS oldest_version", track, version))
		}
		require(track.Latest() + 1)
		notReadyBecause(t, a, fmt.Sprintf("needs a program built for %d or later", track.Latest()+1))
		require(track.Latest())
		a.Get("/readyz").Is(200)
	}
}

// A migrator locks its version table, and may wait behind a backup for that lock.
func TestInstanceIsReadyWhileAMigratorLocksItsVersion(t *testing.T) {
	w := NewWorld(t)
	a := w.Start()
	w.Hold("LOCK idempotency_migrations, payments_migrations")
	a.Get("/readyz").Is(200)
}

func TestInstanceIsNotReadyWhileEveryRoleMayMoveMoney(t *testing.T) {
	w := NewWorld(t)
	a := w.Start()
	w.Exec("GRANT EXECUTE ON FUNCTION payments.post_transfers TO PUBLIC")
	notReadyBecause(t, a, "payments.post_transfers")
	Must(t, database.Migrate(t.Context(), w.Owner()))
	a.Get("/readyz").Is(200)
}

func TestInstanceIsNotReadyWhileRowLevelSecurityCanHideRows(t *testing.T) {
	w := NewWorld(t)
	names := strings.NewReplacer("$run", w.RoleName("run"), "$read", w.RoleName("read"), "$migrate", w.RoleName("migrate"))
	a := w.Start()
	for _, step := range []struct{ sql, limited string }{
		{"ALTER TABLE payments.accounts ENABLE ROW LEVEL SECURITY", "$run"},
		{"CREATE POLICY reader ON payments.accounts TO $read USING (true)", "$run"},
		{"CREATE POLICY one ON payments.accounts USING (tenant_id = 'other')", "$run"},
		{"CREATE POLICY reads ON payments.accounts FOR SELECT TO $run USING (true)", "$run"}, // it also locks these rows
		{"CREATE POLICY service ON payments.accounts TO $run USING (true)", ""},
		{"CREATE POLICY narrow ON payments.accounts AS RESTRICTIVE TO $read USING (tenant_id = 'other')", ""},
		{"ALTER POLICY narrow ON payments.accounts TO PUBLIC", "$run"},
		{"DROP POLICY narrow ON payments.accounts", ""},
		{"ALTER TABLE payments.accounts FORCE ROW LEVEL SECURITY", "$migrate"}, // as whom the functions run
		{"ALTER POLICY service ON payments.accounts TO $run, $migrate", ""},
		{"ALTER TABLE payments.accounts DISABLE ROW LEVEL SECURITY", ""},
	} {
		t.Log(step.sql)
		if w.Exec(names.Replace(step.sql)); step.limited == "" {
			a.Get("/readyz").Is(200)
		} else {
			notReadyBecause(t, a, names.Replace("Row-level security limits "+step.limited+" on payments.accounts"))
		}
	}
	w.Exec("ALTER TABLE idempotency.keys ENABLE ROW LEVEL SECURITY")
	notReadyBecause(t, a, "idempotency.keys")
	w.Exec("ALTER TABLE idempotency.keys DISABLE ROW LEVEL SECURITY")
}
