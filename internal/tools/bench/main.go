// Command bench measures sekali over HTTP against two baselines, which have the
// same tables, middleware and pool, and audits the books after each run.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/alecthomas/kong"
)

type cli struct {
	DatabaseURL string          `env:"DATABASE_URL" help:"A server on which to make throwaway databases (default: a private one)."`
	Run         runCommand      `cmd:"" default:"withargs" help:"Run the benchmark."`
	Baseline    baselineCommand `cmd:"" hidden:""`
}

type runCommand struct {
	Sekali      string        `required:"" type:"existingfile" help:"The binary to measure."`
	Only        []string      `enum:"spread,hot,replay,lone,tenants,keys,memory" help:"Run only these: ${enum}."`
	Servers     []subject     `default:"sekali,textbook,unkeyed" help:"Run only these."`
	Rounds      int           `default:"5" help:"Runs of each server, interleaved; the median is reported."`
	Duration    time.Duration `default:"5s" help:"The length of a run, after its warm-up."`
	Chart       string        `type:"path" help:"Write an SVG chart to this file."`
	PostgresBin string        `env:"SEKALI_POSTGRES_BIN" help:"The folder with initdb and postgres."`
	Setting     []string      `sep:"none" help:"A name=value for the private PostgreSQL."`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	var flags cli
	command := kong.Parse(&flags, kong.BindFor(ctx))
	command.FatalIfErrorf(command.Run(&flags))
}

func (c *runCommand) Run(ctx context.Context, flags *cli) error {
	lab, err := openLab(ctx, flags.DatabaseURL, c)
	if err != nil {
		return err
	}
	defer lab.close()

	results := results{}
	for _, w := range workloads {
		if len(c.Only) > 0 && !slices.Contains(c.Only, w.group) {
			continue
		}
		if err := lab.seed(ctx, w); err != nil {
			return err
		}
		results[w] = map[subject][]sample{}
	}
	for round := 1; round <= c.Rounds; round++ {
		for _, w := range workloads {
			for _, s := range w.servers {
				if results[w] == nil || !slices.Contains(c.Servers, s) || (w.once && round > 1) {
					continue
				}
				sample, err := lab.run(ctx, w, s)
				if err != nil {
					return fmt.Errorf("%s, %s: %w", w.name, s, err)
				}
				fmt.Fprintf(os.Stderr, "round %d/%d  %-34s %-8s %s\n", round, c.Rounds, w.name, s, sample)
				results[w][s] = append(results[w][s], sample)
			}
		}
	}
	fmt.Printf("\n%s\n\n%s", lab.description, results.table())
	if c.Chart != "" {
		return os.WriteFile(c.Chart, []byte(results.chart()), 0o600)
	}
	return nil
}
