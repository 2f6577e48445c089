package api

import (
	"net/http"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/labstack/echo/v4"

	"github.com/sekali/sekali/db/idempotency"
)

// labels are the fields that end every resource.
type labels struct {
	Reference *string           `json:"reference"`
	Metadata  map[string]string `json:"metadata"`
	CreatedAt timestamp         `json:"created_at"`
}

// timestamp is RFC 3339 in UTC, always with PostgreSQL's six fraction digits.
type timestamp time.Time

func (t timestamp) AppendText(b []byte) ([]byte, error) {
	return time.Time(t).UTC().AppendFormat(b, "2006-01-02T15:04:05.000000Z"), nil
}

func orNull(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

func render[T any](status int, body T) (idempotency.Answer, error) {
	text, err := json.Marshal(body, json.Deterministic(true))
	return idempotency.Answer{Status: status, ContentType: echo.MIMEApplicationJSON, Body: append(text, '\n')}, err
}

func created[T any](location string, body T) (idempotency.Answer, error) {
	answer, err := render(http.StatusCreated, body)
	answer.Location = location
	return answer, err
}
