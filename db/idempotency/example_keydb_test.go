package idempotency_test

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sekali/sekali/db/keydb"
	"github.com/sekali/sekali/internal/testkit/pgtest"
)

// bookSeat issues one ticket for each key, however many copies of the request arrive, and whenever.
func bookSeat(ctx context.Context, pool *pgxpool.Pool, user, key, seat string) (ticket []byte, err error) {
	digest := sha256.Sum256([]byte(seat))
	claim := keydb.ClaimKeysParams{TenantID: user, Endpoint: "book", Keys: []string{key}, Fingerprints: [][]byte{digest[:]}}
	err = pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
		q := keydb.New(tx)
		won, err := q.ClaimKeys(ctx, claim) // waits for a copy that is running
		if err != nil {
			return err
		}
		if len(won) == 0 {
			found, err := q.FindKeys(ctx, keydb.FindKeysParams{TenantID: user, Endpoint: "book", Keys: claim.Keys, Fingerprints: claim.Fingerprints})
			switch {
			case len(found) == 1 && found[0].Verdict == "replay":
				ticket = found[0].Body
				return nil
			case len(found) == 1 && found[0].Verdict == "mismatch":
				return errors.New("the key was used for another seat")
			}
			return errors.Join(errors.New("send the request again"), err) // such as when the key has just expired
		}
		if err := tx.QueryRow(ctx, "INSERT INTO tickets (seat) VALUES ($1) RETURNING 'ticket ' || number", seat).Scan(&ticket); err != nil {
			return err
		}
		claim.Statuses, claim.Bodies, claim.Retention = []int16{201}, [][]byte{ticket}, 24*time.Hour
		_, err = q.StoreAnswers(ctx, keydb.StoreAnswersParams(claim))
		return err
	})
	return ticket, err
}

// Three queries of package keydb and a transaction make a safe endpoint, with no engine.
func Example_keydb() {
	pool := pgtest.ExamplePool("CREATE TABLE tickets (number serial, seat text)")
	for _, seat := range []string{"12A", "12A", "14C"} {
		ticket, err := bookSeat(context.Background(), pool, "user-9", "checkout-1", seat)
		fmt.Printf("%q %v\n", ticket, err)
	}
	// Output:
	// "ticket 1" <nil>
	// "ticket 1" <nil>
	// "" the key was used for another seat
}
