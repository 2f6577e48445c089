package migrator_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sekali/sekali/db/migrator"
)

// Up belongs in a deploy step, and Check in the service's start-up.
func Example() {
	ctx, databaseURL := context.Background(), os.Getenv("DATABASE_URL")
	fmt.Println(migrator.Idempotency.Up(ctx, databaseURL))

	pool, err := pgxpool.New(ctx, databaseURL)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(migrator.Idempotency.Check(ctx, pool))
	// Output:
	// <nil>
	// <nil>
}
