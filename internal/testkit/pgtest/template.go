package pgtest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"sync"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/sekali/sekali/internal/database"
	"github.com/sekali/sekali/schema"
)

// roles are throwaway copies of the roles in schema/roles, by the end of their names.
var roles = map[string]*url.Userinfo{}

// template returns the name of a database that is set up as a DBA would: with the documented roles,
// migrated by one of them, and with the grants applied.
var template = sync.OnceValues(func() (string, error) {
	name := server.prefix + "template"
	if err := execAt(server.url, "CREATE DATABASE "+name+" TEMPLATE template0 ENCODING 'UTF8'"); err != nil {
		return "", err
	}
	atExit(func() error {
		err := execAt(server.url, "DROP DATABASE "+name+" WITH (FORCE)")
		nodes, _ := citusNodes()
		for _, role := range roles {
			drop := "DROP ROLE IF EXISTS " + role.Username()
			err = errors.Join(err, execAt(server.url, drop), nodes.Exec(context.Background(), server.url, drop))
		}
		return err
	})
	if err := makeRoles(urlOf(name)); err != nil {
		return "", err
	}
	return name, install(as("migrate", urlOf(name)))
})

func makeRoles(address *url.URL) error {
	err := execAt(address, script("roles"))
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok && pgErr.Code == pgerrcode.InsufficientPrivilege {
		fmt.Fprintln(os.Stderr, "pgtest: DATABASE_URL's user cannot create roles, so the tests run with its own rights")
		return nil
	}
	for _, role := range []string{"migrate", "run", "read"} {
		if err != nil {
			break
		}
		name, password := server.prefix+role, rand.Text()
		roles[role] = url.UserPassword(name, password)
		err = execAt(address, "ALTER ROLE "+name+" PASSWORD '"+password+"'", "GRANT "+name+" TO CURRENT_USER")
	}
	return err
}

// install migrates a database and applies the grants.
func install(address *url.URL) error {
	if err := database.Migrate(context.Background(), address.String()); err != nil {
		return err
	}
	return grant(address)
}

func grant(address *url.URL) error {
	if len(roles) == 0 {
		return nil
	}
	return execAt(address, script("idempotency"), script("payments"))
}

// script returns a file of schema/roles, rewritten for this process's roles.
func script(name string) string {
	text, err := schema.Roles.ReadFile("roles/" + name + ".sql")
	if err != nil {
		panic(err)
	}
	return strings.ReplaceAll(string(text), "sekali_", server.prefix)
}

// as returns address with the credentials of a role.
func as(role string, address *url.URL) *url.URL {
	u := *address
	if user := roles[role]; user != nil {
		u.User = user
	}
	return &u
}
