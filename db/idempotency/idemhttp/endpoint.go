package idemhttp

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/sekali/sekali/db/idempotency"
)

// endpointOf is the default [Config.Endpoint]. Keys are stored under its result, so that must not change.
func endpointOf(r *http.Request) string {
	route := r.Pattern
	if rest, ok := strings.CutPrefix(route, r.Method); ok {
		route = strings.TrimLeft(rest, " \t")
	}
	// A subtree may hold the routes of another router, which only the path tells apart.
	if route == "" || strings.HasSuffix(route, "/") || strings.HasSuffix(route, "/*") {
		host, _, _ := strings.Cut(route, "/")
		route = host + r.URL.EscapedPath()
	}
	return truncate(r.Method + " " + strippedPrefix(r) + route)
}

// strippedPrefix returns what [http.StripPrefix] took off the path. Without it, /v1/orders and /v2/orders
// would have one name and one fingerprint, and each would replay the other's answer.
func strippedPrefix(r *http.Request) string {
	if sent, err := url.ParseRequestURI(r.RequestURI); err == nil {
		if prefix, ok := strings.CutSuffix(sent.EscapedPath(), r.URL.EscapedPath()); ok {
			return prefix
		}
	}
	return ""
}

// truncate makes text that a client chose short enough to store.
func truncate(text string) string {
	return strings.ToValidUTF8(text[:min(len(text), idempotency.MaxKeyLength)], "")
}
