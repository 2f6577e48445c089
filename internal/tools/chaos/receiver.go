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

// receiver is every tenant's webhook.
type receiver struct {
	url     string
	proxy   *faultproxy.Proxy
	server  *httptest.Server
	secrets sync.Map // of tenant, to string
}

func startReceiver(history *check.History) (r *receiver, err error) {
	r = &receiver{}
	r.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		body, err := io.ReadAll(req.Body)
		if err != nil {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		tenant := strings.TrimPrefix(req.URL.Path, "/")
		stored, _ := r.secrets.Load(tenant)
		secret, _ := stored.(string)
		verifier, err := webhooks.NewWebhook(secret)
		history.Deliver(check.Delivery{
			Tenant: tenant, ID: req.Header.Get(webhooks.HeaderWebhookID), Body: string(body), Signed: err == nil && verifier.Verify(body, req.Header) == nil,
		})
	}))
	r.proxy, r.url, err = faultproxy.Before(r.server.URL)
	return r, err
}

func (r *receiver) setSecret(tenant, secret string) { r.secrets.Store(tenant, secret) }

func (r *receiver) close() {
	r.proxy.Close()
	r.server.Close()
}
