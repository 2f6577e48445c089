package ledger_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/sekali/sekali/db/ledger"
	"github.com/sekali/sekali/db/migrator"
	"github.com/sekali/sekali/db/paydb"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

func TestLedgerNeedsNoServerAndNoOtherTrack(t *testing.T) {
	t.Parallel()
	ctx, db := t.Context(), Empty(t)
	Must(t, migrator.Payments.Up(ctx, db.URL))
	create := func(name string) string { return fmt.Sprint(ledger.CreateTenant(ctx, db.Admin, name)) }
	Equal(t, "creating a tenant twice", create("acme")+", "+create("acme"), "true <nil>, false <nil>")
	Equal(t, "a bad name is refused", create("a b") != "true <nil>", true)

	books := ledger.New(db.Admin, "acme")
	from, err := books.CreateAccount(ctx, paydb.CreateAccountParams{Currency: "IDR", AllowNegative: true})
	Must(t, err)
	to, err := books.CreateAccount(ctx, paydb.CreateAccountParams{Currency: "IDR"})
	Must(t, err)
	Must(t, books.PlaceHold(ctx, &paydb.Hold{FromAccountID: from.ID, ToAccountID: to.ID, Amount: 5, Currency: "IDR", ExpiresAt: new(time.Now())}))
	db.Exec(`INSERT INTO payments.events (tenant_id, id, type, resource_id, status, amount, currency)
		SELECT 'acme', payments.new_id(now() - days * interval '1 day'), 'order.paid', gen_random_uuid(), 'paid', days, 'IDR' FROM unnest('{29, 31}'::int[]) days`)

	running, stop := context.WithCancel(ctx)
	ended := Later(func() bool { ledger.Background{Pool: db.Admin}.Run(running); return true })
	Eventually(t, "the hold to be released", func() bool { return db.Count("payments.accounts WHERE reserved > 0") == 0 })
	Eventually(t, "the old event to be swept", func() bool { return db.Count("payments.events WHERE amount = 31") == 0 })
	stop()
	ended()
	Equal(t, "events within the retention", db.Count("payments.events WHERE amount = 29"), 1)
}
