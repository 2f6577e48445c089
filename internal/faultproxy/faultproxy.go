// Package faultproxy is a TCP proxy on loopback that breaks connections on
// purpose, for the tests and the fault harness.
package faultproxy

import (
	"bytes"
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
	listener net.Listener
	target   atomic.Pointer[string]
	delay    atomic.Int64
	down     atomic.Bool
	trap     atomic.Pointer[trap]
	pumps    sync.WaitGroup

	mu    sync.Mutex
	links map[*link]struct{}
}

// trap breaks the next connection whose client sends marker.
type trap struct {
	marker  []byte
	forward bool // whether the server gets those bytes
	await   bool // whether its reply is waited for, and swallowed
	sprung  chan struct{}
}

type link struct {
	client, server net.Conn
	doomed         atomic.Pointer[trap]
}

// New starts a proxy to target, a host and a port.
func New(target string) (*Proxy, error) {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	p := &Proxy{listener: listener, links: map[*link]struct{}{}}
	p.Retarget(target)
	p.pumps.Go(p.accept)
	return p, nil
}

// Before starts a proxy to the first host of a URL, and returns the same URL through it.
func Before(address string) (*Proxy, string, error) {
	u, err := url.Parse(address)
	if err != nil {
		return nil, "", err
	}
	host, _, _ := strings.Cut(u.Host, ",")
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

// Retarget sends new connections elsewhere.
func (p *Proxy) Retarget(target string) { p.target.Store(&target) }

// Delay holds back each read by d, in both directions.
func (p *Proxy) Delay(d time.Duration) { p.delay.Store(int64(d)) }

// SetDown cuts every connection, and each new one, until it is called with false.
func (p *Proxy) SetDown(down bool) {
	if p.down.Store(down); down {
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

// DropReply lets the next message that holds marker through, and cuts its
// connection when the server replies. The channel closes when that has happened.
func (p *Proxy) DropReply(marker string) <-chan struct{} { return p.set(marker, true, true) }

// CutAfter lets the next message that holds marker through, and cuts its connection at once.
func (p *Proxy) CutAfter(marker string) <-chan struct{} { return p.set(marker, true, false) }

// DropRequest cuts the next connection that sends marker, before the server sees it.
func (p *Proxy) DropRequest(marker string) <-chan struct{} { return p.set(marker, false, false) }

func (p *Proxy) set(marker string, forward, await bool) <-chan struct{} {
	t := &trap{marker: []byte(marker), forward: forward, await: await, sprung: make(chan struct{})}
	p.trap.Store(t)
	return t.sprung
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
		server, err := new(net.Dialer).DialContext(context.Background(), "tcp", *p.target.Load())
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
		p.pumps.Go(func() { p.pump(l, client, func(data []byte) bool { return p.request(l, data) }) })
		p.pumps.Go(func() { p.pump(l, server, l.reply) })
	}
}

// pump hands what it reads to pass, until either fails.
func (p *Proxy) pump(l *link, from net.Conn, pass func([]byte) bool) {
	defer func() {
		l.close()
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.links, l)
	}()
	buffer := make([]byte, 64<<10)
	for {
		n, err := from.Read(buffer)
		time.Sleep(time.Duration(p.delay.Load()))
		if err != nil || !pass(buffer[:n]) {
			return
		}
	}
}

func (p *Proxy) request(l *link, data []byte) bool {
	t := p.trap.Load()
	if t == nil || !bytes.Contains(data, t.marker) || !p.trap.CompareAndSwap(t, nil) {
		_, err := l.server.Write(data)
		return err == nil
	}
	l.doomed.Store(t)
	if t.forward {
		_, _ = l.server.Write(data) // the link is doomed either way
	}
	return t.await
}

func (l *link) reply(data []byte) bool {
	if l.doomed.Load() != nil {
		return false
	}
	_, err := l.client.Write(data)
	return err == nil
}

func (l *link) close() {
	_, _ = l.client.Close(), l.server.Close()
	if t := l.doomed.Swap(nil); t != nil {
		close(t.sprung)
	}
}
