package idemsql_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"testing"

	"github.com/sekali/sekali/db/idempotency"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

func TestMessageIsHandledOnceWhicheverWayItComes(t *testing.T) {
	for _, driver := range []string{"pgx", "postgres"} {
		t.Run(driver, func(t *testing.T) {
			a := newApp(t, flavours["idemhttp"], options{})
			engine, message := sqlEngine(driver)(a, a.Role("run")), idempotency.Request{Scope: "shop", Endpoint: "ship", Key: "m-1"}
			once := func(result error) string {
				return fmt.Sprint(engine.Once(t.Context(), message, func(ctx context.Context, tx *sql.Tx) error {
					return errors.Join(sqlExec(ctx, tx, "INSERT INTO effects VALUES (1)"), result)
				}))
			}
			Equal(t, "three deliveries", once(errors.New("no stock"))+", "+once(nil)+", "+once(nil), "false no stock, true <nil>, false <nil>")
			Equal(t, "in SQL", Value[bool](a.DB, "SELECT idempotency.once('shop', 'ship', 'm-1')"), false)
			Equal(t, "effects", a.Count("effects"), 1)

			a.ExpireKeys()
			ctx, stop := context.WithCancel(t.Context())
			swept := Later(func() bool { engine.Sweep(ctx); return true })
			Eventually(t, "the sweep", func() bool { return a.Count("idempotency.keys") == 0 })
			stop()
			swept()
		})
	}
}

func TestHandlerThatCommitsItsTransactionLeavesNothing(t *testing.T) {
	a := newApp(t, flavours["idemhttp"], options{})
	_, err := sqlEngine("pgx")(a, a.Role("run")).Once(t.Context(), idempotency.Request{Scope: "shop", Endpoint: "ship", Key: "m-1"}, func(ctx context.Context, tx *sql.Tx) error {
		err := sqlExec(ctx, tx, "INSERT INTO effects VALUES (1)")
		_ = tx.Commit() // the handler ignores the error
		return err
	})
	Equal(t, "it failed", errors.Is(err, sql.ErrTxDone), true)
	Equal(t, "rows", a.Count("effects")+a.Count("idempotency.keys"), 0)
}
