// Package event gets a tenant's events to it: through its feed, in order and exactly once, and to its
// webhook endpoints, at least once and in any order. The database function that makes a change also writes
// its event, so there is none for a change that rolled back.
package event

import (
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sekali/sekali/db/idempotency"
)

// listTimeout bounds a query that looks for work.
const listTimeout = 10 * time.Second

// Worker delivers and sweeps events. Any number may share a database.
type Worker struct {
	Pool   *pgxpool.Pool
	Engine *idempotency.Engine
	// Allowed are the private networks that tenants' own endpoints may reach.
	Allowed Networks
	Log     *slog.Logger
}
