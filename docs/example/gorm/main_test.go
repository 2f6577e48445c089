package main

import (
	"testing"

	"github.com/sekali/sekali/db/idempotency/idemtest"
)

func TestPremiumIsPaidOnce(t *testing.T) {
	db := idemtest.NewDB(t)
	service, err := newService(t.Context(), db.URL)
	if err != nil {
		t.Fatal(err)
	}
	idemtest.Check(t, db, service, idemtest.Endpoint{
		Path:        "/api/payments",
		Body:        `{"policyNumber": "P-001", "amount": 250000}`,
		ChangedBody: `{"policyNumber": "P-001", "amount": 300000}`,
		Count:       "SELECT count(*) FROM payments",
	})
}
