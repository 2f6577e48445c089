package check

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptrace"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/idempotency/idemhttp"
	"github.com/sekali/sekali/internal/pace"
)

// answer is a reply, or the error that came in its place.
type answer struct {
	status  int
	body    []byte
	isFinal bool
	err     error
}

func (a answer) succeeded() bool { return a.err == nil && a.status/100 == 2 }

func (a answer) asksForRetry() bool {
	return a.err != nil || !a.isFinal && (a.status >= http.StatusInternalServerError ||
		slices.Contains([]int{http.StatusAccepted, http.StatusRequestTimeout, http.StatusConflict, http.StatusTooEarly, http.StatusTooManyRequests}, a.status))
}

// hasBodyOf takes JSON by its value, since an endpoint may store its answer as jsonb.
func (a answer) hasBodyOf(b answer) bool {
	ours, err := idempotency.NormalizeJSON(a.body)
	theirs, _ := idempotency.NormalizeJSON(b.body) // if only one is JSON, they differ
	return bytes.Equal(a.body, b.body) || err == nil && bytes.Equal(ours, theirs)
}

// describe counts answers by their status.
func describe(answers []answer) string {
	counts := map[string]int{}
	for _, a := range answers {
		if a.err != nil {
			counts["no reply"]++
		} else {
			counts[fmt.Sprint(a.status)]++
		}
	}
	parts := slices.Sorted(maps.Keys(counts))
	for i, part := range parts {
		if counts[part] > 1 {
			parts[i] = fmt.Sprintf("%s (%d times)", part, counts[part])
		}
	}
	return strings.Join(parts, ", ")
}

// send makes one attempt. With a barrier, its body follows its headers only when the others are ready too.
func (c *checker) send(ctx context.Context, key, body string, start *barrier) answer {
	ctx, cancel := context.WithTimeout(ctx, c.Patience)
	defer cancel()
	body = strings.ReplaceAll(body, KeyPlaceholder, key)
	req, err := http.NewRequestWithContext(ctx, c.Method, strings.ReplaceAll(c.URL, KeyPlaceholder, key), strings.NewReader(body))
	if err != nil {
		return answer{err: err}
	}
	req.Header.Set("Content-Type", "application/json")
	maps.Copy(req.Header, c.Header)
	req.Header.Set(c.KeyHeader, key)
	if host := c.Header.Get("Host"); host != "" {
		req.Host = host
	}
	if req.GetBody = nil; start != nil && body != "" { // without GetBody, net/http retries nothing by itself
		req.Body = io.NopCloser(io.MultiReader(start, req.Body))
	}
	res, err := c.transport.RoundTrip(req) // it follows no redirect, and uses no proxy
	if err != nil {
		return answer{err: err}
	}
	defer res.Body.Close()
	a := answer{status: res.StatusCode, isFinal: res.Header.Get(idemhttp.HeaderExpires) != "" || c.endsOnAccepted && res.StatusCode == http.StatusAccepted}
	a.body, a.err = io.ReadAll(io.LimitReader(res.Body, idempotency.MaxAnswerSize))
	return a
}

func (c *checker) sendUntilFinal(ctx context.Context, key, body string) answer {
	return c.sendUntil(ctx, key, body, func(a answer) bool { return !a.asksForRetry() })
}

// sendUntil retries as a good client does. When its patience ends, it returns the last answer.
func (c *checker) sendUntil(ctx context.Context, key, body string, isFinal func(answer) bool) answer {
	deadline := time.Now().Add(c.Patience)
	for pause := 20 * time.Millisecond; ; pause = min(2*pause, time.Second) {
		if a := c.send(ctx, key, body, nil); isFinal(a) || time.Now().After(deadline) || !pace.Sleep(ctx, pause) {
			return a
		}
	}
}

// sendAndHangUp closes a request's connection some time after it was written, or as soon as its reply begins.
func (c *checker) sendAndHangUp(ctx context.Context, key string, after time.Duration) {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	c.send(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		// The request may still be in a buffer when this is called.
		WroteRequest:         func(httptrace.WroteRequestInfo) { time.AfterFunc(after+200*time.Microsecond, hangUp) },
		GotFirstResponseByte: hangUp,
	}), key, c.Body, nil)
}

// barrier is an empty reader that ends once all of its readers have reached it, or after a second.
type barrier struct {
	missing atomic.Int32
	open    chan struct{}
}

func newBarrier(readers int32) *barrier {
	b := &barrier{open: make(chan struct{})}
	b.missing.Store(readers)
	return b
}

func (b *barrier) Read([]byte) (int, error) {
	if b.missing.Add(-1) == 0 {
		close(b.open)
	}
	select {
	case <-b.open:
	case <-time.After(time.Second):
	}
	return 0, io.EOF
}
