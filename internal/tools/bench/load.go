package main

import (
	"bufio"
	"context"
	"errors"
	"math/rand/v2"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sekali/sekali/internal/pace"
)

// load drives a server with a workload.
type load struct {
	*workload
	*server
	dialer  net.Dialer
	clients []*client
	refused atomic.Int64 // the actions of run that got a 503
}

func newLoad(s *server, w *workload) *load {
	return &load{workload: w, server: s, clients: make([]*client, w.connections)}
}

func (l *load) dial(ctx context.Context, c caller) (*client, error) {
	conn, err := l.dialer.DialContext(ctx, "tcp", l.process.Addr)
	if err != nil {
		return nil, err
	}
	return &client{caller: c, random: seeded(rand.Uint64()), conn: conn, replies: bufio.NewReader(conn), server: l.server, ctx: ctx}, nil
}

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 1)) }

func (l *load) close() {
	for _, c := range l.clients {
		if c != nil {
			_ = c.conn.Close() // nothing is left to send
		}
	}
}

// each runs fn on every connection at once. The connections are dealt out to the tenants in turn.
func (l *load) each(ctx context.Context, fn func(ctx context.Context, i int, c *client) error) error {
	group, untilError := errgroup.WithContext(ctx)
	for i := range l.clients {
		group.Go(func() (err error) {
			if l.clients[i] == nil {
				if l.clients[i], err = l.dial(ctx, l.callers[i%len(l.callers)]); err != nil {
					return err
				}
			}
			return fn(untilError, i, l.clients[i])
		})
	}
	return group.Wait()
}

// prime sends each of the requests that will be replayed.
func (l *load) prime(ctx context.Context) error {
	var next atomic.Uint64
	return l.each(ctx, func(_ context.Context, _ int, c *client) (err error) {
		for n := next.Add(1); n <= replayKeys && err == nil; n = next.Add(1) {
			c.random = seeded(n - 1)
			err = l.action(c)
		}
		return err
	})
}

// timings are how long each action took that succeeded, for each connection.
type timings struct {
	took    [][]time.Duration
	elapsed time.Duration
}

func (t timings) sorted() []time.Duration {
	return slices.Sorted(slices.Values(slices.Concat(t.took...)))
}

// run repeats an action on every connection for d and at least once, each time as soon as the last has been answered.
func (l *load) run(ctx context.Context, act action, d time.Duration) (timings, error) {
	took, began := make([][]time.Duration, len(l.clients)), time.Now()
	err := l.each(ctx, func(ctx context.Context, i int, c *client) error {
		for again := true; again; again = time.Since(began) < d && ctx.Err() == nil {
			start := time.Now()
			if l.replay {
				c.random = seeded(rand.Uint64N(replayKeys))
			}
			if len(l.callers) > len(l.clients) {
				c.caller = l.callers[c.random.IntN(len(l.callers))]
			}
			switch err := act(c); {
			case errors.Is(err, errUnavailable):
				l.refused.Add(1)
			case err != nil:
				return err
			case l.timesLastStep:
				took[i] = append(took[i], c.took)
			default:
				took[i] = append(took[i], time.Since(start))
			}
		}
		return ctx.Err()
	})
	return timings{took, time.Since(began)}, err
}

// offer starts an action at a fixed rate, whether or not answers come, each on a new connection. Once ctx
// has ended it waits for the answers, and returns how many actions succeeded and how many did not.
func (l *load) offer(ctx context.Context, c caller, perSecond int, act action) (succeeded, failed int) {
	var (
		running  sync.WaitGroup
		failures atomic.Int64
	)
	for next, started := time.Now(), 0; ; started++ {
		next = next.Add(time.Second / time.Duration(perSecond))
		if !pace.Sleep(ctx, time.Until(next)) {
			running.Wait()
			return started - int(failures.Load()), int(failures.Load())
		}
		running.Go(func() {
			client, err := l.dial(context.WithoutCancel(ctx), c)
			if err != nil || errors.Join(act(client), client.conn.Close()) != nil {
				failures.Add(1)
			}
		})
	}
}
