package api_test

import (
	"net"
	"strings"
	"testing"

	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
	"github.com/sekali/sekali/internal/tools/faultproxy"
)

const commit = faultproxy.Commit

func TestLostCommitReplyIsOutcomeUnknownAndTheRetryReplays(t *testing.T) {
	w := NewWorld(t)
	a, proxy := w.StartBehindProxy()
	from, to := a.Funded(500), a.Account()

	proxy.DropReply(commit)
	a.Transfer("K1", from, to, 100).Fails(503, "OUTCOME_UNKNOWN")
	Equal(t, "replayed", a.Transfer("K1", from, to, 100).Is(201).Replayed(), true)
	a.HasBalance(to, 100)

	const account = `{"name":"Lost","currency":"IDR"}`
	proxy.DropReply(commit)
	a.Post("/v1/accounts", "K1", account).Fails(503, "OUTCOME_UNKNOWN")
	Equal(t, "replayed", a.Post("/v1/accounts", "K1", account).Is(201).Replayed(), true)
	Equal(t, "accounts", w.Count("payments.accounts WHERE name = 'Lost'"), 1)
}

func TestLostCommitIsOutcomeUnknownAndTheRetryRuns(t *testing.T) {
	a, proxy := NewWorld(t).StartBehindProxy()
	from, to := a.Funded(500), a.Account()

	proxy.DropRequest(commit)
	a.Transfer("K1", from, to, 100).Fails(503, "OUTCOME_UNKNOWN")
	a.HasBalance(to, 0)
	a.Transfer("K1", from, to, 100).Is(201).IsFirst()
	a.HasBalance(to, 100)
}

func TestLostReplyToAReadIs503(t *testing.T) {
	a, proxy := NewWorld(t).StartBehindProxy()
	path := "/v1/accounts/" + a.Post("/v1/accounts", "K1", `{"name":"In the lost reply","currency":"IDR"}`).ID()

	proxy.DropReply("In the lost reply")
	a.Get(path).Fails(503, "UNAVAILABLE")
	a.Get(path).Is(200)
}

func TestAbsentDatabaseIs503AndServiceResumes(t *testing.T) {
	a, proxy := NewWorld(t).StartBehindProxy()
	from, to := a.Bank(), a.Account()

	proxy.SetDown(true)
	a.Transfer("K1", from, to, 100).Fails(503, "UNAVAILABLE")
	a.Post("/v1/accounts", "K1", `{"name":"A","currency":"IDR"}`).Fails(503, "UNAVAILABLE")
	a.Get("/v1/accounts").Fails(503, "UNAVAILABLE")
	a.Get("/v1/accounts/"+to).Fails(503, "UNAVAILABLE")
	a.As("sekali_unseen").Get("/v1/accounts").Fails(503, "UNAVAILABLE")
	a.Get("/readyz").Fails(503, "UNAVAILABLE")
	a.Get("/healthz").Is(200)

	proxy.SetDown(false)
	Eventually(t, "the transfer", func() bool { return a.Transfer("K1", from, to, 100).Status == 201 })
	a.Get("/readyz").Is(200)
	a.HasBalance(to, 100)
}

func TestLockedRowOrTableIs503AndStoresNothing(t *testing.T) {
	w := NewWorld(t)
	a := w.Start()
	from, to, order := a.Bank(), a.Account(), a.Order(1)

	releaseAccount, releaseOrder := holdAccount(w, to), holdOrder(w, order)
	releaseTable := w.Hold("LOCK payments.adjustments")
	patched := Later(func() Response { return a.Patch("/v1/orders/"+order, "K1", addItem(1)) })
	read := Later(func() Response { return a.Get("/v1/adjustments/adj_unknown") })
	a.Transfer("K1", from, to, 100).Fails(503, "UNAVAILABLE")
	patched().Fails(503, "UNAVAILABLE")
	read().Fails(503, "UNAVAILABLE")
	releaseAccount()
	releaseOrder()
	releaseTable()

	a.Get("/v1/adjustments/adj_unknown").Fails(404, "NOT_FOUND")
	a.Get("/v1/idempotency-keys?key=K1").Has("data", "[]")
	a.Transfer("K1", from, to, 100).Is(201).IsFirst()
	a.HasBalance(to, 100)
}

func TestBugIs500AndStoresNothing(t *testing.T) {
	w := NewWorld(t)
	a := w.Start()
	from, to := a.Bank(), a.Account()

	w.Exec("ALTER TABLE payments.entries ADD CONSTRAINT planted_bug CHECK (amount < 0)")
	if body := a.Transfer("K1", from, to, 100).Fails(500, "INTERNAL").Body; strings.Contains(body, "planted_bug") {
		t.Errorf("the answer shows the cause: %s", body)
	}
	Eventually(t, "the cause to be logged", func() bool { return strings.Contains(a.Log(), "planted_bug") })
	Equal(t, "transfers", w.Count("payments.transfers"), 0)

	w.Exec("ALTER TABLE payments.entries DROP CONSTRAINT planted_bug")
	a.Transfer("K1", from, to, 100).Is(201).IsFirst()
}

func TestStoppingLetsRequestsFinish(t *testing.T) {
	w := NewWorld(t)
	a := w.Start()
	order := a.Order(1)

	release := holdOrder(w, order)
	patched := Later(func() Response { return a.Patch("/v1/orders/"+order, "K1", addItem(1)) })
	w.AwaitWaiters(1)
	stopped := Later(func() bool { a.Stop(); return true })
	Eventually(t, "the listener to close", func() bool {
		conn, err := net.Dial("tcp", strings.TrimPrefix(a.URL, "http://"))
		return err != nil || conn.Close() != nil
	})
	release()
	patched().Is(200)
	stopped()
}
