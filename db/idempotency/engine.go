package idempotency

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
)

// NoWait is the [Config.Wait] that fails a duplicate with [ErrInFlight] at once.
const NoWait time.Duration = -1

// Config holds an engine's options. The zero value is the defaults.
type Config struct {
	// Retention is how long an answer is replayed, counted on the database's
	// clock from when it is stored. The default is 24 hours.
	Retention time.Duration
	// Wait is how long a duplicate waits for a first attempt that is still
	// running. The default is 5 seconds.
	Wait time.Duration
	// Timeout bounds a handler, and half of it bounds each wait for a lock or a
	// connection. The default is 10 seconds.
	Timeout time.Duration
	// Observer is told what became of each request.
	Observer Observer
	// Logger takes the errors of background work. The default is [slog.Default].
	Logger *slog.Logger
}

// Engine runs requests at most once for each key. It is safe for concurrent use,
// and any number of engines, in any number of processes, may share a database.
type Engine struct {
	pool      *pgxpool.Pool
	retention time.Duration
	wait      time.Duration
	timeout   time.Duration
	observer  Observer
	log       *slog.Logger
	flights   *flights
	gate      *gate
}

// New returns an engine on pool, or an error that names the option at fault.
func New(pool *pgxpool.Pool, config Config) (*Engine, error) {
	switch {
	case pool == nil:
		return nil, errors.New("idempotency: the pool is nil")
	case config.Wait < 0 && config.Wait != NoWait:
		return nil, fmt.Errorf("idempotency: Wait is %v; it must be positive, or NoWait", config.Wait)
	case config.Timeout != 0 && config.Timeout < 10*time.Millisecond:
		return nil, fmt.Errorf("idempotency: Timeout is %v; it must be at least 10ms", config.Timeout)
	}
	e := &Engine{
		pool:     pool,
		wait:     max(0, cmp.Or(config.Wait, 5*time.Second)),
		timeout:  cmp.Or(config.Timeout, 10*time.Second),
		observer: config.Observer,
		log:      cmp.Or(config.Logger, slog.Default()),
		flights:  &flights{running: map[flightID]*flight{}},
		gate:     newGate(int(pool.Config().MaxConns)),
	}
	return e.WithRetention(cmp.Or(config.Retention, 24*time.Hour))
}

// WithRetention returns an engine for endpoints that keep their answers for
// another length of time. It shares e's queues and other options.
func (e *Engine) WithRetention(retention time.Duration) (*Engine, error) {
	// The floor catches a bare number: Retention: 3600 is 3.6 microseconds.
	if retention < 10*time.Millisecond {
		return nil, fmt.Errorf("idempotency: Retention is %v; it must be at least 10ms", retention)
	}
	derived := *e
	derived.retention = retention
	return &derived, nil
}

// patience is how long a request waits for a lock, a connection or a COMMIT.
func (e *Engine) patience() time.Duration { return e.timeout / 2 }
