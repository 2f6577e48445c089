package api_test

import (
	"testing"
	"time"

	"github.com/sekali/sekali/db/ledger"
	"github.com/sekali/sekali/internal/dev/sandbox"
	"github.com/sekali/sekali/internal/id"
	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

func TestUpdateChangesOnlyWhatItNames(t *testing.T) {
	w := NewWorld(t)
	a := w.Start()
	const opening = `{"name":"Ana","currency":"IDR","allow_negative":true,"reference":"ana","metadata":{"tier":"gold"}}`
	account, other := a.Post("/v1/accounts", NewKey(), opening).Is(201).ID(), a.Account()
	path := "/v1/accounts/" + account
	renamed := a.Patch(path, "rename", `{"name":"Ana Putri"}`).Is(200).Has("name", "Ana Putri").Has("metadata.tier", "gold").Has("allow_negative", "true")
	a.Patch(path, NewKey(), `{"metadata":{}}`).Has("name", "Ana Putri").Has("metadata", "{}")
	a.Patch(path, NewKey(), `{"name":"Ana Putri","frozen":false}`).Is(200) // it changes nothing, and so has no event
	a.Patch(path, "rename", `{"name":"Ana Putri"}`).Replays(renamed)
	a.Get("/v1/events?type=account.updated").Lists("data", "data.metadata.tier", "", "gold")
	a.Patch(path, NewKey(), `{"currency":"USD"}`).Rejects("currency")
	a.Patch(path, NewKey(), `{"frozen":"yes"}`).Rejects("frozen")

	a.Transfer(NewKey(), account, other, 5).Is(201)
	a.Patch(path, NewKey(), `{"allow_negative":false,"name":"B"}`).Fails(422, "INSUFFICIENT_FUNDS").Blames("allow_negative")
	a.Transfer(NewKey(), other, account, 5).Is(201)
	a.Patch(path, NewKey(), `{"allow_negative":false}`).Has("allow_negative", "false").Has("name", "Ana Putri")
	a.Transfer(NewKey(), account, other, 5).Fails(422, "INSUFFICIENT_FUNDS") // and the audit accepts the earlier overdraft
	a.Post("/v1/accounts", NewKey(), opening).Has("matches", "true")
}

func TestFrozenAccountGivesOnlyWhatTheProviderHas(t *testing.T) {
	w := NewWorld(t)
	provider := w.StartSandbox(sandbox.Config{})
	a := w.Start(provider.Use, provider.UseForPayouts)
	bank, seller := a.Bank(), a.Account()
	transfer, payment := a.Transfer(NewKey(), bank, seller, 100).Is(201).ID(), a.Pay(NewKey(), seller, 50, sandbox.MethodOK).Is(201).ID()
	hold, payout := a.PlaceHold(NewKey(), seller, bank, 5).Is(201).ID(), a.PayOut(NewKey(), seller, 10, sandbox.MethodPending).Is(201).ID()
	a.Patch("/v1/accounts/"+seller, NewKey(), `{"frozen":true}`).Has("frozen", "true")
	a.Patch("/v1/accounts/"+id.Account.Format(ledger.ClearingID("IDR")), NewKey(), `{"frozen":true}`).Fails(404, "NOT_FOUND")

	for _, r := range []Response{
		a.Transfer(NewKey(), seller, bank, 1), a.Transact(NewKey(), TransferBody(bank, seller, 1), TransferBody(seller, bank, 1)),
		a.Reverse(NewKey(), transfer), a.PlaceHold(NewKey(), seller, bank, 1), a.Capture(NewKey(), hold),
		a.Refund(NewKey(), payment, 1), a.PayOut(NewKey(), seller, 1, sandbox.MethodOK),
	} {
		r.Fails(422, "ACCOUNT_FROZEN")
	}
	a.Transfer(NewKey(), bank, seller, 1).Is(201)
	a.Pay(NewKey(), seller, 2, sandbox.MethodOK).Is(201)
	a.Void(NewKey(), hold).Is(200)
	w.Await(a.Client, "/v1/payouts/"+payout, "succeeded", time.Minute)
	a.HasFunds(seller, 143, 143)
	w.Audit()

	a.Patch("/v1/accounts/"+seller, NewKey(), `{"frozen":false}`).Is(200)
	a.Transfer(NewKey(), seller, bank, 143).Is(201)
}

func TestFreezeAndPayoutEndInOneOfTheirTwoOrders(t *testing.T) {
	w := NewWorld(t)
	provider := w.StartSandbox(sandbox.Config{})
	a, b := w.Start(provider.Use, provider.UseForPayouts), w.Start(provider.Use, provider.UseForPayouts)
	for round := range 30 {
		seller := a.Funded(100)
		answers := Together(2, func(i int) Response {
			if i == 0 {
				time.Sleep(time.Duration(round) * 200 * time.Microsecond)
				return a.Patch("/v1/accounts/"+seller, NewKey(), `{"frozen":true}`).Is(200)
			}
			return b.PayOut(NewKey(), seller, 100, sandbox.MethodOK)
		})
		if freeze, payout := answers[0], answers[1]; freeze.Field("available") == "100.00" {
			payout.Fails(422, "ACCOUNT_FROZEN")
			a.HasFunds(seller, 100, 100)
		} else {
			payout.Is(201)
			a.HasFunds(seller, 0, 0)
		}
	}
}
