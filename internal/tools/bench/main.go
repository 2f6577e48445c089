// Command bench measures sekali over HTTP against what a team would write by
// itself, and audits the books of each server.
package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"strings"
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
	Sekali      string         `required:"" type:"existingfile" help:"The binary to measure."`
	Before      string         `type:"existingfile" help:"Another binary to compare it with, such as the last release."`
	Quick       bool           `help:"Take a few minutes: run one short round, and leave out keys, idle, isolation, readers and largest."`
	Only        []string       `enum:"${groups}" help:"Run only these groups: ${enum}."`
	Match       *regexp.Regexp `help:"Run only the work whose name and input, with a comma between them, match this regular expression."`
	Connections []int          `help:"Run only the work that has these numbers of connections."`
	Servers     []subject      `default:"sekali,before,textbook" help:"Run only these."`
	Rounds      int            `help:"How many times to run each workload (default: 5, or 1 with --quick)."`
	Duration    time.Duration  `help:"How long each server has a workload in a round (default: 5s, or 1.2s with --quick)."`
	Chart       string         `type:"path" help:"Write an SVG chart of the groups few and spread to this file."`
	PostgresBin string         `env:"SEKALI_POSTGRES_BIN" help:"The folder with initdb and postgres."`
	Setting     []string       `sep:"none" help:"A name=value for the private PostgreSQL."`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	var flags cli
	var groups []string
	for _, w := range workloads {
		if !slices.Contains(groups, w.group) {
			groups = append(groups, w.group)
		}
	}
	command := kong.Parse(&flags, kong.BindFor(ctx), kong.Vars{"groups": strings.Join(groups, ",")})
	command.FatalIfErrorf(command.Run(&flags))
}

// selects reports whether the flags ask for a workload.
func (c *runCommand) selects(w *workload) bool {
	inGroups := slices.Contains(c.Only, w.group) || (len(c.Only) == 0 && (!c.Quick || !w.isSlow))
	return inGroups && (len(c.Connections) == 0 || slices.Contains(c.Connections, w.connections)) &&
		(c.Match == nil || c.Match.MatchString(w.name+", "+w.input))
}

// subjects returns the servers that run a workload in a round. The order alternates, so that none gains from its place.
func (c *runCommand) subjects(w *workload, round int) []subject {
	if !c.selects(w) || (w.maxRounds > 0 && round > w.maxRounds) {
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
	if c.Quick {
		c.Rounds, c.Duration = cmp.Or(c.Rounds, 1), cmp.Or(c.Duration, 1200*time.Millisecond)
	}
	c.Rounds, c.Duration = cmp.Or(c.Rounds, 5), cmp.Or(c.Duration, 5*time.Second)
	lab, err := openLab(ctx, flags.DatabaseURL, c)
	if err != nil {
		return err
	}
	defer lab.close()

	results := results{}
	for round := 1; round <= c.Rounds; round++ {
		if err := c.runRound(ctx, lab, round, results); err != nil {
			return err
		}
	}
	fmt.Printf("\n%s\n\n%s", lab.description, results.table(c.Before != ""))
	if c.Chart != "" {
		return os.WriteFile(c.Chart, []byte(results.chart()), 0o600)
	}
	return nil
}

// runRound runs each workload once, and stops the last servers so that the next round starts as this one did.
func (c *runCommand) runRound(ctx context.Context, lab *lab, round int, results results) error {
	for _, w := range workloads {
		name, all := fmt.Sprintf("%s, %s, %d at a time", w.name, w.input, w.connections), c.subjects(w, round)
		atOnce := max(1, len(all))
		if w.measure != nil {
			atOnce = 1
		}
		for subjects := range slices.Chunk(all, atOnce) {
			runs, err := lab.measure(ctx, w, subjects)
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			for i, s := range subjects {
				fmt.Fprintf(os.Stderr, "round %d/%d  %-60s %-9s %s\n", round, c.Rounds, name, s, runs[i].summary)
				results[series{w, s}] = append(results[series{w, s}], runs[i].turns...)
			}
		}
	}
	_, err := lab.useServers(ctx)
	return err
}
