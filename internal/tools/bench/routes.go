package main

import (
	"fmt"
	"net/http"
	"slices"

	"github.com/sekali/sekali/internal/dev/sandbox"
)

const (
	largestPage  = 200
	maxEndpoints = 16
	// unsettledPlans is how often PostgreSQL plans a statement before it keeps a plan. A short warm-up would not get past that.
	unsettledPlans = 6
)

// input is one way to call a route. Only the last request of act is timed, so it can first make what it uses up.
type input struct {
	name         string
	act, prepare action
}

// route returns a workload for each input, which sends one request at a time.
func route(name string, inputs ...input) (each []*workload) {
	for _, in := range inputs {
		prepare := repeat(unsettledPlans, in.act)
		if in.prepare != nil {
			prepare = steps(in.prepare, prepare)
		}
		each = append(each, &workload{
			group: "routes", name: "`" + name + "`", input: in.name, connections: 1, setup: setup{isUncounted: true},
			prepare: prepare, action: in.act, timesLastStep: true, figures: []figure{latency}, maxRounds: 1, length: 0.125,
		})
	}
	return each
}

// list times a page of one row and a full page. fill makes enough rows for that.
func list(name string, fill action, rows int) []*workload {
	return route("GET "+name, input{"1 row", page(name, 1), fill}, input{fmt.Sprint(rows, " rows"), page(name, rows), nil})
}

// reads times the list of a resource, and the reading of a small and a large one. Each input makes one.
func reads(path string, rows int, small, large input) []*workload {
	return slices.Concat(
		list(path, repeat(rows, small.act), rows),
		route("GET "+path+"/{id}", input{small.name, (*client).getLatest, small.act}, input{large.name, (*client).getLatest, large.act}),
	)
}

// resource times the reads of a resource and its creation. The list comes first, since large rows would end its page early.
func resource(path string, small, large input) []*workload {
	return append(reads(path, largestPage, small, large), route("POST "+path, small, large)...)
}

// after returns an input that makes a resource with in, and then sends a request about it.
func (in input) after(method, suffix, body string) input {
	return input{name: in.name, act: steps(in.act, toLatest(method, suffix, body))}
}

// routeWorkloads time every route of the API on one server. Each makes the rows that it needs.
func routeWorkloads() []*workload {
	const minimal, full = "a minimal body", "107 KB of metadata"
	sizes := func(path string, body func(*client) string) (small, large input) {
		return input{name: minimal, act: create(path, body)}, input{name: full, act: create(path, body, largestMetadata)}
	}
	var (
		account, largeAccount   = sizes("/v1/accounts", text(`{"name":"Account","currency":"IDR"}`))
		transfer, largeTransfer = sizes("/v1/transfers", (*client).anyTransferBody)
		hold, largeHold         = sizes("/v1/holds", (*client).holdBody)
		payout, largePayout     = sizes("/v1/payouts", (*client).payoutBody)

		transaction, largeTransaction = input{name: "1 transfer", act: transactionOf(1)}, input{name: "1,000 transfers", act: transactionOf(1000)}
		order, largeOrder             = input{name: "1 item", act: (*client).order}, input{name: "1,000 items", act: orderOf(1000)}
		payment, largePayment         = input{name: minimal, act: payWith(sandbox.MethodOK, 0)}, input{name: "100 splits", act: payWith(sandbox.MethodOK, 100)}
		pending, largePending         = input{name: minimal, act: payWith(sandbox.MethodAbandoned, 0)}, input{name: "100 splits", act: payWith(sandbox.MethodAbandoned, 100)}
		dispute, largeDispute         = input{name: "a dispute", act: disputeOf(0)}, input{name: "a dispute with 100 splits", act: disputeOf(100)}
		endpoint, largeEndpoint       = input{name: minimal, act: quietEndpoint()}, input{name: full, act: quietEndpoint(largestMetadata)}
	)
	undo := func(in input, path, member string) input {
		return input{name: in.name, act: steps(in.act, create(path, func(c *client) string { return fmt.Sprintf(`{"%s":"%s"}`, member, c.latestID()) }))}
	}
	found := func(in input, path string) input {
		return input{name: in.name, act: steps(in.act, findNewest(path))}
	}
	update := func(name string, resource input) []*workload {
		return route(name, input{minimal, toLatest(http.MethodPatch, "", `{"metadata":{"tier":"gold"}}`), resource.act},
			input{full, toLatest(http.MethodPatch, "", "{"+largestMetadata+"}"), resource.act})
	}
	byKey := func(name string, act action) []*workload {
		return route(name, input{name: "an unused key", act: steps(getOf("/healthz"), act)}, input{name: "the key of 1,000 items", act: steps(largeOrder.act, act)})
	}
	entries := repeat(largestPage, (*client).transferToSpecial)
	return slices.Concat(
		route("GET /healthz", input{act: getOf("/healthz")}),
		route("GET /readyz", input{act: getOf("/readyz")}),
		list("/v1/feed", entries, largestPage),
		reads("/v1/events", largestPage, found(transfer, "/v1/events"), found(largeTransfer, "/v1/events")),

		resource("/v1/accounts", account, largeAccount),
		update("PATCH /v1/accounts/{id}", account),
		list("/v1/accounts/{id}/entries", entries, largestPage),
		route("GET /v1/accounts/{id}/balance", input{"no entries", (*client).getLatestBalance, account.act}, input{"1,000 entries", (*client).getLatestBalance, steps(account.act, (*client).fundLatest)}),
		list("/v1/balances", nil, largestPage),
		list("/v1/entries", entries, largestPage),

		resource("/v1/transfers", transfer, largeTransfer),
		resource("/v1/transactions", transaction, largeTransaction),
		resource("/v1/reversals", undo(transaction, "/v1/reversals", "transaction_id"), undo(largeTransaction, "/v1/reversals", "transaction_id")),
		resource("/v1/holds", hold, largeHold),
		route("POST /v1/holds/{id}/capture", hold.after(http.MethodPost, "/capture", "{}"), input{name: "100 splits", act: steps(hold.act, (*client).captureWithSplits)}),
		route("POST /v1/holds/{id}/void", hold.after(http.MethodPost, "/void", ""), largeHold.after(http.MethodPost, "/void", "")),

		resource("/v1/orders", order, largeOrder),
		route("PATCH /v1/orders/{id}", order.after(http.MethodPatch, "", `{"add_items":`+items(1)+"}"),
			input{name: "999 items", act: order.act}.after(http.MethodPatch, "", `{"add_items":`+items(999)+"}")),
		route("DELETE /v1/orders/{id}", order.after(http.MethodDelete, "", ""), largeOrder.after(http.MethodDelete, "", "")),

		resource("/v1/payments", payment, largePayment),
		route("POST /v1/payments/{id}/cancel", pending.after(http.MethodPost, "/cancel", ""), largePending.after(http.MethodPost, "/cancel", "")),
		resource("/v1/refunds", undo(payment, "/v1/refunds", "payment_id"), undo(largePayment, "/v1/refunds", "payment_id")),
		resource("/v1/payouts", payout, largePayout),
		reads("/v1/adjustments", largestPage, found(dispute, "/v1/adjustments"), found(largeDispute, "/v1/adjustments")),
		route("POST /webhooks/{provider}", dispute, largeDispute),

		byKey("GET /v1/idempotency-keys", func(c *client) error { return c.get("/v1/idempotency-keys?key=" + c.key.String()) }),
		byKey("POST /v1/idempotency-keys/cancel", func(c *client) error {
			return c.post("/v1/idempotency-keys/cancel", `{"key":"%s","endpoint":"POST /v1/orders"}`, c.key)
		}),

		reads("/v1/webhook-endpoints", maxEndpoints, endpoint, largeEndpoint),
		route("POST /v1/webhook-endpoints", endpoint, largeEndpoint),
		update("PATCH /v1/webhook-endpoints/{id}", endpoint),
		route("DELETE /v1/webhook-endpoints/{id}", endpoint.after(http.MethodDelete, "", ""), largeEndpoint.after(http.MethodDelete, "", "")),
	)
}
