package api_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sekali/sekali/db/ledger"
	"github.com/sekali/sekali/internal/id"
	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

const farFuture = `"expires_at":"2999-01-01T07:00:00+07:00"`

// makeDue moves a hold's expires_at to just now.
func makeDue(w *World, hold string) {
	w.Exec("UPDATE payments.holds SET expires_at = now() WHERE id = $1", id.Hold.Parse(hold))
}

func TestHoldLowersWhatIsAvailableAndMovesNothing(t *testing.T) {
	a := NewWorld(t).Start()
	buyer, seller := a.Funded(100), a.Account()
	hold := a.PlaceHold("K", buyer, seller, 70, farFuture).Is(201).IsFirst().
		Has("status", "held").Has("amount_captured", "0.00").Has("transaction_id", "null").Has("expires_at", "2999-01-01T00:00:00.000000Z")
	a.PlaceHold("K", buyer, seller, 70, farFuture).Replays(hold)
	Equal(t, "the hold", a.Get(hold.Header.Get("Location")).Body, hold.Body)
	a.HasFunds(buyer, 100, 30)
	a.HasFunds(seller, 0, 0)
	a.Transfer(NewKey(), buyer, seller, 31).Fails(422, "INSUFFICIENT_FUNDS")
	a.PlaceHold(NewKey(), buyer, seller, 31).Fails(422, "INSUFFICIENT_FUNDS").Blames("amount").Has("index", "").IsFirst()

	a.Transfer(NewKey(), buyer, a.Account(), 30).Is(201)
	a.Post("/v1/holds/"+hold.ID()+"/capture", NewKey(), "").Is(200).Has("status", "captured").Has("amount_captured", "70.00")
	a.HasFunds(buyer, 0, 0)
	a.HasFunds(seller, 70, 70)
}

func TestCaptureSplitsItsAmountAndReleasesTheRest(t *testing.T) {
	a := NewWorld(t).Start()
	buyer, seller, fees, courier := a.Funded(100), a.Account(), a.Account(), a.Account()
	hold, splits := a.PlaceHold(NewKey(), buyer, seller, 100).ID(), Splits(Split(fees, 3), Split(courier, 7))
	captured := a.Capture("K", hold, `"amount":60`, splits).Is(200).IsFirst().Has("amount", "100.00").Has("amount_captured", "60.00")
	a.Capture("K", hold, `"amount":60`, splits).Replays(captured)
	a.Get("/v1/transactions/"+captured.Field("transaction_id")).
		Lists("transfers", "to_account_id", seller, fees, courier).Lists("transfers", "amount", "50.00", "3.00", "7.00")
	a.HasFunds(buyer, 40, 40)

	a.Capture(NewKey(), a.PlaceHold(NewKey(), buyer, seller, 40).ID(), Splits(Split(fees, 40))).Is(200) // which leaves the seller nothing
	a.Reverse(NewKey(), captured.Field("transaction_id")).Is(201)
	a.HasFunds(buyer, 60, 60)
	a.HasFunds(fees, 40, 40)
}

func TestRefusedCaptureLeavesTheHoldOpen(t *testing.T) {
	w := NewWorld(t)
	a := w.Start()
	buyer, seller, fees := a.Funded(100), a.Account(), a.Account()
	hold := a.PlaceHold(NewKey(), buyer, seller, 50).ID()
	for members, field := range map[string]string{
		`"amount":0`:             "amount",
		`"amount":null`:          "amount",
		`"amount":1.001`:         "amount",
		Splits(Split(fees, 51)):  "splits",
		Splits(Split(fees, 0)):   "splits[0].amount",
		Splits(Split(buyer, 10)): "splits[0].account_id",
		`"amount":5,` + Splits(Split(fees, 3), Split(fees, 3)):                      "splits",
		Splits(slices.Repeat([]string{`{"account_id":"a","amount":0.01}`}, 101)...): "splits",
	} {
		a.Capture("K", hold, members).Rejects(field)
	}
	a.Post("/v1/holds/"+hold+"/void", "K", `{"amount":5}`).Has("detail", "amount is not a known field; this request takes none.")
	a.Capture(NewKey(), hold, `"amount":50.01`).Fails(422, "CAPTURE_EXCEEDS_HOLD").Blames("amount").IsFirst()
	a.Capture(NewKey(), hold, Splits(Split(fees, 1), Split(dollarAccount(a.Client), 1))).Fails(422, "CURRENCY_MISMATCH").Blames("splits[1].account_id")
	for _, unknown := range []string{"nonsense", a.As(w.Tenant("other")).Account()} {
		a.Capture(NewKey(), hold, Splits(Split(unknown, 1))).Fails(404, "NOT_FOUND").Blames("splits[0].account_id")
	}
	a.Capture(NewKey(), "nonsense", Splits(Split("nonsense", 1))).Fails(404, "NOT_FOUND").Blames("id")
	a.Get("/v1/holds/"+hold).Has("status", "held")
	a.HasFunds(buyer, 100, 50)
}

func TestHoldChecksItsAccountsAndItsTime(t *testing.T) {
	a := NewWorld(t).Start()
	from, to := a.Funded(100), a.Account()
	for _, expiresAt := range []string{`"2020-01-01T00:00:00Z"`, `"2999-01-01"`, `"2999-01-01T00:00:00"`, `32472144000`} {
		a.PlaceHold("K", from, to, 1, `"expires_at":`+expiresAt).Rejects("expires_at")
	}
	a.PlaceHold("K", from, from, 1).Rejects("to_account_id")
	a.PlaceHold(NewKey(), "some", "nonsense", 1).Fails(404, "NOT_FOUND").Blames("from_account_id")
	a.PlaceHold(NewKey(), from, "nonsense", 1).Fails(404, "NOT_FOUND").Blames("to_account_id")
	a.PlaceHold(NewKey(), from, dollarAccount(a.Client), 1).Fails(422, "CURRENCY_MISMATCH")
	a.HasFunds(from, 100, 100)
}

func TestHoldEndsOnceWhenCaptureRacesVoid(t *testing.T) {
	w := NewWorld(t)
	a := w.Start()
	buyer, seller := a.Funded(100), a.Account()
	captured, voided := a.PlaceHold(NewKey(), buyer, seller, 60).ID(), a.PlaceHold(NewKey(), buyer, seller, 40).ID()
	race(t, w,
		func(l ledger.Ledger) error {
			_, err := l.CaptureHold(t.Context(), id.Hold.Parse(captured), nil)
			return err
		},
		func() Response { return a.Post("/v1/holds/"+captured+"/void", "K1", "") },
	).Fails(422, "HOLD_NOT_OPEN")
	race(t, w,
		func(l ledger.Ledger) error { _, err := l.VoidHold(t.Context(), id.Hold.Parse(voided)); return err },
		func() Response { return a.Capture("K2", voided) },
	).Fails(422, "HOLD_NOT_OPEN")
	a.Capture(NewKey(), captured).Fails(422, "HOLD_NOT_OPEN").IsFirst()
	a.Void(NewKey(), voided).Fails(422, "HOLD_NOT_OPEN").IsFirst()
	a.Get("/v1/holds").Lists("data", "status", "voided", "captured")
	a.HasFunds(buyer, 40, 40)
	a.HasFunds(seller, 60, 60)
}

func TestLockedAccountDelaysOnlyTheExpiryOfItsOwnHolds(t *testing.T) {
	w := NewWorld(t)
	a := w.Start()
	locked, busy, free, seller := a.Funded(100), a.Funded(100), a.Funded(100), a.Account()
	queued := a.PlaceHold(NewKey(), busy, seller, 60, farFuture).ID()
	delayed, due := a.PlaceHold(NewKey(), locked, seller, 60, farFuture).ID(), a.PlaceHold(NewKey(), free, seller, 60, farFuture).ID()
	a.PlaceHold(NewKey(), free, seller, 1, farFuture).Is(201)

	release := holdAccount(w, locked)
	releaseBusy := w.Hold("SELECT 'busy' FROM payments.accounts WHERE tenant_id = 'acme' AND id = $1 FOR UPDATE", id.Account.Parse(busy))
	makeDue(w, delayed)
	makeDue(w, queued)
	makeDue(w, due)
	w.Await(a.Client, "/v1/holds/"+due, "expired", 0)
	// A busy account is never free, so the worker must queue for it, though the locked one sorts first.
	Eventually(t, "the worker to wait for the busy account", func() bool {
		return w.OnCitus() || w.Count(`pg_stat_activity waiter, pg_stat_activity holder
			WHERE waiter.datname = current_database() AND holder.pid = ANY(pg_blocking_pids(waiter.pid)) AND holder.query LIKE 'SELECT ''busy%'`) > 0
	})
	releaseBusy()
	w.Await(a.Client, "/v1/holds/"+queued, "expired", 0)
	a.HasFunds(free, 100, 99)
	a.Void(NewKey(), due).Fails(422, "HOLD_NOT_OPEN")
	w.Retry(func() Response { return a.Capture("K", delayed) }).Fails(422, "HOLD_NOT_OPEN") // though it is not released yet
	a.HasFunds(locked, 100, 40)

	release()
	w.Await(a.Client, "/v1/holds/"+delayed, "expired", 0)
	a.HasFunds(locked, 100, 100)
	a.HasFunds(seller, 0, 0)
	Equal(t, "an error was logged", strings.Contains(a.Log(), "release expired holds"), false)
}

func TestOneTenantsExpiredHoldsDelayNoOtherTenants(t *testing.T) {
	const backlog = 3000
	w := NewWorld(t)
	a := w.Start()
	other := a.As(w.Tenant("other"))
	from, to, last := id.Account.Parse(a.Bank()), id.Account.Parse(a.Account()), other.PlaceHold("H", other.Bank(), other.Account(), 1, farFuture).ID()
	w.Exec(`SELECT payments.place_holds(tenant_id, (
		SELECT jsonb_agg(jsonb_build_object('from_account_id', $1::uuid, 'to_account_id', $2::uuid, 'amount', 1, 'currency', 'IDR', 'expires_at', now() + interval '1 hour'))
		FROM generate_series(1, $3::integer))) FROM payments.tenants WHERE tenant_id = 'acme'`, from, to, backlog)
	w.Exec("UPDATE payments.holds SET expires_at = $1 WHERE tenant_id = 'acme'", time.Now().Add(-time.Minute))
	w.Exec("UPDATE payments.holds SET expires_at = now() WHERE tenant_id <> 'acme'")

	Eventually(t, "every hold to expire", func() bool { return w.Count("payments.holds WHERE status = 'held'") == 0 })
	releasedAt := Value[time.Time](w.DB, "SELECT created_at FROM payments.events WHERE type = 'hold.expired' AND resource_id = $1", id.Hold.Parse(last))
	if ahead := w.Count("payments.events WHERE type = 'hold.expired' AND created_at < $1", releasedAt); ahead > backlog/2 {
		t.Errorf("the other tenant's hold waited for %d", ahead)
	}
}
