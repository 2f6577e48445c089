package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/sekali/sekali/internal/pace"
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

func takeFromFrozen(kind string) planter {
	return sending(func(s *shopper) string {
		in := s.debit(kind, s.tenant.accounts)
		s.setFrozen(s.tenant.accounts[0], true)
		s.forceFrozen(false)
		s.send(in)
		s.setFrozen(s.tenant.accounts[0], false)
		return in.Key
	})
}

func refuseWithoutFreeze(s *shopper) string {
	in := s.transferBetween(s.tenant.accounts[0], s.tenant.accounts[1], 1000)
	s.forceFrozen(true)
	s.send(in)
	s.forceFrozen(false)
	return in.Key
}

// checkTheAudit plants an entry that is dated before its predecessor, and fails unless the audit reports it. A new account
// gets entry 1, and then two more while the clock is behind. Entry 2 must keep the time of entry 1. The account is then
// made to forget that time, so entry 3 goes back.
func (r *rig) checkTheAudit(ctx context.Context) error {
	const name, report = "an entry dated before its predecessor", "entry 3 is dated earlier than the one before"
	s := r.newShopper(ctx, r.tenants[0], "victim", 0)
	account := s.openAccount(false)
	post := func() { s.send(s.transferBetween(s.tenant.accounts[0], account, 1000)) }
	post()
	err := r.withClockOff(ctx, -time.Hour, func() {
		post()
		s.tamper("UPDATE payments.accounts SET last_entry_at = created_at - interval '1 day' WHERE tenant_id = '%s' AND %s = '%s'", s.tenant.name, key, s.done[0].Key)
		post()
	})
	if err = cmp.Or(err, s.err); err != nil {
		return fmt.Errorf("plant %s: %w", name, err)
	}
	pace.Sleep(ctx, clockLag)
	if _, err := r.runCommand(ctx, "audit", "--tenant", s.tenant.name); err == nil || !strings.Contains(err.Error(), report) {
		return errors.Join(fmt.Errorf("the audit missed %s: it should have said %q", name, report), err)
	}
	fmt.Printf("Planted %s, and the audit said %q.\n", name, report)
	return nil
}
