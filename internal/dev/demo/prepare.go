package demo

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/database"
	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/tenant"
)

const (
	tenantName = "demo"
	keyFile    = "api-key"
)

// Prepare makes whatever is missing of the demo tenant, its API key in dir, and its two accounts.
func Prepare(ctx context.Context, pool *pgxpool.Pool, dir string) (env Env, err error) {
	if env.APIKey, err = apiKey(ctx, pool, dir); err != nil {
		return env, err
	}
	if env.Bank, err = account(ctx, pool, "Bank", true); err != nil {
		return env, err
	}
	env.Wallet, err = account(ctx, pool, "Wallet", false)
	return env, err
}

func apiKey(ctx context.Context, pool *pgxpool.Pool, dir string) (string, error) {
	saved, err := os.ReadFile(filepath.Join(dir, keyFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	key := strings.TrimSpace(string(saved))
	if _, err := tenant.NewAuthenticator(pool).Authenticate(ctx, key); !errors.Is(err, tenant.ErrUnknownKey) {
		return key, err
	}
	if key, err = tenant.Create(ctx, pool, tenantName); errors.Is(err, tenant.ErrExists) {
		key, err = tenant.AddKey(ctx, pool, tenantName, "dev-"+strings.ToLower(rand.Text()[:8]), tenant.Full)
	}
	if err == nil {
		_, err = save(dir, keyFile, key)
	}
	return key, err
}

func account(ctx context.Context, pool *pgxpool.Pool, name string, allowNegative bool) (string, error) {
	var account paydb.Account
	reference := "demo-" + strings.ToLower(name)
	err := database.Transact(ctx, pool, func(ctx context.Context, q *paydb.Queries) (err error) {
		account, err = q.CreateAccount(ctx, paydb.CreateAccountParams{
			TenantID: tenantName, ID: id.New(), Name: name, Currency: "IDR", AllowNegative: allowNegative,
			Reference: &reference, Metadata: map[string]string{},
		})
		if errors.Is(err, pgx.ErrNoRows) { // an earlier run made it
			account, err = q.FindAccountByReference(ctx, paydb.FindAccountByReferenceParams{TenantID: tenantName, Reference: reference})
		}
		return err
	})
	return id.Account.Format(account.ID), err
}
