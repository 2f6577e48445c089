package pgtest

import (
	"context"
	"errors"
	"net/url"
	"sync"
	"testing"

	"github.com/sekali/sekali/internal/database"
	"github.com/sekali/sekali/internal/tools/citus"
)

// citusNodes returns the nodes of the cluster that DATABASE_URL names, or none if that is a plain PostgreSQL.
var citusNodes = sync.OnceValues(func() (citus.Nodes, error) { return citus.ListNodes(context.Background(), server.url) })

// Cluster returns a Citus database with the roles and no tables, if DATABASE_URL names a coordinator.
func Cluster(t testing.TB) (db *DB, ok bool) {
	t.Helper()
	if !onCitus(t) {
		return nil, false
	}
	_, err := template() // which makes the roles
	Must(t, err)
	db = createOnNodes(t, "template0 ENCODING 'UTF8'")
	Must(t, formCluster(db.nodes, db.address))
	return db, true
}

func onCitus(t testing.TB) bool {
	t.Helper()
	nodes, err := citusNodes()
	Must(t, err)
	return len(nodes) > 0
}

// newSharded is Fresh for Citus.
func newSharded(t testing.TB) *DB {
	t.Helper()
	name, err := shardedTemplate()
	Must(t, err)
	return createOnNodes(t, name)
}

// shardedTemplate returns the name of a database that the role "migrate" has migrated and sharded. Citus's
// metadata names nodes and not databases, so a copy on each node makes another cluster.
var shardedTemplate = sync.OnceValues(func() (string, error) {
	if _, err := template(); err != nil { // which makes the roles
		return "", err
	}
	ctx, name := context.Background(), server.prefix+"sharded"
	nodes, _ := citusNodes()
	atExit(func() error { return nodes.Exec(ctx, server.url, "DROP DATABASE IF EXISTS "+name+" WITH (FORCE)") })
	if err := nodes.Exec(ctx, server.url, "CREATE DATABASE "+name+" TEMPLATE template0 ENCODING 'UTF8'"); err != nil {
		return "", err
	}
	if err := formCluster(nodes, urlOf(name)); err != nil {
		return "", err
	}
	owner := as("migrate", urlOf(name))
	pool, err := database.Open(ctx, owner.String(), 1)
	if err != nil {
		return "", err
	}
	forming.Lock() // Citus may copy a role again
	defer forming.Unlock()
	err = errors.Join(install(owner), database.Distribute(ctx, pool))
	pool.Close()
	// A database cannot be copied while Citus's maintenance daemon is connected to it.
	return name, errors.Join(err, nodes.Exec(ctx, server.url, "ALTER DATABASE "+name+" ALLOW_CONNECTIONS false",
		"SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE datname = '"+name+"'"))
})

// createOnNodes is create for every node of the cluster.
func createOnNodes(t testing.TB, template string) *DB {
	t.Helper()
	db := create(t, template)
	db.nodes, _ = citusNodes()
	Must(t, db.nodes[1:].Exec(t.Context(), server.url, "CREATE DATABASE "+db.address.Path[1:]+" TEMPLATE "+template))
	return db
}

// forming is held while nodes are added and roles are copied to them, which alters those roles.
var forming sync.Mutex

// formCluster makes an empty database into a cluster that has the roles.
func formCluster(nodes citus.Nodes, address *url.URL) error {
	forming.Lock()
	defer forming.Unlock()
	if err := nodes.Form(context.Background(), address); err != nil {
		return err
	}
	// Citus copies a role to the workers when it first needs it. Make that happen now, under the lock.
	statements := []string{script("roles")}
	for _, role := range roles {
		statements = append(statements, "CREATE SCHEMA owned AUTHORIZATION "+role.Username(), "DROP SCHEMA owned")
	}
	return execAt(address, statements...)
}
