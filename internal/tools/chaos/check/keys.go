package check

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// These codes refuse a key, and so are never stored or replayed.
const (
	keyReused    = "IDEMPOTENCY_KEY_REUSED"
	keyCancelled = "IDEMPOTENCY_KEY_CANCELLED"
)

func isPremium(kind string) bool { return strings.HasSuffix(kind, "_premium") }

// checkPremiums finds a key that ran through both the SQL functions and idemsql, or that each refused as the other's.
func (v *verdict) checkPremiums(intents []*Intent) {
	type name struct{ tenant, key string }
	runs := map[name]int{}
	for _, in := range intents {
		if !isPremium(in.kind()) {
			continue
		}
		n := runs[name{in.Tenant, in.Key}]
		if answer, _ := in.Answer(); answer.Code() != keyReused {
			n++
		}
		runs[name{in.Tenant, in.Key}] = n
	}
	for premium, n := range runs {
		if n == 0 {
			v.add(Wrong, fmt.Sprintf("%s's premium %s never ran, and its key was refused as reused", premium.tenant, premium.key))
		} else if n > 1 {
			v.add(Twice, fmt.Sprintf("%s's premium %s ran through both ways", premium.tenant, premium.key))
		}
	}
}

// checkCancels compares what each cancel of an intent's key was told with the intent's answer, and the rows that it made.
func (v *verdict) checkCancels(in *Intent, made []*row) {
	if len(in.Cancels) == 0 {
		return
	}
	if !slices.ContainsFunc(in.Cancels, Reply.Final) {
		v.add(Stuck, fmt.Sprintf("cancelling the key of %s never had a final answer", in))
	}
	answer, answered := in.Answer()
	refusedAsCancelled := answer.Code() == keyCancelled
	for _, r := range in.Cancels {
		told, agrees := parse(r.Body), !r.Final() && r.expected()
		switch told.Outcome {
		case "cancelled":
			if len(made) > 0 {
				v.add(Unexpected, fmt.Sprintf("%s had its key cancelled, and has a row", in))
			}
			agrees = !answered || refusedAsCancelled
		case "answered":
			agrees = !refusedAsCancelled && told.describesRows(made) &&
				(!answered || (told.ResponseStatus == answer.Status && told.Location == answer.Location))
		case "unsettled":
			agrees = len(made) > 0 && in.goesToProvider() && (!answered || r.Sent.Before(answer.Received))
		}
		if !agrees {
			v.add(Wrong, fmt.Sprintf("%s disagrees with the cancel of its key, which got %d %s: it was told %d %s, and made %v",
				in, r.Status, r.Body, answer.Status, answer.Body, made))
		}
	}
}

// describesRows reports whether the answer that a cancel was shown fits what the request made.
func (told body) describesRows(made []*row) bool {
	switch {
	case len(made) == 0:
		return told.ResponseStatus == http.StatusUnprocessableEntity
	case told.ResponseStatus == http.StatusPaymentRequired:
		return made[0].Status == "failed"
	}
	return told.ResponseStatus == http.StatusCreated && idOf(told.Location) == made[0].ID
}
