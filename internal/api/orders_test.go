package api_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sekali/sekali/internal/server"
	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

func TestOrderGrowsUntilItIsCancelled(t *testing.T) {
	a := NewWorld(t).Start()
	path := a.Post("/v1/orders", "K", `{"currency":"USD","items":[{"sku":"A","quantity":3,"unit_price":"19.99"}]}`).
		Is(201).Has("total", "59.97").Has("status", "open").Header.Get("Location")

	grown := a.Patch(path, "K", addItem(5)).Is(200).Has("total", "64.97").Has("items.1.sku", "B")
	a.Patch(path, "K", addItem(5)).Replays(grown)

	cancelled := a.Delete(path).Is(200).Has("status", "cancelled").Has("total", "64.97")
	Equal(t, "a second cancel", a.Delete(path).Is(200).Body, cancelled.Body)
	a.Patch(path, "K2", addItem(5)).Fails(422, "ORDER_NOT_OPEN").IsFirst()
	a.Patch(path, "K", addItem(5)).Replays(grown)
	Equal(t, "the order", a.Get(path).Body, cancelled.Body)
}

func TestConcurrentPatchesAllCount(t *testing.T) {
	w := NewWorld(t)
	instances := []*Instance{w.Start(), w.Start()}
	path := "/v1/orders/" + instances[0].Order(1)
	Together(20, func(i int) Response { return instances[i%2].Patch(path, NewKey(), addItem(10)).Is(200) })
	Equal(t, "items", len(instances[0].Get(path).Has("total", "201.00").Column("items", "sku")), 21)
}

func TestPatchIsCheckedAgainstItsOrder(t *testing.T) {
	a := NewWorld(t).Start()
	path := "/v1/orders/" + a.Order(9_999_999_999_999)
	a.Patch(path, "K", `{"add_items":[{"sku":"B","quantity":1,"unit_price":"125.000"}]}`).Fails(400, "INVALID_REQUEST").Has("errors.0.field", "add_items[0].unit_price")
	a.Patch(path, "K", addItem(2)).Fails(422, "BALANCE_OVERFLOW").IsFirst()
	a.Patch("/v1/orders/ord_unknown", "K2", addItem(2)).Fails(404, "NOT_FOUND").IsFirst()
	a.Delete("/v1/orders/ord_unknown").Fails(404, "NOT_FOUND")
	a.Get(path).Has("items.1", "")
}

func TestLargestOrderCanBeStored(t *testing.T) {
	a := NewWorld(t).Start()
	escapes := func(n int) string { return strings.Repeat(`\u0001`, n) } // six bytes each
	var pairs []string
	for i := range 50 {
		pairs = append(pairs, fmt.Sprintf(`"%s%02d":"%s"`, escapes(38), i, escapes(500)))
	}
	items := slices.Repeat([]string{`{"sku":"` + escapes(128) + `","quantity":1,"unit_price":10000000000}`}, 1000)
	made := a.Post("/v1/orders", "K", Object(`"currency":"IDR"`, `"metadata":`+Object(pairs...), `"items":[`+strings.Join(items, ",")+`]`))
	if made.Status != 201 {
		t.Fatalf("got %d %.300s", made.Status, made.Body)
	}
	a.Patch(made.Header.Get("Location"), "K", addItem(1)).Fails(400, "INVALID_REQUEST").Has("errors.0.field", "add_items")
}

func TestPageOfLargeOrdersEndsEarly(t *testing.T) {
	a := NewWorld(t).Start()
	items := strings.Join(slices.Repeat([]string{`{"sku":"A","quantity":1,"unit_price":1}`}, 1000), ",")
	Together(10, func(int) Response {
		return a.Post("/v1/orders", NewKey(), `{"currency":"IDR","items":[`+items+`]}`).Is(201)
	})
	first := a.Get("/v1/orders")
	second := a.Get("/v1/orders?cursor="+first.Field("next_cursor")).Has("next_cursor", "null")
	Equal(t, "orders on each page", fmt.Sprint(len(first.Column("data", "id")), len(second.Column("data", "id"))), "5 5")
}

func TestOrderTakesGiftsAndDiscountsWhileItsTotalIsPositive(t *testing.T) {
	a := NewWorld(t).Start()
	cart := func(voucher int) string {
		return fmt.Sprintf(`{"currency":"IDR","items":[{"sku":"VOUCHER","quantity":1,"unit_price":%d},
			{"sku":"KOPI","quantity":2,"unit_price":25000},{"sku":"GIFT","quantity":1,"unit_price":0}]}`, voucher)
	}
	a.Post("/v1/orders", "K", cart(-50000)).Fails(400, "INVALID_REQUEST").Has("errors.0.field", "items")
	path := a.Post("/v1/orders", "K", cart(-10000)).Is(201).Has("total", "40000.00").
		Has("items.0.unit_price", "-10000.00").Has("items.2.unit_price", "0.00").Header.Get("Location")

	a.Patch(path, "K", addItem(-40000)).Fails(400, "INVALID_REQUEST").Has("errors.0.field", "add_items")
	a.Patch(path, "K", addItem(-39999)).Is(200).Has("total", "1.00")
}

func TestOrderTakesDiscountsWhileItsTotalIsPositive(t *testing.T) {
	a := NewWorld(t).Start()
	create := func(discount int) Response {
		return a.Post("/v1/orders", "K", fmt.Sprintf(`{"currency":"IDR","items":[{"sku":"A","quantity":1,"unit_price":100},
			{"sku":"gift","quantity":1,"unit_price":0},{"sku":"voucher","quantity":2,"unit_price":%d}]}`, -discount))
	}
	create(50).Rejects("items")
	path := create(10).Is(201).Has("total", "80.00").Lists("items", "unit_price", "100.00", "0.00", "-10.00").Header.Get("Location")
	a.Patch(path, "K", addItem(-80)).Rejects("add_items")
	a.Patch(path, "K", addItem(-79)).Is(200).Has("total", "1.00")
}

func TestOrderWithAnInvalidTotalLeavesItsKeyFree(t *testing.T) {
	a := NewWorld(t).Start()
	for _, reference := range []string{"null", `"cart-1"`} { // the two are refused in different round trips
		key := NewKey()
		create := func(quantity, price int) Response {
			return a.Post("/v1/orders", key, fmt.Sprintf(`{"currency":"IDR","reference":%s,"items":[{"sku":"A","quantity":%d,"unit_price":%d}]}`, reference, quantity, price))
		}
		create(1, 0).Rejects("items")
		create(1e9, 1e12).Rejects("items")
		create(2, 40).Is(201).Has("total", "80.00")
	}
	Equal(t, "orders", len(a.Get("/v1/orders").Column("data", "id")), 2)
}

func TestInvalidOrDuplicateOrderFailsNoOtherThatIsSentWithIt(t *testing.T) {
	w := NewWorld(t)
	a := w.Start(func(s *server.Settings) { s.Wait = time.Minute }) // so that a busy machine refuses none
	create := func(key string, price int, reference string) Response {
		return a.Post("/v1/orders", key, fmt.Sprintf(`{"currency":"IDR","reference":%s,"items":[{"sku":"A","quantity":1,"unit_price":%d}]}`, reference, price))
	}
	create("first", 1, `"taken"`).Is(201)

	// An invalid order has its group run again one by one, so the duplicates get a round without any.
	for round, odd := range []func(key string){
		func(key string) {
			refused := create(key, 1, `"taken"`).Fails(422, "DUPLICATE_REFERENCE").Has("matches", "true").IsFirst()
			create(key, 1, `"taken"`).Replays(refused)
		},
		func(key string) {
			create(key, 0, "null").Rejects("items")
			a.Get("/v1/idempotency-keys?key="+key).Has("data", "[]")
		},
	} {
		Together(16, func(i int) bool {
			if key := fmt.Sprint(round, "-", i); i%8 == 5 {
				odd(key)
			} else {
				made := create(key, i+1, "null").Is(201).IsFirst()
				Equal(t, "the stored order", a.Get(made.Header.Get("Location")).Body, made.Body)
			}
			return true
		})
	}
	Equal(t, "orders", w.Count("payments.orders"), 1+2*14)
}
