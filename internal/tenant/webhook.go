package tenant

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"net/url"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/database"
)

// SetWebhook sends a tenant's events to address from now on, and returns the secret
// that signs them, which a new address does not change.
func SetWebhook(ctx context.Context, pool *pgxpool.Pool, name, address string) (secret string, err error) {
	if u, err := url.Parse(address); err != nil || u.Host == "" || (u.Scheme != "https" && u.Scheme != "http") {
		return "", errors.New("the webhook's URL must start with https:// or http://")
	}
	err = database.Transact(ctx, pool, func(ctx context.Context, q *paydb.Queries) error {
		secret, err = q.SetWebhook(ctx, paydb.SetWebhookParams{TenantID: name, WebhookURL: address, NewSecret: newSecret()})
		return err
	})
	return secret, IfMissing(err, name)
}

// RemoveWebhook stops sending a tenant's events, including those that wait for delivery.
func RemoveWebhook(ctx context.Context, pool *pgxpool.Pool, name string) error {
	return database.Transact(ctx, pool, func(ctx context.Context, q *paydb.Queries) error {
		if _, err := q.SetWebhook(ctx, paydb.SetWebhookParams{TenantID: name}); err != nil {
			return IfMissing(err, name)
		}
		return q.CancelDeliveries(ctx, name)
	})
}

// RotateWebhookSecret returns a new secret. For a day, events are signed with both.
func RotateWebhookSecret(ctx context.Context, pool *pgxpool.Pool, name string) (secret string, err error) {
	err = database.Transact(ctx, pool, func(ctx context.Context, q *paydb.Queries) error {
		secret, err = q.RotateWebhookSecret(ctx, paydb.RotateWebhookSecretParams{TenantID: name, NewSecret: newSecret()})
		return err
	})
	return secret, IfMissing(err, name)
}

// newSecret returns a signing secret in the form that Standard Webhooks libraries take.
func newSecret() string {
	key := make([]byte, 32)
	rand.Read(key)
	return "whsec_" + base64.StdEncoding.EncodeToString(key)
}
