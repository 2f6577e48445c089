package database

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/sekali/sekali/db/paydb"
)

// maxPageRead is the most bytes of rows that are kept for one page, unless it has a single resource.
const maxPageRead = 2 << 20

var errPageTooLarge = errors.New("the page is too large")

// ReadPage calls read for up to limit resources. If their rows turn out to be too large, it stops keeping them, and
// calls read again with a lower limit. So a page takes little memory whatever its rows hold.
func ReadPage(db paydb.DBTX, limit int32, read func(q *paydb.Queries, limit int32) error) error {
	for limit > 1 {
		counted := &countingDB{DBTX: db}
		if err := read(paydb.New(counted), limit); !errors.Is(err, errPageTooLarge) {
			return err
		}
		limit = int32(int64(limit) * (maxPageRead / 2) / counted.bytes) //nolint:gosec // it is under half of limit
	}
	return read(paydb.New(db), 1)
}

// countingDB counts the bytes of the rows that its queries return.
type countingDB struct {
	paydb.DBTX
	bytes int64
}

func (db *countingDB) Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error) {
	rows, err := db.DBTX.Query(ctx, sql, args...)
	return countingRows{rows, db}, err
}

type countingRows struct {
	pgx.Rows
	db *countingDB
}

// Next passes over every row once the page is too large, and still counts them, to tell by how much it was.
func (r countingRows) Next() bool {
	for r.Rows.Next() {
		for _, value := range r.RawValues() {
			r.db.bytes += int64(len(value))
		}
		if r.db.bytes <= maxPageRead {
			return true
		}
	}
	return false
}

func (r countingRows) Err() error {
	if err := r.Rows.Err(); err != nil || r.db.bytes <= maxPageRead {
		return err
	}
	return errPageTooLarge
}
