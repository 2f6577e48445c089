package main

import (
	"context"
	"errors"
	"net/url"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/sekali/sekali/schema"
)

// The roles of schema/roles. Only the harness's own statements run as a superuser.
const (
	migrateRole = "sekali_migrate"
	runRole     = "sekali_run"
	readRole    = "sekali_read"
)

// roleFor returns the role that docs/database.md gives one of sekali's commands.
func roleFor(command string) string {
	switch command {
	case "migrate", "tenant", "webhook":
		return migrateRole
	case "audit":
		return readRole
	}
	return runRole
}

// as returns a superuser's URL with a role in its place, and the same password.
func as(role, databaseURL string) string {
	address, _ := url.Parse(databaseURL) // it has been connected to
	password, _ := address.User.Password()
	address.User = url.UserPassword(role, password)
	return address.String()
}

// createRoles runs roles.sql. The roles that it creates get the superuser's password, and any that the server
// had already keep their own.
func (r *rig) createRoles(ctx context.Context) error {
	script, err := schema.Roles.ReadFile("roles/roles.sql")
	if err != nil {
		return err
	}
	conn, err := pgx.Connect(ctx, r.postgres.URL)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	for _, role := range []string{migrateRole, runRole, readRole} {
		_, err := conn.Exec(ctx, "CREATE ROLE "+role+" LOGIN PASSWORD $1", pgx.QueryExecModeSimpleProtocol, conn.Config().Password)
		if pgErr, ok := errors.AsType[*pgconn.PgError](err); err != nil && (!ok || pgErr.Code != pgerrcode.DuplicateObject) {
			return err
		}
	}
	_, err = conn.Exec(ctx, string(script))
	return err
}
