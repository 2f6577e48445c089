package api

import (
	"net/http"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/internal/wire"
)

// labels are the fields that end every resource.
type labels struct {
	Reference *string           `json:"reference"`
	Metadata  map[string]string `json:"metadata"`
	CreatedAt timestamp         `json:"created_at"`
}

type timestamp = wire.Time

func render[T any](status int, body T) (idempotency.Answer, error) { return wire.JSON(status, body) }

func created[T any](location string, body T) (idempotency.Answer, error) {
	answer, err := render(http.StatusCreated, body)
	answer.Location = location
	return answer, err
}
