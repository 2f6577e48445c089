// Package check compares what clients were told with the database and with the
// provider's books. It imports no product code, so that no bug can be in both.
package check

import (
	"context"
	"fmt"
)

// Rule names a way in which the guarantee can be broken.
type Rule string

// The rules.
const (
	Twice      Rule = "done twice"
	Lost       Rule = "acknowledged and lost"
	Unexpected Rule = "done though refused, or never asked for"
	Changed    Rule = "answer changed"
	Wrong      Rule = "wrong"
	Stuck      Rule = "stuck"
)

// Violation is one breach of a rule.
type Violation struct {
	Rule   Rule
	Detail string
}

func (v Violation) String() string { return string(v.Rule) + ": " + v.Detail }

// Checker judges a run once its clients have stopped.
type Checker struct {
	History                  *History
	DatabaseURL, ProviderURL string
	// Upgraded says that the last release served a part of the run. It shows an event with fewer members.
	Upgraded bool
}

// verdict gathers violations.
type verdict []Violation

func (v *verdict) add(rule Rule, detail string) { *v = append(*v, Violation{rule, detail}) }

// Check returns every violation.
func (c Checker) Check(ctx context.Context) ([]Violation, error) {
	stuck, err := c.Stuck(ctx)
	if err != nil {
		return nil, err
	}
	b, err := c.readBooks(ctx)
	if err != nil {
		return nil, err
	}
	c.History.mu.Lock()
	defer c.History.mu.Unlock()

	var v verdict
	for _, s := range stuck {
		v.add(Stuck, fmt.Sprintf("%s %s is %s", s.Kind, s.ID, s.State))
	}
	for _, in := range c.History.intents {
		v.checkReplies(in)
	}
	v.checkRows(c.History.intents, b)
	v.checkActions(c.History.intents, b)
	v.checkPremiums(c.History.intents)
	v.checkFreezes(c.History.intents, b)
	v.checkTransactions(b)
	v.checkAdjustments(c.History.adjustments, b)
	v.checkRestore(c.History.restore, b)
	v.checkProvider(b)
	v.checkBalances(b)
	v.checkDebts(b)
	v.checkOrders(b)
	v.checkFeeds(c.History.feeds, b, c.Upgraded)
	if c.Upgraded {
		c.History.forgetChecksums()
	}
	v.checkDeliveries(c.History.deliveries, c.History.feeds, c.History.clockSteps, b)
	return v, nil
}
