package database

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sekali/sekali/db/idempotency"
	"github.com/sekali/sekali/db/migrator"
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

// Ready checks that the pool can write, that its role has every grant of sekali_run and sees every row, and
// that the schema is still one that this release can run on.
func Ready(ctx context.Context, pool *pgxpool.Pool) error {
	conn, err := idempotency.Acquire(ctx, pool)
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
	hidden, err := paydb.New(conn).ListHiddenTables(ctx)
	if err != nil {
		return err
	}
	if len(hidden) > 0 {
		return &NotReadyError{fmt.Sprintf("Row-level security limits %s on %s. Give that role a policy for all commands, with USING (true).", hidden[0].Role, hidden[0].Name)}
	}
	for _, track := range Tracks {
		if err := track.Recheck(ctx, conn); errors.Is(err, migrator.ErrAhead) || errors.Is(err, migrator.ErrOpenFunctions) {
			return &NotReadyError{fmt.Sprintf("This release cannot run on the database: %v.", Advise(err))}
		} else if err != nil {
			return err
		}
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
