package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/sekali/sekali/internal/pace"
	"github.com/sekali/sekali/internal/tools/chaos/check"
)

// giveUpAfter is how long a client retries before it is reported as stuck.
const giveUpAfter = 5 * time.Minute

// replyTimeouts are how long clients wait for a reply before they send again. One is shorter than some
// faults, and one longer than any of the server's timeouts.
var replyTimeouts = [2]time.Duration{3 * time.Second, time.Minute}

var client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 4096}}

// send sends a request once. The reply's status is 0 if none came.
func send(ctx context.Context, url string, t *tenant, in *check.Intent, body string) check.Reply {
	reply := check.Reply{Sent: time.Now()}
	req, err := http.NewRequestWithContext(ctx, in.Method, url+in.Path, strings.NewReader(body))
	if err != nil {
		return reply
	}
	req.GetBody = nil // or net/http would resend it without the history recording that
	req.Header = http.Header{"Authorization": {"Bearer " + t.apiKey}, "Content-Type": {"application/json"}}
	if in.Key != "" {
		req.Header.Set("Idempotency-Key", in.Key)
	}
	res, err := client.Do(req)
	if err != nil {
		return reply
	}
	defer res.Body.Close()
	if text, err := io.ReadAll(res.Body); err == nil {
		reply.Status, reply.Body, reply.Received = res.StatusCode, string(text), time.Now()
		reply.Location, reply.Replayed = res.Header.Get("Location"), res.Header.Get("Idempotent-Replayed") == "true"
	}
	return reply
}

// leastBusy returns the instance that owes the fewest replies, as a load balancer would. If clients chose at
// random, one frozen instance would soon have all of them waiting.
func (r *rig) leastBusy() int {
	best := rand.IntN(len(r.instances))
	for i, in := range r.instances {
		if in.awaited.Load() < r.instances[best].awaited.Load() {
			best = i
		}
	}
	return best
}

// retryUntilFinal sends a request to one instance after another until its answer is final, and returns every reply.
func (r *rig) retryUntilFinal(ctx context.Context, t *tenant, in *check.Intent, body string) (replies []check.Reply) {
	ctx, cancel := context.WithTimeout(ctx, giveUpAfter)
	defer cancel()
	for try, first := 0, r.leastBusy(); ctx.Err() == nil; try++ {
		instance := r.instances[(first+try)%len(r.instances)]
		waiting, cancel := context.WithTimeout(ctx, replyTimeouts[rand.IntN(2)])
		instance.awaited.Add(1)
		reply := send(waiting, instance.urlFor(in.Path), t, in, body)
		instance.awaited.Add(-1)
		cancel()
		if replies = append(replies, reply); reply.Final() {
			break
		}
		pace.Sleep(ctx, min(time.Second, 20*time.Millisecond<<min(try, 6)))
	}
	return replies
}

// resource is what a client reads of an answer. It is empty after a refusal or a decline.
type resource struct {
	ID, Status, Secret string
	ProviderID         string `json:"provider_id"`
}

func resourceOf(answer check.Reply) (made resource, err error) {
	if answer.Status/100 == 2 {
		err = json.Unmarshal([]byte(answer.Body), &made)
	}
	return made, err
}

// runIntent sends several copies of an intent at once, and returns what its final answer shows.
func (r *rig) runIntent(ctx context.Context, t *tenant, in *check.Intent, copies int) (resource, error) {
	in.Tenant = t.name
	r.history.Add(in)
	var senders sync.WaitGroup
	for range copies {
		senders.Go(func() { in.Record(r.retryUntilFinal(ctx, t, in, in.Body)...) })
	}
	senders.Wait()
	answer, ok := in.Answer()
	if !ok && !in.Abandoned {
		return resource{}, errors.Join(fmt.Errorf("%s had no final answer", in), ctx.Err())
	}
	return resourceOf(answer)
}

// sendOnce sends an intent that will never be sent again.
func (r *rig) sendOnce(ctx context.Context, url string, t *tenant, in *check.Intent) check.Reply {
	in.Tenant, in.Abandoned = t.name, true
	r.history.Add(in)
	reply := send(ctx, url, t, in, in.Body)
	in.Record(reply)
	return reply
}

// askSandbox posts to the sandbox, with no proxy in the way.
func (r *rig) askSandbox(ctx context.Context, path, body string) (resource, error) {
	// It is never cut short, since the history must know whether the sandbox has done it.
	reply := send(context.WithoutCancel(ctx), r.sandboxURL, &tenant{}, &check.Intent{Method: http.MethodPost, Path: path}, body)
	if reply.Status != http.StatusOK {
		return resource{}, fmt.Errorf("the sandbox answered %s with %d %s", path, reply.Status, reply.Body)
	}
	return resourceOf(reply)
}
