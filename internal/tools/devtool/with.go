package main

import (
	"context"
	"os"
	"os/exec"

	"github.com/sekali/sekali/internal/dev/localpg"
)

type withCommand struct {
	Deployment  string   `arg:"" enum:"postgres,pgbouncer,standby" help:"What to start: ${enum}."`
	Command     []string `arg:"" passthrough:""`
	PostgresBin string   `env:"SEKALI_POSTGRES_BIN" help:"The folder with initdb and postgres."`
}

func (c *withCommand) Run(ctx context.Context) error {
	// A test uses its database at once, so a standby must have replayed its creation.
	settings := append([]string{"synchronous_commit=remote_apply"}, localpg.TestSettings...)
	primary, stop, err := localpg.StartTemp(ctx, localpg.Config{Bin: c.PostgresBin, Settings: settings})
	if err != nil {
		return err
	}
	defer stop()
	env := []string{"DATABASE_URL=" + primary.URL}

	switch c.Deployment {
	case "pgbouncer":
		serviceURL, stop, err := primary.StartPgBouncer(ctx)
		if err != nil {
			return err
		}
		defer stop()
		env = append(env, "SEKALI_TEST_SERVICE_URL="+serviceURL)
	case "standby":
		standby, stop, err := primary.StartStandby(ctx)
		if err != nil {
			return err
		}
		defer stop()
		// The standby comes first, so that every connection has to skip it.
		env = append(env, "SEKALI_TEST_SERVICE_URL="+localpg.JoinURLs(standby.URL, primary.URL))
	}

	cmd := exec.CommandContext(ctx, c.Command[0], c.Command[1:]...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), env...), os.Stdout, os.Stderr
	return cmd.Run()
}
