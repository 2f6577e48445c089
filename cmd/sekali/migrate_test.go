package main

import (
	"testing"

	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

func TestDatabaseThatIsNotUTF8IsRefusedWithTheCause(t *testing.T) {
	t.Parallel()
	for _, encoding := range []string{"LATIN1", "SQL_ASCII"} {
		db := Encoded(t, encoding)
		for _, command := range []string{"migrate up", "serve"} {
			expect(t, db.URL, command, "", "has the encoding "+encoding+".*ENCODING 'UTF8'")
		}
		Equal(t, "schemas", db.Count("pg_namespace WHERE nspname IN ('idempotency', 'payments')"), 0)
	}
}

func TestTextIsStoredAsSentWhateverTheDefaultClientEncoding(t *testing.T) {
	w := NewWorld(t)
	w.SetDefault("client_encoding", "LATIN1")
	w.Start().Post("/v1/accounts", "K", `{"name":"é 財布","currency":"IDR"}`).Is(201)
	Equal(t, "stored bytes", string(Value[[]byte](w.DB, "SELECT convert_to(name, 'UTF8') FROM payments.accounts WHERE name LIKE '% %'")), "é 財布")
}

func TestReleaseRestartsWhileTheNextOneMigrates(t *testing.T) {
	w := NewWorld(t)
	w.Exec("UPDATE payments_migrations SET version = 999, dirty = true; CREATE TABLE payments.added (); ALTER TABLE payments.accounts ADD added text")
	expect(t, w.URL, "migrate up", "payments: version 999 of .*\n.*newer release's migration", "")
	a := w.Start()
	a.Get("/readyz").Is(200)
	a.HasBalance(a.Funded(100), 100)

	w.Exec("CREATE OR REPLACE VIEW payments.compatibility AS SELECT 999::bigint AS oldest_version")
	expect(t, w.URL, "serve", "", "needs a program built for 999 or later.*Run the newer release")
}
