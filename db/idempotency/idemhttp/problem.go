package idemhttp

import (
	"errors"
	"log/slog"
	"net/http"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/sekali/sekali/db/idempotency"
)

// Problem is an RFC 9457 problem document.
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

// Error is an error that is answered with a [Problem]. The guard's own errors are of
// this type, and a handler can return one. If a handler's has the status 402, 404, 409,
// 410, 412 or 422, it is a refusal, and is stored. Any other leaves the key free.
type Error struct {
	Problem
	// Cause is for the log, and may be nil.
	Cause error
}

// NewError returns an [*Error] with a [NewProblem].
func NewError(status int, code, detail string) error {
	return &Error{Problem: NewProblem(status, code, detail)}
}

func (e *Error) Error() string { return e.Detail }
func (e *Error) Unwrap() error { return e.Cause }

// isRefusal reports whether a handler's error is a no that a late duplicate must not overturn.
func isRefusal(err error) bool {
	known, ok := errors.AsType[*Error](err)
	return ok && !known.Retryable && slices.Contains([]int{
		http.StatusPaymentRequired, http.StatusNotFound, http.StatusConflict, http.StatusGone, http.StatusPreconditionFailed, http.StatusUnprocessableEntity,
	}, known.Status)
}

// WriteError answers an [*Error] with its problem. It logs any other error, and
// answers 500.
func WriteError(w http.ResponseWriter, r *http.Request, err error) {
	problem := NewProblem(http.StatusInternalServerError, "INTERNAL", "The server failed. Send the request again, with the same Idempotency-Key.")
	if known, ok := errors.AsType[*Error](err); ok {
		problem, err = known.Problem, known.Cause
	}
	if problem.Status >= http.StatusInternalServerError {
		slog.ErrorContext(r.Context(), "serve a request", "route", r.Pattern, "error", err)
	}
	w.Header().Set("Content-Type", mediaProblem)
	w.WriteHeader(problem.Status)
	_ = json.MarshalWrite(w, problem) // the client may have left
}

// explain turns the engine's errors into problems, and leaves the handler's own as they are.
func (g *GuardOf[Tx]) explain(w http.ResponseWriter, err error) error {
	var problem Problem
	switch {
	case errors.Is(err, idempotency.ErrKeyReused):
		problem = NewProblem(g.config.MismatchStatus, "IDEMPOTENCY_KEY_REUSED",
			"This Idempotency-Key was used for a different request. Use a new key for a new request.")
	case errors.Is(err, idempotency.ErrKeyCancelled):
		problem = NewProblem(http.StatusUnprocessableEntity, "IDEMPOTENCY_KEY_CANCELLED",
			"This Idempotency-Key was cancelled, so nothing was done. Use a new key for a new request.")
	case errors.Is(err, idempotency.ErrKeyExpired):
		problem = NewProblem(http.StatusPreconditionFailed, "IDEMPOTENCY_KEY_EXPIRED",
			"This request was first sent so long ago that its answer may have expired, so it was not run. "+
				"Check whether it took effect before you send it as a new request.")
	case errors.Is(err, idempotency.ErrFirstSentAhead):
		problem = invalidFirstSent("is in the future")
	case errors.Is(err, idempotency.ErrInFlight):
		problem = NewProblem(http.StatusConflict, "IDEMPOTENCY_KEY_IN_FLIGHT",
			"The first request with this Idempotency-Key is still running. Wait, and send it again.")
		problem.Retryable = true
	case errors.Is(err, idempotency.ErrOutcomeUnknown):
		problem = NewProblem(http.StatusServiceUnavailable, "OUTCOME_UNKNOWN",
			"The request may or may not have taken effect. Send it again, with the same Idempotency-Key, to find out.")
	case errors.Is(err, idempotency.ErrAttemptFailed):
		problem = NewProblem(http.StatusServiceUnavailable, "UNAVAILABLE",
			"The request was accepted, but the server failed while making its outside call or recording the result. "+
				"It will try again. Send the request again, with the same Idempotency-Key, to learn the outcome.")
	case errors.Is(err, idempotency.ErrTimeout):
		problem = NewProblem(http.StatusServiceUnavailable, "UNAVAILABLE",
			"The request took too long to handle, and was undone. Send it again, with the same Idempotency-Key.")
	case errors.Is(err, idempotency.ErrUnavailable):
		problem = NewProblem(http.StatusServiceUnavailable, "UNAVAILABLE",
			"The service is busy or cannot reach its database. Send the request again, with the same Idempotency-Key.")
	default:
		return err
	}
	if problem.Retryable {
		w.Header().Set("Retry-After", "1")
	}
	return &Error{Problem: problem, Cause: err}
}
