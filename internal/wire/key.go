package wire

import (
	"strings"

	"github.com/sekali/sekali/db/idempotency"
)

// KeyUse describes an idempotency key on one endpoint.
type KeyUse struct {
	Key            string  `json:"key"`
	Endpoint       string  `json:"endpoint"`
	State          string  `json:"state"`
	ResponseStatus *int16  `json:"response_status"`
	Location       *string `json:"location"`
	RequestID      string  `json:"request_id"`
	CreatedAt      Time    `json:"created_at"`
	ExpiresAt      *Time   `json:"expires_at"`
}

// ShowEndpoint returns the name that keys are stored under, as the OpenAPI file spells its route.
func ShowEndpoint(endpoint string) string { return strings.Replace(endpoint, ":id", "{id}", 1) }

// Cancellation is what became of giving up on a request.
type Cancellation struct {
	Outcome        string  `json:"outcome"`
	ResponseStatus *int32  `json:"response_status"`
	Location       *string `json:"location"`
}

// ShowCancellation returns its wire form.
func ShowCancellation(c idempotency.Cancellation) Cancellation {
	body := Cancellation{Outcome: c.Outcome, Location: OrNull(c.Location)}
	if c.ResponseStatus != 0 {
		body.ResponseStatus = &c.ResponseStatus
	}
	return body
}
