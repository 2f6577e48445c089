package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/go-chi/chi/v5"

	"github.com/sekali/sekali/db/idempotency/idemtest"

	"example.com/premiums/internal/testdb"
)

// post always sends the same key and body.
func post(handler http.Handler, path string) string {
	req, res := httptest.NewRequest(http.MethodPost, path+"?sku=tea", nil), httptest.NewRecorder()
	req.Header.Set("Idempotency-Key", "k")
	handler.ServeHTTP(res, req)
	if res.Code != http.StatusCreated {
		return fmt.Sprint(res.Code)
	}
	return strings.TrimSpace(res.Body.String())
}

func TestItemSentTwiceIsAddedOnce(t *testing.T) {
	db := testdb.New(t)
	service, err := newService(t.Context(), db.URL)
	testdb.Must(t, err)
	testdb.Equal(t, "the first", post(service, "/carts/7/items"), "item 1")
	testdb.Equal(t, "the retry", post(service, "/carts/7/items"), "item 1")
	testdb.Equal(t, "another cart", post(service, "/carts/8/items"), "422")
	testdb.Equal(t, "items", db.Text("SELECT string_agg(list || sku, ' ') FROM items"), "7tea")
}

func TestEachRouteHasItsOwnEndpointName(t *testing.T) {
	db := testdb.New(t)
	service, err := newService(t.Context(), db.URL)
	testdb.Must(t, err)
	router := chi.NewRouter()
	router.Mount("/", service)
	router.Route("/shops/{shop:[a-z ]+}", func(r chi.Router) { r.Mount("/", service) })
	router.Route("/malls/{shop:[a-z ]+}", func(r chi.Router) { r.Mount("/", service) })
	mux := http.NewServeMux()
	mux.Handle("/", router)
	mux.Handle("/v2/", http.StripPrefix("/v2", router))

	for i, c := range []struct{ path, endpoint string }{
		{"/carts/7/items", "POST /carts/{list}/items"},
		{"/wishlists/7/items", "POST /wishlists/{list}/items"},
		{"/shops/a/carts/7/items", "POST /shops/{shop:[a-z ]+}/carts/{list}/items"},
		{"/malls/a/carts/7/items", "POST /malls/{shop:[a-z ]+}/carts/{list}/items"},
		{"/v2/carts/7/items", "POST /v2/carts/{list}/items"},
	} {
		testdb.Equal(t, c.path, post(mux, c.path), fmt.Sprint("item ", i+1))
		testdb.Equal(t, c.path, db.Text("SELECT endpoint FROM idempotency.keys ORDER BY created_at DESC LIMIT 1"), c.endpoint)
	}
}

func TestCartsPassEveryCheck(t *testing.T) {
	db := testdb.New(t)
	service, err := newService(t.Context(), db.URL)
	testdb.Must(t, err)
	idemtest.Check(t, db.DB, service, idemtest.Endpoint{
		Path: "/carts/7/items", Header: http.Header{"Content-Type": {"application/x-www-form-urlencoded"}},
		Body: "sku=tea", ChangedBody: "sku=coffee", Count: "SELECT count(*) FROM items",
	})
}
