package idempotency

// Queued returns how many requests are waiting for their first group.
func (g *Group[T]) Queued() (n int) {
	g.queues.mu.Lock()
	defer g.queues.mu.Unlock()
	for _, queue := range g.queues.byOwner {
		n += len(queue.waiting)
	}
	return n
}

// PreventOverlap keeps a second group from starting beside the one that is running, until allow is called.
func (g *Group[T]) PreventOverlap() (allow func()) {
	add := func(n int) {
		g.queues.mu.Lock()
		defer g.queues.mu.Unlock()
		for _, queue := range g.queues.byOwner {
			queue.running += n
		}
	}
	add(1)
	return func() { add(-1) }
}
