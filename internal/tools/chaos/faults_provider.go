package main

import (
	"context"
	"io"
	"log"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/sekali/sekali/internal/pace"
)

// hangProvider answers nothing, though it carries out half of what it is sent. It misses unless in gives up on a call.
func hangProvider(ctx context.Context, in *instance, d time.Duration) error {
	target, err := url.Parse(in.rig.sandboxURL)
	if err != nil {
		return err
	}
	sandbox := httputil.NewSingleHostReverseProxy(target)
	sandbox.ErrorLog = log.New(io.Discard, "", 0) // some payment methods lose their replies
	return replaceProvider(ctx, in, providerTimeout+d/2, func(_ http.ResponseWriter, req *http.Request) {
		if rand.IntN(2) == 0 {
			sandbox.ServeHTTP(httptest.NewRecorder(), req)
		}
		_, _ = io.Copy(io.Discard, req.Body) // until then the server would not notice that the caller has left
		<-req.Context().Done()
	})
}

// rateLimit refuses every call with a 429. It misses unless in makes one.
func rateLimit(ctx context.Context, in *instance, d time.Duration) error {
	return replaceProvider(ctx, in, d, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "1")
		w.WriteHeader(http.StatusTooManyRequests)
		_, _ = io.WriteString(w, `{"not_done":"too many requests"}`)
	})
}

// replaceProvider gives in's calls to handler for d. It misses unless one of them has ended by then.
func replaceProvider(ctx context.Context, in *instance, d time.Duration, handler http.HandlerFunc) error {
	var ended atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		handler(w, req)
		ended.Store(true)
	}))
	defer server.Close()
	undo := in.provider.Divert(server.Listener.Addr().String())
	defer undo()
	pace.Sleep(ctx, d)
	return missedUnless(ended.Load())
}
