package check

import "time"

// AnsweredBefore returns the intents that had their final answer by a time. Call it when no send is still running.
func (h *History) AnsweredBefore(t time.Time) (intents []*Intent) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, in := range h.intents {
		if answer, ok := in.Answer(); ok && answer.Received.Before(t) {
			intents = append(intents, in)
		}
	}
	return intents
}

// forgetChecksums lets two releases show one event differently. h.mu must be held.
func (h *History) forgetChecksums() {
	for _, feed := range h.feeds {
		for i := range feed {
			feed[i].checksum = 0
		}
	}
	for i := range h.deliveries {
		h.deliveries[i].Event.checksum = 0
	}
}
