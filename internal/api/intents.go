package api

import (
	"context"
	"net/http"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/idempotency/idemecho"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/payment"
)

// standing is how a payment or a refund stands.
type standing struct {
	Status     paydb.Status `json:"status"`
	Reason     *string      `json:"reason"`
	Message    *string      `json:"message"`
	Provider   string       `json:"provider"`
	ProviderID *string      `json:"provider_id"`
}

// runIntent returns the operation that runs a payment or a refund once for a key.
func (s *server) runIntent(source paydb.Source, record func(context.Context, *paydb.Queries) (payment.Ref, error)) operation {
	return func(ctx context.Context, req idempotency.Request) (idempotency.Result, error) {
		return s.Payments.Do(ctx, source, req, func(ctx context.Context, tx *idempotency.Tx) (string, idempotency.Answer, error) {
			ref, err := record(ctx, paydb.New(tx))
			if err != nil {
				answer, err := orRefusal(idempotency.Answer{}, err)
				return "", answer, err
			}
			return ref.String(), idempotency.Answer{}, nil
		})
	}
}

// AnswerIntent answers the request that made a payment or a refund, as that now stands.
func AnswerIntent(ctx context.Context, q *paydb.Queries, ref payment.Ref) (idempotency.Answer, error) {
	if ref.Source == paydb.SourceRefund {
		row, err := q.GetRefund(ctx, paydb.GetRefundParams{TenantID: ref.Tenant, ID: ref.ID})
		if err != nil {
			return idempotency.Answer{}, err
		}
		body := showRefund(row)
		return answerIntent("/v1/refunds/"+body.ID, body, body.standing, "REFUND_DECLINED", problem{RefundID: body.ID})
	}
	row, err := paymentOf(ctx, q, ref.Tenant, ref.ID)
	if err != nil {
		return idempotency.Answer{}, err
	}
	body := showPayment(row)
	return answerIntent("/v1/payments/"+body.ID, body, body.standing, "PAYMENT_DECLINED", problem{PaymentID: body.ID})
}

func answerIntent[T paymentBody | refundBody](location string, body T, s standing, code string, failure problem) (answer idempotency.Answer, err error) {
	switch s.Status {
	case paydb.StatusSucceeded, paydb.StatusPending:
		answer, err = render(http.StatusCreated, body)
	case paydb.StatusFailed:
		detail := "The provider declined it, and no money moved."
		switch {
		case *s.Reason == payment.ReasonUnavailable:
			code, detail = "PROVIDER_UNAVAILABLE", "The provider could not take it. Try again with a new Idempotency-Key."
		case *s.Reason == payment.ReasonOperator:
			detail = "An operator found that it moved no money."
		case s.Message != nil:
			detail += " It says: " + *s.Message
		}
		failure.Problem = idemecho.NewProblem(http.StatusPaymentRequired, code, detail)
		answer, err = failure.answer()
	default:
		answer, err = render(http.StatusAccepted, body)
	}
	answer.Location = location
	return answer, err
}
