package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/sekali/sekali/internal/dev/demo"
	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

func TestCommandsCommitDurablyWhereTheDatabaseWouldNot(t *testing.T) {
	w := NewWorld(t)
	a := w.Start()
	a.Order(1)
	a.Stop()
	w.Exec(`INSERT INTO payments.discrepancies (tenant_id, provider, provider_reference, provider_id, problem, source, amount, currency)
		VALUES ('acme', 'sandbox', 'stranger', 'ch_1', 'unknown_reference', 'payment', 1, 'IDR')`)

	w.SetDefault("synchronous_commit", "off")
	w.Exec(`CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'this commit is not durable'; END $$`)
	for _, table := range []string{"tenants", "api_keys", "accounts", "events", "discrepancies"} {
		w.Exec("CREATE TRIGGER durable BEFORE INSERT OR UPDATE ON payments." + table +
			" WHEN (current_setting('synchronous_commit') = 'off') EXECUTE FUNCTION refuse()")
	}

	for _, c := range [][2]string{
		{"tenant create shop", "sekali_"}, {"tenant rotate shop", "sekali_"}, {"tenant revoke shop", ""},
		{"webhook set acme https://shop.example/hook", "whsec_"}, {"webhook rotate acme", "whsec_"},
		{"webhook resend acme --since=1h", "again: 1"}, {"webhook remove acme", ""},
		{"discrepancy close stranger --reason=refunded", ""},
	} {
		expect(t, w.URL, c[0], c[1], "")
	}

	// The second run finds the demo tenant but not its key, and so adds one.
	pool, dir := w.Open(w.URL, 1), t.TempDir()
	for range 2 {
		_, err := demo.Prepare(t.Context(), pool, dir)
		Must(t, err)
		Must(t, os.Remove(filepath.Join(dir, "api-key")))
	}
	Equal(t, "the demo's keys", w.Count("payments.api_keys WHERE tenant_id = 'demo'"), 2)

	_, err := pool.Exec(t.Context(), "UPDATE payments.tenants SET salt = salt")
	Equal(t, "a plain write is refused", err != nil, true)
}
