package main

import (
	"testing"

	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

func TestCommandsRefuseADatabaseWithOtherCurrencies(t *testing.T) {
	for change, failure := range map[string]string{
		"UPDATE payments.currencies SET digits = 0 WHERE code = 'IDR'": "IDR has 0 fraction digits in payments.currencies and 2 in this release",
		"DELETE FROM payments.currencies WHERE code = 'JPY'":           "lacks .JPY",
		"INSERT INTO payments.currencies VALUES ('XTS', 2)":            "has XTS",
	} {
		t.Run(change, func(t *testing.T) {
			t.Parallel()
			db := New(t)
			expect(t, db.Role("read"), "audit", "in order", "")
			db.Exec(change)
			expect(t, db.Role("read"), "audit", "", failure)
			expect(t, db.URL, "tenant create shop", "", failure)
			expect(t, db.Role("run"), "payment recheck pay_1", "", failure)
			expect(t, db.Role("run"), "serve --addr=no-port", "", failure) // if it were to start, the address would stop it
		})
	}
}
