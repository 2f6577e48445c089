package tenant

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/database"
)

const (
	keyPrefix = "sekali_"
	// FirstKey is the name of the key that a tenant is created with.
	FirstKey = "default"
)

// Scope says which routes an API key may use.
type Scope string

// The scopes.
const (
	Read     Scope = "read"
	Checkout Scope = "checkout"
	Full     Scope = "full"
)

// Key describes an API key that works now.
type Key = paydb.ListAPIKeysRow

var keyName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$`)

// AddKey gives a tenant another API key, under a name that none of its valid keys has.
func AddKey(ctx context.Context, pool *pgxpool.Pool, tenant, name string, scope Scope) (key string, err error) {
	if !keyName.MatchString(name) {
		return "", fmt.Errorf("the name %q is not 1 to 64 letters, digits, dots, hyphens and underscores that start with a letter or a digit", name)
	}
	err = withKeys(ctx, pool, tenant, func(ctx context.Context, q *paydb.Queries, keys []Key) error {
		if slices.ContainsFunc(keys, func(k Key) bool { return k.Name == name }) {
			return fmt.Errorf("%s has a key named %q already; `sekali tenant rotate --key` replaces it", tenant, name)
		}
		key, err = addKey(ctx, q, tenant, name, scope)
		return err
	})
	return key, err
}

func addKey(ctx context.Context, q *paydb.Queries, tenant, name string, scope Scope) (string, error) {
	key := keyPrefix
	if scope != Full {
		key += string(scope) + "_"
	}
	key += strings.ToLower(rand.Text())
	hash := hashOf(key)
	return key, q.AddAPIKey(ctx, paydb.AddAPIKeyParams{Hash: hash[:], TenantID: tenant, Name: name, Scope: string(scope)})
}

// hashOf hashes a key that names its scope in a way of its own. So a release that has no scopes does not know it, and
// cannot give it every right.
func hashOf(key string) keyHash {
	if strings.Count(key, "_") > 1 {
		key = "scoped " + key
	}
	return sha256.Sum256([]byte(key))
}

// ListKeys returns a tenant's keys that work now, oldest first.
func ListKeys(ctx context.Context, pool *pgxpool.Pool, tenant string) (list []Key, err error) {
	err = withKeys(ctx, pool, tenant, func(_ context.Context, _ *paydb.Queries, keys []Key) error {
		list = keys
		return nil
	})
	return list, err
}

// Rotate returns a new API key with the name and the scope of another, which it revokes after grace. It makes the
// first key again even if that has been revoked. It also returns the keys of other names, which stay valid.
func Rotate(ctx context.Context, pool *pgxpool.Pool, tenant, name string, grace time.Duration) (key string, others []Key, err error) {
	err = withKeys(ctx, pool, tenant, func(ctx context.Context, q *paydb.Queries, keys []Key) error {
		scope, err := scopeOf(keys, tenant, name)
		if err != nil && name != FirstKey {
			return err
		}
		if err := q.RevokeAPIKeys(ctx, paydb.RevokeAPIKeysParams{TenantID: tenant, Name: &name, Grace: grace}); err != nil {
			return err
		}
		others = slices.DeleteFunc(keys, func(k Key) bool { return k.Name == name })
		key, err = addKey(ctx, q, tenant, name, cmp.Or(scope, Full))
		return err
	})
	return key, others, err
}

// RevokeKey revokes a tenant's API keys of one name.
func RevokeKey(ctx context.Context, pool *pgxpool.Pool, tenant, name string) error {
	return withKeys(ctx, pool, tenant, func(ctx context.Context, q *paydb.Queries, keys []Key) error {
		if _, err := scopeOf(keys, tenant, name); err != nil {
			return err
		}
		return q.RevokeAPIKeys(ctx, paydb.RevokeAPIKeysParams{TenantID: tenant, Name: &name})
	})
}

// Revoke revokes all of a tenant's API keys. Its data stays.
func Revoke(ctx context.Context, pool *pgxpool.Pool, tenant string) error {
	return withKeys(ctx, pool, tenant, func(ctx context.Context, q *paydb.Queries, _ []Key) error {
		return q.RevokeAPIKeys(ctx, paydb.RevokeAPIKeysParams{TenantID: tenant})
	})
}

func scopeOf(keys []Key, tenant, name string) (Scope, error) {
	if i := slices.IndexFunc(keys, func(k Key) bool { return k.Name == name }); i >= 0 {
		return Scope(keys[i].Scope), nil
	}
	return "", fmt.Errorf("%s has no valid key named %q; `sekali tenant key list` shows them", tenant, name)
}

// withKeys runs fn on a tenant's valid keys, which nobody else changes meanwhile.
func withKeys(ctx context.Context, pool *pgxpool.Pool, tenant string, fn func(context.Context, *paydb.Queries, []Key) error) error {
	return database.Transact(ctx, pool, func(ctx context.Context, q *paydb.Queries) error {
		if _, err := q.LockTenant(ctx, tenant); err != nil {
			return IfMissing(err, tenant)
		}
		keys, err := q.ListAPIKeys(ctx, tenant)
		if err != nil {
			return err
		}
		return fn(ctx, q, keys)
	})
}
