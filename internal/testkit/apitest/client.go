package apitest

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/legacy"

	"github.com/sekali/sekali/internal/api"
)

// Client calls the API as one tenant. It is safe for concurrent use.
type Client struct {
	URL    string
	APIKey string

	t    testing.TB
	http *http.Client
}

// NewClient returns a client of the instance at url.
func NewClient(t testing.TB, url, apiKey string) Client {
	return Client{URL: url, APIKey: apiKey, t: t, http: &http.Client{Transport: &http.Transport{}, Timeout: 2 * time.Minute}}
}

// As returns the client of another tenant.
func (c Client) As(apiKey string) Client {
	c.APIKey = apiKey
	return c
}

// NewKey returns an unused idempotency key.
func NewKey() string { return rand.Text() }

// Request returns a well-formed request, for a test to spoil.
func (c Client) Request(method, path, key, body string) *http.Request {
	req, err := http.NewRequestWithContext(context.Background(), method, c.URL+path, strings.NewReader(body))
	if err != nil {
		panic(err)
	}
	req.GetBody = nil // or net/http would retry a keyed request by itself
	req.Header.Set("Authorization", "Bearer "+c.APIKey)
	req.Header.Set("Content-Type", "application/json")
	if key != "" {
		req.Header.Set("Idempotency-Key", key)
	}
	return req
}

// Send sends req, and fails the test if the answer is not as the OpenAPI file says.
func (c Client) Send(req *http.Request) Response {
	c.t.Helper()
	r := Response{t: c.t}
	res, err := c.http.Do(req)
	if err != nil {
		c.t.Errorf("%s %s: %v", req.Method, req.URL.Path, err)
		return r
	}
	defer res.Body.Close()
	body, err := io.ReadAll(res.Body)
	r.Status, r.Header, r.Body = res.StatusCode, res.Header, string(body)
	if err == nil {
		err = conform(req, r)
	}
	if err != nil {
		c.t.Errorf("%s %s answered %d %s: %v", req.Method, req.URL.Path, r.Status, body, err)
	}
	return r
}

var router = sync.OnceValues(func() (routers.Router, error) {
	doc, err := openapi3.NewLoader().LoadFromData(api.OpenAPI)
	if err != nil {
		return nil, err
	}
	doc.Servers = nil
	return legacy.NewRouter(doc)
})

func conform(req *http.Request, r Response) error {
	routes, err := router()
	if err != nil {
		return err
	}
	route, params, err := routes.FindRoute(req)
	if err != nil {
		if r.Status < http.StatusBadRequest && req.Method != http.MethodHead && strings.HasPrefix(req.URL.Path, "/v1/") {
			return err
		}
		return nil
	}
	return openapi3filter.ValidateResponse(req.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: &openapi3filter.RequestValidationInput{Request: req, Route: route, PathParams: params},
		Status:                 r.Status, Header: r.Header, Body: io.NopCloser(strings.NewReader(r.Body)),
	})
}

// Post sends a keyed POST.
func (c Client) Post(path, key, body string) Response {
	c.t.Helper()
	return c.Send(c.Request(http.MethodPost, path, key, body))
}

// Patch sends a keyed PATCH.
func (c Client) Patch(path, key, body string) Response {
	c.t.Helper()
	return c.Send(c.Request(http.MethodPatch, path, key, body))
}

// Get sends a GET.
func (c Client) Get(path string) Response {
	c.t.Helper()
	return c.Send(c.Request(http.MethodGet, path, "", ""))
}

// Delete sends a DELETE.
func (c Client) Delete(path string) Response {
	c.t.Helper()
	return c.Send(c.Request(http.MethodDelete, path, "", ""))
}

// Account opens an empty account in rupiah, and returns its id.
func (c Client) Account() string {
	c.t.Helper()
	return c.Post("/v1/accounts", NewKey(), `{"name":"Wallet","currency":"IDR"}`).Is(201).ID()
}

// Bank opens an account in rupiah that may go below zero.
func (c Client) Bank() string {
	c.t.Helper()
	return c.Post("/v1/accounts", NewKey(), `{"name":"Bank","currency":"IDR","allow_negative":true}`).Is(201).ID()
}

// Funded opens an account that holds amount.
func (c Client) Funded(amount int) string {
	c.t.Helper()
	account := c.Account()
	c.Transfer(NewKey(), c.Bank(), account, amount).Is(201)
	return account
}

// TransferBody returns the body of a transfer in rupiah, with any further members.
func TransferBody(from, to string, amount int, more ...string) string {
	return Object(append(more, fmt.Sprintf(`"from_account_id":%q,"to_account_id":%q,"amount":%d,"currency":"IDR"`, from, to, amount))...)
}

// Object returns the JSON object of some members.
func Object(members ...string) string { return "{" + strings.Join(members, ",") + "}" }

// Transfer sends a transfer in rupiah.
func (c Client) Transfer(key, from, to string, amount int, more ...string) Response {
	c.t.Helper()
	return c.Post("/v1/transfers", key, TransferBody(from, to, amount, more...))
}

// Order creates an order in rupiah with one item, and returns its id.
func (c Client) Order(total int) string {
	c.t.Helper()
	return c.Post("/v1/orders", NewKey(), fmt.Sprintf(`{"currency":"IDR","items":[{"sku":"A","quantity":1,"unit_price":%d}]}`, total)).Is(201).ID()
}

// HasBalance fails the test unless the account holds that many rupiah.
func (c Client) HasBalance(account string, want int) {
	c.t.Helper()
	c.Get("/v1/accounts/"+account).Is(200).Has("balance", fmt.Sprintf("%d.00", want))
}
