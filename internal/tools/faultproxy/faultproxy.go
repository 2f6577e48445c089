// Package faultproxy is a TCP proxy on loopback that breaks connections on
// purpose, for the tests and the fault harness.
package faultproxy

import (
	"cmp"
	"context"
	"net"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// Proxy forwards connections to one address.
type Proxy struct {
	listener          net.Listener
	target            string
	detour            atomic.Pointer[string]
	delay             atomic.Int64
	down              atomic.Bool
	roundTrips        atomic.Int64
	requests, replies trap
	watched           trap // fires on a reply, and cuts nothing
	pumps             sync.WaitGroup

	mu    sync.Mutex
	links map[*link]struct{}
}

type link struct {
	client, server net.Conn
	asked          atomic.Bool // the client was the last to send
}

// New starts a proxy to target, a host and a port.
func New(target string) (*Proxy, error) {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	p := &Proxy{listener: listener, target: target, links: map[*link]struct{}{}}
	p.pumps.Go(p.accept)
	return p, nil
}

// Before starts a proxy to the last host of a URL, and returns the same URL through it.
func Before(address string) (*Proxy, string, error) {
	u, err := url.Parse(address)
	if err != nil {
		return nil, "", err
	}
	host := u.Host[strings.LastIndex(u.Host, ",")+1:]
	if _, _, err := net.SplitHostPort(host); err != nil {
		host += ":5432"
	}
	p, err := New(host)
	if err != nil {
		return nil, "", err
	}
	u.Host = p.Addr()
	if u.Scheme != "http" { // traps read the bytes
		query := u.Query()
		query.Set("sslmode", "disable")
		u.RawQuery = query.Encode()
	}
	return p, u.String(), nil
}

// Addr returns where the proxy listens.
func (p *Proxy) Addr() string { return p.listener.Addr().String() }

// Delay delays each read by d, in both directions.
func (p *Proxy) Delay(d time.Duration) { p.delay.Store(int64(d)) }

// RoundTrips returns how often a server has begun to reply to what its client sent.
func (p *Proxy) RoundTrips() int64 { return p.roundTrips.Load() }

// SetDown cuts every connection, and each new one, until it is called with false.
func (p *Proxy) SetDown(down bool) {
	if p.down.Store(down); down {
		p.Cut()
	}
}

// Divert cuts every connection, and forwards new ones to another host and port. undo does the same for the first target.
func (p *Proxy) Divert(target string) (undo func()) {
	p.detour.Store(&target)
	p.Cut()
	return func() {
		p.detour.Store(nil)
		p.Cut()
	}
}

// Cut closes the connections that are open.
func (p *Proxy) Cut() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for l := range p.links {
		l.close()
	}
}

// Close stops the proxy.
func (p *Proxy) Close() {
	_ = p.listener.Close()
	p.SetDown(true)
	p.pumps.Wait()
}

func (p *Proxy) accept() {
	for {
		client, err := p.listener.Accept()
		if err != nil {
			return
		}
		server, err := new(net.Dialer).DialContext(context.Background(), "tcp", *cmp.Or(p.detour.Load(), &p.target))
		if err != nil {
			_ = client.Close()
			continue
		}
		l := &link{client: client, server: server}
		p.mu.Lock()
		p.links[l] = struct{}{}
		p.mu.Unlock()
		if p.down.Load() {
			l.close()
		}
		p.pumps.Go(func() { p.pump(l, client, server, &p.requests) })
		p.pumps.Go(func() { p.pump(l, server, client, &p.replies) })
	}
}

// pump copies one direction of a link, until it fails or is trapped.
func (p *Proxy) pump(l *link, from, to net.Conn, t *trap) {
	defer func() {
		l.close()
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.links, l)
	}()
	buffer := make([]byte, 32<<10)
	for {
		n, err := from.Read(buffer)
		time.Sleep(time.Duration(p.delay.Load()))
		if err != nil || t.fires(buffer[:n]) {
			return
		}
		if from == l.server {
			p.watched.fires(buffer[:n])
		}
		if asks := from == l.client; l.asked.Swap(asks) && !asks {
			p.roundTrips.Add(1)
		}
		if _, err := to.Write(buffer[:n]); err != nil {
			return
		}
	}
}

func (l *link) close() { _, _ = l.client.Close(), l.server.Close() }
