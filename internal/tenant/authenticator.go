package tenant

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sekali/sekali/db/paydb"
)

const (
	// cacheFor is how long a key is accepted without another query, so that a revocation takes effect within 5 seconds.
	cacheFor = 3 * time.Second
	// keepFor is how long after its last use a key is checked along with the others.
	keepFor       = 30 * time.Second
	lookupTimeout = 5 * time.Second
	// unknownPause follows a query that found an unknown key. So a flood of those costs few queries, and is answered slowly.
	unknownPause = 100 * time.Millisecond
)

// ErrUnknownKey means that an API key was never issued, or is revoked.
var ErrUnknownKey = errors.New("unknown API key")

// Caller is who has an API key.
type Caller struct {
	Tenant string
	Scope  Scope
}

// Authenticator finds the tenant of an API key.
type Authenticator struct {
	queries *paydb.Queries

	mu   sync.Mutex
	keys map[keyHash]*knownKey // those that were valid when last used, and those that are being looked up
	// next is the lookup that new keys join, and it starts no sooner than notBefore.
	next      *lookup
	notBefore time.Time
}

type keyHash = [sha256.Size]byte

type knownKey struct {
	usedAt time.Time
	*lookup
}

// lookup is one query, shared by the requests that arrive until it is stale.
type lookup struct {
	started time.Time
	hashes  []keyHash
	tenants func() (map[keyHash]Caller, error)
}

// NewAuthenticator returns an authenticator that reads keys from db.
func NewAuthenticator(db paydb.DBTX) *Authenticator {
	return &Authenticator{queries: paydb.New(db), keys: map[keyHash]*knownKey{}}
}

// Authenticate returns key's tenant and scope.
func (a *Authenticator) Authenticate(ctx context.Context, key string) (Caller, error) {
	if !strings.HasPrefix(key, keyPrefix) {
		return Caller{}, ErrUnknownKey
	}
	hash := hashOf(key)
	l := a.lookupFor(ctx, hash)
	tenants, err := l.tenants()
	if caller, valid := tenants[hash]; valid {
		return caller, nil
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	delete(a.keys, hash)
	if err == nil {
		a.notBefore = time.Now().Add(unknownPause)
	}
	if err != nil { // or the other keys would each get this error once, though the database may be back
		maps.DeleteFunc(a.keys, func(_ keyHash, k *knownKey) bool { return k.lookup == l })
	}
	return Caller{}, cmp.Or(err, ErrUnknownKey)
}

// lookupFor returns a fresh lookup of a key. A stale one is repeated for all the keys in use, so that
// many tenants cost one query and not one each.
func (a *Authenticator) lookupFor(ctx context.Context, hash keyHash) *lookup {
	a.mu.Lock()
	defer a.mu.Unlock()
	now, key := time.Now(), a.keys[hash]
	if key == nil {
		if a.next == nil {
			a.next = a.newLookup(ctx, a.notBefore)
		}
		key, a.next.hashes = &knownKey{lookup: a.next}, append(a.next.hashes, hash)
		a.keys[hash] = key
	}
	if key.usedAt = now; now.Sub(key.started) > cacheFor {
		maps.DeleteFunc(a.keys, func(_ keyHash, k *knownKey) bool { return now.Sub(k.usedAt) > keepFor })
		fresh := a.newLookup(ctx, now)
		fresh.hashes = slices.Collect(maps.Keys(a.keys))
		for _, k := range a.keys {
			k.lookup = fresh
		}
	}
	return key.lookup
}

// newLookup returns a lookup whose query runs when it is first needed, but not before a time.
func (a *Authenticator) newLookup(ctx context.Context, notBefore time.Time) *lookup {
	l := &lookup{started: time.Now()}
	l.tenants = sync.OnceValues(func() (map[keyHash]Caller, error) {
		time.Sleep(time.Until(notBefore))
		a.mu.Lock()
		if a.next == l {
			a.next = nil
		}
		a.mu.Unlock()
		return a.find(context.WithoutCancel(ctx), l.hashes)
	})
	return l
}

func (a *Authenticator) find(ctx context.Context, hashes []keyHash) (map[keyHash]Caller, error) {
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	wanted := make([][]byte, len(hashes))
	for i := range hashes {
		wanted[i] = hashes[i][:]
	}
	rows, err := a.queries.FindAPIKeys(ctx, wanted)
	tenants := make(map[keyHash]Caller, len(rows))
	for _, row := range rows {
		tenants[keyHash(row.Hash)] = Caller{row.TenantID, Scope(row.Scope)}
	}
	return tenants, err
}
