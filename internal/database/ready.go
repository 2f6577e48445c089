package database

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sekali/sekali/db/paydb"
)

// maxGrantsNamed keeps the message short for a role that has no grants at all.
const maxGrantsNamed = 5

// NotReadyError means that the database answers, but the service cannot do its work there.
type NotReadyError struct {
	// Cause is a whole sentence for the operator. It holds no address and no secret.
	Cause string
}

func (e *NotReadyError) Error() string { return e.Cause }

var errReadOnly = &NotReadyError{"The database is read-only. It is a standby, or default_transaction_read_only is on."}

// Ready checks, with one query, that the pool can write and that its role has every grant of sekali_run.
func Ready(ctx context.Context, pool *pgxpool.Pool) error {
	conn, err := pool.Acquire(ctx)
	if errors.Is(err, pgconn.ErrReadOnlyConnection) { // of several hosts, none that answers takes writes
		return errReadOnly
	}
	if err != nil {
		return err
	}
	defer conn.Release()

	var needed paydb.CheckReadinessParams
	for _, g := range runGrants {
		needed.Kinds, needed.Objects = append(needed.Kinds, g.kind), append(needed.Objects, g.object)
		needed.Privileges, needed.Columns = append(needed.Privileges, g.privilege), append(needed.Columns, g.column)
	}
	found, err := paydb.New(conn).CheckReadiness(ctx, needed)
	switch {
	case err != nil:
		return err
	case found.ReadOnly:
		_ = conn.Conn().Close(ctx) // a session can stay read-only after its database has stopped being so
		return errReadOnly
	case len(found.Missing) > 0:
		return missingGrants(found.Role, found.Missing)
	}
	return nil
}

func missingGrants(role string, positions []int32) error {
	var names []string
	for _, position := range positions[:min(len(positions), maxGrantsNamed)] {
		names = append(names, runGrants[position-1].String())
	}
	if more := len(positions) - len(names); more > 0 {
		names = append(names, fmt.Sprintf("and %d more", more))
	}
	return &NotReadyError{fmt.Sprintf("The database role %s lacks %s. `sekali migrate up` gives sekali_run the grants in schema/roles.",
		role, strings.Join(names, ", "))}
}
