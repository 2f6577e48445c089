package check

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
)

// History is all that clients, followers of the feed and webhooks saw, and what the provider did by itself.
type History struct {
	mu          sync.Mutex
	intents     []*Intent
	adjustments []Adjustment
	feeds       map[string][]Event // by tenant, as they were read
	deliveries  []Delivery
	clockSteps  []clockStep
	restore     restore
}

// Intent is one thing that a client meant to do, with each reply that it got.
type Intent struct {
	Tenant, Method, Path, Key, Body string
	// Abandoned is set by a client that does not retry.
	Abandoned bool
	// Expires is the expires_at of a hold. A send that arrives later gets a 400, which is not stored.
	Expires time.Time
	// Misuses are the replies to another body under the same key, after the final answer.
	Misuses []Reply
	// Deletes are the replies to a DELETE of the order or the webhook endpoint that it made.
	Deletes []Reply
	// Cancels are the replies to cancels of its key.
	Cancels []Reply

	mu      sync.Mutex
	replies []Reply
	// forgotten is set if a restore may have lost it, so that it need not have an answer.
	forgotten bool
}

// Reply is what one send got. Its Status is 0 if no reply came.
type Reply struct {
	Sent, Received time.Time
	Status         int
	Body, Location string
	Replayed       bool
}

// Adjustment is money that the provider has moved by itself.
type Adjustment struct {
	// Kind is an adjustment's kind in the API, or provider_refund.
	Kind string
	// ProviderID is the provider's id for it, and Of is its id for the payment or the payout.
	ProviderID, Of string
	// Amount is in whole rupiah, and has the sign that the API gives it.
	Amount int
	// Liable is the account that must give or get all of it, if its payment has one. Shortfall is how much of that
	// the shortfall account must give or get instead.
	Liable    string
	Shortfall int
}

// Delivery is a request to a webhook endpoint.
type Delivery struct {
	// Endpoint is the key of the intent that made the endpoint. It is empty for the operator's.
	Tenant, Endpoint string
	Event            Event
	// Signed is set if the signature is good, and for this event's id.
	Signed bool
}

// Add records an intent, before it is sent.
func (h *History) Add(in *Intent) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.intents = append(h.intents, in)
}

// Len returns the number of intents.
func (h *History) Len() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(h.intents)
}

// Count returns the number of intents of a kind.
func (h *History) Count(kind string) (n int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, in := range h.intents {
		if in.kind() == kind {
			n++
		}
	}
	return n
}

// Adjust records an adjustment, once the provider has made it.
func (h *History) Adjust(a Adjustment) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.adjustments = append(h.adjustments, a)
}

// Follow records the next events of a tenant's feed.
func (h *History) Follow(tenant string, events ...Event) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.feeds == nil {
		h.feeds = map[string][]Event{}
	}
	h.feeds[tenant] = append(h.feeds[tenant], events...)
}

// Deliver records a delivery.
func (h *History) Deliver(d Delivery) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.deliveries = append(h.deliveries, d)
}

// Summary counts the intents of each kind, their replies, the adjustments and the events.
func (h *History) Summary() string {
	h.mu.Lock()
	defer h.mu.Unlock()
	counts := map[string]int{"events delivered to webhooks": len(h.deliveries), "intents": len(h.intents)}
	for _, feed := range h.feeds {
		counts["events read from the feeds"] += len(feed)
	}
	for _, a := range h.adjustments {
		if counts["adjustments: "+a.Kind]++; a.Liable != "" {
			counts["adjustments with a liable account"]++
		}
	}
	for _, in := range h.intents {
		if counts["intents: "+in.kind()]++; strings.Contains(in.Body, `"splits"`) {
			counts["intents with splits"]++
		}
		if i := slices.IndexFunc(in.Cancels, Reply.Final); i >= 0 {
			counts["cancels by key: "+parse(in.Cancels[i].Body).Outcome]++
		}
		for _, r := range slices.Concat(in.replies, in.Misuses, in.Deletes, in.Cancels) {
			switch {
			case r.Status == 0:
				counts["replies: none came"]++
			case r.Replayed:
				counts["replies: replayed"]++
			default:
				counts[fmt.Sprintf("replies: %d %s", r.Status, r.Code())]++
			}
		}
	}
	var out strings.Builder
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		fmt.Fprintf(&out, "%7d %s\n", counts[name], name)
	}
	return out.String()
}

// Record adds replies. A hold that was sent too late is abandoned, since an earlier send may still place it.
// One that already had its answer must be replayed however late it is sent, so that reply is kept.
func (in *Intent) Record(replies ...Reply) {
	in.mu.Lock()
	defer in.mu.Unlock()
	for _, r := range replies {
		tooLate := r.Status == http.StatusBadRequest && !in.Expires.IsZero() && r.Received.After(in.Expires)
		if answer, answered := in.Answer(); tooLate && (!answered || answer.Received.After(r.Sent)) {
			in.Abandoned = true
		} else {
			in.replies = append(in.replies, r)
		}
	}
}

// Answer returns the first final reply, when no send is still running.
func (in *Intent) Answer() (answer Reply, ok bool) {
	for _, r := range in.replies {
		if r.Final() && (!ok || r.Received.Before(answer.Received)) {
			answer, ok = r, true
		}
	}
	return answer, ok
}

func (in *Intent) String() string { return fmt.Sprintf("%s's %s %s", in.Tenant, in.kind(), in.Key) }

// kind returns the kind of row that the intent makes, or else its action: a capture, a void, a cancel, a freeze or an unfreeze.
func (in *Intent) kind() string {
	switch {
	case in.Body == `{"frozen":true}`:
		return "freeze"
	case in.Body == `{"frozen":false}`:
		return "unfreeze"
	case in.Method == http.MethodPatch:
		return "item"
	}
	last := in.Path[strings.LastIndex(in.Path, "/")+1:]
	return strings.ReplaceAll(strings.TrimSuffix(last, "s"), "-", "_")
}

// target returns the id in the intent's path, which must have one.
func (in *Intent) target() id { return idOf(strings.Split(in.Path, "/")[3]) }

// Final reports whether the reply ends a client's retries.
func (r Reply) Final() bool {
	return r.Status != 0 && r.Status != http.StatusAccepted && r.Status != http.StatusConflict && r.Status < http.StatusInternalServerError
}

// Code returns the code of a problem.
func (r Reply) Code() string {
	if r.Status < http.StatusBadRequest {
		return ""
	}
	return parse(r.Body).Code
}

// body has the members of every request, answer and event that the checker reads.
type body struct {
	ID, Code, Status string
	Amount, Balance  json.Number
	Captured         json.Number `json:"amount_captured"`
	From             string      `json:"from_account_id"`
	To               string      `json:"to_account_id"`
	Account          string      `json:"account_id"`
	Transfer         string      `json:"transfer_id"`
	Transaction      string      `json:"transaction_id"`
	Order            string      `json:"order_id"`
	Payment          string      `json:"payment_id"`
	Refund           string      `json:"refund_id"`
	Payout           string      `json:"payout_id"`
	Liable           string      `json:"liable_account_id"`
	Method           string      `json:"payment_method"`
	AllowNegative    bool        `json:"allow_negative"`
	EventTypes       []string    `json:"event_types"`
	CreatedAt        string      `json:"created_at"`
	Destination      struct {
		Number string `json:"account_number"`
	}
	Items []struct {
		Price json.Number `json:"unit_price"`
	}
	Transfers, Splits []body
	// These are of a cancel by key.
	Outcome, Location string
	ResponseStatus    int `json:"response_status"`
}

func parse(text string) (b body) {
	_ = json.Unmarshal([]byte(text), &b) // what is missing then fails its check
	return b
}
