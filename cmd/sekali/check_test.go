package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sekali/sekali/internal/dev/sandbox"
	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

// runCheck returns the exit status of sekali check, and all that it has said.
func runCheck(t *testing.T, args ...string) (status int, said string) {
	var out bytes.Buffer
	err := run(t.Context(), append([]string{"check"}, args...), &out, io.Discard)
	switch {
	case errors.As(err, new(notRunError)):
		status = 2
	case err != nil:
		status = 1
	}
	return status, fmt.Sprint(&out, err)
}

// handmade is a team's own endpoint, which is correct unless it has a flaw. Each effect is a line in a file.
type handmade struct {
	flaw, effects string
	// conflicts makes it answer 409 to a duplicate in flight, and to a changed body.
	conflicts bool

	mu   sync.Mutex
	keys map[string]*handmadeKey
}

type handmadeKey struct {
	request, answer string
	done            chan struct{}
}

func (h *handmade) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	name, key := r.Header.Get("Idempotency-Key"), &handmadeKey{request: string(body), answer: NewKey(), done: make(chan struct{})}
	switch h.flaw {
	case "no key":
		name = NewKey()
	case "deduplicates by body":
		name = key.request
	case "the key includes the body":
		name += key.request
	}
	store := func() { h.keys[name] = key }
	h.mu.Lock()
	first := h.keys[name]
	if first == nil && h.flaw != "checks and then inserts" {
		store()
	}
	h.mu.Unlock()

	if first == nil {
		if time.Sleep(10 * time.Millisecond); h.flaw == "leaves the key in progress" && r.Context().Err() != nil {
			return
		}
		file, _ := os.OpenFile(h.effects, os.O_APPEND|os.O_WRONLY, 0)
		fmt.Fprintln(file)
		_ = file.Close()
		h.mu.Lock()
		if store(); h.flaw == "frees the key when the client leaves" && r.Context().Err() != nil {
			delete(h.keys, name)
		}
		h.mu.Unlock()
		close(key.done)
		first = key
	}
	select {
	case <-first.done:
	default:
		if h.conflicts {
			w.WriteHeader(http.StatusConflict)
			return
		}
		<-first.done
	}
	switch {
	case first.request != key.request && h.conflicts, first != key && h.flaw == "stores no answer":
		w.WriteHeader(http.StatusConflict)
	case first.request != key.request && h.flaw == "fails on a changed body":
		w.WriteHeader(http.StatusInternalServerError)
	case first.request != key.request && h.flaw != "ignores a changed body":
		w.WriteHeader(http.StatusUnprocessableEntity)
	default:
		fmt.Fprint(w, first.answer)
	}
}

func TestCheckNamesEachFlawAndPassesACorrectEndpoint(t *testing.T) {
	for _, c := range []struct {
		flaw         string
		conflicts    bool
		check, cause string
	}{
		{},
		{conflicts: true},
		{flaw: "no key", check: "A retry", cause: "ignores the key"},
		{flaw: "checks and then inserts", check: "Many requests at once", cause: "looks for the key and then inserts it"},
		{flaw: "ignores a changed body", check: "A changed body", cause: "ignores a changed body"},
		{flaw: "the key includes the body", check: "A changed body", cause: "takes a changed body for a new request"},
		{flaw: "deduplicates by body", check: "A new key", cause: "deduplicates by the body"},
		{flaw: "fails on a changed body", check: "A changed body", cause: "fails on a changed body"},
		{flaw: "leaves the key in progress", conflicts: true, check: "A client that times out", cause: "left in progress"},
		{flaw: "stores no answer", check: "A retry", cause: "does not give every retry the first answer"},
		{flaw: "frees the key when the client leaves", conflicts: true, check: "A client that times out", cause: "freed when the client hangs up"},
	} {
		t.Run(fmt.Sprint(c.flaw, " ", c.conflicts), func(t *testing.T) {
			t.Parallel()
			endpoint := &handmade{flaw: c.flaw, conflicts: c.conflicts, effects: filepath.Join(t.TempDir(), "effects"), keys: map[string]*handmadeKey{}}
			Must(t, os.WriteFile(endpoint.effects, nil, 0o600))
			server := httptest.NewServer(endpoint)
			defer server.Close()
			status, said := runCheck(t, server.URL, "--data", "[1]", "--changed-data", "[2]", "--count", "wc -l < '"+endpoint.effects+"'", "--patience", "2s")

			// A flaw may fail several checks, and each must then give its cause.
			causes := strings.Count(said, "Cause: ")
			if c.flaw == "" && status != 0 || c.flaw != "" && (status != 1 || !strings.Contains(said, "FAIL  "+c.check) || strings.Count(said, c.cause) != causes) {
				t.Errorf("got status %d and\n%s", status, said)
			}
		})
	}
}

func TestCheckPassesSekali(t *testing.T) {
	w := NewWorld(t)
	a := w.Start(w.StartSandbox(sandbox.Config{}).Use)
	bank, shop := a.Bank(), a.Account()
	count := fmt.Sprintf(`curl -sf -H 'Authorization: Bearer %s' %s/v1/accounts/%s/entries -H 'Accept: text/csv' | wc -l`, w.APIKey, a.URL, shop)
	for path, body := range map[string]func(amount int) string{
		"/v1/transfers": func(amount int) string { return TransferBody(bank, shop, amount) },
		"/v1/payments":  func(amount int) string { return PaymentBody(shop, amount, sandbox.MethodOK) },
	} {
		status, said := runCheck(t, a.URL+path, "--header", "Authorization: Bearer "+w.APIKey, "--data", body(1), "--changed-data", body(2), "--count", count)
		if status != 0 || strings.Count(said, "ok    ") != 6 || strings.Contains(said, w.APIKey) {
			t.Errorf("%s: got status %d and\n%s", path, status, said)
		}
		status, said = runCheck(t, a.URL+path, "--header", "Authorization: Bearer "+w.APIKey, "--data", body(1), "--changed-data", `{"amonut": 2}`, "--count", count)
		if status != 2 || !strings.Contains(said, "the changed body, under a new key, with 400") {
			t.Errorf("%s, with a changed body that is not valid: got status %d and\n%s", path, status, said)
		}
	}
}

func TestCheckThatCannotRunSaysWhatToCorrect(t *testing.T) {
	t.Parallel()
	server, closed := httptest.NewServer(http.NotFoundHandler()), httptest.NewServer(nil)
	defer server.Close()
	closed.Close()
	for want, args := range map[string][]string{
		"--count":                    {server.URL},
		"one whole number":           {server.URL, "--count", "echo ' count'; echo 3"},
		"until it prints a number":   {server.URL, "--count", "echo no such table >&2; false"},
		"a whole URL":                {"127.0.0.1:8000/pay", "--count", "false"},
		"add --remote":               {"http://pay.invalid/", "--count", "false"},
		"'Name: value'":              {server.URL, "--count", "echo 0", "--header", "Bearer secret"},
		"their own keys":             {server.URL, "--count", "echo 0", "--header", "idempotency-key: k"},
		"is the same as --data":      {server.URL, "--count", "echo 0", "--data", "1", "--changed-data", "1"},
		"cannot be reached":          {closed.URL, "--count", "echo 0"},
		"the first request with 404": {server.URL, "--count", "echo 0"},
	} {
		if status, said := runCheck(t, args...); status != 2 || !strings.Contains(said, want) || strings.Contains(said, "secret") {
			t.Errorf("%q: got status %d and %s", args, status, said)
		}
	}
}
