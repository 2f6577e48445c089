package database

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sekali/sekali/db/money"
	"github.com/sekali/sekali/db/paydb"
)

// checkCurrencies refuses a database whose minor units this program would misread.
func checkCurrencies(ctx context.Context, pool *pgxpool.Pool) error {
	recorded, err := paydb.New(pool).ListCurrencies(ctx)
	if err != nil {
		return fmt.Errorf("read payments.currencies: %w", err)
	}
	unmatched := money.Currencies()
	for _, row := range recorded {
		digits, known := unmatched[money.Currency(row.Code)]
		if !known {
			return fmt.Errorf("payments.currencies has %s, which this release does not know, so it would misread those amounts", row.Code)
		}
		if digits != int(row.Digits) {
			return fmt.Errorf("%s has %d fraction digits in payments.currencies and %d in this release, which would misread its amounts", row.Code, row.Digits, digits)
		}
		delete(unmatched, money.Currency(row.Code))
	}
	if len(unmatched) > 0 {
		return fmt.Errorf("payments.currencies lacks %v, which this release accepts", slices.Sorted(maps.Keys(unmatched)))
	}
	return nil
}
