package idempotency

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"runtime/debug"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/sekali/sekali/db/idempotency/internal/pipe"
)

var (
	// ErrKeyReused means that the key was claimed by a request with another fingerprint.
	ErrKeyReused = errors.New("idempotency: the key was used for a different request")
	// ErrKeyCancelled means that the key was cancelled before any request claimed it. Nothing ran.
	ErrKeyCancelled = errors.New("idempotency: the key was cancelled")
	// ErrKeyExpired means that the key has no answer, and that [Request.FirstSent] is
	// so long ago that it may have had one. Nothing ran.
	ErrKeyExpired = errors.New("idempotency: the request was first sent too long ago")
	// ErrFirstSentAhead means that the key has no answer, and that [Request.FirstSent] is so
	// far in the future that a retry could outlive the answer unnoticed. Nothing ran.
	ErrFirstSentAhead = errors.New("idempotency: the time at which the request was first sent is in the future")
	// ErrInFlight means that the first attempt is still running. Send the request again.
	ErrInFlight = errors.New("idempotency: the first request with this key is still running")
	// ErrUnavailable means overload, a locked row or an unreachable database. Send the request again.
	ErrUnavailable = errors.New("idempotency: unavailable")
	// ErrTimeout is the [ErrUnavailable] of a handler that ran for longer than [Config.Timeout].
	ErrTimeout = fmt.Errorf("%w: the handler ran for longer than the engine's Timeout", ErrUnavailable)
	// ErrAttemptFailed is the [ErrUnavailable] of an [External] whose own code failed or panicked
	// after the intent had committed. The intent is attempted again, less and less often.
	ErrAttemptFailed = fmt.Errorf("%w: making an outside call, or recording its result, failed", ErrUnavailable)
	// ErrOutcomeUnknown means that COMMIT was sent and not answered. Sending the
	// request again either replays it or runs it.
	ErrOutcomeUnknown = errors.New("idempotency: the commit was not answered")

	// errKeyLocked is the ErrInFlight of a claim that has waited for the first attempt until its lock timeout.
	errKeyLocked = fmt.Errorf("%w", ErrInFlight)
)

// busyError says that a request was left out of its group, because another transaction has locked a row that it needs.
type busyError struct{ row string }

func (busyError) Error() string {
	return "idempotency: another transaction has locked a row that the request needs"
}

func (busyError) Unwrap() error { return ErrUnavailable }

// IsUnavailable reports whether err, from the engine or straight from pgx, is a
// temporary failure that a retry may not meet.
func IsUnavailable(err error) bool {
	if _, ok := errors.AsType[*pgconn.ConnectError](err); ok || errors.Is(err, ErrUnavailable) {
		return true
	}
	if code := sqlState(err); code != "" {
		return pgerrcode.IsConnectionException(code) || pgerrcode.IsInsufficientResources(code) ||
			pgerrcode.IsOperatorIntervention(code) || pgerrcode.IsSystemError(code) ||
			pgerrcode.IsTransactionRollback(code) || code == pgerrcode.LockNotAvailable ||
			code == pgerrcode.ReadOnlySQLTransaction || code == pgerrcode.IdleInTransactionSessionTimeout
	}
	_, network := errors.AsType[*net.OpError](err)
	return network || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, pgconn.ErrConnClosed) || errors.Is(err, driver.ErrBadConn) ||
		errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled)
}

// unavailable marks err as one to retry, unless it already says so.
func unavailable(err error) error {
	if errors.Is(err, ErrUnavailable) || errors.Is(err, ErrOutcomeUnknown) || errors.Is(err, ErrInFlight) {
		return err
	}
	return fmt.Errorf("%w: %w", ErrUnavailable, err)
}

// isConflict reports whether another transaction caused err, so that running again may succeed.
func isConflict(err error) bool {
	_, busy := errors.AsType[busyError](err)
	return busy || pipe.IsConflict(sqlState(err))
}

// isLockTimeout reports whether a wait for another transaction's lock was cut short.
func isLockTimeout(err error) bool {
	_, busy := errors.AsType[busyError](err)
	return busy || errors.Is(err, errKeyLocked) || sqlState(err) == pgerrcode.LockNotAvailable
}

// recoverAsError is deferred where a panic in the caller's code would otherwise end the process.
func recoverAsError(err *error) {
	if p := recover(); p != nil {
		*err = fmt.Errorf("idempotency: panic: %v\n%s", p, debug.Stack())
	}
}

// sqlState returns the code of an error from PostgreSQL, through pgx or any other driver, or else "".
func sqlState(err error) string {
	if coded, ok := errors.AsType[interface {
		error
		SQLState() string
	}](err); ok {
		return coded.SQLState()
	}
	return ""
}
