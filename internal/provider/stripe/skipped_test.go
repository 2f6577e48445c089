package stripe_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/sekali/sekali/internal/server"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

func TestDisputeThatCannotBeReadHoldsUpNoOtherAndIsNotLost(t *testing.T) {
	s := subject.Open(t)
	charge := s.Pay("P", cardPaid).Is(201).Field("provider_id")
	dispute(1000)(s.StandIn, charge)
	unreadable := dispute(20000)(s.StandIn, charge)
	s.Intercept(func(w http.ResponseWriter, r *http.Request, serve func(http.ResponseWriter)) {
		if strings.HasSuffix(r.URL.Path, unreadable) {
			serve = func(w http.ResponseWriter) { w.WriteHeader(http.StatusInternalServerError) }
		}
		serve(w)
	})
	s.World.Age(time.Minute)
	s.World.Start(s.Use, func(settings *server.Settings) { settings.ReconcileEvery = time.Second })
	Eventually(t, "one dispute", func() bool { return s.World.Count("payments.adjustments") == 1 })
	s.API.HasBalance(s.Account, 124000)

	s.StandIn.age(time.Hour) // a round that started from now would not list it
	s.Restore()
	Eventually(t, "the other dispute", func() bool { return s.World.Count("payments.adjustments") == 2 })
	s.API.HasBalance(s.Account, 104000)
}
