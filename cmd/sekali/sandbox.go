package main

import (
	"context"
	"crypto/rand"
	"fmt"

	"github.com/sekali/sekali/internal/dev/sandbox"
	"github.com/sekali/sekali/internal/server"
)

type sandboxCommand struct {
	Addr          string `default:"127.0.0.1:8081" env:"SEKALI_SANDBOX_ADDR" help:"Where it listens."`
	NoKeys        bool   `env:"SEKALI_SANDBOX_NO_KEYS"     help:"Ignore idempotency keys, so that a second send charges twice."`
	WebhookURL    string `env:"SEKALI_SANDBOX_WEBHOOK_URL" help:"Where to send notifications, such as http://127.0.0.1:8080/webhooks/sandbox." placeholder:"URL"`
	WebhookSecret string `env:"SEKALI_WEBHOOK_SECRET"      help:"What to sign them with (default: make one, and print it)." placeholder:"SECRET"`
	Journal       string `env:"SEKALI_SANDBOX_JOURNAL"     help:"A file that keeps its books across restarts." type:"path"`
}

func (c *sandboxCommand) Run(ctx context.Context, a *app) error {
	if c.WebhookURL != "" && c.WebhookSecret == "" {
		c.WebhookSecret = rand.Text()
		fmt.Fprintf(a.out, "For notifications to be accepted, start sekali serve with SEKALI_WEBHOOK_SECRET=%s\n", c.WebhookSecret)
	}
	provider, err := sandbox.New(sandbox.Config{NoKeys: c.NoKeys, WebhookURL: c.WebhookURL, WebhookSecret: c.WebhookSecret, Journal: c.Journal})
	if err != nil {
		return err
	}
	defer provider.Close()
	listener, err := server.Listen(ctx, c.Addr)
	if err != nil {
		return err
	}
	a.log.InfoContext(ctx, "listening", "addr", listener.Addr().String(), "keys", !c.NoKeys)
	return server.Serve(ctx, listener, provider, 0)
}
