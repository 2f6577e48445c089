package api_test

import (
	"bufio"
	"fmt"
	"io"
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

func TestLargestResourcesAreAllListedAndExported(t *testing.T) {
	const count = 30
	a := NewWorld(t).Start()
	pairs := make([]string, 50)
	for i := range pairs {
		pairs[i] = fmt.Sprintf(`"%d":"%s"`, i, strings.Repeat("😀", 500))
	}
	from, to := a.Bank(), a.Account()
	for range count {
		a.Transact(NewKey(), TransferBody(from, to, 1, `"metadata":`+Object(pairs...))).Is(201)
	}
	for path, want := range map[string]int{"/v1/transfers": count, "/v1/transactions": count, "/v1/events": 2*count + 2, "/v1/feed": 2*count + 2} {
		seen := map[string]bool{}
		for page := a.Get(path + "?limit=200"); len(page.Is(200).Column("data", "id")) > 0; page = a.Get(path + "?limit=200&cursor=" + page.Field("next_cursor")) {
			for _, id := range page.Column("data", "id") {
				Equal(t, id+" was listed before", seen[id], false)
				seen[id] = true
			}
			if page.Field("next_cursor") == "null" {
				break
			}
		}
		Equal(t, "the length of "+path, len(seen), want)
	}
	export := a.Request(http.MethodGet, "/v1/transfers", "", "")
	export.Header.Set("Accept", "text/csv")
	Equal(t, "lines of CSV", strings.Count(a.Send(export).Is(200).Body, "\n"), count+1)
}

func TestEmptyChunkedBodyCountsAsAnEmptyObject(t *testing.T) {
	a := NewWorld(t).Start()
	void := a.Request(http.MethodPost, "/v1/holds/"+a.PlaceHold("H", a.Bank(), a.Account(), 1).ID()+"/void", "K", "")
	void.Header.Set("Content-Type", "application/json")
	void.Body, void.TransferEncoding = io.NopCloser(strings.NewReader("")), []string{"chunked"}
	a.Send(void).Is(200)
}
