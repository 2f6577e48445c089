package check

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Pause is how long clients were kept waiting. Intents that go to the provider are apart, because some of the
// sandbox's methods take seconds on purpose.
type Pause struct {
	// Gap is the longest time in which no intent got its final answer.
	Gap time.Duration
	// Wait and ProviderWait are the longest that an intent took, from its first send to its final answer.
	Wait, ProviderWait time.Duration
}

func (p Pause) String() string {
	const shown = 10 * time.Millisecond
	return fmt.Sprintf("the longest gap between final answers was %v, and the longest that an intent waited was %v, or %v if it went to the provider",
		p.Gap.Round(shown), p.Wait.Round(shown), p.ProviderWait.Round(shown))
}

// LongestPause measures the gaps and the waits that overlap a period, each at its full length. Call it when no
// send is still running.
func (h *History) LongestPause(from, until time.Time) (p Pause) {
	h.mu.Lock()
	defer h.mu.Unlock()
	lengthen := func(longest *time.Duration, start, end time.Time) {
		if start.Before(until) && end.After(from) {
			*longest = max(*longest, end.Sub(start))
		}
	}
	var answered []time.Time
	for _, in := range h.intents {
		answer, ok := in.Answer()
		if !ok {
			continue
		}
		answered = append(answered, answer.Received)
		if in.goesToProvider() {
			lengthen(&p.ProviderWait, in.FirstSent(), answer.Received)
		} else {
			lengthen(&p.Wait, in.FirstSent(), answer.Received)
		}
	}
	slices.SortFunc(answered, time.Time.Compare)
	for i := 1; i < len(answered); i++ {
		lengthen(&p.Gap, answered[i-1], answered[i])
	}
	return p
}

// FirstSent returns when an intent that has a reply was first sent.
func (in *Intent) FirstSent() time.Time {
	return slices.MinFunc(in.replies, func(a, b Reply) int { return a.Sent.Compare(b.Sent) }).Sent
}

func (in *Intent) goesToProvider() bool {
	return slices.Contains([]string{"payment", "refund", "payout"}, in.kind()) || strings.HasSuffix(in.Path, "/cancel")
}
