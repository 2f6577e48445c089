package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sekali/sekali/internal/tools/chaos/check"
)

type upgradeCommand struct {
	From    string `required:"" type:"existingdir" help:"A folder with the source of 011ba29, and its binary under the name sekali."`
	Fill    int    `default:"30000" help:"The number of transfers that fill the database first."`
	Intents int    `default:"2000" help:"The minimum number of intents to send before the upgrade, and again after it."`
	OneRole bool   `help:"Give the instances the rights of the tables' owner, as where the three roles are not used."`
}

// binaryFor returns the program that runs one of sekali's commands. The sandbox stands for a provider, which an
// upgrade does not change.
func (r *rig) binaryFor(command string) string {
	if r.Upgrade.From == "" || r.upgraded.Load() || command == "sandbox" {
		return r.Sekali
	}
	return filepath.Join(r.Upgrade.From, "sekali")
}

func (c *upgradeCommand) Run(ctx context.Context, r *rig) error {
	r.released.Store(true)
	if err := c.grant(ctx, r); err != nil {
		return err
	}
	if err := r.deploy(ctx, 3, ""); err != nil {
		return err
	}
	if err := r.fill(ctx, c.Fill); err != nil {
		return err
	}
	var u upgrade
	err := r.shop(ctx, func(ctx context.Context) error {
		r.awaitIntents(ctx, r.history.Len()+c.Intents)
		if err := u.followChangelog(ctx, r); err != nil {
			return err
		}
		r.released.Store(false)
		r.awaitIntents(ctx, r.history.Len()+c.Intents)
		return nil
	})
	if err != nil {
		return err
	}
	u.report(&r.history)
	return r.retryAll(ctx, r.history.AnsweredBefore(u.migrated))
}

// grant does what 011ba29 left to the operator after migrating.
func (c *upgradeCommand) grant(ctx context.Context, r *rig) error {
	if c.OneRole {
		return r.postgres.Exec(ctx, "GRANT "+migrateRole+" TO "+runRole)
	}
	keys, keysErr := os.ReadFile(filepath.Join(c.From, "schema/roles/idempotency.sql"))
	payments, paymentsErr := os.ReadFile(filepath.Join(c.From, "schema/roles/payments.sql"))
	if err := errors.Join(keysErr, paymentsErr); err != nil {
		return err
	}
	return r.postgres.Exec(ctx, "SET ROLE "+migrateRole, string(keys), string(payments))
}

// fill gives the migrations rows to work on. It sends only transfers, which are the cheapest.
func (r *rig) fill(ctx context.Context, intents int) error {
	const senders = 256
	var group errgroup.Group
	for n := range uint64(senders) {
		group.Go(func() error {
			s := r.newShopper(ctx, r.tenants[n%tenantCount], "filler", n)
			for s.err == nil && r.history.Len() < intents {
				_, s.err = r.runIntent(ctx, s.tenant, s.transfer(""), 1)
			}
			return s.err
		})
	}
	defer r.reportProgress("The database is filled")
	return group.Wait()
}

// upgrade is what happened during one.
type upgrade struct {
	begun, migrated, replaced time.Time
	// inFlight counts the payments and refunds that the old release left for the new one to settle.
	inFlight int
}

// followChangelog takes the steps in docs/changelog.md.
func (u *upgrade) followChangelog(ctx context.Context, r *rig) error {
	r.upgraded.Store(true)
	u.begun = time.Now()
	if err := r.migrate(ctx); err != nil {
		return err
	}
	u.migrated = time.Now()

	unfinished, err := check.Checker{DatabaseURL: r.postgres.URL}.Stuck(ctx)
	if err != nil {
		return err
	}
	u.inFlight = len(slices.DeleteFunc(unfinished, func(s check.Unfinished) bool { return s.Kind != "payment" && s.Kind != "refund" }))
	if u.inFlight == 0 {
		return errors.New("no payment was in flight, so the upgrade proves nothing about them")
	}

	var replacing errgroup.Group
	for _, in := range r.instances {
		replacing.Go(func() error { return in.restart(ctx) })
	}
	if err := replacing.Wait(); err != nil {
		return err
	}
	u.replaced = time.Now()
	_, err = r.runCommand(ctx, "audit")
	return err
}

// migrate runs sekali migrate up, and again whenever that gives up on a lock. It prints what the operator would see.
func (r *rig) migrate(ctx context.Context) error {
	for {
		said, err := r.runCommand(ctx, "migrate", "up")
		if err == nil || !strings.Contains(err.Error(), "lock timeout") {
			fmt.Println(said)
			return err
		}
		if fmt.Println(err); afterPaymentsStop.MatchString(err.Error()) {
			for _, in := range r.instances {
				_ = in.process.Stop() // restart reports how it ended
			}
		}
	}
}

// afterPaymentsStop matches the failure of a migration after 40, from which the old release answers 500 on payments.
var afterPaymentsStop = regexp.MustCompile(`from version [45]\d`)

// report prints the figures.
func (u *upgrade) report(history *check.History) {
	between := func(from, until time.Time) time.Duration { return until.Sub(from).Round(10 * time.Millisecond) }
	fmt.Printf("Migrating took %v, and replacing the instances %v. %d payments and refunds were in flight.\n",
		between(u.begun, u.migrated), between(u.migrated, u.replaced), u.inFlight)
	if count, first := history.ServerErrors(); count > 0 {
		fmt.Printf("The old instances answered 500 to %d sends, from %v before the migration ended.\n", count, between(first, u.migrated))
	}
	fmt.Printf("During the upgrade %v.\n", history.LongestPause(u.begun, u.replaced))
}

// retryAll sends intents that have their answers once more, and fails unless each gets a replay. The checker
// compares the answers.
func (r *rig) retryAll(ctx context.Context, intents []*check.Intent) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(256)
	for _, in := range intents {
		group.Go(func() error {
			replies := r.retryUntilFinal(ctx, r.tenantNamed(in.Tenant), in, in.Body)
			if in.Record(replies...); !slices.ContainsFunc(replies, func(reply check.Reply) bool { return reply.Final() && reply.Replayed }) {
				return fmt.Errorf("%s was not replayed: %+v", in, replies)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	fmt.Printf("The new release replayed all %d answers of the old one.\n", len(intents))
	return nil
}

func (r *rig) tenantNamed(name string) *tenant {
	return r.tenants[slices.IndexFunc(r.tenants, func(t *tenant) bool { return t.name == name })]
}
