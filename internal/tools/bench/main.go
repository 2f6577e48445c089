// Command bench measures sekali over HTTP against what a team would write by
// itself, and audits the books after each run.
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
	DatabaseURL string         `env:"DATABASE_URL" help:"A server on which to make throwaway databases (default: a private one)."`
	Run         runCommand     `cmd:"" default:"withargs" help:"Run the benchmark."`
	Service     serviceCommand `cmd:"" hidden:""`
}

type runCommand struct {
	Sekali      string        `required:"" type:"existingfile" help:"The binary to measure."`
	Before      string        `type:"existingfile" help:"Another binary to compare it with, such as the last release."`
	Only        []string      `enum:"spread,events,hot,replay,few,wrap,idemsql,tenants,orders,holds,payments,payers,far,trips,idle,transactions,keys,memory,isolation,readers,largest" help:"Run only these: ${enum}."`
	Connections []int         `help:"Run only the work that has these numbers of connections."`
	Servers     []subject     `default:"sekali,before,textbook" help:"Run only these."`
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

// subjects returns the servers that run a workload in a round. The order alternates, so that none gains from its place.
func (c *runCommand) subjects(w *workload, round int) []subject {
	if (len(c.Only) > 0 && !slices.Contains(c.Only, w.group)) || (len(c.Connections) > 0 && !slices.Contains(c.Connections, w.connections)) ||
		(w.maxRounds > 0 && round > w.maxRounds) {
		return nil
	}
	subjects := slices.DeleteFunc([]subject{sekali, before, textbook}, func(s subject) bool {
		return !slices.Contains(c.Servers, s) || c.binary(s) == "" || (s == before && w.isLibrary) || (s == textbook && !w.hasTextbook)
	})
	if slices.Contains(c.Servers, w.reference.subject) {
		subjects = append(subjects, reference)
	}
	if round%2 == 0 {
		slices.Reverse(subjects)
	}
	return subjects
}

// binary returns the program that migrates and audits a subject's database.
func (c *runCommand) binary(s subject) string {
	if s == before {
		return c.Before
	}
	return c.Sekali
}

func (c *runCommand) Run(ctx context.Context, flags *cli) error {
	lab, err := openLab(ctx, flags.DatabaseURL, c)
	if err != nil {
		return err
	}
	defer lab.undo()

	results := results{}
	for round := 1; round <= c.Rounds; round++ {
		for _, w := range workloads {
			for subjects := range slices.Chunk(c.subjects(w, round), w.serversAtOnce()) {
				samples, err := lab.measure(ctx, w.seriesOf(subjects))
				if err != nil {
					return fmt.Errorf("%s: %w", w.name, err)
				}
				for i, s := range subjects {
					fmt.Fprintf(os.Stderr, "round %d/%d  %-34s %-9s %s\n", round, c.Rounds, w.name, s, samples[i].summary)
					results[series{w, s}] = append(results[series{w, s}], samples[i])
				}
			}
		}
	}
	fmt.Printf("\n%s\n\n%s", lab.description, results.table())
	if c.Chart != "" {
		return os.WriteFile(c.Chart, []byte(results.chart()), 0o600)
	}
	return nil
}
