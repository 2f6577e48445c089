package wire

import (
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
)

// The statuses of a webhook endpoint.
const (
	EndpointEnabled  = "enabled"
	EndpointDisabled = "disabled"
)

// WebhookEndpoint is a webhook endpoint as the API shows it.
type WebhookEndpoint struct {
	ID string `json:"id"`
	// URL is null in an event, since a URL can hold a token.
	URL            *string  `json:"url"`
	EventTypes     []string `json:"event_types"`
	Status         string   `json:"status"`
	DisabledReason *string  `json:"disabled_reason"`
	FailingSince   *Time    `json:"failing_since"`
	LastError      *string  `json:"last_error"`
	// Secret is only in the answer that creates it.
	Secret string `json:"secret,omitempty"`
	labels
}

// EndpointStatus returns whether an endpoint is enabled or disabled.
func EndpointStatus(w paydb.WebhookEndpoint) string {
	if w.DisabledReason == "" {
		return EndpointEnabled
	}
	return EndpointDisabled
}

// ShowWebhookEndpoint returns an endpoint's wire form, without its secret.
func ShowWebhookEndpoint(w paydb.WebhookEndpoint) WebhookEndpoint {
	return WebhookEndpoint{
		ID: id.WebhookEndpoint.Format(w.ID), URL: OrNull(w.URL), EventTypes: w.EventTypes, Status: EndpointStatus(w),
		DisabledReason: OrNull(w.DisabledReason), FailingSince: (*Time)(w.FailingSince), LastError: OrNull(w.LastError),
		labels: labels{w.Reference, w.Metadata, Time(w.CreatedAt)},
	}
}
