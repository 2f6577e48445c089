package admin

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/sekali/sekali/db/keydb"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
)

// A key is written within these bounds of the time of its request or its resource, which allow for
// a wait in a queue and for clocks that differ.
const earlierBy, laterBy = 2 * time.Second, 20 * time.Second

// show puts a resource on the timeline with its history, and puts its related resources in line.
func (t *timeline) show(ctx context.Context, r relative) error {
	return map[id.Kind]func(context.Context, uuid.UUID) error{
		id.Account: t.addAccount, id.Transfer: t.addTransfer, id.Transaction: t.addTransaction, id.Hold: t.addHold,
		id.Order: t.addOrder, id.Payment: t.addPayment, id.Refund: t.addRefund, id.Payout: t.addPayout,
		id.Adjustment: t.addAdjustment, id.WebhookEndpoint: t.addEndpoint,
	}[r.kind](ctx, r.id)
}

func (t *timeline) addAccount(ctx context.Context, accountID uuid.UUID) error {
	a, err := t.pay.GetAccount(ctx, paydb.GetAccountParams{TenantID: t.Tenant, ID: accountID})
	if err != nil {
		return err
	}
	name, note := id.Account.Format(a.ID), fmt.Sprintf("%s, with %s available", a.Name, amount(a.Balance-a.Reserved, a.Currency))
	status := ""
	if a.Frozen {
		status = "frozen"
	}
	t.Resources = append(t.Resources, resource{"account", name, status, amount(a.Balance, a.Currency), note, a.Reference, a.Metadata, nil})
	return errors.Join(t.addStatement(ctx, a), t.addCreation(ctx, "/v1/accounts/"+name, a.CreatedAt.Add(t.Retention)), t.addEvents(ctx, name, a.ID))
}

func (t *timeline) addTransfer(ctx context.Context, transferID uuid.UUID) error {
	tr, err := t.pay.GetTransfer(ctx, paydb.GetTransferParams{TenantID: t.Tenant, ID: transferID})
	if err != nil {
		return err
	}
	name, status := id.Transfer.Format(tr.ID), "posted"
	links := slices.Concat(linkTo("From", id.Account, &tr.FromAccountID), linkTo("To", id.Account, &tr.ToAccountID), linkTo("Part of", id.Transaction, tr.TransactionID))
	reversalID, err := t.pay.FindReversalOfTransfer(ctx, paydb.FindReversalOfTransferParams{TenantID: t.Tenant, TransferID: tr.ID})
	if err == nil {
		status, links = "reversed", append(links, link{"Reversed by", id.Transaction.Format(reversalID)})
	}
	t.Resources = append(t.Resources, resource{"transfer", name, status, amount(tr.Amount, tr.Currency), "", tr.Reference, tr.Metadata, links})
	err = errors.Join(ignoreNoRows(err), t.addEntries(ctx, paydb.SourceTransfer, tr.ID, tr.Currency), t.addEventOfTransfer(ctx, name, tr.ID))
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
	holdID, err := t.pay.FindHoldOfTransaction(ctx, paydb.FindHoldOfTransactionParams{TenantID: t.Tenant, TransactionID: x.ID})
	if err == nil {
		links = append(links, link{"Captures", id.Hold.Format(holdID)})
	}
	t.Resources = append(t.Resources, resource{kind, name, "", "", note, x.Reference, x.Metadata, links})
	t.add(id.Transfer, x.TransferIds...)
	return errors.Join(ignoreNoRows(err), t.addCreation(ctx, "/v1/transactions/"+name, x.CreatedAt.Add(t.RetentionTransfers)), t.addEvents(ctx, name, x.ID))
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
	if h.TransactionID != nil {
		t.add(id.Transaction, *h.TransactionID)
	}
	return errors.Join(t.addCreation(ctx, "/v1/holds/"+name, h.CreatedAt.Add(t.RetentionTransfers)), t.addEvents(ctx, name, h.ID))
}

func (t *timeline) addOrder(ctx context.Context, orderID uuid.UUID) error {
	o, err := t.pay.GetOrder(ctx, paydb.GetOrderParams{TenantID: t.Tenant, ID: orderID})
	if err != nil {
		return err
	}
	name := id.Order.Format(o.ID)
	t.Resources = append(t.Resources, resource{"order", name, string(o.Status), amount(o.Total, o.Currency), "", o.Reference, o.Metadata, nil})
	payments, err := t.pay.ListPaymentIDsOfOrder(ctx, paydb.ListPaymentIDsOfOrderParams{TenantID: t.Tenant, OrderID: o.ID, MaxRows: t.listLimit()})
	t.add(id.Payment, payments...)
	return errors.Join(err, t.addCreation(ctx, "/v1/orders/"+name, o.CreatedAt.Add(t.Retention)), t.addEvents(ctx, name, o.ID))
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
	return errors.Join(err, t.addWithDeliveries(ctx, name, events))
}

// addEventOfTransfer finds it by the time of the transfer's entries, since it is written just after them.
func (t *timeline) addEventOfTransfer(ctx context.Context, name string, transferID uuid.UUID) error {
	entries, err := t.pay.ListEntriesOfSource(ctx, paydb.ListEntriesOfSourceParams{TenantID: t.Tenant, SourceID: transferID})
	if err != nil || len(entries) == 0 {
		return err
	}
	posted := entries[0].CreatedAt
	events, err := t.pay.ListEventsOfTransfer(ctx, paydb.ListEventsOfTransferParams{
		TenantID: t.Tenant, TransferID: transferID, FirstID: id.FirstAt(posted), LastID: id.FirstAt(posted.Add(laterBy)),
	})
	return errors.Join(err, t.addWithDeliveries(ctx, name, events))
}

func (t *timeline) addWithDeliveries(ctx context.Context, name string, events []paydb.Event) error {
	for _, e := range events {
		deliveries, err := t.pay.ListDeliveriesOfEvent(ctx, paydb.ListDeliveriesOfEventParams{TenantID: t.Tenant, EventID: e.ID})
		if err != nil {
			return err
		}
		t.addEvent(e, deliveries, name)
	}
	return nil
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
