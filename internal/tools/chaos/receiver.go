package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/sekali/sekali/internal/tools/chaos/check"
	"github.com/sekali/sekali/internal/tools/faultproxy"
)

// receiver is every tenant's webhook endpoints.
type receiver struct {
	url           string
	proxy         *faultproxy.Proxy
	server        *httptest.Server
	subscriptions sync.Map // of path, to subscription
}

// subscription is an endpoint, with the key of the intent that made it.
type subscription struct{ tenant, key, secret string }

func startReceiver(history *check.History) (r *receiver, err error) {
	r = &receiver{}
	r.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		body, err := io.ReadAll(req.Body)
		stored, known := r.subscriptions.Load(strings.TrimPrefix(req.URL.Path, "/"))
		if err != nil || !known { // an event can come before the answer that has the secret
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		to, _ := stored.(subscription)
		verifier, err := webhooks.NewWebhook(to.secret)
		event := check.ParseEvent(body)
		history.Deliver(check.Delivery{
			Tenant: to.tenant, Endpoint: to.key, Event: event,
			Signed: err == nil && verifier.Verify(body, req.Header) == nil && req.Header.Get(webhooks.HeaderWebhookID) == event.ID,
		})
	}))
	r.proxy, r.url, err = faultproxy.Before(r.server.URL)
	return r, err
}

func (r *receiver) register(path string, s subscription) { r.subscriptions.Store(path, s) }

// setSecret registers the endpoint that the operator has set for a tenant.
func (r *receiver) setSecret(tenant, secret string) {
	r.register(tenant, subscription{tenant: tenant, secret: secret})
}

func (r *receiver) close() {
	r.proxy.Close()
	r.server.Close()
}
