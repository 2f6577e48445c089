package migrator_test

import (
	"context"
	"fmt"

	"github.com/sekali/sekali/db/migrator"
	"github.com/sekali/sekali/internal/testkit/pgtest"
)

// Up belongs in a deploy step, and Check in the service's start-up.
func Example() {
	ctx, pool := context.Background(), pgtest.ExamplePool("")
	fmt.Println(migrator.Idempotency.Up(ctx, pool.Config().ConnString()))
	fmt.Println(migrator.Idempotency.Check(ctx, pool))
	// Output:
	// <nil>
	// <nil>
}
