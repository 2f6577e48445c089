package api

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/idempotency/admission"
)

const (
	// budgetSize is the bytes that one class of routes may hold. Parsing a body takes a few times its size.
	budgetSize = 32 << 20
	// smallMessage is what every request counts as, besides a larger body or response.
	smallMessage = 16 << 10
	// smallWait is short because a small request takes its memory while it waits, and has the engine's queue still ahead.
	smallWait   = 200 * time.Millisecond
	maxBodySize = 1 << 20
	// sendTimeout is for a large response: 1 MiB at under 1 Mbit/s.
	sendTimeout = 10 * time.Second

	budgetKey = "budget"
)

// newBudget returns the memory for a class of routes, which their tenants share.
func newBudget() *admission.Limiter {
	return &admission.Limiter{Capacity: budgetSize, MaxWait: 5 * time.Second}
}

// ownerOf gives each tenant one share for its small requests and one for its large messages, so that its
// stalled uploads stop neither its other requests nor other tenants.
func ownerOf(c echo.Context, size int) admission.Owner {
	if size > smallMessage {
		return admission.Owner{Tenant: tenantOf(c), Name: "large"}
	}
	return admission.Owner{Tenant: tenantOf(c)}
}

// reserveMemory counts a request and its body against a budget, however many connections send them.
func (s *server) reserveMemory(budget *admission.Limiter, next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		release, err := reserve(c, budget)
		if err != nil {
			return s.unavailable(c, err)
		}
		defer release()
		c.Set(budgetKey, budget)
		return next(c)
	}
}

func reserve(c echo.Context, budget *admission.Limiter) (release func(), err error) {
	if size := bodySize(c.Request()); size > smallMessage {
		return budget.Acquire(c.Request().Context(), ownerOf(c, size), size)
	}
	if release, fits := budget.TryAcquire(ownerOf(c, smallMessage), smallMessage); fits { // which needs no timer
		return release, nil
	}
	ctx, cancel := context.WithTimeout(c.Request().Context(), smallWait)
	defer cancel()
	return budget.Acquire(ctx, ownerOf(c, smallMessage), smallMessage)
}

// bodySize returns the most that will be read of a body. A chunked one does not say, so its start is read
// to see whether it is small.
func bodySize(r *http.Request) int {
	switch {
	case r.ContentLength > maxBodySize: // it is refused unread
		return 0
	case r.ContentLength >= 0:
		return int(r.ContentLength)
	}
	start, err := io.ReadAll(io.LimitReader(r.Body, smallMessage))
	r.Body = io.NopCloser(io.MultiReader(bytes.NewReader(start), r.Body)) // the next read repeats an error
	if err == nil && len(start) == smallMessage {
		return maxBodySize
	}
	if err == nil { // so the guard knows that an empty body was sent as one, and was not taken by this read
		r.ContentLength = int64(len(start))
	}
	return len(start)
}

// respond sends what the engine returned. A large response counts against the budget until its client has
// read it, and is refused at once if it does not fit, since it could only wait in memory.
func (s *server) respond(c echo.Context, result idempotency.Result, err error) error {
	if budget, ok := c.Get(budgetKey).(*admission.Limiter); ok && err == nil && len(result.Body) > smallMessage {
		release, fits := budget.TryAcquire(ownerOf(c, len(result.Body)), len(result.Body))
		if !fits {
			return s.unavailable(c, errors.New("too many large responses are being sent"))
		}
		defer release()
		_ = http.NewResponseController(c.Response()).SetWriteDeadline(time.Now().Add(sendTimeout)) // the server supports it
	}
	return s.guard.Respond(c, result, err)
}
