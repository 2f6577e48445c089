package midtrans_test

import (
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/server"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
	. "github.com/sekali/sekali/internal/testkit/providertest"
)

type step = func(*standIn, string) string

var reversals = map[string]Reversal[*standIn]{
	"a chargeback":          {Steps: []step{become("chargeback")}, Want: []string{"dispute -125000"}},
	"a partial dispute":     {Steps: []step{takeBack("partial_chargeback", "", 50000)}, Want: []string{"dispute -50000"}},
	"one that becomes full": {Steps: []step{takeBack("partial_chargeback", "", 50000), become("chargeback")}, Want: []string{"dispute -50000", "dispute -75000"}},
	"a reversed settlement": {Steps: []step{become("deny")}, Want: []string{"reversal -125000"}},
	"a dashboard refund":    {Steps: []step{takeBack("partial_refund", "2358b552-3e22-4611-8b92-956223d1c03f", 25000)}, Want: []string{"refund -25000"}},
	"a denied refund":       {OfRefund: true, Steps: []step{denyRefund}, Want: []string{"refund_failed 25000"}},
	"a refund that is gone": {OfRefund: true, Steps: []step{dropRefund}, Silent: true, Want: []string{"refund_failed 25000"}},
}

func changing(fn func(*standIn, *transaction)) step {
	return func(s *standIn, id string) (transactionID string) {
		s.change(id, func(tx *transaction) { fn(s, tx); transactionID = tx.id })
		return transactionID
	}
}

func become(status string) step {
	return changing(func(_ *standIn, tx *transaction) { tx.status = status })
}

func becomeUnlisted(status string) step {
	return changing(func(_ *standIn, tx *transaction) { tx.status, tx.unlisted = status, true })
}

func takeBack(status, key string, rupiah int64) step {
	return changing(func(s *standIn, tx *transaction) {
		s.refundCount++
		tx.unlisted = false
		tx.status, tx.refunds = status, append(tx.refunds, &refund{id: s.refundCount, rupiah: rupiah, key: key, confirmed: true})
	})
}

var (
	denyRefund = changing(func(_ *standIn, tx *transaction) { tx.status, tx.refunds[0].rupiah = "settlement", 0 })
	dropRefund = changing(func(_ *standIn, tx *transaction) { tx.status, tx.refunds = "settlement", nil })
)

func TestPaymentThatIsCancelledBeforeItSettlesIsReversed(t *testing.T) {
	s := subject.Open(t)
	payment := s.Pay("P", cardPaid).Is(201)
	s.StandIn.change(payment.Field("provider_id"), func(tx *transaction) { tx.status, tx.settled = "cancel", false })
	s.Notify(payment)
	s.API.Get("/v1/adjustments").Lists("data", "kind", "reversal")
	s.API.HasBalance(s.Account, 0)
	s.HasDiscrepancies("")
}

func TestPartialChargebackOfNoKnownAmountIsRecordedForReview(t *testing.T) {
	s := subject.Open(t)
	payment := s.Pay("P", cardPaid).Is(201)
	become("partial_chargeback")(s.StandIn, payment.Field("provider_id"))
	s.Notify(payment)
	s.HasDiscrepancies("payment unposted_reversal 0")
	s.API.HasBalance(s.Account, 125000)
}

func TestPaymentsAreRecheckedOnlyAtCertainAges(t *testing.T) {
	const day = 24 * time.Hour
	s := subject.Open(t)
	s.World.Damaged = true // these payments have no entries
	insert := func(name string, age time.Duration, copies int) {
		for i := range copies {
			s.World.Exec(`INSERT INTO payments.payments (tenant_id, id, account_id, amount, currency, payment_method, status, key_hash, key_sequence, provider, provider_reference, provider_id)
				VALUES ('acme', $1::uuid, $2, 100, 'IDR', '', 'succeeded', uuid_send($1::uuid), 0, 'midtrans', $3::text, $3::text)`,
				id.FirstAt(time.Now().Add(-age-time.Duration(i)*100*time.Millisecond)), id.Account.Parse(s.Account), name)
		}
	}
	insert("half-an-hour", 30*time.Minute, 1)
	insert("a-day", day+time.Minute, 60) // which is more than a page
	insert("two-days", 2*day, 1)
	insert("180-days", 180*day+time.Minute, 1)
	insert("a-year", 365*day, 1)
	Eventually(t, "its place", func() bool { return s.World.Count("payments.reconciliations") == 1 })
	s.World.Exec("UPDATE payments.reconciliations SET read_until = $1, started_at = $1", time.Now().Add(-5*time.Minute))

	var mu sync.Mutex
	asked := map[string]int{}
	s.Intercept(func(w http.ResponseWriter, r *http.Request, serve func(http.ResponseWriter)) {
		mu.Lock()
		defer mu.Unlock()
		asked[r.URL.Path]++
		serve(w)
	})
	s.World.Start(s.Use, func(settings *server.Settings) { settings.ReconcileEvery = 0 })
	Eventually(t, "a round", func() bool {
		return s.World.Count("payments.reconciliations WHERE fence = 1 AND read_until > now() - interval '4 minutes'") == 1
	})
	mu.Lock()
	defer mu.Unlock()
	Equal(t, "look-ups", fmt.Sprint(asked), "map[/v2/180-days/status:1 /v2/a-day/status:60]")
}

// The release before recorded a listed chargeback as a refund that it did not know, for an operator to book.
func TestChargebackThatWasBookedBeforeTheUpgradeIsNotPostedAgain(t *testing.T) {
	s := subject.Open(t)
	payment := s.Pay("P", cardPaid).Is(201)
	for i, closed := range []string{"now(), 'booked by hand'", "NULL, ''"} {
		takeBack("partial_chargeback", "", 25000)(s.StandIn, payment.Field("provider_id"))
		s.World.Exec(`INSERT INTO payments.discrepancies (tenant_id, provider_reference, provider_id, problem, provider, source, amount, currency, closed_at, closed_because)
			VALUES ('', $1, $1, 'unknown_reference', 'midtrans', 'refund', 2500000, 'IDR', `+closed+")", fmt.Sprint(i+1))
	}
	s.Notify(payment)
	s.API.HasBalance(s.Account, 100000)
	Equal(t, "open discrepancies", s.World.Count("payments.discrepancies WHERE closed_at IS NULL"), 0)
	Equal(t, "findings", s.Findings(), "")
}

func TestChargebackOfNoKnownAmountThatBecomesFullIsTakenOnce(t *testing.T) {
	for _, booked := range []bool{false, true} {
		t.Run(fmt.Sprint("booked=", booked), func(t *testing.T) {
			s := subject.Open(t)
			payment := s.Pay("P", cardPaid).Is(201)
			charge := become("partial_chargeback")(s.StandIn, payment.Field("provider_id"))
			s.Notify(payment)
			balance, open := 0, ""
			if booked {
				s.World.Exec("UPDATE payments.discrepancies SET closed_at = now(), closed_because = 'booked by hand' WHERE tenant_id = 'acme'")
				balance, open = 125000, "amount_mismatch"
			}
			become("chargeback")(s.StandIn, charge)
			s.Notify(payment)
			takeBack("chargeback", "0123456789abcdef0123456789abcdef", 0)(s.StandIn, charge) // so that the next report is not a repeat
			s.Notify(payment)
			s.API.HasBalance(s.Account, balance)
			Equal(t, "what is open", Value[string](s.World.DB, "SELECT coalesce(string_agg(problem, ' '), '') FROM payments.discrepancies WHERE closed_at IS NULL"), open)
		})
	}
}

// The chargeback has the charge's own id, and so does the discrepancy that the resend closes.
func TestChargebackOfAnAdoptedChargeIsPosted(t *testing.T) {
	s := subject.Open(t)
	payment := s.Pay("P", cardPaid).Is(201)
	s.World.Exec(`INSERT INTO payments.discrepancies (tenant_id, provider_reference, provider_id, problem, provider, source, amount, currency, closed_at, closed_because)
		VALUES ('', 'lost', $1, 'unknown_reference', 'midtrans', 'payment', 12500000, 'IDR', now(), 'It was sent again.')`, payment.Field("provider_id"))
	become("chargeback")(s.StandIn, payment.Field("provider_id"))
	s.Notify(payment)
	s.API.HasBalance(s.Account, 0)
}

func TestChargebackIsPostedOnceWhetherItIsAStatusOrAnEntry(t *testing.T) {
	s := subject.Open(t)
	for name, c := range map[string]struct {
		steps []step
		left  int
	}{
		"a status, and then an entry":     {[]step{become("chargeback"), takeBack("chargeback", "", 125000)}, 0},
		"an entry, and then a status":     {[]step{takeBack("chargeback", "", 125000), becomeUnlisted("chargeback")}, 0},
		"an entry that has a key":         {[]step{become("chargeback"), takeBack("chargeback", "the-banks", 125000)}, 0},
		"the rest, after a part":          {[]step{takeBack("partial_chargeback", "", 50000), become("chargeback"), takeBack("chargeback", "", 75000)}, 0},
		"after a refund that is unlisted": {[]step{takeBack("partial_refund", "dashboard", 25000), becomeUnlisted("chargeback")}, 0},
		"a part whose amount comes later": {[]step{become("partial_chargeback"), takeBack("partial_chargeback", "", 50000)}, 75000},
	} {
		account := s.API.Funded(200000) // so that taking too much shows in its balance
		payment := s.API.Pay(name, account, 125000, cardPaid).Is(201)
		for _, step := range c.steps {
			step(s.StandIn, payment.Field("provider_id"))
			s.Notify(payment)
		}
		s.Reconcile()
		Equal(t, name, s.API.Get("/v1/accounts/"+account).Field("balance"), fmt.Sprint(200000+c.left, ".00"))
	}
	Equal(t, "open discrepancies", s.World.Count("payments.discrepancies WHERE closed_at IS NULL"), 0)
	Equal(t, "findings", s.Findings(), "")
}

func TestPartialChargebackThatWasBookedByHandIsNotPostedOnceItIsListed(t *testing.T) {
	s := subject.Open(t)
	payment := s.Pay("P", cardPaid).Is(201)
	become("partial_chargeback")(s.StandIn, payment.Field("provider_id"))
	s.Notify(payment)
	s.World.Exec("UPDATE payments.discrepancies SET closed_at = now(), closed_because = 'booked by hand' WHERE tenant_id = 'acme'")
	takeBack("partial_chargeback", "", 50000)(s.StandIn, payment.Field("provider_id"))
	s.Notify(payment)
	s.API.HasBalance(s.Account, 125000)
	Equal(t, "the amount, for the operator", s.World.Count("payments.discrepancies WHERE closed_at IS NULL AND amount = 5000000"), 1)
}

func TestChargebackWaitsUntilThePaymentsRefundsAreFinal(t *testing.T) {
	s := subject.Open(t)
	s.StandIn.slowBank = true
	payment := s.Pay("P", cardPaid).Is(201)
	s.API.Refund("R", payment.ID(), 25000).Is(201).Has("status", "pending")
	become("chargeback")(s.StandIn, payment.Field("provider_id"))
	s.Notify(payment)
	s.API.HasBalance(s.Account, 125000)
	s.HasDiscrepancies("payment unposted_reversal 12500000")

	s.StandIn.change(payment.Field("provider_id"), func(tx *transaction) { tx.refunds[0].confirmed = true })
	s.Notify(payment)
	s.Reconcile()
	s.API.HasBalance(s.Account, 0)
	Equal(t, "what the shortfall account paid", s.API.Get("/v1/accounts/"+s.Account).Field("owed"), "0.00")
	Equal(t, "open discrepancies", s.World.Count("payments.discrepancies WHERE closed_at IS NULL"), 0)
}
