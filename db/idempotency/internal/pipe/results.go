package pipe

import (
	"cmp"

	"github.com/jackc/pgx/v5"
)

// rows frees its connection when it is closed.
type rows struct {
	pgx.Rows
	batch pgx.BatchResults  // is set if the query was sent with other statements
	done  func(error) error // is called once, with the query's error
	err   error
}

// queryAfter returns the rows of the next query of a batch.
func queryAfter(batch pgx.BatchResults, done func(error) error) (pgx.Rows, error) {
	found, err := batch.Query()
	r := &rows{Rows: found, batch: batch, done: done}
	if err != nil {
		r.Close()
	}
	return r, r.err
}

func (r *rows) Next() bool {
	if r.Rows.Next() {
		return true
	}
	r.Close()
	return false
}

func (r *rows) Close() {
	if r.done == nil {
		return
	}
	r.Rows.Close()
	if r.err = r.Rows.Err(); r.batch != nil {
		r.err = cmp.Or(r.err, r.batch.Close())
	}
	r.err, r.done = r.done(r.err), nil
}

func (r *rows) Err() error { return cmp.Or(r.err, r.Rows.Err()) }

type row struct{ rows pgx.Rows }

func (r row) Scan(dest ...any) error {
	_, err := pgx.CollectOneRow(r.rows, func(row pgx.CollectableRow) (bool, error) { return true, row.Scan(dest...) })
	return err
}

// batchResults gives the connection back to its transaction when it is closed.
type batchResults struct {
	pgx.BatchResults
	close func() error
}

func (b batchResults) Close() error { return b.close() }
