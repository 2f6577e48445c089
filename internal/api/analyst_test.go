package api_test

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/sekali/sekali/internal/database"
	"github.com/sekali/sekali/internal/dev/sandbox"
	"github.com/sekali/sekali/internal/id"
	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

// It runs the commands at the top of the recipe, as an owner who is no superuser.
func TestAnalystSeesOneTenantAsTheAPIShowsIt(t *testing.T) {
	t.Parallel()
	db := NewManaged(t)
	db.Shell(`psql "$OWNER_URL" -v ON_ERROR_STOP=1 -f schema/roles/roles.sql`)
	Must(t, database.Migrate(t.Context(), db.Owner()))
	w := WorldOn(t, db.DB)
	provider := w.StartSandbox(sandbox.Config{})
	a := w.Start(provider.Use, provider.UseForPayouts)
	other := a.As(w.Tenant("other"))

	recipe, err := os.ReadFile("../../schema/analyst.sql")
	Must(t, err)
	commands := strings.ReplaceAll(strings.Join(regexp.MustCompile(`(?m)^--     psql .*`).FindAllString(string(recipe), -1), "\n"), "--     ", "")
	w.Exec(`INSERT INTO payments.payments (tenant_id, id, account_id, amount, currency, payment_method, status, key_hash, key_sequence, provider, provider_reference)
		SELECT 'other', payments.new_id(), $1, 1, 'IDR', '', 'failed', '', n, 'sandbox', n FROM generate_series(1, 20000) n`, id.Account.Parse(other.Account()))
	db.Shell(commands)
	db.Shell(strings.Replace(commands, "CREATE ROLE ana LOGIN", `ALTER ROLE ana PASSWORD '\''analyst'\''`, 1))
	Must(t, database.Migrate(t.Context(), db.Owner()))

	var shop string
	for _, c := range []Client{other, a.Client} {
		bank := c.Bank()
		shop = c.Account()
		c.Transfer(NewKey(), bank, shop, 9_999_999_999_999).Is(201)
		c.PlaceHold(NewKey(), bank, shop, 3).Is(201)
		c.Refund(NewKey(), c.Pay(NewKey(), shop, 20, sandbox.MethodOK, `"order_id":"`+c.Order(20)+`"`).Is(201).ID(), 1).Is(201)
		c.PayOut(NewKey(), shop, 2, sandbox.MethodOK).Is(201)
	}
	a.Get("/readyz").Is(200)
	var plan string
	Must(t, db.PoolAs("run").QueryRow(t.Context(), `EXPLAIN (FORMAT YAML)
		SELECT * FROM payments.payments WHERE tenant_id = 'other' AND status = 'needs_review' ORDER BY id DESC LIMIT 51`).Scan(&plan))
	Equal(t, "the service still finds a rare status through its index", strings.Contains(plan, "payments_by_status"), true)

	address, err := url.Parse(db.URL)
	Must(t, err)
	address.User = url.UserPassword("ana", "analyst")
	analyst := db.Open(address.String(), 1)
	for _, c := range []struct{ list, view, amount string }{
		{"accounts", "accounts WHERE name NOT LIKE '%clearing'", "balance"},
		{"accounts/" + shop + "/entries", "entries WHERE account_id = '" + shop + "'", "amount"},
		{"transfers", "transfers", "amount"}, {"holds", "holds", "amount"}, {"orders", "orders", "total"},
		{"payments", "payments", "amount"}, {"refunds", "refunds", "amount"}, {"payouts", "payouts", "amount"}, {"adjustments", "adjustments", "amount"},
	} {
		rows, _ := analyst.Query(t.Context(), fmt.Sprintf("SELECT id || ' ' || %s FROM analytics.%s", c.amount, c.view))
		got, err := pgx.CollectRows(rows, pgx.RowTo[string])
		Must(t, err)
		page := a.Get("/v1/" + c.list).Is(200)
		want := page.Column("data", "id")
		for i, amount := range page.Column("data", c.amount) {
			want[i] += " " + amount
		}
		slices.Sort(got)
		slices.Sort(want)
		Equal(t, c.list, fmt.Sprint(got), fmt.Sprint(want))
	}

	// An analyst who has been let into the tables' own schema still sees one tenant, and no secret.
	db.Exec("GRANT USAGE ON SCHEMA payments TO ana")
	var tenants string
	Must(t, analyst.QueryRow(t.Context(), "SELECT string_agg(DISTINCT tenant_id, ' ') FROM payments.entries").Scan(&tenants))
	Equal(t, "tenants", tenants, "acme")
	for _, sql := range []string{
		"SELECT payment_method FROM payments.payments", "SELECT account_number FROM payments.payouts", "SELECT FROM payments.events",
		"UPDATE payments.accounts SET name = ''", "SELECT payments.post_transfers('acme', '[]')", "CALL analytics.admit('ana', 'other')",
	} {
		_, err := analyst.Exec(t.Context(), sql)
		refusal, _ := errors.AsType[*pgconn.PgError](err)
		Equal(t, sql, refusal != nil && refusal.Code == pgerrcode.InsufficientPrivilege, true)
	}
}
