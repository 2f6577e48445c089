package admin

import (
	"cmp"
	"context"
	"time"

	"github.com/sekali/sekali/db/money"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
)

const (
	// maxRows bounds every list.
	maxRows = 100
	// stuckAfter is two default leases: by then recovery has tried at least once.
	stuckAfter = time.Minute
)

// backlog is what is waiting, each list oldest first.
type backlog []section

type section struct {
	Title, Advice string
	Rows          []waiting
}

// Full reports whether there may be more rows than are shown.
func (s section) Full() bool { return len(s.Rows) == maxRows }

type waiting struct {
	Since                   displayTime
	Tenant, ID, Amount, Why string
}

// displayTime is a time as the console shows it.
type displayTime time.Time

func (m displayTime) String() string { return time.Time(m).UTC().Format("2006-01-02 15:04:05.000") }

// Ago returns how long ago it was.
func (m displayTime) Ago() time.Duration { return time.Since(time.Time(m)).Round(time.Second) }

func amount(minor int64, currency string) string {
	return money.Currency(currency).Format(minor) + " " + currency
}

func readBacklog(ctx context.Context, db paydb.DBTX) (backlog, error) {
	q := paydb.New(db)
	b := backlog{
		{Title: "Needs review", Advice: "Only a person can settle these: run sekali payment recheck, or resolve."},
		{Title: "Stuck", Advice: "The outcome has been unknown for over a minute. Sekali is still asking the provider."},
		{Title: "Discrepancies", Advice: "The provider's books differ from ours. Correct the difference, then run sekali discrepancy close."},
	}
	for i, params := range []paydb.ListUnsettledParams{
		{Status: paydb.StatusNeedsReview, MaxRows: maxRows},
		{Status: paydb.StatusProcessing, MinAge: stuckAfter, MaxRows: maxRows},
	} {
		intents, err := q.ListUnsettled(ctx, params)
		if err != nil {
			return nil, err
		}
		for _, in := range intents {
			b[i].Rows = append(b[i].Rows, waiting{
				displayTime(in.CreatedAt), in.TenantID, id.KindOf(in.Source).Format(in.ID), amount(in.Amount, in.Currency), cmp.Or(in.Reason, "waiting for "+in.Provider),
			})
		}
	}
	open, err := q.ListOpenDiscrepancies(ctx, maxRows)
	for _, d := range open {
		b[2].Rows = append(b[2].Rows, waiting{displayTime(d.CreatedAt), d.TenantID, d.ProviderReference, amount(d.Amount, d.Currency), d.Problem})
	}
	return b, err
}
