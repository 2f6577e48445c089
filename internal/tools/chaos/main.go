// Command chaos tries to break the guarantee. It runs real sekali processes,
// PostgreSQL and the sandbox on loopback, sends them retrying clients while things
// go wrong, and has package check verify the result.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/alecthomas/kong"
)

type cli struct {
	Sekali      string        `required:"" type:"existingfile" help:"The binary to test."`
	PostgresBin string        `env:"SEKALI_POSTGRES_BIN" help:"The folder with initdb and postgres."`
	Seed        uint64        `default:"1" help:"Chooses the requests and the faults. Their timing still varies from run to run."`
	NoKeys      bool          `help:"Use a provider that ignores idempotency keys."`
	Limit       time.Duration `default:"1h" help:"Fail if the run takes longer."`
	load

	Faults   faultsCommand   `cmd:"" help:"Kill, freeze, crash, lock, cut and delay at random."`
	Failover failoverCommand `cmd:"" help:"Stall a synchronous standby, and then promote it."`
	Restart  restartCommand  `cmd:"" help:"Restart each instance in turn."`
	Restore  restoreCommand  `cmd:"" help:"Lose the database, restore a backup, and follow the runbook."`
	Upgrade  upgradeCommand  `cmd:"" help:"Upgrade from the last release, by the changelog's steps."`
	Overload overloadCommand `cmd:"" help:"Offer ten times the load that an instance can carry."`

	Rebalance rebalanceCommand `cmd:"" help:"On a Citus cluster, add a worker and move shards to it."`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	var flags cli
	command := kong.Parse(&flags)
	ctx, cancel := context.WithTimeout(ctx, flags.Limit)
	defer cancel()
	command.BindTo(ctx, (*context.Context)(nil))

	r := &rig{cli: &flags, scenario: command.Command(), started: time.Now()}
	err := r.open(ctx)
	if err == nil {
		err = command.Run(r)
	}
	if err == nil {
		err = r.judge(ctx)
	}
	if r.close(); err == nil {
		err = os.RemoveAll(r.dir)
	} else {
		err = errors.Join(err, fmt.Errorf("the seed was %d, and the logs are in %s", flags.Seed, r.dir))
	}
	command.FatalIfErrorf(err)
}
