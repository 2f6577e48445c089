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
	// duplicateWindow is how long before and after a payment another counts as close in time.
	duplicateWindow = time.Hour
	// maxNeighbours bounds the payments that are read on each side of a payment.
	maxNeighbours = 20_000
	// maxDuplicates bounds the possible duplicates that are shown for a payment.
	maxDuplicates = 10
)

// duplicates are the payments that look like one on the page, though no key, reference or order links them to it.
// Only a person can tell whether they are for the same purchase.
type duplicates struct {
	Rows []match
	// Searched has the times that were searched.
	Searched []span
	// Narrowed reports that there were too many payments to search the whole window.
	Narrowed bool
	// More reports that some were found and are not shown.
	More bool
	// mayHaveCharged is false if all of them are known to have failed.
	mayHaveCharged bool
}

// span is a range of times.
type span struct{ From, Until displayTime }

// findDuplicates looks around each payment on the page for others of its amount, by its customer or to its account.
func (t *timeline) findDuplicates(ctx context.Context) error {
	var shown []uuid.UUID
	for _, p := range t.payments {
		shown = append(shown, p.ID)
	}
	found := &t.Duplicates
	slices.SortFunc(t.payments, func(a, b paydb.Payment) int { return slices.Compare(a.ID[:], b.ID[:]) })
	for _, p := range t.payments {
		first, last := id.FirstAt(id.TimeOf(p.ID).Add(-duplicateWindow)), id.FirstAt(id.TimeOf(p.ID).Add(duplicateWindow))
		within, err := t.pay.NarrowPaymentRange(ctx, paydb.NarrowPaymentRangeParams{TenantID: t.Tenant, ID: p.ID, FirstID: first, LastID: last, MaxRead: maxNeighbours})
		if err != nil {
			return err
		}
		found.Narrowed = found.Narrowed || within.FirstID != first || within.LastID != last
		found.Searched = extend(found.Searched, time.Time(timeIn(within.FirstID)), time.Time(timeIn(within.LastID)))
		others, err := t.pay.ListSimilarPayments(ctx, paydb.ListSimilarPaymentsParams{
			TenantID: t.Tenant, FirstID: within.FirstID, LastID: within.LastID, ExceptIds: shown, MaxRows: maxDuplicates + 1,
			Amount: p.Amount, Currency: p.Currency, AccountID: p.AccountID, Customer: p.Customer, CreatedAt: p.CreatedAt,
		})
		if err != nil {
			return err
		}
		found.More = found.More || len(others) > maxDuplicates
		for _, o := range others[:min(len(others), maxDuplicates)] {
			shown = append(shown, o.ID)
			found.mayHaveCharged = found.mayHaveCharged || o.Status != paydb.StatusFailed || o.CheckAt != nil
			found.Rows = append(found.Rows, match{
				Tenant: t.Tenant, At: displayTime(o.CreatedAt), Kind: "payment", ID: id.Payment.Format(o.ID), Status: string(o.Status),
				Amount: amount(o.Amount, o.Currency), Reference: o.Reference, Customer: o.Customer, Account: id.Account.FormatOrNil(&o.AccountID),
				Note: compare(p, o),
			})
		}
	}
	return nil
}

// compare says how another payment is like p.
func compare(p paydb.Payment, other paydb.ListSimilarPaymentsRow) string {
	gap, side := other.CreatedAt.Sub(p.CreatedAt), " later"
	if gap < 0 {
		side = " earlier"
	}
	when := "It was made " + gap.Abs().Round(time.Second).String() + side
	if gap.Abs() < time.Second {
		when = "It was made less than a second" + side
	}
	switch {
	case p.Customer == "" || other.Customer == "":
		return when + ", to the same account."
	case p.Customer != other.Customer:
		return when + ", to the same account, but by another customer."
	}
	return when + ", by the same customer."
}

// extend adds a range of times to spans, and joins it to the last one if it starts within that.
func extend(spans []span, from, until time.Time) []span {
	if n := len(spans) - 1; n >= 0 && !from.Before(time.Time(spans[n].From)) && !from.After(time.Time(spans[n].Until)) {
		spans[n].Until = displayTime(slices.MaxFunc([]time.Time{until, time.Time(spans[n].Until)}, time.Time.Compare))
		return spans
	}
	return append(spans, span{displayTime(from), displayTime(until)})
}
