package main

import (
	"context"
	"errors"
	"sync"
	"syscall"
	"time"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"

	"github.com/sekali/sekali/internal/pace"
)

// postgresBusy is held by the fault that is acting on PostgreSQL, since each needs it to be up and writable.
var postgresBusy sync.Mutex

// crashPostgres ends every backend at once, with no checkpoint, so that the restart replays the WAL.
func crashPostgres(ctx context.Context, in *instance, _ time.Duration) error {
	postgresBusy.Lock()
	defer postgresBusy.Unlock()
	in.rig.postgres.Signal(syscall.SIGQUIT)
	return in.rig.postgres.Restart(ctx)
}

// turnReadOnly makes every session read-only, the open ones too. It misses unless one of in's writes is refused.
func turnReadOnly(ctx context.Context, in *instance, d time.Duration) error {
	postgresBusy.Lock()
	defer postgresBusy.Unlock()
	set := func(value string) error {
		return in.rig.postgres.Exec(ctx, "ALTER SYSTEM SET default_transaction_read_only = "+value, "SELECT pg_reload_conf()")
	}
	stopWatching := in.database.Watch("C" + pgerrcode.ReadOnlySQLTransaction + "\x00") // the field of an error that has its code
	if err := set("on"); err != nil {
		return err
	}
	pace.Sleep(ctx, d/2)
	if err := set("off"); err != nil {
		return err
	}
	return missedUnless(stopWatching())
}

// lockAccount holds an account's row in an open transaction, as a forgotten psql would. It misses unless a
// session waits for it.
func lockAccount(ctx context.Context, in *instance, d time.Duration) (err error) {
	postgresBusy.Lock()
	defer postgresBusy.Unlock()
	conn, err := pgx.Connect(ctx, in.rig.postgres.URL)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, conn.Close(ctx)) }()
	// It is an account that has just been used, so it is likely to be used again.
	const lock = `BEGIN; SELECT FROM payments.accounts WHERE (tenant_id, id) = (
		SELECT tenant_id, to_account_id FROM payments.transfers WHERE tenant_id = 'shop0' ORDER BY id DESC LIMIT 1) FOR UPDATE`
	const blocking = `SELECT EXISTS (SELECT FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY (pg_blocking_pids(pid)))`
	if _, err := conn.Exec(ctx, lock); err != nil {
		return err
	}
	end, blocked := time.Now().Add(2*d), false // some of these outlast a request's wait for a lock
	for !blocked && time.Now().Before(end) && pace.Sleep(ctx, 10*time.Millisecond) {
		if err := conn.QueryRow(ctx, blocking).Scan(&blocked); err != nil {
			return err
		}
	}
	pace.Sleep(ctx, time.Until(end))
	return missedUnless(blocked)
}
