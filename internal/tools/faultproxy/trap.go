package faultproxy

import (
	"bytes"
	"sync/atomic"
)

// trap cuts the next connection on which its marker passes in one direction.
type trap struct{ marker atomic.Pointer[[]byte] }

func (t *trap) set(marker string) { t.marker.Store(new([]byte(marker))) }

func (t *trap) springs(data []byte) bool {
	marker := t.marker.Load()
	return marker != nil && bytes.Contains(data, *marker) && t.marker.CompareAndSwap(marker, nil)
}

// DropRequest cuts the next connection whose client sends marker, before the server sees it.
func (p *Proxy) DropRequest(marker string) { p.requests.set(marker) }

// DropReply cuts the next connection whose server sends marker, before the client sees it.
func (p *Proxy) DropReply(marker string) { p.replies.set(marker) }

// Commit marks both PostgreSQL's COMMIT statement and the reply that says it has committed.
const Commit = "COMMIT\x00"

// Disarm takes back the traps, and reports whether all that were set had sprung.
func (p *Proxy) Disarm() (sprung bool) {
	request, reply := p.requests.marker.Swap(nil), p.replies.marker.Swap(nil)
	return request == nil && reply == nil
}
