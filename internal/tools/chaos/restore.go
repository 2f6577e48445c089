package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"time"

	"github.com/sekali/sekali/internal/dev/localpg"
	"github.com/sekali/sekali/internal/tools/chaos/check"
)

type restoreCommand struct {
	Runbook string `default:"docs/restore.md" help:"The page whose commands are run."`
	Intents int    `default:"10000"           help:"The minimum number of intents to send before the backup."`
	Lost    int    `default:"3000"            help:"The same, between the backup and the loss of the database."`
	After   int    `default:"2000"            help:"The same, after the clients have finished their resends."`
}

// errDatabaseLost stops the clients wherever they are.
var errDatabaseLost = errors.New("the database is lost")

// Run follows "The operator's steps" in docs/restore.md.
func (c *restoreCommand) Run(ctx context.Context, r *rig) error {
	if err := r.deploy(ctx, 3, ""); err != nil {
		return err
	}
	backup := filepath.Join(r.dir, "backup")
	var pointInTime time.Time
	r.basicOnly.Store(true)
	err := r.shop(ctx, func(ctx context.Context) error {
		r.awaitIntents(ctx, c.Intents)
		pointInTime = time.Now() // the snapshot is a moment later
		if err := runClient(ctx, r.postgres, "pg_dump", "--format=custom", "--compress=0", "--file="+backup); err != nil {
			return err
		}
		if err := r.payAndLoseKey(ctx); err != nil {
			return err
		}
		r.awaitIntents(ctx, r.history.Len()+c.Lost)
		r.postgres.Signal(syscall.SIGQUIT)
		for _, in := range r.instances {
			_ = in.process.End(os.Kill)
		}
		return errDatabaseLost
	})
	if !errors.Is(err, errDatabaseLost) {
		return err
	}

	r.reportProgress("The database is lost")
	checker := check.Checker{Upgraded: r.upgraded.Load(), History: &r.history, DatabaseURL: r.postgres.URL, ProviderURL: r.sandboxURL}
	lostURL, err := r.restoreDatabase(ctx, backup)
	if err != nil {
		return err
	}
	requests, err := checker.Rewind(ctx, pointInTime, lostURL)
	if err != nil {
		return err
	}
	if err := c.runCommands(ctx, r); err != nil {
		return err
	}
	for _, in := range r.instances {
		if err := in.start(ctx); err != nil {
			return err
		}
	}
	if err := r.resendAll(ctx, requests); err != nil {
		return err
	}
	r.reportProgress("The clients have finished their resends")
	r.basicOnly.Store(false)
	plants = append(plants, plant{"a stray charge that the operator closed", closeStrayCharge, check.Unexpected, "only the provider has the payment %s"})
	err = r.shop(ctx, func(ctx context.Context) error {
		r.awaitIntents(ctx, r.history.Len()+c.After)
		return nil
	})
	if err != nil {
		return err
	}
	return r.closeDiscrepancies(ctx, checker)
}

// restoreDatabase puts a backup in the place of the database, and returns the URL of the old one.
func (r *rig) restoreDatabase(ctx context.Context, backup string) (lostURL string, err error) {
	named := func(database string) *localpg.Server {
		return &localpg.Server{URL: strings.Replace(r.postgres.URL, "/postgres?", "/"+database+"?", 1), Config: r.postgres.Config}
	}
	if err := r.postgres.Restart(ctx); err != nil {
		return "", err
	}
	if err := named("template1").Exec(ctx, "ALTER DATABASE postgres RENAME TO lost"); err != nil {
		return "", err
	}
	if err := runClient(ctx, named("template1"), "pg_restore", "--create", "--exit-on-error", backup); err != nil {
		return "", err
	}
	return named("lost").URL, r.postgres.Exec(ctx, "ANALYZE")
}

// runClient runs one of PostgreSQL's client programs.
func runClient(ctx context.Context, server *localpg.Server, program string, args ...string) error {
	if output, err := server.Client(ctx, program, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %.2000s", program, err, output)
	}
	return nil
}

var (
	runbookCommand = regexp.MustCompile(`(?m)^ +sekali (.*)$`)
	// listedDiscrepancy matches a line of sekali discrepancy list, with its problem and its reference.
	listedDiscrepancy = regexp.MustCompile(`(?m)^\S+ +(\w+) .*"(.*)"$`)
)

// runCommands runs those that the runbook has in its code block.
func (c *restoreCommand) runCommands(ctx context.Context, r *rig) error {
	page, err := os.ReadFile(c.Runbook)
	if err != nil {
		return err
	}
	commands := runbookCommand.FindAllStringSubmatch(string(page), -1)
	if len(commands) == 0 {
		return fmt.Errorf("%s has no sekali command in an indented code block", c.Runbook)
	}
	for _, command := range commands {
		said, err := r.runCommand(ctx, strings.Fields(command[1])...)
		if err != nil {
			return err
		}
		r.reportProgress(fmt.Sprintf("sekali %s has printed %d lines", command[1], strings.Count(said, "\n")+1))
	}
	return nil
}

// closeDiscrepancies deals with the money that no resend has claimed. Any other kind of discrepancy is left for the checker.
func (r *rig) closeDiscrepancies(ctx context.Context, checker check.Checker) error {
	listed, err := r.runCommand(ctx, "discrepancy", "list")
	if err != nil {
		return err
	}
	var closed int
	for _, line := range listedDiscrepancy.FindAllStringSubmatch(listed, -1) {
		if problem, reference := line[1], line[2]; problem == "unknown_reference" {
			if _, err := r.runCommand(ctx, "discrepancy", "close", reference, "--reason=no resend claimed it"); err != nil {
				return err
			}
			r.history.CloseDiscrepancy(reference)
			closed++
		}
	}
	excused, err := checker.ExcuseAdjustments(ctx)
	fmt.Printf("%d charges, refunds and payouts were left to the operator as discrepancies, with %d adjustments of them.\n", closed, excused)
	return err
}

// payAndLoseKey makes a payment that will be lost and not resent. After the run, it plants a violation by
// resending it with another payment method, which the runbook forbids because that charges again.
func (r *rig) payAndLoseKey(ctx context.Context) error {
	s := r.newShopper(ctx, r.tenants[0], "careless", 0)
	in := s.payment(s.amount(), "pm_ok", "")
	in.Abandoned = true
	if s.send(in).Status != "succeeded" {
		return errors.Join(errors.New("the payment that was to be lost did not succeed"), s.err)
	}
	resend := func(ctx context.Context, r *rig) (string, error) {
		in.Record(r.retryUntilFinal(ctx, s.tenant, in, strings.Replace(in.Body, "pm_ok", "pm_flaky", 1))...)
		return in.Key, nil
	}
	plants = append(plants, plant{"a lost payment charged again", resend, check.Twice, "payment %s moved money before the restore, and again"})
	return nil
}

// closeStrayCharge charges under a reference that neither database ever had, and has the operator deal with it.
func closeStrayCharge(ctx context.Context, r *rig) (string, error) {
	const reference = "stray"
	r.history.CloseDiscrepancy(reference)
	return reference, r.moveAtProvider(ctx, "/charges", reference, `"payment_method":"pm_ok"`)
}
