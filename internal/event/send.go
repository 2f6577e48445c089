package event

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/pace"
)

const (
	// sendTimeout is the shortest timeout that Standard Webhooks recommends.
	sendTimeout = 15 * time.Second
	// maxRetryAfter bounds the pause that an endpoint can ask for.
	maxRetryAfter = 24 * time.Hour
	maxHeaderSize = 64 << 10
)

// clients share no connection, so a tenant's request never uses one that was not checked.
type clients struct{ operator, tenant *http.Client }

func newClients(allowed Networks) clients {
	client := func(transport *http.Transport) *http.Client {
		transport.MaxIdleConnsPerHost, transport.MaxIdleConns, transport.IdleConnTimeout = window, 32*window, 90*time.Second
		transport.MaxResponseHeaderBytes, transport.TLSHandshakeTimeout, transport.ForceAttemptHTTP2 = maxHeaderSize, sendTimeout, true
		return &http.Client{
			Transport: transport, Timeout: sendTimeout,
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		}
	}
	return clients{
		operator: client(&http.Transport{DialContext: (&net.Dialer{Timeout: sendTimeout}).DialContext, Proxy: http.ProxyFromEnvironment}),
		// It has no proxy, which would connect to an address that was not checked.
		tenant: client(&http.Transport{DialContext: (&net.Dialer{Timeout: sendTimeout, Control: checkAddress(allowed)}).DialContext}),
	}
}

func (c clients) close() {
	c.operator.CloseIdleConnections()
	c.tenant.CloseIdleConnections()
}

// rejection is an answer other than 2xx.
type rejection struct {
	status     int
	retryAfter time.Duration
}

func (r rejection) Error() string { return fmt.Sprint("the endpoint answered ", r.status) }

// send delivers an event once, and fails unless the endpoint answers 2xx.
func (c clients) send(ctx context.Context, endpoint paydb.WebhookEndpoint, eventID string, body []byte) error {
	req, err := newRequest(ctx, endpoint, eventID, body)
	if err != nil {
		return err
	}
	client := c.tenant
	if endpoint.OperatorURL != nil && *endpoint.OperatorURL == endpoint.URL {
		client = c.operator
	}
	res, err := client.Do(req)
	if err != nil {
		return withoutAddresses(err)
	}
	defer res.Body.Close()
	_, _ = io.CopyN(io.Discard, res.Body, 4096) // so that the connection can be used again
	switch {
	case res.StatusCode/100 == 2:
		return nil
	case res.StatusCode == http.StatusTooManyRequests || res.StatusCode == http.StatusServiceUnavailable:
		return rejection{res.StatusCode, pace.ParseRetryAfter(res.Header.Get("Retry-After"), maxRetryAfter)}
	}
	return rejection{status: res.StatusCode}
}

// withoutAddresses returns the cause of a failed request, which the tenant is shown. The errors around it name the URL,
// which may hold a token, and the addresses of this instance, its proxy and its resolver.
func withoutAddresses(err error) error {
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return errors.New("the URL's host could not be resolved")
	} else if withAddresses, ok := errors.AsType[*net.OpError](err); ok {
		return withoutAddresses(withAddresses.Err)
	} else if withURL, ok := errors.AsType[*url.Error](err); ok {
		return withURL.Err
	}
	return err
}

// newRequest signs an event as Standard Webhooks specifies.
func newRequest(ctx context.Context, endpoint paydb.WebhookEndpoint, eventID string, body []byte) (*http.Request, error) {
	now := time.Now()
	var signatures []string
	for _, secret := range secretsOf(endpoint) {
		signer, err := webhooks.NewWebhook(secret)
		if err != nil {
			return nil, err
		}
		signature, err := signer.Sign(eventID, now, body)
		if signatures = append(signatures, signature); err != nil {
			return nil, err
		}
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, endpoint.URL, bytes.NewReader(body))
	if err != nil {
		return nil, errors.New("the URL is not valid")
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set(webhooks.HeaderWebhookID, eventID)
	req.Header.Set(webhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	req.Header.Set(webhooks.HeaderWebhookSignature, strings.Join(signatures, " "))
	return req, nil
}
