package payment

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/ledger"
	"github.com/sekali/sekali/db/money"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/provider"
	"github.com/sekali/sekali/internal/wire"
)

// PayParams is what a client asks for in a payment.
type PayParams struct {
	AccountID       uuid.UUID
	LiableAccountID *uuid.UUID
	OrderID         *uuid.UUID
	Amount          int64
	Currency        money.Currency
	Splits          []ledger.Split
	Method          string
	Customer        string
	OffSession      bool
	ExpiresAt       *time.Time
	Reference       *string
	Metadata        map[string]string
}

// Pay charges a payer once for req's key, and credits an account.
func (s *Service) Pay(ctx context.Context, req idempotency.Request, params PayParams) (idempotency.Result, error) {
	return s.run(ctx, paydb.SourcePayment, req, params)
}

func (p PayParams) links() links {
	l := links{account: p.AccountID, order: *cmp.Or(p.OrderID, &uuid.Nil), reference: p.Reference, currency: string(p.Currency)}
	l.splitAccounts, _ = ledger.Columns(p.Splits)
	return l
}

// digestParts leaves ExpiresAt out, since a resend after a restore may have to give a later one. It leaves out the
// liable account too, which has no part in the charge.
func (p PayParams) digestParts(known paydb.DescribeDraftsRow) digestParts {
	fields := withOptions(p.Splits, p.Reference, p.Metadata, strconv.FormatInt(p.Amount, 10), string(p.Currency), p.Method,
		known.AccountName, known.AccountReference, strconv.FormatBool(p.OrderID != nil), known.OrderReference)
	if p.Customer != "" || p.OffSession { // every other request keeps the digest that the provider has stored
		fields = append([]string{"saved", p.Customer, strconv.FormatBool(p.OffSession)}, fields...)
	}
	return digestParts{fields, keyPart(known.AccountKeyHash), keyPart(known.OrderKeyHash)}.withSplitAccounts(known)
}

func (p PayParams) encode(d *draft) (jsontext.Value, error) {
	splitAccounts, splitAmounts := ledger.Columns(p.Splits)
	return json.Marshal(struct {
		commonColumns
		AccountID       uuid.UUID      `json:"account_id"`
		LiableAccountID *uuid.UUID     `json:"liable_account_id,omitzero"`
		OrderID         *uuid.UUID     `json:"order_id,omitzero"`
		Amount          int64          `json:"amount"`
		Currency        money.Currency `json:"currency"`
		Method          string         `json:"payment_method"`
		SplitAccounts   []uuid.UUID    `json:"split_account_ids"`
		SplitAmounts    []int64        `json:"split_amounts"`
		Customer        string         `json:"customer,omitzero"`
		OffSession      bool           `json:"off_session,omitzero"`
		Deadline        *time.Time     `json:"deadline,omitzero"`
	}{d.columns(p.Metadata), p.AccountID, p.LiableAccountID, p.OrderID, p.Amount, p.Currency, p.Method, splitAccounts, splitAmounts, p.Customer, p.OffSession, p.ExpiresAt})
}

func (p PayParams) explain(err error) error {
	if refused, ok := errors.AsType[*ledger.Refusal](err); ok && refused.Resource == "order" {
		return wire.Explain(err, wire.Field{Name: "order_id", ID: refused.ID})
	}
	fields := []wire.Field{{Name: "account_id", ID: p.AccountID}}
	if p.LiableAccountID != nil {
		fields = append(fields, wire.Field{Name: "liable_account_id", ID: *p.LiableAccountID})
	}
	return wire.Explain(err, append(fields, wire.SplitFields(p.Splits)...)...)
}

// row has only what the first attempt needs, which is all that a new intent is used for.
func (p PayParams) row(d *draft) kind {
	return &paymentRow{paydb.Payment{
		TenantID: d.Tenant, ID: d.ID, AccountID: p.AccountID, Amount: p.Amount, Currency: string(p.Currency), PaymentMethod: p.Method,
		Customer: p.Customer, OffSession: p.OffSession, Deadline: p.ExpiresAt,
		Status: paydb.StatusProcessing, Provider: d.provider, ProviderReference: d.reference, Digest: string(d.digest), CreatedAt: d.known.Now,
	}}
}

func insertPayments(ctx context.Context, q *paydb.Queries, tenant, drafts string) (string, error) {
	return q.CreatePayments(ctx, paydb.CreatePaymentsParams{TenantID: tenant, Requests: drafts})
}

// paymentRow is the [kind] that charges a payer.
type paymentRow struct{ paydb.Payment }

func lockPayments(ctx context.Context, q *paydb.Queries, list idList) (rows []kind, now time.Time, err error) {
	locked, err := q.LockPayments(ctx, paydb.LockPaymentsParams(list))
	for _, l := range locked {
		rows, now = append(rows, &paymentRow{l.Payment}), l.Now
	}
	return rows, now, err
}

func (p *paymentRow) set(s state) {
	p.Status, p.Reason, p.Message, p.ProviderID, p.NextAction = s.status, s.reason, s.message, s.providerID, s.nextAction
	p.CheckAt, p.Deadline, p.SucceededAt = s.checkAt, s.deadline, s.succeededAt
}

func (p *paymentRow) describe() description {
	return description{
		Ref:      Ref{paydb.SourcePayment, p.TenantID, p.ID},
		state:    state{p.Status, p.Reason, p.Message, p.ProviderID, p.NextAction, p.CheckAt, p.Deadline, p.SucceededAt},
		provider: p.Provider, accountID: p.AccountID, cancelRequested: p.CancelRequested,
		request: provider.Request{
			Kind: provider.Charge, Reference: p.ProviderReference, Digest: provider.Digest(p.Digest), ID: p.ProviderID, CreatedAt: p.CreatedAt,
			Amount: p.Amount, Currency: money.Currency(p.Currency), Method: p.PaymentMethod,
			Customer: p.Customer, OffSession: p.OffSession, ExpiresAt: *cmp.Or(p.Deadline, &time.Time{}),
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
