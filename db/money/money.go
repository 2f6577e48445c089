// Package money converts between amounts as people write them, in a currency's
// major unit, and the minor units that are stored.
package money

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/cockroachdb/apd/v3"
)

// MaxAmount is the most minor units that one amount may have.
const MaxAmount int64 = 1e15

// Currency is an ISO 4217 code in upper case.
type Currency string

// ParseCurrency accepts an ISO 4217 code in either case.
func ParseCurrency(text string) (Currency, error) {
	code := strings.ToUpper(strings.TrimSpace(text))
	if _, ok := fractionDigits[Currency(code)]; !ok {
		return "", errors.New("must be an ISO 4217 currency code, such as IDR or USD")
	}
	return Currency(code), nil
}

// Digits returns how many fraction digits c has.
func (c Currency) Digits() int { return fractionDigits[c] }

var decimal = regexp.MustCompile(`^-?\d+(\.\d+)?([eE][+-]?\d{1,4})?$`)

// ParsePrice returns the minor units in a decimal amount of c, which may be zero or
// negative. With an empty c it checks only the form, and returns the sign.
//
// It refuses surplus fraction digits even when they are zeros: 125.000 is how much
// of the world writes 125000, and must never be taken for 125.
func (c Currency) ParsePrice(text string) (int64, error) {
	text = strings.TrimSpace(text)
	if len(text) > 64 || !decimal.MatchString(text) {
		return 0, errors.New("must be a plain decimal, such as 125000 or 19.99, with no symbol and no thousands separator")
	}
	d, _, err := apd.NewFromString(text)
	switch {
	case err != nil:
		return 0, err
	case c == "":
		return int64(d.Sign()), nil
	case -int(d.Exponent) > c.Digits():
		return 0, fmt.Errorf("has %d fraction digits, and %s has %d; a dot is always the decimal point, so write 125000 and not 125.000",
			-d.Exponent, c, c.Digits())
	}
	d.Exponent += int32(c.Digits()) //nolint:gosec // at most 4
	minor, err := d.Int64()
	if err != nil || minor > MaxAmount || minor < -MaxAmount {
		return 0, fmt.Errorf("must be at most %s %s", c.Format(MaxAmount), c)
	}
	return minor, nil
}

// Parse is [Currency.ParsePrice] for an amount that must be more than zero.
func (c Currency) Parse(text string) (int64, error) {
	minor, err := c.ParsePrice(text)
	if err == nil && minor <= 0 {
		return 0, errors.New("must be more than zero")
	}
	return minor, err
}

// Format writes minor units in the major unit, with all of c's fraction digits.
func (c Currency) Format(minor int64) string {
	text, digits := strconv.FormatInt(minor, 10), c.Digits()
	if digits == 0 {
		return text
	}
	unsigned := strings.TrimPrefix(text, "-")
	sign := text[:len(text)-len(unsigned)]
	unsigned = strings.Repeat("0", max(0, digits+1-len(unsigned))) + unsigned
	point := len(unsigned) - digits
	return sign + unsigned[:point] + "." + unsigned[point:]
}
