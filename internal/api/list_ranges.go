package api

import (
	"bytes"
	"context"
	"iter"
	"time"

	"github.com/google/uuid"

	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
)

const (
	// maxSkew is a little more than payments.is_skewed allows between the time in an id and the time of its row.
	maxSkew = 1010 * time.Millisecond
	// maxSkewedIDs is how many skewed ids one query reads.
	maxSkewedIDs = 2000
)

// idRange is the ids from first to last, and includes both.
type idRange struct{ first, last uuid.UUID }

// A rangeFinder returns the rows of a page whose ids are in a range.
type rangeFinder[R any] func(context.Context, *paydb.Queries, *page, idRange) ([]R, error)

// findRows returns the rows of a page.
func findRows[R any](ctx context.Context, q *paydb.Queries, p *page, find rangeFinder[R]) ([]R, error) {
	if !p.created.given {
		return find(ctx, q, p, idRange{last: uuid.Max})
	}
	var rows []R
	for r, err := range p.idRanges(ctx, q) {
		if err != nil {
			return nil, err
		}
		found, err := find(ctx, q, p, r)
		if err != nil {
			return nil, err
		}
		if rows = append(rows, found...); len(rows) >= int(p.rows()) {
			return rows[:p.rows()], nil
		}
	}
	return rows, nil
}

// idRanges yields the ids that a page's range of times may have, newest first. That is one range, unless there are
// skewed rows above or below it.
func (p page) idRanges(ctx context.Context, q *paydb.Queries) iter.Seq2[idRange, error] {
	usual := idRange{id.FirstAt(p.created.from.Add(-maxSkew)), id.FirstAt(p.created.before.Add(maxSkew))}
	return func(yield func(idRange, error) bool) {
		yieldSkewed := func(after, before uuid.UUID) bool {
			for {
				ids, err := p.skewedIDs(ctx, q, after, before)
				if err != nil {
					return yield(idRange{}, err)
				}
				for _, r := range joinNeighbours(ids) {
					if !yield(r, nil) {
						return false
					}
				}
				if len(ids) < maxSkewedIDs {
					return true
				}
				before = ids[len(ids)-1]
			}
		}
		if yieldSkewed(usual.last, p.before) && yield(usual, nil) {
			yieldSkewed(uuid.Nil, earlier(usual.first, p.before))
		}
	}
}

// skewedIDs returns the last of the skewed ids in the page's range of times that are between two others.
func (p page) skewedIDs(ctx context.Context, q *paydb.Queries, after, before uuid.UUID) ([]uuid.UUID, error) {
	return q.ListSkewedIDs(ctx, paydb.ListSkewedIDsParams{
		TenantID: p.tenant, Resource: p.kind.Resource(), After: after, Before: before,
		CreatedFrom: p.created.from, CreatedBefore: p.created.before, MaxRows: maxSkewedIDs,
	})
}

// joinNeighbours returns a range for each run of descending ids that were made within one quarter of a second.
func joinNeighbours(ids []uuid.UUID) (ranges []idRange) {
	for i, u := range ids {
		if i == 0 || [5]byte(u[:]) != [5]byte(ids[i-1][:]) {
			ranges = append(ranges, idRange{last: u})
		}
		ranges[len(ranges)-1].first = u
	}
	return ranges
}

func earlier(a, b uuid.UUID) uuid.UUID {
	if bytes.Compare(a[:], b[:]) < 0 {
		return a
	}
	return b
}
