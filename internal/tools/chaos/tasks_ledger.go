package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/sekali/sekali/internal/tools/chaos/check"
)

// move returns the members of a transfer or a hold between the first two accounts.
func move(accounts []string, amount int) string {
	return fmt.Sprintf(`"from_account_id":%q,"to_account_id":%q,"amount":%d,"currency":"IDR"`, accounts[0], accounts[1], amount)
}

// splits returns a member that gives the first two accounts a tenth and a twentieth of an amount, or half of the time none.
func (s *shopper) splits(accounts []string, amount int) string {
	if s.oneIn(2) {
		return ""
	}
	return fmt.Sprintf(`,"splits":[{"account_id":%q,"amount":%d},{"account_id":%q,"amount":%d}]`, accounts[0], amount/10, accounts[1], amount/20)
}

func (s *shopper) transfer(more string) *check.Intent {
	return s.create("/v1/transfers", move(s.accounts(2), s.amount())+more)
}

func (s *shopper) transferBetween(from, to string, amount int) *check.Intent {
	return s.create("/v1/transfers", move([]string{from, to}, amount))
}

func (s *shopper) transferUnderTwoKeys() {
	reference := fmt.Sprintf(`,"reference":%q`, s.key())
	s.send(s.transfer(reference), s.transfer(reference))
}

// transaction passes money along a chain of accounts, so that a later transfer can be the one that is refused.
func (s *shopper) transaction() *check.Intent {
	accounts, transfers := s.accounts(5), make([]string, 2+s.random.IntN(3))
	for i := range transfers {
		transfers[i] = "{" + move(accounts[i:], s.amount()) + "}"
	}
	return s.create("/v1/transactions", `"transfers":[`+strings.Join(transfers, ",")+"]")
}

// reverse makes a transfer or a transaction, and reverses it. Sometimes it does that under two keys at once.
func (s *shopper) reverse() {
	member, original := "transfer_id", s.transfer("")
	if s.oneIn(2) {
		member, original = "transaction_id", s.transaction()
	}
	if id := s.send(original).ID; id != "" {
		s.sendAndRace(func() *check.Intent { return s.create("/v1/reversals", fmt.Sprintf(`%q:%q`, member, id)) })
	}
}

// hold places a hold and ends it. One in four has only a moment, and half of those are left to expire.
func (s *shopper) hold() {
	accounts, amount := s.accounts(4), s.amount()
	members, expires := move(accounts, amount), time.Time{}
	if s.oneIn(4) {
		expires = time.Now().Add(time.Duration(200+s.random.IntN(3000)) * time.Millisecond).Truncate(time.Millisecond)
		members += fmt.Sprintf(`,"expires_at":%q`, expires.Format(time.RFC3339Nano))
	}
	in := s.create("/v1/holds", members)
	in.Expires = expires
	id := s.send(in).ID
	if id == "" || (!expires.IsZero() && s.oneIn(2)) {
		return
	}
	sent := len(s.done)
	s.sendAndRace(func() *check.Intent {
		switch s.random.IntN(3) {
		case 0:
			return s.act("/v1/holds/"+id+"/void", "")
		case 1:
			return s.act("/v1/holds/"+id+"/capture", "")
		}
		return s.act("/v1/holds/"+id+"/capture", fmt.Sprintf(`"amount":%d`, amount/2)+s.splits(accounts[2:], amount/2))
	})
	if expires.IsZero() {
		s.voidIfFrozen(s.done[sent:]...)
	}
}

// voidIfFrozen voids a hold if every intent that should have ended it was a capture that a freeze refused. After any
// other refusal it does nothing, so that the checker reports a hold that is still open.
func (s *shopper) voidIfFrozen(intents ...*check.Intent) {
	var hold string
	for _, in := range intents {
		path, isCapture := strings.CutSuffix(in.Path, "/capture")
		if answer, _ := in.Answer(); !isCapture || answer.Code() != "ACCOUNT_FROZEN" {
			return
		}
		hold = path
	}
	s.send(s.act(hold+"/void", ""))
}
