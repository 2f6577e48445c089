package payment

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/ledger"
	"github.com/sekali/sekali/internal/money"
	"github.com/sekali/sekali/internal/provider"
	"github.com/sekali/sekali/internal/refusal"
	"github.com/sekali/sekali/internal/wire"
)

// RefundParams is what a client asks for in a refund.
type RefundParams struct {
	PaymentID uuid.UUID
	// AccountID is the payment's account. It decides only which requests this one takes turns with.
	AccountID uuid.UUID
	// Amount is zero for all that is left.
	Amount    int64
	Reference *string
	Metadata  map[string]string
}

// Refund returns some of a payment once for req's key.
func (s *Service) Refund(ctx context.Context, req idempotency.Request, params RefundParams) (idempotency.Result, error) {
	req.Row = id.Account.Format(params.AccountID)
	return s.run(ctx, paydb.SourceRefund, req, &refundDraft{RefundParams: params})
}

type refundDraft struct {
	RefundParams
	payment paydb.Payment // as check has locked it
}

func (r *refundDraft) left() int64 {
	return r.payment.Amount - r.payment.AmountRefunded - r.payment.AmountReserved
}

func (r *refundDraft) amount() int64 { return cmp.Or(r.Amount, r.left()) }

func (r *refundDraft) check(ctx context.Context, q *paydb.Queries, tenant string, adapter provider.Provider) (digestParts, error) {
	locked, err := q.LockPayment(ctx, paydb.LockPaymentParams{TenantID: tenant, ID: r.PaymentID})
	if err != nil {
		return nil, refusal.IfMissing(err, "payment_id", id.Payment, r.PaymentID)
	}
	r.payment = locked.Payment
	switch p, name := r.payment, id.Payment.Format(r.PaymentID); {
	case p.Status != paydb.StatusSucceeded:
		return nil, refusal.New(refusal.PaymentNotRefundable, fmt.Sprintf("payment_id: the status of payment %s is %s, and only one that has succeeded can be refunded.", name, p.Status))
	case p.Provider != adapter.Name():
		return nil, refusal.New(refusal.PaymentNotRefundable, fmt.Sprintf("payment_id: payment %s was made through %s, which is no longer in use.", name, p.Provider))
	case r.left() == 0 || r.amount() > r.left():
		return nil, refusal.New(refusal.RefundExceedsPayment, fmt.Sprintf("amount: payment %s has %s %s left to refund.", name, money.Currency(p.Currency).Format(r.left()), p.Currency))
	}
	// The digest has the amount as it was asked for: what is left may differ when it is resent.
	parts := digestParts{withLabels(r.Reference, r.Metadata, strconv.FormatInt(r.Amount, 10), r.payment.ProviderReference)}
	return parts, adapter.Check(refundRequest(r.payment, r.amount()))
}

func (r *refundDraft) insert(ctx context.Context, q *paydb.Queries, i identity) (kind, error) {
	row, err := q.CreateRefund(ctx, paydb.CreateRefundParams{
		TenantID: i.Tenant, ID: i.ID, PaymentID: r.PaymentID, Amount: r.amount(), AskedForAll: new(r.Amount == 0), Currency: r.payment.Currency,
		Reference: r.Reference, Metadata: r.Metadata,
		KeyHash: i.keyHash, KeySequence: i.sequence, Provider: i.provider, ProviderReference: i.reference, Digest: string(i.digest),
	})
	return &refundRow{row, r.payment}, err
}

func (r *refundDraft) duplicate(ctx context.Context, q *paydb.Queries, tenant string) error {
	if r.Reference == nil {
		return pgx.ErrNoRows
	}
	holder, err := q.FindLiveRefundByReference(ctx, paydb.FindLiveRefundByReferenceParams{TenantID: tenant, Reference: *r.Reference})
	if err != nil {
		return err
	}
	sameAmount := holder.Amount == r.Amount
	if r.Amount == 0 { // an older release did not record what was asked, but a refund of all leaves nothing
		sameAmount = *cmp.Or(holder.AskedForAll, new(r.left() == 0))
	}
	return refusal.Duplicate(id.Refund.Format(holder.ID), holder.PaymentID == r.PaymentID && sameAmount)
}

// refundRow is the [kind] that returns some of a payment. The payment's lock guards it.
type refundRow struct {
	paydb.Refund
	payment paydb.Payment
}

func lockRefund(ctx context.Context, q *paydb.Queries, ref Ref) (kind, time.Time, error) {
	locked, err := q.LockPaymentOfRefund(ctx, paydb.LockPaymentOfRefundParams{TenantID: ref.Tenant, RefundID: ref.ID})
	if err != nil {
		return nil, locked.Now, err
	}
	row, err := q.GetRefund(ctx, paydb.GetRefundParams{TenantID: ref.Tenant, ID: ref.ID})
	return &refundRow{row, locked.Payment}, locked.Now, err
}

func refundRequest(p paydb.Payment, amount int64) provider.Request {
	return provider.Request{
		Kind: provider.Refund, Amount: amount, Currency: money.Currency(p.Currency), ChargeReference: p.ProviderReference, ChargeID: p.ProviderID,
	}
}

func (r *refundRow) describe() description {
	request := refundRequest(r.payment, r.Amount)
	request.Reference, request.Digest, request.ID, request.CreatedAt = r.ProviderReference, provider.Digest(r.Digest), r.ProviderID, r.CreatedAt
	return description{
		Ref:      Ref{paydb.SourceRefund, r.TenantID, r.ID},
		state:    state{r.Status, r.Reason, r.Message, r.ProviderID, nil, r.CheckAt, r.Deadline},
		provider: r.Provider, accountID: r.payment.AccountID, parentID: &r.PaymentID, reference: r.Reference,
		hold:    ledger.Hold{Tenant: r.TenantID, From: r.payment.AccountID, To: ledger.Clearing(r.Currency), Amount: r.Amount, Currency: r.Currency},
		request: request,
	}
}

func (r *refundRow) answer() (idempotency.Answer, error) { return wire.ShowRefund(r.Refund).Answer() }

func (r *refundRow) reserve(ctx context.Context, q *paydb.Queries) error {
	return q.AdjustRefundTotals(ctx, paydb.AdjustRefundTotalsParams{TenantID: r.TenantID, ID: r.PaymentID, Reserved: r.Amount})
}

func (r *refundRow) finish(ctx context.Context, q *paydb.Queries, succeeded bool) error {
	totals := paydb.AdjustRefundTotalsParams{TenantID: r.TenantID, ID: r.PaymentID, Reserved: -r.Amount}
	if succeeded {
		totals.Refunded = r.Amount
	}
	return q.AdjustRefundTotals(ctx, totals)
}

func (r *refundRow) save(ctx context.Context, q *paydb.Queries, s state) (int64, error) {
	r.Status, r.Reason, r.Message, r.ProviderID, r.CheckAt, r.Deadline = s.status, s.reason, s.message, s.providerID, s.checkAt, s.deadline
	return q.MoveRefund(ctx, paydb.MoveRefundParams{
		TenantID: r.TenantID, ID: r.ID, Status: s.status, Reason: s.reason, Message: s.message,
		ProviderID: s.providerID, CheckAt: s.checkAt, Deadline: s.deadline,
	})
}

func (r *refundRow) schedule(ctx context.Context, q *paydb.Queries, checkAt *time.Time) error {
	return q.ScheduleRefundCheck(ctx, paydb.ScheduleRefundCheckParams{TenantID: r.TenantID, ID: r.ID, CheckAt: checkAt})
}

func (r *refundRow) renumber(ctx context.Context, q *paydb.Queries, n number) error {
	r.KeySequence, r.ProviderReference = n.sequence, n.reference
	return q.RenumberRefund(ctx, paydb.RenumberRefundParams{TenantID: r.TenantID, ID: r.ID, KeySequence: n.sequence, ProviderReference: n.reference})
}
