package main

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/sekali/sekali/db/idempotency/idemtest"
)

func start(t *testing.T) (*idemtest.DB, http.Handler) {
	db := idemtest.NewDB(t)
	service, err := newService(t.Context(), db.URL)
	if err != nil {
		t.Fatal(err)
	}
	return db, service
}

func TestEventIsHandledOnce(t *testing.T) {
	db, service := start(t)
	idemtest.Check(t, db, service, idemtest.Endpoint{
		Path:        "/webhooks/invoices",
		Body:        `{"id": "{key}", "invoice": "INV-7", "amount": 5000}`,
		ChangedBody: `{"id": "{key}", "invoice": "INV-7", "amount": 6000}`,
		Count:       "SELECT count(*) FROM receipts",
	})
}

func TestRedeliveryHasAnotherTimestampAndAForgeryTakesNoKey(t *testing.T) {
	db, service := start(t)
	for _, c := range []struct {
		secret, body string
		status       int
	}{
		{"a guess", `{"id": "evt_1", "invoice": "INV-7", "amount": 1}`, 401},
		{"secret", `{"id": "evt_1", "invoice": "INV-7", "amount": 5000, "sent_at": "2027-01-02T09:00:00Z"}`, 204},
		{"secret", `{"id": "evt_1", "invoice": "INV-7", "amount": 5000, "sent_at": "2027-01-02T09:05:00Z"}`, 204},
	} {
		req, res := httptest.NewRequest(http.MethodPost, "/webhooks/invoices", strings.NewReader(c.body)), httptest.NewRecorder()
		req.Header.Set("X-Signature", sign(c.secret, []byte(c.body)))
		if verified("secret", service).ServeHTTP(res, req); res.Code != c.status {
			t.Errorf("%s: got %d %s", c.body, res.Code, res.Body)
		}
	}
	if total := db.Count("SELECT sum(amount) FROM receipts"); total != 5000 {
		t.Errorf("the receipts add up to %d", total)
	}
}
