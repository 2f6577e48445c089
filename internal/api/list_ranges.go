package api

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
)

// maxSkew is a little more than payments.is_skewed allows between the time in an id and the time of its row.
const maxSkew = 1010 * time.Millisecond

type idRange = paydb.ListIDRangesRow

// A rangeFinder returns the rows of a page whose ids are in a range.
type rangeFinder[R any] func(context.Context, *paydb.Queries, *page, idRange) ([]R, error)

// findRows returns the rows of a page. A range of times is one range of ids, and a few more if it has skewed rows.
func findRows[R any](ctx context.Context, q *paydb.Queries, p *page, find rangeFinder[R]) ([]R, error) {
	if !p.created.given {
		return find(ctx, q, p, idRange{LastID: uuid.Max})
	}
	ranges, err := q.ListIDRanges(ctx, paydb.ListIDRangesParams{
		TenantID: p.tenant, Resource: p.kind.Resource(), Before: p.before, CreatedFrom: p.created.from, CreatedBefore: p.created.before,
		FirstID: id.FirstAt(p.created.from.Add(-maxSkew)), LastID: id.FirstAt(p.created.before.Add(maxSkew)),
	})
	if err != nil {
		return nil, err
	}
	return fillPage(p, ranges, func(r idRange) ([]R, error) { return find(ctx, q, p, r) })
}

// fillPage reads one range after another, until it has the rows of a page.
func fillPage[Range, R any](p *page, ranges []Range, read func(Range) ([]R, error)) (rows []R, err error) {
	for _, r := range ranges {
		found, err := read(r)
		if err != nil {
			return nil, err
		}
		if rows = append(rows, found...); len(rows) >= int(p.rows()) {
			return rows[:p.rows()], nil
		}
	}
	return rows, nil
}
