package api_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/sekali/sekali/internal/dev/sandbox"
	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

func cancelKey(c Client, key, endpoint string) Response {
	return c.Post("/v1/idempotency-keys/cancel", "", fmt.Sprintf(`{"key":%q,"endpoint":%q}`, key, endpoint))
}

func TestCancellingAKeySaysWhatBecameOfItsRequest(t *testing.T) {
	w := NewWorld(t)
	provider := w.StartSandbox(sandbox.Config{})
	a := w.Start(provider.Use, NoWait)
	bank, shop := a.Bank(), a.Account()

	for range 2 {
		cancelKey(a.Client, "lost", "POST /v1/payments").Is(200).Has("outcome", "cancelled").Has("response_status", "null").Has("location", "null")
	}
	a.Pay("lost", shop, 5, sandbox.MethodOK).Fails(422, "IDEMPOTENCY_KEY_CANCELLED")
	Equal(t, "charges", len(provider.Moved("charge")), 0)
	a.Get("/v1/idempotency-keys?key=lost").Has("data.0.state", "cancelled")
	other := a.As(w.Tenant("other"))
	other.Pay("lost", other.Account(), 5, sandbox.MethodOK).Is(201)

	transfer := a.Transfer("lost", bank, shop, 5).Is(201)
	cancelKey(a.Client, `"lost"`, "post /v1/transfers").Has("outcome", "answered").Has("response_status", "201").Has("location", transfer.Header.Get("Location"))
	a.Transfer("lost", bank, shop, 5).Is(201).Has("id", transfer.ID())

	hold := a.PlaceHold(NewKey(), bank, shop, 1).ID()
	for _, path := range []string{"/v1/holds/{id}/capture", "/v1/holds/" + hold + "/capture"} {
		cancelKey(a.Client, path, "POST "+path).Has("outcome", "cancelled")
		a.Capture(path, hold).Fails(422, "IDEMPOTENCY_KEY_CANCELLED")
	}
	cancelKey(a.Client, "lost", "POST /v1/orders").Is(200)
	Equal(t, "the hours for which each is refused", Value[string](w.DB, `SELECT string_agg(DISTINCT endpoint || ' ' || round(extract(epoch FROM expires_at - created_at) / 3600), ', ')
		FROM idempotency.keys WHERE fingerprint = 'cancelled'`), "POST /v1/holds/:id/capture 48, POST /v1/orders 24, POST /v1/payments 168")

	for _, endpoint := range []string{"", "/v1/payments", "GET /v1/payments", "POST /v1/payment", "POST /v1/idempotency-keys/cancel", "POST "} {
		cancelKey(a.Client, "k", endpoint).Rejects("endpoint")
	}
	cancelKey(a.Client, "ké", "POST /v1/payments").Rejects("key")
}

func TestPaymentThatTheProviderHasCannotBeCancelledByItsKey(t *testing.T) {
	w := NewWorld(t)
	a := w.Start(w.StartSandbox(sandbox.Config{}).Use, NoWait)
	shop := a.Account()
	a.Pay("k", shop, 5, sandbox.MethodLostReply).Is(202)
	if outcome := cancelKey(a.Client, "k", "POST /v1/payments").Is(200).Field("outcome"); outcome != "unsettled" {
		Equal(t, "the outcome, once recovery has been quicker", outcome, "answered")
	}
	Eventually(t, "the payment to settle", func() bool { return cancelKey(a.Client, "k", "POST /v1/payments").Field("outcome") == "answered" })
	a.HasBalance(shop, 5)
}

func TestRequestAndItsCancelNeverBothWin(t *testing.T) {
	w := NewWorld(t)
	provider := w.StartSandbox(sandbox.Config{})
	a, b := w.Start(provider.Use), w.Start(provider.Use)
	bank, shop := a.Bank(), a.Account()

	const racers, races = 4, 250
	var cancelled, answered int
	for _, outcomes := range Together(racers, func(racer int) map[string]int {
		outcomes, random := map[string]int{}, rand.New(rand.NewPCG(1, uint64(racer)))
		for race := range races {
			key, endpoint, send := NewKey(), "POST /v1/transfers", func(key string) Response { return a.Transfer(key, bank, shop, 1) }
			if race%5 == 0 {
				endpoint, send = "POST /v1/payments", func(key string) Response { return a.Pay(key, shop, 1, sandbox.MethodOK) }
			}
			delay := time.Duration(random.Int64N(int64(4*time.Millisecond))) - 2*time.Millisecond
			request := Later(func() Response { time.Sleep(-delay); return send(key) })
			time.Sleep(delay)
			outcome := cancelKey(b.Client, key, endpoint).Is(200).Field("outcome")
			if outcomes[outcome]++; outcome == "cancelled" {
				request().Fails(422, "IDEMPOTENCY_KEY_CANCELLED")
			} else {
				request().Is(201)
			}
		}
		return outcomes
	}) {
		cancelled, answered = cancelled+outcomes["cancelled"], answered+outcomes["answered"]+outcomes["unsettled"]
	}
	Equal(t, "races", cancelled+answered, racers*races)
	Equal(t, "each side has won some", cancelled > 0 && answered > 0, true)
	a.HasBalance(shop, answered)
	Equal(t, "charges", len(provider.Moved("charge")), w.Count("payments.payments"))
}
