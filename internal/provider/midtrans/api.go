package midtrans

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/sekali/sekali/internal/provider"
)

// The codes that a look-up treats apart. A reply's code is in its body, often under an HTTP 200.
const (
	codeDenied   = "202"
	codeNotFound = "404"
	codeExpired  = "407"
)

// describes reports whether a code comes with a transaction, and not with an error.
func describes(code string) bool {
	return code == "200" || code == "201" || code == codeDenied || code == codeExpired
}

// refusals say what an error proves if a look-up then finds nothing. Any other proves nothing: a 406
// above all, which says that the order or the refund exists.
var refusals = map[string]provider.Outcome{
	"400": provider.Declined, // invalid
	"404": provider.Declined, // QRIS or GoPay is not set up for the merchant
	"411": provider.Declined, // the card's token is invalid, or too old
	"412": provider.Declined, // the charge cannot be refunded as it stands
	"418": provider.Declined, // it is too late or too early for a refund
	"401": provider.NotDone,  // a wrong server key
	"402": provider.NotDone,  // the payment type is not switched on
	"403": provider.NotDone,  // unacceptable headers
	"405": provider.NotDone,  // a wrong HTTP method
	"408": provider.NotDone,  // a wrong data type
	"409": provider.NotDone,  // too many charges on one card
	"410": provider.NotDone,  // the account is blocked
	"413": provider.NotDone,  // a malformed body
	"414": provider.NotDone,  // the refund's amount is invalid, or the merchant's balance does not cover it
	"429": provider.NotDone,  // too many requests
}

// permanentRefusals are those of the "not done" codes that are about what was asked.
var permanentRefusals = []string{"402", "408", "413", "414"}

var errInFlight = errors.New("midtrans is still at work on an earlier send")

// confirm returns the result of a send whose reply does not settle it alone.
func (a *Adapter) confirm(ctx context.Context, req provider.Request, r reply) provider.Result {
	refusal := provider.Result{
		Outcome: cmp.Or(refusals[r.Code], provider.Unknown), Permanent: slices.Contains(permanentRefusals, r.Code), Message: a.explain(r, req).Error(),
	}
	if refusal.Outcome == provider.NotDone {
		return refusal
	}
	found := a.Find(ctx, req) // an earlier send may be the cause
	if req.Kind == provider.Refund && r.Code == codeDenied {
		refusal.Outcome = provider.Declined
		if found.Outcome != provider.Succeeded && found.Outcome != provider.Declined { // a denied refund can be listed with its whole amount, and is never confirmed
			refusal.ID = found.ID
			return refusal
		}
	}
	return provider.AfterLookUp(refusal, found)
}

// explain returns what a reply says, less any secret that it quotes.
func (a *Adapter) explain(r reply, req provider.Request) error {
	text := strings.ReplaceAll(strings.Join(append([]string{r.Message}, r.Invalid...), " "), a.serverKey, "[redacted]")
	if cardToken.MatchString(req.Method) {
		text = strings.ReplaceAll(text, req.Method, "[redacted]")
	}
	return fmt.Errorf("midtrans answered %s: %s", r.Code, text)
}

// explainUnreadable keeps the code and the message of a reply that is not understood, if it has them.
func (a *Adapter) explainUnreadable(status int, body []byte) error {
	var said struct {
		Code    jsontext.Value `json:"status_code"`
		Message string         `json:"status_message"`
	}
	if json.Unmarshal(body, &said) != nil || len(said.Code) == 0 {
		return fmt.Errorf("the reply, an HTTP %d, is not one of Midtrans's", status)
	}
	return a.explain(reply{Code: strings.Trim(string(said.Code), `"`), Message: said.Message}, provider.Request{})
}

// status reads the charge that req is or refunds. The reply's code is codeNotFound if there is none.
func (a *Adapter) status(ctx context.Context, req provider.Request) (reply, error) {
	id, reference := req.ID, req.Reference
	if req.Kind == provider.Refund {
		id, reference = req.ChargeID, req.ChargeReference
	}
	// An order's id can pass to a new transaction, so the transaction's own is the better name.
	r, err := a.call(ctx, http.MethodGet, pathOf(cmp.Or(id, reference), "status"), "", nil)
	switch {
	case err != nil || r.Code == codeNotFound:
		return r, err
	case !describes(r.Code):
		return r, a.explain(r, req)
	case r.OrderID != reference:
		return r, errors.New("midtrans answered about another order")
	}
	return r, nil
}

func pathOf(transaction, action string) string {
	return "/v2/" + url.PathEscape(transaction) + "/" + action
}

func post[T chargeRequest | refundRequest](ctx context.Context, a *Adapter, path, key string, send T) (reply, error) {
	body, err := json.Marshal(send)
	if err != nil {
		return reply{}, err
	}
	return a.call(ctx, http.MethodPost, path, key, body)
}

func (a *Adapter) call(ctx context.Context, method, path, key string, body []byte) (r reply, err error) {
	req, err := http.NewRequestWithContext(ctx, method, a.url+path, bytes.NewReader(body))
	if err != nil {
		return r, err
	}
	req.SetBasicAuth(a.serverKey, "")
	req.Header.Set("Accept", "application/json")
	req.Header.Set("Content-Type", "application/json")
	if key != "" {
		req.Header.Set("Idempotency-Key", key)
	}
	res, err := a.client.Do(req)
	if err != nil {
		return r, err
	}
	defer res.Body.Close()
	if res.StatusCode == http.StatusAccepted { // unlike a 202 in the body, which is a denial
		return r, errInFlight
	}
	if body, err = io.ReadAll(res.Body); err != nil {
		return r, err
	}
	// An HTTP error that the body does not repeat could be a proxy's.
	if json.Unmarshal(body, &r) != nil || r.Code == "" || (res.StatusCode >= http.StatusMultipleChoices && r.Code != strconv.Itoa(res.StatusCode)) {
		return reply{}, a.explainUnreadable(res.StatusCode, body)
	}
	r.Status, r.Fraud = strings.ToLower(r.Status), strings.ToLower(r.Fraud)
	if r.Code == "429" { // the client does not see one that comes under an HTTP 200
		a.limiter.Pause(ctx, res.Header)
	}
	return r, nil
}
