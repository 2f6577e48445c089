package payment

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/ledger"
	"github.com/sekali/sekali/db/money"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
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
	Splits    []ledger.Split
	Method    string
	Reference *string
	Metadata  map[string]string
}

// Pay charges a payer once for req's key, and credits an account.
func (s *Service) Pay(ctx context.Context, req idempotency.Request, params PayParams) (idempotency.Result, error) {
	req.Row = id.Account.Format(params.AccountID)
	return s.run(ctx, paydb.SourcePayment, req, params)
}

func (p PayParams) digestParts(ctx context.Context, q *paydb.Queries, tenant string) (digestParts, error) {
	account, err := q.GetAccount(ctx, paydb.GetAccountParams{TenantID: tenant, ID: p.AccountID})
	var order paydb.Order
	if err == nil && p.OrderID != nil {
		order, err = q.GetOrder(ctx, paydb.GetOrderParams{TenantID: tenant, ID: *p.OrderID})
	}
	if err != nil && !errors.Is(err, pgx.ErrNoRows) { // insert refuses what is missing
		return nil, err
	}
	return digestParts{
		withOptions(p.Splits, p.Reference, p.Metadata, strconv.FormatInt(p.Amount, 10), string(p.Currency), p.Method,
			account.Name, orEmpty(account.Reference), strconv.FormatBool(p.OrderID != nil), orEmpty(order.Reference)),
		keyPart(account.KeyHash),
		keyPart(order.KeyHash),
	}.withSplitAccounts(ctx, q, tenant, p.Splits)
}

func (p PayParams) insert(ctx context.Context, q *paydb.Queries, i identity, adapter provider.Provider) error {
	if err := adapter.Check(provider.Request{Kind: provider.Charge, Amount: p.Amount, Currency: p.Currency, Method: p.Method}); err != nil {
		return err
	}
	params := paydb.CreatePaymentParams{
		TenantID: i.Tenant, ID: i.ID, AccountID: p.AccountID, OrderID: p.OrderID, Amount: p.Amount, Currency: string(p.Currency),
		PaymentMethod: p.Method, Reference: p.Reference, Metadata: p.Metadata,
		KeyHash: i.keyHash, KeySequence: i.sequence, Provider: i.provider, ProviderReference: i.reference, Digest: string(i.digest),
	}
	params.SplitAccountIds, params.SplitAmounts = ledger.Columns(p.Splits)
	err := ledger.Check(q.CreatePayment(ctx, params))
	if refused, ok := errors.AsType[*ledger.Refusal](err); ok && refused.Resource == "order" {
		return refusal.Explain(err, refusal.Field{Name: "order_id", ID: refused.ID})
	}
	return refusal.Explain(err, append([]refusal.Field{{Name: "account_id", ID: p.AccountID}}, refusal.SplitFields(p.Splits)...)...)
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
		provider: p.Provider, accountID: p.AccountID,
		request: provider.Request{
			Kind: provider.Charge, Reference: p.ProviderReference, Digest: provider.Digest(p.Digest), ID: p.ProviderID, CreatedAt: p.CreatedAt,
			Amount: p.Amount, Currency: money.Currency(p.Currency), Method: p.PaymentMethod,
		},
	}
}

func (p *paymentRow) answer() (idempotency.Answer, error) {
	return wire.ShowPayment(p.Payment).Answer()
}

func (p *paymentRow) schedule(ctx context.Context, q *paydb.Queries, checkAt *time.Time) error {
	return q.SchedulePaymentCheck(ctx, paydb.SchedulePaymentCheckParams{TenantID: p.TenantID, ID: p.ID, CheckAt: checkAt})
}

func (p *paymentRow) renumber(ctx context.Context, q *paydb.Queries, n number) error {
	return q.RenumberPayment(ctx, paydb.RenumberPaymentParams{TenantID: p.TenantID, ID: p.ID, KeySequence: n.sequence, ProviderReference: n.reference})
}
