package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"
)

// jobWorkloads time the work that goes through many rows: the audit, exports and webhook deliveries.
func jobWorkloads() (all []*workload) {
	add := func(group, name, input string, prepare, act action) *workload {
		w := &workload{
			group: group, name: name, input: input, connections: 1,
			prepare: prepare, action: act, timesLastStep: true, figures: []figure{latency}, maxRounds: 1, length: 0.25,
		}
		all = append(all, w)
		return w
	}
	for _, thousands := range []int64{1, 20} {
		input, grow := fmt.Sprintf("%d,000 transfers, 10,000 accounts", thousands), growLedger(1000*thousands)
		add("audit", "`sekali audit`", input, grow, (*client).audit)
		for _, list := range []string{"/v1/transfers", "/v1/entries", "/v1/balances"} {
			add("exports", "CSV export of `"+list+"`", input, grow, export(list))
		}
	}
	subscribe := create("/v1/webhook-endpoints", func(c *client) string { return c.endpointBody("transfer.created") })
	add("deliveries", "Webhook deliveries, from the commit", "1 event", subscribe, deliver(1)).isFresh = true
	add("deliveries", "Webhook deliveries, from the commit", "1,000 events", subscribe, deliver(1000)).isFresh = true
	return all
}

// growLedger returns the action that posts transfers until the ledger has n.
func growLedger(n int64) action {
	return func(c *client) (err error) {
		for err == nil && c.server.transfers.Load() < n {
			err = transactionOf(1000)(c)
		}
		return err
	}
}

func (c *client) audit() error {
	start := time.Now()
	err := operate(c.ctx, c.server.binary, c.server.databaseURL, "audit")
	c.took = time.Since(start)
	return err
}

func export(list string) action {
	return func(c *client) error {
		c.headers = acceptCSV
		return c.get(withTime(list, "?"))
	}
}

// deliver returns the action that posts n transfers at once, and then times the wait for all of their events.
func deliver(n int) action {
	return steps(transactionOf(n), func(c *client) error {
		start := time.Now()
		waiting, cancel := context.WithTimeoutCause(c.ctx, time.Minute, errors.New("an event was not delivered within a minute"))
		defer cancel()
		for range n {
			select {
			case <-c.server.delivered:
			case <-waiting.Done():
				return context.Cause(waiting)
			}
		}
		c.took = time.Since(start)
		return nil
	})
}

// receive is the server's webhook endpoint.
func (s *server) receive(_ http.ResponseWriter, req *http.Request) {
	_, _ = io.Copy(io.Discard, req.Body) // only the request's end matters
	select {
	case s.delivered <- struct{}{}:
	case <-req.Context().Done():
	}
}
