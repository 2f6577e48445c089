package payment_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/sekali/sekali/internal/dev/sandbox"
	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

func TestRecordThatKeepsFailingHoldsUpNoOtherAndIsNotLost(t *testing.T) {
	m := newMarket(t)
	m.Exec("ALTER TABLE payments.adjustments ADD CONSTRAINT broken CHECK (amount <> -5000)")
	m.act("/charges/"+m.chargeID+"/dispute", `{"amount":50}`)
	for range 1000 { // these fill its page
		body := `{"reference":"r","amount":"5.00","currency":"IDR","payment_method":"pm_abandoned"}`
		m.provider.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/charges", strings.NewReader(body)))
	}
	m.act("/charges/"+m.Pay(NewKey(), m.fees, 7, sandbox.MethodOK).Field("provider_id")+"/dispute", `{"amount":5}`)
	reconciler := m.Start(m.provider.Use, reconciling)
	Eventually(t, "the later dispute", func() bool { return m.Count("payments.adjustments") == 1 })
	m.has("90 12 0")
	Equal(t, "the log names the cause", strings.Contains(reconciler.Log(), "broken"), true)
	reconciler.Stop()

	_, err := m.Payments.Reconcile(t.Context())
	Equal(t, "the command reports it", err != nil && strings.Contains(err.Error(), "broken"), true)
	Equal(t, "the lag shows it", m.lag(t) > 3600, true)

	m.Exec("ALTER TABLE payments.adjustments DROP CONSTRAINT broken")
	m.Start(m.provider.Use, reconciling)
	m.awaitRound(t)
	m.has("45 7 0")
	Equal(t, "it has caught up", m.lag(t) < 60, true)
}
