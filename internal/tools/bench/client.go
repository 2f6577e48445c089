package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"
)

var errUnavailable = errors.New("a request was answered 503")

const acceptCSV = "Accept: text/csv\r\n"

// client is one connection. It writes requests straight to its socket, since net/http's client would take
// more of the shared processors than the server does.
type client struct {
	caller
	random *rand.Rand // makes the keys and the bodies, so the same seed sends the same requests

	// These describe the latest request, for an action's next step.
	key    uuid.UUID
	status int
	answer bytes.Buffer // is left empty by an export, which can be very long
	took   time.Duration
	// location is that of the latest answer that had one.
	location string

	// headers are whole lines to add to each request.
	headers string

	ctx     context.Context // ends the steps that are not requests
	conn    net.Conn
	replies *bufio.Reader
	request []byte
	server  *server
}

// An action is what a client does once: one request, or several that depend on each other.
type action func(*client) error

// send sends any request. An answer that is not a success is an error.
// The key is a random UUID, which is the worst for an index.
func (c *client) send(method, path, body string) error {
	binary.BigEndian.PutUint64(c.key[:8], c.random.Uint64())
	binary.BigEndian.PutUint64(c.key[8:], c.random.Uint64())
	c.request = fmt.Appendf(c.request[:0], "%s %s HTTP/1.1\r\nHost: sekali\r\nAuthorization: Bearer %s\r\nIdempotency-Key: %s\r\n"+
		"%sContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s", method, path, c.apiKey, c.key, c.headers, len(body), body)
	start := time.Now()
	if _, err := c.conn.Write(c.request); err != nil {
		return err
	}
	res, err := http.ReadResponse(c.replies, nil)
	if err != nil {
		return err
	}
	defer res.Body.Close()
	switch c.status, c.location = res.StatusCode, cmp.Or(res.Header.Get("Location"), c.location); {
	case res.StatusCode == http.StatusServiceUnavailable:
		return errUnavailable
	case res.StatusCode != http.StatusOK && res.StatusCode != http.StatusCreated:
		answer, _ := io.ReadAll(res.Body)
		return fmt.Errorf("%s %s was answered %s: %s", method, path, res.Status, answer)
	case method == http.MethodPost && path == "/v1/transfers" && res.Header.Get("Idempotent-Replayed") == "":
		c.server.transfers.Add(1)
	}
	if c.answer.Reset(); c.headers == acceptCSV {
		_, err = io.Copy(io.Discard, res.Body)
	} else {
		_, err = c.answer.ReadFrom(res.Body)
	}
	c.took = time.Since(start)
	return err
}

func (c *client) get(path string) error {
	return c.send(http.MethodGet, path, "")
}

func (c *client) post(path, format string, args ...any) error {
	return c.send(http.MethodPost, path, fmt.Sprintf(format, args...))
}

// special is the account that a workload makes hot, or locks. anyAccount never returns it.
const special = 0

func (c *client) anyAccount() int { return 1 + c.random.IntN(len(c.accounts)-1) }

func (c *client) amount() int { return 1000 * (1 + c.random.IntN(500)) }

func (c *client) transfer() error { return c.transferTo(c.anyAccount()) }

func (c *client) transferToSpecial() error { return c.transferTo(special) }

func (c *client) transferTo(to int) error {
	return c.send(http.MethodPost, "/v1/transfers", c.transferBody(to))
}

func (c *client) anyTransferBody() string { return c.transferBody(c.anyAccount()) }

func (c *client) transferBody(to int) string {
	from := c.anyAccount()
	for from == to {
		from = c.anyAccount()
	}
	return fmt.Sprintf(`{"from_account_id":"%s","to_account_id":"%s","amount":%d,"currency":"IDR"}`, c.accounts[from], c.accounts[to], c.amount())
}

// transactionOf returns the action that posts n transfers between random accounts in one transaction.
func transactionOf(n int) action {
	return func(c *client) error {
		transfers := make([]string, n)
		for i := range transfers {
			transfers[i] = c.anyTransferBody()
		}
		err := c.post("/v1/transactions", `{"transfers":[%s]}`, strings.Join(transfers, ","))
		if err == nil {
			c.server.transfers.Add(int64(n))
		}
		return err
	}
}

func (c *client) readAccount() error { return c.get("/v1/accounts/" + c.accounts[c.anyAccount()]) }

// smallNote returns the action that posts a transfer's body as a note. The answer is only an id.
func smallNote(path string) action {
	return func(c *client) error { return c.send(http.MethodPost, path, c.anyTransferBody()) }
}

// largeNote returns the action that posts a note of 64 KiB, and asks for it back in the answer.
func largeNote(path string) action {
	return func(c *client) error { return c.send(http.MethodPost, path+"?echo", largeBody()) }
}

// largeBody has many small objects with random ids, so that it is no easier to parse or compress than real JSON.
var largeBody = sync.OnceValue(func() string {
	var items []byte
	for len(items) < 64<<10 {
		items = fmt.Appendf(items, `,{"sku":"%s","quantity":1,"unit_price":%d}`, uuid.New(), rand.IntN(1e6))
	}
	return `{"items":[` + string(items[1:]) + "]}"
})

func (c *client) order() error {
	return c.post("/v1/orders", `{"currency":"IDR","items":[{"sku":"coffee","quantity":2,"unit_price":%d}]}`, c.amount())
}

func (c *client) holdAndCapture() error {
	if err := c.send(http.MethodPost, "/v1/holds", c.anyTransferBody()); err != nil {
		return err
	}
	err := c.send(http.MethodPost, c.location+"/capture", "{}")
	if err == nil {
		c.server.transfers.Add(1)
	}
	return err
}

func (c *client) paySpecial() error { return c.pay(special, "pm_ok") }

func (c *client) pay(account int, method string) error {
	return c.post("/v1/payments", `{"account_id":"%s","amount":%d,"currency":"IDR","payment_method":"%s"}`, c.accounts[account], c.amount(), method)
}
