// Package wire holds the JSON forms that are written outside a request's handler too.
// Whoever settles a payment also stores the answer to its request, and that may be a
// notification, a background worker or an operator.
package wire

import (
	"net/http"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/idempotency/idemecho"
	"github.com/sekali/sekali/db/ledger"
	"github.com/sekali/sekali/internal/refusal"
)

// Time is RFC 3339 in UTC, always with PostgreSQL's six fraction digits.
type Time time.Time

// AppendText implements [encoding.TextAppender].
func (t Time) AppendText(b []byte) ([]byte, error) {
	return time.Time(t).UTC().AppendFormat(b, "2006-01-02T15:04:05.000000Z"), nil
}

// OrNull returns nil for an empty text.
func OrNull(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// JSON returns an answer with body in it. With a status of 400 or more, body is a problem.
func JSON[T any](status int, body T) (idempotency.Answer, error) {
	text, err := json.Marshal(body, json.Deterministic(true))
	answer := idempotency.Answer{Status: status, ContentType: "application/json", Body: append(text, '\n')}
	if status >= http.StatusBadRequest {
		answer.ContentType = "application/problem+json"
	}
	return answer, err
}

// Refusal returns the answer to a request that a business rule has refused.
func Refusal(refused *refusal.Error) (idempotency.Answer, error) {
	status := http.StatusUnprocessableEntity
	if refused.Code == ledger.ErrNotFound {
		status = http.StatusNotFound
	}
	return JSON(status, struct {
		idemecho.Problem
		ExistingID string `json:"existing_id,omitempty"`
		Matches    *bool  `json:"matches,omitzero"`
		Returned   bool   `json:"returned,omitzero"`
		Index      *int   `json:"index,omitzero"`
	}{idemecho.NewProblem(status, string(refused.Code), refused.Detail), refused.ExistingID, refused.Matches, refused.Returned, refused.Index})
}
