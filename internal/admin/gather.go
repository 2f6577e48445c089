package admin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/sekali/sekali/db/keydb"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
)

const (
	// A resource's key and entries are written within these bounds of its created_at, which allow for its
	// time in a queue and for clocks that differ.
	earlierBy, laterBy = 2 * time.Second, 20 * time.Second
	// maxEntriesRead is more than one account gets within those bounds.
	maxEntriesRead = 500_000
)

// add puts a resource on the timeline, with its history and related resources.
func (t *timeline) add(ctx context.Context, kind id.Kind, resourceID uuid.UUID) error {
	if !t.markSeen(kind.Format(resourceID)) {
		return nil
	}
	if len(t.Resources) >= maxMatches {
		t.Truncated = true
		return nil
	}
	return map[id.Kind]func(context.Context, uuid.UUID) error{
		id.Account: t.addAccount, id.Transfer: t.addTransfer, id.Order: t.addOrder, id.Payment: t.addPayment, id.Refund: t.addRefund,
	}[kind](ctx, resourceID)
}

func (t *timeline) addAll(ctx context.Context, kind id.Kind, ids []uuid.UUID, err error) error {
	for i := 0; i < len(ids) && err == nil; i++ {
		err = t.add(ctx, kind, ids[i])
	}
	return err
}

func (t *timeline) addAccount(ctx context.Context, accountID uuid.UUID) error {
	a, err := t.pay.GetAccount(ctx, paydb.GetAccountParams{TenantID: t.Tenant, ID: accountID})
	if err != nil {
		return err
	}
	name := id.Account.Format(a.ID)
	t.Resources = append(t.Resources, resource{"account", name, "", amount(a.Balance, a.Currency), a.Name, a.Reference, a.Metadata})
	latest, err := t.pay.ListEntries(ctx, paydb.ListEntriesParams{TenantID: t.Tenant, AccountID: a.ID, Before: a.EntryCount + 1, MaxRows: maxRows})
	for _, e := range slices.Backward(latest) {
		t.addEntry(e, a.Currency)
	}
	return errors.Join(err, t.addCreation(ctx, "/v1/accounts/"+name, a.CreatedAt.Add(t.Retention)))
}

func (t *timeline) addTransfer(ctx context.Context, transferID uuid.UUID) error {
	tr, err := t.pay.GetTransfer(ctx, paydb.GetTransferParams{TenantID: t.Tenant, ID: transferID})
	if err != nil {
		return err
	}
	name := id.Transfer.Format(tr.ID)
	t.Resources = append(t.Resources, resource{"transfer", name, "", amount(tr.Amount, tr.Currency), "", tr.Reference, tr.Metadata})
	return errors.Join(
		t.addCreation(ctx, "/v1/transfers/"+name, tr.CreatedAt.Add(t.RetentionTransfers)),
		t.addTransferEntry(ctx, tr, tr.FromAccountID), t.addTransferEntry(ctx, tr, tr.ToAccountID),
	)
}

// addTransferEntry finds a transfer's entry with a binary search of its account's statement, which is in order
// of time. That saves every transfer the cost of an index on source_id.
func (t *timeline) addTransferEntry(ctx context.Context, tr paydb.Transfer, accountID uuid.UUID) error {
	account, err := t.pay.GetAccount(ctx, paydb.GetAccountParams{TenantID: t.Tenant, ID: accountID})
	first := int64(sort.Search(int(account.EntryCount), func(i int) bool {
		at, readErr := t.pay.GetEntryTime(ctx, paydb.GetEntryTimeParams{TenantID: t.Tenant, AccountID: accountID, Number: int64(i) + 1})
		err = cmp.Or(err, readErr)
		return at.After(tr.CreatedAt.Add(-earlierBy))
	}))
	if err != nil {
		return err
	}
	entry, err := t.pay.FindEntryFrom(ctx, paydb.FindEntryFromParams{
		TenantID: t.Tenant, AccountID: accountID, FirstNumber: first, LastNumber: first + maxEntriesRead, SourceID: tr.ID,
	})
	if err == nil {
		t.addEntry(entry, tr.Currency)
	}
	return ignoreNoRows(err)
}

func (t *timeline) addOrder(ctx context.Context, orderID uuid.UUID) error {
	o, err := t.pay.GetOrder(ctx, paydb.GetOrderParams{TenantID: t.Tenant, ID: orderID})
	if err != nil {
		return err
	}
	name := id.Order.Format(o.ID)
	t.Resources = append(t.Resources, resource{"order", name, string(o.Status), amount(o.Total, o.Currency), "", o.Reference, o.Metadata})
	payments, err := t.pay.ListPaymentIDsOfOrder(ctx, paydb.ListPaymentIDsOfOrderParams{TenantID: t.Tenant, OrderID: o.ID, MaxRows: maxMatches})
	return errors.Join(
		t.addCreation(ctx, "/v1/orders/"+name, o.CreatedAt.Add(t.Retention)), t.addEvents(ctx, name, o.ID), t.addAll(ctx, id.Payment, payments, err),
	)
}

func (t *timeline) addPayment(ctx context.Context, paymentID uuid.UUID) error {
	p, err := t.pay.GetPayment(ctx, paydb.GetPaymentParams{TenantID: t.Tenant, ID: paymentID})
	if err != nil {
		return err
	}
	name, note := id.Payment.Format(p.ID), strings.Join([]string{p.Provider, p.ProviderID, p.Reason, p.Message}, " ")
	t.Resources = append(t.Resources, resource{"payment", name, string(p.Status), amount(p.Amount, p.Currency), note, p.Reference, p.Metadata})
	refunds, err := t.pay.ListRefundIDsOfPayment(ctx, paydb.ListRefundIDsOfPaymentParams{TenantID: t.Tenant, PaymentID: p.ID, MaxRows: maxMatches})
	err = errors.Join(t.addHistory(ctx, name, p.ID, p.ProviderReference, p.Currency), t.addAll(ctx, id.Refund, refunds, err))
	if err != nil || p.OrderID == nil {
		return err
	}
	return t.add(ctx, id.Order, *p.OrderID)
}

func (t *timeline) addRefund(ctx context.Context, refundID uuid.UUID) error {
	r, err := t.pay.GetRefund(ctx, paydb.GetRefundParams{TenantID: t.Tenant, ID: refundID})
	if err != nil {
		return err
	}
	name, note := id.Refund.Format(r.ID), strings.Join([]string{r.Provider, r.ProviderID, r.Reason, r.Message}, " ")
	t.Resources = append(t.Resources, resource{"refund", name, string(r.Status), amount(r.Amount, r.Currency), note, r.Reference, r.Metadata})
	return errors.Join(t.addHistory(ctx, name, r.ID, r.ProviderReference, r.Currency), t.add(ctx, id.Payment, r.PaymentID))
}

// addHistory adds all that has happened to a payment or a refund.
func (t *timeline) addHistory(ctx context.Context, name string, intentID uuid.UUID, providerReference, currency string) error {
	key, keyErr := t.keys.FindKeyOfIntent(ctx, keydb.FindKeyOfIntentParams{TenantID: t.Tenant, Intent: name})
	if keyErr == nil {
		t.addKey(key)
	}
	attempts, attemptsErr := t.pay.ListAttempts(ctx, paydb.ListAttemptsParams{TenantID: t.Tenant, IntentID: intentID})
	for _, a := range attempts {
		t.note(a.CreatedAt, "provider", name, fmt.Sprintf("Attempt %d: %s", a.Number, a.Outcome), a.Message)
	}
	notifications, notificationsErr := t.pay.ListNotifications(ctx, paydb.ListNotificationsParams{TenantID: t.Tenant, ProviderReference: providerReference})
	for _, n := range notifications {
		t.note(n.CreatedAt, "webhook", name, "The provider notified: "+string(n.Outcome), n.EventID)
	}
	reviews, reviewsErr := t.pay.ListReviews(ctx, paydb.ListReviewsParams{TenantID: t.Tenant, IntentID: intentID})
	for _, r := range reviews {
		t.note(r.CreatedAt, "operator", name, r.Action+" left it "+string(r.Status), r.Reason)
	}
	entries, entriesErr := t.pay.ListEntriesOfIntent(ctx, paydb.ListEntriesOfIntentParams{TenantID: t.Tenant, SourceID: intentID})
	for _, e := range entries {
		t.addEntry(e, currency)
	}
	discrepancies, discrepanciesErr := t.pay.FindDiscrepancies(ctx, providerReference)
	for _, d := range discrepancies {
		t.addDiscrepancy(d)
	}
	return errors.Join(ignoreNoRows(keyErr), attemptsErr, notificationsErr, reviewsErr, entriesErr, discrepanciesErr, t.addEvents(ctx, name, intentID))
}

func (t *timeline) addEvents(ctx context.Context, name string, resourceID uuid.UUID) error {
	events, err := t.pay.ListEventsOfResource(ctx, paydb.ListEventsOfResourceParams{TenantID: t.Tenant, ResourceID: resourceID, MaxRows: maxRows})
	for _, e := range events {
		t.addEvent(e, name)
	}
	return err
}

// addCreation adds the request that made a resource, unless its key has been swept.
func (t *timeline) addCreation(ctx context.Context, location string, expiresAbout time.Time) error {
	key, err := t.keys.FindKeyOfLocation(ctx, keydb.FindKeyOfLocationParams{
		Earliest: expiresAbout.Add(-earlierBy), Latest: expiresAbout.Add(laterBy), Location: location,
	})
	if err == nil {
		t.addKey(key)
	}
	return ignoreNoRows(err)
}

// ignoreNoRows drops the error for a row that need not exist.
func ignoreNoRows(err error) error {
	if errors.Is(err, pgx.ErrNoRows) {
		return nil
	}
	return err
}
