package main

import (
	"context"
	"errors"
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
}

// flood is one kind of request, sent by one tenant.
type flood struct {
	name string
	// slowBy delays the database each way, until the machine has the strength to offer ten times what is carried.
	slowBy time.Duration
	// connections are enough to keep the instance busy.
	connections int
	make        func(*shopper) *check.Intent

	*rig
	mu      sync.Mutex
	shopper *shopper
}

func (c *overloadCommand) Run(ctx context.Context, r *rig) error {
	if err := r.deploy(ctx, 1, ""); err != nil {
		return err
	}
	for _, f := range []*flood{
		{name: "transfers", slowBy: 60 * time.Millisecond, connections: 600, make: func(s *shopper) *check.Intent { return s.transfer("") }},
		{name: "orders", slowBy: 5 * time.Millisecond, connections: 32, make: func(s *shopper) *check.Intent { return s.order(1000) }},
	} {
		f.rig, f.shopper = r, r.newShopper(ctx, r.tenants[0], f.name, 0)
		if err := f.run(ctx, c.Duration); err != nil {
			return fmt.Errorf("%s: %w", f.name, err)
		}
	}
	return r.shop(ctx, func(ctx context.Context) error { // and it is as good as before
		r.awaitIntents(ctx, r.history.Len()+1000)
		return nil
	})
}

func (f *flood) run(ctx context.Context, d time.Duration) error {
	in := f.instances[0]
	in.database.Delay(f.slowBy)
	defer in.database.Delay(0)
	capacity := f.measureCapacity(ctx)

	memory, stopProbing := in.process.WatchMemory(), f.probe(ctx)
	replies := f.offer(ctx, 10*capacity, d)
	slowest, probeErr := stopProbing()
	mib, after := memory(), f.send(ctx)

	var end time.Time
	took := map[bool][]time.Duration{} // by whether it was served
	for _, reply := range replies {
		if reply.Status == 0 {
			return errors.New("a request had no reply")
		}
		took[reply.Final()] = append(took[reply.Final()], reply.Received.Sub(reply.Sent))
		end = slices.MaxFunc([]time.Time{end, reply.Sent}, time.Time.Compare)
	}
	offered := float64(len(replies)) / end.Sub(replies[0].Sent).Seconds()
	if offered < 9.5*capacity {
		return fmt.Errorf("this machine could offer only %.0f/s, and the instance carries %.0f/s", offered, capacity)
	}
	if probeErr != nil {
		return fmt.Errorf("the liveness check failed: %w", probeErr)
	}
	if len(took[true]) == 0 || len(took[false]) == 0 || !after.Final() {
		return fmt.Errorf("%d were served and %d refused, and the next got %d", len(took[true]), len(took[false]), after.Status)
	}
	fmt.Printf("%s: it carries %.0f/s, and was offered %.0f/s for %v.\n", f.name, capacity, offered, d)
	fmt.Printf("  served   %s\n  refused  %s\n", summarise(took[true]), summarise(took[false]))
	fmt.Printf("  memory at most %.0f MiB, and %.0f at the end; /healthz took at most %v; the queue was empty %v after the load ended\n",
		slices.Max(mib), mib[len(mib)-1], slowest.Round(time.Millisecond), after.Sent.Sub(end).Round(10*time.Millisecond))
	return nil
}

// send sends a new intent once, and never again.
func (f *flood) send(ctx context.Context) check.Reply {
	f.mu.Lock()
	in := f.make(f.shopper)
	f.mu.Unlock()
	return f.sendOnce(ctx, "http://"+f.instances[0].addr, f.shopper.tenant, in)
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

func summarise(took []time.Duration) string {
	slices.Sort(took)
	at := func(percent int) time.Duration { return took[(len(took)-1)*percent/100].Round(100 * time.Microsecond) }
	return fmt.Sprintf("%6d, median %v, 99th percentile %v", len(took), at(50), at(99))
}
