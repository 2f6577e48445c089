package api

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/google/uuid"

	"github.com/sekali/sekali/db/paydb"
)

// numberRange is an account's entries from first to last, and includes both.
type numberRange struct{ first, last int64 }

// transfersOfAccount finds a page of an account's transfers through its entries, so that transfers need no index for it.
func transfersOfAccount(ctx context.Context, q *paydb.Queries, p *page, account uuid.UUID) ([]paydb.Transfer, error) {
	before := int64(math.MaxInt64)
	if p.cursor != "" {
		entries, err := q.ListEntriesOfSource(ctx, paydb.ListEntriesOfSourceParams{TenantID: p.tenant, SourceID: p.before})
		at := slices.IndexFunc(entries, func(e paydb.Entry) bool { return e.AccountID == account })
		if err != nil {
			return nil, err
		} else if at < 0 {
			return nil, errBadCursor
		}
		before = entries[at].Number
	}
	ranges, err := p.numberRanges(ctx, q, account, before)
	if err != nil {
		return nil, err
	}
	var rows []paydb.Transfer
	for i := 0; i < len(ranges) && len(rows) < int(p.rows()); i++ {
		found, err := q.ListTransfersOfAccount(ctx, paydb.ListTransfersOfAccountParams{
			TenantID: p.tenant, AccountID: account, FirstNumber: ranges[i].first, LastNumber: ranges[i].last, Before: before,
			CreatedFrom: p.created.from, CreatedBefore: p.created.before, MaxRows: p.rows(),
		})
		if err != nil {
			return nil, err
		}
		rows = append(rows, found...)
	}
	return rows, nil
}

// numberRanges is idRanges for the entries of an account's transfers. If the range of times has very many skewed
// transfers, it returns the whole statement.
func (p page) numberRanges(ctx context.Context, q *paydb.Queries, account uuid.UUID, before int64) ([]numberRange, error) {
	whole := []numberRange{{0, math.MaxInt64}}
	if !p.created.given {
		return whole, nil
	}
	skewed, err := p.skewedIDs(ctx, q, uuid.Nil, uuid.Max)
	if err != nil || len(skewed) == maxSkewedIDs {
		return whole, err
	}
	// Unless a transfer is skewed, its entries are within twice maxSkew of its time.
	first, last, err := p.entryNumbers(ctx, q, account, 2*maxSkew)
	ranges := []numberRange{{first, last}}
	if err != nil || len(skewed) == 0 {
		return ranges, err
	}
	entries, err := q.ListEntriesBySource(ctx, paydb.ListEntriesBySourceParams{TenantID: p.tenant, AccountID: account, SourceIds: skewed, Before: before, MaxRows: maxSkewedIDs})
	for _, e := range entries {
		if e.Number < first || e.Number > last {
			ranges = append(ranges, numberRange{e.Number, e.Number})
		}
	}
	slices.SortFunc(ranges, func(a, b numberRange) int { return cmp.Compare(b.first, a.first) })
	return ranges, err
}
