package schema_test

import (
	"io/fs"
	"testing"

	. "github.com/sekali/sekali/internal/testkit/pgtest"
	"github.com/sekali/sekali/schema"
)

// Instances that were started before the upgrade leave the time to the column's default.
func TestTheDefaultTimeOfAnEntryIsItsStatements(t *testing.T) {
	db := books(t)
	tx, err := db.Admin.Begin(t.Context())
	Must(t, err)
	defer func() { Must(t, tx.Rollback(t.Context())) }()
	var later bool
	Must(t, tx.QueryRow(t.Context(), expand(entry+"('a', #1, 2, 5, 105, 'transfer', #1) RETURNING created_at > now()")).Scan(&later))
	Equal(t, "it is after the transaction's start", later, true)
}

func TestTheRepairRaisesOnlyBackwardTimesWhileTrafficGoesOn(t *testing.T) {
	db := books(t)
	files, err := fs.Glob(schema.Tracks, "payments/*_repair_entry_times.up.sql")
	Must(t, err)
	repair, err := fs.ReadFile(schema.Tracks, files[0])
	Must(t, err)
	db.Exec(expand(`DELETE FROM payments.entries;
		INSERT INTO payments.entries (tenant_id, account_id, number, amount, balance, source, source_id, created_at)
		SELECT 'a', account::uuid, number, 1, number, 'transfer', #1, to_timestamp(second) FROM (VALUES
			(#1, 1, 10), (#1, 2, 30), (#1, 3, 20), (#1, 4, 25), (#1, 5, 30), (#1, 6, 40), (#2, 1, 5), (#2, 2, 6)
		) AS e (account, number, second)`))
	inserted := Value[string](db, "SELECT min(xmin::text) FROM payments.entries")

	release := db.Hold("SELECT FROM payments.entries WHERE tenant_id = 'a' AND number = 4 FOR UPDATE")
	conn, err := db.Open(db.URL, 1).Acquire(t.Context())
	Must(t, err)
	defer conn.Release()
	_, err = conn.Exec(t.Context(), "SELECT set_config(name, '500ms', false) FROM pg_settings WHERE name IN ('statement_timeout', 'transaction_timeout')")
	Must(t, err)
	repaired := Later(func() error { _, err := conn.Exec(t.Context(), string(repair)); return err })
	Eventually(t, "the repair to outlast its timeouts", func() bool {
		return db.Count("pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock' AND query_start < now() - interval '1s'") > 0
	})
	db.Exec(expand(entry + "('a', #1, 7, 1, 7, 'transfer', #1); UPDATE payments.accounts SET balance = 7 WHERE id = #1"))
	release()
	Must(t, repaired())

	const old = "payments.entries WHERE number < 7"
	Equal(t, "times", Value[string](db, "SELECT string_agg(extract(epoch FROM created_at)::int::text, ' ' ORDER BY account_id, number) FROM "+old), "10 30 30 30 30 40 5 6")
	Equal(t, "rows rewritten", db.Count(old+" AND xmin::text <> $1", inserted), 2)
}
