package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sekali/sekali/internal/tools/chaos/check"
)

type upgradeCommand struct {
	From    string `required:"" type:"existingfile" help:"The sekali binary of the last release."`
	Fill    int    `default:"30000" help:"The number of transfers that fill the database first."`
	Intents int    `default:"2000" help:"The minimum number of intents to send before the upgrade, and again after it."`
}

// binaryFor returns the program that runs one of sekali's commands. The sandbox stands for a provider, which an
// upgrade does not change.
func (r *rig) binaryFor(command string) string {
	if r.Upgrade.From == "" || r.upgraded.Load() || command == "sandbox" {
		return r.Sekali
	}
	return r.Upgrade.From
}

func (c *upgradeCommand) Run(ctx context.Context, r *rig) error {
	if err := r.deploy(ctx, 3, ""); err != nil {
		return err
	}
	if err := r.fill(ctx, c.Fill); err != nil {
		return err
	}
	var u upgrade
	r.basicOnly.Store(true)
	err := r.shop(ctx, func(ctx context.Context) error {
		r.awaitIntents(ctx, r.history.Len()+c.Intents)
		if err := u.followChangelog(ctx, r); err != nil {
			return err
		}
		r.basicOnly.Store(false)
		r.awaitIntents(ctx, r.history.Len()+c.Intents)
		return nil
	})
	if err != nil {
		return err
	}
	u.report(&r.history)
	return r.retryAll(ctx, r.history.AnsweredBefore(u.migrated))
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

	for _, in := range r.instances {
		if err := in.restart(ctx); err != nil {
			return err
		}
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
		fmt.Println(err)
	}
}

// report prints the figures.
func (u *upgrade) report(history *check.History) {
	between := func(from, until time.Time) time.Duration { return until.Sub(from).Round(10 * time.Millisecond) }
	fmt.Printf("Migrating took %v, and replacing the instances %v. %d payments and refunds were in flight.\n",
		between(u.begun, u.migrated), between(u.migrated, u.replaced), u.inFlight)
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
