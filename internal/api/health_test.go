package api_test

import (
	"net/url"
	"strings"
	"testing"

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
	if w.Role("run") == w.URL {
		t.Skip("DATABASE_URL's user cannot create roles")
	}
	address, err := url.Parse(w.Role("run"))
	Must(t, err)
	role := address.User.Username()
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
