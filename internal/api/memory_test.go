package api_test

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"

	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

func largeOrder() string {
	item := `{"sku":"` + strings.Repeat(`\u0001`, 128) + `","quantity":1,"unit_price":1}`
	return `{"currency":"IDR","items":[` + strings.Join(slices.Repeat([]string{item}, 1000), ",") + `]}`
}

func TestStalledUploadsDelayNoOtherTenant(t *testing.T) {
	w := NewWorld(t)
	a := w.Start()
	other := a.As(w.Tenant("other"))
	routes := []string{"orders", "accounts", "transfers", "transactions"}
	statuses := make(chan int, 24*len(routes))
	for i := range cap(statuses) {
		conn, err := net.Dial("tcp", strings.TrimPrefix(a.URL, "http://"))
		Must(t, err)
		defer conn.Close()
		fmt.Fprintf(conn, "POST /v1/%s HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer %s\r\nIdempotency-Key: K\r\nContent-Length: 1000000\r\n\r\n%s",
			routes[i%len(routes)], a.APIKey, strings.Repeat(" ", 40_000))
		go func() {
			if res, err := http.ReadResponse(bufio.NewReader(conn), nil); err == nil && res.Body.Close() == nil {
				statuses <- res.StatusCode
			}
		}()
	}
	Equal(t, "an upload past the tenant's share", <-statuses, 503)
	other.Post("/v1/orders", "K", largeOrder()).Is(201)
	a.Account() // and the tenant's other routes are served too
}

func TestPageEndsEarlyWhenItIsLarge(t *testing.T) {
	a := NewWorld(t).Start()
	for range 3 {
		a.Post("/v1/orders", NewKey(), largeOrder()).Is(201)
	}
	first := a.Get("/v1/orders")
	second := a.Get("/v1/orders?cursor="+first.Field("next_cursor")).Has("next_cursor", "null")
	Equal(t, "orders on each page", fmt.Sprint(len(first.Column("data", "id")), len(second.Column("data", "id"))), "2 1")
}
