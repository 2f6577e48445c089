package midtrans_test

import (
	"crypto/rand"
	"crypto/sha512"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sekali/sekali/internal/provider"
)

const (
	serverKey = "SB-Mid-server-standin"

	cardPaid     = "48111111-1114-00000000-paid"
	cardDeclined = "49111111-1113-00000000-declined"
	card3DS      = "48111111-1114-00000000-secure"
)

type fields = map[string]any

type transaction struct {
	id, order, status, fraud, paymentType, custom string
	rupiah                                        int64
	expires                                       time.Time
	settled                                       bool
	// unlisted leaves the refunds out of its replies, and capitals writes its status in capitals.
	unlisted, capitals bool
	// lasting is in every reply about it, and first only in the reply to its charge.
	lasting, first fields
	refunds        []*refund
}

type refund struct {
	id, rupiah  int64
	key, reason string
	confirmed   bool
}

// request is the body of a charge or a refund. An amount with a fraction does not decode.
type request struct {
	PaymentType string `json:"payment_type"`
	Details     struct {
		Order  string `json:"order_id"`
		Rupiah int64  `json:"gross_amount"`
	} `json:"transaction_details"`
	Card struct {
		Token          string `json:"token_id"`
		Authentication bool
	} `json:"credit_card"`
	Transfer  struct{ Bank string } `json:"bank_transfer"`
	Echannel  map[string]string
	RefundKey string `json:"refund_key"`
	Amount    int64
	Reason    string
	Custom    string `json:"custom_field1"`
	Expiry    *struct {
		From     string `json:"order_time"`
		Duration int    `json:"expiry_duration"`
		Unit     string
	} `json:"custom_expiry"`
}

// standIn behaves as Midtrans's documentation says. All its errors come inside an HTTP 200.
type standIn struct {
	*http.ServeMux
	// executing, if set, is called while a request holds its key.
	executing func()
	// slowBank leaves refunds unconfirmed.
	slowBank bool
	// noDirectRefunds is an account that has only the usual endpoint for refunds.
	noDirectRefunds bool

	mu           sync.Mutex
	transactions []*transaction
	keys         map[string]fields // nil while in flight
	refundCount  int64
}

func newStandIn(*testing.T) *standIn {
	s := &standIn{ServeMux: http.NewServeMux(), keys: map[string]fields{}}
	s.handle("POST /v2/charge", func(_ *transaction, r request) fields { return s.charge(r) })
	s.handle("POST /v2/{id}/refund", s.refund)
	s.handle("POST /v2/{id}/refund/online/direct", s.directRefund)
	s.handle("GET /v2/{id}/status", func(tx *transaction, _ request) fields { return tx.view() })
	s.handle("POST /v2/{id}/expire", end("expire", func(tx *transaction) bool { return tx.status == "pending" }))
	s.handle("POST /v2/{id}/deny", end("deny", func(tx *transaction) bool { return tx.fraud == "challenge" }))
	s.handle("POST /v2/{id}/cancel", end("cancel", func(tx *transaction) bool {
		return slices.Contains([]string{"pending", "authorize", "capture"}, tx.status)
	}))
	return s
}

func problem(code, message string) fields {
	return fields{"status_code": code, "status_message": message}
}

func (s *standIn) handle(pattern string, act func(*transaction, request) fields) {
	s.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		var body request
		malformed := r.ContentLength != 0 && json.NewDecoder(r.Body).Decode(&body) != nil
		s.mu.Lock()
		defer s.mu.Unlock()
		user, _, _ := r.BasicAuth()
		key, tx := r.Header.Get("Idempotency-Key"), s.find(r.PathValue("id"))
		answer, used := s.keys[key] // whatever the endpoint and the body
		switch {
		case user != serverKey:
			answer = problem("401", "Unknown server key "+user)
		case used && answer == nil:
			w.WriteHeader(http.StatusAccepted)
			answer = problem("202", "The request is being processed.")
		case used:
		case malformed:
			answer = problem("413", "The body is malformed.")
		case r.PathValue("id") != "" && tx == nil:
			answer = problem("404", "There is no such transaction.")
		case key == "":
			answer = act(tx, body)
		default:
			answer = s.once(key, func() fields { return act(tx, body) })
		}
		_ = json.NewEncoder(w).Encode(answer)
	})
}

// once keeps only a successful answer.
func (s *standIn) once(key string, act func() fields) fields {
	s.keys[key] = nil
	if s.executing != nil {
		s.mu.Unlock()
		s.executing()
		s.mu.Lock()
	}
	answer := act()
	if s.keys[key] = answer; answer["status_code"] != "200" && answer["status_code"] != "201" {
		delete(s.keys, key)
	}
	return answer
}

func (s *standIn) charge(r request) fields {
	if holder := s.find(r.Details.Order); holder != nil && !slices.Contains([]string{"deny", "cancel", "expire"}, holder.status) {
		return problem("406", "The order id is taken.")
	}
	tx := &transaction{id: rand.Text(), order: r.Details.Order, rupiah: r.Details.Rupiah, paymentType: r.PaymentType, status: "pending", fraud: "accept", custom: r.Custom}
	switch {
	case r.PaymentType == "qris":
		tx.first = fields{"qr_string": "000201"}
	case r.PaymentType == "gopay":
		tx.first = fields{"actions": []fields{{"name": "generate-qr-code", "url": "https://wallet.invalid/qr"}, {"name": "deeplink-redirect", "url": "gojek://pay"}}}
	case r.PaymentType == "shopeepay":
		tx.first = fields{"actions": []fields{{"name": "deeplink-redirect", "url": "https://wallet.invalid/pay"}}}
	case r.PaymentType == "bank_transfer" && r.Transfer.Bank == "permata":
		tx.lasting = fields{"permata_va_number": "8562"}
	case r.PaymentType == "bank_transfer":
		tx.lasting = fields{"va_numbers": []fields{{"bank": r.Transfer.Bank, "va_number": "9101"}}}
	case r.PaymentType == "echannel" && r.Echannel["bill_info1"] != "" && r.Echannel["bill_info2"] != "":
		tx.lasting = fields{"biller_code": "70012", "bill_key": "9900"}
	case r.PaymentType != "credit_card":
		return problem("400", "The payment type is invalid.")
	case r.Card.Token == card3DS && r.Card.Authentication:
		tx.first = fields{"redirect_url": "https://bank.invalid/3ds"}
	case r.Card.Token == cardPaid:
		tx.status, tx.settled = "settlement", true
	case r.Card.Token == cardDeclined:
		tx.status = "deny"
	default:
		return problem("411", "The token "+r.Card.Token+" is invalid.")
	}
	if tx.expires = time.Now().Add(15 * time.Minute); r.PaymentType == "bank_transfer" || r.PaymentType == "echannel" {
		tx.expires = time.Now().Add(24 * time.Hour)
	}
	if e := r.Expiry; e != nil {
		from, err := time.Parse("2006-01-02 15:04:05 -0700", e.From)
		duration := time.Duration(e.Duration) * map[string]time.Duration{"second": time.Second, "minute": time.Minute}[e.Unit]
		if err != nil || duration < 20*time.Second || r.PaymentType == "credit_card" {
			return problem("400", "The expiry is invalid.")
		}
		tx.expires = from.Add(duration)
	}
	s.transactions = append(s.transactions, tx)
	answer := tx.view()
	delete(answer, "custom_field1")
	maps.Copy(answer, tx.first)
	return answer
}

func (s *standIn) refund(tx *transaction, r request) fields {
	left := tx.rupiah
	for _, earlier := range tx.refunds {
		if left -= earlier.rupiah; earlier.key == r.RefundKey {
			return problem("406", "The refund key is taken.")
		}
	}
	if (tx.status != "settlement" && tx.status != "partial_refund") || r.Amount > left {
		return problem("412", "The transaction cannot be changed.")
	}
	if tx.status = "partial_refund"; r.Amount == left {
		tx.status = "refund"
	}
	s.refundCount++
	tx.refunds = append(tx.refunds, &refund{id: 2e17 + s.refundCount, rupiah: r.Amount, key: r.RefundKey, reason: r.Reason, confirmed: !s.slowBank})
	answer := tx.view()
	delete(answer, "refunds")
	return answer
}

// directRefund is confirmed at once, however slow the bank is.
func (s *standIn) directRefund(tx *transaction, r request) fields {
	if s.noDirectRefunds || !slices.Contains([]string{"qris", "gopay", "shopeepay"}, tx.paymentType) {
		return problem("412", "The transaction cannot be changed.")
	}
	answer := s.refund(tx, r)
	if answer["status_code"] == "200" {
		tx.refunds[len(tx.refunds)-1].confirmed = true
	}
	return answer
}

func end(status string, may func(*transaction) bool) func(*transaction, request) fields {
	return func(tx *transaction, _ request) fields {
		if !may(tx) {
			return problem("412", "The transaction cannot be changed.")
		}
		tx.status = status
		return tx.view()
	}
}

func (tx *transaction) view() fields {
	view := fields{
		"status_code": "200", "transaction_id": tx.id, "order_id": tx.order, "transaction_status": tx.status, "fraud_status": tx.fraud,
		"payment_type": tx.paymentType, "gross_amount": fmt.Sprint(tx.rupiah, ".00"), "currency": "IDR", "custom_field1": tx.custom,
		"expiry_time": tx.expires.UTC().Add(7 * time.Hour).Format(time.DateTime),
	}
	if code := map[string]string{"pending": "201", "deny": "202", "expire": "407"}[tx.status]; code != "" {
		view["status_code"] = code
	}
	if tx.settled {
		view["settlement_time"] = "2026-01-02 09:00:00"
	}
	var refunds []fields
	for _, r := range tx.refunds {
		entry := fields{"refund_chargeback_id": r.id, "refund_key": r.key, "reason": r.reason, "refund_amount": fmt.Sprint(r.rupiah, ".00")}
		if r.confirmed {
			entry["bank_confirmed_at"] = "2026-01-02 10:00:00"
		}
		refunds = append(refunds, entry)
		view["refunds"] = refunds
	}
	if tx.unlisted {
		delete(view, "refunds")
	}
	if tx.capitals {
		view["transaction_status"] = strings.ToUpper(tx.status)
	}
	maps.Copy(view, tx.lasting)
	return view
}

// find returns the latest transaction with this id, order id or refund id.
func (s *standIn) find(id string) *transaction {
	for _, tx := range slices.Backward(s.transactions) {
		if tx.id == id || tx.order == id || slices.ContainsFunc(tx.refunds, func(r *refund) bool { return fmt.Sprint(r.id) == id }) {
			return tx
		}
	}
	return nil
}

func (s *standIn) change(id string, fn func(*transaction)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	fn(s.find(id))
}

func (s *standIn) setStatus(id, status, fraud string) {
	s.change(id, func(tx *transaction) { tx.status, tx.fraud, tx.settled = status, fraud, false })
}

func (s *standIn) count() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.transactions)
}

func (s *standIn) Pay(id string) {
	s.change(id, func(tx *transaction) { tx.status, tx.fraud, tx.settled = "settlement", "accept", true })
}

func (s *standIn) ForgetKeys() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.keys)
}

func (s *standIn) Moved(kind provider.Kind) (amounts []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, tx := range s.transactions {
		if kind == provider.Refund {
			for _, r := range tx.refunds {
				amounts = append(amounts, fmt.Sprint(r.rupiah))
			}
		} else if slices.Contains([]string{"capture", "settlement", "partial_refund", "refund"}, tx.status) {
			amounts = append(amounts, fmt.Sprint(tx.rupiah))
		}
	}
	return amounts
}

func (s *standIn) Notification(secret, id string) (http.Header, []byte) {
	var view fields
	s.change(id, func(tx *transaction) { view = tx.view() })
	view["signature_key"] = fmt.Sprintf("%x", sha512.Sum512(fmt.Append(nil, view["order_id"], view["status_code"], view["gross_amount"], secret)))
	body, _ := json.Marshal(view)
	return http.Header{}, body
}
