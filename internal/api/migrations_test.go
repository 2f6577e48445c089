package api_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/sekali/sekali/db/migrator"
	"github.com/sekali/sekali/internal/database"
	"github.com/sekali/sekali/internal/dev/sandbox"
	"github.com/sekali/sekali/internal/tenant"
	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

// On Citus this also migrates tables that are sharded already.
func TestBooksSurviveGoingDownToTheFirstReleaseAndUpAgain(t *testing.T) {
	t.Parallel()
	w := WorldOn(t, Fresh(t)) // an earlier test's sessions would have statements prepared for the dropped types
	provider := w.StartSandbox(sandbox.Config{})
	a := w.Start(provider.Use)
	shop, fees := a.Account(), a.Account()
	hook := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	t.Cleanup(hook.Close)
	_, err := tenant.SetWebhook(t.Context(), w.PoolAs("migrate"), "acme", hook.URL)
	Must(t, err)
	payment := a.Pay(NewKey(), shop, 100, sandbox.MethodOK).Is(201).ID()
	a.Transact(NewKey(), TransferBody(shop, fees, 10)).Is(201)
	a.PlaceHold(NewKey(), shop, fees, 30).Is(201)
	a.Stop()

	Must(t, migrator.Payments.DownTo(t.Context(), w.Owner(), 5))
	Must(t, migrator.Idempotency.DownTo(t.Context(), w.Owner(), 1))
	Must(t, database.Migrate(t.Context(), w.Owner()))
	w.Grant()

	a = w.Start(provider.Use)
	a.Get("/v1/webhook-endpoints").Lists("data", "url", hook.URL)
	a.Get("/v1/feed").Lists("data", "type", "payment.created", "payment.succeeded").Has("data.1.data.amount", "100.00")
	a.HasFunds(shop, 90, 90)
	a.Refund(NewKey(), payment, 20).Is(201)
	a.Capture(NewKey(), a.PlaceHold(NewKey(), shop, a.Account(), 30).ID(), Splits(Split(fees, 5))).Is(200)
	a.HasFunds(shop, 40, 40)
	a.HasFunds(fees, 15, 15)
}

func TestSplitPaymentStopsADowngradeButNotARemoval(t *testing.T) {
	w := NewWorld(t)
	w.Damaged = true // there will be no books
	a := w.Start(w.StartSandbox(sandbox.Config{}).Use)
	a.Pay(NewKey(), a.Account(), 100, sandbox.MethodOK, Splits(Split(a.Account(), 5))).Is(201)
	a.Stop()

	if err := migrator.Payments.DownTo(t.Context(), w.Owner(), 5); err == nil || !strings.Contains(err.Error(), "a payment was split") {
		t.Errorf("got %v", err)
	}
	Must(t, migrator.Payments.DownTo(t.Context(), w.Owner(), 0))
}
