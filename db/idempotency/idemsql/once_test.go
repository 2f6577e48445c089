package idemsql_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/sekali/sekali/db/idempotency"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
	"github.com/sekali/sekali/internal/tools/faultproxy"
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

func TestCommitThatPostgreSQLRefusesIsNoUnknownOutcome(t *testing.T) {
	for _, driver := range []string{"pgx", "postgres"} {
		t.Run(driver, func(t *testing.T) {
			t.Parallel()
			a := &app{t: t, DB: Fresh(t)}
			if a.OnCitus() {
				t.Skip("Citus has no triggers.")
			}
			a.Exec(`CREATE TABLE checked (n integer); GRANT ALL ON checked TO PUBLIC;
				CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'no'; END $$;
				CREATE CONSTRAINT TRIGGER refuse AFTER INSERT ON checked INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION refuse()`)
			err := sqlEngine(driver)(a, a.Role("run")).Transact(t.Context(), "shop", func(ctx context.Context, tx *sql.Tx) error {
				return sqlExec(ctx, tx, "INSERT INTO checked VALUES (1)")
			})
			Equal(t, "it failed, and for certain", err != nil && !errors.Is(err, idempotency.ErrOutcomeUnknown), true)
		})
	}
}

func TestRequestOnASilentConnectionEndsAndFreesItsKey(t *testing.T) {
	for _, driver := range []string{"pgx", "postgres"} {
		t.Run(driver, func(t *testing.T) {
			a := newApp(t, flavours["idemhttp"], options{engine: idempotency.Config{Timeout: time.Second}})
			proxy, url, err := faultproxy.Before(a.Role("run"))
			Must(t, err)
			engine := sqlEngine(driver)(a, url)
			t.Cleanup(proxy.Close)
			once := func(key string) error {
				_, err := engine.Once(t.Context(), idempotency.Request{Scope: "shop", Endpoint: "ship", Key: key}, func(context.Context, *sql.Tx) error { return nil })
				return err
			}
			Must(t, once("m-1"))
			proxy.Delay(3 * time.Second)
			Equal(t, "the request is given up", errors.Is(once("m-2"), idempotency.ErrUnavailable), true)
			proxy.Delay(0)
			Must(t, once("m-2"))
		})
	}
}
