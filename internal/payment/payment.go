package payment

import (
	"context"
	"fmt"
	"reflect"
	"strconv"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/ledger"
	"github.com/sekali/sekali/internal/money"
	"github.com/sekali/sekali/internal/order"
	"github.com/sekali/sekali/internal/provider"
	"github.com/sekali/sekali/internal/refusal"
	"github.com/sekali/sekali/internal/wire"
)

// PayParams is what a client asks for in a payment.
type PayParams struct {
	AccountID uuid.UUID
	OrderID   *uuid.UUID
	Amount    int64
	Currency  money.Currency
	Method    string
	Reference *string
	Metadata  map[string]string
}

// Pay charges a payer once for req's key, and credits an account.
func (s *Service) Pay(ctx context.Context, req idempotency.Request, params PayParams) (idempotency.Result, error) {
	req.Row = id.Account.Format(params.AccountID)
	return s.run(ctx, paydb.SourcePayment, req, params)
}

func (p PayParams) check(ctx context.Context, q *paydb.Queries, tenant string, adapter provider.Provider) (digestParts, error) {
	if err := adapter.Check(provider.Request{Kind: provider.Charge, Amount: p.Amount, Currency: p.Currency, Method: p.Method}); err != nil {
		return nil, err
	}
	account, err := q.GetAccount(ctx, paydb.GetAccountParams{TenantID: tenant, ID: p.AccountID})
	if err != nil {
		return nil, refusal.IfMissing(err, "account_id", id.Account, p.AccountID)
	}
	var o paydb.Order
	if p.OrderID != nil {
		if o, err = order.LockOpen(ctx, q, tenant, "order_id", *p.OrderID); err != nil {
			return nil, err
		}
	}
	switch currency := string(p.Currency); {
	case p.OrderID != nil && o.Currency != currency:
		return nil, refusal.New(refusal.CurrencyMismatch, fmt.Sprintf("currency: it is %s, but order %s is in %s.", currency, id.Order.Format(o.ID), o.Currency))
	case p.OrderID != nil && o.Total != p.Amount:
		return nil, refusal.New(refusal.AmountMismatch, fmt.Sprintf("amount: it is %s, but it must be the total of order %s, which is %s.",
			p.Currency.Format(p.Amount), id.Order.Format(o.ID), p.Currency.Format(o.Total)))
	case account.Currency != currency:
		return nil, refusal.New(refusal.CurrencyMismatch, fmt.Sprintf("currency: it is %s, but account %s is in %s.", currency, id.Account.Format(account.ID), account.Currency))
	}
	return digestParts{
		withLabels(p.Reference, p.Metadata, strconv.FormatInt(p.Amount, 10), string(p.Currency), p.Method,
			account.Name, orEmpty(account.Reference), strconv.FormatBool(p.OrderID != nil), orEmpty(o.Reference)),
		keyPart(account.KeyHash),
		keyPart(o.KeyHash),
	}, nil
}

func (p PayParams) insert(ctx context.Context, q *paydb.Queries, i identity) (kind, error) {
	row, err := q.CreatePayment(ctx, paydb.CreatePaymentParams{
		TenantID: i.Tenant, ID: i.ID, AccountID: p.AccountID, OrderID: p.OrderID, Amount: p.Amount, Currency: string(p.Currency),
		PaymentMethod: p.Method, Reference: p.Reference, Metadata: p.Metadata,
		KeyHash: i.keyHash, KeySequence: i.sequence, Provider: i.provider, ProviderReference: i.reference, Digest: string(i.digest),
	})
	return &paymentRow{row}, err
}

func (p PayParams) duplicate(ctx context.Context, q *paydb.Queries, tenant string) error {
	if p.Reference == nil {
		return pgx.ErrNoRows
	}
	holder, err := q.FindLivePaymentByReference(ctx, paydb.FindLivePaymentByReferenceParams{TenantID: tenant, Reference: *p.Reference})
	if err != nil {
		return err
	}
	matches := holder.AccountID == p.AccountID && reflect.DeepEqual(holder.OrderID, p.OrderID) &&
		holder.Amount == p.Amount && holder.Currency == string(p.Currency)
	return refusal.Duplicate(id.Payment.Format(holder.ID), matches)
}

// paymentRow is the [kind] that charges a payer.
type paymentRow struct{ paydb.Payment }

func lockPayment(ctx context.Context, q *paydb.Queries, ref Ref) (kind, time.Time, error) {
	locked, err := q.LockPayment(ctx, paydb.LockPaymentParams{TenantID: ref.Tenant, ID: ref.ID})
	return &paymentRow{locked.Payment}, locked.Now, err
}

func (p *paymentRow) describe() description {
	return description{
		Ref:      Ref{paydb.SourcePayment, p.TenantID, p.ID},
		state:    state{p.Status, p.Reason, p.Message, p.ProviderID, p.NextAction, p.CheckAt, p.Deadline},
		provider: p.Provider, accountID: p.AccountID, parentID: p.OrderID, reference: p.Reference,
		hold: ledger.Hold{Tenant: p.TenantID, From: ledger.Clearing(p.Currency), To: p.AccountID, Amount: p.Amount, Currency: p.Currency},
		request: provider.Request{
			Kind: provider.Charge, Reference: p.ProviderReference, Digest: provider.Digest(p.Digest), ID: p.ProviderID, CreatedAt: p.CreatedAt,
			Amount: p.Amount, Currency: money.Currency(p.Currency), Method: p.PaymentMethod,
		},
	}
}

func (p *paymentRow) answer() (idempotency.Answer, error) {
	return wire.ShowPayment(p.Payment).Answer()
}

func (p *paymentRow) reserve(ctx context.Context, q *paydb.Queries) error {
	return p.moveOrder(ctx, q, paydb.OrderOpen, paydb.OrderPaying)
}

func (p *paymentRow) finish(ctx context.Context, q *paydb.Queries, succeeded bool) error {
	if succeeded {
		return p.moveOrder(ctx, q, paydb.OrderPaying, paydb.OrderPaid)
	}
	return p.moveOrder(ctx, q, paydb.OrderPaying, paydb.OrderOpen)
}

func (p *paymentRow) moveOrder(ctx context.Context, q *paydb.Queries, from, to paydb.OrderStatus) (err error) {
	if p.OrderID != nil {
		_, err = order.Move(ctx, q, p.TenantID, *p.OrderID, from, to)
	}
	return err
}

func (p *paymentRow) save(ctx context.Context, q *paydb.Queries, s state) (int64, error) {
	if s.nextAction == nil {
		s.nextAction = map[string]string{} // nil would be NULL
	}
	p.Status, p.Reason, p.Message, p.ProviderID, p.NextAction, p.CheckAt, p.Deadline = s.status, s.reason, s.message, s.providerID, s.nextAction, s.checkAt, s.deadline
	return q.MovePayment(ctx, paydb.MovePaymentParams{
		TenantID: p.TenantID, ID: p.ID, Status: s.status, Reason: s.reason, Message: s.message,
		ProviderID: s.providerID, NextAction: s.nextAction, CheckAt: s.checkAt, Deadline: s.deadline,
	})
}

func (p *paymentRow) schedule(ctx context.Context, q *paydb.Queries, checkAt *time.Time) error {
	return q.SchedulePaymentCheck(ctx, paydb.SchedulePaymentCheckParams{TenantID: p.TenantID, ID: p.ID, CheckAt: checkAt})
}

func (p *paymentRow) renumber(ctx context.Context, q *paydb.Queries, n number) error {
	p.KeySequence, p.ProviderReference = n.sequence, n.reference
	return q.RenumberPayment(ctx, paydb.RenumberPaymentParams{TenantID: p.TenantID, ID: p.ID, KeySequence: n.sequence, ProviderReference: n.reference})
}
