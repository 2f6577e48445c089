package main

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/database"
	"github.com/sekali/sekali/internal/dev/localpg"
	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/tools/bench/benchdb"
)

// lab is one PostgreSQL, with a template database for each workload and binary. Every run has a new copy of it.
type lab struct {
	options     *runCommand
	description string
	url         *url.URL
	admin       *pgx.Conn
	private     bool // the benchmark started PostgreSQL itself
	fixtures    map[fixtureKey]fixture
	undos
}

type fixtureKey struct {
	*workload
	binary string
}

type fixture struct {
	template string
	callers  []caller
}

// caller is a tenant.
type caller struct {
	name, apiKey string
	accounts     []string
}

func openLab(ctx context.Context, databaseURL string, options *runCommand) (_ *lab, err error) {
	l := &lab{options: options, private: databaseURL == "", fixtures: map[fixtureKey]fixture{}}
	defer func() {
		if err != nil {
			l.undo()
		}
	}()
	if l.private {
		postgres, stop, err := localpg.StartTemp(ctx, localpg.Config{Bin: options.PostgresBin, Settings: options.Setting})
		if err != nil {
			return nil, err
		}
		databaseURL, l.undos = postgres.URL, append(l.undos, stop)
	}
	if l.url, err = url.Parse(databaseURL); err != nil {
		return nil, errors.New("DATABASE_URL must be a URL")
	}
	if l.admin, err = pgx.Connect(ctx, databaseURL); err != nil {
		return nil, err
	}
	postgres, err := benchdb.New(l.admin).DescribeServer(ctx)
	l.description = fmt.Sprintf("%d cores, %s, %s. Medians of up to %d runs of %v.", runtime.NumCPU(), runtime.Version(), postgres, options.Rounds, options.Duration)
	return l, err
}

// undos clean up, in reverse order.
type undos []func()

func (u *undos) undo() {
	for _, undo := range slices.Backward(*u) {
		undo()
	}
}

// copyOf makes a database from a template, with a checkpoint after it so that every run starts alike.
func (l *lab) copyOf(ctx context.Context, template string) (name, databaseURL string, drop func(), err error) {
	name = "sekali_bench_" + strings.ToLower(rand.Text()[:8])
	_, err = l.admin.Exec(ctx, "CREATE DATABASE "+name+" TEMPLATE "+template+" STRATEGY FILE_COPY")
	address := *l.url
	address.Path = "/" + name
	return name, address.String(), func() {
		if _, err := l.admin.Exec(context.WithoutCancel(ctx), "DROP DATABASE IF EXISTS "+name+" WITH (FORCE)"); err != nil {
			fmt.Fprintln(os.Stderr, "drop", name+":", err)
		}
	}, err
}

// operate runs one of a binary's commands on a database.
func operate(ctx context.Context, binary, databaseURL string, args ...string) error {
	cmd := exec.CommandContext(ctx, binary, args...)
	cmd.Env = []string{"DATABASE_URL=" + databaseURL}
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %.2000s", cmd, err, output)
	}
	return nil
}

// fixture returns a workload's template, which binary migrates when it is first needed.
func (l *lab) fixture(ctx context.Context, w *workload, binary string) (f fixture, err error) {
	f, ok := l.fixtures[fixtureKey{w, binary}]
	if !ok {
		err = l.seed(ctx, w, binary, &f)
		l.fixtures[fixtureKey{w, binary}] = f
	}
	return f, err
}

func (l *lab) seed(ctx context.Context, w *workload, binary string, f *fixture) error {
	name, databaseURL, drop, err := l.copyOf(ctx, "template0")
	if l.undos = append(l.undos, drop); err != nil {
		return err
	}
	if err := operate(ctx, binary, databaseURL, "migrate", "up"); err != nil {
		return err
	}
	pool, err := database.Open(ctx, databaseURL, 1)
	if err != nil {
		return err
	}
	defer pool.Close()

	if _, err := pool.Exec(ctx, textbookSchema); err != nil {
		return err
	}
	f.template = name
	for n := range w.tenants {
		c, err := seedTenant(ctx, pool, fmt.Sprint("shop", n), accounts/w.tenants)
		if f.callers = append(f.callers, c); err != nil {
			return err
		}
	}
	q := benchdb.New(pool)
	if w.noEvents {
		if err := q.RemoveTransferEvents(ctx); err != nil {
			return err
		}
	}
	if err := q.VacuumAccounts(ctx); err != nil || w.storedKeys == 0 {
		return err
	}
	if err := q.SeedKeys(ctx, benchdb.SeedKeysParams{TenantID: "shop0", Total: w.storedKeys, Expired: w.expiredKeys}); err != nil {
		return err
	}
	return q.VacuumKeys(ctx)
}

// seedTenant does without package tenant, whose transactions need a newer schema than an earlier release has.
func seedTenant(ctx context.Context, pool *pgxpool.Pool, name string, accounts int) (c caller, err error) {
	c.name, c.apiKey = name, "sekali_"+strings.ToLower(rand.Text())
	q, hash := paydb.New(pool), sha256.Sum256([]byte(c.apiKey))
	_, err = q.CreateTenant(ctx, paydb.CreateTenantParams{TenantID: name, Salt: hash[:]})
	if err := errors.Join(err, benchdb.New(pool).SeedAPIKey(ctx, benchdb.SeedAPIKeyParams{Hash: hash[:], TenantID: name})); err != nil {
		return c, err
	}
	ids := make([]uuid.UUID, accounts)
	for i := range ids {
		ids[i] = id.New()
		c.accounts = append(c.accounts, id.Account.Format(ids[i]))
	}
	seeds := benchdb.New(pool)
	return c, errors.Join(
		seeds.SeedAccounts(ctx, benchdb.SeedAccountsParams{TenantID: name, Ids: ids}),
		seeds.SeedTextbookAccounts(ctx, benchdb.SeedTextbookAccountsParams{Tenant: "Bearer " + c.apiKey, Ids: ids}),
	)
}
