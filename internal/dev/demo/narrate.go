package demo

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sekali/sekali/internal/dev/sandbox"
)

// show is one run of the demo, on an account and keys of its own.
type show struct {
	Env
	out           io.Writer
	run, account  string
	chargesBefore int
}

// Narrate makes four things go wrong, and prints each real answer, with the balance
// and the provider's charges after it.
func (env *Env) Narrate(ctx context.Context, out io.Writer) (err error) {
	if env.SandboxURL == "" {
		return errors.New("the demo needs dev's own sandbox; start dev without SEKALI_PROVIDER")
	}
	s := &show{Env: *env, out: out, run: strings.ToLower(rand.Text()[:6])}
	opened, err := s.post(ctx, "/v1/accounts", "account", `{"name":"Demo","currency":"IDR"}`)
	if err != nil {
		return fmt.Errorf("is `sekali dev` running? %w", err)
	}
	if s.account = opened.ID; s.account == "" {
		return fmt.Errorf("open an account: %s", opened)
	}
	if s.chargesBefore, err = s.charges(ctx); err != nil {
		return err
	}
	fmt.Fprintf(out, "Each scene is a payment into a new account, %s. The first two are of Rp125.000.\n", s.account)

	for i, scene := range []struct {
		title string
		play  func(context.Context) error
	}{
		{"A double click. The same request is sent twice at once.", s.doubleClick},
		{"A lost reply. The payment is made, the answer never arrives, and the client retries.", s.lostReply},
		{"A changed payload. The last key is sent again, with Rp150.000.", s.changedPayload},
		{"A provider timeout. The provider charges Rp75.000 and never answers. A later retry gets the final answer.", s.providerTimeout},
	} {
		fmt.Fprintf(out, "\n%d. %s\n", i+1, scene.title)
		if err := scene.play(ctx); err != nil {
			return err
		}
		if err := s.printTotals(ctx); err != nil {
			return err
		}
	}
	fmt.Fprintf(out, "\nFor the last one's timeline, search the console for demo-%s-timeout. `sekali dev` printed its address when it started.\n", s.run)
	return nil
}

func (s *show) doubleClick(ctx context.Context) error {
	var clicks errgroup.Group
	var answers [2]answer
	for i := range answers {
		clicks.Go(func() (err error) {
			answers[i], err = s.pay(ctx, "click", 125000, sandbox.MethodOK)
			return err
		})
	}
	if err := clicks.Wait(); err != nil {
		return err
	}
	if answers[0].replayed {
		slices.Reverse(answers[:])
	}
	s.say("one click", answers[0])
	s.say("the other", answers[1])
	return nil
}

func (s *show) lostReply(ctx context.Context) error {
	// This method's provider answers after 2 seconds, and the client hangs up after 1.
	shortWait, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	if first, err := s.pay(shortWait, "lost", 125000, sandbox.MethodSlow); err == nil {
		s.say("request", first)
	} else {
		fmt.Fprintf(s.out, "   %-10s no answer: %v\n", "request", errors.Unwrap(err))
	}
	return s.retry(ctx, "retry", "lost", 125000, sandbox.MethodSlow)
}

func (s *show) changedPayload(ctx context.Context) error {
	return s.retry(ctx, "request", "lost", 150000, sandbox.MethodSlow)
}

func (s *show) providerTimeout(ctx context.Context) error {
	return s.retry(ctx, "request", "timeout", 75000, sandbox.MethodTimeout)
}

// retry sends a payment as a good client does: again, with the same key, while it is told to.
func (s *show) retry(ctx context.Context, label, key string, amount int, method string) error {
	for range 60 {
		a, err := s.pay(ctx, key, amount, method)
		if err != nil {
			return err
		}
		if s.say(label, a); !a.shouldRetry {
			return nil
		}
		label = "retry"
		time.Sleep(time.Second)
	}
	return errors.New("the payment did not settle")
}

func (s *show) say(label string, a answer) { fmt.Fprintf(s.out, "   %-10s %s\n", label, a) }

func (s *show) printTotals(ctx context.Context) error {
	balance, err := s.balance(ctx)
	if err != nil {
		return err
	}
	charges, err := s.charges(ctx)
	fmt.Fprintf(s.out, "   Balance: %s IDR. Charges at the provider: %d.\n", balance, charges-s.chargesBefore)
	return err
}
