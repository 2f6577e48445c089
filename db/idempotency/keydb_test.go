package idempotency_test

import (
	"fmt"
	"testing"

	. "github.com/sekali/sekali/internal/testkit/pgtest"
)

func TestEndpointFromKeydbAloneHasOneEffect(t *testing.T) {
	t.Parallel()
	db := New(t)
	db.Exec("CREATE TABLE bookings (number serial, seat text CHECK (seat <> '')); GRANT ALL ON bookings, bookings_number_seq TO PUBLIC")
	pool := db.Open(db.Role("run"), 8)
	book := func(seat string) string {
		ticket, err := bookSeat(t.Context(), pool, "ana", "k", seat)
		if err != nil {
			return err.Error()
		}
		return ticket
	}
	// race holds the winner at its effect until six copies and a request for another seat wait for it.
	race := func(seat, otherSeat, want string) {
		release := db.Hold("LOCK bookings")
		winner := Later(func() string { return book(seat) })
		db.AwaitWaiters(1)
		copies := Later(func() []string { return Together(6, func(int) string { return book(seat) }) })
		other := Later(func() string { return book(otherSeat) })
		db.AwaitWaiters(8)
		release()
		for i, got := range append(copies(), winner()) {
			Equal(t, fmt.Sprint("copy ", i), got, want)
		}
		Equal(t, "another seat", other(), "the key's verdict is mismatch")
	}

	race("12A", "14C", "ticket 1")
	db.ExpireKeys()
	race("14C", "12A", "ticket 2")
	Equal(t, "tickets", db.Count("bookings"), 2)

	db.ExpireKeys()
	book("") // fails its constraint
	Equal(t, "keys in force after a failure", db.Count("idempotency.keys WHERE expires_at IS NULL OR expires_at > now()"), 0)
}
