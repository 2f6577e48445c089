package check

import (
	"fmt"
	"net/http"
	"slices"
)

var expectedStatuses = []int{0, 200, 201, 202, 402, 409, 422, 503}

// checkReplies finds a key with two final answers, or none, and any reply that no client should get.
func (v *verdict) checkReplies(in *Intent) {
	answer, answered := in.Answer()
	if !answered && !in.Abandoned {
		v.add(Stuck, fmt.Sprint(in, " never had a final answer"))
	}
	firsts := 0
	for _, r := range in.replies {
		switch {
		case !slices.Contains(expectedStatuses, r.Status) || (r.Status == http.StatusUnprocessableEntity && misused(r)):
			v.add(Wrong, fmt.Sprintf("%s got %d %s", in, r.Status, r.Body))
		case r.Final() && (r.Status != answer.Status || r.Body != answer.Body || r.Location != answer.Location),
			r.Status == http.StatusAccepted && answered && r.Sent.After(answer.Received):
			v.add(Changed, fmt.Sprintf("%s got %d %s and then %d %s", in, answer.Status, answer.Body, r.Status, r.Body))
		case r.Final() && !r.Replayed:
			firsts++
		}
	}
	if firsts > 1 {
		v.add(Twice, fmt.Sprintf("%s had %d answers that were not replays", in, firsts))
	}
	for _, r := range in.Misuses {
		if (r.Final() && !misused(r)) || r.Status == http.StatusAccepted || !slices.Contains(expectedStatuses, r.Status) {
			v.add(Wrong, fmt.Sprintf("%s, with another body, got %d %s", in, r.Status, r.Body))
		}
	}
}

func misused(r Reply) bool { return parse(r.Body).Code == "IDEMPOTENCY_KEY_REUSED" }
