package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sekali/sekali/internal/dev/localpg"
	"github.com/sekali/sekali/internal/tools/citus"
)

type rebalanceCommand struct {
	Coordinator *url.URL `required:"" help:"A superuser's URL on a Citus coordinator that has workers. The run makes a database of its own on each node."`
	Worker      string   `required:"" help:"The spare worker to add." placeholder:"HOST:PORT"`
	Shards      int      `default:"6"    help:"How many shards each table has."`
	Intents     int      `default:"1000" help:"The minimum number of intents to send before the worker is added, and again after the rebalance."`
}

// createDatabase makes a database on the cluster, and an empty one of the same name on the spare worker.
func (c *rebalanceCommand) createDatabase(ctx context.Context, bin string) (_ *localpg.Server, drop func(), err error) {
	if _, _, err := net.SplitHostPort(c.Worker); err != nil {
		return nil, nil, fmt.Errorf("--worker: %w", err)
	}
	nodes, err := citus.ListNodes(ctx, c.Coordinator)
	if err != nil {
		return nil, nil, err
	}
	if len(nodes) < 2 {
		return nil, nil, errors.New("--coordinator: that database is not a Citus coordinator with workers")
	}
	if slices.Contains(nodes, c.Worker) {
		return nil, nil, fmt.Errorf("--worker: %s is in the cluster already", c.Worker)
	}
	name, address, all := "sekali_chaos_"+strings.ToLower(rand.Text()[:8]), *c.Coordinator, append(citus.Nodes{c.Worker}, nodes...)
	address.Path = "/" + name
	drop = func() {
		_ = all.Exec(context.WithoutCancel(ctx), c.Coordinator, "DROP DATABASE IF EXISTS "+name+" WITH (FORCE)")
	}
	err = all.Exec(ctx, c.Coordinator, "CREATE DATABASE "+name+" TEMPLATE template0 ENCODING 'UTF8'",
		fmt.Sprintf("ALTER DATABASE %s SET citus.shard_count = %d", name, c.Shards))
	if err == nil {
		err = errors.Join(nodes.Form(ctx, &address), all[:1].Exec(ctx, &address, "CREATE EXTENSION citus"))
	}
	if err != nil {
		drop()
		return nil, nil, err
	}
	return &localpg.Server{URL: address.String(), Config: localpg.Config{Bin: bin}}, drop, nil
}

// Run follows "Adding a worker" in docs/deployment.md. It leaves the three roles on each node. If they are there
// already, they must be able to log in with the password of the coordinator's URL, or with none.
func (c *rebalanceCommand) Run(ctx context.Context, r *rig) error {
	if _, err := r.runCommand(ctx, "migrate", "distribute"); err != nil {
		return err
	}
	if err := r.deploy(ctx, 2, r.postgres.URL); err != nil {
		return err
	}
	var began, added, ended time.Time
	err := r.shop(ctx, func(ctx context.Context) error {
		r.awaitIntents(ctx, c.Intents)
		began = time.Now()
		if err := r.postgres.Exec(ctx, citus.AddNode(c.Worker)); err != nil {
			return err
		}
		if _, err := r.runCommand(ctx, "migrate", "distribute"); err != nil {
			return err
		}
		added = time.Now()
		if err := r.postgres.Exec(ctx, "SELECT citus_rebalance_start()", "SELECT citus_rebalance_wait()"); err != nil {
			return err
		}
		ended = time.Now()
		r.awaitIntents(ctx, r.history.Len()+c.Intents)
		return nil
	})
	if err != nil {
		return err
	}
	fmt.Printf("Before: %v.\n", r.history.LongestPause(r.started, began))
	fmt.Printf("Adding the worker took %v, and %v.\n", added.Sub(began).Round(100*time.Millisecond), r.history.LongestPause(began, added))
	fmt.Printf("The rebalance took %v, and %v.\n", ended.Sub(added).Round(100*time.Millisecond), r.history.LongestPause(added, ended))
	return c.reportMoves(ctx, r)
}

// reportMoves prints what the new worker got. The run proves nothing unless a tenant was among that.
func (c *rebalanceCommand) reportMoves(ctx context.Context, r *rig) error {
	conn, err := pgx.Connect(ctx, r.postgres.URL)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	var names []string
	for _, t := range r.tenants {
		names = append(names, t.name)
	}
	var (
		shards, tenants int
		state           string
	)
	err = conn.QueryRow(ctx, `
		SELECT count(DISTINCT shardid), count(tenant), (SELECT coalesce(max(state::text), 'not needed') FROM pg_dist_background_job)
		FROM pg_dist_shard_placement
		LEFT JOIN unnest($1::text[]) AS tenant ON shardid = get_shard_id_for_distribution_column('payments.tenants', tenant)
		WHERE nodename || ':' || nodeport = $2`, names, c.Worker).Scan(&shards, &tenants, &state)
	if err != nil {
		return err
	}
	fmt.Printf("%d shards moved to the new worker, with %d of the %d tenants.\n", shards, tenants, len(names))
	switch {
	case state != "finished":
		return fmt.Errorf("the rebalance is %s, and the coordinator's log says why", state)
	case tenants == 0:
		return errors.New("no tenant moved, so try another --shards")
	}
	return nil
}
