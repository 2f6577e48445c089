package main

import (
	"context"
	"fmt"
	"syscall"
	"time"

	"github.com/sekali/sekali/internal/dev/localpg"
	"github.com/sekali/sekali/internal/pace"
	"github.com/sekali/sekali/internal/tools/faultproxy"
)

type failoverCommand struct {
	Intents int           `default:"2000" help:"The minimum number of intents to send before the failover, and again after it."`
	Stall   time.Duration `default:"35s"  help:"How long the standby gets nothing. The default outlasts every timeout on a COMMIT."`
}

// Run kills the primary, which loses all that it committed during the stall. If any of that was answered or
// replayed, the checker finds it missing.
func (c *failoverCommand) Run(ctx context.Context, r *rig) error {
	primary, proxied := r.postgres, *r.postgres
	replication, url, err := faultproxy.Before(primary.URL)
	if err != nil {
		return err
	}
	proxied.URL, r.undos = url, append(r.undos, replication.Close)
	standby, stop, err := proxied.StartStandby(ctx)
	if err != nil {
		return err
	}
	r.undos = append(r.undos, stop)
	if err := r.deploy(ctx, 2, localpg.JoinURLs(primary.URL, standby.URL)); err != nil {
		return err
	}

	err = r.shop(ctx, func(ctx context.Context) error {
		r.awaitIntents(ctx, c.Intents)
		replication.SetDown(true)
		pace.Sleep(ctx, c.Stall)
		primary.Signal(syscall.SIGQUIT)
		died := time.Now()
		if err := standby.Exec(ctx, "SELECT pg_promote()"); err != nil {
			return err
		}
		sent := r.history.Len()
		r.awaitIntents(ctx, sent+1)
		fmt.Printf("Service resumed %v after the primary died.\n", time.Since(died).Round(10*time.Millisecond))
		r.awaitIntents(ctx, sent+c.Intents)
		return nil
	})
	r.postgres = standby
	return err
}
