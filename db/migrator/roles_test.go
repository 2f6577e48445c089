package migrator_test

import (
	"net/url"
	"os"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/sekali/sekali/db/migrator"
	"github.com/sekali/sekali/internal/dev/localpg"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

// The roles have their real names here, so this test has a cluster of its own.
func TestUpGrantsOnlyInADatabaseThatUsesTheRoles(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	cluster, stop, err := localpg.StartTemp(ctx, localpg.Config{Bin: os.Getenv("SEKALI_POSTGRES_BIN"), Settings: []string{"fsync=off"}})
	Must(t, err)
	defer stop()

	const superuser = ""
	address := func(role, database string) string {
		u, err := url.Parse(cluster.URL)
		Must(t, err)
		if u.Path = database; role != superuser {
			u.User = url.UserPassword(role, "secret")
		}
		return u.String()
	}
	exec := func(role, database, sql string) error {
		conn, err := pgx.Connect(ctx, address(role, database))
		Must(t, err)
		defer conn.Close(ctx)
		_, err = conn.Exec(ctx, sql)
		return err
	}
	file := func(name string) string {
		text, err := os.ReadFile("../../schema/roles/" + name + ".sql")
		Must(t, err)
		return string(text)
	}
	up := func(role, database string) {
		t.Helper()
		Must(t, migrator.Idempotency.Up(ctx, address(role, database)))
		Must(t, migrator.Payments.Up(ctx, address(role, database)))
	}
	granted := func(database string, want bool) {
		t.Helper()
		for _, role := range []string{"sekali_run", "sekali_read"} {
			for _, table := range []string{"idempotency.keys", "payments.accounts"} {
				Equal(t, role+" reads "+table+" in "+database, exec(role, database, "SELECT tenant_id FROM "+table) == nil, want)
			}
		}
	}

	Must(t, cluster.Exec(ctx, "CREATE ROLE dba LOGIN PASSWORD 'secret'",
		"CREATE DATABASE first", "CREATE DATABASE second OWNER dba", "CREATE DATABASE unrelated"))
	Must(t, exec(superuser, "first", file("roles")))
	Must(t, exec(superuser, "first", file("roles")))
	Must(t, exec("dba", "second", file("roles"))) // an owner who cannot create roles
	Must(t, cluster.Exec(ctx, "ALTER ROLE sekali_migrate PASSWORD 'secret'", "ALTER ROLE sekali_run PASSWORD 'secret'",
		"ALTER ROLE sekali_read PASSWORD 'secret'", "CREATE DATABASE owned OWNER sekali_migrate"))

	for database, role := range map[string]string{"first": "sekali_migrate", "second": "dba", "owned": "sekali_migrate", "unrelated": superuser} {
		up(role, database)
		granted(database, database != "unrelated")
	}

	// With nothing to migrate, the owner's Up restores lost grants, and another role's changes nothing.
	const revoke = "REVOKE USAGE ON SCHEMA idempotency, payments FROM sekali_run, sekali_read"
	Must(t, exec(superuser, "first", revoke))
	up("sekali_run", "first")
	granted("first", false)
	up("sekali_migrate", "first")
	granted("first", true)

	// A newer release may have revoked what this one would grant.
	Must(t, exec(superuser, "first", revoke+"; UPDATE idempotency_migrations SET version = 999; UPDATE payments_migrations SET version = 999"))
	up("sekali_migrate", "first")
	granted("first", false)
	Must(t, exec("sekali_migrate", "first", file("idempotency")+file("payments")))
	granted("first", true)
}
