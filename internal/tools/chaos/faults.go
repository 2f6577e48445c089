package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sekali/sekali/internal/pace"
	"github.com/sekali/sekali/internal/tools/faultproxy"
)

// fault is one way in which things go wrong. It has ended when do returns.
type fault struct {
	name string
	do   func(ctx context.Context, in *instance, d time.Duration) error
}

// errMissed means that the traffic a fault was waiting for never came, so the fault does not count.
var errMissed = errors.New("the fault missed")

// missedUnless returns errMissed if a fault had no effect.
func missedUnless(hit bool) error {
	if hit {
		return nil
	}
	return errMissed
}

var faults = []fault{
	{"server killed", func(ctx context.Context, in *instance, d time.Duration) error {
		_ = in.process.End(os.Kill)
		pace.Sleep(ctx, d/4)
		return in.start(ctx)
	}},
	{"server frozen", func(ctx context.Context, in *instance, d time.Duration) error {
		err := in.process.Signal(syscall.SIGSTOP)
		pace.Sleep(ctx, 2*d) // half of these outlast a lease
		return errors.Join(err, in.process.Signal(syscall.SIGCONT))
	}},
	{"server restarted", func(ctx context.Context, in *instance, _ time.Duration) error { return in.restart(ctx) }},

	{"PostgreSQL crashed", crashPostgres},
	{"PostgreSQL read-only", turnReadOnly},
	{"account locked", lockAccount},

	{"clients cut", cut(clients)},
	{"clients delayed", delay(clients, 300*time.Millisecond)},
	{"answer dropped", dropReply(clients, "HTTP/1.1 201")},

	{"database cut", cut(database)},
	{"database delayed", delay(database, 40*time.Millisecond)},
	{"reply to COMMIT dropped", dropReply(database, faultproxy.Commit)},

	{"provider cut", cut(provider)},
	{"provider delayed", delay(provider, 700*time.Millisecond)},
	{"provider's success reply dropped", dropReply(provider, `"status":"succeeded"`)},
	{"provider hung", hangProvider},
	{"provider rate-limited", rateLimit},

	{"webhook cut", cut(func(in *instance) *faultproxy.Proxy { return in.rig.receiver.proxy })},

	{"adopter's answer dropped", dropReply(premiumsClients, "HTTP/1.1 201")},
	{"adopter's database cut", cut(premiumsDatabase)},
	{"adopter's reply to COMMIT dropped", dropReply(premiumsDatabase, faultproxy.Commit)},
	{"adopter's handler stalled", stallPremium},
}

var clockFaults = []fault{{"clock stepped forwards", stepClock(1)}, {"clock stepped back", stepClock(-1)}}

// link picks one of an instance's connections.
type link func(*instance) *faultproxy.Proxy

func clients(in *instance) *faultproxy.Proxy  { return in.clients }
func database(in *instance) *faultproxy.Proxy { return in.database }
func provider(in *instance) *faultproxy.Proxy { return in.provider }

func premiumsClients(in *instance) *faultproxy.Proxy  { return in.premiums.clients }
func premiumsDatabase(in *instance) *faultproxy.Proxy { return in.premiums.database }

func cut(proxy link) func(context.Context, *instance, time.Duration) error {
	return func(ctx context.Context, in *instance, d time.Duration) error {
		proxy(in).SetDown(true)
		pace.Sleep(ctx, d/2)
		proxy(in).SetDown(false)
		return nil
	}
}

func delay(proxy link, by time.Duration) func(context.Context, *instance, time.Duration) error {
	return func(ctx context.Context, in *instance, d time.Duration) error {
		proxy(in).Delay(by)
		pace.Sleep(ctx, d)
		proxy(in).Delay(0)
		return nil
	}
}

// dropReply drops up to twenty replies that hold marker.
func dropReply(proxy link, marker string) func(context.Context, *instance, time.Duration) error {
	return func(ctx context.Context, in *instance, d time.Duration) error {
		dropped := false
		for range 20 {
			proxy(in).DropReply(marker)
			pace.Sleep(ctx, d/20)
			dropped = proxy(in).Disarm() || dropped
		}
		return missedUnless(dropped)
	}
}

// overlap is how many faults there are at once, at most.
const overlap = 3

type faultsCommand struct {
	Intents int `default:"3000" help:"The minimum number of intents to send."`
	Faults  int `default:"36"   help:"The minimum number of faults to cause, spread evenly among the intents."`

	SteadyClock bool `help:"Do not step the database's clock, which needs libfaketime."`
}

func (c *faultsCommand) Run(ctx context.Context, r *rig) error {
	if err := r.deploy(ctx, 3, ""); err != nil {
		return err
	}
	if !c.SteadyClock {
		faults = append(faults, clockFaults...)
	}
	var (
		mu     sync.Mutex
		caused = map[string]int{}
	)
	cause := func(ctx context.Context, f fault, in *instance, d time.Duration) (err error) {
		in.busy.Lock()
		defer in.busy.Unlock()
		for err = errMissed; errors.Is(err, errMissed) && ctx.Err() == nil; {
			err = f.do(ctx, in, d)
		}
		mu.Lock()
		defer mu.Unlock()
		caused[f.name]++
		return err
	}

	err := r.shop(ctx, func(ctx context.Context) error {
		random := rand.New(rand.NewPCG(r.Seed, r.Clients))
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(overlap)
		var remaining []int // every kind is used once before any is repeated
		for n := 1; n <= c.Faults && ctx.Err() == nil; n++ {
			if (n-1)%overlap == 0 { // faults start together, since clients stall during one and would never reach the next
				r.awaitIntents(ctx, min(n+overlap-1, c.Faults)*c.Intents/c.Faults)
			}
			if len(remaining) == 0 {
				remaining = random.Perm(len(faults))
				fmt.Fprintf(os.Stderr, "%v: %d intents, %d faults\n", time.Since(r.started).Round(time.Second), r.history.Len(), n-1)
			}
			f, in, d := faults[remaining[0]], r.instances[random.IntN(len(r.instances))], time.Duration(200+random.IntN(2800))*time.Millisecond
			remaining = remaining[1:]
			group.Go(func() error { return cause(ctx, f, in, d) })
		}
		return group.Wait()
	})
	for _, name := range slices.Sorted(maps.Keys(caused)) {
		fmt.Printf("%7d %s\n", caused[name], name)
	}
	if err != nil {
		return err
	}
	others := r.history.Len() - r.history.Count("transfer")
	fmt.Printf("%.1f%% of the intents were not transfers.\n", 100*float64(others)/float64(r.history.Len()))
	if 5*others < r.history.Len() {
		return errors.New("at least a fifth of the intents must not be transfers")
	}
	return r.postgres.Exec(ctx, ageDeliveries)
}

// ageDeliveries spares the run a wait of 30 s, which is the lease on a delivery whose sender has died.
const ageDeliveries = `
	UPDATE payments.deliveries SET deliver_at = deliver_at - interval '30 seconds'
	WHERE ctid = ANY (ARRAY(SELECT ctid FROM payments.deliveries WHERE deliver_at > now() FOR UPDATE SKIP LOCKED))`

func (r *rig) awaitIntents(ctx context.Context, n int) {
	for r.history.Len() < n && ctx.Err() == nil {
		pace.Sleep(ctx, 10*time.Millisecond)
	}
}
