package main

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/sekali/sekali/internal/tools/chaos/check"
)

// sending returns a planter that sends real requests, while the database is tampered with.
func sending(do func(*shopper) (subject string)) planter {
	return func(ctx context.Context, r *rig) (string, error) {
		s := r.newShopper(ctx, r.tenants[0], "victim", 0)
		subject := do(s)
		return subject, s.err
	}
}

func (s *shopper) tamper(format string, parts ...any) {
	s.err = cmp.Or(s.err, s.postgres.Exec(s.ctx, fmt.Sprintf(format, parts...)))
}

func (s *shopper) loseKey(key string) {
	s.tamper("DELETE FROM idempotency.keys WHERE tenant_id = '%s' AND key = '%s'", s.tenant.name, key)
}

// forceFrozen changes all of the tenant's own accounts, with no request.
func (s *shopper) forceFrozen(frozen bool) {
	s.tamper("UPDATE payments.accounts SET frozen = %t WHERE tenant_id = '%s' AND NOT clearing", frozen, s.tenant.name)
}

func runBothWays(s *shopper) string {
	first, second := s.premiumBothWays()
	s.send(first)
	s.loseKey(first.Key)
	s.send(second)
	return first.Key
}

func runAfterCancel(s *shopper) string {
	in := s.order(1000)
	s.cancelKey(in)
	s.loseKey(in.Key)
	s.send(in)
	return in.Key
}

func cancelToAnotherAnswer(s *shopper) string {
	in := s.order(1000)
	s.send(in)
	s.tamper("UPDATE idempotency.keys SET location = '/v1/orders/other' WHERE tenant_id = '%s' AND key = '%s'", s.tenant.name, in.Key)
	s.cancelKey(in)
	return in.Key
}

func takeFromFrozen(s *shopper) string {
	in := s.transferBetween(s.tenant.accounts[0], s.tenant.accounts[1], 1000)
	s.setFrozen(s.tenant.accounts[0], true)
	s.forceFrozen(false)
	s.send(in)
	s.setFrozen(s.tenant.accounts[0], false)
	return in.Key
}

func refuseWithoutFreeze(s *shopper) string {
	in := s.transferBetween(s.tenant.accounts[0], s.tenant.accounts[1], 1000)
	s.forceFrozen(true)
	s.send(in)
	s.forceFrozen(false)
	return in.Key
}

// retryPastRetention sends an order again while the clock is so far ahead that its key has expired.
func retryPastRetention(s *shopper) string {
	in := s.order(1000)
	s.send(in)
	s.err = cmp.Or(s.err, s.withClockOff(s.ctx, 25*time.Hour, func() { in.Record(s.retryUntilFinal(s.ctx, s.tenant, in, in.Body)...) }))
	return in.Key
}

var clockPlant = plant{"a step of the clock past the retention", sending(retryPastRetention), check.Twice, "order %s made 2 rows"}
