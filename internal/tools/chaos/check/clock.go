package check

import "time"

// clockStep is a period in which the database's clock was wrong. It began at the machine's time began, and the
// database showed no time after latest.
type clockStep struct{ began, latest time.Time }

// StepClock records such a period, once it is over.
func (h *History) StepClock(began, latest time.Time) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.clockSteps = append(h.clockSteps, clockStep{began, latest})
}

// latestShown returns the latest date that the database can have given to anything by the machine's time t.
func latestShown(steps []clockStep, t time.Time) time.Time {
	latest := t
	for _, step := range steps {
		if step.began.Before(t) && step.latest.After(latest) {
			latest = step.latest
		}
	}
	return latest
}
