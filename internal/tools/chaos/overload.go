package main

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sekali/sekali/internal/tools/chaos/check"
)

type overloadCommand struct {
	Duration time.Duration `default:"20s" help:"How long each overload lasts."`
	Only     []string      `enum:"transfers,accounts,orders,patch,payments,refunds,get,list" help:"Overload only these: ${enum}."`
}

// flood is one kind of request, sent by one tenant.
type flood struct {
	name string
	// slowBy delays the database each way, so that this machine can offer ten times what the instance serves.
	slowBy time.Duration
	// connections are enough to keep the instance busy.
	connections int
	// target is optional. It makes one of the things that the requests refer to, before they start.
	target func(*shopper) *check.Intent
	make   func(s *shopper, target string) *check.Intent

	*rig
	mu      sync.Mutex
	shopper *shopper
	targets []string
}

// targetCount is enough that requests seldom wait for each other's targets.
const targetCount = 50

func floods() []*flood {
	const ms = time.Millisecond
	order := func(s *shopper) *check.Intent { return s.order(1000) }
	pay := func(s *shopper) *check.Intent {
		account := s.accounts(1)[0]
		return s.create("/v1/payments", fmt.Sprintf(`"account_id":%q,"amount":10000000,"currency":"IDR","payment_method":"pm_ok"`, account))
	}
	return []*flood{
		{name: "transfers", slowBy: 60 * ms, connections: 600, make: func(s *shopper, _ string) *check.Intent { return s.transfer("") }},
		{name: "accounts", slowBy: 5 * ms, connections: 32, make: func(s *shopper, _ string) *check.Intent {
			return s.create("/v1/accounts", `"name":"Account","currency":"IDR"`)
		}},
		{name: "orders", slowBy: 5 * ms, connections: 32, make: func(s *shopper, _ string) *check.Intent { return order(s) }},
		{name: "patch", slowBy: 5 * ms, connections: 32, target: order, make: func(s *shopper, id string) *check.Intent {
			key := s.key()
			body := fmt.Sprintf(`{"add_items":[{"sku":%q,"quantity":1,"unit_price":500}]}`, key)
			return &check.Intent{Method: http.MethodPatch, Path: "/v1/orders/" + id, Key: key, Body: body}
		}},
		{name: "payments", slowBy: 60 * ms, connections: 600, make: func(s *shopper, _ string) *check.Intent { return pay(s) }},
		{name: "refunds", slowBy: 15 * ms, connections: 200, target: pay, make: func(s *shopper, id string) *check.Intent {
			return s.create("/v1/refunds", fmt.Sprintf(`"payment_id":%q,"amount":1000`, id))
		}},
		{name: "get", slowBy: 15 * ms, connections: 32, target: order, make: func(_ *shopper, id string) *check.Intent {
			return &check.Intent{Method: http.MethodGet, Path: "/v1/orders/" + id}
		}},
		{name: "list", slowBy: 15 * ms, connections: 32, make: func(*shopper, string) *check.Intent {
			return &check.Intent{Method: http.MethodGet, Path: "/v1/accounts"}
		}},
	}
}

func (c *overloadCommand) Run(ctx context.Context, r *rig) error {
	if err := r.deploy(ctx, 1, ""); err != nil {
		return err
	}
	for _, f := range floods() {
		if len(c.Only) > 0 && !slices.Contains(c.Only, f.name) {
			continue
		}
		f.rig, f.shopper = r, r.newShopper(ctx, r.tenants[0], f.name, 0)
		if err := f.run(ctx, c.Duration); err != nil {
			return fmt.Errorf("%s: %w", f.name, err)
		}
	}
	return r.shop(ctx, func(ctx context.Context) error { // the instance must still work
		r.awaitIntents(ctx, r.history.Len()+2000)
		return nil
	})
}

func (f *flood) run(ctx context.Context, d time.Duration) error {
	for f.target != nil && len(f.targets) < targetCount {
		if f.targets = append(f.targets, f.shopper.send(f.target(f.shopper)).ID); f.shopper.err != nil {
			return f.shopper.err
		}
	}
	in := f.instances[0]
	in.database.Delay(f.slowBy)
	defer in.database.Delay(0)
	capacity := f.measureCapacity(ctx)

	memory, stopProbing := in.process.WatchMemory(), f.probe(ctx)
	replies := f.offer(ctx, 10*capacity, d)
	slowest, probeErr := stopProbing()
	mib, after := memory(), f.send(ctx)

	var end time.Time
	var served, refused []time.Duration
	for _, reply := range replies {
		switch took := reply.Received.Sub(reply.Sent); {
		case reply.Status == http.StatusServiceUnavailable:
			refused = append(refused, took)
		case reply.Final() || reply.Status == http.StatusAccepted:
			served = append(served, took)
		default:
			return fmt.Errorf("a request got status %d: %s", reply.Status, cmp.Or(reply.Body, "no reply"))
		}
		end = slices.MaxFunc([]time.Time{end, reply.Sent}, time.Time.Compare)
	}
	offered := float64(len(replies)) / end.Sub(replies[0].Sent).Seconds()
	if offered < 9.5*capacity {
		return fmt.Errorf("this machine could offer only %.0f/s, and the instance serves %.0f/s", offered, capacity)
	}
	if probeErr != nil {
		return fmt.Errorf("the liveness check failed: %w", probeErr)
	}
	if len(served) == 0 || len(refused) == 0 || !after.Final() {
		return fmt.Errorf("%d were served and %d refused, and the next got %d", len(served), len(refused), after.Status)
	}
	fmt.Printf("%s: it serves %.0f/s, and was offered %.0f/s for %v.\n", f.name, capacity, offered, d)
	slices.Sort(served)
	slices.Sort(refused)
	inTime, _ := slices.BinarySearch(refused, time.Second)
	fmt.Printf("  served   %s\n  refused  %s; %.1f%% within 1 s\n", summarise(served), summarise(refused), 100*float64(inTime)/float64(len(refused)))
	fmt.Printf("  memory at most %.0f MiB, and %.0f at the end; /healthz took at most %v; the queue was empty %v after the load ended\n",
		slices.Max(mib), mib[len(mib)-1], slowest.Round(time.Millisecond), after.Sent.Sub(end).Round(10*time.Millisecond))
	return nil
}

// send sends a new intent once, and never again.
func (f *flood) send(ctx context.Context) check.Reply {
	f.mu.Lock()
	var target string
	if f.target != nil {
		target = f.targets[f.shopper.random.IntN(targetCount)]
	}
	in, url := f.make(f.shopper, target), "http://"+f.instances[0].addr
	f.mu.Unlock()
	if in.Method == http.MethodGet { // it has no effect for the checker to find
		return send(ctx, url, f.shopper.tenant, in, "")
	}
	return f.sendOnce(ctx, url, f.shopper.tenant, in)
}

// measureCapacity returns how many requests are served a second, once the connections are warm.
func (f *flood) measureCapacity(ctx context.Context) float64 {
	const warmUp, measured = 4 * time.Second, 6 * time.Second
	var served atomic.Int64
	var senders sync.WaitGroup
	start := time.Now()
	for range f.connections {
		senders.Go(func() {
			for time.Since(start) < warmUp+measured && ctx.Err() == nil {
				if reply := f.send(ctx); reply.Final() && time.Since(start) > warmUp && time.Since(start) < warmUp+measured {
					served.Add(1)
				}
			}
		})
	}
	senders.Wait()
	return float64(served.Load()) / measured.Seconds()
}

// offer sends at a rate, whether or not answers come, and returns once all have.
func (f *flood) offer(ctx context.Context, rate float64, d time.Duration) []check.Reply {
	replies := make([]check.Reply, int(rate*d.Seconds()))
	var senders sync.WaitGroup
	start := time.Now()
	for i := range replies {
		time.Sleep(time.Until(start.Add(time.Duration(float64(i) / rate * float64(time.Second)))))
		senders.Go(func() { replies[i] = f.send(ctx) })
	}
	senders.Wait()
	return replies
}

// probe asks for liveness ten times a second, until stop is called.
func (f *flood) probe(ctx context.Context) (stop func() (slowest time.Duration, err error)) {
	var (
		stopped atomic.Bool
		probing sync.WaitGroup
		slowest time.Duration
		err     error
	)
	probing.Go(func() {
		for ; !stopped.Load() && err == nil; time.Sleep(100 * time.Millisecond) {
			reply := send(ctx, "http://"+f.instances[0].addr, &tenant{}, &check.Intent{Method: http.MethodGet, Path: "/healthz"}, "")
			if slowest = max(slowest, reply.Received.Sub(reply.Sent)); reply.Status != http.StatusOK {
				err = fmt.Errorf("got %d", reply.Status)
			}
		}
	})
	return func() (time.Duration, error) {
		stopped.Store(true)
		probing.Wait()
		return slowest, err
	}
}

// summarise describes sorted times.
func summarise(took []time.Duration) string {
	at := func(percent int) time.Duration { return took[(len(took)-1)*percent/100].Round(100 * time.Microsecond) }
	return fmt.Sprintf("%6d, median %v, 99th percentile %v", len(took), at(50), at(99))
}
