package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/sekali/sekali/db/idempotency/idemtest"
)

// flakyCourier sells one label for each key, and loses its first reply of all.
type flakyCourier struct {
	mu     sync.Mutex
	labels map[string]int
	calls  int
}

func (c *flakyCourier) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	key := r.Header.Get("Idempotency-Key")
	if c.labels[key] == 0 {
		c.labels[key] = len(c.labels) + 1
	}
	if c.calls++; c.calls == 1 {
		w.WriteHeader(http.StatusGatewayTimeout)
	}
	fmt.Fprint(w, "JNE-", c.labels[key])
}

func TestLabelIsBoughtOnce(t *testing.T) {
	db, sold := idemtest.NewDB(t), &flakyCourier{labels: map[string]int{}}
	server := httptest.NewServer(sold)
	defer server.Close()
	service, err := newService(t.Context(), db.URL, courier(server.URL))
	if err != nil {
		t.Fatal(err)
	}
	idemtest.Check(t, db, service, idemtest.Endpoint{
		Path:        "/labels",
		Body:        `{"order": "A-17", "city": "Bogor"}`,
		ChangedBody: `{"order": "A-17", "city": "Depok"}`,
		Count:       "SELECT count(*) FROM labels",
	})
	sold.mu.Lock()
	defer sold.mu.Unlock()
	if recorded := db.Count("SELECT count(DISTINCT tracking) FROM labels"); int(recorded) != len(sold.labels) {
		t.Errorf("the courier sold %d labels, and %d were recorded", len(sold.labels), recorded)
	}
}
