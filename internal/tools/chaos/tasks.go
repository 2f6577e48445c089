package main

import (
	"slices"
	"strings"

	"github.com/sekali/sekali/internal/tools/chaos/check"
)

// task is one thing that a shopper does, with one intent or several.
type task struct {
	// even and ledger are how often it is chosen in each mix, out of 10,000.
	even, ledger int
	do           func(*shopper)
}

var tasks = []task{
	{2000, 7830, func(s *shopper) { s.send(s.transfer("")) }},
	{200, 20, (*shopper).transferUnderTwoKeys},
	{600, 30, func(s *shopper) { s.send(s.transaction()) }},
	{400, 20, (*shopper).reverse},
	{1200, 200, (*shopper).hold},

	{0, 600, func(s *shopper) { s.send(s.order(s.amount())) }},
	{700, 40, (*shopper).checkOut},
	{300, 5, func(s *shopper) { s.pay(s.amount(), "") }},
	{100, 5, (*shopper).payAndLeave},
	{300, 20, (*shopper).payAndCancel},
	{500, 30, (*shopper).payOut},

	{300, 15, (*shopper).payAndDispute},
	{200, 10, (*shopper).payAndRefundAtProvider},
	{100, 5, (*shopper).payAndReverseAtProvider},
	{100, 5, (*shopper).refundAndFail},
	{200, 24, (*shopper).subscribe},

	{900, 255, (*shopper).retryLate},
	{300, 60, (*shopper).misuseKey},
}

// laterTasks wait until an upgrade or a restore is over. The last release cannot serve them, and the resender does not know them.
var laterTasks = []task{
	{300, 400, func(s *shopper) { s.send(s.premium("sql")) }},
	{300, 300, func(s *shopper) { s.send(s.premium("idemsql")) }},
	{200, 30, func(s *shopper) { s.send(s.premiumBothWays()) }},
	{400, 80, (*shopper).giveUp},
	{200, 10, (*shopper).freeze},
	{200, 6, (*shopper).oweAndRepay},
}

var allTasks = slices.Concat(tasks, laterTasks)

// inMix returns the one of two values that is for the run's mix.
func (l load) inMix(even, ledger int) int {
	if l.Mix == "ledger" {
		return ledger
	}
	return even
}

// runTask chooses a task, and does it unless it must wait.
func (s *shopper) runTask() {
	roll, choices := s.random.IntN(10_000), allTasks
	if s.basicOnly.Load() {
		choices = tasks
	}
	for _, t := range choices {
		if roll -= s.inMix(t.even, t.ledger); roll < 0 {
			t.do(s)
			return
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
