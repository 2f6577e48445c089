package check

import (
	"fmt"
	"net/http"
	"slices"
)

var expectedStatuses = []int{0, 200, 201, 202, 402, 409, 422, 503}

// refusals are the codes that the harness's requests may correctly get.
var refusals = map[string][]string{
	"transfer":         {"INSUFFICIENT_FUNDS", "DUPLICATE_REFERENCE", "ACCOUNT_FROZEN"},
	"transaction":      {"INSUFFICIENT_FUNDS", "ACCOUNT_FROZEN"},
	"reversal":         {"INSUFFICIENT_FUNDS", "ALREADY_REVERSED", "ACCOUNT_FROZEN"},
	"hold":             {"INSUFFICIENT_FUNDS", "ACCOUNT_FROZEN"},
	"capture":          {"HOLD_NOT_OPEN", "ACCOUNT_FROZEN"},
	"void":             {"HOLD_NOT_OPEN"},
	"payment":          {"ORDER_NOT_OPEN", "PAYMENT_DECLINED", "PROVIDER_UNAVAILABLE"},
	"cancel":           {"PAYMENT_NOT_CANCELLABLE"},
	"refund":           {"INSUFFICIENT_FUNDS", "PAYMENT_NOT_REFUNDABLE", "REFUND_EXCEEDS_PAYMENT", "REFUND_DECLINED", "PROVIDER_UNAVAILABLE", "ACCOUNT_FROZEN"},
	"payout":           {"INSUFFICIENT_FUNDS", "PAYOUT_DECLINED", "PROVIDER_UNAVAILABLE", "ACCOUNT_FROZEN"},
	"webhook_endpoint": {"TOO_MANY_ENDPOINTS"},
	"sql_premium":      {"POLICY_LAPSED", keyReused},
	"idemsql_premium":  {"POLICY_LAPSED", keyReused},
}

// mayGet reports whether the intent may correctly be refused with a code.
func (in *Intent) mayGet(code string) bool {
	return slices.Contains(refusals[in.kind()], code) || (code == keyCancelled && len(in.Cancels) > 0)
}

// expected reports whether a client may get the reply's status.
func (r Reply) expected() bool { return slices.Contains(expectedStatuses, r.Status) }

// checkReplies finds a key with two final answers, or none, and any reply that no client should get.
func (v *verdict) checkReplies(in *Intent) {
	answer, answered := in.Answer()
	if !answered && !in.Abandoned && !in.forgotten {
		v.add(Stuck, fmt.Sprint(in, " never had a final answer"))
	}
	firsts := 0
	for _, r := range in.replies {
		switch {
		case !r.expected(),
			r.Final() && r.Status >= http.StatusBadRequest && !in.mayGet(r.Code()):
			v.add(Wrong, fmt.Sprintf("%s got %d %s", in, r.Status, r.Body))
		case r.Final() && (r.Status != answer.Status || r.Body != answer.Body || r.Location != answer.Location),
			r.Status == http.StatusAccepted && answered && r.Sent.After(answer.Received):
			v.add(Changed, fmt.Sprintf("%s got %d %s and then %d %s", in, answer.Status, answer.Body, r.Status, r.Body))
		case r.Final() && !r.Replayed && r.Code() != keyReused && r.Code() != keyCancelled:
			firsts++
		}
	}
	if firsts > 1 {
		v.add(Twice, fmt.Sprintf("%s had %d answers that were not replays", in, firsts))
	}
	for _, r := range in.Deletes {
		if !r.expected() && r.Status != http.StatusNotFound { // which a second DELETE of an endpoint gets
			v.add(Wrong, fmt.Sprintf("deleting %s got %d %s", in, r.Status, r.Body))
		}
	}
	misuse := keyReused
	if answer.Code() == keyCancelled {
		misuse = keyCancelled
	}
	for _, r := range in.Misuses {
		if (r.Final() && r.Code() != misuse) || r.Status == http.StatusAccepted || !r.expected() {
			v.add(Wrong, fmt.Sprintf("%s, with another body, got %d %s", in, r.Status, r.Body))
		}
	}
}
