package providertest

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/sekali/sekali/internal/audit"
	"github.com/sekali/sekali/internal/provider"
	"github.com/sekali/sekali/internal/server"
	"github.com/sekali/sekali/internal/testkit/apitest"
	"github.com/sekali/sekali/internal/testkit/pgtest"
)

// Shop is the real service on a rig, with one account.
type Shop[S StandIn] struct {
	*Rig[S]
	World   *apitest.World
	API     *apitest.Instance
	Account string
}

// Open runs a shop until the test ends, and then checks that it logged no secret.
func (s Subject[S]) Open(t *testing.T) *Shop[S] {
	t.Helper()
	shop := &Shop[S]{World: apitest.NewWorld(t), Rig: s.Start(t)}
	shop.API = shop.World.Start(shop.Use)
	shop.Account = shop.API.Account()
	t.Cleanup(func() {
		for _, secret := range []string{s.Paid, NewSecret, s.Settings.StripeSecretKey, s.Settings.MidtransServerKey, s.Settings.XenditSecretKey} {
			if secret != "" && strings.Contains(shop.API.Log(), secret) {
				t.Errorf("the log has %q", secret)
			}
		}
	})
	return shop
}

// Use is the option that makes the stand-in an instance's provider.
func (s *Shop[S]) Use(settings *server.Settings) {
	s.Settings.ProviderTimeout = settings.ProviderTimeout
	settings.ProviderSettings = s.Settings
}

// Pay sends a payment of Rp125.000.
func (s *Shop[S]) Pay(key, method string) apitest.Response {
	s.t.Helper()
	return s.API.Pay(key, s.Account, 125000, method)
}

// Notify has the provider report on a payment or a refund as it now stands there.
func (s *Shop[S]) Notify(resource apitest.Response) {
	s.t.Helper()
	s.notification(resource.Field("provider_id"))()
}

// notification returns the delivery of the provider's report on something as it stands now.
func (s *Shop[S]) notification(providerID string) func() {
	header, body := s.StandIn.Notification(NewSecret, providerID)
	return func() {
		s.t.Helper()
		req := s.API.Request(http.MethodPost, "/webhooks/"+s.Name(), "", string(body))
		req.Header.Del("Authorization")
		maps.Copy(req.Header, header)
		s.API.Send(req).Is(http.StatusOK)
	}
}

// HasDiscrepancies checks what awaits review, each as its source, problem and minor units.
func (s *Shop[S]) HasDiscrepancies(want string) {
	s.t.Helper()
	const all = "SELECT coalesce(string_agg(concat_ws(' ', source, problem, amount), ', '), '') FROM payments.discrepancies"
	pgtest.Equal(s.t, "discrepancies", pgtest.Value[string](s.World.DB, all), want)
}

// Findings returns what an audit against the provider's books finds.
func (s *Shop[S]) Findings() (problems string) {
	s.t.Helper()
	findings, err := audit.Provider(s.t.Context(), s.World.PoolAs("read"), s.Provider, time.Minute)
	pgtest.Must(s.t, err)
	for _, finding := range findings {
		problems += fmt.Sprintln(finding.Problem)
	}
	return strings.TrimSpace(problems)
}

func (s *Shop[S]) testSameMoney(t *testing.T) {
	payment := s.Pay("P", s.Awaited).Is(http.StatusCreated).Has("status", "pending").Has("amount", "125000.00")
	s.StandIn.Pay(payment.Field("provider_id"))
	s.HasMoved(provider.Charge, s.Rp125000)
	s.Notify(payment)
	s.API.Get("/v1/payments/"+payment.ID()).Has("status", "succeeded")
	s.API.HasBalance(s.Account, 125000)

	refund := s.API.Refund("R", payment.ID(), 125000).Is(http.StatusCreated).Has("status", "succeeded").Has("amount", "125000.00")
	s.HasMoved(provider.Refund, s.Rp125000)
	s.Notify(refund)
	s.Notify(payment)
	s.API.Get("/v1/payments/"+payment.ID()).Has("status", "succeeded").Has("amount_refunded", "125000.00")
	s.API.HasBalance(s.Account, 0)

	pgtest.Equal(t, "entries of Rp125.000", s.World.Count("payments.entries WHERE abs(amount) = 12500000"), 4)
	pgtest.Equal(t, "entries", s.World.Count("payments.entries"), 4)
	pgtest.Equal(t, "findings", s.Findings(), "")
	s.HasDiscrepancies("")
}

// retryAfterKey lets the provider act on send and forget its key before any reply is heard, and
// returns the final answer.
func (s *Shop[S]) retryAfterKey(send func() apitest.Response) apitest.Response {
	acted, aged := make(chan struct{}), make(chan struct{})
	s.OnPost(func(_ http.ResponseWriter, _ *http.Request, serve func(http.ResponseWriter)) {
		serve(httptest.NewRecorder())
		close(acted)
		select {
		case <-aged:
		case <-s.t.Context().Done():
		}
		panic(http.ErrAbortHandler)
	})
	first := pgtest.Later(send)
	<-acted
	s.StandIn.ForgetKeys()
	s.World.Age(s.KeysLast)
	close(aged)
	first()
	return s.World.Retry(send)
}

func (s *Shop[S]) testChargeAfterKey(*testing.T) {
	s.retryAfterKey(func() apitest.Response { return s.Pay("P", s.Paid) }).Is(http.StatusCreated).Has("status", "succeeded")
	s.HasMoved(provider.Charge, s.Rp125000)
	s.API.HasBalance(s.Account, 125000)
}

func (s *Shop[S]) testRefundAfterKey(*testing.T) {
	payment := s.Pay("P", s.Paid).Is(http.StatusCreated).ID()
	s.retryAfterKey(func() apitest.Response { return s.API.Refund("R", payment, 25000) }).Is(http.StatusCreated).Has("status", "succeeded")
	s.HasMoved(provider.Refund, s.Rp25000)
	s.API.HasBalance(s.Account, 100000)
}

func (s *Shop[S]) testAbandoned(*testing.T) {
	payment := s.Pay("P", s.Abandoned).Is(http.StatusCreated).Has("status", "pending")
	s.World.Age(24 * time.Hour)
	s.World.Await(s.API.Client, "/v1/payments/"+payment.ID(), "failed", 0).Has("reason", "expired")
	charge := Charge("")
	charge.Reference = pgtest.Value[string](s.World.DB, "SELECT provider_reference FROM payments.payments")
	s.Finds(charge, provider.Declined)
}

func (s *Shop[S]) testCancelled(*testing.T) {
	payment := s.Pay("P", s.Abandoned).Is(http.StatusCreated).Has("status", "pending")
	s.API.Post("/v1/payments/"+payment.ID()+"/cancel", "C", "{}").Is(http.StatusOK).Has("status", "failed").Has("reason", "cancelled")
	charge := Charge("")
	charge.Reference = pgtest.Value[string](s.World.DB, "SELECT provider_reference FROM payments.payments")
	s.Finds(charge, provider.Declined)
}
