package faultproxy

import (
	"bytes"
	"sync/atomic"
)

// trap cuts the next connection on which its marker passes in one direction.
type trap struct{ marker atomic.Pointer[[]byte] }

func (t *trap) set(marker string) { t.marker.Store(new([]byte(marker))) }

func (t *trap) fires(data []byte) bool {
	marker := t.marker.Load()
	return marker != nil && bytes.Contains(data, *marker) && t.marker.CompareAndSwap(marker, nil)
}

// DropRequest cuts the next connection whose client sends marker, before the server sees it.
func (p *Proxy) DropRequest(marker string) { p.requests.set(marker) }

// DropReply cuts the next connection whose server sends marker, before the client sees it.
func (p *Proxy) DropReply(marker string) { p.replies.set(marker) }

// Watch looks for marker in what servers send. stop reports whether it came.
func (p *Proxy) Watch(marker string) (stop func() (seen bool)) {
	p.watched.set(marker)
	return func() bool { return p.watched.marker.Swap(nil) == nil }
}

// Commit marks both PostgreSQL's COMMIT statement and the reply that says it has committed.
const Commit = "COMMIT\x00"

// Disarm removes the traps, and reports whether all that were set had fired.
func (p *Proxy) Disarm() (fired bool) {
	request, reply := p.requests.marker.Swap(nil), p.replies.marker.Swap(nil)
	return request == nil && reply == nil
}
