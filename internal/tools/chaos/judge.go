package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/sekali/sekali/internal/pace"
	"github.com/sekali/sekali/internal/tools/chaos/check"
)

// settleWithin allows for the longest backoff that a run's faults can cause.
const settleWithin = 4 * time.Minute

// judge lets the background work finish, and fails if the checker or the audit finds anything. Then it
// plants violations, and fails unless they find those.
func (r *rig) judge(ctx context.Context) error {
	checker := check.Checker{Upgraded: r.upgraded.Load(), History: &r.history, DatabaseURL: r.postgres.URL, ProviderURL: r.sandboxURL}
	r.reportProgress("The clients have stopped")
	for giveUp := time.Now().Add(settleWithin); time.Now().Before(giveUp); pace.Sleep(ctx, 500*time.Millisecond) {
		if settled, err := checker.Settled(ctx); err != nil || settled {
			break
		}
	}
	if err := r.catchUp(ctx); err != nil {
		return err
	}
	r.reportProgress("The background work has ended, and the feeds are read")
	violations, err := checker.Check(ctx)
	if err != nil {
		return err
	}
	fmt.Print(r.history.Summary())
	for _, v := range violations[:min(len(violations), 30)] {
		fmt.Println(v)
	}
	fmt.Printf("%d violations, in %v.\n", len(violations), time.Since(r.started).Round(time.Second))
	if len(violations) > 0 {
		return errors.New("the guarantee was broken")
	}
	if _, err := r.runCommand(ctx, "audit", "--provider"); err != nil {
		return err
	}
	r.reportProgress("The audit has found nothing")
	if r.clock != nil {
		if err := r.checkTheAudit(ctx); err != nil {
			return err
		}
	}
	return r.checkTheChecker(ctx, checker)
}

func (r *rig) reportProgress(what string) {
	fmt.Fprintf(os.Stderr, "%v: %s.\n", time.Since(r.started).Round(time.Second), what)
}
