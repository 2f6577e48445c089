package admin

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/sekali/sekali/db/keydb"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
)

// A resource's key is written within these bounds of its created_at, which allow for its time in a queue
// and for clocks that differ.
const earlierBy, laterBy = 2 * time.Second, 20 * time.Second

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
		id.Account: t.addAccount, id.Transfer: t.addTransfer, id.Transaction: t.addTransaction, id.Hold: t.addHold,
		id.Order: t.addOrder, id.Payment: t.addPayment, id.Refund: t.addRefund,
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
	t.Resources = append(t.Resources, resource{"account", name, "", amount(a.Balance, a.Currency), a.Name, a.Reference, a.Metadata, nil})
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
	links := linkTo("Part of", id.Transaction, tr.TransactionID)
	reversalID, err := t.pay.FindReversalOfTransfer(ctx, paydb.FindReversalOfTransferParams{TenantID: t.Tenant, TransferID: tr.ID})
	if err == nil {
		links = append(links, link{"Reversed by", id.Transaction.Format(reversalID)})
	}
	t.Resources = append(t.Resources, resource{"transfer", name, "", amount(tr.Amount, tr.Currency), "", tr.Reference, tr.Metadata, links})
	err = errors.Join(ignoreNoRows(err), t.addEntries(ctx, paydb.SourceTransfer, tr.ID, tr.Currency))
	if err != nil || tr.TransactionID != nil { // then the request was its transaction's
		return err
	}
	return t.addCreation(ctx, "/v1/transfers/"+name, tr.CreatedAt.Add(t.RetentionTransfers))
}

func (t *timeline) addTransaction(ctx context.Context, transactionID uuid.UUID) error {
	x, err := t.pay.GetTransaction(ctx, paydb.GetTransactionParams{TenantID: t.Tenant, ID: transactionID})
	if err != nil {
		return err
	}
	kind, name, note := "transaction", id.Transaction.Format(x.ID), fmt.Sprint("Transfers: ", len(x.TransferIds))
	if x.IsReversal {
		kind = "reversal"
	}
	links := append(linkTo("Reverses", id.Transfer, x.ReversedTransferID), linkTo("Reverses", id.Transaction, x.ReversedTransactionID)...)
	t.Resources = append(t.Resources, resource{kind, name, "", "", note, x.Reference, x.Metadata, links})
	return errors.Join(
		t.addCreation(ctx, "/v1/transactions/"+name, x.CreatedAt.Add(t.RetentionTransfers)), t.addEvents(ctx, name, x.ID), t.addAll(ctx, id.Transfer, x.TransferIds, nil),
	)
}

func (t *timeline) addHold(ctx context.Context, holdID uuid.UUID) error {
	h, err := t.pay.GetHold(ctx, paydb.GetHoldParams{TenantID: t.Tenant, ID: holdID})
	if err != nil {
		return err
	}
	name, note := id.Hold.Format(h.ID), ""
	if h.ExpiresAt != nil {
		note = fmt.Sprint("Expiry: ", displayTime(*h.ExpiresAt))
	}
	links := slices.Concat(linkTo("From", id.Account, &h.FromAccountID), linkTo("To", id.Account, &h.ToAccountID),
		linkTo(amount(h.AmountCaptured, h.Currency)+" captured by", id.Transaction, h.TransactionID))
	t.Resources = append(t.Resources, resource{"hold", name, string(h.Status), amount(h.Amount, h.Currency), note, h.Reference, h.Metadata, links})
	err = errors.Join(t.addCreation(ctx, "/v1/holds/"+name, h.CreatedAt.Add(t.RetentionTransfers)), t.addEvents(ctx, name, h.ID))
	if err != nil || h.TransactionID == nil {
		return err
	}
	return t.add(ctx, id.Transaction, *h.TransactionID)
}

func (t *timeline) addOrder(ctx context.Context, orderID uuid.UUID) error {
	o, err := t.pay.GetOrder(ctx, paydb.GetOrderParams{TenantID: t.Tenant, ID: orderID})
	if err != nil {
		return err
	}
	name := id.Order.Format(o.ID)
	t.Resources = append(t.Resources, resource{"order", name, string(o.Status), amount(o.Total, o.Currency), "", o.Reference, o.Metadata, nil})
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
	splits := linkToSplits("to", p.SplitAccountIds, p.SplitAmounts, p.Currency)
	t.Resources = append(t.Resources, resource{"payment", name, string(p.Status), amount(p.Amount, p.Currency), note, p.Reference, p.Metadata, splits})
	refunds, err := t.pay.ListRefundIDsOfPayment(ctx, paydb.ListRefundIDsOfPaymentParams{TenantID: t.Tenant, PaymentID: p.ID, MaxRows: maxMatches})
	err = errors.Join(t.addHistory(ctx, paydb.SourcePayment, p.ID, p.ProviderReference, p.Currency), t.addAll(ctx, id.Refund, refunds, err))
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
	splits := linkToSplits("from", r.SplitAccountIds, r.SplitAmounts, r.Currency)
	t.Resources = append(t.Resources, resource{"refund", name, string(r.Status), amount(r.Amount, r.Currency), note, r.Reference, r.Metadata, splits})
	return errors.Join(t.addHistory(ctx, paydb.SourceRefund, r.ID, r.ProviderReference, r.Currency), t.add(ctx, id.Payment, r.PaymentID))
}

// addHistory adds all that has happened to a payment or a refund.
func (t *timeline) addHistory(ctx context.Context, source paydb.Source, intentID uuid.UUID, providerReference, currency string) error {
	name := id.KindOf(source).Format(intentID)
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
	entriesErr := t.addEntries(ctx, source, intentID, currency)
	discrepancies, discrepanciesErr := t.pay.FindDiscrepancies(ctx, providerReference)
	for _, d := range discrepancies {
		t.addDiscrepancy(d)
	}
	return errors.Join(ignoreNoRows(keyErr), attemptsErr, notificationsErr, reviewsErr, entriesErr, discrepanciesErr, t.addEvents(ctx, name, intentID))
}

func (t *timeline) addEntries(ctx context.Context, source paydb.Source, sourceID uuid.UUID, currency string) error {
	entries, err := t.pay.ListEntriesOfSource(ctx, paydb.ListEntriesOfSourceParams{TenantID: t.Tenant, SourceID: sourceID})
	for _, e := range entries {
		if e.Source == source {
			t.addEntry(e, currency)
		}
	}
	return err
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
