package api_test

import (
	"strings"
	"testing"

	. "github.com/sekali/sekali/internal/testkit/apitest"
)

func TestDuplicateReferenceSaysWhetherTheRequestsMatch(t *testing.T) {
	a := NewWorld(t).Start()
	from, to, elsewhere := a.Bank(), a.Account(), a.Account()
	there, back := TransferBody(from, to, 1), TransferBody(to, from, 1)
	const item = `{"sku":"A","quantity":1,"unit_price":5}`
	for path, c := range map[string]struct {
		body    string
		changes [][2]string
	}{
		"/v1/accounts":  {`{"name":"A","currency":"IDR","allow_negative":false}`, [][2]string{{`"A"`, `"B"`}, {"IDR", "USD"}, {"false", "true"}}},
		"/v1/transfers": {TransferBody(from, to, 5), [][2]string{{":5,", ":6,"}, {to, elsewhere}, {from, elsewhere}, {"IDR", "USD"}}},
		"/v1/holds":     {TransferBody(from, to, 5), [][2]string{{":5,", ":6,"}, {to, elsewhere}, {from, elsewhere}, {"IDR", "USD"}}},
		"/v1/transactions": {TransactionBody([]string{there, back}), [][2]string{
			{":1,", ":2,"}, {to, elsewhere}, {"IDR", "USD"}, {"," + back, ""}, {there + "," + back, back + "," + there},
		}},
		"/v1/orders": {`{"currency":"IDR","items":[` + item + `]}`, [][2]string{
			{":5}", ":6}"}, {`"A"`, `"B"`}, {":1,", ":2,"}, {"IDR", "USD"}, {item, item + `,{"sku":"B","quantity":1,"unit_price":1}`},
		}},
	} {
		body := `{"reference":"r",` + c.body[1:]
		first := a.Post(path, NewKey(), body).Is(201)
		if path == "/v1/orders" { // it is compared as it was created
			a.Patch(first.Header.Get("Location"), NewKey(), addItem(1)).Is(200)
		}
		a.Post(path, NewKey(), `{"metadata":{"try":"2"},`+body[1:]).Fails(422, "DUPLICATE_REFERENCE").Has("existing_id", first.ID()).Has("matches", "true")
		for _, change := range c.changes {
			a.Post(path, NewKey(), strings.Replace(body, change[0], change[1], 1)).Fails(422, "DUPLICATE_REFERENCE").Has("existing_id", first.ID()).Has("matches", "false")
		}
	}
	a.HasBalance(to, 5)
}

func TestReferenceStopsALateRetryOfAnAddition(t *testing.T) {
	w := NewWorld(t)
	a := w.Start()
	order, other := a.Order(100), a.Order(100)
	add := func(order string, price int) Response {
		return a.Patch("/v1/orders/"+order, "K"+order, `{"reference":"gift-wrap",`+addItem(price)[1:])
	}
	add(order, 5).Is(200).Has("reference", "null")
	a.Patch("/v1/orders/"+order, NewKey(), addItem(1)).Is(200)
	add(other, 5).Is(200)

	w.ExpireKeys()
	add(order, 6).Fails(422, "DUPLICATE_REFERENCE").Has("matches", "false")
	a.Delete("/v1/orders/"+order).Has("total", "106.00")
	w.ExpireKeys()
	add(order, 5).Fails(422, "DUPLICATE_REFERENCE").Has("existing_id", order).Has("matches", "true")
}
