package providertest

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sekali/sekali/internal/provider"
	"github.com/sekali/sekali/internal/server"
	"github.com/sekali/sekali/internal/testkit/apitest"
	"github.com/sekali/sekali/internal/testkit/pgtest"
	"github.com/sekali/sekali/internal/tools/faultproxy"
)

// funds is what a shop has before its payouts. It covers a second one, so that a double send would show.
const funds = 300000

// runPayoutService is the part of RunPayouts that runs the real service.
func (s Subject[S]) runPayoutService(t *testing.T) {
	tests := map[string]func(*Shop[S], *testing.T){
		"a lost reply pays once":                         (*Shop[S]).testPayoutAfterLostReply,
		"a frozen worker's late reply changes nothing":   (*Shop[S]).testFrozenAfterSend,
		"a frozen worker's late send pays nothing":       (*Shop[S]).testFrozenBeforeSend,
		"a resend after a failover pays nothing":         (*Shop[S]).testPayoutFailover,
		"a lost key that is reused adopts nothing":       (*Shop[S]).testPayoutReusedKey,
		"a return is posted once, however it is learned": (*Shop[S]).testPayoutReturns,
		"a payout that stays pending is cancelled":       (*Shop[S]).testPayoutAbandoned,
	}
	for step, c := range crashes {
		tests["a server killed "+step+" pays once"] = func(s *Shop[S], t *testing.T) { s.testPayoutCrash(t, c) }
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) { test(s.OpenFunded(t), t) })
	}
}

// OpenFunded is Open with Rp300.000 in the account.
func (s Subject[S]) OpenFunded(t *testing.T) *Shop[S] {
	t.Helper()
	shop := s.Open(t)
	shop.Account = shop.API.Funded(funds)
	return shop
}

// PayOut sends a payout of Rp125.000 under the key P.
func (s *Shop[S]) PayOut(accountNumber string) apitest.Response {
	s.t.Helper()
	return s.API.PayOut("P", s.Account, 125000, accountNumber)
}

// paidOut sends the payout to Paid until its answer is final, and returns it once it has succeeded.
func (s *Shop[S]) paidOut() apitest.Response {
	s.t.Helper()
	created := s.World.Retry(func() apitest.Response { return s.PayOut(s.Paid) }).Is(http.StatusCreated)
	return s.World.Await(s.API.Client, "/v1/payouts/"+created.ID(), "succeeded", time.Minute)
}

// hasPaidOutOnce checks the provider's own books, and ours against them.
func (s *Shop[S]) hasPaidOutOnce() {
	s.t.Helper()
	s.HasMoved(provider.Payout, s.Rp125000)
	s.API.HasFunds(s.Account, funds-125000, funds-125000)
	pgtest.Equal(s.t, "open discrepancies", s.World.Count("payments.discrepancies WHERE closed_at IS NULL"), 0)
	pgtest.Equal(s.t, "findings", s.Findings(), "")
	s.HasForgotten(s.Paid)
}

// HasForgotten checks that neither the log nor any row of any table has an account's number.
func (s *Shop[S]) HasForgotten(number string) {
	s.t.Helper()
	pgtest.Equal(s.t, "the log has the number", strings.Contains(s.API.Log(), number), false)
	const tables = "SELECT array_agg(schemaname || '.' || tablename) FROM pg_tables WHERE schemaname IN ('idempotency', 'payments')"
	for _, table := range pgtest.Value[[]string](s.World.DB, tables) {
		const hasNumber = " r WHERE strpos(r::text, $1) > 0 OR strpos(r::text, encode(convert_to($1, 'UTF8'), 'hex')) > 0"
		pgtest.Equal(s.t, "rows of "+table+" with the number", s.World.Count(table+hasNumber, number), 0)
	}
}

func (s *Shop[S]) testPayoutAfterLostReply(*testing.T) {
	s.retryAfterKey(func() apitest.Response { return s.PayOut(s.Paid) })
	s.paidOut()
	s.hasPaidOutOnce()
}

// A crash cuts a server off from its database for good. The trap is set before the request, or else
// when the send arrives, which onSend then handles.
type crash struct {
	trap   func(*faultproxy.Proxy)
	onSend apitest.Interceptor
}

func die(db *faultproxy.Proxy)             { db.SetDown(true) }
func dropCommit(db *faultproxy.Proxy)      { db.DropRequest(faultproxy.Commit) }
func dropCommitReply(db *faultproxy.Proxy) { db.DropReply(faultproxy.Commit) }
func dropSend(http.ResponseWriter, *http.Request, func(http.ResponseWriter)) {
	panic(http.ErrAbortHandler)
}
func pass(w http.ResponseWriter, _ *http.Request, do func(http.ResponseWriter)) { do(w) }

var crashes = map[string]crash{
	"before the intent commits": {dropCommit, nil},
	"after the intent commits":  {dropCommitReply, nil},
	"before the call arrives":   {die, dropSend},
	"during the call":           {die, LoseReply},
	"before the last commit":    {dropCommit, pass},
	"after the last commit":     {dropCommitReply, pass},
}

func (s *Shop[S]) testPayoutCrash(t *testing.T, c crash) {
	doomed, db := s.World.StartBehindProxy(s.Use)
	if c.onSend == nil {
		c.trap(db)
	} else {
		s.OnPost(func(w http.ResponseWriter, r *http.Request, serve func(http.ResponseWriter)) {
			c.trap(db)
			c.onSend(w, r, serve)
		})
	}
	doomed.PayOut("P", s.Account, 125000, s.Paid).Is(http.StatusServiceUnavailable)
	die(db)
	s.World.Audit()

	s.World.Age(time.Minute)
	pgtest.Eventually(t, "recovery without the client", func() bool { return s.World.Count("idempotency.keys WHERE expires_at IS NULL") == 0 })
	s.paidOut()
	s.hasPaidOutOnce()
}

// whileFrozen sends the payout, and stops its worker where onSend calls freeze. Another attempt
// finishes the payout before that worker wakes.
func (s *Shop[S]) whileFrozen(onSend func(w http.ResponseWriter, r *http.Request, serve func(http.ResponseWriter), freeze func())) {
	frozen, woken := make(chan struct{}), make(chan struct{})
	wake := sync.OnceFunc(func() { close(woken) })
	defer wake()
	s.OnPost(func(w http.ResponseWriter, r *http.Request, serve func(http.ResponseWriter)) {
		onSend(w, r, serve, func() { close(frozen); <-woken })
	})
	worker := s.World.Start(s.Use)
	first := pgtest.Later(func() apitest.Response { return worker.PayOut("P", s.Account, 125000, s.Paid) })
	<-frozen
	s.API.HasFunds(s.Account, funds, funds-125000)
	s.World.Age(time.Minute)
	payout := s.paidOut()

	wake()
	first().Is(http.StatusCreated).Has("id", payout.ID())
	s.API.Get("/v1/payouts/"+payout.ID()).Has("status", "succeeded")
	s.hasPaidOutOnce()
}

func (s *Shop[S]) testFrozenAfterSend(*testing.T) {
	s.whileFrozen(func(w http.ResponseWriter, _ *http.Request, serve func(http.ResponseWriter), freeze func()) {
		reply := httptest.NewRecorder()
		serve(reply)
		freeze()
		_, _ = reply.Body.WriteTo(w) // the caller may have left
	})
}

func (s *Shop[S]) testFrozenBeforeSend(*testing.T) {
	s.whileFrozen(func(w http.ResponseWriter, r *http.Request, serve func(http.ResponseWriter), freeze func()) {
		body, _ := io.ReadAll(r.Body) // the send is on its way, whatever its sender does next
		r.Body = io.NopCloser(bytes.NewReader(body))
		freeze()
		serve(w)
	})
}

// testPayoutFailover resends once while the provider has the key, and again long after.
func (s *Shop[S]) testPayoutFailover(*testing.T) {
	var lost apitest.Response
	s.lose(func() { lost = s.paidOut() })
	s.lose(func() { s.paidOut().Has("provider_id", lost.Field("provider_id")) })
	s.Reconcile()
	s.StandIn.ForgetKeys()
	s.paidOut().Has("provider_id", lost.Field("provider_id"))
	s.hasPaidOutOnce()
}

// testPayoutReusedKey sends the same amount to another account, which must not be told that it was paid.
func (s *Shop[S]) testPayoutReusedKey(*testing.T) {
	s.lose(func() { s.paidOut() })
	s.World.Retry(func() apitest.Response { return s.PayOut(s.Abandoned) }).Is(http.StatusCreated).Has("status", "pending")
	s.HasMoved(provider.Payout, s.Rp125000)
	s.HasDiscrepancies("payout unknown_reference 12500000")
}

func (s *Shop[S]) testPayoutAbandoned(*testing.T) {
	payout := s.PayOut(s.Abandoned).Is(http.StatusCreated).Has("status", "pending")
	s.API.HasFunds(s.Account, funds, funds-125000)
	s.World.Age(24 * time.Hour)
	s.World.Await(s.API.Client, "/v1/payouts/"+payout.ID(), "failed", 0).Has("reason", "expired")
	s.API.HasFunds(s.Account, funds, funds)
	s.HasMoved(provider.Payout)
	s.HasForgotten(s.Abandoned)
}

// testPayoutReturns delivers the notifications of a payout's success and of its return twice, in each order,
// between two of the pending payout's. It also returns one whose success is known, and sends no notification.
func (s *Shop[S]) testPayoutReturns(t *testing.T) {
	want := history{"transfer 300000, payout -125000, payout_returned 125000", "payout.created payout.pending payout.succeeded adjustment.created"}
	trials := append(orders(2), nil)
	accounts := make([]string, len(trials))
	payouts := make([]apitest.Response, len(trials))
	pending := make([]func(), len(trials))
	for i := range trials {
		accounts[i] = s.API.Funded(funds)
		payouts[i] = s.API.PayOut(apitest.NewKey(), accounts[i], 125000, s.Awaited).Is(http.StatusCreated).Has("status", "pending")
		pending[i] = s.notification(payouts[i].Field("provider_id"))
	}
	for i, order := range trials {
		subject := payouts[i].Field("provider_id")
		s.StandIn.Pay(subject)
		later := []func(){s.notification(subject)}
		if order == nil {
			s.World.Await(s.API.Client, "/v1/payouts/"+payouts[i].ID(), "succeeded", time.Minute)
		}
		later = append(later, s.notification(s.Reversals["a return"].Steps[0](s.StandIn, subject)))
		if order != nil {
			pending[i]()
			for _, n := range slices.Concat(order, order) {
				later[n]()
			}
			pending[i]()
			pgtest.Equal(t, fmt.Sprint("in the order ", order), s.historyOf(accounts[i]), want)
		}
	}

	s.World.Start(s.Use, func(settings *server.Settings) { settings.ReconcileEvery = time.Second })
	pgtest.Eventually(t, "reconciliation to find the last return", func() bool { return s.World.Count("payments.adjustments") == len(trials) })
	s.Reconcile()
	for i, account := range accounts {
		pgtest.Equal(t, fmt.Sprint("once reconciled, after the order ", trials[i]), s.historyOf(account), want)
		s.API.Get("/v1/payouts/"+payouts[i].ID()).Has("status", "succeeded")
	}
	s.API.Get("/v1/adjustments").Has("data.0.kind", "payout_returned").Has("data.0.amount", "125000.00")
	s.API.Get("/v1/accounts?kind=system").Lists("data", "name", "payout_clearing").Lists("data", "balance", "0.00")
	s.HasMoved(provider.Payout, slices.Repeat([]string{s.Rp125000}, len(trials))...)
	s.HasDiscrepancies("")
	pgtest.Equal(t, "findings", s.Findings(), "")
}
