package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/sekali/sekali/internal/tools/chaos/check"
)

// load has the flags that choose what the clients send.
type load struct {
	Clients  uint64 `default:"96"                    help:"How many clients send at once."`
	Accounts int    `default:"12" help:"How many accounts each tenant has. The fewer they are, the more requests contend for them."`
	Mix      string `default:"even" enum:"even,ledger" help:"Send every kind of request often (even), or mostly transfers and the other cheap kinds (ledger)."`
}

// Validate is called by kong.
func (l load) Validate() error {
	if l.Clients < tenantCount || l.Accounts < 5 { // the longest transaction names five
		return fmt.Errorf("--clients must be at least %d, and --accounts at least 5", tenantCount)
	}
	return nil
}

// shopper is a client that does one task after another. Each intent's key is also written into what it
// makes, which is how the checker traces a row to its intent.
type shopper struct {
	*rig
	ctx    context.Context
	tenant *tenant
	random *rand.Rand
	name   string
	done   []*check.Intent
	err    error
}

func (r *rig) newShopper(ctx context.Context, t *tenant, name string, stream uint64) *shopper {
	return &shopper{rig: r, ctx: ctx, tenant: t, name: name, random: rand.New(rand.NewPCG(r.Seed, stream))}
}

// shop runs the shoppers, and a follower of each tenant's feed, while scenario does.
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
	for n := range r.Clients {
		group.Go(func() error {
			s := r.newShopper(ctx, r.tenants[n%tenantCount], fmt.Sprint("shopper", n), n)
			for !over.Load() && s.err == nil {
				s.runTask()
			}
			return s.err
		})
	}
	for _, t := range r.tenants {
		group.Go(func() error { return r.follow(ctx, t, &over) })
	}
	group.Go(func() error {
		defer over.Store(true)
		return scenario(ctx)
	})
	return group.Wait()
}

// openAccounts opens each tenant's accounts. One in four may go below zero, and those are where money comes from.
func (r *rig) openAccounts(ctx context.Context) error {
	var group errgroup.Group
	for _, t := range r.tenants {
		group.Go(func() error {
			s := r.newShopper(ctx, t, "founder", 0)
			for n := range r.Accounts {
				t.accounts = append(t.accounts, s.openAccount(n%4 == 0))
			}
			return s.err
		})
	}
	return group.Wait()
}

func (s *shopper) oneIn(n int) bool { return s.random.IntN(n) == 0 }

func (s *shopper) amount() int { return 1000 * (1 + s.random.IntN(200)) }

// accounts returns n different accounts of the tenant.
func (s *shopper) accounts(n int) (chosen []string) {
	for len(chosen) < n {
		if account := s.tenant.accounts[s.random.IntN(len(s.tenant.accounts))]; !slices.Contains(chosen, account) {
			chosen = append(chosen, account)
		}
	}
	return chosen
}

func (s *shopper) key() string { return fmt.Sprint(s.name, "-", s.tenant.keys.Add(1)) }

func (s *shopper) create(path, members string) *check.Intent {
	key := s.key()
	return &check.Intent{Method: http.MethodPost, Path: path, Key: key, Body: fmt.Sprintf(`{%s,"metadata":{"key":%q}}`, members, key)}
}

// act returns an intent that changes a resource, and makes no row of its own.
func (s *shopper) act(path, members string) *check.Intent {
	return &check.Intent{Method: http.MethodPost, Path: path, Key: s.key(), Body: "{" + members + "}"}
}

// send runs intents concurrently, and sends some as a double or a triple click. It returns
// something that they made, if they did.
func (s *shopper) send(intents ...*check.Intent) resource {
	if s.err != nil {
		return resource{}
	}
	var group errgroup.Group
	made := make([]resource, len(intents))
	for i, in := range intents {
		copies := 1
		if s.oneIn(s.inMix(5, 40)) {
			copies = 2 + s.random.IntN(2)
		}
		group.Go(func() (err error) {
			made[i], err = s.runIntent(s.ctx, s.tenant, in, copies)
			return err
		})
	}
	s.err, s.done = group.Wait(), append(s.done, intents...)
	return cmp.Or(made...)
}

func (s *shopper) get(path string) check.Reply {
	return s.final(s.retryUntilFinal(s.ctx, s.tenant, &check.Intent{Method: http.MethodGet, Path: path}, ""))
}

// read decodes what a GET shows, and stops the shopper unless it succeeds.
func (s *shopper) read(path string, into any) {
	if reply := s.get(path); reply.Status != http.StatusOK || json.Unmarshal([]byte(reply.Body), into) != nil {
		s.err = cmp.Or(s.err, fmt.Errorf("%s's GET %s got %d %.200s", s.tenant.name, path, reply.Status, reply.Body))
	}
}

// final returns the last of some replies, and stops the shopper unless it is final.
func (s *shopper) final(replies []check.Reply) check.Reply {
	if i := slices.IndexFunc(replies, check.Reply.Final); i >= 0 {
		return replies[i]
	}
	s.err = cmp.Or(s.err, fmt.Errorf("a request of %s had no final answer: %+v", s.tenant.name, replies))
	return check.Reply{}
}

// remove deletes what an intent made.
func (s *shopper) remove(maker *check.Intent, id string) {
	maker.Deletes = s.retryUntilFinal(s.ctx, s.tenant, &check.Intent{Method: http.MethodDelete, Path: maker.Path + "/" + id}, "")
}

// sendAndRace sends a new intent, and one time in five a second one against it.
func (s *shopper) sendAndRace(intent func() *check.Intent) resource {
	if s.oneIn(5) {
		return s.send(intent(), intent())
	}
	return s.send(intent())
}
