package tenant_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sekali/sekali/internal/tenant"
	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { os.Exit(Main(m)) }

type countingPool struct {
	*pgxpool.Pool
	queries atomic.Int32
}

func (p *countingPool) Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error) {
	p.queries.Add(1)
	return p.Pool.Query(ctx, sql, args...)
}

func TestFloodOfUnknownKeysCostsFewQueriesAndShutsNoTenantOut(t *testing.T) {
	const senders, each = 200, 5
	w := NewWorld(t)
	pool, valid := &countingPool{Pool: w.PoolAs("run")}, w.Tenant("other")
	tenants := tenant.NewAuthenticator(pool)
	flood := Later(func() []bool {
		return Together(senders, func(i int) (refused bool) {
			for n := range each {
				_, err := tenants.Authenticate(t.Context(), fmt.Sprint("sekali_", i, "_", n))
				refused = errors.Is(err, tenant.ErrUnknownKey)
			}
			return refused
		})
	})
	name, err := tenants.Authenticate(t.Context(), valid)
	Must(t, err)
	Equal(t, "the tenant", name.Tenant, "other")
	for _, refused := range flood() {
		Equal(t, "an unknown key was refused", refused, true)
	}
	if queries := pool.queries.Load(); queries > senders*each/4 {
		t.Errorf("%d keys took %d queries", senders*each, queries)
	}
}
