// Package idemclient is an [http.Client] for APIs that take an Idempotency-Key. It gives each call one key and the
// time of its first attempt, and sends it again until it has a final answer.
package idemclient

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

const (
	headerKey       = "Idempotency-Key"
	headerFirstSent = "Repeatability-First-Sent"
	headerExpires   = "Idempotency-Expires" // marks an answer that is stored
)

// Config holds a client's options. The zero value is the defaults.
type Config struct {
	// MaxAttempts bounds the attempts of one call. The default is 12, whose pauses add up to about a minute.
	MaxAttempts int
	// AttemptTimeout bounds each attempt that has a key. The request's context bounds them all. The default is 30 seconds.
	AttemptTimeout time.Duration
	// The pause between attempts doubles from MinPause to MaxPause, unless Retry-After asks for more. The defaults
	// are a quarter of a second, and 8 seconds.
	MinPause, MaxPause time.Duration
	// Transport makes each attempt. The default is [http.DefaultTransport].
	Transport http.RoundTripper
}

// New returns a client, or an error that names the option at fault.
//
// A call is made again after no reply, a 202, 408, 425, 429 or 5xx, or a 409 that asks for it. If the attempts run
// out, the client returns the last answer, or else an [*Error]. The effect may still have been made, so never send
// that request again under another key.
func New(config Config) (*http.Client, error) {
	config.MaxAttempts, config.AttemptTimeout = cmp.Or(config.MaxAttempts, 12), cmp.Or(config.AttemptTimeout, 30*time.Second)
	config.MinPause = cmp.Or(config.MinPause, 250*time.Millisecond)
	config.MaxPause = cmp.Or(config.MaxPause, max(config.MinPause, 8*time.Second))
	switch {
	case config.MaxAttempts < 1:
		return nil, fmt.Errorf("idemclient: MaxAttempts is %d; it must be at least 1", config.MaxAttempts)
	case config.AttemptTimeout < time.Millisecond:
		return nil, fmt.Errorf("idemclient: AttemptTimeout is %v; it must be at least 1ms", config.AttemptTimeout)
	case config.MinPause < time.Millisecond || config.MaxPause < config.MinPause:
		return nil, fmt.Errorf("idemclient: MinPause is %v and MaxPause %v; both must be at least 1ms, and MaxPause no shorter", config.MinPause, config.MaxPause)
	}
	retrying := &retryablehttp.Client{
		HTTPClient: &http.Client{Transport: attempt{cmp.Or(config.Transport, http.DefaultTransport), config.AttemptTimeout}},
		RetryMax:   config.MaxAttempts - 1, RetryWaitMin: config.MinPause, RetryWaitMax: config.MaxPause,
		CheckRetry: shouldRetry, Backoff: pause, ErrorHandler: retryablehttp.PassthroughErrorHandler,
	}
	return &http.Client{Transport: keyed{&retryablehttp.RoundTripper{Client: retrying}}}, nil
}

// Key is what a call repeats in each attempt. Save it before you send, and a call can go on after a restart.
type Key struct {
	Value     string
	FirstSent time.Time
}

// NewKey returns a random key that is first sent now.
func NewKey() Key { return Key{Value: rand.Text(), FirstSent: time.Now()} }

// Set gives req the key. A server refuses it with 412 if it is so old that its answer may have been forgotten.
func (k Key) Set(req *http.Request) {
	req.Header.Set(headerKey, k.Value)
	if !k.FirstSent.IsZero() {
		req.Header.Set(headerFirstSent, k.FirstSent.UTC().Format(http.TimeFormat))
	}
}

// KeyOf returns the key of a request, such as a response's Request.
func KeyOf(req *http.Request) Key {
	firstSent, _ := http.ParseTime(req.Header.Get(headerFirstSent)) // without it, the time is zero
	return Key{Value: req.Header.Get(headerKey), FirstSent: firstSent}
}

// Error means that a call got no answer. Its effect may have been made, so send it again with Key, or cancel that.
type Error struct {
	Key Key
	Err error
}

func (e *Error) Error() string {
	return fmt.Sprintf("idemclient: no answer for the key %s: %v", e.Key.Value, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

// keyed gives a call its key, unless it has one or only reads.
type keyed struct{ next http.RoundTripper }

func (k keyed) RoundTrip(req *http.Request) (*http.Response, error) {
	if req = req.Clone(req.Context()); req.Body != nil { // a redirect must be able to send it again too
		body, err := io.ReadAll(req.Body)
		if _ = req.Body.Close(); err != nil {
			return nil, err
		}
		req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
		req.Body, req.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	}
	if slices.Contains([]string{"", http.MethodGet, http.MethodHead, http.MethodOptions}, req.Method) {
		return k.next.RoundTrip(req)
	}
	key := KeyOf(req)
	if key.Value == "" {
		key.Value = rand.Text()
	}
	if key.FirstSent.IsZero() {
		key.FirstSent = time.Now()
	}
	key.Set(req)
	res, err := k.next.RoundTrip(req)
	if err != nil {
		return nil, &Error{Key: key, Err: err}
	}
	return res, nil
}

// attempt reads the whole answer to a keyed request, so that one which is cut short counts as no reply.
type attempt struct {
	next    http.RoundTripper
	timeout time.Duration
}

func (a attempt) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.Header.Get(headerKey) == "" {
		return a.next.RoundTrip(req)
	}
	ctx, cancel := context.WithTimeout(req.Context(), a.timeout)
	defer cancel()
	res, err := a.next.RoundTrip(req.WithContext(ctx))
	if err != nil {
		return nil, err
	}
	body, err := io.ReadAll(res.Body)
	if _ = res.Body.Close(); err != nil {
		return nil, err
	}
	res.Body = answer{bytes.NewReader(body), body}
	return res, nil
}

// answer is a body that has been read whole.
type answer struct {
	io.Reader
	whole []byte
}

func (answer) Close() error { return nil }

func shouldRetry(ctx context.Context, res *http.Response, err error) (bool, error) {
	if err != nil || ctx.Err() != nil {
		return retryablehttp.DefaultRetryPolicy(ctx, res, err)
	}
	body, isKeyed := res.Body.(answer)
	switch status := res.StatusCode; {
	case res.Header.Get(headerExpires) != "":
		return false, nil
	case status == http.StatusAccepted:
		return isKeyed, nil
	case status == http.StatusConflict: // it may mean that the first attempt is running, or that the key was reused
		var problem struct{ Retryable bool }
		_ = json.Unmarshal(body.whole, &problem) // any other body asks for nothing
		return problem.Retryable || res.Header.Get("Retry-After") != "", nil
	case status == http.StatusRequestTimeout || status == http.StatusTooEarly:
		return true, nil
	}
	return retryablehttp.DefaultRetryPolicy(ctx, res, nil)
}

// pause backs off with jitter, and waits for a Retry-After on any status.
func pause(least, most time.Duration, attempt int, res *http.Response) time.Duration {
	backoff := retryablehttp.DefaultBackoff(least, most, attempt, nil)
	backoff = retryablehttp.LinearJitterBackoff(backoff*3/4, backoff, 0, nil)
	if res == nil || res.Header.Get("Retry-After") == "" {
		return backoff
	}
	// The library reads that header only on a 429 or a 503.
	return max(backoff, retryablehttp.DefaultBackoff(0, 0, 0, &http.Response{StatusCode: http.StatusServiceUnavailable, Header: res.Header}))
}
