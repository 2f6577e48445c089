package idempotency

// Queued returns how many requests are waiting for their first group.
func (g *Group[T]) Queued() (n int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, l := range g.lanes {
		n += len(l.fresh)
	}
	return n
}
