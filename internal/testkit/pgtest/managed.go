package pgtest

import (
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/sekali/sekali/internal/dev/localpg"
)

// managedPassword is that of every role on a [Managed] server but the superuser.
const managedPassword = "secret"

// Managed is a database on a server of its own, as a managed service gives one: its owner may create roles and
// databases, and is no superuser. The roles of [DB.Role] have their real names there, once roles.sql has made them.
type Managed struct {
	*DB
	// OwnerURL reaches the database as its owner.
	OwnerURL string

	server *localpg.Server
	dump   string
}

// NewManaged returns a database with no tables, on a server that lacks Sekali's roles.
func NewManaged(t testing.TB) *Managed {
	t.Helper()
	postgres, stop, err := localpg.StartTemp(t.Context(), localpg.Config{Bin: os.Getenv("SEKALI_POSTGRES_BIN"), Settings: localpg.TestSettings})
	Must(t, err)
	t.Cleanup(stop)
	if _, err := exec.LookPath(filepath.Join(postgres.Config.Bin, "pg_dump")); err != nil {
		t.Skip("this PostgreSQL has no client programs")
	}
	Must(t, postgres.Exec(t.Context(), "CREATE ROLE dba LOGIN CREATEROLE CREATEDB PASSWORD '"+managedPassword+"'", createManaged))

	address, err := url.Parse(postgres.URL)
	Must(t, err)
	address.Path = "/managed"
	db := connectTo(t, address, true)
	t.Cleanup(db.close)
	owner := *address
	owner.User = url.UserPassword("dba", managedPassword)
	return &Managed{DB: db, OwnerURL: owner.String(), server: postgres, dump: filepath.Join(t.TempDir(), "dump")}
}

const createManaged = "CREATE DATABASE managed OWNER dba"

// Shell runs commands from the docs in the project's root, with OWNER_URL and DUMP set. If they have made the
// roles, it then gives each its password. The test's package must be two folders below the root.
func (m *Managed) Shell(commands string) {
	m.t.Helper()
	cmd := exec.CommandContext(m.t.Context(), "sh", "-ec", commands)
	cmd.Dir = "../.."
	cmd.Env = append(os.Environ(), "PATH="+m.server.Config.Bin+":"+os.Getenv("PATH"), "OWNER_URL="+m.OwnerURL, "DUMP="+m.dump)
	if output, err := cmd.CombinedOutput(); err != nil {
		m.t.Fatalf("%s: %v\n%.2000s", commands, err, output)
	}
	for _, role := range m.roleNames() {
		Must(m.t, localpg.Exec(m.t.Context(), m.OwnerURL, "ALTER ROLE "+role+" PASSWORD '"+managedPassword+"'"))
	}
}

// Replace leaves the server as a new one would be: with an empty database, and without Sekali's roles.
func (m *Managed) Replace() {
	m.t.Helper()
	statements := []string{"DROP DATABASE managed WITH (FORCE)", createManaged}
	for _, role := range m.roleNames() {
		statements = append(statements, "DROP ROLE "+role)
	}
	Must(m.t, m.server.Exec(m.t.Context(), statements...))
	for _, pool := range m.allPools() {
		pool.Reset()
	}
}

func (m *Managed) roleNames() []string {
	m.t.Helper()
	return Value[[]string](m.DB, "SELECT ARRAY(SELECT rolname::text FROM pg_roles WHERE starts_with(rolname, 'sekali_'))")
}

// Rights lists who owns each of Sekali's objects, and who may do what with it.
func (db *DB) Rights() []string {
	db.t.Helper()
	return Value[[]string](db, `
		SELECT array_agg(DISTINCT format('%s of %s: %s may %s', object, owner::regrole, grantee::regrole, privilege_type))
		FROM (
			SELECT nspname::text, nspowner, coalesce(nspacl, acldefault('n', nspowner)) FROM pg_namespace
			UNION ALL SELECT oid::regclass::text, relowner, coalesce(relacl, acldefault('r', relowner)) FROM pg_class
			UNION ALL SELECT attrelid::regclass || '.' || attname, 0, attacl FROM pg_attribute WHERE NOT attisdropped
			UNION ALL SELECT oid::regtype::text, typowner, coalesce(typacl, acldefault('T', typowner)) FROM pg_type
			UNION ALL SELECT oid::regprocedure::text, proowner, coalesce(proacl, acldefault('f', proowner)) FROM pg_proc
		) objects (object, owner, acl), aclexplode(acl)
		WHERE object ~ '^(idempotency|payments)'`)
}
