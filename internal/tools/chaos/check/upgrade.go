package check

import (
	"net/http"
	"time"
)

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

// ServerErrors counts the sends that got a 500, and returns when the first did. Call it when no send is still running.
func (h *History) ServerErrors() (count int, first time.Time) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, in := range h.intents {
		for _, r := range in.replies {
			if r.Status != http.StatusInternalServerError {
				continue
			}
			if count++; count == 1 || r.Received.Before(first) {
				first = r.Received
			}
		}
	}
	return count, first
}
