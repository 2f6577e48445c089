// Package audit checks the books. It only reads, and shares neither code nor SQL
// with what writes them.
package audit

import (
	"cmp"
	"context"
	"fmt"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
)

// maxFindings is the most rows that one check reports.
const maxFindings = 1000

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

// read runs queries in a read-only transaction that none of the role's timeouts can end.
func read[R any](ctx context.Context, pool *pgxpool.Pool, queries func(*paydb.Queries) ([]R, error)) (rows []R, err error) {
	err = pgx.BeginTxFunc(ctx, pool, pgx.TxOptions{AccessMode: pgx.ReadOnly}, func(tx pgx.Tx) error {
		q := paydb.New(tx)
		if err := cmp.Or(q.LiftStatementTimeout(ctx), q.LiftTransactionTimeouts(ctx)); err != nil {
			return err
		}
		rows, err = queries(q)
		return err
	})
	return rows, err
}

type check func(context.Context, *paydb.Queries) ([]Finding, error)

// each turns a query for wrong rows into a check that describes each row.
func each[R any](query func(*paydb.Queries, context.Context, int32) ([]R, error), describe func(R) Finding) check {
	return func(ctx context.Context, q *paydb.Queries) ([]Finding, error) {
		rows, err := query(q, ctx, maxFindings)
		findings := make([]Finding, len(rows))
		for i, row := range rows {
			findings[i] = describe(row)
		}
		return findings, err
	}
}

func name(kind id.Kind, u uuid.UUID) string { return fmt.Sprintf("%s (%s)", kind.Format(u), u) }

var checks = []check{
	each((*paydb.Queries).AuditBalances, func(r paydb.AuditBalancesRow) Finding {
		return Finding{r.TenantID, name(id.Account, r.ID), fmt.Sprintf("does not match its entries: balance %d, entries %s", r.Balance, r.EntriesSum)}
	}),
	each((*paydb.Queries).AuditStatements, func(r paydb.AuditStatementsRow) Finding {
		return Finding{r.TenantID, name(id.Account, r.AccountID), fmt.Sprintf("entry %d does not follow from the one before, or overdraws it", r.Number)}
	}),
	each((*paydb.Queries).AuditEntryTimes, func(r paydb.AuditEntryTimesRow) Finding {
		return Finding{r.TenantID, name(id.Account, r.AccountID), fmt.Sprintf("entry %d is dated earlier than the one before", r.Number)}
	}),
	each((*paydb.Queries).AuditPairs, func(r paydb.AuditPairsRow) Finding {
		return Finding{r.TenantID, name(id.KindOf(r.Source), r.SourceID), fmt.Sprintf("is not one balanced pair: %d entries sum to %s", r.Entries, r.EntriesSum)}
	}),
	each((*paydb.Queries).AuditTransfers, func(r paydb.AuditTransfersRow) Finding {
		return Finding{r.TenantID, name(id.Transfer, r.ID), "lacks its debit or its credit"}
	}),
	each((*paydb.Queries).AuditSources, func(r paydb.AuditSourcesRow) Finding {
		return Finding{r.TenantID, name(id.KindOf(r.Source), r.SourceID), "does not exist or did not succeed, but has an entry in " + id.Account.Format(r.AccountID)}
	}),
	each((*paydb.Queries).AuditOrderTotals, func(r paydb.AuditOrderTotalsRow) Finding {
		return Finding{r.TenantID, name(id.Order, r.ID), "does not match its items"}
	}),
	each((*paydb.Queries).AuditOrderStatuses, func(r paydb.AuditOrderStatusesRow) Finding {
		return Finding{r.TenantID, name(id.Order, r.ID), "has a status that does not match its payments"}
	}),
	each((*paydb.Queries).AuditPayments, func(r paydb.AuditPaymentsRow) Finding {
		return Finding{r.TenantID, name(id.Payment, r.ID), "succeeded, but lacks its debit or its credit"}
	}),
	each((*paydb.Queries).AuditRefunds, func(r paydb.AuditRefundsRow) Finding {
		return Finding{r.TenantID, name(id.Refund, r.ID), "succeeded, but lacks its debit or its credit"}
	}),
	each((*paydb.Queries).AuditRefundTotals, func(r paydb.AuditRefundTotalsRow) Finding {
		return Finding{r.TenantID, name(id.Payment, r.ID), "does not match its refunds"}
	}),
	each((*paydb.Queries).AuditHolds, func(r paydb.AuditHoldsRow) Finding {
		return Finding{r.TenantID, name(id.Account, r.ID), "holds other amounts than its unsettled payments and refunds"}
	}),
}

// Books returns what is wrong with the books. Amounts are in minor units. With
// an error, it returns what it had found until then.
func Books(ctx context.Context, pool *pgxpool.Pool) ([]Finding, error) {
	return read(ctx, pool, func(q *paydb.Queries) (findings []Finding, err error) {
		if err := cmp.Or(q.AvoidNestedLoops(ctx), q.AvoidMergeJoins(ctx)); err != nil {
			return nil, err
		}
		for _, check := range checks {
			found, err := check(ctx, q)
			if err != nil {
				return findings, err
			}
			findings = append(findings, found...)
		}
		return findings, nil
	})
}
