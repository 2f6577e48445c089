package pgtest

import (
	"os"
	"testing"
)

func TestMain(m *testing.M) { os.Exit(Main(m)) }

func TestDatabaseIsReusedOnlyIfEmptyingItUndoesTheTest(t *testing.T) {
	for _, c := range []struct {
		change string
		reused bool
	}{
		{"INSERT INTO payments.tenants (tenant_id, salt) VALUES ('acme', sha256('')); SET work_mem = '77kB'", true},
		{"CREATE TABLE effects ()", false},
		{"GRANT SELECT ON payments.tenants TO PUBLIC", false},
		{"DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET work_mem = 77', current_database()); END $$", false},
		{"UPDATE payments_migrations SET dirty = true", false},
		{"DROP SCHEMA payments CASCADE", false},
	} {
		var used string
		t.Run("change", func(t *testing.T) {
			db := New(t)
			if db.baseline == nil {
				t.Skip("no database is reused on this server")
			}
			db.Exec(c.change)
			used = db.URL
		})
		t.Run("next", func(t *testing.T) {
			db := New(t)
			Equal(t, "reused after "+c.change, db.URL == used, c.reused && used != "")
			Equal(t, "tenants", db.Count("payments.tenants"), 0)
			Equal(t, "the setting is left", Value[string](db, "SHOW work_mem") == "77kB", false)
		})
	}
}
