package payment_test

import (
	"fmt"
	"testing"

	"github.com/sekali/sekali/internal/dev/sandbox"
	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

func TestRetryNotificationAndRecoveryTogetherPostOnce(t *testing.T) {
	inBothModes(t, func(t *testing.T, s *shop) {
		b, c := s.Start(s.provider.Use), s.Start(s.provider.Use)
		acted, wake := s.holdReply(t)
		first := Later(s.pay(s.Client, sandbox.MethodOK))
		<-acted
		charge := s.charge()
		// The lease ends only once the payment is locked, or a recovery worker could settle it first.
		release := s.Hold("SELECT FROM payments.payments WHERE tenant_id = 'acme' FOR UPDATE")
		s.Exec("UPDATE payments.attempts SET send_by = now() - interval '1 second' WHERE tenant_id = 'acme'")
		s.Exec("UPDATE idempotency.keys SET lease_until = now() - interval '1 second' WHERE tenant_id = 'acme' AND intent IS NOT NULL")
		retry := Later(s.pay(b.Client, sandbox.MethodOK))
		notified := Later(func() Response { return c.Notify(WebhookSecret, "evt_1", charge) })
		wake()
		s.AwaitWaiters(4) // those three, and a recovery worker
		release()

		notified().Is(200)
		retry().Is(201).Replays(first())
		Equal(t, "entries", s.Count("payments.entries"), 2)
		s.provider.HasMoved(1, 0)
	})
}

func TestNotificationsInEveryOrderEndAlike(t *testing.T) {
	inBothModes(t, func(t *testing.T, s *shop) {
		events := []struct{ id, status string }{{"a", sandbox.Pending}, {"b", sandbox.Succeeded}, {"c", sandbox.Succeeded}}
		for n, order := range [][]int{{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}} {
			payment := s.Pay(NewKey(), s.account, 100, sandbox.MethodAbandoned).Has("status", "pending")
			op := sandbox.Operation{
				ID: payment.Field("provider_id"), Kind: "charge", Amount: "100.00", Currency: "IDR",
				Reference: Value[string](s.DB, "SELECT provider_reference FROM payments.payments WHERE provider_id = $1", payment.Field("provider_id")),
			}
			for _, i := range append(order, order...) {
				op.Status = events[i].status
				s.Notify(WebhookSecret, fmt.Sprint(n, events[i].id), op).Is(200)
			}
			s.Get(payment.Header.Get("Location")).Has("status", "succeeded")
			Equal(t, "entries", s.Count("payments.entries"), 2*(n+1))
		}
		Equal(t, "discrepancies", s.discrepancies(), "")
		Equal(t, "notifications", s.Count("payments.notifications"), 18)
	})
}

func TestLatePaidDoesNotUndoARefund(t *testing.T) {
	inBothModes(t, func(_ *testing.T, s *shop) {
		payment := s.paid()
		s.Refund("K", payment, 100000).Is(201)
		s.Notify(WebhookSecret, "evt_late", s.charge()).Is(200)
		s.Get("/v1/payments/"+payment).Has("amount_refunded", "100000.00")
		s.HasBalance(s.account, 0)
		s.provider.HasMoved(1, 1)
	})
}

func TestNotificationBeforeTheCallReturnsDecidesTheAnswer(t *testing.T) {
	inBothModes(t, func(t *testing.T, s *shop) {
		acted, release := s.holdReply(t)
		request := Later(s.pay(s.Client, sandbox.MethodAbandoned)) // whose own reply will say "pending"
		<-acted
		s.Notify(WebhookSecret, "evt_1", s.charge()).Is(200)
		s.Get("/v1/idempotency-keys?key=K").Has("data.0.state", "completed")
		release()
		request().Is(201).IsFirst().Has("status", "succeeded")
		s.HasBalance(s.account, 100000)
	})
}

func TestForgedNotificationDoesNotShadowTheRealOne(t *testing.T) {
	inBothModes(t, func(_ *testing.T, s *shop) {
		path := s.pay(s.Client, sandbox.MethodAbandoned)().Header.Get("Location")
		s.Notify("a guess", "evt_1", s.charge()).Fails(401, "UNAUTHENTICATED")
		s.Get(path).Has("status", "pending")
		s.Notify(WebhookSecret, "evt_1", s.charge()).Is(200)
		s.Get(path).Has("status", "succeeded")
	})
}

func TestNotificationIsAcknowledgedOnlyOnceItHasCommitted(t *testing.T) {
	inBothModes(t, func(t *testing.T, s *shop) {
		path := s.pay(s.Client, sandbox.MethodAbandoned)().Header.Get("Location")
		a, db := s.StartBehindProxy(s.provider.Use)
		db.DropRequest("SettleIntent")
		a.Notify(WebhookSecret, "evt_1", s.charge()).Is(503)
		Equal(t, "notifications", s.Count("payments.notifications"), 0)
		a.Notify(WebhookSecret, "evt_1", s.charge()).Is(200)
		s.Get(path).Has("status", "succeeded")
	})
}

func TestNotificationOfOtherMoneyNeedsReviewAndPostsNothing(t *testing.T) {
	t.Parallel()
	for _, other := range [][2]string{{"100000.01", "IDR"}, {"100000.00", "USD"}} {
		t.Run(other[0]+other[1], func(t *testing.T) {
			inBothModes(t, func(t *testing.T, s *shop) {
				path := s.pay(s.Client, sandbox.MethodAbandoned)().Header.Get("Location")
				op := s.charge()
				op.Amount, op.Currency = other[0], other[1]
				s.Notify(WebhookSecret, "evt_1", op).Is(200)
				s.Notify(WebhookSecret, "evt_2", s.charge()).Is(200)
				s.Get(path).Has("status", "needs_review").Has("reason", "amount_mismatch")
				Equal(t, "entries", s.Count("payments.entries"), 0)
				Equal(t, "discrepancies", s.discrepancies(), "amount_mismatch")
			})
		})
	}
}

func TestChargeThatWeFailedOrDoNotKnowIsRecordedForReview(t *testing.T) {
	inBothModes(t, func(t *testing.T, s *shop) {
		failed := s.pay(s.Client, sandbox.MethodDeclined)().Is(402)
		op := s.charge()
		stranger := op
		stranger.Reference = "not ours\x00"
		for _, eventID := range []string{"evt_1", "evt_2"} {
			s.Notify(WebhookSecret, eventID, op).Is(200)
			s.Notify(WebhookSecret, eventID, stranger).Is(200)
		}
		Equal(t, "discrepancies", s.discrepancies(), "succeeded_after_failure unknown_reference")
		s.Get(failed.Header.Get("Location")).Has("status", "failed")
		s.HasBalance(s.account, 0)
	})
}

func TestSecondChargeIsRecordedForReviewAndALateFailureIsPosted(t *testing.T) {
	inBothModes(t, func(t *testing.T, s *shop) {
		s.Refund("K", s.paid(), 5).Is(201)
		second, refund := s.charge(), s.provider.Moved("refund")[0]
		second.ID, refund.Status = "sb_second", sandbox.Declined
		s.Notify(WebhookSecret, "evt_1", second).Is(200)
		s.Notify(WebhookSecret, "evt_2", refund).Is(200)
		Equal(t, "discrepancies", s.discrepancies(), "duplicate")
		s.HasBalance(s.account, 100000)
	})
}

func TestProvidersMessagesNeverShowTheToken(t *testing.T) {
	inBothModes(t, func(_ *testing.T, s *shop) {
		path := s.pay(s.Client, sandbox.MethodAbandoned)().Header.Get("Location")
		op := s.charge()
		op.Status, op.Message = sandbox.Declined, sandbox.MethodAbandoned+" was\x00 refused"
		s.Notify(WebhookSecret, "evt_1", op).Is(200)
		s.Get(path).Has("status", "failed").Has("message", "[payment method] was refused")
	})
}
