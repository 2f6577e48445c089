package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
)

// largestMetadata has as many pairs, as long, as the API takes.
var largestMetadata = func() string {
	pairs := make([]string, 50)
	for i := range pairs {
		pairs[i] = fmt.Sprintf(`"%02d%s":"%s"`, i, strings.Repeat("😀", 38), strings.Repeat("😀", 500))
	}
	return `"metadata":{` + strings.Join(pairs, ",") + "}"
}()

var largestLists = strings.Fields("accounts transfers transactions holds orders payments refunds payouts webhook-endpoints events")

// measureLargest gives each tenant the largest resources, and webhook endpoints that never answer. Then every
// connection reads all of the lists, their exports and the feed.
func (r *run) measureLargest(ctx context.Context) error {
	var delivered, pages atomic.Int64
	answer := make(chan struct{})
	hanging := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, req *http.Request) {
		_, _ = io.Copy(io.Discard, req.Body) // only the request's end matters
		delivered.Add(1)
		<-answer
	}))
	defer hanging.Close()
	defer close(answer)

	err := r.each(ctx, func(_ context.Context, i int, c *client) error {
		if i >= len(r.callers) {
			return nil
		}
		return c.createLargest(hanging.URL)
	})
	if err != nil {
		return err
	}
	_, err = r.run(ctx, func(c *client) error {
		path := "/v1/feed?limit=200"
		if n := c.random.IntN(len(largestLists) + 1); n < len(largestLists) {
			path = "/v1/" + largestLists[n] + "?limit=200"
		}
		if c.headers = ""; c.random.IntN(4) == 0 && !strings.Contains(path, "feed") {
			c.headers = acceptCSV
		}
		pages.Add(1)
		err := c.get(path)
		if errors.Is(err, io.ErrUnexpectedEOF) { // a later page of an export was refused, which closes the connection
			fresh, err := r.dial(ctx, c.caller)
			if err != nil {
				return err
			}
			_ = c.conn.Close() // nothing is left to send
			*c = *fresh
			return errUnavailable
		}
		return err
	}, r.duration)
	r.peakMiB = peakMiB(r.process.Pid)
	r.summary = fmt.Sprintf("peak %.0f MiB; %d reads, of which %d were refused, and %d webhooks", r.peakMiB, pages.Load(), r.refused.Load(), delivered.Load())
	return err
}

// createLargest makes a full page of each kind of resource, and 40 transactions of nearly a megabyte.
func (c *client) createLargest(webhookURL string) (err error) {
	create := func(count int, path, body string) {
		for n := 0; n < count && err == nil; n++ {
			for err = errUnavailable; errors.Is(err, errUnavailable); {
				err = c.send(http.MethodPost, path, strings.TrimSuffix(body, "}")+","+largestMetadata+"}")
			}
		}
	}
	item := fmt.Sprintf(`{"sku":"%s","quantity":1,"unit_price":1000}`, strings.Repeat("😀", 128))
	transfer, money := c.transferBody(special), fmt.Sprintf(`"account_id":"%s","amount":1000,"currency":"IDR"`, c.accounts[special])
	legs := slices.Repeat([]string{strings.TrimSuffix(transfer, "}") + "," + largestMetadata + "}"}, 8)

	create(16, "/v1/webhook-endpoints", `{"url":"`+webhookURL+`"}`)
	create(40, "/v1/transactions", `{"transfers":[`+strings.Join(legs, ",")+"]}")
	c.server.transfers.Add(int64(40 * len(legs)))
	create(10, "/v1/orders", `{"currency":"IDR","items":[`+strings.Join(slices.Repeat([]string{item}, 1000), ",")+"]}")
	create(200, "/v1/orders", `{"currency":"IDR","items":[`+item+"]}")
	create(200, "/v1/accounts", `{"name":"Account","currency":"IDR"}`)
	create(200, "/v1/holds", transfer)
	create(200, "/v1/payouts", c.payoutBody())
	create(200, "/v1/payments", `{`+money+`,"payment_method":"pm_ok"}`)
	create(200, "/v1/refunds", `{"payment_id":"`+c.latestID()+`","amount":1}`)
	return err
}
