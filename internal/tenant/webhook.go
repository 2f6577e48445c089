package tenant

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"net/url"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sekali/sekali/db/paydb"
)

// SetWebhook sends a tenant's events to address from now on, and returns the secret
// that signs them, which a new address does not change.
func SetWebhook(ctx context.Context, q *paydb.Queries, name, address string) (secret string, err error) {
	if u, err := url.Parse(address); err != nil || u.Host == "" || (u.Scheme != "https" && u.Scheme != "http") {
		return "", errors.New("the webhook's URL must start with https:// or http://")
	}
	secret, err = q.SetWebhook(ctx, paydb.SetWebhookParams{TenantID: name, WebhookURL: address, NewSecret: newSecret()})
	return secret, IfMissing(err, name)
}

// RemoveWebhook stops sending a tenant's events, those that are waiting too.
func RemoveWebhook(ctx context.Context, pool *pgxpool.Pool, name string) error {
	return pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
		q := paydb.New(tx)
		if _, err := q.SetWebhook(ctx, paydb.SetWebhookParams{TenantID: name}); err != nil {
			return IfMissing(err, name)
		}
		return q.CancelDeliveries(ctx, name)
	})
}

// RotateWebhookSecret returns a new secret. For a day, events are signed with both.
func RotateWebhookSecret(ctx context.Context, q *paydb.Queries, name string) (string, error) {
	secret, err := q.RotateWebhookSecret(ctx, paydb.RotateWebhookSecretParams{TenantID: name, NewSecret: newSecret()})
	return secret, IfMissing(err, name)
}

// newSecret returns one in the form that Standard Webhooks libraries take.
func newSecret() string {
	key := make([]byte, 32)
	rand.Read(key)
	return "whsec_" + base64.StdEncoding.EncodeToString(key)
}
