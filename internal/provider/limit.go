package provider

import (
	"context"
	"errors"
	"math"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/sekali/sekali/internal/pace"
)

const (
	// minRetryAfter is the delay after a 429 that names none, and after a call that gave up waiting.
	minRetryAfter = time.Second
	// maxRetryAfter bounds a Retry-After, so that one wrong header cannot stop payments for a day.
	maxRetryAfter = 10 * time.Minute
)

var errRateLimited = errors.New("the provider's rate limit has no room for the call")

// Limits are the calls a second that a provider takes. Zero means no limit.
type Limits struct {
	Total, PerEndpoint float64
}

// Limiter keeps one instance's calls to a provider within its [Limits], and stops them
// for as long as a 429 asks. A call waits for at most half the time that its context
// has left, and is otherwise not sent. Calls made [InBackground] get only what live
// calls leave.
type Limiter struct {
	mu      sync.Mutex
	limits  Limits
	buckets map[string]*bucket // by endpoint, and the total's under ""
	// No call goes before pausedUntil, and no background call before backgroundPausedUntil.
	pausedUntil, backgroundPausedUntil time.Time
}

// NewLimiter returns a limiter, for [NewHTTPClient].
func NewLimiter(limits Limits) *Limiter {
	return &Limiter{limits: limits, buckets: map[string]*bucket{}}
}

// SetTotal changes the total limit, and each endpoint's in proportion.
func (l *Limiter) SetTotal(total float64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.limits.Total > 0 {
		l.limits.PerEndpoint *= total / l.limits.Total
	}
	l.limits.Total = total
	clear(l.buckets)
}

// Concurrency returns how many jobs a background worker should run at once, up to most.
// It is one second's calls: more jobs would only wait, until their time ran out.
func (l *Limiter) Concurrency(most int) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	jobs := float64(most)
	for _, limit := range []float64{l.limits.Total, l.limits.PerEndpoint} {
		if limit > 0 {
			jobs = min(jobs, math.Ceil(limit))
		}
	}
	return int(jobs)
}

type (
	backgroundKey struct{}
	retryAfterKey struct{}
)

// InBackground marks the calls made with a context as ones that no client is waiting for.
func InBackground(ctx context.Context) context.Context {
	return context.WithValue(ctx, backgroundKey{}, true)
}

// WithRetryAfter runs call, and sets its result's RetryAfter if a rate limit held back any
// of its requests. An adapter therefore need not pass that on.
func WithRetryAfter(ctx context.Context, call func(context.Context) Result) Result {
	var retryAfter atomic.Int64
	result := call(context.WithValue(ctx, retryAfterKey{}, &retryAfter))
	result.RetryAfter = time.Duration(retryAfter.Load())
	return result
}

func reportRetryAfter(ctx context.Context, d time.Duration) {
	if retryAfter, ok := ctx.Value(retryAfterKey{}).(*atomic.Int64); ok {
		retryAfter.Store(int64(max(d, minRetryAfter)))
	}
}

// wait returns once req may be sent, or else returns errRateLimited.
func (l *Limiter) wait(req *http.Request) error {
	ctx, background := req.Context(), req.Context().Value(backgroundKey{}) != nil
	if deadline, ok := ctx.Deadline(); ok { // the other half is for the call, which would otherwise end as unknown
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Until(deadline)/2)
		defer cancel()
	}
	ok := l.waitOutPause(ctx, background)
	for _, b := range l.bucketsOf(req) {
		ok = ok && b.take(ctx, background)
	}
	if ok && l.waitOutPause(ctx, background) { // a 429 may have come meanwhile
		return nil
	}
	reportRetryAfter(ctx, l.pause(background))
	return errRateLimited
}

// waitOutPause reports whether the pause that a 429 asked for ended before ctx did. A live call that
// cannot outlast it gives up at once. A background call waits regardless, so that its worker does
// not run through a whole backlog for nothing.
func (l *Limiter) waitOutPause(ctx context.Context, background bool) bool {
	for pause := l.pause(background); pause > 0; pause = l.pause(background) {
		deadline, ok := ctx.Deadline()
		if hopeless := ok && time.Until(deadline) < pause; (hopeless && !background) || !pace.Sleep(ctx, pause) {
			return false
		}
	}
	return true
}

func (l *Limiter) pause(background bool) time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	if background {
		return max(time.Until(l.pausedUntil), time.Until(l.backgroundPausedUntil))
	}
	return time.Until(l.pausedUntil)
}

// Pause takes note of a reply that says "too many requests". One with no Retry-After
// stops only background calls. The HTTP client calls it for every 429.
func (l *Limiter) Pause(ctx context.Context, header http.Header) {
	asked := pace.ParseRetryAfter(header.Get("Retry-After"), maxRetryAfter)
	reportRetryAfter(ctx, asked)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.backgroundPausedUntil = time.Now().Add(minRetryAfter)
	if until := time.Now().Add(asked); until.After(l.pausedUntil) {
		l.pausedUntil = until
	}
}

// bucketsOf returns the buckets that req needs a token from.
func (l *Limiter) bucketsOf(req *http.Request) (buckets []*bucket) {
	l.mu.Lock()
	defer l.mu.Unlock()
	add := func(name string, limit float64) {
		if limit == 0 {
			return
		}
		if l.buckets[name] == nil {
			l.buckets[name] = newBucket(limit)
		}
		buckets = append(buckets, l.buckets[name])
	}
	add(endpointOf(req), l.limits.PerEndpoint)
	add("", l.limits.Total)
	return buckets
}

// endpointOf takes the id out of a path of the form /version/resource/id/action.
func endpointOf(req *http.Request) string {
	segments := strings.Split(req.URL.EscapedPath(), "/")
	if len(segments) > 3 {
		segments[3] = "{id}"
	}
	return req.Method + " " + strings.Join(segments, "/")
}

// bucket is one limit.
type bucket struct {
	tokens *rate.Limiter
	// head is held by the background call that is next in line.
	head chan struct{}
}

// newBucket splits a limit between the rate and the burst, so that no second has more than both together.
func newBucket(limit float64) *bucket {
	return &bucket{tokens: rate.NewLimiter(rate.Limit(0.9*limit), max(1, int(min(limit/10, math.MaxInt32)))), head: make(chan struct{}, 1)}
}

// take reports whether it got a token before ctx ended. A live call reserves a future token. A background
// call takes only one that is free now, and so never goes before a live call that is waiting.
func (b *bucket) take(ctx context.Context, background bool) bool {
	if !background {
		return b.tokens.Wait(ctx) == nil
	}
	select {
	case b.head <- struct{}{}:
		defer func() { <-b.head }()
	case <-ctx.Done():
		return false
	}
	for !b.tokens.Allow() {
		missing := (1 - b.tokens.Tokens()) / float64(b.tokens.Limit())
		if !pace.Sleep(ctx, time.Duration(missing*float64(time.Second))+time.Microsecond) {
			return false
		}
	}
	return true
}
