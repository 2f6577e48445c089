package payment

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/event"
	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/ledger"
	"github.com/sekali/sekali/internal/money"
	"github.com/sekali/sekali/internal/order"
	"github.com/sekali/sekali/internal/provider"
)

// Ref names a payment or a refund.
type Ref struct {
	Source paydb.Source
	Tenant string
	ID     uuid.UUID
}

// String returns its id in the API.
func (r Ref) String() string { return id.KindOf(r.Source).Format(r.ID) }

// state is the part of an intent that changes.
type state struct {
	status            paydb.Status
	reason, message   string
	providerID        string
	nextAction        map[string]string
	checkAt, deadline *time.Time
}

// intent is a payment or a refund that a transaction has locked.
type intent struct {
	Ref
	state
	provider  string
	request   provider.Request
	hold      ledger.Hold
	payment   paydb.Payment // itself, or the one that it refunds
	parentID  *uuid.UUID    // a payment's order, or a refund's payment
	reference *string       // the client's
	now       time.Time     // on the database's clock

	service *Service
	q       *paydb.Queries
}

// lock locks an intent. The order of locks is: its key, its payment, that one's order, the accounts.
func (s *Service) lock(ctx context.Context, q *paydb.Queries, ref Ref) (*intent, error) {
	paymentID, getRefund := ref.ID, paydb.GetRefundParams{TenantID: ref.Tenant, ID: ref.ID}
	if ref.Source == paydb.SourceRefund {
		unlocked, err := q.GetRefund(ctx, getRefund)
		if err != nil {
			return nil, err
		}
		paymentID = unlocked.PaymentID
	}
	row, err := q.LockPayment(ctx, paydb.LockPaymentParams{TenantID: ref.Tenant, ID: paymentID})
	if err != nil {
		return nil, err
	}
	p := row.Payment
	in := &intent{Ref: ref, provider: p.Provider, payment: p, now: row.Now, service: s, q: q}
	if ref.Source == paydb.SourcePayment {
		in.state = state{p.Status, p.Reason, p.Message, p.ProviderID, p.NextAction, p.CheckAt, p.Deadline}
		in.parentID, in.reference = p.OrderID, p.Reference
		in.hold = paymentHold(p.TenantID, p.AccountID, p.Amount, p.Currency)
		in.request = provider.Request{
			Kind: provider.Charge, Reference: p.ProviderReference, Amount: p.Amount, Currency: money.Currency(p.Currency),
			Method: p.PaymentMethod, ID: p.ProviderID, CreatedAt: p.CreatedAt,
		}
		return in, nil
	}

	r, err := q.GetRefund(ctx, getRefund)
	in.state = state{r.Status, r.Reason, r.Message, r.ProviderID, nil, r.CheckAt, r.Deadline}
	in.parentID, in.reference = &p.ID, r.Reference
	in.hold, in.request = refundHold(p, r.Amount), refundRequest(p, r.Amount)
	in.request.Reference, in.request.ID, in.request.CreatedAt = r.ProviderReference, r.ProviderID, r.CreatedAt
	return in, err
}

func paymentHold(tenant string, account uuid.UUID, amount int64, currency string) ledger.Hold {
	return ledger.Hold{Tenant: tenant, From: ledger.Clearing(currency), To: account, Amount: amount, Currency: currency}
}

func refundHold(p paydb.Payment, amount int64) ledger.Hold {
	return ledger.Hold{Tenant: p.TenantID, From: p.AccountID, To: ledger.Clearing(p.Currency), Amount: amount, Currency: p.Currency}
}

func refundRequest(p paydb.Payment, amount int64) provider.Request {
	return provider.Request{
		Kind: provider.Refund, Amount: amount, Currency: money.Currency(p.Currency), ChargeReference: p.ProviderReference, ChargeID: p.ProviderID,
	}
}

// lookUp returns the request with which to ask about the intent, outside an attempt.
func (in *intent) lookUp(ctx context.Context) (req provider.Request, err error) {
	if req = in.request; req.ID == "" && in.status != paydb.StatusProcessing {
		req.SentBy, err = in.q.GetLastSend(ctx, paydb.GetLastSendParams{TenantID: in.Tenant, IntentID: in.ID})
	}
	return req, err
}

func (in *intent) age() time.Duration { return in.now.Sub(in.request.CreatedAt) }

func final(status paydb.Status) bool {
	return status == paydb.StatusSucceeded || status == paydb.StatusFailed
}

// move is the one way in which an intent changes. It writes to payments and refunds last, because a new
// intent that waits for such a row's reference holds the locks that come before.
func (in *intent) move(ctx context.Context, next state) error {
	next.providerID, next.deadline = cmp.Or(next.providerID, in.providerID), cmp.Or(next.deadline, in.deadline)
	next.message = redact(next.message, in.request)
	if final(next.status) {
		if err := in.finish(ctx, next.status == paydb.StatusSucceeded); err != nil {
			return err
		}
	}
	moved, err := in.save(ctx, next)
	if err != nil || moved == 0 {
		return cmp.Or(err, fmt.Errorf("%s is %s, and cannot become %s", in.Ref, in.status, next.status))
	}
	changed := next.status != in.status
	if in.state = next; !changed {
		return nil
	}
	return in.announce(ctx, string(next.status))
}

func (in *intent) announce(ctx context.Context, happened string) error {
	return event.Record(ctx, in.q, event.Resource{
		Kind: string(in.Source), Tenant: in.Tenant, ID: in.ID, ParentID: in.parentID, Status: string(in.status),
		Amount: in.hold.Amount, Currency: in.hold.Currency, Reference: in.reference,
	}, happened)
}

// finish ends all that an intent had reserved, by using it or by giving it back.
func (in *intent) finish(ctx context.Context, succeeded bool) (err error) {
	orderStatus, refunded := paydb.OrderOpen, int64(0)
	if succeeded {
		orderStatus, refunded = paydb.OrderPaid, in.hold.Amount
	}
	if in.Source == paydb.SourcePayment && in.payment.OrderID != nil {
		if _, err := order.Move(ctx, in.q, in.Tenant, *in.payment.OrderID, paydb.OrderPaying, orderStatus); err != nil {
			return err
		}
	}
	if succeeded {
		err = in.hold.Post(ctx, in.q, in.Source, in.ID)
	} else {
		err = in.hold.Release(ctx, in.q)
	}
	if err != nil || in.Source == paydb.SourcePayment {
		return err
	}
	return in.q.AdjustRefundTotals(ctx, paydb.AdjustRefundTotalsParams{TenantID: in.Tenant, ID: in.payment.ID, Reserved: -in.hold.Amount, Refunded: refunded})
}

func (in *intent) save(ctx context.Context, s state) (rows int64, err error) {
	if in.Source == paydb.SourceRefund {
		return in.q.MoveRefund(ctx, paydb.MoveRefundParams{
			TenantID: in.Tenant, ID: in.ID, Status: s.status, Reason: s.reason, Message: s.message,
			ProviderID: s.providerID, CheckAt: s.checkAt, Deadline: s.deadline,
		})
	}
	if s.nextAction == nil {
		s.nextAction = map[string]string{} // nil would be NULL
	}
	return in.q.MovePayment(ctx, paydb.MovePaymentParams{
		TenantID: in.Tenant, ID: in.ID, Status: s.status, Reason: s.reason, Message: s.message,
		ProviderID: s.providerID, CheckAt: s.checkAt, Deadline: s.deadline, NextAction: s.nextAction,
	})
}
