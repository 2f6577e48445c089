package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/sekali/sekali/db/migrator"
	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

// installWithRoles follows "Roles" in docs/database.md.
func installWithRoles(t *testing.T, db *Managed) {
	t.Helper()
	createRoles, _, _ := strings.Cut(documented(t, "database.md", "roles.sql"), "\n")
	db.Shell(createRoles)
	expect(t, db.Role("migrate"), "migrate up", "payments: version", "")
}

func hasRights(t *testing.T, db *Managed, want []string) {
	t.Helper()
	got := db.Rights()
	without := func(all, some []string) []string {
		return slices.DeleteFunc(slices.Clone(all), func(right string) bool { return slices.Contains(some, right) })
	}
	if lost, gained := without(want, got), without(got, want); len(lost)+len(gained) > 0 {
		t.Errorf("%d rights were lost, and %d gained: %.500s", len(lost), len(gained), strings.Join(slices.Concat(lost, gained), "\n"))
	}
}

func TestFunctionsThatARestoreOpenedStopServeUntilMigratingClosesThem(t *testing.T) {
	t.Parallel()
	db := NewManaged(t) // which has no use for the roles
	expect(t, db.OwnerURL, "migrate up", "payments: version", "")
	rights := db.Rights()
	db.Shell(`pg_dump --format=custom --file="$DUMP" "$OWNER_URL"`)
	db.Replace()
	db.Shell(`pg_restore --no-owner --no-acl --dbname="$OWNER_URL" "$DUMP"`)

	const advice = "every role may call.*payments.*Run `sekali migrate up`"
	expect(t, db.OwnerURL, "audit", "", advice)
	expect(t, db.OwnerURL, "serve --addr=127.0.0.1:-1", "", advice) // it could not listen, had it started
	expect(t, db.OwnerURL, "migrate up", "payments: version", "")
	hasRights(t, db, rights)
	expect(t, db.OwnerURL, "audit", "in order", "")
}

func TestMigratingFailsForARoleThatCannotCloseTheFunctions(t *testing.T) {
	t.Parallel()
	db := New(t)
	db.Exec("GRANT EXECUTE ON FUNCTION payments.post_transfers TO PUBLIC; GRANT CREATE ON SCHEMA public TO " + db.RoleName("run"))
	expect(t, db.Role("run"), "migrate up", "idempotency: version", "every role may call.*post_transfers.*owns")
}

func TestRolesCanBeAddedToADatabaseThatWasMigratedWithoutThem(t *testing.T) {
	t.Parallel()
	db := NewManaged(t)
	installWithRoles(t, db)
	rights := db.Rights()
	db.Replace()

	expect(t, db.OwnerURL, "migrate up", "payments: version", "")
	installWithRoles(t, db)
	hasRights(t, db, rights)

	// The owner can go on serving and migrating. What it makes belongs to the same role as the functions that use it.
	for _, track := range []migrator.Track{migrator.Payments, migrator.Idempotency} {
		Must(t, track.DownTo(t.Context(), db.OwnerURL, 1))
	}
	expect(t, db.OwnerURL, "migrate up", "payments: version", "")
	hasRights(t, db, rights)
	w := WorldOn(t, db.DB)
	for _, a := range []*Instance{w.StartOn(db.OwnerURL), w.Start()} {
		a.Get("/readyz").Is(200)
		a.HasBalance(a.Funded(100), 100)
	}
}
