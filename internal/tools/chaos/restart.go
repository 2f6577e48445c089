package main

import (
	"context"
	"fmt"
)

type restartCommand struct {
	Rounds int `default:"2" help:"How often each instance is restarted."`
}

func (c *restartCommand) Run(ctx context.Context, r *rig) error {
	if err := r.deploy(ctx, 3, ""); err != nil {
		return err
	}
	return r.shop(ctx, func(ctx context.Context) error {
		for n := range c.Rounds * len(r.instances) {
			r.awaitIntents(ctx, r.history.Len()+500)
			if err := r.instances[n%len(r.instances)].restart(ctx); err != nil {
				return fmt.Errorf("restart an instance: %w", err)
			}
		}
		return nil
	})
}
