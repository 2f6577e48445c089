package payment_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"sync"
	"testing"

	"github.com/sekali/sekali/internal/dev/sandbox"
	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { os.Exit(Main(m)) }

// shop is a tenant with an account, an instance and a provider.
type shop struct {
	*World
	*Instance
	provider *Sandbox
	account  string
}

// inBothModes runs test against a provider with idempotency keys, and one without.
func inBothModes(t *testing.T, test func(*testing.T, *shop)) {
	t.Parallel()
	for _, noKeys := range []bool{false, true} {
		t.Run(fmt.Sprint("no-keys=", noKeys), func(t *testing.T) {
			s := &shop{World: NewWorld(t)}
			s.provider = s.StartSandbox(sandbox.Config{NoKeys: noKeys})
			s.Instance = s.Start(s.provider.Use)
			s.account = s.Account()
			test(t, s)
		})
	}
}

// pay returns a function that sends one payment of 100000, under the key K.
func (s *shop) pay(c Client, method string, more ...string) func() Response {
	return func() Response { return c.Pay("K", s.account, 100000, method, more...) }
}

// paid returns the id of a payment of 100000 that has succeeded.
func (s *shop) paid() string {
	return s.Pay(NewKey(), s.account, 100000, sandbox.MethodOK).Is(201).Has("status", "succeeded").ID()
}

// charge returns the one payment's charge as the provider would report its success.
func (s *shop) charge() sandbox.Operation {
	op := sandbox.Operation{
		ID: Value[string](s.DB, "SELECT coalesce(nullif(provider_id, ''), 'sb_unheard') FROM payments.payments"), Kind: "charge",
		Reference: Value[string](s.DB, "SELECT provider_reference FROM payments.payments"), Amount: "100000.00", Currency: "IDR",
	}
	if moved := s.provider.Moved("charge"); len(moved) > 0 {
		op = moved[0]
	}
	op.Status = sandbox.Succeeded
	return op
}

func (s *shop) discrepancies() string {
	return Value[string](s.DB, "SELECT coalesce(string_agg(problem, ' ' ORDER BY problem), '') FROM payments.discrepancies")
}

// loseReply lets the provider act, and drops the connection.
func loseReply(_ http.ResponseWriter, _ *http.Request, serve func(http.ResponseWriter)) {
	serve(httptest.NewRecorder())
	panic(http.ErrAbortHandler)
}

// drop drops the connection before the provider acts.
func drop(http.ResponseWriter, *http.Request, func(http.ResponseWriter)) { panic(http.ErrAbortHandler) }

// dropAllButCapabilities is a provider that hears no send and no look-up.
func dropAllButCapabilities(w http.ResponseWriter, r *http.Request, serve func(http.ResponseWriter)) {
	if r.URL.Path != "/capabilities" {
		drop(w, r, serve)
	}
	serve(w)
}

// outage says that it did nothing for a send, and answers no look-up.
func outage(w http.ResponseWriter, _ *http.Request, _ func(http.ResponseWriter)) {
	w.WriteHeader(http.StatusServiceUnavailable)
	fmt.Fprint(w, `{"not_done":"closed"}`)
}

// holdReply lets the provider act on the next send, and keeps its reply back until release is called.
func (s *shop) holdReply(t *testing.T) (acted <-chan struct{}, release func()) {
	done, released := make(chan struct{}), make(chan struct{})
	s.provider.OnSend(func(w http.ResponseWriter, _ *http.Request, serve func(http.ResponseWriter)) {
		reply := httptest.NewRecorder()
		serve(reply)
		close(done)
		<-released
		_, _ = reply.Body.WriteTo(w)
	})
	release = sync.OnceFunc(func() { close(released) })
	t.Cleanup(release)
	return done, release
}
