package idempotency

// Queued returns how many requests are waiting for their first group.
func (g *Group[T]) Queued() (n int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, queue := range g.queues {
		for _, m := range queue {
			if !m.taken.Load() {
				n++
			}
		}
	}
	return n
}
