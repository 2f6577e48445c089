package idempotency

import (
	"context"
	"time"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sekali/sekali/db/idempotency/admission"
)

const (
	// A transaction waits shortLockWait for each lock. If that is not enough, it is run again with longLockWait,
	// which only a third of the connections may do at once. So locked rows cannot fill the pool.
	shortLockWait, longLockWait = 200 * time.Millisecond, 800 * time.Millisecond
	// fullPause is how long the engine does without a connection that the database has refused it.
	fullPause = time.Second
)

// gate admits transactions to the pool.
type gate struct {
	connections admission.Limiter // gives each scope its share
	longWaits   admission.Limiter
	rows        admission.Limiter // makes the transactions that name one row take turns
}

// newGate returns a gate that refuses a transaction which would wait for over maxWait. With zero it refuses none.
func newGate(connections int, maxWait time.Duration) *gate {
	return &gate{
		connections: admission.Limiter{Capacity: connections, MaxWait: maxWait},
		longWaits:   admission.Limiter{Capacity: (connections + 2) / 3, MaxWait: maxWait},
		// One transaction holds the row while the next does the work that comes before its lock.
		rows: admission.Limiter{PerOwner: 2, MaxWait: maxWait},
	}
}

// turn is what a transaction asks of a gate.
type turn struct {
	gate  *gate
	scope string
	row   string // is optional
	group string // is the endpoint of a group, which has a share of its own
	// waitsLong is set when the transaction is likely to meet a lock.
	waitsLong bool
}

// connect waits for a turn, and returns a connection. Call leave once that has been released.
func (e *Engine) connect(ctx context.Context, t turn) (conn *pgxpool.Conn, leave func(), err error) {
	defer e.config.Observer.startWait(ctx, "a connection")()
	leaveRow, leaveWaits := func() {}, func() {}
	if t.row != "" && t.group == "" {
		if leaveRow, err = t.gate.rows.Acquire(ctx, admission.Owner{Tenant: t.scope, Name: t.row}, 1); err != nil {
			return nil, nil, unavailable(err)
		}
	}
	if t.waitsLong {
		if leaveWaits, err = t.gate.longWaits.Acquire(ctx, admission.Owner{Tenant: t.scope, Name: t.row}, 1); err != nil {
			leaveRow()
			return nil, nil, unavailable(err)
		}
	}
	conn, leaveShare, err := e.takeConnection(ctx, t)
	if err != nil {
		leaveWaits()
		leaveRow()
		return nil, nil, unavailable(err)
	}
	return conn, func() { leaveShare(); leaveWaits(); leaveRow() }, nil
}

func (e *Engine) takeConnection(ctx context.Context, t turn) (conn *pgxpool.Conn, leave func(), err error) {
	for {
		if leave, err = t.gate.connections.Acquire(ctx, admission.Owner{Tenant: t.scope, Name: t.group}, 1); err != nil {
			return nil, nil, err
		}
		waiting, cancel := ctx, func() {}
		if maxWait := t.gate.connections.MaxWait; maxWait > 0 { // other code may have emptied the pool
			waiting, cancel = context.WithTimeout(ctx, maxWait)
		}
		conn, err = e.pool.Acquire(waiting)
		switch cancel(); {
		case err == nil:
			return conn, leave, nil
		case !isFull(e.pool, err):
			leave()
			return nil, nil, err
		}
		time.AfterFunc(fullPause, leave) // so requests queue for the connections that there are
	}
}

// isFull reports whether the database has refused pool one more connection, though it has some.
func isFull(pool *pgxpool.Pool, err error) bool {
	if sqlState(err) != pgerrcode.TooManyConnections {
		return false
	}
	stat := pool.Stat()
	return stat.TotalConns() > stat.ConstructingConns()
}

// Acquire is [pgxpool.Pool.Acquire], but if the database has no room for another connection, it waits for one of the pool's.
func Acquire(ctx context.Context, pool *pgxpool.Pool) (*pgxpool.Conn, error) {
	for {
		conn, err := pool.Acquire(ctx)
		if !isFull(pool, err) || !sleep(ctx, jitter(10*time.Millisecond)) {
			return conn, err
		}
	}
}
