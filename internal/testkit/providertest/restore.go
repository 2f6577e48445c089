package providertest

import (
	"log/slog"
	"net/http"
	"testing"

	"github.com/alecthomas/kong"

	"github.com/sekali/sekali/internal/provider"
	"github.com/sekali/sekali/internal/server"
	"github.com/sekali/sekali/internal/testkit/apitest"
	"github.com/sekali/sekali/internal/testkit/pgtest"
)

// lose runs trade, and then restores the database to before it.
func (s *Shop[S]) lose(trade func()) {
	restore := s.World.Backup()
	trade()
	s.API.Stop()
	restore()
	s.API = s.World.Start(s.Use)
}

// Reconcile does what sekali reconcile does.
func (s *Shop[S]) Reconcile() {
	var settings server.Settings
	pgtest.Must(s.t, kong.ApplyDefaults(&settings))
	s.Use(&settings)
	instance, err := server.NewOnPool(s.t.Context(), s.World.PoolAs("run"), settings, slog.New(slog.DiscardHandler))
	pgtest.Must(s.t, err)
	_, err = instance.API.Payments.Reconcile(s.t.Context())
	pgtest.Must(s.t, err)
}

func (s *Shop[S]) testLateResend(t *testing.T) {
	var payment, refund apitest.Response
	s.lose(func() {
		payment = s.Pay("P", s.Paid).Is(http.StatusCreated)
		refund = s.API.Refund("R", payment.ID(), 25000).Is(http.StatusCreated)
	})
	s.Reconcile()
	s.StandIn.ForgetKeys()

	again := s.Pay("P", s.Paid).Is(http.StatusCreated).Has("provider_id", payment.Field("provider_id"))
	s.API.Refund("R", again.ID(), 25000).Is(http.StatusCreated).Has("provider_id", refund.Field("provider_id"))
	s.HasMoved(provider.Charge, s.Rp125000)
	s.HasMoved(provider.Refund, s.Rp25000)
	s.API.HasBalance(s.Account, 100000)
	pgtest.Equal(t, "open discrepancies", s.World.Count("payments.discrepancies WHERE closed_at IS NULL"), 0)
	pgtest.Equal(t, "findings", s.Findings(), "")
}

// testReusedKey does not reconcile first, so only a send or a look-up can show that the reference is taken.
func (s *Shop[S]) testReusedKey(t *testing.T) {
	paid := s.Pay("first", s.Paid).Is(http.StatusCreated).ID()
	s.lose(func() {
		s.API.Pay("P", s.Account, 125000, s.Paid, `"reference":"lost"`).Is(http.StatusCreated)
		s.API.Refund("R", paid, 25000, `"reference":"lost"`).Is(http.StatusCreated)
	})

	s.World.Retry(func() apitest.Response { return s.API.Pay("P", s.Account, 125000, s.Paid, `"reference":"new"`) }).Is(http.StatusCreated)
	s.HasMoved(provider.Charge, s.Rp125000, s.Rp125000, s.Rp125000)
	pgtest.Equal(t, "the lost charge's discrepancies", s.World.Count("payments.discrepancies WHERE source = 'payment' AND problem = 'unknown_reference'"), 1)
	s.World.Retry(func() apitest.Response { return s.API.Refund("R", paid, 25000, `"reference":"new"`) }).Is(http.StatusCreated)
	s.HasMoved(provider.Refund, s.Rp25000, s.Rp25000)
	s.API.HasBalance(s.Account, 225000)
}

// testResendWithoutDigest resends a charge that was made with no digest, as the first release made them.
func (s *Shop[S]) testResendWithoutDigest(*testing.T) {
	charge := Charge(s.Paid)
	s.lose(func() {
		s.OnPost(func(http.ResponseWriter, *http.Request, func(http.ResponseWriter)) {
			s.Intercept(Answer(http.StatusBadGateway, ""))
		})
		s.Pay("P", s.Paid).Is(http.StatusAccepted)
		charge.Reference = pgtest.Value[string](s.World.DB, "SELECT provider_reference FROM payments.payments")
	})
	s.Restore()
	charge = s.Sends(charge, provider.Succeeded)

	s.World.Retry(func() apitest.Response { return s.Pay("P", s.Paid) }).Is(http.StatusCreated).Has("provider_id", charge.ID)
	s.HasMoved(provider.Charge, s.Rp125000)
}

func (r *Rig[S]) testDigests(t *testing.T) {
	charge := Charge(r.Paid)
	charge.Digest = "a.b."
	sent := r.Sends(charge, provider.Succeeded)
	refund := Refund(sent)
	refund.Digest = "c"
	for _, req := range []provider.Request{sent, r.Sends(refund, provider.Succeeded)} {
		header, body := r.StandIn.Notification(NewSecret, req.ID)
		pgtest.Equal(t, "the notification's digest", r.Hears(req, header, body).Digest, req.Digest)
		pgtest.Equal(t, "the digest, by id", r.Finds(req, provider.Succeeded).Digest, req.Digest)
		other := req
		other.ID, other.Digest = "", "another"
		pgtest.Equal(t, "the digest, by reference", r.Finds(other, provider.Succeeded).Digest, req.Digest)
	}
}
