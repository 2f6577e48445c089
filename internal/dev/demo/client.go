package demo

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// answer holds the parts of a response that the demo shows.
type answer struct {
	ID      string           `json:"id"`
	Status  jsontext.Value   `json:"status"` // a payment's is a string, and a problem's a number
	Code    string           `json:"code"`
	Balance string           `json:"balance"`
	Data    []jsontext.Value `json:"data"`

	line                  string
	replayed, shouldRetry bool
}

func (a answer) String() string {
	text := a.line + "  " + cmp.Or(a.Code, a.ID+" "+strings.Trim(string(a.Status), `"`))
	if a.replayed {
		text += "  (Idempotent-Replayed: true)"
	}
	return text
}

func (s *show) pay(ctx context.Context, key string, amount int, method string) (answer, error) {
	return s.post(ctx, "/v1/payments", key, fmt.Sprintf(`{"account_id":%q,"amount":%d,"currency":"IDR","payment_method":%q}`, s.account, amount, method))
}

func (s *show) post(ctx context.Context, path, key, body string) (answer, error) {
	return send(ctx, http.MethodPost, s.URL+path, body, http.Header{
		"Authorization": {"Bearer " + s.APIKey}, "Content-Type": {"application/json"}, "Idempotency-Key": {"demo-" + s.run + "-" + key},
	})
}

func (s *show) balance(ctx context.Context) (string, error) {
	account, err := send(ctx, http.MethodGet, s.URL+"/v1/accounts/"+s.account, "", http.Header{"Authorization": {"Bearer " + s.APIKey}})
	return account.Balance, err
}

func (s *show) charges(ctx context.Context) (int, error) {
	books, err := send(ctx, http.MethodGet, s.SandboxURL+"/charges", "", http.Header{})
	return len(books.Data), err
}

func send(ctx context.Context, method, url, body string, header http.Header) (a answer, err error) {
	req, err := http.NewRequestWithContext(ctx, method, url, strings.NewReader(body))
	if err != nil {
		return a, err
	}
	req.Header = header
	res, err := http.DefaultClient.Do(req)
	if err != nil {
		return a, err
	}
	defer res.Body.Close()
	text, err := io.ReadAll(res.Body)
	if err == nil {
		err = json.Unmarshal(text, &a)
	}
	a.line, a.replayed, a.shouldRetry = res.Status, res.Header.Get("Idempotent-Replayed") != "", res.Header.Get("Retry-After") != ""
	return a, err
}
