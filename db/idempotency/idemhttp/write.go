package idemhttp

import (
	"net/http"
	"slices"

	"github.com/sekali/sekali/db/idempotency"
)

// Respond sends what the engine returned: the answer with the protocol's headers,
// or nothing if there is an error. It returns the engine's errors as an [*Error], and
// any other as it is.
func (g *GuardOf[Tx]) Respond(w http.ResponseWriter, result idempotency.Result, err error) error {
	if err != nil {
		return g.explain(w, err)
	}
	header := w.Header()
	for name, values := range result.Header {
		header[name] = slices.Clone(values)
	}
	set := func(name, value string) {
		if value != "" {
			header.Set(name, value)
		}
	}
	set("Content-Type", result.ContentType)
	set("Location", result.Location)
	if result.Stored() {
		set(HeaderExpires, result.ExpiresAt.UTC().Format(http.TimeFormat))
	}
	if result.Replayed {
		set(HeaderReplayed, "true")
		set(HeaderOriginalRequestID, result.RequestID)
	}
	if result.Status == http.StatusAccepted && !result.Stored() {
		set("Retry-After", "1")
	}
	w.WriteHeader(result.Status)
	if len(result.Body) > 0 {
		_, _ = w.Write(result.Body) // a client that has left gets it from its retry
	}
	return nil
}
