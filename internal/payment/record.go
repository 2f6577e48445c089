package payment

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/money"
	"github.com/sekali/sekali/internal/order"
	"github.com/sekali/sekali/internal/provider"
	"github.com/sekali/sekali/internal/refusal"
)

// RecordPayment writes the intent to charge and reserves what it needs, or refuses.
// p holds what the client asked for.
func (s *Service) RecordPayment(ctx context.Context, q *paydb.Queries, req idempotency.Request, p paydb.CreatePaymentParams) (Ref, error) {
	ref := Ref{paydb.SourcePayment, req.Scope, id.New()}
	if s.Provider == nil {
		return ref, ErrNoProvider
	}
	err := s.Provider.Check(provider.Request{Kind: provider.Charge, Amount: p.Amount, Currency: money.Currency(p.Currency), Method: p.PaymentMethod})
	if err != nil {
		return ref, err
	}
	if _, err := q.GetAccount(ctx, paydb.GetAccountParams{TenantID: ref.Tenant, ID: p.AccountID}); err != nil {
		return ref, refusal.IfMissing(err, "account_id", id.Account, p.AccountID)
	}
	err = s.reservePayment(ctx, q, ref, p)
	if err == nil {
		p.TenantID, p.ID, p.Provider, p.KeyHash = ref.Tenant, ref.ID, s.Provider.Name(), HashKey(req.Key)
		p.KeySequence, err = q.CountPaymentsUnderKey(ctx, paydb.CountPaymentsUnderKeyParams{TenantID: ref.Tenant, KeyHash: p.KeyHash})
	}
	if err == nil {
		p.ProviderReference, err = deriveReference(ctx, q, req, p.KeySequence)
	}
	if err == nil {
		err = inserted(q.CreatePayment(ctx, p))
	}
	return ref, preferDuplicate(ctx, q, ref, p.Reference, err)
}

func (s *Service) reservePayment(ctx context.Context, q *paydb.Queries, ref Ref, p paydb.CreatePaymentParams) error {
	if p.OrderID != nil {
		o, err := order.LockOpen(ctx, q, ref.Tenant, "order_id", *p.OrderID)
		switch {
		case err != nil:
			return err
		case o.Currency != p.Currency:
			return refusal.New(refusal.CurrencyMismatch, "The order is in "+o.Currency+".")
		case o.Total != p.Amount:
			return refusal.New(refusal.AmountMismatch, "The order's total is "+money.Currency(o.Currency).Format(o.Total)+".")
		}
		if _, err := order.Move(ctx, q, ref.Tenant, o.ID, paydb.OrderOpen, paydb.OrderPaying); err != nil {
			return err
		}
	}
	return paymentHold(ref.Tenant, p.AccountID, p.Amount, p.Currency).Place(ctx, q)
}

// RecordRefund writes the intent to refund and reserves its amount, or refuses. r
// holds what the client asked for, where an Amount of zero means all that is left.
func (s *Service) RecordRefund(ctx context.Context, q *paydb.Queries, req idempotency.Request, r paydb.CreateRefundParams) (Ref, error) {
	ref := Ref{paydb.SourceRefund, req.Scope, id.New()}
	if s.Provider == nil {
		return ref, ErrNoProvider
	}
	row, err := q.LockPayment(ctx, paydb.LockPaymentParams{TenantID: ref.Tenant, ID: r.PaymentID})
	if err != nil {
		return ref, refusal.IfMissing(err, "payment_id", id.Payment, r.PaymentID)
	}
	p := row.Payment
	r.Amount, err = s.reserveRefund(ctx, q, p, r.Amount)
	if err == nil {
		r.TenantID, r.ID, r.Currency, r.Provider, r.KeyHash = ref.Tenant, ref.ID, p.Currency, p.Provider, HashKey(req.Key)
		r.KeySequence, err = q.CountRefundsUnderKey(ctx, paydb.CountRefundsUnderKeyParams{TenantID: ref.Tenant, KeyHash: r.KeyHash})
	}
	if err == nil {
		r.ProviderReference, err = deriveReference(ctx, q, req, r.KeySequence)
	}
	if err == nil {
		err = inserted(q.CreateRefund(ctx, r))
	}
	return ref, preferDuplicate(ctx, q, ref, r.Reference, err)
}

func (s *Service) reserveRefund(ctx context.Context, q *paydb.Queries, p paydb.Payment, asked int64) (amount int64, err error) {
	left := p.Amount - p.AmountRefunded - p.AmountReserved
	amount = cmp.Or(asked, left)
	switch {
	case p.Status != paydb.StatusSucceeded:
		return 0, refusal.New(refusal.PaymentNotRefundable, "The payment's status is "+string(p.Status)+".")
	case !s.serves(p.Provider):
		return 0, refusal.New(refusal.PaymentNotRefundable, "The payment was made through "+p.Provider+", which is no longer in use.")
	case left == 0 || amount > left:
		return 0, refusal.New(refusal.RefundExceedsPayment, "The payment has "+money.Currency(p.Currency).Format(left)+" left to refund.")
	}
	if err := s.Provider.Check(refundRequest(p, amount)); err != nil {
		return 0, err
	}
	if err := refundHold(p, amount).Place(ctx, q); err != nil {
		return 0, err
	}
	return amount, q.AdjustRefundTotals(ctx, paydb.AdjustRefundTotalsParams{TenantID: p.TenantID, ID: p.ID, Reserved: amount})
}

// errReferenceTaken is left over only if the reference's holder failed a moment later, which frees it.
var errReferenceTaken = fmt.Errorf("%w: the reference was in use", idempotency.ErrUnavailable)

func inserted(rows int64, err error) error {
	if err == nil && rows == 0 {
		return errReferenceTaken
	}
	return err
}

// preferDuplicate replaces a refusal with DUPLICATE_REFERENCE if the reference has a holder. When an
// intent is sent twice, its twin is why the order is not open or nothing is left to refund.
func preferDuplicate(ctx context.Context, q *paydb.Queries, ref Ref, reference *string, err error) error {
	refused, ok := errors.AsType[*refusal.Error](err)
	if reference == nil || (!errors.Is(err, errReferenceTaken) && (!ok || refused.Code == refusal.NotFound)) {
		return err
	}
	var holder uuid.UUID
	var lookup error
	if params := (paydb.FindLivePaymentByReferenceParams{TenantID: ref.Tenant, Reference: *reference}); ref.Source == paydb.SourcePayment {
		holder, lookup = q.FindLivePaymentByReference(ctx, params)
	} else {
		holder, lookup = q.FindLiveRefundByReference(ctx, paydb.FindLiveRefundByReferenceParams(params))
	}
	switch {
	case errors.Is(lookup, pgx.ErrNoRows):
		return err
	case lookup != nil:
		return lookup
	}
	return refusal.Duplicate(id.KindOf(ref.Source).Format(holder), false)
}

// HashKey returns what an intent keeps of its idempotency key.
func HashKey(key string) []byte {
	sum := sha256.Sum256([]byte(key))
	return sum[:]
}

// deriveReference names an intent to the provider. Nothing random goes into it, so if the intent's rows
// are lost, the client's retry arrives at the same name and is not charged again. A key that is reused
// after its retention has a higher sequence, and so a new name.
func deriveReference(ctx context.Context, q *paydb.Queries, req idempotency.Request, sequence int64) (string, error) {
	salt, err := q.GetSalt(ctx, req.Scope)
	mac := hmac.New(sha256.New, salt)
	mac.Write(fmt.Appendf(nil, "%s\n%s\n%d", req.Endpoint, req.Key, sequence))
	return hex.EncodeToString(mac.Sum(nil)[:16]), err
}
