package admin

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/sekali/sekali/db/money"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
)

const (
	// maxRead bounds the rows that one page of a search by amount reads.
	maxRead = 200_000
	// A day starts this long before it does in UTC at the earliest, and ends this long after at the latest.
	dayStartsEarlyBy, dayEndsLateBy = 14 * time.Hour, 12 * time.Hour
)

// amountMatches is one page of a search by amount and day.
type amountMatches struct {
	// From and Until are the times that the page covers.
	From, Until displayTime
	Rows        []match
	// Next is the address of the next page, unless this one reaches the end of the day.
	Next string
}

// match is a row in a list of resources, which leads to the resource's timeline.
type match struct {
	At                                               displayTime
	Tenant, Kind, ID, Status, Amount, Customer, Note string
	Reference, Account                               *string
}

// Link returns the address of a search for text in the match's tenant.
func (m match) Link(text string) string { return form{Tenant: m.Tenant, Query: text}.url() }

// searchAmounts finds what a tenant made for an amount on a day, in whichever time zone the day was meant.
func searchAmounts(ctx context.Context, q *paydb.Queries, f form) (*amountMatches, error) {
	day, err := time.Parse(time.DateOnly, f.Day)
	typed := readAmount(f.Amount)
	switch {
	case f.Tenant == "":
		return nil, inputError("Choose a tenant to search by amount.")
	case len(typed.readings) == 0:
		return nil, inputError("The amount must be a number, with or without its currency, such as 125000, Rp125.000 or 19.99 USD.")
	case err != nil:
		return nil, inputError("The day must be a date, such as 2026-03-02.")
	}
	from, until := day.Add(-dayStartsEarlyBy), day.Add(24*time.Hour+dayEndsLateBy)
	params := paydb.SearchAmountsParams{
		TenantID: f.Tenant, Amounts: typed.minorUnits(), After: id.FirstAt(from), Before: id.FirstAt(until), MaxRead: maxRead, MaxRows: maxRows,
	}
	if f.Cursor != "" {
		if params.After, err = uuid.Parse(f.Cursor); err != nil {
			return nil, errBadCursor
		}
		from = id.TimeOf(params.After)
	}
	rows, err := q.SearchAmounts(ctx, params)
	found := &amountMatches{From: displayTime(from), Until: displayTime(until)}
	for i, row := range rows {
		if typed.is(row.Amount, row.Currency) {
			found.Rows = append(found.Rows, match{
				Tenant: f.Tenant, At: displayTime(row.CreatedAt), Kind: row.Kind, ID: id.KindOf(row.Kind).Format(row.ID), Status: row.Status,
				Amount: amount(row.Amount, row.Currency), Reference: row.Reference, Customer: row.Customer, Account: id.Account.FormatOrNil(row.AccountID),
			})
		}
		if row.IsLast || i == maxRows-1 {
			f.Cursor = row.ID.String()
			found.Until, found.Next = displayTime(id.TimeOf(row.ID)), f.url()
		}
	}
	return found, err
}

// typedAmount is all that an amount could mean, as a person wrote it.
type typedAmount struct {
	readings []reading
	// currency is empty unless the text names one.
	currency money.Currency
}

// minorUnits returns the numbers that a row of this amount could have.
func (a typedAmount) minorUnits() (units []int64) {
	for _, r := range a.readings {
		units = append(units, r.minor)
	}
	return units
}

func (a typedAmount) is(minor int64, currency string) bool {
	c := money.Currency(currency)
	return (a.currency == "" || a.currency == c) && slices.Contains(a.readings, reading{minor, c.Digits()})
}

// reading is what a typed amount is in the currencies that have so many fraction digits.
type reading struct {
	minor  int64
	digits int
}

// currencySigns are each shared by several currencies, or may be, so they do not narrow a search.
const currencySigns = "$€£¥"

// withCurrency matches RP.128.000,- and 128,000.00IDR. The parts are what comes before the number, the number, and what comes after.
var withCurrency = regexp.MustCompile(`^(?:([A-Z` + currencySigns + `]{1,3})\.?)?(\d[\d.,]*?)(?:[.,]-)?([A-Z` + currencySigns + `]{0,3})$`)

// notations match 125,000.50 and 125.000,50, with or without the groups. The parts are the whole and the fraction.
var notations = []*regexp.Regexp{
	regexp.MustCompile(`^(\d+|\d{1,3}(?:,\d{3})+)(?:\.(\d+))?$`),
	regexp.MustCompile(`^(\d+|\d{1,3}(?:\.\d{3})+)(?:,(\d+))?$`),
}

// readAmount returns all that text could mean. A search that guessed between 125 and 125000 for 125.000
// would sometimes find nothing for a payer who was charged.
func readAmount(text string) (typed typedAmount) {
	const maxDigits = 4
	written := withCurrency.FindStringSubmatch(strings.ToUpper(strings.Join(strings.Fields(text), "")))
	if written == nil {
		return typed
	}
	for _, mark := range []string{written[1], written[3]} {
		if mark == "RP" {
			mark = "IDR"
		}
		if currency, err := money.ParseCurrency(mark); err == nil {
			typed.currency = currency
		} else if mark != "" && !strings.ContainsAny(mark, currencySigns) {
			return typedAmount{}
		}
	}
	for _, notation := range notations {
		parts := notation.FindStringSubmatch(written[2])
		if parts == nil {
			continue
		}
		whole, fraction := strings.NewReplacer(",", "", ".", "").Replace(parts[1]), strings.TrimRight(parts[2], "0")
		for ; len(fraction) <= maxDigits; fraction += "0" {
			if minor, err := strconv.ParseInt(whole+fraction, 10, 64); err == nil {
				typed.readings = append(typed.readings, reading{minor, len(fraction)})
			}
		}
	}
	return typed
}
