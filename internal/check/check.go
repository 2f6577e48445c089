// Package check finds out whether an HTTP endpoint makes one effect for each idempotency key, by sending it
// requests as unlucky clients do. `sekali check` and package idemtest both run it.
package check

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"strings"
	"time"
)

// KeyPlaceholder stands for the key in a [Target]'s URL and bodies.
const KeyPlaceholder = "{key}"

// Target is an endpoint, and a request that it accepts.
type Target struct {
	Method, URL string
	Header      http.Header
	// KeyHeader is the header that takes the key.
	KeyHeader string
	// Body must make one effect under each new key. ChangedBody is another valid request, and is optional.
	Body, ChangedBody string
	// Count returns how many effects there have been.
	Count func(context.Context) (int64, error)
	// Patience is how long a request is retried while it gets no final answer.
	Patience time.Duration
	// Faults are further checks, for a caller that can break the endpoint's database.
	Faults []Fault
}

// Fault is a failure that meets one request.
type Fault struct {
	Name, Description string
	// Cause is the likely cause if the request then makes several effects.
	Cause string
	// Arm prepares the failure. disarm reports whether it happened.
	Arm func(context.Context) (disarm func() (happened bool, err error), err error)
}

// Result is the outcome of one check.
type Result struct {
	Name, Sent, Saw string
	// Cause is the likely cause of a failure. It is empty if the check held, or was skipped.
	Cause   string
	Skipped bool
}

func (r Result) String() string {
	switch {
	case r.Skipped:
		return fmt.Sprintf("skip  %s\n      %s\n", r.Name, r.Saw)
	case r.Cause != "":
		return fmt.Sprintf("FAIL  %s\n      Sent:  %s\n      Saw:   %s\n      Cause: %s\n", r.Name, r.Sent, r.Saw, r.Cause)
	}
	return fmt.Sprintf("ok    %s\n      Sent:  %s\n      Saw:   %s\n", r.Name, r.Sent, r.Saw)
}

// checker is one run of the checks.
type checker struct {
	Target
	transport *http.Transport
	// latency is how long the first request took.
	latency time.Duration
	// endsOnAccepted is true if 202 is the endpoint's final answer.
	endsOnAccepted bool
	// takesBodyAgain is true once the same body has had an effect under each of several keys.
	takesBodyAgain bool
	// knownCause is that of the first check that saw too many effects, or too few. It explains later failures too.
	knownCause string
}

// Run makes each check in turn, and passes its result to report. An error means that it could not go on.
func Run(ctx context.Context, target Target, report func(Result)) error {
	c := &checker{Target: target, transport: &http.Transport{MaxIdleConnsPerHost: duplicates, DisableCompression: true}}
	defer c.transport.CloseIdleConnections()
	checks := []func(context.Context) (Result, error){c.retry, c.manyAtOnce, c.lostReply, c.clientTimeout, c.changedBody, c.newKey}
	for _, fault := range target.Faults {
		checks = append(checks, func(ctx context.Context) (Result, error) { return c.meet(ctx, fault) })
	}
	for _, check := range checks {
		result, err := check(ctx)
		if err != nil {
			return err
		}
		report(result)
	}
	return nil
}

func newKey() string { return "check-" + strings.ToLower(rand.Text()) }

// effectsOf returns how many effects send makes. They may come a little after its answers, so it waits for them.
func (c *checker) effectsOf(ctx context.Context, want int64, send func() error) (int64, error) {
	before, err := c.Count(ctx)
	if err != nil {
		return 0, err
	}
	if err := send(); err != nil {
		return 0, err
	}
	for deadline := time.Now().Add(time.Second); ; {
		time.Sleep(min(time.Second, 50*time.Millisecond+2*c.latency))
		after, err := c.Count(ctx)
		if err != nil || after-before >= want || time.Now().After(deadline) {
			return after - before, err
		}
	}
}
