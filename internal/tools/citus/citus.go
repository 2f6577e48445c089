// Package citus makes throwaway databases on a Citus cluster that is already running, for the tests and the
// fault harness. Each URL is a superuser's on the coordinator, and must work on the other nodes too.
package citus

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/sekali/sekali/internal/dev/localpg"
)

// Nodes are the addresses of a cluster's servers, each as host:port, with the coordinator first.
type Nodes []string

// ListNodes returns the nodes that the database knows, or none if it is a plain PostgreSQL's.
func ListNodes(ctx context.Context, database *url.URL) (Nodes, error) {
	conn, err := pgx.Connect(ctx, database.String())
	if err != nil {
		return nil, err
	}
	defer conn.Close(ctx)
	rows, _ := conn.Query(ctx, "SELECT nodename || ':' || nodeport FROM pg_dist_node WHERE noderole = 'primary' AND groupid > 0 ORDER BY groupid")
	workers, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok && pgErr.Code == pgerrcode.UndefinedTable {
		return nil, nil
	}
	coordinator := net.JoinHostPort(conn.Config().Host, fmt.Sprint(conn.Config().Port))
	return append(Nodes{coordinator}, workers...), err
}

// Exec runs statements on each node, in the database of that name. Citus passes neither CREATE DATABASE nor
// DROP DATABASE on to the workers.
func (nodes Nodes) Exec(ctx context.Context, database *url.URL, statements ...string) (err error) {
	for _, node := range nodes {
		address := *database
		address.Host = node
		if failure := localpg.Exec(ctx, address.String(), statements...); failure != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", node, failure))
		}
	}
	return err
}

// Form makes a database, which is empty on each node, into a cluster.
func (nodes Nodes) Form(ctx context.Context, database *url.URL) error {
	if err := nodes.Exec(ctx, database, "CREATE EXTENSION citus"); err != nil {
		return err
	}
	statements := []string{call("citus_set_coordinator_host", nodes[0])}
	for _, worker := range nodes[1:] {
		statements = append(statements, AddNode(worker))
	}
	return localpg.Exec(ctx, database.String(), statements...)
}

// AddNode returns the statement that adds a worker to the coordinator's cluster.
func AddNode(worker string) string { return call("citus_add_node", worker) }

func call(function, node string) string {
	host, port, _ := net.SplitHostPort(node) // it has been connected to
	return fmt.Sprintf("SELECT %s('%s', %s)", function, host, port)
}
