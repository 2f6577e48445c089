package server

import (
	"errors"
	"fmt"
	"net/netip"
	"strings"
	"time"
)

// Settings are the options of serve and dev. The tags make each a flag and an
// environment variable.
type Settings struct {
	Addr               string        `default:"127.0.0.1:8080" env:"SEKALI_ADDR"                help:"Where the API listens."`
	PoolSize           int32         `default:"16"             env:"SEKALI_POOL_SIZE"           help:"The most database connections."`
	Wait               time.Duration `default:"5s"             env:"SEKALI_WAIT"                help:"How long a duplicate waits for the first request, and a request for an unknown outcome; 0 answers 409 or 202 at once."`
	Retention          time.Duration `default:"24h"            env:"SEKALI_RETENTION"           help:"How long an answer is replayed."`
	RetentionTransfers time.Duration `default:"48h"            env:"SEKALI_RETENTION_TRANSFERS" help:"The same, for transfers, transactions, reversals and holds."`
	RetentionPayments  time.Duration `default:"168h"           env:"SEKALI_RETENTION_PAYMENTS"  help:"The same, for payments, refunds and payouts."`
	RetentionEvents    time.Duration `default:"720h" env:"SEKALI_RETENTION_EVENTS" help:"How long an event is kept, once it needs no delivery."`

	WebhookAllow []netip.Prefix `env:"SEKALI_WEBHOOK_ALLOW" help:"The private networks that tenants' webhook URLs may reach, such as 10.20.0.0/16." placeholder:"CIDR"`

	AdminAddr  string `env:"SEKALI_ADMIN_ADDR" help:"Where the metrics and the console are served (default: nowhere)." placeholder:"ADDR"`
	AdminToken string `env:"SEKALI_ADMIN_TOKEN" help:"What opens them." placeholder:"TOKEN"`

	ProviderSettings `embed:""`
	Lease            time.Duration `default:"30s" env:"SEKALI_LEASE"           help:"How long an attempt at the provider has before another may start."`
	PendingTimeout   time.Duration `default:"24h" env:"SEKALI_PENDING_TIMEOUT" help:"How long a payer has before a pending payment is cancelled."`
	ReviewAfter      time.Duration `default:"1h"  env:"SEKALI_REVIEW_AFTER"    help:"How long an outcome may stay unknown before it needs review."`
	ReconcileEvery   time.Duration `env:"SEKALI_RECONCILE_EVERY" help:"How often the books are compared with the provider's (default: what suits the provider)." placeholder:"DURATION"`
}

func (s Settings) validate() error {
	if s.PoolSize < 1 {
		return fmt.Errorf("SEKALI_POOL_SIZE is %d; it must be at least 1", s.PoolSize)
	}
	if s.Wait < 0 {
		return fmt.Errorf("SEKALI_WAIT is %v; it cannot be negative", s.Wait)
	}
	if s.ReconcileEvery < 0 {
		return fmt.Errorf("SEKALI_RECONCILE_EVERY is %v; it cannot be negative", s.ReconcileEvery)
	}
	if s.AdminAddr != "" && strings.TrimSpace(s.AdminToken) == "" {
		return errors.New("SEKALI_ADMIN_ADDR needs SEKALI_ADMIN_TOKEN")
	}
	if s.Lease <= s.ProviderTimeout {
		return fmt.Errorf("SEKALI_LEASE is %v; it must be longer than SEKALI_PROVIDER_TIMEOUT, %v", s.Lease, s.ProviderTimeout)
	}
	for name, d := range map[string]time.Duration{
		"SEKALI_RETENTION": s.Retention, "SEKALI_RETENTION_TRANSFERS": s.RetentionTransfers, "SEKALI_RETENTION_PAYMENTS": s.RetentionPayments,
		"SEKALI_RETENTION_EVENTS": s.RetentionEvents,
		"SEKALI_PROVIDER_TIMEOUT": s.ProviderTimeout, "SEKALI_PENDING_TIMEOUT": s.PendingTimeout, "SEKALI_REVIEW_AFTER": s.ReviewAfter,
	} {
		if d < 10*time.Millisecond {
			return fmt.Errorf("%s is %v; it must be at least 10ms", name, d)
		}
	}
	return nil
}
