// Package audit checks the books. It only reads, and shares neither code nor SQL
// with what writes them.
package audit

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
)

// Finding is a row that is wrong.
type Finding struct {
	Tenant string
	// Row is the row's id in the API, with its id in the database.
	Row     string
	Problem string
}

func (f Finding) String() string {
	if f.Tenant == "" {
		return f.Row + ": " + f.Problem
	}
	return fmt.Sprintf("tenant %s: %s: %s", f.Tenant, f.Row, f.Problem)
}

// read runs queries in a read-only transaction that none of the role's timeouts can end, and that sees every row.
func read[R any](ctx context.Context, pool *pgxpool.Pool, queries func(*paydb.Queries) ([]R, error)) (rows []R, err error) {
	err = pgx.BeginTxFunc(ctx, pool, pgx.TxOptions{AccessMode: pgx.ReadOnly}, func(tx pgx.Tx) error {
		q := paydb.New(tx)
		if err := cmp.Or(q.LiftStatementTimeout(ctx), q.LiftTransactionTimeouts(ctx)); err != nil {
			return err
		}
		if hidden, err := q.ListHiddenTables(ctx); err != nil {
			return err
		} else if len(hidden) > 0 {
			return fmt.Errorf("row-level security limits %s on %s; give that role a policy for all commands, with USING (true)", hidden[0].Role, hidden[0].Name)
		}
		rows, err = queries(q)
		return err
	})
	return rows, err
}

func name(kind id.Kind, u uuid.UUID) string { return fmt.Sprintf("%s (%s)", kind.Format(u), u) }

// Scope is the part of the books to check. Its zero value is all of them.
type Scope struct {
	// Tenant, unless it is empty, is the only tenant to check.
	Tenant string
	// Since, unless it is zero, leaves out the rows that have not changed since then.
	Since time.Time
}

// Books returns what is wrong with the books. Amounts are in minor units. With
// an error, it returns what it had found until then.
func Books(ctx context.Context, pool *pgxpool.Pool, scope Scope) ([]Finding, error) {
	return read(ctx, pool, func(q *paydb.Queries) (findings []Finding, err error) {
		tenants, err := q.ListTenantNames(ctx)
		if err != nil {
			return nil, err
		}
		if scope.Tenant != "" {
			if !slices.Contains(tenants, scope.Tenant) {
				return nil, fmt.Errorf("no tenant is named %q", scope.Tenant)
			}
			tenants = []string{scope.Tenant}
		}
		inUse := make([]paydb.FindTablesInUseRow, len(tenants))
		for i, tenant := range tenants { // before PlanForEachWindow, so that they share a plan
			if inUse[i], err = q.FindTablesInUse(ctx, tenant); err != nil {
				return nil, err
			}
		}
		if err := cmp.Or(q.AvoidNestedLoops(ctx), q.PlanForEachWindow(ctx)); err != nil {
			return nil, err
		}
		for i, tenant := range tenants {
			found, err := checkTenant(ctx, q, tenant, inUse[i], scope.Since)
			if findings = append(findings, found...); err != nil {
				return findings, err
			}
		}
		return findings, nil
	})
}

func checkTenant(ctx context.Context, q *paydb.Queries, tenant string, has paydb.FindTablesInUseRow, since time.Time) (findings []Finding, err error) {
	if has == (paydb.FindTablesInUseRow{}) {
		return nil, nil
	}
	w := window{tenant: tenant}
	if !since.IsZero() {
		w.since, w.firstID = &since, id.FirstAt(since)
		if w.olderIDs, err = q.ListOlderChanges(ctx, paydb.ListOlderChangesParams{TenantID: tenant, Since: w.since, FirstID: w.firstID}); err != nil {
			return nil, err
		}
	}
	for _, check := range checksFor(has) {
		found, err := check(ctx, q, w)
		if err != nil {
			return findings, err
		}
		findings = append(findings, found...)
	}
	return findings, nil
}
