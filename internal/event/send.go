package event

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/sekali/sekali/db/paydb"
)

// sendTimeout is the shortest timeout that Standard Webhooks recommends.
const sendTimeout = 15 * time.Second

var client = func() *http.Client {
	transport, _ := http.DefaultTransport.(*http.Transport)
	transport = transport.Clone()
	transport.MaxIdleConnsPerHost = maxBatchSize
	return &http.Client{
		Transport: transport, Timeout: sendTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}()

// send delivers an event once, and fails unless the endpoint answers 2xx.
func send(ctx context.Context, endpoint paydb.GetWebhookRow, e paydb.Event) error {
	event, now := Show(e), time.Now()
	body, err := json.Marshal(event)
	if err != nil {
		return err
	}
	var signatures []string
	for secret := range strings.FieldsSeq(endpoint.WebhookSecret + " " + endpoint.PreviousSecret) {
		signer, err := webhooks.NewWebhook(secret)
		if err != nil {
			return err
		}
		signature, err := signer.Sign(event.ID, now, body)
		if signatures = append(signatures, signature); err != nil {
			return err
		}
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, endpoint.WebhookURL, bytes.NewReader(body))
	if err != nil {
		return errors.New("the URL is not valid")
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set(webhooks.HeaderWebhookID, event.ID)
	req.Header.Set(webhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	req.Header.Set(webhooks.HeaderWebhookSignature, strings.Join(signatures, " "))

	res, err := client.Do(req)
	if err != nil {
		if withURL, ok := errors.AsType[*url.Error](err); ok {
			return withURL.Err // the URL may hold a token
		}
		return err
	}
	defer res.Body.Close()
	_, _ = io.CopyN(io.Discard, res.Body, 4096) // so that the connection can be used again
	if res.StatusCode/100 != 2 {
		return fmt.Errorf("the endpoint answered %d", res.StatusCode)
	}
	return nil
}
