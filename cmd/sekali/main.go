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

	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/database"
	"github.com/sekali/sekali/internal/metrics"
	"github.com/sekali/sekali/internal/provider"
)

type cli struct {
	DatabaseURL string           `env:"DATABASE_URL" help:"The PostgreSQL to use. Without it, dev starts its own." placeholder:"URL"`
	LogLevel    slog.Level       `default:"info" env:"SEKALI_LOG_LEVEL" help:"The lowest level to log: info, warn or error."`
	Version     kong.VersionFlag `help:"Print the version, and exit."`

	Dev         devCommand         `cmd:"" help:"Run everything on this machine, with a demo tenant."`
	Demo        demoCommand        `cmd:"" help:"Show, on a running dev, what happens when requests go wrong."`
	Serve       serveCommand       `cmd:"" help:"Run the API and its background work."`
	Migrate     migrateCommand     `cmd:"" help:"Change the database's schema."`
	Tenant      tenantCommand      `cmd:"" help:"Manage tenants and their API keys."`
	Webhook     webhookCommand     `cmd:"" help:"Manage where tenants' events are delivered."`
	Sandbox     sandboxCommand     `cmd:"" help:"Run a simulated payment provider."`
	Payment     intentCommand      `cmd:"" help:"Settle a payment that needs review."`
	Refund      intentCommand      `cmd:"" help:"Settle a refund that needs review."`
	Payout      intentCommand      `cmd:"" help:"Settle a payout that needs review."`
	Discrepancy discrepancyCommand `cmd:"" help:"Review where the provider's books and ours differ."`
	Reconcile   reconcileCommand   `cmd:"" help:"Record what the provider has moved and the books lack."`
	Audit       auditCommand       `cmd:"" help:"Check the books without changing them. Exits with 1 if they are wrong, and 2 if it could not check."`
	Check       checkCommand       `cmd:"" help:"Check that any HTTP endpoint makes one effect for each idempotency key. Exits with 1 if it does not, and 2 if it could not check."`
}

// app is what every command is given. Results go to out, and everything else to log.
type app struct {
	databaseURL string
	out, errOut io.Writer
	log         *slog.Logger
}

// notRunError makes the exit status 2 instead of 1. The command line was wrong, or an audit or a check could not run.
type notRunError struct{ error }

func main() {
	provider.AllowRemoteHosts()
	runProcess()
}

func runProcess() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	if err := run(ctx, os.Args[1:], os.Stdout, os.Stderr); err != nil {
		fmt.Fprintln(os.Stderr, "sekali:", err)
		if errors.As(err, new(notRunError)) {
			os.Exit(2)
		}
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	var flags cli
	parser := kong.Must(&flags, kong.Name("sekali"), kong.Writers(stdout, stderr), kong.BindFor(ctx), kong.Vars{"version": metrics.Version()},
		kong.Description("A payments API in which a request sent twice has exactly one effect."))
	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := parser.Parse(args)
	if err != nil {
		return notRunError{fmt.Errorf("%w; see `sekali --help`", err)}
	}
	log := slog.New(slog.NewJSONHandler(stderr, &slog.HandlerOptions{Level: flags.LogLevel}))
	slog.SetDefault(log)
	return command.Run(&app{databaseURL: flags.DatabaseURL, out: stdout, errOut: stderr, log: log})
}

// url returns DATABASE_URL. It refuses an empty one, with which pgx would connect to the system's cluster.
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

// withSchema runs fn on the database, if this release can run on its schema.
func (a *app) withSchema(ctx context.Context, fn func(*pgxpool.Pool) error) error {
	return a.withPool(ctx, func(pool *pgxpool.Pool) error {
		if err := database.Check(ctx, pool); err != nil {
			return err
		}
		return fn(pool)
	})
}

// transact runs fn in one durable transaction.
func (a *app) transact(ctx context.Context, fn func(context.Context, *paydb.Queries) error) error {
	return a.withSchema(ctx, func(pool *pgxpool.Pool) error { return database.Transact(ctx, pool, fn) })
}
