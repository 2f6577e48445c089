package service

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"time"
)

const (
	// readTimeout is for the headers and the body together: 1 MiB at under 1 Mbit/s.
	readTimeout = 10 * time.Second
	// workTimeout is more than the sum of a request's own database timeouts.
	workTimeout = time.Minute
	// idleTimeout outlasts that of common load balancers, so that they close first.
	idleTimeout = 2 * time.Minute
)

// Listen listens on a TCP address.
func Listen(ctx context.Context, addr string) (net.Listener, error) {
	return new(net.ListenConfig).Listen(ctx, "tcp", addr)
}

// Serve serves HTTP until ctx ends, and then drains. slowest is the longest that
// a request may spend waiting for anything but the database.
func Serve(ctx context.Context, listener net.Listener, handler http.Handler, slowest time.Duration) error {
	server := &http.Server{
		Handler: handler, ReadTimeout: readTimeout, WriteTimeout: workTimeout + slowest, IdleTimeout: idleTimeout,
		MaxHeaderBytes: 32 << 10, ErrorLog: slog.NewLogLogger(slog.Default().Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), server.WriteTimeout)
	defer cancel()
	return server.Shutdown(draining)
}
