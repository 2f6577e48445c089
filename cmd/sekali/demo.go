package main

import (
	"context"

	"github.com/sekali/sekali/internal/dev/demo"
)

type demoCommand struct {
	Data dataDirFlag `embed:""`
}

func (c *demoCommand) Run(ctx context.Context, a *app) error {
	dir, err := c.Data.dir()
	if err != nil {
		return err
	}
	env, err := demo.Load(dir)
	if err != nil {
		return err
	}
	return env.Narrate(ctx, a.out)
}
