// Command sekali runs the payments API and the tools around it.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sekali/sekali/internal/database"
)

type cli struct {
	DatabaseURL string     `env:"DATABASE_URL" help:"The PostgreSQL to use. Without it, dev starts its own." placeholder:"URL"`
	LogLevel    slog.Level `default:"info" env:"SEKALI_LOG_LEVEL" help:"The least level to log: info, warn or error."`

	Dev         devCommand         `cmd:"" help:"Run everything on this machine, with a demo tenant."`
	Demo        demoCommand        `cmd:"" help:"Show, on a running dev, what happens when requests go wrong."`
	Serve       serveCommand       `cmd:"" help:"Run the API and its background work."`
	Migrate     migrateCommand     `cmd:"" help:"Change the database's schema."`
	Tenant      tenantCommand      `cmd:"" help:"Manage tenants and their API keys."`
	Webhook     webhookCommand     `cmd:"" help:"Manage where tenants' events are delivered."`
	Sandbox     sandboxCommand     `cmd:"" help:"Run the stand-in payment provider."`
	Payment     intentCommand      `cmd:"" help:"Settle a payment that needs review."`
	Refund      intentCommand      `cmd:"" help:"Settle a refund that needs review."`
	Discrepancy discrepancyCommand `cmd:"" help:"Review where the provider's books and ours differ."`
	Audit       auditCommand       `cmd:"" help:"Check the books, without changing them."`
}

// app is what every command is given. Results go to out, and everything else to log.
type app struct {
	databaseURL string
	out         io.Writer
	log         *slog.Logger
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	if err := run(ctx, os.Args[1:], os.Stdout, os.Stderr); err != nil {
		fmt.Fprintln(os.Stderr, "sekali:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	var flags cli
	parser := kong.Must(&flags, kong.Name("sekali"), kong.Writers(stdout, stderr), kong.BindFor(ctx),
		kong.Description("A payments API in which a request sent twice has exactly one effect."))
	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := parser.Parse(args)
	if err != nil {
		return fmt.Errorf("%w; see `sekali --help`", err)
	}
	log := slog.New(slog.NewJSONHandler(stderr, &slog.HandlerOptions{Level: flags.LogLevel}))
	slog.SetDefault(log)
	return command.Run(&app{databaseURL: flags.DatabaseURL, out: stdout, log: log})
}

// url returns DATABASE_URL. Left to itself, pgx would take an empty one for the system's cluster.
func (a *app) url() (string, error) {
	if a.databaseURL == "" {
		return "", errors.New("DATABASE_URL is not set; set it, or try `sekali dev`, which starts its own PostgreSQL")
	}
	return a.databaseURL, nil
}

// withPool runs fn on the database, whatever its schema.
func (a *app) withPool(ctx context.Context, fn func(*pgxpool.Pool) error) error {
	url, err := a.url()
	if err != nil {
		return err
	}
	pool, err := database.Open(ctx, url, 2)
	if err != nil {
		return err
	}
	defer pool.Close()
	return fn(pool)
}

// withSchema runs fn on the database, if its schema is this release's.
func (a *app) withSchema(ctx context.Context, fn func(*pgxpool.Pool) error) error {
	return a.withPool(ctx, func(pool *pgxpool.Pool) error {
		if err := database.Check(ctx, pool); err != nil {
			return err
		}
		return fn(pool)
	})
}
