package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sekali/sekali/internal/database"
	"github.com/sekali/sekali/internal/dev/demo"
	"github.com/sekali/sekali/internal/dev/localpg"
	"github.com/sekali/sekali/internal/dev/sandbox"
	"github.com/sekali/sekali/internal/metrics"
	"github.com/sekali/sekali/internal/server"
)

type dataDirFlag struct {
	DataDir string `env:"SEKALI_DATA_DIR" help:"Where dev keeps its data and its API key (default: sekali in your configuration folder)." type:"path"`
}

func (f dataDirFlag) dir() (string, error) {
	if f.DataDir != "" {
		return f.DataDir, nil
	}
	config, err := os.UserConfigDir()
	return filepath.Join(config, "sekali"), err
}

type devCommand struct {
	server.Settings `embed:""`
	Data            dataDirFlag `embed:""`
	PostgresBin     string      `env:"SEKALI_POSTGRES_BIN" help:"The folder with initdb and postgres (default: look for it, else download it)." type:"path"`
}

func (c *devCommand) Run(ctx context.Context, a *app) error {
	a.log.InfoContext(ctx, "starting", "version", metrics.Version())
	dir, err := c.Data.dir()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	login := ""
	if c.AdminToken == "" {
		c.AdminToken = strings.ToLower(rand.Text())
		login = "admin:" + c.AdminToken + "@"
	}
	c.AdminAddr = cmp.Or(c.AdminAddr, "127.0.0.1:0")
	listener, admin, err := c.Listen(ctx)
	if err != nil {
		return err
	}
	defer listener.Close()
	defer admin.Close()

	url, private := a.databaseURL, demo.IsPrivate(dir, a.databaseURL)
	if private {
		postgres, err := localpg.Start(ctx, localpg.Config{Dir: filepath.Join(dir, "postgres"), Bin: c.PostgresBin})
		if err != nil {
			return err
		}
		defer postgres.Stop()
		url = postgres.URL
	} else if err := a.withPool(ctx, func(pool *pgxpool.Pool) error { return demo.CheckUnused(ctx, pool) }); err != nil {
		return err
	}
	if err := database.Migrate(ctx, url); err != nil {
		return err
	}
	api := "http://" + listener.Addr().String()
	var sandboxURL string
	if c.Provider == "" && c.ProviderURL == "" {
		stop, err := c.startSandbox(ctx, dir, api)
		if err != nil {
			return err
		}
		defer stop()
		sandboxURL = c.ProviderURL
	}
	payOutThroughSandbox(&c.ProviderSettings)
	s, err := server.New(ctx, url, c.Settings, a.log)
	if err != nil {
		return err
	}
	defer s.Close()

	if sandboxURL != "" {
		stop, err := demo.AnnounceSandbox(ctx, s.API.Pool, sandboxURL)
		if err != nil {
			return err
		}
		defer stop()
	}
	env, err := demo.Prepare(ctx, s.API.Pool, dir)
	if err != nil {
		return err
	}
	env.URL, env.SandboxURL, env.ConsoleURL = api, sandboxURL, "http://"+login+admin.Addr().String()+"/"
	if private {
		if env.DatabaseURLFile, err = demo.SaveDatabaseURL(dir, url); err != nil {
			return err
		}
	}
	if err := env.Publish(dir); err != nil {
		return err
	}
	if err := env.Welcome(a.out); err != nil {
		return err
	}
	return s.Run(ctx, listener, admin)
}

// startSandbox runs a sandbox, and makes it the provider. Its books are kept beside the database, so that
// payments still settle after a restart. It outlives ctx, so that requests can reach it during shutdown.
func (c *devCommand) startSandbox(ctx context.Context, dir, api string) (stop func(), err error) {
	listener, err := server.Listen(ctx, "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	secret := rand.Text()
	provider, err := sandbox.New(sandbox.Config{WebhookURL: api + "/webhooks/sandbox", WebhookSecret: secret, Journal: filepath.Join(dir, "sandbox.jsonl")})
	if err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	c.Provider, c.ProviderURL, c.WebhookSecret = "sandbox", "http://"+listener.Addr().String(), []string{secret}

	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var serving sync.WaitGroup
	serving.Go(func() {
		if err := server.Serve(ctx, listener, provider, 0); err != nil {
			slog.ErrorContext(ctx, "serve the sandbox", "error", err)
		}
	})
	return func() { cancel(); serving.Wait(); provider.Close() }, nil
}

// useDevSandbox chooses the sandbox of the dev that is running on this database, if the settings name no provider.
func useDevSandbox(ctx context.Context, pool *pgxpool.Pool, settings *server.ProviderSettings) error {
	if settings.Provider != "" || settings.ProviderURL != "" {
		return nil
	}
	url, err := demo.FindSandbox(ctx, pool)
	if url != "" {
		settings.Provider, settings.ProviderURL = "sandbox", url
		payOutThroughSandbox(settings)
	}
	return err
}

// payOutThroughSandbox sends payouts to the sandbox that payments go to, unless the settings name a payout provider.
func payOutThroughSandbox(settings *server.ProviderSettings) {
	if settings.Provider == "sandbox" {
		settings.PayoutProvider = cmp.Or(settings.PayoutProvider, "sandbox")
	}
}
