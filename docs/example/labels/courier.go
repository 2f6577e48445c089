package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/sekali/sekali/db/idempotency/idemhttp"
)

// courier is the URL of an outside service that remembers idempotency keys.
type courier string

// buy returns a tracking number. A 422 is final. After any other error, the call is made again.
func (c courier) buy(ctx context.Context, key, city string) (tracking string, err error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, string(c)+"/labels", strings.NewReader(city))
	if err != nil {
		return "", err
	}
	req.Header.Set("Idempotency-Key", key)
	res, err := http.DefaultClient.Do(req)
	if err != nil {
		return "", err
	}
	defer res.Body.Close()
	switch res.StatusCode {
	case http.StatusOK:
		body, err := io.ReadAll(io.LimitReader(res.Body, 1024))
		return string(body), err
	case http.StatusUnprocessableEntity:
		return "", idemhttp.NewError(http.StatusUnprocessableEntity, "NO_ROUTE", "The courier does not go to that city.")
	}
	return "", fmt.Errorf("the courier answered %s", res.Status)
}
