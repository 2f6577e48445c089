package main

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/sekali/sekali/internal/tools/chaos/check"
)

const (
	shoppers          = 96
	accountsPerTenant = 12 // few, so that requests contend for them
)

// methods lists the sandbox's payment methods, each repeated in proportion to how often it is chosen.
var methods = []string{
	"pm_ok", "pm_ok", "pm_ok", "pm_ok", "pm_ok", "pm_ok", "pm_ok", "pm_ok", "pm_ok", "pm_ok", "pm_ok", "pm_ok",
	"pm_declined", "pm_pending", "pm_pending", "pm_abandoned", "pm_slow", "pm_timeout", "pm_lost_reply", "pm_flaky",
}

// shopper is a client that does one thing after another. Each intent's key is also written into what it
// makes, which is how the checker traces a row to its intent.
type shopper struct {
	*rig
	ctx    context.Context
	tenant *tenant
	random *rand.Rand
	name   string
	keys   int
	done   []*check.Intent
	err    error
}

func (r *rig) newShopper(ctx context.Context, t *tenant, name string, stream uint64) *shopper {
	return &shopper{rig: r, ctx: ctx, tenant: t, name: name, random: rand.New(rand.NewPCG(r.Seed, stream))}
}

// shop runs the shoppers while scenario does.
func (r *rig) shop(ctx context.Context, scenario func(context.Context) error) error {
	reviewing, stop := context.WithCancel(ctx)
	reviewed := make(chan int, 1)
	go func() { reviewed <- r.review(reviewing) }()
	defer func() {
		if stop(); r.NoKeys {
			fmt.Printf("%7d settled by an operator\n", <-reviewed)
		}
	}()

	var over atomic.Bool
	group, ctx := errgroup.WithContext(ctx)
	for n := range uint64(shoppers) {
		group.Go(func() error {
			s := r.newShopper(ctx, r.tenants[n%tenantCount], fmt.Sprint("shopper", n), n)
			for !over.Load() && s.err == nil {
				s.act()
			}
			return s.err
		})
	}
	group.Go(func() error {
		defer over.Store(true)
		return scenario(ctx)
	})
	return group.Wait()
}

func (r *rig) openAccounts(ctx context.Context) error {
	for _, t := range r.tenants {
		s := r.newShopper(ctx, t, "founder", 0)
		for n := range accountsPerTenant {
			t.accounts = append(t.accounts, s.send(s.create("/v1/accounts", fmt.Sprintf(`"name":"Account","currency":"IDR","allow_negative":%t`, n == 0))))
		}
		if s.err != nil {
			return s.err
		}
	}
	return nil
}

func (s *shopper) act() {
	switch roll := s.random.IntN(100); {
	case roll < 70:
		s.send(s.transfer(""))
	case roll < 72: // one intent under two keys
		reference := fmt.Sprintf(`,"reference":%q`, s.key())
		s.send(s.transfer(reference), s.transfer(reference))
	case roll < 84:
		s.checkOut()
	case roll < 87:
		s.pay(s.amount(), "")
	case roll < 88: // a client that never comes back
		s.abandon(s.payment(s.amount(), ""))
	case len(s.done) == 0:
	case roll < 97: // a retry that comes long after
		in := s.done[s.random.IntN(len(s.done))]
		in.Record(s.retryUntilFinal(s.ctx, s.tenant, in, in.Body)...)
	default: // a key that is used again for something else
		in := s.done[s.random.IntN(len(s.done))]
		in.Misuses = append(in.Misuses, s.retryUntilFinal(s.ctx, s.tenant, in, strings.Replace(in.Body, in.Key, "other", 1))...)
	}
}

func (s *shopper) transfer(more string) *check.Intent {
	accounts := s.random.Perm(accountsPerTenant)
	return s.create("/v1/transfers", fmt.Sprintf(`"from_account_id":%q,"to_account_id":%q,"amount":%d,"currency":"IDR"%s`,
		s.tenant.accounts[accounts[0]], s.tenant.accounts[accounts[1]], s.amount(), more))
}

func (s *shopper) order(price int) *check.Intent {
	return s.create("/v1/orders", fmt.Sprintf(`"currency":"IDR","items":[{"sku":"first","quantity":1,"unit_price":%d}]`, price))
}

func (s *shopper) checkOut() {
	total := s.amount()
	made := s.order(total)
	order := s.send(made)
	if s.random.IntN(3) == 0 {
		in := &check.Intent{Method: http.MethodPatch, Path: "/v1/orders/" + order, Key: s.key()}
		in.Body = fmt.Sprintf(`{"add_items":[{"sku":%q,"quantity":1,"unit_price":500}]}`, in.Key)
		s.send(in)
		total += 500
	}
	var cancelling sync.WaitGroup
	defer cancelling.Wait()
	if s.random.IntN(10) == 0 {
		cancelling.Go(func() {
			made.Cancels = s.retryUntilFinal(s.ctx, s.tenant, &check.Intent{Method: http.MethodDelete, Path: "/v1/orders/" + order}, "")
		})
	}
	s.pay(total, order)
}

// pay makes a payment, and may then refund it. Sometimes it pays an order under two keys at once.
func (s *shopper) pay(amount int, order string) {
	payments := []*check.Intent{s.payment(amount, order)}
	if order != "" && s.random.IntN(5) == 0 {
		payments = append(payments, s.payment(amount, order))
	}
	if payment := s.send(payments...); payment != "" && s.random.IntN(4) == 0 {
		refunds := make([]*check.Intent, 1+s.random.IntN(3)) // the third is one too many
		for i := range refunds {
			refunds[i] = s.create("/v1/refunds", fmt.Sprintf(`"payment_id":%q,"amount":%d`, payment, amount*2/5))
		}
		s.send(refunds...)
	}
}

func (s *shopper) payment(amount int, order string) *check.Intent {
	members := fmt.Sprintf(`"account_id":%q,"amount":%d,"currency":"IDR","payment_method":%q`,
		s.tenant.accounts[s.random.IntN(accountsPerTenant)], amount, methods[s.random.IntN(len(methods))])
	if order != "" {
		members += fmt.Sprintf(`,"order_id":%q`, order)
	}
	return s.create("/v1/payments", members)
}

func (s *shopper) amount() int { return 1000 * (1 + s.random.IntN(200)) }

func (s *shopper) key() string {
	s.keys++
	return fmt.Sprint(s.name, "-", s.keys)
}

func (s *shopper) create(path, members string) *check.Intent {
	key := s.key()
	return &check.Intent{Method: http.MethodPost, Path: path, Key: key, Body: fmt.Sprintf(`{%s,"metadata":{"key":%q}}`, members, key)}
}

// send runs intents concurrently, and sends one in five as a double or a triple click. It returns the id of
// something that they made, if they did.
func (s *shopper) send(intents ...*check.Intent) (id string) {
	if s.err != nil {
		return ""
	}
	var group errgroup.Group
	ids := make([]string, len(intents))
	for i, in := range intents {
		copies := max(1, s.random.IntN(10)-6)
		group.Go(func() (err error) {
			ids[i], err = s.runIntent(s.ctx, s.tenant, in, copies)
			return err
		})
	}
	s.err, s.done = group.Wait(), append(s.done, intents...)
	return cmp.Or(ids...)
}

func (s *shopper) abandon(in *check.Intent) {
	s.sendOnce(s.ctx, s.instances[s.random.IntN(len(s.instances))].url, s.tenant, in)
}
