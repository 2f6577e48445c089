package idempotency

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5/pgconn"
)

var (
	// ErrKeyReused means that the key was claimed by a request with another fingerprint.
	ErrKeyReused = errors.New("idempotency: the key was used for a different request")
	// ErrInFlight means that the first attempt is still running. Send the request again.
	ErrInFlight = errors.New("idempotency: the first request with this key is still running")
	// ErrUnavailable means overload, a busy row or a database that is away. Send the request again.
	ErrUnavailable = errors.New("idempotency: unavailable")
	// ErrOutcomeUnknown means that COMMIT was sent and not answered. Sending the
	// request again either replays it or runs it.
	ErrOutcomeUnknown = errors.New("idempotency: the commit was not answered")
)

// IsUnavailable reports whether err, from the engine or straight from pgx, is a
// passing failure that a retry may not meet.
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
	return network || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, pgconn.ErrConnClosed) ||
		errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled)
}

// unavailable marks err as one to retry, unless it already says so.
func unavailable(err error) error {
	if errors.Is(err, ErrUnavailable) || errors.Is(err, ErrOutcomeUnknown) || errors.Is(err, ErrInFlight) {
		return err
	}
	return fmt.Errorf("%w: %w", ErrUnavailable, err)
}

// classify marks the passing failures, and leaves every other error as it is.
func classify(err error) error {
	if err != nil && IsUnavailable(err) {
		return unavailable(err)
	}
	return err
}

func sqlState(err error) string {
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok {
		return pgErr.Code
	}
	return ""
}
