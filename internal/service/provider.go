package service

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/sekali/sekali/internal/provider"
	"github.com/sekali/sekali/internal/provider/sandbox"
)

// ProviderSettings choose the payment provider.
type ProviderSettings struct {
	Provider        string        `env:"SEKALI_PROVIDER"                       help:"The payment provider: sandbox. With none, payments get a 501."`
	ProviderURL     string        `env:"SEKALI_PROVIDER_URL"                   help:"Where the provider's API is (default: the provider's own)." placeholder:"URL"`
	ProviderTimeout time.Duration `env:"SEKALI_PROVIDER_TIMEOUT" default:"10s" help:"The longest call to the provider."`
	WebhookSecret   []string      `env:"SEKALI_WEBHOOK_SECRET"                 help:"What the provider signs notifications with; two, with a comma, during a rotation. With none, there is no webhook route." placeholder:"SECRET"`
}

// NewProvider returns the chosen adapter, or nil if none is.
func (s ProviderSettings) NewProvider() (provider.Provider, error) {
	address := strings.TrimRight(s.ProviderURL, "/")
	if u, err := url.Parse(address); address != "" && (err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https")) {
		return nil, errors.New("SEKALI_PROVIDER_URL must start with http:// or https://")
	}
	var secrets []string
	for _, secret := range s.WebhookSecret {
		if secret = strings.TrimSpace(secret); secret != "" { // anyone could sign with an empty one
			secrets = append(secrets, secret)
		}
	}
	switch s.Provider {
	case "":
		return nil, nil
	case "sandbox":
		return sandbox.New(address, secrets), nil
	}
	return nil, fmt.Errorf("SEKALI_PROVIDER is %q; it must be sandbox", s.Provider)
}
