package payment

import (
	"cmp"
	"context"
	"strconv"
	"time"

	"github.com/google/uuid"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/ledger"
	"github.com/sekali/sekali/db/money"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/provider"
	"github.com/sekali/sekali/internal/refusal"
	"github.com/sekali/sekali/internal/wire"
)

// RefundParams is what a client asks for in a refund.
type RefundParams struct {
	PaymentID uuid.UUID
	// AccountID is the payment's account. It decides only which requests this one takes turns with.
	AccountID uuid.UUID
	// Amount is nil for all that is left.
	Amount *int64
	// Splits says which accounts give back how much. By default each gives back in proportion.
	Splits    []ledger.Split
	Reference *string
	Metadata  map[string]string
}

// Refund returns some of a payment once for req's key.
func (s *Service) Refund(ctx context.Context, req idempotency.Request, params RefundParams) (idempotency.Result, error) {
	req.Row = id.Account.Format(params.AccountID)
	return s.run(ctx, paydb.SourceRefund, req, params)
}

// digestParts has the amount as it was asked for: what is left may differ when it is resent.
func (r RefundParams) digestParts(ctx context.Context, q *paydb.Queries, tenant string) (digestParts, error) {
	payment, err := q.GetPayment(ctx, paydb.GetPaymentParams{TenantID: tenant, ID: r.PaymentID})
	if err != nil {
		return nil, refusal.IfMissing(err, "payment_id", id.Payment, r.PaymentID)
	}
	parts := digestParts{withOptions(r.Splits, r.Reference, r.Metadata, strconv.FormatInt(*cmp.Or(r.Amount, new(int64)), 10), payment.ProviderReference)}
	return parts.withSplitAccounts(ctx, q, tenant, r.Splits)
}

func (r RefundParams) insert(ctx context.Context, q *paydb.Queries, i identity, adapter provider.Provider) error {
	params := paydb.CreateRefundParams{
		TenantID: i.Tenant, ID: i.ID, PaymentID: r.PaymentID, Amount: r.Amount, Reference: r.Reference, Metadata: r.Metadata,
		KeyHash: i.keyHash, KeySequence: i.sequence, Provider: i.provider, ProviderReference: i.reference, Digest: string(i.digest),
	}
	params.SplitAccountIds, params.SplitAmounts = ledger.Columns(r.Splits)
	if err := ledger.Check(q.CreateRefund(ctx, params)); err != nil {
		return refusal.Explain(err, append(refusal.SplitFields(r.Splits), refusal.Field{Name: "payment_id", ID: r.PaymentID})...)
	}
	// Only now is the amount known. An error rolls the refund back.
	created, _, err := lockRefund(ctx, q, i.Ref)
	if err != nil {
		return err
	}
	return adapter.Check(created.describe().request)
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

func (r *refundRow) describe() description {
	return description{
		Ref:      Ref{paydb.SourceRefund, r.TenantID, r.ID},
		state:    state{r.Status, r.Reason, r.Message, r.ProviderID, nil, r.CheckAt, r.Deadline},
		provider: r.Provider, accountID: r.payment.AccountID,
		request: provider.Request{
			Kind: provider.Refund, Reference: r.ProviderReference, Digest: provider.Digest(r.Digest), ID: r.ProviderID, CreatedAt: r.CreatedAt,
			Amount: r.Amount, Currency: money.Currency(r.Currency), ChargeReference: r.payment.ProviderReference, ChargeID: r.payment.ProviderID,
		},
	}
}

func (r *refundRow) answer() (idempotency.Answer, error) { return wire.ShowRefund(r.Refund).Answer() }

func (r *refundRow) schedule(ctx context.Context, q *paydb.Queries, checkAt *time.Time) error {
	return q.ScheduleRefundCheck(ctx, paydb.ScheduleRefundCheckParams{TenantID: r.TenantID, ID: r.ID, CheckAt: checkAt})
}

func (r *refundRow) renumber(ctx context.Context, q *paydb.Queries, n number) error {
	return q.RenumberRefund(ctx, paydb.RenumberRefundParams{TenantID: r.TenantID, ID: r.ID, KeySequence: n.sequence, ProviderReference: n.reference})
}
