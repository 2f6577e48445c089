package server

import (
	"context"
	"errors"
	"fmt"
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

// Listen listens on the API's address, and on the admin address if there is one.
func (s Settings) Listen(ctx context.Context) (public, private net.Listener, err error) {
	if public, err = Listen(ctx, s.Addr); err != nil {
		return nil, nil, fmt.Errorf("SEKALI_ADDR (--addr): %w", err)
	}
	if s.AdminAddr == "" {
		return public, nil, nil
	}
	if private, err = Listen(ctx, s.AdminAddr); err != nil {
		return nil, nil, errors.Join(fmt.Errorf("SEKALI_ADMIN_ADDR (--admin-addr): %w", err), public.Close())
	}
	return public, private, nil
}

// Serve serves HTTP until ctx ends, and then drains. slowest is the longest that
// a request may spend waiting for anything but the database.
func Serve(ctx context.Context, listener net.Listener, handler http.Handler, slowest time.Duration) error {
	httpServer := &http.Server{
		Handler: handler, ReadTimeout: readTimeout, WriteTimeout: workTimeout + slowest, IdleTimeout: idleTimeout,
		MaxHeaderBytes: 32 << 10, ErrorLog: slog.NewLogLogger(slog.Default().Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- httpServer.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), httpServer.WriteTimeout)
	defer cancel()
	return httpServer.Shutdown(draining)
}
