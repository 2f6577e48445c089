// Package wire holds the JSON of every resource, event and refusal. It is apart from the routes because others
// write it too: whoever settles a payment stores its answer, and the webhook worker sends events.
package wire

import (
	"net/http"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/sekali/sekali/db/idempotency"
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

// labels are the fields that end every resource.
type labels struct {
	Reference *string           `json:"reference"`
	Metadata  map[string]string `json:"metadata"`
	CreatedAt Time              `json:"created_at"`
}

// ShowAll converts rows to their wire form.
func ShowAll[R, T any](rows []R, show func(R) T) []T {
	data := make([]T, len(rows))
	for i, row := range rows {
		data[i] = show(row)
	}
	return data
}

// Fit returns how many of some rows a page can have, which ends once they have limit parts between them.
func Fit[R any](rows []R, limit int, parts func(R) int) int {
	for i, row := range rows {
		if limit -= parts(row); limit <= 0 {
			return i + 1
		}
	}
	return len(rows)
}

// MaxPageSize ends a page early, in bytes.
const MaxPageSize = 1 << 20
