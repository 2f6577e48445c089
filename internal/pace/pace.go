// Package pace says when background work runs next.
package pace

import (
	"context"
	"log/slog"
	"net/http"
	"strconv"
	"time"
)

// Sleep reports whether d passed before ctx ended.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

// Every runs step, and again after each pause, until ctx ends. It logs the errors under what.
func Every(ctx context.Context, pause time.Duration, log *slog.Logger, what string, step func() error) {
	for next := time.Duration(0); Sleep(ctx, next); next = pause {
		if err := step(); err != nil && ctx.Err() == nil {
			log.ErrorContext(ctx, what, "error", err)
		}
	}
}

// ParseRetryAfter returns the wait that a Retry-After header asks for, from zero to limit.
func ParseRetryAfter(header string, limit time.Duration) (d time.Duration) {
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		d = time.Duration(seconds) * time.Second
	} else if date, err := http.ParseTime(header); err == nil {
		d = time.Until(date)
	}
	return min(max(d, 0), limit)
}
