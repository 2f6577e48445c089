package admin

import (
	"context"
	"strconv"

	"github.com/google/uuid"

	"github.com/sekali/sekali/internal/id"
)

const (
	// pageSize is the most resources that one page shows for a tenant.
	pageSize = 25
	// maxPage bounds the work of a page, which has to find all that comes before it.
	maxPage = 1000
)

// related has the resources that a search has led to, in the order in which they were found. Every page of the
// search finds them in the same order, and shows its own part.
type related struct {
	list  []relative
	found map[relative]bool
	// visited counts those that have been shown or passed over.
	visited int
}

type relative struct {
	kind id.Kind
	id   uuid.UUID
}

// add puts resources in line to be shown.
func (r *related) add(kind id.Kind, ids ...uuid.UUID) {
	for _, resourceID := range ids {
		if next := (relative{kind, resourceID}); !r.found[next] {
			r.found[next], r.list = true, append(r.list, next)
		}
	}
}

// parsePage returns the number of a page, counting from 1.
func parsePage(text string) (int, error) {
	if text == "" {
		return 1, nil
	}
	number, err := strconv.Atoi(text)
	if err != nil || number < 1 || number > maxPage {
		return 0, errBadCursor
	}
	return number, nil
}

// listLimit is how many rows of a list are enough to fill this page, and to know whether another follows.
func (s *searcher) listLimit() int32 {
	return int32(s.pageNumber*pageSize + 1) //nolint:gosec // the number is at most maxPage
}

// gather shows the resources that are in line for this page. Each may put others in line.
func (t *timeline) gather(ctx context.Context) (err error) {
	end := t.pageNumber * pageSize
	for ; t.visited < min(len(t.list), end) && err == nil; t.visited++ {
		switch next := t.list[t.visited]; {
		case t.visited >= end-pageSize:
			err = t.show(ctx, next)
		case len(t.list) <= end: // it is on an earlier page, but may lead to what is on this one
			hidden := timeline{searcher: t.searcher, related: t.related, Tenant: t.Tenant, seen: map[string]bool{}}
			err = hidden.show(ctx, next)
		}
	}
	return err
}

// IsPaged reports whether some of the related resources are on other pages.
func (t *timeline) IsPaged() bool { return t.pageNumber > 1 || len(t.list) > pageSize }

// PreviousPage returns the address of the page before this one, if there is one.
func (t *timeline) PreviousPage() string {
	if t.pageNumber == 1 {
		return ""
	}
	return form{Tenant: t.Tenant, Query: t.Query, Page: strconv.Itoa(t.pageNumber - 1)}.url()
}

// NextPage returns the address of the page after this one, if there is one.
func (t *timeline) NextPage() string {
	if len(t.list) <= t.pageNumber*pageSize || t.pageNumber == maxPage {
		return ""
	}
	return form{Tenant: t.Tenant, Query: t.Query, Page: strconv.Itoa(t.pageNumber + 1)}.url()
}
