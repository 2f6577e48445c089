package payment

import (
	"cmp"
	"context"
	"slices"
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

// RefundParams is what a client asks for in a refund.
type RefundParams struct {
	PaymentID uuid.UUID
	// Payment is that payment as it was just read, with no lock, or zero if there is none.
	Payment paydb.Payment
	// Amount is nil for all that is left.
	Amount *int64
	// Splits says which accounts give back how much. By default each gives back in proportion.
	Splits    []ledger.Split
	Reference *string
	Metadata  map[string]string
}

// Refund returns some of a payment once for req's key.
func (s *Service) Refund(ctx context.Context, req idempotency.Request, params RefundParams) (idempotency.Result, error) {
	return s.run(ctx, paydb.SourceRefund, req, params)
}

func (r RefundParams) links() links {
	l := links{account: r.Payment.AccountID, payment: r.PaymentID, reference: r.Reference, currency: r.Payment.Currency}
	l.splitAccounts, _ = ledger.Columns(r.Splits)
	return l
}

// digestParts has the amount as it was asked for: what is left may differ when it is resent.
func (r RefundParams) digestParts(known paydb.DescribeDraftsRow) digestParts {
	return digestParts{
		withOptions(r.Splits, r.Reference, r.Metadata, strconv.FormatInt(*cmp.Or(r.Amount, new(int64)), 10), known.PaymentProviderReference),
	}.withSplitAccounts(known)
}

func (r RefundParams) encode(d *draft) (jsontext.Value, error) {
	splitAccounts, splitAmounts := ledger.Columns(r.Splits)
	return json.Marshal(struct {
		commonColumns
		PaymentID     uuid.UUID   `json:"payment_id"`
		Amount        *int64      `json:"amount,omitzero"`
		SplitAccounts []uuid.UUID `json:"split_account_ids,omitzero"`
		SplitAmounts  []int64     `json:"split_amounts,omitzero"`
	}{d.columns(r.Metadata), r.PaymentID, r.Amount, splitAccounts, splitAmounts})
}

func (r RefundParams) explain(err error) error {
	return wire.Explain(err, append(wire.SplitFields(r.Splits), wire.Field{Name: "payment_id", ID: r.PaymentID})...)
}

// row has only what the first attempt needs. That much of a payment never changes once it has succeeded.
func (r RefundParams) row(d *draft) kind {
	if r.Amount == nil || r.Payment.Status != paydb.StatusSucceeded || r.Payment.Provider != d.provider {
		return nil
	}
	return &refundRow{paydb.Refund{
		TenantID: d.Tenant, ID: d.ID, PaymentID: r.PaymentID, Amount: *r.Amount, Currency: r.Payment.Currency,
		Status: paydb.StatusProcessing, Provider: d.provider, ProviderReference: d.reference, Digest: string(d.digest), CreatedAt: d.known.Now,
	}, r.Payment}
}

func insertRefunds(ctx context.Context, q *paydb.Queries, tenant, drafts string) (string, error) {
	return q.CreateRefunds(ctx, paydb.CreateRefundsParams{TenantID: tenant, Requests: drafts})
}

// refundRow is the [kind] that returns some of a payment. The payment's lock guards it.
type refundRow struct {
	paydb.Refund
	payment paydb.Payment
}

func lockRefunds(ctx context.Context, q *paydb.Queries, list idList) (rows []kind, now time.Time, err error) {
	locked, err := q.LockPaymentsOfRefunds(ctx, paydb.LockPaymentsOfRefundsParams(list))
	if err != nil {
		return nil, now, err
	}
	refunds, err := q.ListRefundsByID(ctx, paydb.ListRefundsByIDParams(list))
	for _, r := range refunds {
		if i := slices.IndexFunc(locked, func(l paydb.LockPaymentsOfRefundsRow) bool {
			return l.Payment.ID == r.PaymentID && l.Payment.TenantID == r.TenantID
		}); i >= 0 {
			rows, now = append(rows, &refundRow{r, locked[i].Payment}), locked[i].Now
		}
	}
	return rows, now, err
}

func (r *refundRow) set(s state) {
	r.Status, r.Reason, r.Message, r.ProviderID = s.status, s.reason, s.message, s.providerID
	r.CheckAt, r.Deadline, r.SucceededAt = s.checkAt, s.deadline, s.succeededAt
}

func (r *refundRow) describe() description {
	return description{
		Ref:      Ref{paydb.SourceRefund, r.TenantID, r.ID},
		state:    state{r.Status, r.Reason, r.Message, r.ProviderID, nil, r.CheckAt, r.Deadline, r.SucceededAt},
		provider: r.Provider, accountID: r.payment.AccountID,
		request: provider.Request{
			Kind: provider.Refund, Reference: r.ProviderReference, Digest: provider.Digest(r.Digest), ID: r.ProviderID, CreatedAt: r.CreatedAt,
			Amount: r.Amount, Currency: money.Currency(r.Currency), ChargeReference: r.payment.ProviderReference, ChargeID: r.payment.ProviderID,
			ChargeAmount: r.payment.Amount, ChargeMethod: r.payment.PaymentMethod,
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
