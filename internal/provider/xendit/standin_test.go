package xendit_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sekali/sekali/internal/provider"
)

const secretKey = "xnd_development_known_to_the_tests"

// The stand-in's accounts. A payout to any other stays ACCEPTED.
const (
	accountOpen    = "5550001111" // it is paid at once
	accountClosed  = "5550002222" // it fails at once
	accountSlow    = "5550003333" // it is with the bank until Pay
	accountOffline = "5550004444"
	accountInvalid = "5550005555" // it is refused, with a message that quotes it
)

type record struct {
	ID          string            `json:"id"`
	Reference   string            `json:"reference_id"`
	Channel     string            `json:"channel_code"`
	Properties  map[string]string `json:"channel_properties"`
	Amount      json.Number       `json:"amount"`
	Currency    string            `json:"currency"`
	Metadata    map[string]string `json:"metadata"`
	Status      string            `json:"status"`
	FailureCode string            `json:"failure_code,omitempty"`
	Arrival     string            `json:"estimated_arrival_time,omitempty"`
}

type keyUse struct {
	body  []byte
	reply record
}

// standIn plays Xendit's Payouts API, as its reference and its SDK describe it.
type standIn struct {
	t   *testing.T
	mux *http.ServeMux

	mu      sync.Mutex
	payouts []*record
	keys    map[string]keyUse
	// arrival is the estimate that a new payout gets.
	arrival string
}

func newStandIn(t *testing.T) *standIn {
	s := &standIn{t: t, mux: http.NewServeMux(), keys: map[string]keyUse{}}
	s.mux.HandleFunc("POST /v2/payouts", s.create)
	s.mux.HandleFunc("GET /v2/payouts", s.list)
	s.mux.HandleFunc("POST /v2/payouts/{id}/cancel", s.cancel)
	s.mux.HandleFunc("GET /payouts_channels", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `[{"channel_code":"ID_BCA","channel_category":"BANK","currency":"IDR"},{"channel_code":"ID_OVO","channel_category":"EWALLET","currency":"IDR"}]`)
	})
	return s
}

func (s *standIn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if user, password, _ := r.BasicAuth(); user != secretKey || password != "" {
		refuse(w, http.StatusUnauthorized, "INVALID_API_KEY", "The key "+user+" is not valid.")
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.mux.ServeHTTP(w, r)
}

func refuse(w http.ResponseWriter, status int, code, message string) {
	w.WriteHeader(status)
	fmt.Fprintf(w, `{"error_code":%q,"message":%q}`, code, message)
}

func (s *standIn) create(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	key := r.Header.Get("Idempotency-key")
	var p record
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&p)
	number := p.Properties["account_number"]
	switch used, isUsed := s.keys[key]; {
	case err != nil || key == "" || p.ID+p.Status+p.Arrival != "" || p.Reference == "" || number == "" || p.Properties["account_holder_name"] == "":
		refuse(w, http.StatusBadRequest, "API_VALIDATION_ERROR", "The request does not match the schema.")
	case p.Currency == "IDR" && strings.Contains(string(p.Amount), "."):
		refuse(w, http.StatusBadRequest, "AMOUNT_INCREMENT_NOT_SUPPORTED", "Rupiah are whole.")
	case number == accountInvalid:
		refuse(w, http.StatusBadRequest, "RECIPIENT_ACCOUNT_NUMBER_ERROR", "The number "+number+" is not valid at this bank.")
	case isUsed && !bytes.Equal(used.body, body):
		refuse(w, http.StatusBadRequest, "DUPLICATE_ERROR", "Another payout has this key.")
	case isUsed:
		_ = json.NewEncoder(w).Encode(used.reply)
	default:
		p.ID, p.Status, p.Arrival = fmt.Sprintf("disb-%024d", len(s.payouts)+1), "ACCEPTED", s.arrival
		s.payouts, s.keys[key] = append(s.payouts, &p), keyUse{body, p}
		_ = json.NewEncoder(w).Encode(p)
		switch number {
		case accountOpen:
			p.Status = "SUCCEEDED"
		case accountClosed:
			p.Status, p.FailureCode = "FAILED", "INVALID_DESTINATION"
		case accountSlow:
			p.Status = "REQUESTED"
		}
	}
}

func (s *standIn) list(w http.ResponseWriter, r *http.Request) {
	found := []*record{}
	for _, p := range s.payouts {
		if p.Reference == r.FormValue("reference_id") {
			found = append(found, p)
		}
	}
	_ = json.NewEncoder(w).Encode(map[string]any{"data": found, "has_more": false})
}

func (s *standIn) cancel(w http.ResponseWriter, r *http.Request) {
	p := s.find(r.PathValue("id"))
	if p.Status != "ACCEPTED" {
		refuse(w, http.StatusBadRequest, "CANCELLATION_NOT_ALLOWED", "It has been sent to the channel.")
		return
	}
	p.Status = "CANCELLED"
	_ = json.NewEncoder(w).Encode(p)
}

func (s *standIn) find(id string) *record {
	at := slices.IndexFunc(s.payouts, func(p *record) bool { return p.ID == id })
	if at < 0 {
		s.t.Errorf("there is no payout %q", id)
		return &record{}
	}
	return s.payouts[at]
}

func (s *standIn) setStatus(id, status string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.find(id).Status = status
}

// estimate has every payout, old or new, expected after d.
func (s *standIn) estimate(d time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.arrival = time.Now().Add(d).UTC().Format("2006-01-02T15:04:05.000Z")
	for _, p := range s.payouts {
		p.Arrival = s.arrival
	}
}

func (s *standIn) Pay(id string) { s.setStatus(id, "SUCCEEDED") }

func (s *standIn) ForgetKeys() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.keys)
}

func (s *standIn) Moved(provider.Kind) (amounts []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range s.payouts {
		if p.Status == "SUCCEEDED" || p.Status == "REVERSED" {
			amounts = append(amounts, string(p.Amount))
		}
	}
	return amounts
}

func (s *standIn) Notification(token, id string) (http.Header, []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := s.find(id)
	body, _ := json.Marshal(map[string]any{"event": "payout." + strings.ToLower(p.Status), "data": p})
	return http.Header{"X-Callback-Token": {token}}, body
}
