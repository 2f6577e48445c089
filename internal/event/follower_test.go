package event_test

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sekali/sekali/db/ledger"
	"github.com/sekali/sekali/internal/dev/sandbox"
	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/server"
	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
	"github.com/sekali/sekali/internal/tools/faultproxy"
)

var (
	followerSeed   = flag.Uint64("follower-seed", 1, "the seed of the follower's test")
	followerWrites = flag.Int("follower-writes", 20, "how many things each of its writers does")
)

// fleet is two instances, each of which can be killed and replaced.
type fleet struct {
	t        *testing.T
	w        *World
	provider *Sandbox
	mu       sync.Mutex
	members  [2]*member
}

type member struct {
	*Instance
	database *faultproxy.Proxy
	requests sync.WaitGroup
}

// replace starts an instance in a place. The one that was there loses the database for good, in the
// middle of its transactions, which is all that the database sees of a process that is killed.
func (f *fleet) replace(place int) {
	proxy, url, err := faultproxy.Before(f.w.Role("run"))
	Must(f.t, err)
	f.t.Cleanup(proxy.Close)
	i := f.w.StartOn(url, f.provider.Use, f.provider.UseForPayouts, func(s *server.Settings) {
		s.Wait, s.ProviderTimeout, s.Lease = time.Second, time.Second, 1500*time.Millisecond
	})
	f.mu.Lock()
	defer f.mu.Unlock()
	if killed := f.members[place]; killed != nil {
		killed.database.SetDown(true)
		go func() {
			killed.requests.Wait()
			killed.Stop()
		}()
	}
	f.members[place] = &member{Instance: i, database: proxy}
}

// send repeats a request, at either instance, until its answer is final.
func (f *fleet) send(rng *rand.Rand, request func(c Client, key string) Response) Response {
	for key, tries := NewKey(), 0; ; tries++ {
		f.mu.Lock()
		m := f.members[rng.IntN(2)]
		m.requests.Add(1)
		f.mu.Unlock()
		r := request(m.Client, key)
		if m.requests.Done(); !slices.Contains([]int{202, 409, 503}, r.Status) || tries == 1000 {
			return r
		}
		time.Sleep(20 * time.Millisecond)
	}
}

func newAccount(c Client, key string) Response {
	return c.Post("/v1/accounts", key, `{"name":"New","currency":"IDR"}`)
}

// providerActs has the provider move money by itself and say so. It returns the id of what it made.
func (f *fleet) providerActs(rng *rand.Rand, path string) string {
	answer := httptest.NewRecorder()
	f.provider.ServeHTTP(answer, httptest.NewRequest(http.MethodPost, path, strings.NewReader("{}")))
	made := Response{Body: answer.Body.String()}.ID()
	f.send(rng, func(c Client, key string) Response { return c.Notify(WebhookSecret, key, f.provider.Report(made)) }).Is(200)
	return made
}

// write does one of the things that a tenant can. Some are refused, for want of funds.
func (f *fleet) write(rng *rand.Rand, kind int, bank string, accounts []string) {
	pick := rng.Perm(len(accounts))
	from, to, fee, amount := accounts[pick[0]], accounts[pick[1]], accounts[pick[2]], 4+rng.IntN(50)
	send := func(request func(Client, string) Response) Response { return f.send(rng, request) }
	switch kind % 10 {
	case 0:
		send(func(c Client, key string) Response { return c.Transfer(key, bank, to, 3*amount) })
	case 1:
		send(func(c Client, key string) Response { return c.Transfer(key, from, to, amount) })
	case 2:
		account := send(newAccount).ID()
		send(func(c Client, key string) Response { return c.Transfer(key, bank, account, amount) })
	case 3:
		sale := send(func(c Client, key string) Response {
			return c.Transact(key, TransferBody(bank, to, amount), TransferBody(to, fee, 2))
		}).ID()
		send(func(c Client, key string) Response { return c.Reverse(key, sale) })
	case 4:
		hold := send(func(c Client, key string) Response { return c.PlaceHold(key, bank, to, amount) }).ID()
		send(func(c Client, key string) Response {
			if amount%2 == 0 {
				return c.Void(key, hold)
			}
			return c.Capture(key, hold, `"amount":3`, Splits(Split(fee, 1)))
		})
	case 5:
		order := send(func(c Client, key string) Response {
			return c.Post("/v1/orders", key, fmt.Sprintf(`{"currency":"IDR","items":[{"sku":"A","quantity":1,"unit_price":%d}]}`, amount))
		}).ID()
		for _, method := range []string{sandbox.MethodDeclined, sandbox.MethodOK} {
			send(func(c Client, key string) Response { return c.Pay(key, to, amount, method, `"order_id":"`+order+`"`) })
		}
	case 6:
		payment := send(func(c Client, key string) Response {
			return c.Pay(key, to, amount, sandbox.MethodOK, Splits(Split(fee, 2)))
		}).ID()
		send(func(c Client, key string) Response { return c.Refund(key, payment, amount/2) })
	case 7:
		send(func(c Client, key string) Response { return c.Pay(key, to, amount, sandbox.MethodLostReply) })
	case 8: // the account spends the money first, so the shortfall account gives some of what the provider takes
		account := send(newAccount).ID()
		charge := send(func(c Client, key string) Response {
			return c.Pay(key, account, amount, sandbox.MethodOK, Splits(Split(fee, 2)))
		})
		send(func(c Client, key string) Response { return c.Transfer(key, account, to, 1) })
		if amount%3 == 0 {
			f.providerActs(rng, "/charges/"+charge.Field("provider_id")+"/refund")
		} else if dispute := f.providerActs(rng, "/charges/"+charge.Field("provider_id")+"/dispute"); amount%3 == 1 {
			f.providerActs(rng, "/disputes/"+dispute+"/win")
		}
	case 9:
		send(func(c Client, key string) Response { return c.PayOut(key, bank, amount, sandbox.MethodOK) })
	}
}

// The system accounts.
var (
	clearing       = id.Account.Format(ledger.ClearingID("IDR"))
	payoutClearing = id.Account.Format(ledger.PayoutClearingID("IDR"))
	shortfall      = id.Account.Format(ledger.ShortfallID("IDR"))
)

// books is what a follower rebuilds from events alone.
type books struct {
	t        *testing.T
	seen     map[string]bool
	last     map[string]string // each resource's last type of event
	balances map[string]int    // in minor units, by account
	credited map[string]string // each payment's account
}

// mayFollow has, for each type of event that is not a resource's first, those that can come just before it.
var mayFollow = map[string]string{
	"reversal.created": "transaction.created", "hold.captured": "hold.created", "hold.voided": "hold.created",
	"order.paying": "order.created order.open", "order.open": "order.paying", "order.paid": "order.paying",
	"payment.succeeded": "payment.created", "payment.failed": "payment.created", "payment.updated": "payment.succeeded payment.updated",
	"refund.succeeded": "refund.created", "refund.failed": "refund.created",
	"payout.pending": "payout.created", "payout.succeeded": "payout.created payout.pending", "payout.failed": "payout.created",
}

func minor(amount string) int {
	n, _ := strconv.Atoi(strings.Replace(amount, ".", "", 1)) // a wrong amount fails the comparison of balances
	return n
}

func (b *books) apply(event Response) {
	eventType, data := event.Field("type"), Response{Body: event.Field("data")}
	if b.seen[event.ID()] || !slices.Contains(strings.Split(mayFollow[eventType], " "), b.last[data.ID()]) {
		b.t.Errorf("%s is repeated, or cannot follow %q", event.Body, b.last[data.ID()])
	}
	b.seen[event.ID()], b.last[data.ID()] = true, eventType

	amount := minor(strings.TrimPrefix(data.Field("amount"), "-"))
	move := func(from, to string, amount int) {
		b.balances[from] -= amount
		b.balances[to] += amount
	}
	credit := func(account string, sign int) {
		move(clearing, account, sign*amount)
		for i, split := range data.Column("splits", "account_id") {
			move(account, split, sign*minor(data.Column("splits", "amount")[i]))
		}
		for i, short := range data.Column("shortfalls", "account_id") {
			move(short, shortfall, sign*minor(data.Column("shortfalls", "amount")[i]))
		}
	}
	switch eventType {
	case "account.created":
		b.balances[data.ID()] = minor(data.Field("balance"))
	case "transfer.created":
		move(data.Field("from_account_id"), data.Field("to_account_id"), amount)
	case "payment.succeeded":
		b.credited[data.ID()] = data.Field("account_id")
		credit(data.Field("account_id"), 1)
	case "refund.succeeded":
		credit(b.credited[data.Field("payment_id")], -1)
	case "payout.succeeded":
		move(data.Field("account_id"), payoutClearing, amount)
	case "adjustment.created":
		credit(data.Field("account_id"), cmp.Compare(minor(data.Field("amount")), 0))
	}
}

// follow reads the feed until it finds no more after done is set. It loses one answer in five.
func (b *books) follow(f *fleet, rng *rand.Rand, done *atomic.Bool) {
	for cursor := ""; ; {
		wasDone := done.Load()
		page := f.send(rng, func(c Client, _ string) Response {
			return c.Get(fmt.Sprintf("/v1/feed?wait=1&limit=%d&cursor=%s", 1+rng.IntN(40), cursor))
		}).Is(200)
		events := page.Column("data", "id")
		if page.Status != 200 || (len(events) == 0 && wasDone) {
			return
		}
		if rng.IntN(5) > 0 {
			for i := range events {
				b.apply(Response{Body: page.Field("data." + strconv.Itoa(i))})
			}
			cursor = page.Field("next_cursor")
		}
	}
}

func TestFollowersGetEachEventOnceAndRebuildEveryBalance(t *testing.T) {
	const writers, writesPerKill = 6, 40
	w := NewWorld(t)
	f := &fleet{t: t, w: w, provider: w.StartSandbox(sandbox.Config{})}
	f.replace(0)
	f.replace(1)
	a := f.members[0]
	bank, accounts := a.Bank(), []string{a.Account(), a.Account(), a.Account(), a.Account()}
	_, commit := openTransfer(t, w, a.Bank(), a.Account())
	random := func(stream int) *rand.Rand { return rand.New(rand.NewPCG(*followerSeed, uint64(stream))) }

	var done atomic.Bool
	followed := Later(func() []*books {
		return Together(2, func(i int) *books {
			b := &books{t: t, seen: map[string]bool{}, last: map[string]string{}, balances: map[string]int{}, credited: map[string]string{}}
			b.follow(f, random(writers+i), &done)
			return b
		})
	})
	var writes atomic.Int32
	Together(writers, func(i int) bool {
		for rng, n := random(i), 0; n < *followerWrites; n++ {
			if f.write(rng, i+n, bank, accounts); writes.Add(1)%writesPerKill == writesPerKill/2 {
				f.replace(rng.IntN(2))
			}
		}
		return true
	})
	Eventually(t, "the payouts to settle", func() bool { return w.Count("payments.intents WHERE status NOT IN ('succeeded', 'failed')") == 0 })
	commit()
	done.Store(true)

	a = f.members[0]
	for _, b := range followed() {
		Equal(t, "events", len(b.seen), w.Count("payments.events"))
		Equal(t, "accounts", len(b.balances), w.Count("payments.accounts"))
		for _, account := range slices.Sorted(maps.Keys(b.balances)) {
			Equal(t, account, b.balances[account], minor(a.Get("/v1/accounts/"+account).Field("balance")))
		}
	}
	t.Logf("%d events and %d kills", w.Count("payments.events"), (writes.Load()+writesPerKill/2)/writesPerKill)
}
