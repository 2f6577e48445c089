package pgtest

import (
	"bytes"
	"context"
	"strings"

	"github.com/jackc/pgx/v5"
)

// Backup copies the rows of both tracks from one snapshot, as pg_dump would. restore
// puts the database back as it was then. Stop every instance before calling it.
func (db *DB) Backup() (restore func()) {
	db.t.Helper()
	ctx := context.Background()
	// In the order of their creation, a table comes after those that it refers to.
	tables := Value[[]string](db, `SELECT array_agg(oid::regclass::text ORDER BY oid) FROM pg_class
		WHERE relkind = 'r' AND relnamespace IN ('idempotency'::regnamespace, 'payments'::regnamespace) AND relname <> 'currencies'`)
	emptyTables := "TRUNCATE " + strings.Join(tables, ", ")
	if db.baseline != nil {
		emptyTables = db.baseline.deleteRows // TRUNCATE changes the catalog, so the database would not be reused
	}
	rows := make([]bytes.Buffer, len(tables))
	Must(db.t, pgx.BeginTxFunc(ctx, db.Admin, pgx.TxOptions{IsoLevel: pgx.RepeatableRead}, func(tx pgx.Tx) (err error) {
		for i := 0; i < len(tables) && err == nil; i++ {
			_, err = tx.Conn().PgConn().CopyTo(ctx, &rows[i], "COPY "+tables[i]+" TO STDOUT")
		}
		return err
	}))
	return func() {
		db.t.Helper()
		Must(db.t, pgx.BeginFunc(ctx, db.Admin, func(tx pgx.Tx) error {
			_, err := tx.Exec(ctx, emptyTables)
			for i := 0; i < len(tables) && err == nil; i++ {
				_, err = tx.Conn().PgConn().CopyFrom(ctx, bytes.NewReader(rows[i].Bytes()), "COPY "+tables[i]+" FROM STDIN")
			}
			return err
		}))
	}
}
