package main

import (
	"strings"

	"github.com/sekali/sekali/internal/tools/chaos/check"
)

// errand is one thing that a shopper does, with one intent or several.
type errand struct {
	// even and ledger are how often it is chosen in each mix, out of 1,000.
	even, ledger int
	// released is set if the first release can serve it.
	released bool
	do       func(*shopper)
}

var errands = []errand{
	{360, 860, true, func(s *shopper) { s.send(s.transfer("")) }},
	{20, 6, true, (*shopper).transferUnderTwoKeys},
	{60, 8, false, func(s *shopper) { s.send(s.transaction()) }},
	{40, 4, false, (*shopper).reverse},
	{120, 50, false, (*shopper).hold},

	{70, 6, true, (*shopper).checkOut},
	{30, 3, true, func(s *shopper) { s.pay(s.amount(), "") }},
	{10, 1, true, (*shopper).payAndLeave},
	{30, 3, false, (*shopper).payAndCancel},
	{50, 6, false, (*shopper).payOut},

	{30, 4, false, (*shopper).payAndDispute},
	{20, 2, false, (*shopper).payAndRefundAtProvider},
	{10, 2, false, (*shopper).payAndReverseAtProvider},
	{10, 2, false, (*shopper).refundAndFail},
	{20, 3, false, (*shopper).subscribe},

	{90, 32, true, (*shopper).retryLate},
	{30, 8, true, (*shopper).misuseKey},
}

func (s *shopper) chooseErrand() errand {
	for {
		roll := s.random.IntN(1000)
		for _, e := range errands {
			share := e.even
			if s.Mix == "ledger" {
				share = e.ledger
			}
			if roll -= share; roll >= 0 {
				continue
			}
			if e.released || !s.released.Load() {
				return e
			}
			break
		}
	}
}

// retryLate sends a request again, long after its answer.
func (s *shopper) retryLate() {
	if in := s.earlierIntent(); in != nil {
		in.Record(s.retryUntilFinal(s.ctx, s.tenant, in, in.Body)...)
	}
}

// misuseKey sends another valid request under a key that has an answer.
func (s *shopper) misuseKey() {
	if in := s.earlierIntent(); in != nil && in.Expires.IsZero() && strings.Contains(in.Body, in.Key) {
		in.Misuses = append(in.Misuses, s.retryUntilFinal(s.ctx, s.tenant, in, strings.Replace(in.Body, in.Key, "other", 1))...)
	}
}

func (s *shopper) earlierIntent() *check.Intent {
	if len(s.done) == 0 {
		return nil
	}
	return s.done[s.random.IntN(len(s.done))]
}
