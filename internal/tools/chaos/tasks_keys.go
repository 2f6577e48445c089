package main

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/sekali/sekali/internal/pace"
	"github.com/sekali/sekali/internal/tools/chaos/check"
)

// premium returns an intent for the adopter's service. way is "sql" or "idemsql".
func (s *shopper) premium(way string) *check.Intent {
	return s.create(fmt.Sprintf("/%s/%s-premiums", s.tenant.name, way), fmt.Sprintf(`"amount":%d`, s.amount()))
}

// premiumBothWays returns two intents with one key and one body.
func (s *shopper) premiumBothWays() (throughSQL, throughIdemsql *check.Intent) {
	throughSQL, throughIdemsql = s.premium("sql"), s.premium("idemsql")
	throughIdemsql.Key, throughIdemsql.Body = throughSQL.Key, throughSQL.Body
	return throughSQL, throughIdemsql
}

// giveUp races a request against a cancel of its key, and then cancels it again. One client in three sends the
// request once, and does not wait long for its reply.
func (s *shopper) giveUp() {
	var in *check.Intent
	switch s.random.IntN(s.inMix(3, 12)) {
	case 0:
		in = s.payment(s.amount(), s.method(), "")
	case 1:
		in = s.transfer("")
	default:
		in = s.order(s.amount())
	}
	headStart := time.Duration(s.random.IntN(100)-20) * time.Millisecond // the request's
	var cancelling sync.WaitGroup
	cancelling.Go(func() {
		pace.Sleep(s.ctx, headStart)
		s.cancelKey(in)
	})
	pace.Sleep(s.ctx, -headStart)
	if s.oneIn(3) {
		waiting, cancel := context.WithTimeout(s.ctx, 100*time.Millisecond)
		s.sendOnce(waiting, s.instances[s.leastBusy()].url, s.tenant, in)
		cancel()
	} else {
		s.send(in)
	}
	cancelling.Wait()
	s.cancelKey(in)
}

func (s *shopper) cancelKey(in *check.Intent) {
	cancel := &check.Intent{Method: http.MethodPost, Path: "/v1/idempotency-keys/cancel"}
	body := fmt.Sprintf(`{"key":%q,"endpoint":"%s %s"}`, in.Key, in.Method, in.Path)
	in.Cancels = append(in.Cancels, s.retryUntilFinal(s.ctx, s.tenant, cancel, body)...)
}
