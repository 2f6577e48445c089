package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/labstack/echo/v4"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/idempotency/idemecho"
	"github.com/sekali/sekali/db/idempotency/idemhttp"
	"github.com/sekali/sekali/internal/dev/sandbox"
	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

// These tests must pass unchanged whatever becomes of the tables. So they use only HTTP, the commands, and what
// the releases' docs show of the library.

func TestUpgradeFrom011ba29(t *testing.T) {
	old := openRelease(t, "011ba29")
	old.migrate()
	expect(t, old.world.Role("read"), "audit", "in order", "")
	old.serve()
	old.replay(old.api.Client, old.Stored)
	old.readBack()
	checkFirstFeeds(t, old)
	checkOutcomeTimes(t, old.api.As(old.APIKeyInGrace))

	old.settle()
	old.replay(old.api.Client, old.Stored)
	old.command("read", "audit --provider", "in order")
}

func TestUpgradeFromCfdd250(t *testing.T) {
	old := openRelease(t, "cfdd250")
	old.migrate()
	expect(t, old.world.Role("read"), "audit", "in order", "")
	old.serve()
	market := old.api.As(old.stored("bank").APIKey)
	old.replay(market, old.Stored)
	old.readBack()
	old.listRanges()
	checkOutcomeTimes(t, market)
	checkOutcomeTimesOfEvents(market)
	checkDebts(old)
	checkLibraryKeys(t, old)

	old.settle()
	continueLedger(old, market)
	continuePayments(t, old, market)
	collectDebt(t, old, market)
	market.Patch("/v1/webhook-endpoints/"+old.id("endpoint"), NewKey(), `{"disabled":false}`).Is(200)
	old.awaitDeliveries(old.stored("endpoint").answer().Field("secret"), old.HeldBack)
	old.replay(market, old.Stored)
	old.command("read", "audit --provider", "in order")
}

// Once the times are shifted, every row's id disagrees with its time. Here only a few do, as in a real database.
func TestUpgradeFromCfdd250FindsRowsByTheirTimes(t *testing.T) {
	old := openRelease(t, "cfdd250")
	old.shift = 0
	old.migrate()
	old.world.Damaged = time.Now().Before(old.DumpedAt) // the audit reports what is dated in the future
	old.serve()
	old.listRanges()
}

// checkFirstFeeds checks what 011ba29 did not have. Each tenant's feed has the events that it listed, oldest
// first, and its webhook is an endpoint for the kinds of resource that it has seen.
func checkFirstFeeds(t *testing.T, old *oldRelease) {
	var endpoints []string
	for _, e := range old.Reads {
		if e.Path != "/v1/events?limit=200" {
			continue
		}
		tenant := old.api.As(e.APIKey)
		feed, listed := tenant.Get("/v1/feed?limit=200"), e.answer().Column("data", "id")
		Equal(t, "the feed has them all", slices.Equal(slices.Sorted(slices.Values(feed.Column("data", "id"))), slices.Sorted(slices.Values(listed))), true)
		Equal(t, "the feed is in order", slices.IsSorted(feed.Column("data", "created_at")), true)
		endpoints = append(endpoints, tenant.Get("/v1/webhook-endpoints").Column("data", "event_types")...)
	}
	Equal(t, "the endpoints' types", strings.Join(endpoints, " "), `["order.*","payment.*","refund.*"]`)
}

// page returns the elements of a list's first page.
func page(c Client, path string) (elements []Response) {
	list := c.Get(path).Is(200)
	for i := 0; list.Field("data."+strconv.Itoa(i)) != ""; i++ {
		elements = append(elements, Response{Body: list.Field("data." + strconv.Itoa(i))})
	}
	return elements
}

// checkOutcomeTimes checks that what has succeeded has the time of its first entry, and what has been returned
// the time of its adjustment. Nothing is returned before it has succeeded.
func checkOutcomeTimes(t *testing.T, c Client) {
	postedAt, returnedAt := map[string]string{}, map[string]string{}
	for _, account := range append(page(c, "/v1/accounts"), page(c, "/v1/accounts?kind=system")...) {
		for _, entry := range page(c, "/v1/accounts/"+account.ID()+"/entries?limit=200") {
			source, at := entry.Field("source_id"), entry.Field("created_at")
			postedAt[source] = min(at, cmp.Or(postedAt[source], at))
		}
	}
	returned := map[string]string{"reversal": "payment_id", "refund_failed": "refund_id", "payout_returned": "payout_id"}
	for _, adjustment := range page(c, "/v1/adjustments") {
		if member, ok := returned[adjustment.Field("kind")]; ok {
			returnedAt[adjustment.Field(member)] = max(adjustment.Field("created_at"), postedAt[adjustment.Field(member)])
		}
	}
	for _, list := range []string{"/v1/payments?limit=200", "/v1/refunds?limit=200", "/v1/payouts?limit=200"} {
		for _, r := range page(c, list) {
			Equal(t, "succeeded_at of "+r.ID(), r.Field("succeeded_at"), cmp.Or(postedAt[r.ID()], "null"))
			Equal(t, "returned_at of "+r.ID(), r.Field("returned_at"), cmp.Or(returnedAt[r.ID()], "null"))
		}
		Equal(t, "the successes in "+list, len(page(c, list+"&succeeded_from=2000-01-01T00:00:00Z")), len(page(c, list+"&status=succeeded")))
	}
}

// checkOutcomeTimesOfEvents checks that the event of a success has its time.
func checkOutcomeTimesOfEvents(c Client) {
	for _, kind := range []string{"payment", "refund", "payout"} {
		for _, event := range page(c, "/v1/events?type="+kind+".succeeded") {
			c.Get("/v1/"+kind+"s/"+event.Field("data.id")).Has("succeeded_at", event.Field("data.succeeded_at"))
		}
	}
}

// checkDebts checks what the accounts owe. The README in testdata tells how they came to.
func checkDebts(old *oldRelease) {
	for key, owed := range map[string]string{
		"ani": "0.00", "budi": "750000.00", "citra": "250000.00", "eka": "80000.00", "fees": "0.00", "bank": "0.00",
		"us-seller": "19.99", "us-bank": "0.00",
	} {
		old.api.As(old.stored(key).APIKey).Get("/v1/accounts/"+old.id(key)).Has("owed", owed)
	}
}

// checkLibraryKeys sends another program its requests again, with handlers that must not run.
func checkLibraryKeys(t *testing.T, old *oldRelease) {
	errRanAgain := errors.New("the handler ran again")
	engine, err := idempotency.New(old.world.PoolAs("run"), idempotency.Config{})
	Must(t, err)
	guard, err := idemhttp.New(engine, idemhttp.Config{Scope: func(*http.Request) string { return "warehouse" }, KeepHeaders: []string{"ETag"}})
	Must(t, err)
	echoGuard, err := idemecho.New(engine, idemecho.Config{Scope: func(echo.Context) string { return "warehouse" }})
	Must(t, err)

	carts, saveCart := echo.New(), echoGuard.Wrap(func(echo.Context, *idempotency.Tx) error { return errRanAgain })
	carts.PUT("/carts/:id", saveCart)
	carts.Host("shop.example").POST("/carts", saveCart)
	mux := http.NewServeMux()
	mux.Handle("/", carts)
	mux.Handle("POST /invoices/{month}", guard.Wrap(func(http.ResponseWriter, *http.Request, *idempotency.Tx) error { return errRanAgain }))
	program := httptest.NewServer(mux)
	defer program.Close()
	old.replay(NewClient(t, program.URL, ""), old.Library)

	message := idempotency.Request{Scope: "warehouse", Endpoint: "ship-order", Key: "message-1"}
	_, err = engine.Once(t.Context(), message, func(context.Context, *idempotency.Tx) error { return errRanAgain })
	Must(t, err)

	// The program stopped during the second step of a trip.
	var resumed idempotency.Attempt
	trips, err := idempotency.NewExternal(engine, idempotency.ExternalConfig{
		Endpoint: "POST /trips",
		Prepare: func(_ context.Context, _ *idempotency.Tx, attempt idempotency.Attempt) (idempotency.Call, error) {
			resumed = attempt
			return func(context.Context) idempotency.Report { return idempotency.Report{} }, nil
		},
		Answer: func(context.Context, *idempotency.Tx, string, string) (idempotency.Answer, error) {
			if resumed.Key == "" {
				return idempotency.Answer{Status: 202}, nil
			}
			return idempotency.Answer{Status: 201}, nil
		},
	})
	Must(t, err)
	trip := idempotency.Request{Scope: "warehouse", Endpoint: "POST /trips", Key: "holiday", Fingerprint: idempotency.NewFingerprint([]byte("Bali"))}
	Eventually(t, "the trip's lease to end", func() bool {
		result, err := trips.Do(t.Context(), trip, func(context.Context, *idempotency.Tx) (string, idempotency.Answer, error) {
			return "", idempotency.Answer{}, errRanAgain
		})
		if !errors.Is(err, idempotency.ErrInFlight) {
			Must(t, err)
		}
		return result.Status == 201
	})
	Equal(t, "the trip's intent", resumed.Intent, "trip-1")
	Equal(t, "the trip's step", resumed.Step, "hotel")
	Equal(t, "the key for the hotel", resumed.Key, old.HotelKey)
}

// continueLedger ends the open holds, and meets the references and the reversals of the old release.
func continueLedger(old *oldRelease, c Client) {
	c.Capture(NewKey(), old.id("hold-open"), `"amount":25000`, Splits(Split(old.id("fees"), 500))).Is(200).Has("status", "captured")
	c.Void(NewKey(), old.id("hold-for-a-week")).Is(200)
	c.Void(NewKey(), old.id("hold-captured")).Fails(422, "HOLD_NOT_OPEN")
	c.Reverse(NewKey(), old.id("sale")).Is(201)
	c.Reverse(NewKey(), old.id("tip")).Fails(422, "ALREADY_REVERSED").Has("existing_id", old.id("undo-tip"))
	for _, key := range []string{"wallet", "fund", "sale", "hold-open", "order-open"} {
		old.underNewKey(key).Fails(422, "DUPLICATE_REFERENCE").Has("existing_id", old.id(key))
	}
	old.underNewKey("add-items").Fails(422, "DUPLICATE_REFERENCE")
}

func continuePayments(t *testing.T, old *oldRelease, c Client) {
	c.Get("/v1/orders/"+old.id("order-paying")).Has("status", "paid")
	c.Pay(NewKey(), old.id("wallet"), 102000, sandbox.MethodOK, `"order_id":"`+old.id("order-open")+`"`).Is(201)
	c.Post("/v1/payments/"+old.id("being-cancelled")+"/cancel", "cancel-unanswered", "{}").Is(200).Has("reason", "cancelled")
	c.Post("/v1/payments/"+old.id("waits-for-payer")+"/cancel", NewKey(), "{}").Is(200)

	// The old release took 6,493.67 of the fee for the first refund, so the second must not be whole rupiah.
	c.Post("/v1/refunds", NewKey(), `{"payment_id":"`+old.id("split")+`"}`).Is(201).Has("amount", "200800.00").Has("splits.0.amount", "13052.33")
	for _, key := range []string{"eka-reversed", "refund-returned", "payout-returned"} {
		old.underNewKey(key).Fails(422, "DUPLICATE_REFERENCE").Has("matches", "false").Has("returned", "true")
	}

	// A payment that the database has lost finds its charge by its provider reference, and knows it by its digest.
	charges := len(old.provider.Moved("charge"))
	old.Lost.send(c).Is(201).Has("provider_id", old.Lost.answer().Field("provider_id"))
	Equal(t, "charges at the provider", len(old.provider.Moved("charge")), charges)
}

// collectDebt checks that a debt from before the upgrade limits a payout, and is repaid when its dispute is won.
func collectDebt(t *testing.T, old *oldRelease, c Client) {
	budi := old.id("budi")
	c.Transfer(NewKey(), old.id("bank"), budi, 1000000).Is(201)
	c.PayOut(NewKey(), budi, 250001, sandbox.MethodOK).Fails(422, "INSUFFICIENT_FUNDS")
	c.PayOut(NewKey(), budi, 250000, sandbox.MethodOK).Is(201)

	dispute := c.Get("/v1/adjustments?payment_id=" + old.id("budi-disputed")).Field("data.0.provider_id")
	NewClient(t, old.provider.URL, "").Post("/disputes/"+dispute+"/win", "", "{}").Is(200)
	c.Notify(WebhookSecret, NewKey(), old.provider.Report(dispute)).Is(200)
	c.Get("/v1/accounts/"+budi).Has("owed", "0.00").Has("balance", "1900000.00")
}

func TestSQLFunctionsKnowTheKeysOfCfdd250(t *testing.T) {
	r := openRelease(t, "cfdd250")
	r.migrate()
	type key struct {
		Scope, Endpoint, Key string
		Fingerprint, Body    []byte
		IsFinished           bool
	}
	rows, _ := r.world.Admin.Query(t.Context(), `SELECT tenant_id, endpoint, key, fingerprint, body, expires_at IS NOT NULL
		FROM idempotency.keys WHERE coalesce(expires_at > now() + '1 minute', true)`)
	keys, err := pgx.CollectRows(rows, pgx.RowToStructByPos[key])
	Must(t, err)
	seen := map[bool]bool{}
	for _, k := range keys {
		const claim = "SELECT concat(verdict, encode(bytes, 'hex')) FROM idempotency.claim($1, $2, $3, '{}', $4)"
		want := map[bool]string{true: fmt.Sprintf("replay%x", k.Body), false: "in_flight"}[k.IsFinished]
		Equal(t, k.Key, Value[string](r.world.DB, claim, k.Scope, k.Endpoint, k.Key, k.Fingerprint), want)
		Equal(t, k.Key+" for another request", Value[string](r.world.DB, claim, k.Scope, k.Endpoint, k.Key, nil), "mismatch")
		seen[k.IsFinished] = true
	}
	Equal(t, "there were finished and unsettled keys", len(seen), 2)
}
