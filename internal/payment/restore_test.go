package payment_test

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/sekali/sekali/internal/dev/sandbox"
	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

// lose runs trade, and then restores the database to before it.
func (s *shop) lose(trade func()) {
	restore := s.Backup()
	trade()
	s.Stop()
	restore()
	s.Instance = s.Start(s.provider.Use, NoWait)
}

// If either changes, a payment that an earlier release made and a restore lost is charged again.
func TestReferenceAndDigestNeverChange(t *testing.T) {
	inBothModes(t, func(t *testing.T, s *shop) {
		s.Exec("UPDATE payments.tenants SET salt = sha256('')")
		account := s.Post("/v1/accounts", "A", `{"name":"Shop","currency":"IDR","reference":"a"}`).ID()
		order := s.Post("/v1/orders", "O", `{"currency":"IDR","reference":"o","items":[{"sku":"A","quantity":1,"unit_price":100}]}`).ID()
		payment := s.Pay("K", account, 100, sandbox.MethodOK, forOrder(order), `"reference":"p","metadata":{"b":"2","a":"1"}`).Is(201).ID()
		s.Refund("K", payment, 40).Is(201)
		charge, refund := s.provider.Moved("charge")[0], s.provider.Moved("refund")[0]
		Equal(t, "the charge", charge.Reference+" "+charge.Digest, "6a88f3b938376c5e52a351cc0a476dd3 d2aeecca98b2.71e393c68e75.a3e581ae4fec")
		Equal(t, "the refund", refund.Reference+" "+refund.Digest, "42105cb8c811ac8a2cd822097653e25e 9ed59e0414c0")
	})
}

func TestLostKeyUsedForAnotherPaymentDoesNotAdoptItsCharge(t *testing.T) {
	inBothModes(t, func(t *testing.T, s *shop) {
		order, otherOrder, otherAccount := s.Order(100), s.Order(100), s.Account()
		others := map[string]string{
			"account":   PaymentBody(otherAccount, 100, sandbox.MethodOK),
			"order":     PaymentBody(s.account, 100, sandbox.MethodOK, forOrder(otherOrder)),
			"amount":    PaymentBody(s.account, 101, sandbox.MethodOK),
			"method":    PaymentBody(s.account, 100, sandbox.MethodFlaky),
			"reference": PaymentBody(s.account, 100, sandbox.MethodOK, `"reference":"r"`),
			"metadata":  PaymentBody(s.account, 100, sandbox.MethodOK, `"metadata":{"a":"b"}`),
		}
		s.lose(func() {
			for key := range others {
				if key == "order" {
					s.Pay(key, s.account, 100, sandbox.MethodOK, forOrder(order)).Is(201)
				} else {
					s.Pay(key, s.account, 100, sandbox.MethodOK).Is(201)
				}
			}
		})
		for key, body := range others {
			s.Retry(func() Response { return s.Post("/v1/payments", key, body) }).Is(201).Has("status", "succeeded")
		}
		s.provider.HasMoved(2*len(others), 0)
		Equal(t, "discrepancies", s.discrepancies(), strings.TrimSpace(strings.Repeat("unknown_reference ", len(others))))

		s.ExpireKeys() // the key's next use comes after the number that was skipped
		s.Post("/v1/payments", "account", others["account"]).Is(201)
		s.provider.HasMoved(2*len(others)+1, 0)
	})
}

func TestLostPaymentIsAdoptedThoughItsAccountsHaveBeenRenamed(t *testing.T) {
	inBothModes(t, func(_ *testing.T, s *shop) {
		fees := s.Account()
		pay := func() Response { return s.Pay("K", s.account, 100, sandbox.MethodOK, Splits(Split(fees, 10))) }
		s.lose(func() { pay().Is(201) })
		for _, account := range []string{s.account, fees} {
			s.Patch("/v1/accounts/"+account, NewKey(), `{"name":"Renamed"}`).Is(200)
		}
		s.Retry(pay).Is(201).Has("status", "succeeded")
		s.provider.HasMoved(1, 0)
	})
}

func TestLostPaymentWithSplitsIsToldApartByTheirAccounts(t *testing.T) {
	inBothModes(t, func(_ *testing.T, s *shop) {
		splitTo := func(accountKey string) string {
			seller := s.Post("/v1/accounts", accountKey, `{"name":"Seller","currency":"IDR"}`).ID()
			return `"splits":[{"account_id":"` + seller + `","amount":10}]`
		}
		pay := func(key, splits string) {
			s.Retry(func() Response { return s.Pay(key, s.account, 100, sandbox.MethodOK, splits) }).Is(201)
		}
		s.lose(func() {
			pay("resent", splitTo("A"))
			pay("reused", splitTo("A"))
		})
		pay("resent", splitTo("A"))
		s.provider.HasMoved(2, 0)
		pay("reused", splitTo("B"))
		s.provider.HasMoved(3, 0)
	})
}

// loseCharge returns the charge of a payment of 100000 under the key K, which a restore has lost.
func (s *shop) loseCharge() sandbox.Operation {
	s.lose(func() { s.pay(s.Client, sandbox.MethodOK)().Is(201) })
	return s.provider.Moved("charge")[0]
}

func (s *shop) openDiscrepancies() int {
	return s.Count("payments.discrepancies WHERE closed_at IS NULL")
}

func TestLostPaymentIsAdoptedAfterItsKeyWasUsedForAnother(t *testing.T) {
	inBothModes(t, func(t *testing.T, s *shop) {
		lost, resend := s.loseCharge(), s.pay(s.Client, sandbox.MethodOK)
		s.Notify(WebhookSecret, "evt_1", lost).Is(200)
		s.Pay("K", s.account, 7, sandbox.MethodOK).Is(201)
		s.ExpireKeys()
		resend().Is(201).Has("provider_id", lost.ID)
		s.provider.HasMoved(2, 0)
		Equal(t, "open discrepancies", s.openDiscrepancies(), 0)

		s.ExpireKeys() // it is adopted once, so the same request is now a new payment
		resend().Is(201)
		s.provider.HasMoved(3, 0)
		s.HasBalance(s.account, 200007)
	})
}

func TestLostPaymentIsAdoptedWhenAFailedOneHasItsReference(t *testing.T) {
	inBothModes(t, func(t *testing.T, s *shop) {
		lost := s.loseCharge()
		s.provider.Intercept(outage)
		s.Retry(func() Response { return s.Pay("K", s.account, 7, sandbox.MethodOK) }).Fails(402, "PROVIDER_UNAVAILABLE")
		s.provider.Restore()
		s.Notify(WebhookSecret, "evt_1", lost).Is(200)
		s.ExpireKeys()
		s.Retry(s.pay(s.Client, sandbox.MethodOK)).Is(201).Has("provider_id", lost.ID)
		s.provider.HasMoved(1, 0)
		Equal(t, "open discrepancies", s.openDiscrepancies(), 0)

		lost.Status = sandbox.Declined // news of the charge reaches the payment that has it
		s.Notify(WebhookSecret, "evt_2", lost).Is(200)
		s.Get("/v1/adjustments").Lists("data", "kind", "reversal")
	})
}

func TestResendAndNotificationOfALostChargeLeaveNoDiscrepancyOpen(t *testing.T) {
	for first, lock := range map[string]string{
		"notification": "LOCK payments.discrepancies IN SHARE MODE",
		"resend":       "LOCK payments.attempts IN SHARE MODE",
	} {
		t.Run(first+" first", func(t *testing.T) {
			inBothModes(t, func(t *testing.T, s *shop) {
				lost := s.loseCharge()
				racers := []func() Response{func() Response { return s.Notify(WebhookSecret, "evt_1", lost) }, s.pay(s.Client, sandbox.MethodOK)}
				if first == "resend" {
					slices.Reverse(racers)
				}
				release := s.Hold(lock)
				winner := Later(racers[0])
				Eventually(t, "the winner to wait for longer than a group would", func() bool {
					return s.Count("pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock' AND query_start < now() - interval '600 ms'") > 0
				})
				var answered atomic.Bool // on a slow machine, the loser can pass between two of the winner's tries
				loser := Later(func() Response { defer answered.Store(true); return racers[1]() })
				Eventually(t, "the loser to wait", func() bool { return answered.Load() || s.Waiters() >= 2 })
				release()
				Equal(t, "the statuses, added", winner().Status+loser().Status, 200+201)
				s.HasBalance(s.account, 100000)
				s.provider.HasMoved(1, 0)
				Equal(t, "open discrepancies", s.openDiscrepancies(), 0)
			})
		})
	}
}

func TestReplyToALostPaymentIsNoDiscrepancyOnceItWasResent(t *testing.T) {
	inBothModes(t, func(t *testing.T, s *shop) {
		restore := s.Backup()
		acted, release := s.holdReply(t)
		first := Later(s.pay(s.Client, sandbox.MethodOK))
		<-acted
		restore()
		s.pay(s.Start(s.provider.Use).Client, sandbox.MethodOK)().Is(201)
		release()
		first()
		s.HasBalance(s.account, 100000)
		s.provider.HasMoved(1, 0)
		Equal(t, "discrepancies", s.discrepancies(), "")
	})
}

func TestNotificationOfALostChargeDoesNotSettleAnotherPayment(t *testing.T) {
	inBothModes(t, func(t *testing.T, s *shop) {
		s.provider.Intercept(dropAllButCapabilities)
		path := s.pay(s.Client, sandbox.MethodOK)().Is(202).Header.Get("Location")
		lost := s.charge()
		lost.Digest = "another"
		s.Notify(WebhookSecret, "evt_1", lost).Is(200)
		s.Get(path).Has("status", "processing")
		Equal(t, "discrepancies", s.discrepancies(), "unknown_reference")
	})
}

func TestAccountAndOrderWithNoKeyHashProveNoDifference(t *testing.T) {
	inBothModes(t, func(_ *testing.T, s *shop) {
		trade := func(beforePaying func()) {
			account := s.Post("/v1/accounts", "A", `{"name":"Shop","currency":"IDR"}`).ID()
			order := s.Post("/v1/orders", "O", `{"currency":"IDR","items":[{"sku":"A","quantity":1,"unit_price":100}]}`).ID()
			beforePaying()
			s.Pay("K", account, 100, sandbox.MethodOK, forOrder(order)).Is(201)
		}
		s.lose(func() {
			trade(func() {
				s.Exec("UPDATE payments.accounts SET key_hash = NULL")
				s.Exec("UPDATE payments.orders SET key_hash = NULL")
			})
		})
		trade(func() {})
		s.provider.HasMoved(1, 0)
	})
}

func TestReferenceIsKeptWhileASendUnderItMayArrive(t *testing.T) {
	w := NewWorld(t)
	s := &shop{World: w, provider: w.StartSandbox(sandbox.Config{})}
	s.Instance = s.Start(s.provider.Use, NoWait)
	s.account = s.Account()
	s.lose(func() { s.pay(s.Client, sandbox.MethodOK, `"reference":"lost"`)().Is(201) })

	delayed := make(chan []byte, 1)
	s.provider.OnSend(func(_ http.ResponseWriter, r *http.Request, _ func(http.ResponseWriter)) {
		body, _ := io.ReadAll(r.Body)
		delayed <- body
		panic(http.ErrAbortHandler)
	})
	send := s.pay(s.Client, sandbox.MethodOK)
	send().Is(202)
	Eventually(t, "an attempt that finds the lost charge", func() bool { return s.discrepancies() != "" })
	Equal(t, "payments that have moved on", s.Count("payments.payments WHERE key_sequence > 0"), 0)

	// It arrives after the provider has forgotten the key.
	s.provider.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest("POST", "/charges", bytes.NewReader(<-delayed)))
	s.Retry(send).Is(201).Has("provider_id", s.provider.Moved("charge")[1].ID)
	s.provider.HasMoved(2, 0)
}
