package main

import (
	"bufio"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"
)

// load drives a server. It writes requests straight to its sockets, since net/http's client would take
// more of the shared processors than the server does.
type load struct {
	*workload
	addr    string
	callers []caller
	clients []*client
	made    atomic.Int64 // transfers that were answered 201, and not as a replay
}

type client struct {
	conn    net.Conn
	replies *bufio.Reader
	request []byte
}

func newLoad(addr string, w *workload, callers []caller) *load {
	return &load{workload: w, addr: addr, callers: callers, clients: make([]*client, w.connections)}
}

func (l *load) close() {
	for _, c := range l.clients {
		if c != nil {
			_ = c.conn.Close() // nothing is left to send
		}
	}
}

// each runs fn on every connection at once.
func (l *load) each(ctx context.Context, fn func(ctx context.Context, i int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	for i := range l.clients {
		group.Go(func() error {
			if l.clients[i] == nil {
				conn, err := new(net.Dialer).DialContext(ctx, "tcp", l.addr)
				if err != nil {
					return err
				}
				l.clients[i] = &client{conn: conn, replies: bufio.NewReader(conn)}
			}
			return fn(ctx, i)
		})
	}
	return group.Wait()
}

// prime sends each of the requests that will be replayed.
func (l *load) prime(ctx context.Context) error {
	var next atomic.Uint64
	return l.each(ctx, func(_ context.Context, i int) (err error) {
		for n := next.Add(1); n <= replayKeys && err == nil; n = next.Add(1) {
			err = l.send(l.clients[i], n-1)
		}
		return err
	})
}

// run sends requests for d, and returns how long each took.
func (l *load) run(ctx context.Context, d time.Duration) ([]time.Duration, error) {
	latencies, end := make([][]time.Duration, len(l.clients)), time.Now().Add(d)
	err := l.each(ctx, func(ctx context.Context, i int) error {
		for start := time.Now(); start.Before(end) && ctx.Err() == nil; start = time.Now() {
			seed := rand.Uint64()
			if l.replay {
				seed %= replayKeys
			}
			if err := l.send(l.clients[i], seed); err != nil {
				return err
			}
			latencies[i] = append(latencies[i], time.Since(start))
		}
		return ctx.Err()
	})
	return slices.Concat(latencies...), err
}

// send sends the transfer that seed stands for. Its key is a random UUID, which is the worst for an index.
func (l *load) send(c *client, seed uint64) error {
	random := rand.New(rand.NewPCG(seed, 1))
	var key uuid.UUID
	binary.BigEndian.PutUint64(key[:8], random.Uint64())
	binary.BigEndian.PutUint64(key[8:], seed)
	caller := l.callers[random.IntN(len(l.callers))]
	n := len(caller.accounts)
	to := random.IntN(n)
	if l.hot {
		to = 0
	}
	from := (to + 1 + random.IntN(n-1)) % n
	body := fmt.Sprintf(`{"from_account_id":"%s","to_account_id":"%s","amount":%d,"currency":"IDR"}`, caller.accounts[from], caller.accounts[to], 1000*(1+random.IntN(500)))
	c.request = fmt.Appendf(c.request[:0], "POST /v1/transfers HTTP/1.1\r\nHost: sekali\r\nAuthorization: Bearer %s\r\nIdempotency-Key: %s\r\n"+
		"Content-Type: application/json\r\nContent-Length: %d\r\n\r\n%s", caller.apiKey, key, len(body), body)
	if _, err := c.conn.Write(c.request); err != nil {
		return err
	}

	res, err := http.ReadResponse(c.replies, nil)
	if err != nil {
		return err
	}
	defer res.Body.Close()
	if res.StatusCode != http.StatusCreated {
		answer, _ := io.ReadAll(res.Body)
		return fmt.Errorf("a transfer was answered %s: %s", res.Status, answer)
	}
	if res.Header.Get("Idempotent-Replayed") == "" {
		l.made.Add(1)
	}
	return nil
}
