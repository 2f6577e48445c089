package provider

import (
	"context"
	"errors"
	"time"
)

// Lister is a provider that can list its books. Reconciliation then reads that list, and
// so also finds what only the provider has. Without one it looks up each recent request.
type Lister interface {
	// List returns a page of the requests of Sekali's that were made or have changed since
	// a time, in any order and perhaps more than once. With the zero time it returns them all.
	// page is empty for the first page, and next is empty after the last. With [ErrSkipped], it returns the rest of the page.
	List(ctx context.Context, since time.Time, page string) (facts []Fact, next string, err error)
	// Listing says how to read the list.
	Listing() Listing
}

// ErrSkipped means that a page lacks a record, which could not be read or applied.
var ErrSkipped = errors.New("a record was skipped")

// Listing describes a provider's list.
type Listing struct {
	// Every is how often to read it.
	Every time.Duration
	// Delay is the longest that a change may take to show in it, with the error of the clocks.
	Delay time.Duration
	// ServesLookUps reports that Find needs a charge's ID, which only the list can give.
	ServesLookUps bool
}

// ListAll returns every page of a list. timeout bounds the reading of each.
func ListAll(ctx context.Context, lister Lister, since time.Time, timeout time.Duration) (all []Fact, err error) {
	for page := ""; ; {
		reading, cancel := context.WithTimeout(ctx, timeout)
		facts, next, err := lister.List(reading, since, page)
		cancel()
		if all, page = append(all, facts...), next; err != nil || page == "" {
			return all, err
		}
	}
}
