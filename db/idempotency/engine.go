package idempotency

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// NoWait is the [Config.Wait] that fails a duplicate with [ErrInFlight] at once.
const NoWait time.Duration = -1

// Config holds an engine's options. The zero value is the defaults.
type Config struct {
	// Retention is how long an answer is replayed, counted on the database's
	// clock from when it is stored. It is at least a second. The default is 24 hours.
	Retention time.Duration
	// Wait is how long a request waits for its key's answer: for a first attempt that
	// is still running, or for an [External] effect to settle. The default is 5 seconds.
	Wait time.Duration
	// Timeout bounds a handler, and half of it bounds each wait for a lock or a
	// connection. The default is 10 seconds.
	Timeout time.Duration
	// Isolation is the level of every transaction. The default is [pgx.ReadCommitted].
	// A transaction that fails to serialise is run again.
	Isolation pgx.TxIsoLevel
	// PlanForLookups plans every statement in the engine's transactions once, as a look-up
	// by index, whatever the statistics say. Set it if handlers only find rows by key.
	// Without it, their planner settings are the database's.
	PlanForLookups bool
	// Observer is told what became of each request.
	Observer Observer
	// Logger takes the errors of background work. The default is [slog.Default].
	Logger *slog.Logger
}

// Engine runs requests at most once for each key. It is safe for concurrent use,
// and any number of engines, in any number of processes, may share a database.
type Engine struct {
	front
	pool     *pgxpool.Pool
	requests *gate // admits new work, and refuses it under overload
	outcomes *gate // admits the work that records what an outside call learned, and never refuses it
}

// New returns an engine on pool, or an error that names the option at fault.
func New(pool *pgxpool.Pool, config Config) (*Engine, error) {
	if pool == nil {
		return nil, errors.New("idempotency: the pool is nil")
	}
	front, err := newFront(config)
	if err != nil {
		return nil, err
	}
	// One connection is left for what uses the pool directly, such as a health check, and one for outcomes.
	connections := max(1, int(pool.Config().MaxConns)-1)
	return &Engine{
		front: front, pool: pool,
		requests: newGate(connections-min(1, connections/4), front.waitTimeout()), outcomes: newGate(max(1, connections/2), 0),
	}, nil
}

// WithRetention returns an engine for endpoints that keep their answers for
// another length of time. It shares e's queues and other options.
func (e *Engine) WithRetention(retention time.Duration) (*Engine, error) {
	derived := *e
	if err := derived.setRetention(retention); err != nil {
		return nil, err
	}
	return &derived, nil
}

// withPlanForLookups returns an engine that shares e's queues, and has its own [Config.PlanForLookups].
func (e *Engine) withPlanForLookups(on bool) *Engine {
	derived := *e
	derived.config.PlanForLookups = on
	return &derived
}

// front is the part of an engine that needs no database driver.
type front struct {
	config  Config
	leaders *sync.Map // holds the request that this process is serving for each key
}

func newFront(config Config) (f front, err error) {
	config.Isolation = cmp.Or(config.Isolation, pgx.ReadCommitted)
	switch {
	case config.Wait < 0 && config.Wait != NoWait:
		return f, fmt.Errorf("idempotency: Wait is %v; it must be positive, or NoWait", config.Wait)
	case config.Timeout != 0 && config.Timeout < 10*time.Millisecond:
		return f, fmt.Errorf("idempotency: Timeout is %v; it must be at least 10ms", config.Timeout)
	case !slices.Contains([]pgx.TxIsoLevel{pgx.ReadCommitted, pgx.RepeatableRead, pgx.Serializable}, config.Isolation):
		return f, fmt.Errorf("idempotency: Isolation is %q; it must be pgx.ReadCommitted, pgx.RepeatableRead or pgx.Serializable", config.Isolation)
	}
	config.Wait = max(0, cmp.Or(config.Wait, 5*time.Second))
	config.Timeout = cmp.Or(config.Timeout, 10*time.Second)
	config.Logger = cmp.Or(config.Logger, slog.Default())
	f = front{config: config, leaders: &sync.Map{}}
	err = f.setRetention(cmp.Or(config.Retention, 24*time.Hour))
	return f, err
}

func (f *front) setRetention(retention time.Duration) error {
	// The minimum catches a bare number: Retention: 3600 is 3.6 microseconds.
	if retention < time.Second {
		return fmt.Errorf("idempotency: Retention is %v; it must be at least 1s", retention)
	}
	f.config.Retention = retention
	return nil
}

// waitTimeout is how long a request waits for a lock or a connection.
func (f *front) waitTimeout() time.Duration { return f.config.Timeout / 2 }

// commitTimeout is how long a request waits for the reply to a COMMIT.
func (f *front) commitTimeout() time.Duration { return f.waitTimeout() + time.Second }
