package pgtest

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"sync"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// citusNodes returns the nodes of the cluster that DATABASE_URL names, the coordinator first, or none
// if that is a plain PostgreSQL.
var citusNodes = sync.OnceValues(func() ([]string, error) {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, server.url.String())
	if err != nil {
		return nil, err
	}
	defer conn.Close(ctx)
	rows, _ := conn.Query(ctx, "SELECT nodename || ':' || nodeport FROM pg_dist_node WHERE noderole = 'primary' ORDER BY groupid")
	nodes, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok && pgErr.Code == pgerrcode.UndefinedTable {
		return nil, nil
	}
	return nodes, err
})

func on(node string, address *url.URL) *url.URL {
	u := *address
	u.Host = node
	return &u
}

// forming is held while nodes are added and roles are copied to them, which alters those roles.
var forming sync.Mutex

// formCluster makes an empty database on the coordinator into a cluster. Citus copies no database, so
// each node needs its own.
func (db *DB) formCluster(name string, nodes []string) {
	db.t.Helper()
	forming.Lock()
	defer forming.Unlock()
	db.nodes = nodes
	for i, node := range nodes {
		join := "citus_set_coordinator_host"
		if i > 0 {
			join = "citus_add_node"
			Must(db.t, execAt(on(node, server.url), "CREATE DATABASE "+name))
			db.t.Cleanup(func() { Must(db.t, execAt(on(node, server.url), "DROP DATABASE "+name+" WITH (FORCE)")) })
		}
		host, port, err := net.SplitHostPort(node)
		Must(db.t, errors.Join(err, execAt(on(node, db.address), "CREATE EXTENSION citus")))
		Must(db.t, execAt(db.address, fmt.Sprintf("SELECT %s('%s', %s)", join, host, port)))
	}
	// Citus copies a role to the workers when it first needs it. Make that happen now, under the lock.
	db.Exec(script("roles"))
	for _, role := range roles {
		db.Exec("CREATE SCHEMA owned AUTHORIZATION " + role.Username())
		db.Exec("DROP SCHEMA owned")
	}
}
