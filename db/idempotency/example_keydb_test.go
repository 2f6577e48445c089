package idempotency_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sekali/sekali/db/keydb"
)

// bookSeat issues one ticket for each key, however many copies of the request arrive, and whenever.
func bookSeat(ctx context.Context, pool *pgxpool.Pool, user, key, seat string) (ticket string, err error) {
	request, err := json.Marshal(map[string]string{"seat": seat})
	if err != nil {
		return "", err
	}
	err = pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
		q := keydb.New(tx)
		claim, err := q.Claim(ctx, keydb.ClaimParams{Scope: user, Endpoint: "book", Key: key, Request: string(request)}) // waits for a copy that is running
		switch {
		case err != nil:
			return err
		case claim.Verdict == "replay":
			ticket = claim.Body
			return nil
		case claim.Verdict != "won":
			return fmt.Errorf("the key's verdict is %s", claim.Verdict)
		}
		if err := tx.QueryRow(ctx, "INSERT INTO bookings (seat) VALUES ($1) RETURNING 'ticket ' || number", seat).Scan(&ticket); err != nil {
			return err
		}
		_, err = q.Finish(ctx, keydb.FinishParams{Scope: user, Endpoint: "book", Key: key, Status: 201, Body: ticket, Retention: 24 * time.Hour})
		return err
	})
	return ticket, err
}

// Two queries of package keydb and a transaction make a safe endpoint, with no engine.
func Example_keydb() {
	ctx := context.Background()
	pool, err := pgxpool.New(ctx, os.Getenv("DATABASE_URL")) // after migrator.Idempotency.Up
	if err != nil {
		log.Fatal(err)
	}
	if _, err := pool.Exec(ctx, "CREATE TABLE bookings (number serial, seat text)"); err != nil {
		log.Fatal(err)
	}
	for _, seat := range []string{"12A", "12A", "14C"} {
		ticket, err := bookSeat(ctx, pool, "user-7", "checkout-1", seat)
		fmt.Printf("%q %v\n", ticket, err)
	}
	// Output:
	// "ticket 1" <nil>
	// "ticket 1" <nil>
	// "" the key's verdict is mismatch
}
