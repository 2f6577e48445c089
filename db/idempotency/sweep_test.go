package idempotency_test

import (
	"context"
	"flag"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/sekali/sekali/db/idempotency"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

var expiredKeys = flag.Int("expired-keys", 5000, "how many keys the sweepers are tested on")

func TestSweepersDeleteOnlyWhatHasExpiredAndWaitForNobody(t *testing.T) {
	w := newTeam(t)
	const columns = "INSERT INTO idempotency.keys (tenant_id, endpoint, key, fingerprint, fingerprint_version, request_id, created_at, response_status, expires_at)"
	w.Exec(columns+" SELECT 't' || i % 3, 'job', 'old' || i, '', 1, '', now(), 200, now() - (i / 700 + 1) * interval '1 second' FROM generate_series(1, $1) i", *expiredKeys)
	w.Exec(columns + " VALUES ('t0', 'job', 'unfinished', '', 1, '', now() - interval '1 year', NULL, NULL), ('t0', 'other', 'old3', '', 1, '', now(), 200, now() + interval '1 hour')")
	w.Exec("ANALYZE idempotency.keys")
	w.Hold("SELECT FROM idempotency.keys WHERE tenant_id = 't1' AND key = 'old4999' FOR UPDATE") // and its transaction is an old snapshot

	ctx, stop := context.WithCancel(t.Context())
	var sweepers sync.WaitGroup
	defer sweepers.Wait()
	defer stop()
	for range 2 {
		e := w.engine(idempotency.Config{})
		sweepers.Go(func() { e.Sweep(ctx) })
	}
	traffic := w.engine(idempotency.Config{})
	var taken int
	var slowest time.Duration
	for left := *expiredKeys; left > 1; {
		goal := max(1, left-50_000)
		Eventually(t, "the sweep", func() bool {
			for range 20 { // take over keys that the sweepers are after
				taken++
				start := time.Now()
				result, err := traffic.Do(ctx, idempotency.Request{Scope: "t0", Endpoint: "job", Key: fmt.Sprint("old", 3*taken)}, effect("x", 201))
				Must(t, err)
				Equal(t, "replayed", result.Replayed, false)
				slowest = max(slowest, time.Since(start))
			}
			left = w.Count("idempotency.keys WHERE expires_at < now()")
			return left <= goal
		})
	}
	Equal(t, "keys in force", w.Count("idempotency.keys WHERE coalesce(expires_at > now(), true)"), 2+taken)
	t.Logf("the slowest of %d requests took %v", taken, slowest)
}
