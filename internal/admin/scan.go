package admin

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
)

const (
	// maxScanned bounds the rows that one page scans. The tenants of the search share it.
	maxScanned = 50_000
	// firstScanCovers is how far back the first page goes, so that a mistyped search does not read old rows.
	firstScanCovers = 90 * 24 * time.Hour
)

// scan is the search for what no index has: a customer, the id of a provider's notification, or an amount with no day.
type scan struct {
	Rows []match
	// Before is the time from which it read back, unless it began with the newest row.
	Before *displayTime
	// Unfinished has the tenants with older rows than were read.
	Unfinished []unfinishedScan
	// NeedsTenant reports that there are too many tenants to scan them all.
	NeedsTenant bool
}

type unfinishedScan struct {
	Tenant string
	Since  displayTime
	// Next is the address of the page that goes on from there.
	Next string
}

// needsScan reports whether the indexes have left the text unexplained. An account does not explain it,
// because its reference may be its owner's name as a customer.
func (s *searcher) needsScan(text string) bool {
	if _, resource := id.Identify(text); resource != uuid.Nil || text == "" || s.LogCommand() != "" {
		return false
	}
	for _, t := range s.timelines {
		if slices.ContainsFunc(t.list, func(r relative) bool { return r.kind != id.Account }) {
			return false
		}
	}
	return true
}

// scanIntents reads the tenants' latest payments, refunds and payouts. One that a notification names gets its timeline.
func (s *searcher) scanIntents(ctx context.Context, tenants []string, text string) (err error) {
	if s.Scan = (&scan{NeedsTenant: len(tenants) > maxTenants}); s.Scan.NeedsTenant || len(tenants) == 0 {
		return nil
	}
	typed := readAmount(text)
	params := paydb.ScanIntentsParams{Text: text, Amounts: typed.minorUnits(), Before: uuid.Max, MaxRead: int64(maxScanned / len(tenants)), MaxRows: maxRows}
	if s.Before == "" {
		params.FirstID = id.FirstAt(time.Now().Add(-firstScanCovers))
	} else {
		if params.Before, err = uuid.Parse(s.Before); err != nil {
			return errBadCursor
		}
		s.Scan.Before = new(timeIn(params.Before))
	}
	for _, params.TenantID = range tenants {
		rows, err := s.pay.ScanIntents(ctx, params)
		if err != nil {
			return err
		}
		stoppedAt := params.FirstID
		for i, row := range rows {
			switch {
			case row.IsNotified:
				s.timeline(params.TenantID).add(id.KindOf(row.Kind), row.ID)
			case row.Customer == text || typed.is(row.Amount, row.Currency):
				s.Scan.Rows = append(s.Scan.Rows, match{
					Tenant: params.TenantID, At: displayTime(row.CreatedAt), Kind: row.Kind, ID: id.KindOf(row.Kind).Format(row.ID), Status: row.Status,
					Amount: amount(row.Amount, row.Currency), Reference: row.Reference, Customer: row.Customer, Account: id.Account.FormatOrNil(row.AccountID),
					Note: "Tenant " + params.TenantID,
				})
			}
			if row.IsLast || i == maxRows-1 {
				stoppedAt = row.ID
			}
		}
		if _, err := s.pay.FindIntentBefore(ctx, paydb.FindIntentBeforeParams{TenantID: params.TenantID, Before: stoppedAt}); err == nil {
			next := form{Tenant: params.TenantID, Query: s.Query, Before: stoppedAt.String()}
			s.Scan.Unfinished = append(s.Scan.Unfinished, unfinishedScan{params.TenantID, timeIn(stoppedAt), next.url()})
		} else if ignoreNoRows(err) != nil {
			return err
		}
	}
	return nil
}
