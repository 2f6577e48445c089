package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/sekali/sekali/internal/dev/sandbox"
)

// steps returns the action that does each in turn, until one fails.
func steps(each ...action) action {
	return func(c *client) error {
		for _, act := range each {
			if err := act(c); err != nil {
				return err
			}
		}
		return nil
	}
}

func repeat(n int, act action) action { return steps(slices.Repeat([]action{act}, n)...) }

func getOf(path string) action { return func(c *client) error { return c.get(path) } }

func text(body string) func(*client) string { return func(*client) string { return body } }

// create returns the action that posts a JSON object, with more members added to it.
func create(path string, body func(*client) string, members ...string) action {
	return func(c *client) error {
		return c.send(http.MethodPost, path, strings.Join(append([]string{strings.TrimSuffix(body(c), "}")}, members...), ",")+"}")
	}
}

// toLatest returns the action that sends a request about the resource that the client made last.
func toLatest(method, suffix, body string) action {
	return func(c *client) error { return c.send(method, c.location+suffix, body) }
}

func (c *client) latestID() string { return path.Base(c.location) }

func (c *client) getLatest() error { return c.get(c.location) }

func now() string { return time.Now().UTC().Format(time.RFC3339Nano) }

func (c *client) getLatestBalance() error { return c.get(c.location + "/balance?as_of=" + now()) }

// fundLatest gives the latest account 1,000 entries.
func (c *client) fundLatest() error {
	account := c.location
	transfer := fmt.Sprintf(`,{"from_account_id":"%s","to_account_id":"%s","amount":1000,"currency":"IDR"}`, c.accounts[special], c.latestID())
	err := c.post("/v1/transactions", `{"transfers":[%s]}`, strings.Repeat(transfer, 1000)[1:])
	c.location = account
	return err
}

// withTime adds the parameter that the list of balances requires, after a separator.
func withTime(list, separator string) string {
	if strings.HasPrefix(list, "/v1/balances") {
		return list + separator + "as_of=" + now()
	}
	return list
}

// getPage returns the ids on the first page of a list. An {id} in its path is the special account.
func (c *client) getPage(list string, limit int) ([]struct{ ID string }, error) {
	list = fmt.Sprint(strings.Replace(list, "{id}", c.accounts[special], 1), "?limit=", limit)
	if err := c.get(withTime(list, "&")); err != nil {
		return nil, err
	}
	var page struct{ Data []struct{ ID string } }
	err := json.Unmarshal(c.answer.Bytes(), &page)
	return page.Data, err
}

// page returns the action that reads a page, and fails unless that is full.
func page(list string, limit int) action {
	return func(c *client) error {
		rows, err := c.getPage(list, limit)
		if err == nil && len(rows) != limit {
			return fmt.Errorf("the page has %d rows, and not %d", len(rows), limit)
		}
		return err
	}
}

// findNewest returns the action that makes the first row of a list the client's latest resource.
func findNewest(list string) action {
	return func(c *client) error {
		rows, err := c.getPage(list, 1)
		if len(rows) > 0 {
			c.location = list + "/" + rows[0].ID
		}
		return err
	}
}

func items(n int) string {
	return "[" + strings.Repeat(`,{"sku":"coffee","quantity":2,"unit_price":1000}`, n)[1:] + "]"
}

func orderOf(n int) action {
	return create("/v1/orders", text(`{"currency":"IDR","items":`+items(n)+"}"))
}

// splits returns the JSON member that gives a little to each of n accounts.
func (c *client) splits(n int) string {
	each := make([]string, n)
	for i := range each {
		each[i] = fmt.Sprintf(`{"account_id":"%s","amount":1}`, c.accounts[special+1+i])
	}
	return `"splits":[` + strings.Join(each, ",") + "]"
}

// holdBody names accounts that splits does not.
func (c *client) holdBody() string {
	return fmt.Sprintf(`{"from_account_id":"%s","to_account_id":"%s","amount":1000,"currency":"IDR"}`, c.accounts[len(c.accounts)-1], c.accounts[special])
}

func (c *client) captureWithSplits() error {
	return c.post(c.location+"/capture", "{%s}", c.splits(100))
}

func (c *client) payoutBody() string {
	return fmt.Sprintf(`{"account_id":"%s","amount":1000,"currency":"IDR","destination":{"channel":"ID_BCA","account_number":"pm_ok","holder_name":"Ani"}}`, c.accounts[special])
}

func payWith(method string, splits int) action {
	return func(c *client) error {
		if splits == 0 {
			return c.pay(special, method)
		}
		return c.post("/v1/payments", `{"account_id":"%s","amount":1000,"currency":"IDR","payment_method":"%s",%s}`, c.accounts[special], method, c.splits(splits))
	}
}

// disputeOf returns the action that makes a payment, disputes it in the sandbox, and sends the sandbox's notification.
func disputeOf(splits int) action {
	return steps(payWith(sandbox.MethodOK, splits), func(c *client) error {
		var payment struct {
			ProviderID string `json:"provider_id"`
		}
		if err := json.Unmarshal(c.answer.Bytes(), &payment); err != nil {
			return err
		}
		disputed := httptest.NewRecorder()
		c.server.sandbox.ServeHTTP(disputed, httptest.NewRequestWithContext(c.ctx, http.MethodPost, "/charges/"+payment.ProviderID+"/dispute", nil))
		if disputed.Code != http.StatusOK {
			return fmt.Errorf("the sandbox refused a dispute: %s", disputed.Body)
		}
		notification, err := sandbox.Notification(c.ctx, "/webhooks/sandbox", webhookSecret, uuid.NewString(), c.server.sandbox.Report(payment.ProviderID))
		if err != nil {
			return err
		}
		body, err := io.ReadAll(notification.Body)
		if err != nil {
			return err
		}
		var signature strings.Builder
		if err := notification.Header.WriteSubset(&signature, map[string]bool{"Content-Type": true}); err != nil {
			return err
		}
		c.headers = signature.String()
		defer func() { c.headers = "" }()
		return c.send(http.MethodPost, notification.URL.Path, string(body))
	})
}

// quietEndpoint returns the action that adds a webhook endpoint for an event that never comes. If the tenant has as
// many as it may, it first deletes one.
func quietEndpoint(members ...string) action {
	const endpoints = "/v1/webhook-endpoints"
	return steps(func(c *client) error {
		rows, err := c.getPage(endpoints, maxEndpoints)
		if len(rows) < maxEndpoints {
			return err
		}
		return c.send(http.MethodDelete, endpoints+"/"+rows[0].ID, "")
	}, create(endpoints, func(c *client) string { return c.endpointBody("payment.needs_review") }, members...))
}

func (c *client) endpointBody(eventType string) string {
	return fmt.Sprintf(`{"url":"%s","event_types":["%s"]}`, c.server.receiver.URL, eventType)
}
