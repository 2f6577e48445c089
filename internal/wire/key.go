package wire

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
