package main

import (
	"context"
	"strings"
	"time"

	"github.com/sekali/sekali/internal/pace"
	"github.com/sekali/sekali/internal/tools/chaos/check"
)

// review follows the runbook for whatever needs review, until ctx ends, and returns how often it did. If the
// provider has no idempotency keys, an intent needs review when its sends keep getting no answer.
func (r *rig) review(ctx context.Context) (reviewed int) {
	for ; r.NoKeys && ctx.Err() == nil; pace.Sleep(ctx, 3*time.Second) {
		// A command that fails here was hit by a fault, and is tried again in the next round.
		stuck, _ := check.Checker{DatabaseURL: r.postgres.URL}.Stuck(ctx)
		for _, s := range stuck {
			if s.State != "needs_review" {
				continue
			}
			said, err := r.runCommand(ctx, s.Kind, "recheck", s.ID)
			if strings.Contains(said, "no record") {
				_, err = r.runCommand(ctx, s.Kind, "resolve", s.ID, "failed", "--reason=the provider has no record of it")
			}
			if err == nil {
				reviewed++
			}
		}
	}
	return reviewed
}
