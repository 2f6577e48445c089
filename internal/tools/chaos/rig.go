package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sekali/sekali/internal/dev/localpg"
	"github.com/sekali/sekali/internal/tools/chaos/check"
	"github.com/sekali/sekali/internal/tools/child"
)

const tenantCount = 4

// providerTimeout is how long an instance waits for the provider.
const providerTimeout = time.Second

// rig is everything that a scenario runs on.
type rig struct {
	*cli
	scenario   string // the command that is being run
	dir        string
	started    time.Time
	postgres   *localpg.Server // the primary
	clock      *clock          // is nil unless the scenario steps it
	sandboxURL string
	secret     string // of the sandbox's notifications
	tenants    []*tenant
	instances  []*instance
	receiver   *receiver
	history    check.History
	undos      []func()
	// upgraded is set once an upgrade has begun. Commands and new instances then run the binary under test.
	upgraded atomic.Bool
	// basicOnly keeps the clients from laterTasks.
	basicOnly atomic.Bool
}

type tenant struct {
	name, apiKey string
	// accounts may not go below zero, except the first and every fourth after it.
	accounts []string
	// keys and endpoints count those that its clients have made.
	keys, endpoints atomic.Int64
	// freezing is held by the client that has frozen one of its accounts.
	freezing sync.Mutex
	// cursor is how far its feed has been read.
	cursor string
}

// open starts PostgreSQL, and prepares it as an operator would.
func (r *rig) open(ctx context.Context) (err error) {
	if r.dir, err = os.MkdirTemp("", "sekali-chaos-"); err != nil {
		return err
	}
	postgres, remove, err := r.startPostgres(ctx)
	if err != nil {
		return err
	}
	r.postgres, r.undos = postgres, append(r.undos, remove)
	if r.receiver, err = startReceiver(&r.history); err != nil {
		return err
	}
	r.undos = append(r.undos, r.receiver.close)
	if err := r.createRoles(ctx); err != nil {
		return err
	}
	if _, err := r.runCommand(ctx, "migrate", "up"); err != nil {
		return err
	}
	if err := r.postgres.Exec(ctx, createPremiums); err != nil {
		return err
	}
	log, err := r.openLog("premiums")
	if err != nil {
		return err
	}
	slog.SetDefault(slog.New(slog.NewTextHandler(log, nil))) // idemhttp logs each 503
	for n := range tenantCount {
		t := &tenant{name: fmt.Sprint("shop", n)}
		if t.apiKey, err = r.runCommand(ctx, "tenant", "create", t.name); err != nil {
			return err
		}
		if r.tenants = append(r.tenants, t); r.Mix == "ledger" { // the operator's webhook would be sent every transfer
			continue
		}
		secret, err := r.runCommand(ctx, "webhook", "set", t.name, r.receiver.url+"/"+t.name)
		if err != nil {
			return err
		}
		r.receiver.setSecret(t.name, secret)
	}
	return nil
}

func (r *rig) startPostgres(ctx context.Context) (_ *localpg.Server, remove func(), err error) {
	if r.Rebalance.Coordinator != nil {
		return r.Rebalance.createDatabase(ctx, r.PostgresBin)
	}
	config := localpg.Config{Bin: r.PostgresBin, Settings: []string{"max_connections=200"}}
	if r.scenario == "faults" && !r.Faults.SteadyClock {
		if config.Env, err = r.fakeClock(); err != nil {
			return nil, nil, err
		}
	}
	return localpg.StartTemp(ctx, config)
}

// deploy starts the sandbox and n instances on databaseURL, and opens the tenants' accounts.
func (r *rig) deploy(ctx context.Context, n int, databaseURL string) error {
	sandboxAddr, err := child.FreeAddr()
	if err != nil {
		return err
	}
	r.sandboxURL, r.secret = "http://"+sandboxAddr, rand.Text()
	for i := range n {
		in, err := r.newInstance(fmt.Sprint("instance", i), databaseURL)
		if err != nil {
			return err
		}
		r.instances = append(r.instances, in)
	}
	cmd, err := r.server(ctx, "sandbox", "sandbox", fmt.Sprint("--no-keys=", r.NoKeys), "--webhook-url="+r.instances[0].url+"/webhooks/sandbox")
	if err != nil {
		return err
	}
	sandbox, err := child.Serve(ctx, cmd, "SEKALI_SANDBOX_ADDR", sandboxAddr)
	if err != nil {
		return err
	}
	r.undos = append(r.undos, func() { _ = sandbox.End(os.Kill) })
	for _, in := range r.instances {
		if err := in.start(ctx); err != nil {
			return err
		}
	}
	return r.openAccounts(ctx)
}

func (r *rig) close() {
	for _, undo := range slices.Backward(r.undos) {
		undo()
	}
}

// command returns sekali with the harness's settings. They are short, so that faults outlast them.
func (r *rig) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, r.binaryFor(args[0]), args...)
	cmd.Env = []string{
		"DATABASE_URL=" + as(roleFor(args[0]), r.postgres.URL), "SEKALI_LOG_LEVEL=warn", "SEKALI_WEBHOOK_SECRET=" + r.secret,
		"SEKALI_PAYOUT_PROVIDER=sandbox", "SEKALI_WEBHOOK_ALLOW=127.0.0.1/32",
		"SEKALI_PROVIDER=sandbox", "SEKALI_PROVIDER_URL=" + r.sandboxURL,
		"SEKALI_PROVIDER_TIMEOUT=" + providerTimeout.String(), "SEKALI_LEASE=3s", "SEKALI_PENDING_TIMEOUT=5s",
	}
	if r.NoKeys {
		cmd.Env = append(cmd.Env, "SEKALI_REVIEW_AFTER=45s")
	}
	return cmd
}

// server returns a command that runs until close, with its output appended to a log.
func (r *rig) server(ctx context.Context, name string, args ...string) (*exec.Cmd, error) {
	log, err := r.openLog(name)
	cmd := r.command(context.WithoutCancel(ctx), args...)
	cmd.Stdout, cmd.Stderr = log, log
	return cmd, err
}

func (r *rig) openLog(name string) (*os.File, error) {
	return os.OpenFile(filepath.Join(r.dir, name+".log"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
}

// runCommand runs one of the operator's commands, and returns what it printed.
func (r *rig) runCommand(ctx context.Context, args ...string) (string, error) {
	output, err := r.command(ctx, args...).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("sekali %s: %w: %.2000s", args[0], err, output)
	}
	return strings.TrimSpace(string(output)), nil
}
