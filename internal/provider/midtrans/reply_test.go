package midtrans_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/sekali/sekali/internal/provider"
	"github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
	. "github.com/sekali/sekali/internal/testkit/providertest"
)

func TestMethodThatIsNotSetUpIsDeclinedSoAnotherCanPay(t *testing.T) {
	s := subject.Open(t)
	s.OnPost(Answer(200, `{"status_code":"404","status_message":"The merchant has no QRIS."}`))
	declined := s.API.Pay("P", s.Account, 125000, "qris", `"reference":"cart"`).Fails(402, "PAYMENT_DECLINED")
	Equal(t, "it has the message", strings.Contains(declined.Field("detail"), "404: The merchant has no QRIS."), true)
	s.API.Pay("Q", s.Account, 125000, cardPaid, `"reference":"cart"`).Is(201)
}

func TestReplyThatIsNotUnderstoodKeepsItsCodeAndMessage(t *testing.T) {
	r := subject.Start(t)
	for name, answer := range map[string]struct {
		status int
		body   string
	}{
		"under another HTTP error":  {500, `{"status_code":"900","status_message":"Try later."}`},
		"with a member of new type": {200, `{"gross_amount":1,"status_code":"900","status_message":"Try later."}`},
		"with a code as a number":   {200, `{"status_code":900,"status_message":"Try later."}`},
		"before a look-up fails":    {200, `{"status_code":"900","status_message":"Try later."}`},
	} {
		r.OnPost(func(w http.ResponseWriter, req *http.Request, serve func(http.ResponseWriter)) {
			r.Intercept(Answer(502, ""))
			Answer(answer.status, answer.body)(w, req, serve)
		})
		charge := Charge(cardPaid)
		got := r.Is(r.Send(t.Context(), charge), charge, provider.Unknown).Message
		Equal(t, name+": "+got, strings.Contains(got, "900") && strings.Contains(got, "Try later."), true)
	}
}

func TestPaymentThatNeedsReviewShowsWhatMidtransAnswered(t *testing.T) {
	s := subject.Open(t)
	s.Intercept(func(w http.ResponseWriter, req *http.Request, serve func(http.ResponseWriter)) {
		if req.Method == http.MethodPost {
			Answer(200, `{"status_code":"499","status_message":"Something new."}`)(w, req, serve)
		} else {
			serve(w)
		}
	})
	s.Pay("P", "qris").Is(202)
	path := "/v1/payments/" + s.API.Get("/v1/payments").Field("data.0.id")
	s.World.Await(s.API.Client, path, "needs_review", 20*time.Minute)
	console := apitest.NewClient(t, s.API.AdminURL, apitest.AdminToken)
	apitest.PageContains(t, console.Get("/?q="+strings.TrimPrefix(path, "/v1/payments/")).Body, "answered 499: Something new.")
}

func TestStatusIsReadInAnyCase(t *testing.T) {
	s := subject.Open(t)
	payment := s.Pay("P", "bca_va").Is(201)
	s.StandIn.change(payment.Field("provider_id"), func(tx *transaction) { tx.capitals = true })
	s.API.Post("/v1/payments/"+payment.ID()+"/cancel", "C", "{}").Is(200).Has("reason", "cancelled")

	charge := s.Sends(Charge(cardPaid), provider.Succeeded)
	s.StandIn.setStatus(charge.ID, "Capture", "ACCEPT")
	s.Finds(charge, provider.Succeeded)
}
