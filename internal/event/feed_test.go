package event_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sekali/sekali/db/ledger"
	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
	"github.com/sekali/sekali/internal/server"
	. "github.com/sekali/sekali/internal/testkit/apitest"
	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

// after reads the page of the feed that follows another.
func after(c Client, page Response, more ...string) Response {
	return c.Get("/v1/feed?cursor=" + page.Field("next_cursor") + strings.Join(more, ""))
}

// openTransfer makes a transfer of 1.00 in a transaction that stays open until commit is called.
func openTransfer(t *testing.T, w *World, from, to string) (transfer string, commit func()) {
	tx, err := w.Open(w.Role("run"), 1).Begin(t.Context())
	Must(t, err)
	t.Cleanup(func() { _ = tx.Rollback(t.Context()) })
	row := paydb.Transfer{FromAccountID: id.Account.Parse(from), ToAccountID: id.Account.Parse(to), Amount: 100, Currency: "IDR"}
	Must(t, ledger.New(tx, "acme").Transfer(t.Context(), &row))
	return id.Transfer.Format(row.ID), func() { Must(t, tx.Commit(t.Context())) }
}

func TestFeedIsOldestFirstAndAlwaysHasACursor(t *testing.T) {
	w := NewWorld(t)
	a := w.Start()
	start := a.Get("/v1/feed").Is(200).Has("data", "[]")
	first, second, third := a.Account(), a.Account(), a.Order(1)
	for range 2 {
		page := after(a.Client, start, "&limit=2").Lists("data", "data.id", first, second)
		end := after(a.Client, page).Lists("data", "data.id", third)
		after(a.Client, end).Has("data", "[]").Has("next_cursor", end.Field("next_cursor"))
	}

	other := a.As(w.Tenant("other"))
	other.Get("/v1/feed").Has("data", "[]")
	other.Account()
	after(other, a.Get("/v1/feed?limit=1")).Fails(410, "CURSOR_UNKNOWN")
	for _, query := range []string{"cursor=" + first, "cursor=1", "cursor=-1-" + first, "wait=31", "wait=-1", "wait=1.5", "limit=0", "type=order.paid"} {
		name, _, _ := strings.Cut(query, "=")
		a.Get("/v1/feed?" + query).Rejects(name)
	}
}

func TestOpenTransactionDelaysNoEventAndItsOwnIsNotSkipped(t *testing.T) {
	w := NewWorld(t)
	a := w.Start()
	late, commit := openTransfer(t, w, a.Bank(), a.Account())
	page := a.Get("/v1/feed")
	order := a.Order(1)
	page = after(a.Client, page).Lists("data", "data.id", order)
	commit()
	after(a.Client, page).Lists("data", "data.id", late)
}

func TestReadersThatRaceGetTheSameOrder(t *testing.T) {
	w := NewWorld(t)
	a := w.Start()
	from, to := a.Bank(), a.Account()
	start := a.Get("/v1/feed")
	late, commit := openTransfer(t, w, from, to)
	order := a.Order(1)

	winner, err := w.PoolAs("run").Begin(t.Context())
	Must(t, err)
	defer winner.Rollback(t.Context()) //nolint:errcheck // it has usually committed
	Must(t, paydb.New(winner).NumberEvents(t.Context(), paydb.NumberEventsParams{TenantID: "acme", MaxRows: 10}))
	commit() // the loser sees an older event that the winner did not
	loser := Later(func() Response { return after(a.Client, start) })
	w.AwaitWaiters(1)
	Must(t, winner.Commit(t.Context()))
	loser().Lists("data", "data.id", order, late)
}

func TestResourceKeepsItsOrderWhenTheClockGoesBack(t *testing.T) {
	w := NewWorld(t)
	a := w.Start()
	order := a.Order(1)
	w.Exec("UPDATE payments.events SET created_at = $1", time.Now().Add(time.Hour))
	a.Delete("/v1/orders/" + order).Is(200)
	a.Get("/v1/feed").Lists("data", "type", "order.created", "order.cancelled")
}

func TestWaitEndsWithAnEventItsTimeOrAShutdown(t *testing.T) {
	w := NewWorld(t)
	a, b := w.Start(), w.Start()
	start := a.Get("/v1/feed?wait=1").Is(200).Has("data", "[]")

	// Only a waiting reader makes its instance ask for the ends of feeds.
	wait := func(i *Instance, page Response) func() Response {
		since := Value[time.Time](w.DB, "SELECT clock_timestamp()")
		answer := Later(func() Response { return after(i.Client, page, "&wait=30") })
		Eventually(t, "the reader to wait", func() bool {
			return w.Count("pg_stat_activity WHERE datname = current_database() AND query LIKE '-- name: ListFeedEnds%' AND query_start > $1", since) > 0
		})
		return answer
	}
	answer := wait(a, start)
	order := b.Order(1)
	page := answer().Lists("data", "data.id", order)

	answer = wait(b, page)
	b.Stop()
	answer().Is(200).Has("data", "[]").Has("next_cursor", page.Field("next_cursor"))
	Equal(t, "it waited its whole time", regexp.MustCompile(`"duration_us":\d{8}`).MatchString(b.Log()), false)
}

// sweep deletes all the events so far that can be.
func sweep(t *testing.T, w *World, left int) {
	time.Sleep(15 * time.Millisecond) // an event's age is in its id, so it cannot be changed
	sweeper := w.Start(func(s *server.Settings) { s.RetentionEvents = 10 * time.Millisecond })
	Eventually(t, "the sweep", func() bool { return w.Count("payments.events") <= left })
	sweeper.Stop()
	Equal(t, "events kept", w.Count("payments.events"), left)
}

func TestCursorExpiresOnlyIfItHasMissedAnEvent(t *testing.T) {
	w := NewWorld(t)
	a := w.Start()
	start := a.Get("/v1/feed")
	a.Order(1)
	a.Order(1)
	behind, caughtUp := a.Get("/v1/feed?limit=1"), a.Get("/v1/feed")
	sweep(t, w, 0)
	after(a.Client, start).Fails(410, "CURSOR_EXPIRED")
	after(a.Client, behind).Fails(410, "CURSOR_EXPIRED")
	order := a.Order(1)
	caughtUp = after(a.Client, caughtUp).Lists("data", "data.id", order)

	a.Order(1) // nobody reads this one, so it is never numbered
	sweep(t, w, 0)
	after(a.Client, caughtUp).Fails(410, "CURSOR_EXPIRED")
	start = a.Get("/v1/feed").Has("data", "[]")
	order = a.Order(1)
	after(a.Client, start).Lists("data", "data.id", order)
}

func TestCursorFromAfterARestoresPointInTimeIsRefused(t *testing.T) {
	w := NewWorld(t)
	a := w.Start()
	a.Order(1)
	kept := a.Get("/v1/feed")
	restore := w.Backup()
	a.Order(2)
	lost := after(a.Client, kept)
	a.Stop()
	restore()

	a = w.Start()
	after(a.Client, lost).Fails(410, "CURSOR_UNKNOWN")
	first, second := a.Order(3), a.Order(4)
	after(a.Client, kept).Lists("data", "data.id", first, second)
	after(a.Client, lost).Fails(410, "CURSOR_UNKNOWN") // its position has been given out again
}

func TestLargeEventsEndAPageEarly(t *testing.T) {
	w := NewWorld(t)
	a := w.Start()
	var orders []string
	for i := range 7 {
		items := slices.Repeat([]string{fmt.Sprintf(`{"sku":"%d","quantity":1,"unit_price":1}`, i)}, 1000)
		orders = append(orders, a.Post("/v1/orders", NewKey(), `{"currency":"IDR","items":[`+strings.Join(items, ",")+`]}`).ID())
	}
	page := a.Get("/v1/feed").Lists("data", "data.id", orders[:5]...).Has("data.4.data.items.999.sku", "4")
	after(a.Client, page).Lists("data", "data.id", orders[5:]...)
	Equal(t, "the list goes on too", a.Get("/v1/events").Field("next_cursor") != "null", true)
}
