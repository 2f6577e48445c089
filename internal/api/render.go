package api

import (
	"net/http"
	"time"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/internal/wire"
)

// now returns the time as PostgreSQL will store it.
func now() time.Time { return time.Now().Truncate(time.Microsecond) }

func render[T any](status int, body T) (idempotency.Answer, error) { return wire.JSON(status, body) }

func created[T any](location string, body T) (idempotency.Answer, error) {
	answer, err := render(http.StatusCreated, body)
	answer.Location = location
	return answer, err
}
