package api

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/wire"
)

// A filter is a query parameter that narrows a list.
type filter struct {
	name  string
	check func(value string) error
}

// The filters that several lists take.
var (
	byReference   = filter{"reference", func(value string) error { return checkText(value, maxText) }}
	byAccount     = byID("account_id", id.Account)
	byOrder       = byID("order_id", id.Order)
	byPayment     = byID("payment_id", id.Payment)
	byTransaction = byID("transaction_id", id.Transaction)
	byOutcome     = oneOf("status", paydb.StatusProcessing, paydb.StatusPending, paydb.StatusSucceeded, paydb.StatusFailed, paydb.StatusNeedsReview)
)

// narrowFilters match so few rows that it is best to read them all and sort them.
var narrowFilters = []string{byReference.name, byOrder.name, byPayment.name}

// byID takes an id of one kind. An unknown id matches nothing.
func byID(name string, kind id.Kind) filter {
	return filter{name, func(value string) error {
		if !strings.HasPrefix(value, string(kind)) {
			return fmt.Errorf("must be an id that starts with %s", kind)
		}
		return nil
	}}
}

func oneOf[Value ~string](name string, values ...Value) filter {
	texts := wire.ShowAll(values, func(value Value) string { return string(value) })
	return filter{name, func(value string) error {
		if !slices.Contains(texts, value) {
			return errors.New("must be one of " + strings.Join(texts, ", "))
		}
		return nil
	}}
}

// text returns a filter's value, or nil if it was not given.
func (p page) text(name string) *string {
	if !p.query.Has(name) {
		return nil
	}
	return new(p.query.Get(name))
}

// id is text for a filter that takes an id.
func (p page) id(name string) *uuid.UUID {
	if !p.query.Has(name) {
		return nil
	}
	_, u := id.Identify(p.query.Get(name))
	return &u
}

// timeRange is what a pair of filters asks for. An end that was not given is beyond every stored time.
type timeRange struct {
	given        bool
	from, before time.Time
}

func (p page) readRange(f fields, from, before string) timeRange {
	r := timeRange{from: time.Date(-1, 1, 1, 0, 0, 0, 0, time.UTC), before: time.Date(10001, 1, 1, 0, 0, 0, 0, time.UTC)}
	// Stored times are whole microseconds, so rounding up changes the result of neither comparison.
	roundUp := func(at time.Time) time.Time { return at.Add(time.Microsecond - 1).Truncate(time.Microsecond) }
	if text := p.text(from); text != nil {
		r.given, r.from = true, roundUp(queryTime(f, from, *text))
	}
	if text := p.text(before); text != nil {
		r.given, r.before = true, roundUp(queryTime(f, before, *text))
	}
	if len(*f.errs) == 0 && r.before.Before(r.from) {
		f.reject(before, "must not be earlier than "+from)
	}
	return r
}

// spacedOffset is what becomes of an offset such as +07:00 in a URL that does not escape the plus sign.
var spacedOffset = regexp.MustCompile(` (\d\d:\d\d)$`)

func queryTime(f fields, name, text string) time.Time {
	at, err := parseTime(spacedOffset.ReplaceAllString(text, "+$1"))
	f.check(name, err)
	return at
}
