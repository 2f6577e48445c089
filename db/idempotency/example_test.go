package idempotency_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"slices"
	"sync"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sekali/sekali/db/idempotency"
)

// A queue delivers a message twice, and its effect happens once.
func ExampleEngine_Once() {
	ctx := context.Background()
	pool, err := pgxpool.New(ctx, os.Getenv("DATABASE_URL")) // after migrator.Idempotency.Up
	if err != nil {
		log.Fatal(err)
	}
	if _, err := pool.Exec(ctx, "CREATE TABLE shipments (order_id text)"); err != nil {
		log.Fatal(err)
	}

	engine, err := idempotency.New(pool, idempotency.Config{})
	if err != nil {
		log.Fatal(err)
	}

	message := idempotency.Request{Scope: "warehouse", Endpoint: "ship-order", Key: "message-4711"}
	for range 2 {
		ran, err := engine.Once(ctx, message, func(ctx context.Context, tx *idempotency.Tx) error {
			_, err := tx.Exec(ctx, "INSERT INTO shipments VALUES ('order-17')") // or yourdb.New(tx).Ship(ctx, ...)
			return err
		})
		fmt.Println(ran, err)
	}
	// Output:
	// true <nil>
	// false <nil>
}

// A retry gets the first answer, and another request under the same key is refused.
func ExampleEngine_Do() {
	ctx := context.Background()
	pool, err := pgxpool.New(ctx, os.Getenv("DATABASE_URL")) // after migrator.Idempotency.Up
	if err != nil {
		log.Fatal(err)
	}
	if _, err := pool.Exec(ctx, "CREATE TABLE tickets (number serial, seat text)"); err != nil {
		log.Fatal(err)
	}

	engine, err := idempotency.New(pool, idempotency.Config{})
	if err != nil {
		log.Fatal(err)
	}

	for _, seat := range []string{"12A", "12A", "14C"} {
		req := idempotency.Request{Scope: "user-9", Endpoint: "book", Key: "checkout-1", Fingerprint: idempotency.NewFingerprint([]byte(seat))}
		result, err := engine.Do(ctx, req, func(ctx context.Context, tx *idempotency.Tx) (idempotency.Answer, error) {
			var number int
			err := tx.QueryRow(ctx, "INSERT INTO tickets (seat) VALUES ($1) RETURNING number", seat).Scan(&number)
			return idempotency.Answer{Status: 201, Body: fmt.Appendf(nil, "ticket %d", number)}, err
		})
		fmt.Printf("%q replayed=%t reused=%t\n", result.Body, result.Replayed, errors.Is(err, idempotency.ErrKeyReused))
	}
	// Output:
	// "ticket 1" replayed=false reused=false
	// "ticket 1" replayed=true reused=false
	// "" replayed=false reused=true
}

// Votes that arrive together are inserted by one statement, and share one commit.
func ExampleGroup() {
	ctx := context.Background()
	pool, err := pgxpool.New(ctx, os.Getenv("DATABASE_URL")) // after migrator.Idempotency.Up
	if err != nil {
		log.Fatal(err)
	}
	if _, err := pool.Exec(ctx, "CREATE TABLE votes (poll text, choice text)"); err != nil {
		log.Fatal(err)
	}

	engine, err := idempotency.New(pool, idempotency.Config{})
	if err != nil {
		log.Fatal(err)
	}

	counted := idempotency.Answer{Status: 204}
	votes := idempotency.NewGroup(engine, func(ctx context.Context, tx *idempotency.Tx, poll string, choices []string) ([]idempotency.Answer, error) {
		_, err := tx.Pipeline().Exec(ctx, "INSERT INTO votes SELECT $1, unnest($2::text[])", poll, choices)
		return slices.Repeat([]idempotency.Answer{counted}, len(choices)), err
	})

	var voters sync.WaitGroup
	for i := range 100 { // each of 50 voters clicks twice
		voters.Go(func() {
			req := idempotency.Request{Scope: "lunch", Endpoint: "vote", Key: fmt.Sprint("voter-", i/2)}
			if _, err := votes.Do(ctx, req, "soto", counted); err != nil {
				log.Print(err)
			}
		})
	}
	voters.Wait()

	var total int
	fmt.Println(pool.QueryRow(ctx, "SELECT count(*) FROM votes").Scan(&total), total)
	// Output: <nil> 50
}

// The carrier's first reply is lost. The request waits, and a second attempt settles it.
func ExampleExternal() {
	ctx := context.Background()
	pool, err := pgxpool.New(ctx, os.Getenv("DATABASE_URL")) // after migrator.Idempotency.Up
	if err != nil {
		log.Fatal(err)
	}
	if _, err := pool.Exec(ctx, "CREATE TABLE labels (id text PRIMARY KEY, tracking text)"); err != nil {
		log.Fatal(err)
	}

	engine, err := idempotency.New(pool, idempotency.Config{})
	if err != nil {
		log.Fatal(err)
	}

	labels, err := idempotency.NewExternal(engine, idempotency.ExternalConfig{
		Endpoint: "buy-label",
		Prepare: func(_ context.Context, _ *idempotency.Tx, attempt idempotency.Attempt) (idempotency.Call, error) {
			return func(context.Context) idempotency.Report {
				// Call the carrier here, with attempt.Key as the key that it deduplicates on.
				if attempt.Number == 1 {
					return idempotency.Report{} // nothing was learned
				}
				return idempotency.Report{Settle: func(ctx context.Context, tx *idempotency.Tx) error {
					_, err := tx.Exec(ctx, "UPDATE labels SET tracking = 'JNE-123' WHERE id = $1", attempt.Intent)
					return err
				}}
			}, nil
		},
		Answer: func(ctx context.Context, tx *idempotency.Tx, _, intent string) (answer idempotency.Answer, err error) {
			err = tx.QueryRow(ctx, "SELECT CASE WHEN tracking IS NULL THEN 202 ELSE 201 END, tracking FROM labels WHERE id = $1", intent).
				Scan(&answer.Status, &answer.Body)
			return answer, err
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	// A service also runs: go labels.Recover(ctx)

	record := func(ctx context.Context, tx *idempotency.Tx) (intent string, _ idempotency.Answer, err error) {
		err = tx.QueryRow(ctx, "INSERT INTO labels VALUES (gen_random_uuid()) RETURNING id").Scan(&intent)
		return intent, idempotency.Answer{}, err
	}
	result, err := labels.Do(ctx, idempotency.Request{Scope: "shop", Endpoint: "buy-label", Key: "order-17"}, record)
	fmt.Printf("%d %q %v\n", result.Status, result.Body, err)
	// Output: 201 "JNE-123" <nil>
}
