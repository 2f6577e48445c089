package api_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sekali/sekali/internal/dev/sandbox"
	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/server"
	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

func holdAccount(w *World, account string) (release func()) {
	return w.Hold("SELECT FROM payments.accounts WHERE tenant_id = 'acme' AND id = $1 FOR UPDATE", id.Account.Parse(account))
}

func holdOrder(w *World, order string) (release func()) {
	return w.Hold("SELECT FROM payments.orders WHERE tenant_id = 'acme' AND id = $1 FOR UPDATE", id.Order.Parse(order))
}

// holdKey stands for a first attempt, on another server, that has claimed key and not committed.
func holdKey(w *World, endpoint, key string) (release func()) {
	return w.Hold(`INSERT INTO idempotency.keys (tenant_id, endpoint, key, fingerprint, fingerprint_version, request_id)
		VALUES ('acme', $1, $2, '', 1, '')`, endpoint, key)
}

func addItem(price int) string {
	return fmt.Sprintf(`{"add_items":[{"sku":"B","quantity":1,"unit_price":%d}]}`, price)
}

func TestRetryGetsTheFirstAnswerAndMovesMoneyOnce(t *testing.T) {
	w := NewWorld(t)
	a := w.Start()
	from, to := a.Funded(500000), a.Account()

	first := a.Transfer("K1", from, to, 100000).Is(201).IsFirst().Has("amount", "100000.00")
	Equal(t, "Location", first.Header.Get("Location"), "/v1/transfers/"+first.ID())
	a.Transfer("K1", from, to, 100000).Replays(first)
	a.Stop()

	restarted := w.Start()
	restarted.Transfer("K1", from, to, 100000).Replays(first)
	Equal(t, "the transfer as it is read back", restarted.Get(first.Header.Get("Location")).Body, first.Body)
	restarted.HasBalance(from, 400000)
	restarted.HasBalance(to, 100000)
}

func TestKeyWithAnotherAmountIsRefusedOnEveryInstance(t *testing.T) {
	w := NewWorld(t)
	a, b := w.Start(), w.Start()
	from, to := a.Funded(500000), a.Account()

	first := a.Transfer("K1", from, to, 100000).Is(201)
	a.Transfer("K1", from, to, 150000).Fails(422, "IDEMPOTENCY_KEY_REUSED")
	b.Transfer("K1", from, to, 150000).Fails(422, "IDEMPOTENCY_KEY_REUSED")
	b.Transfer("K1", from, to, 100000).Replays(first)
	a.HasBalance(to, 100000)
}

func TestDuplicatesWaitForTheWinnerAndAreComparedWithIt(t *testing.T) {
	w := NewWorld(t)
	a, b, c := w.Start(), w.Start(), w.Start()
	order := a.Order(1000)
	patch := func(i *Instance, price int) func() Response {
		return Later(func() Response { return i.Patch("/v1/orders/"+order, "K1", addItem(price)) })
	}

	release := holdOrder(w, order)
	winners := []func() Response{patch(a, 100000)}
	w.AwaitWaiters(1)
	winners = append(winners, patch(b, 100000))
	losers, total := []func() Response{patch(c, 150000), patch(a, 150000)}, "101000.00"
	w.AwaitWaiters(2)
	release()

	if winners[0]().Status != 200 { // it gave up the key to wait for the order again, and the other price took it
		winners, losers, total = losers, winners, "151000.00"
	}
	if winners[0]().Header.Get("Idempotent-Replayed") != "" {
		slices.Reverse(winners)
	}
	winners[1]().Replays(winners[0]().Is(200).IsFirst())
	for _, loser := range losers {
		loser().Fails(422, "IDEMPOTENCY_KEY_REUSED")
	}
	a.Get("/v1/orders/"+order).Has("total", total)
}

func TestRacingTransfersUnderOneKeyLeaveOneAmount(t *testing.T) {
	w := NewWorld(t)
	instances := []*Instance{w.Start(), w.Start()}
	from, to := instances[0].Bank(), instances[0].Account()
	total := 0
	for range 20 {
		key := NewKey()
		answers := Together(2, func(i int) Response { return instances[i].Transfer(key, from, to, 100+i) })
		won := slices.IndexFunc(answers, func(r Response) bool { return r.Status == 201 })
		if won < 0 {
			t.Fatalf("neither won: %v", answers)
		}
		answers[1-won].Fails(422, "IDEMPOTENCY_KEY_REUSED")
		total += 100 + won
	}
	instances[0].HasBalance(to, total)
}

func TestFiftyCopiesOverTwoInstancesMakeOneEffect(t *testing.T) {
	w := NewWorld(t)
	instances := []*Instance{w.Start(), w.Start()}
	// Funds for one transfer only: a copy that did the work before claiming would be refused.
	from, to := instances[0].Funded(100000), instances[0].Account()

	OneFirst(Together(50, func(i int) Response { return instances[i%2].Transfer("K1", from, to, 100000) })).Is(201)
	instances[0].HasBalance(to, 100000)

	OneFirst(Together(50, func(i int) Response {
		return instances[i%2].Post("/v1/orders", "K1", `{"currency":"IDR","items":[{"sku":"A","quantity":1,"unit_price":5}]}`)
	})).Is(201)
	Equal(t, "orders", w.Count("payments.orders"), 1)
}

func TestDuplicateGets409WhileTheFirstAttemptRuns(t *testing.T) {
	for _, wait := range []time.Duration{0, 200 * time.Millisecond} {
		t.Run(wait.String(), func(t *testing.T) {
			w := NewWorld(t)
			a := w.Start(func(s *server.Settings) { s.Wait = wait })
			from, to, order := a.Bank(), a.Account(), a.Order(1)
			releaseTransfer, releasePatch := holdKey(w, "POST /v1/transfers", "K1"), holdKey(w, "PATCH /v1/orders/:id", "K1")

			a.Transfer("K1", from, to, 5).Fails(409, "IDEMPOTENCY_KEY_IN_FLIGHT")
			a.Patch("/v1/orders/"+order, "K1", addItem(5)).Fails(409, "IDEMPOTENCY_KEY_IN_FLIGHT")
			a.HasBalance(to, 0)

			releaseTransfer()
			releasePatch()
			first := a.Transfer("K1", from, to, 5).Is(201).IsFirst()
			a.Patch("/v1/orders/"+order, "K1", addItem(5)).Is(200).IsFirst()
			for _, r := range Together(20, func(int) Response { return a.Transfer("K1", from, to, 5) }) {
				r.Replays(first) // a replay never makes another replay wait
			}
		})
	}
}

func TestKeyIsNewAgainAfterItsRetention(t *testing.T) {
	for _, swept := range []bool{false, true} {
		t.Run(fmt.Sprint("swept=", swept), func(t *testing.T) {
			w := NewWorld(t)
			a, b := w.Start(), w.Start()
			from, to := a.Funded(300), a.Account()
			const account = `{"name":"A","currency":"IDR"}`
			plain := a.Transfer("K1", from, to, 100).Is(201)
			guarded := a.Transfer("K2", from, to, 100, `"reference":"invoice-7"`).Is(201)
			opened := a.Post("/v1/accounts", "K3", account).Is(201)

			w.ExpireKeys()
			if swept {
				w.Start() // each instance sweeps as it starts
				Eventually(t, "the sweep", func() bool { return w.Count("idempotency.keys") == 0 })
			}
			a.Get("/v1/idempotency-keys?key=K1").Has("data", "[]")

			again := OneFirst(Together(10, func(i int) Response { return []*Instance{a, b}[i%2].Transfer("K1", from, to, 100) })).Is(201)
			reopened := OneFirst(Together(10, func(i int) Response { return []*Instance{a, b}[i%2].Post("/v1/accounts", "K3", account) })).Is(201)
			if again.ID() == plain.ID() || reopened.ID() == opened.ID() {
				t.Error("an expired key gave its old resource")
			}
			a.Transfer("K2", from, to, 100, `"reference":"invoice-7"`).Fails(422, "DUPLICATE_REFERENCE").Has("existing_id", guarded.ID())
			a.HasBalance(to, 300)
		})
	}
}

func TestRetentionIsPerEndpoint(t *testing.T) {
	a := NewWorld(t).Start()
	account := a.Post("/v1/accounts", "K", `{"name":"A","currency":"IDR"}`)
	for want, r := range map[time.Duration]Response{24 * time.Hour: account, 48 * time.Hour: a.Transfer("K", a.Bank(), account.ID(), 1)} {
		expires, err := http.ParseTime(r.Header.Get("Idempotency-Expires"))
		Must(t, err)
		Equal(t, "retention", time.Until(expires).Round(time.Hour), want)
	}
}

func TestKeysAreIndependentAcrossTenantsAndEndpoints(t *testing.T) {
	w := NewWorld(t)
	acme := w.Start()
	other := acme.As(w.Tenant("other"))
	const body = `{"name":"A","currency":"IDR","reference":"r"}`

	ours, theirs := acme.Post("/v1/accounts", "1", body).Is(201).IsFirst(), other.Post("/v1/accounts", "1", body).Is(201).IsFirst()
	if ours.ID() == theirs.ID() {
		t.Error("two tenants share an account")
	}
	transfer := acme.Transfer("1", acme.Bank(), ours.ID(), 5, `"reference":"r"`).Is(201).IsFirst()
	acme.Transfer("2", transfer.Field("from_account_id"), ours.ID(), 5).Is(201).IsFirst()

	acme.Get("/v1/idempotency-keys?key=1").Has("data.0.endpoint", "POST /v1/accounts").Has("data.1.endpoint", "POST /v1/transfers").
		Has("data.1.state", "completed").Has("data.1.response_status", "201").Has("data.1.location", "/v1/transfers/"+transfer.ID())
	other.Get("/v1/idempotency-keys?key=1").Has("data.0.location", "/v1/accounts/"+theirs.ID()).Has("data.1", "")
}

func TestSameKeyAndBodyOnAnotherOrderIsRefused(t *testing.T) {
	a := NewWorld(t).Start()
	one, two := a.Order(100), a.Order(200)
	a.Patch("/v1/orders/"+one, "K", addItem(5)).Is(200)
	a.Patch("/v1/orders/"+two, "K", addItem(5)).Fails(422, "IDEMPOTENCY_KEY_REUSED")
	a.Get("/v1/orders/"+two).Has("total", "200.00")
}

func TestSpellingsOfOneRequestReplayAndOtherRequestsDoNot(t *testing.T) {
	a := NewWorld(t).Start()
	const x, y = `{"sku":"A","quantity":1,"unit_price":250000}`, `{"sku":"B","quantity":2,"unit_price":5}`
	body := `{"currency":"IDR","items":[` + x + `,` + y + `]}`
	first := a.Post("/v1/orders", "K", body).Is(201)

	respelled := "\ufeff{ \"items\": [\r\n" + `{"unit_price":250000.00, "quantity":1.0, "sku":"\u0041"},` + y + `], "currency":"IDR" }`
	a.Post("/v1/orders", `  "K"`, respelled).Replays(first)
	a.Post("/v1/orders", "K", `{"currency":"IDR","items":[`+y+`,`+x+`]}`).Fails(422, "IDEMPOTENCY_KEY_REUSED")
	a.Post("/v1/orders", "k", body).Is(201).IsFirst()
}

func TestRefusalIsStoredThoughItsCauseHasGone(t *testing.T) {
	a := NewWorld(t).Start()
	from, to := a.Funded(50), a.Account()
	refused := a.Transfer("K1", from, to, 100).Fails(422, "INSUFFICIENT_FUNDS").IsFirst()

	a.Transfer(NewKey(), a.Bank(), from, 50).Is(201)
	a.Transfer("K1", from, to, 100).Replays(refused)
	a.HasBalance(to, 0)
	a.Transfer("K2", from, to, 100).Is(201)
	a.HasBalance(from, 0)
}

func TestCopiesOfASlowRequestHoldOneConnection(t *testing.T) {
	w := NewWorld(t)
	a := w.Start(func(s *server.Settings) { s.PoolSize, s.Wait = 4, time.Minute })
	other := a.As(w.Tenant("other"))
	from, to := other.Bank(), other.Account()

	release := holdKey(w, "POST /v1/accounts", "slow")
	copies := Later(func() []Response {
		return Together(200, func(int) Response { return a.Post("/v1/accounts", "slow", `{"name":"A","currency":"IDR"}`) })
	})
	w.AwaitWaiters(1)
	for range 20 {
		other.Transfer(NewKey(), from, to, 1).Is(201)
	}
	Eventually(t, "one connection to be in use", func() bool { return a.Pool.Stat().AcquiredConns() == 1 })
	release()
	OneFirst(copies()).Is(201)
}

func TestRetryIsReplayedThoughItWouldNotBeAcceptedAsANewRequest(t *testing.T) {
	w := NewWorld(t)
	a := w.Start(w.StartSandbox(sandbox.Config{}).Use)
	from, to, order := a.Bank(), a.Account(), a.Order(1)
	payment := a.Pay(NewKey(), to, 100, sandbox.MethodOK).ID()
	for _, c := range []struct{ method, path, body string }{
		{"POST", "/v1/transfers", TransferBody(from, to, 19)},
		{"POST", "/v1/payments", PaymentBody(to, 19, sandbox.MethodOK)},
		{"POST", "/v1/refunds", RefundBody(payment, 19)},
		{"PATCH", "/v1/orders/" + order, addItem(19)},
	} {
		send := func(key, amount string) Response {
			return a.Send(a.Request(c.method, c.path, key, strings.Replace(c.body, ":19", ":"+amount, 1)))
		}
		first := send("K", "19.99").IsFirst()
		send("K", "19.990").Replays(first)
		send("K2", "19.990").Fails(400, "INVALID_REQUEST")
	}
	a.Get("/v1/accounts/"+to).Has("balance", "119.99")
}

func TestKeyThatAProxyRepeatedChargesOnce(t *testing.T) {
	w := NewWorld(t)
	provider := w.StartSandbox(sandbox.Config{})
	a := w.Start(provider.Use)
	account := a.Account()
	a.Pay("K", account, 100, sandbox.MethodOK).Is(201)
	a.Pay("K, K", account, 100, sandbox.MethodOK).Fails(400, "IDEMPOTENCY_KEY_INVALID")
	provider.HasMoved(1, 0)
}

func TestRetryAfterTheRetentionIsRefusedIfItSaysWhenItWasFirstSent(t *testing.T) {
	w := NewWorld(t)
	a := w.Start()
	from, to := a.Bank(), a.Account()
	send := func(key string, age time.Duration) Response {
		req := a.Request("POST", "/v1/transfers", key, TransferBody(from, to, 5))
		req.Header.Set("Repeatability-First-Sent", time.Now().Add(-age).UTC().Format(http.TimeFormat))
		return a.Send(req)
	}
	first := send("K", 47*time.Hour).Is(201)
	send("K", 49*time.Hour).Replays(first)
	w.ExpireKeys()
	send("K", 49*time.Hour).Fails(412, "IDEMPOTENCY_KEY_EXPIRED")
	send("K", 48*time.Hour-time.Minute).Fails(412, "IDEMPOTENCY_KEY_EXPIRED") // the client's clock may be ahead
	send("K", -time.Hour).Fails(400, "INVALID_REQUEST")
	a.HasBalance(to, 5)
}

func TestReadOnlyDatabaseStillReplays(t *testing.T) {
	w := NewWorld(t)
	if w.HasStandby() {
		t.Skip("of several hosts, the service connects only to one that takes writes")
	}
	a := w.Start(w.StartSandbox(sandbox.Config{}).Use)
	from, to := a.Bank(), a.Account()
	sends := []func(key string) Response{
		func(key string) Response { return a.Transfer(key, from, to, 5) },
		func(key string) Response { return a.Pay(key, to, 5, sandbox.MethodOK) },
		func(key string) Response { return a.Post("/v1/accounts", key, `{"name":"A","currency":"IDR"}`) },
	}
	var firsts []Response
	for _, send := range sends {
		firsts = append(firsts, send("K").Is(201))
	}
	w.SetReadOnly(true)
	defer w.SetReadOnly(false)
	a.Pool.Reset()
	for i, send := range sends {
		send("K").Replays(firsts[i])
		send("new").Fails(503, "UNAVAILABLE")
	}
}
