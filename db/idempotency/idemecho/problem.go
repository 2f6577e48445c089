package idemecho

import (
	"errors"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/sekali/sekali/db/idempotency"
)

// Problem is an RFC 9457 problem document. The guard's own errors are
// [echo.HTTPError] values with one as their Message, so Echo's error handler, or
// yours, renders them.
type Problem struct {
	Type   string `json:"type"`
	Title  string `json:"title"`
	Status int    `json:"status"`
	Detail string `json:"detail"`
	// Code names the problem for programs, such as IDEMPOTENCY_KEY_REUSED.
	Code string `json:"code"`
	// Retryable tells the client to send the same request with the same key again.
	Retryable bool `json:"retryable"`
}

// NewProblem returns a problem in the guard's own form, for an API that wants its
// other errors to match.
func NewProblem(status int, code, detail string) Problem {
	return Problem{
		Type: "about:blank", Title: http.StatusText(status), Status: status, Detail: detail, Code: code,
		Retryable: status == http.StatusRequestTimeout || status == http.StatusInternalServerError || status == http.StatusServiceUnavailable,
	}
}

func fail(status int, code, detail string) error {
	return echo.NewHTTPError(status, NewProblem(status, code, detail))
}

// explain turns the engine's errors into problems, and leaves the handler's own as they are.
func (g *Guard) explain(c echo.Context, err error) error {
	var problem Problem
	switch {
	case errors.Is(err, idempotency.ErrKeyReused):
		problem = NewProblem(g.config.MismatchStatus, "IDEMPOTENCY_KEY_REUSED",
			"This Idempotency-Key was used for a different request. Use a new key for a new request.")
	case errors.Is(err, idempotency.ErrInFlight):
		problem = NewProblem(http.StatusConflict, "IDEMPOTENCY_KEY_IN_FLIGHT",
			"The first request with this Idempotency-Key is still running. Wait, and send it again.")
		problem.Retryable = true
	case errors.Is(err, idempotency.ErrOutcomeUnknown):
		problem = NewProblem(http.StatusServiceUnavailable, "OUTCOME_UNKNOWN",
			"The request may or may not have taken effect. Send it again, with the same Idempotency-Key, to find out.")
	case errors.Is(err, idempotency.ErrUnavailable):
		problem = NewProblem(http.StatusServiceUnavailable, "UNAVAILABLE",
			"The service is busy or its database is away. Send the request again, with the same Idempotency-Key.")
	default:
		return err
	}
	if problem.Retryable {
		c.Response().Header().Set(echo.HeaderRetryAfter, "1")
	}
	return echo.NewHTTPError(problem.Status, problem).SetInternal(err)
}
