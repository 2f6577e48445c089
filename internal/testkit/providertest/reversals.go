package providertest

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/server"
	"github.com/sekali/sekali/internal/testkit/apitest"
	"github.com/sekali/sekali/internal/testkit/pgtest"
)

// Reversal is something that a provider does by itself to a charge of Rp125.000.
type Reversal[S StandIn] struct {
	// OfRefund says that it is done to Sekali's refund of Rp25.000 from that charge.
	OfRefund bool
	// Steps each take the id that the one before returned, and return the id of what the provider then notifies.
	Steps []func(standIn S, id string) string
	// Silent says that the provider's notifications do not show it.
	Silent bool
	// Want has what it posts, in order: the kind of each adjustment, or "refund", with the rupiah that it moves.
	Want []string
}

// trial is one reversal of one payment, which has an account of its own.
type trial struct {
	name, account string
	want          history
}

// history is an account's entries, and the types of the events of its payment or payout and of what followed from that.
// It leaves out those of updates, which accompany the others.
type history struct{ entries, events string }

func (r Reversal[S]) history() history {
	h, posted := history{"payment 125000", "payment.created payment.pending payment.succeeded"}, r.Want
	if r.OfRefund {
		posted = append([]string{"refund -25000"}, posted...)
	}
	for _, line := range posted {
		if h.entries += ", " + line; strings.HasPrefix(line, "refund ") {
			h.events += " refund.created refund.succeeded"
		} else {
			h.events += " adjustment.created"
		}
	}
	return h
}

func (s *Shop[S]) historyOf(account string) history {
	accountID := id.Account.Parse(account)
	return history{
		entries: pgtest.Value[string](s.World.DB, `
			SELECT coalesce(string_agg(coalesce(a.kind::text, e.source::text) || ' ' || e.amount / 100, ', ' ORDER BY e.number), '')
			FROM payments.entries e LEFT JOIN payments.adjustments a ON a.tenant_id = e.tenant_id AND a.id = e.source_id
			WHERE e.tenant_id = 'acme' AND e.account_id = $1`, accountID),
		events: pgtest.Value[string](s.World.DB, `
			SELECT string_agg(e.type, ' ' ORDER BY e.id) FILTER (WHERE e.type NOT LIKE '%.updated')
			FROM payments.events e JOIN (
				SELECT id, account_id FROM payments.payments WHERE tenant_id = 'acme'
				UNION ALL SELECT id, account_id FROM payments.payouts WHERE tenant_id = 'acme'
				UNION ALL SELECT id, account_id FROM payments.adjustments WHERE tenant_id = 'acme' AND payout_id IS NOT NULL
			) p ON p.id IN (e.resource_id, e.parent_id)
			WHERE e.tenant_id = 'acme' AND p.account_id = $1`, accountID),
	}
}

// testReversals delivers the notifications of the payment's success and of each step twice, in every order,
// between two of the pending payment's. It also delivers none, and leaves the reversal to reconciliation.
func (s *Shop[S]) testReversals(t *testing.T) {
	var trials []trial
	for _, name := range slices.Sorted(maps.Keys(s.Reversals)) {
		reversal := s.Reversals[name]
		notifications := 1 + len(reversal.Steps)
		if reversal.OfRefund {
			notifications++
		}
		for _, order := range append(orders(notifications), nil) {
			tried := trial{fmt.Sprint(name, " in the order ", order), s.API.Account(), reversal.history()}
			pending, later := s.reverse(tried.account, reversal)
			if trials = append(trials, tried); order == nil {
				continue
			}
			pending()
			for _, i := range slices.Concat(order, order) {
				later[i]()
			}
			if pending(); !reversal.Silent {
				pgtest.Equal(t, tried.name, s.historyOf(tried.account), tried.want)
			}
		}
	}

	s.World.Start(s.Use, func(settings *server.Settings) { settings.ReconcileEvery = time.Second })
	pgtest.Eventually(t, "a round of reconciliation, and the polls of the pending payments", func() bool {
		return s.World.Count("payments.reconciliations WHERE read_until > now() - interval '1 hour'") > 0 && s.World.Count("payments.payments WHERE status = 'pending'") == 0
	})
	for range 2 {
		for _, tried := range trials {
			pgtest.Equal(t, tried.name+", once reconciled", s.historyOf(tried.account), tried.want)
		}
		s.Reconcile()
	}
	s.HasDiscrepancies("")
	pgtest.Equal(t, "findings", s.Findings(), "")
}

// reverse makes a payment, and has the provider reverse it. It returns the deliveries of its notifications.
func (s *Shop[S]) reverse(account string, reversal Reversal[S]) (pending func(), later []func()) {
	payment := s.API.Pay(apitest.NewKey(), account, 125000, s.Awaited).Is(http.StatusCreated).Has("status", "pending")
	subject := payment.Field("provider_id")
	pending = s.notification(subject)
	s.StandIn.Pay(subject)
	if later = append(later, s.notification(subject)); reversal.OfRefund {
		later[0]()
		subject = s.API.Refund(apitest.NewKey(), payment.ID(), 25000).Is(http.StatusCreated).Has("status", "succeeded").Field("provider_id")
		later = append(later, s.notification(subject))
	}
	for _, step := range reversal.Steps {
		subject = step(s.StandIn, subject)
		later = append(later, s.notification(subject))
	}
	return pending, later
}

// orders returns every order of the numbers below n.
func orders(n int) (all [][]int) {
	if n == 0 {
		return [][]int{{}}
	}
	for _, shorter := range orders(n - 1) {
		for at := range n {
			all = append(all, slices.Insert(slices.Clone(shorter), at, n-1))
		}
	}
	return all
}

// testLostPaymentsReversals loses a payment, which the provider then reverses before its client resends it.
func (s *Shop[S]) testLostPaymentsReversals(t *testing.T) {
	reversal := s.Reversals["a partial dispute"]
	var subject string
	s.lose(func() { subject = s.Pay("P", s.Paid).Is(http.StatusCreated).Field("provider_id") })
	reversal.Steps[0](s.StandIn, subject)
	s.Reconcile()
	s.StandIn.ForgetKeys()
	s.Pay("P", s.Paid).Is(http.StatusCreated).Has("provider_id", subject)
	pgtest.Equal(t, "entries", s.historyOf(s.Account).entries, reversal.history().entries)
	pgtest.Equal(t, "findings", s.Findings(), "")
}

// testAuditFindsAReversal has no notification, and no reconciliation until the audit has run.
func (s *Shop[S]) testAuditFindsAReversal(t *testing.T) {
	s.Reversals["a partial dispute"].Steps[0](s.StandIn, s.Pay("P", s.Paid).Is(http.StatusCreated).Field("provider_id"))
	pgtest.Equal(t, "findings", s.Findings(), "has a dispute at the provider that is not in our books")
	s.API.HasBalance(s.Account, 125000)
	s.Reconcile()
	pgtest.Equal(t, "findings, once reconciled", s.Findings(), "")
}
