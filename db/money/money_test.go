package money_test

import (
	"maps"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/sekali/sekali/db/money"
	"github.com/sekali/sekali/internal/testkit/seeded"
)

func TestParse(t *testing.T) {
	for _, c := range []struct {
		currency money.Currency
		text     string
		want     int64 // 0 for an error
	}{
		{"IDR", "125000", 12_500_000}, {"IDR", "250000.00", 25_000_000}, {"USD", " 19.99 ", 1999}, {"USD", "0.01", 1},
		{"USD", "2.5e3", 250_000}, {"JPY", "500", 500}, {"KWD", "125.000", 125_000}, {"JPY", "1000000000000000", 1e15},
		{"IDR", "125.000", 0}, {"IDR", "125,000", 0}, {"IDR", "Rp125.000", 0}, {"IDR", "1.250.000", 0}, {"IDR", "125 000", 0},
		{"JPY", "500.0", 0}, {"JPY", "1000000000000001", 0}, {"USD", "1e-3", 0}, {"USD", "1e9999", 0}, {"USD", "18446744073709551617", 0},
		{"USD", "0", 0}, {"USD", "-1", 0}, {"USD", "", 0}, {"USD", "NaN", 0}, {"USD", "0x10", 0}, {"USD", "١٢", 0},
	} {
		if got, err := c.currency.Parse(c.text); got != c.want || (err != nil) != (c.want == 0) {
			t.Errorf("%s %q: got %d, %v; want %d", c.currency, c.text, got, err, c.want)
		}
	}
}

func TestFormat(t *testing.T) {
	for minor, want := range map[int64]string{0: "0.00", 5: "0.05", -5: "-0.05", 100: "1.00", math.MinInt64: "-92233720368547758.08"} {
		if got := money.Currency("USD").Format(minor); got != want {
			t.Errorf("%d: got %s, want %s", minor, got, want)
		}
	}
}

func TestEveryAmountSurvivesFormattingAndRefusesASurplusDigit(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		c, err := money.ParseCurrency(strings.ToLower(string(rapid.SampledFrom(slices.Sorted(maps.Keys(money.Currencies()))).Draw(t, "currency"))))
		if err != nil {
			t.Fatal(err)
		}
		minor := rapid.Int64Range(1, money.MaxAmount).Draw(t, "minor")
		text := c.Format(minor)
		for _, spelling := range []string{text, strconv.FormatInt(minor, 10) + "e-" + strconv.Itoa(c.Digits())} {
			if got, err := c.Parse(spelling); got != minor {
				t.Fatalf("%s %s: got %d, %v", spelling, c, got, err)
			}
		}
		if c.Digits() == 0 {
			text += "."
		}
		if got, err := c.Parse(text + "0"); err == nil {
			t.Fatalf("%s0 %s was taken for %d", text, c, got)
		}
	})
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"125000", "19.99", "125.000", "1e3", "1.5E-1", "-0", "007.5"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		minor, err := money.Currency("USD").Parse(text)
		if err != nil {
			return
		}
		exact, ok := new(big.Rat).SetString(strings.TrimSpace(text))
		if !ok || exact.Cmp(big.NewRat(minor, 100)) != 0 || minor < 1 || minor > money.MaxAmount {
			t.Errorf("%q was taken for %d cents", text, minor)
		}
	})
}
