package payment

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/google/uuid"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/ledger"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/wire"
)

// A cancellation makes the call that a poll makes at a payment's deadline, and settles the payment in the
// same way. It is an effect of the engine's only so that its key is answered, and tried until it is.

// Cancel cancels a payment at the provider, once for req's key. If the payer pays first, the payment succeeds.
func (s *Service) Cancel(ctx context.Context, req idempotency.Request, paymentID uuid.UUID) (idempotency.Result, error) {
	if s.Provider == nil {
		req.Invalid = cmp.Or(req.Invalid, ErrNoProvider)
	}
	req.Row = id.Payment.Format(paymentID)
	return s.cancellations.Do(ctx, req, func(ctx context.Context, tx *idempotency.Tx) (string, idempotency.Answer, error) {
		in, err := s.lock(ctx, tx, Ref{paydb.SourcePayment, req.Scope, paymentID})
		if refused, ok := errors.AsType[*wire.Refusal](wire.IfMissing(err, "id", id.Payment, paymentID)); ok {
			answer, err := refused.Answer()
			return "", answer, err
		}
		switch {
		case err != nil:
			return "", idempotency.Answer{}, err
		case in.final():
			answer, err := answerCancellation(in)
			return "", answer, err
		}
		// Each key needs an intent of its own, and several may cancel one payment.
		return in.String() + "/" + id.New().String(), idempotency.Answer{},
			in.q.RequestCancellation(ctx, paydb.RequestCancellationParams{TenantID: in.Tenant, ID: in.ID})
	})
}

func (s *Service) newCancellations() (*idempotency.External, error) {
	lock := func(ctx context.Context, tx *idempotency.Tx, tenant, cancellation string) (*intent, error) {
		paymentID, _, _ := strings.Cut(cancellation, "/")
		return s.lock(ctx, tx, Ref{paydb.SourcePayment, tenant, id.Payment.Parse(paymentID)})
	}
	return idempotency.NewExternal(s.Engine, idempotency.ExternalConfig{
		Endpoint: "POST /v1/payments/:id/cancel", Timeout: s.Timeout, Lease: s.Lease, MaxRecovering: concurrency(s.Provider, maxRecovering),
		Prepare: func(ctx context.Context, tx *idempotency.Tx, a idempotency.Attempt) (idempotency.Call, error) {
			in, err := lock(ctx, tx, a.Scope, a.Intent)
			if err != nil {
				return nil, err
			}
			return s.prepareCancellation(in), nil
		},
		Answer: func(ctx context.Context, tx *idempotency.Tx, tenant, cancellation string) (idempotency.Answer, error) {
			in, err := lock(ctx, tx, tenant, cancellation)
			if err != nil {
				return idempotency.Answer{}, err
			}
			return answerCancellation(in)
		},
	})
}

func (s *Service) prepareCancellation(in *intent) idempotency.Call {
	switch {
	case in.final():
		return nil
	case in.status != paydb.StatusPending || !s.serves(in.Source, in.provider): // there is nothing to cancel yet, so try again later
		return func(context.Context) idempotency.Report { return idempotency.Report{} }
	}
	payment := in.description
	return func(ctx context.Context) idempotency.Report {
		result := s.call(ctx, s.Provider.Cancel, payment.request)
		settle := func(ctx context.Context, tx *idempotency.Tx) error {
			in, err := s.lock(ctx, tx, payment.Ref)
			if err != nil {
				return err
			}
			return s.settle(ctx, in, payment.request.Reference, result)
		}
		return idempotency.Report{Settle: settle, Late: settle, RetryAfter: result.RetryAfter, Row: id.Account.Format(payment.accountID)}
	}
}

func answerCancellation(in *intent) (idempotency.Answer, error) {
	if in.final() && in.reason != wire.ReasonCancelled {
		return (&wire.Refusal{
			Code:   ledger.ErrPaymentNotCancellable,
			Detail: "id: payment " + in.String() + " has " + string(in.status) + " already, and only one that has not ended can be cancelled.",
		}).Answer()
	}
	payment, _ := in.kind.(*paymentRow)
	return wire.ShowPayment(payment.Payment).CancellationAnswer()
}
