// Command devtool does the Makefile's work that needs a PostgreSQL.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"
)

type cli struct {
	With       withCommand       `cmd:"" help:"Run a command with DATABASE_URL set to a deployment that is started for it."`
	SchemaDocs schemaDocsCommand `cmd:"" help:"Write the schema's tables, its reference and the keys' install script."`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	command := kong.Parse(&cli{}, kong.BindFor(ctx))
	command.FatalIfErrorf(command.Run())
}
