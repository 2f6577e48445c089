package tenant

import (
	"context"
	"crypto/sha256"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sekali/sekali/db/paydb"
)

const (
	// cacheFor is how long a key is accepted without another query, so that a revocation takes effect within 5 seconds.
	cacheFor      = 3 * time.Second
	lookupTimeout = 5 * time.Second
)

// ErrUnknownKey means that an API key was never issued, or is revoked.
var ErrUnknownKey = errors.New("unknown API key")

// Authenticator finds the tenant of an API key.
type Authenticator struct {
	queries *paydb.Queries

	mu      sync.Mutex
	lookups map[[sha256.Size]byte]*lookup // the running lookups, and the latest for each valid key
}

// lookup is one query, shared by the requests that arrive until it is stale.
type lookup struct {
	started time.Time
	result  func() (string, error)
}

// NewAuthenticator returns an authenticator that reads keys from db.
func NewAuthenticator(db paydb.DBTX) *Authenticator {
	return &Authenticator{queries: paydb.New(db), lookups: map[[sha256.Size]byte]*lookup{}}
}

// Tenant returns the name of key's tenant.
func (a *Authenticator) Tenant(ctx context.Context, key string) (string, error) {
	if !strings.HasPrefix(key, keyPrefix) {
		return "", ErrUnknownKey
	}
	hash := sha256.Sum256([]byte(key))
	a.mu.Lock()
	l := a.lookups[hash]
	if l == nil || time.Since(l.started) > cacheFor {
		l = &lookup{started: time.Now(), result: sync.OnceValues(func() (string, error) { return a.query(ctx, hash) })}
		a.lookups[hash] = l
	}
	a.mu.Unlock()
	return l.result()
}

func (a *Authenticator) query(ctx context.Context, hash [sha256.Size]byte) (string, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lookupTimeout)
	defer cancel()
	name, err := a.queries.FindAPIKey(ctx, hash[:])
	if err != nil {
		a.mu.Lock()
		delete(a.lookups, hash)
		a.mu.Unlock()
	}
	if errors.Is(err, pgx.ErrNoRows) {
		return "", ErrUnknownKey
	}
	return name, err
}
