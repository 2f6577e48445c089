package audit

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/sekali/sekali/db/paydb"
	"github.com/sekali/sekali/internal/id"
)

// maxFindings is the most rows that one check reports for one tenant.
const maxFindings = 1000

// window is the rows of one tenant that are checked: the entries since a time, the rows from firstID on,
// and the older rows that have changed. With only a tenant, it is all of them.
type window struct {
	tenant   string
	since    *time.Time
	firstID  uuid.UUID
	olderIDs []uuid.UUID
}

// The parameters of every audit query have one of these shapes.
type (
	byID = struct {
		TenantID string
		FirstID  uuid.UUID
		OlderIds []uuid.UUID //nolint:revive // sqlc names it
		MaxRows  int32
	}
	byTenant = struct {
		TenantID string
		MaxRows  int32
	}
	byTime = struct {
		TenantID string
		Since    *time.Time
		MaxRows  int32
	}
)

type check func(context.Context, *paydb.Queries, window) ([]Finding, error)

// each turns a query for wrong rows into a check that describes each row.
func each[P, R any](hasRows bool, query func(*paydb.Queries, context.Context, P) ([]R, error), params func(window) P, describe func(R) (row, problem string)) check {
	return func(ctx context.Context, q *paydb.Queries, w window) ([]Finding, error) {
		if !hasRows {
			return nil, nil
		}
		rows, err := query(q, ctx, params(w))
		findings := make([]Finding, len(rows))
		for i, r := range rows {
			row, problem := describe(r)
			findings[i] = Finding{w.tenant, row, problem}
		}
		return findings, err
	}
}

func ids[P ~byID](w window) P             { return P{w.tenant, w.firstID, w.olderIDs, maxFindings} }
func times[P ~byTime](w window) P         { return P{w.tenant, w.since, maxFindings} }
func wholeTenant[P ~byTenant](w window) P { return P{w.tenant, maxFindings} }

// says describes the rows of a query that returns only ids.
func says(kind id.Kind, problem string) func(uuid.UUID) (string, string) {
	return func(u uuid.UUID) (string, string) { return name(kind, u), problem }
}

// checksFor returns the checks of a tenant. Each one runs only if the tenant has rows of the kind that it could report,
// because planning its query takes far longer than finding no rows.
func checksFor(has paydb.FindTablesInUseRow) []check {
	hasIntents := has.Payments || has.Refunds || has.Payouts
	return []check{
		each(has.Accounts, (*paydb.Queries).AuditBalances, times, func(r paydb.AuditBalancesRow) (string, string) {
			return name(id.Account, r.ID), fmt.Sprintf("does not match its entries: balance %d, entries %s", r.Balance, r.EntriesSum)
		}),
		each(has.Entries, (*paydb.Queries).AuditStatements, times, func(r paydb.AuditStatementsRow) (string, string) {
			if r.WasFrozen {
				return name(id.Account, r.ID), fmt.Sprintf("entry %d is a transfer out of it while it was frozen", r.Number)
			} else if r.GoesBack {
				return name(id.Account, r.ID), fmt.Sprintf("entry %d is dated earlier than the one before", r.Number)
			}
			return name(id.Account, r.ID), fmt.Sprintf("entry %d does not follow from the one before, or overdraws it", r.Number)
		}),
		each(has.Entries, (*paydb.Queries).AuditPairs, ids, func(r paydb.AuditPairsRow) (string, string) {
			return name(id.KindOf(r.Source), r.SourceID), fmt.Sprintf("is not in balanced pairs: %d entries sum to %s", r.Entries, r.EntriesSum)
		}),
		each(has.Transfers, (*paydb.Queries).AuditTransfers, ids, says(id.Transfer, "lacks its debit or its credit")),
		each(has.Entries, (*paydb.Queries).AuditSources, ids, func(r paydb.AuditSourcesRow) (string, string) {
			return name(id.KindOf(r.Source), r.SourceID), "does not exist or did not succeed, but has an entry in " + id.Account.Format(r.AccountID)
		}),
		each(has.Transactions, (*paydb.Queries).AuditTransactions, ids, says(id.Transaction, "lists a transfer that does not exist or is not part of it")),
		each(has.Transfers, (*paydb.Queries).AuditTransactionMembers, ids, says(id.Transaction, "does not exist, or does not list a transfer that is part of it")),
		each(has.Transactions, (*paydb.Queries).AuditReversals, ids, says(id.Transaction, "does not mirror what it reverses, or is not its only reversal")),
		each(has.Holds, (*paydb.Queries).AuditCaptures, ids, says(id.Hold, "has a transaction that does not move the captured amount out of its account")),
		each(has.Orders, (*paydb.Queries).AuditOrderTotals, ids, says(id.Order, "does not match its items")),
		each(has.Orders, (*paydb.Queries).AuditOrderStatuses, ids, says(id.Order, "has a status that does not match its payments")),
		each(hasIntents || has.Adjustments, (*paydb.Queries).AuditParts, ids, func(r paydb.AuditPartsRow) (string, string) {
			return name(id.KindOf(r.Source), r.ID), "succeeded, but its entries do not match its amount and splits"
		}),
		each(has.Adjustments, (*paydb.Queries).AuditAdjustments, ids, says(id.Adjustment, "does not match the payment, refund, payout or dispute that it adjusts")),
		each(has.Payments, (*paydb.Queries).AuditRefundTotals, ids, says(id.Payment, "does not match its refunds and adjustments")),
		each(has.Payments, (*paydb.Queries).AuditRefundShares, ids, func(r paydb.AuditRefundSharesRow) (string, string) {
			return name(id.Payment, r.ID), "takes back more from " + id.Account.Format(r.AccountID) + " than it gave it"
		}),
		each(has.Feeds, (*paydb.Queries).AuditFeed, times, func(lastPosition int64) (string, string) {
			return "the feed", fmt.Sprintf("does not have exactly one event at each position up to %d", lastPosition)
		}),
		each(has.Accounts, (*paydb.Queries).AuditReservations, wholeTenant, says(id.Account, "reserves or expects other amounts than its open holds and unsettled payments, refunds and payouts")),
		each(has.Accounts, (*paydb.Queries).AuditDebts, wholeTenant, func(r paydb.AuditDebtsRow) (string, string) {
			return "the shortfall account in " + r.Currency, fmt.Sprintf("does not match what the accounts owe: it lacks %s, and they owe %s", r.Lacks, r.Owed)
		}),
		each(has.Accounts, (*paydb.Queries).AuditFutureEntries, wholeTenant, func(r paydb.AuditFutureEntriesRow) (string, string) {
			return name(id.Account, r.ID), "has entries that are dated in the future, at " + r.Dated.UTC().Format(time.RFC3339)
		}),
		each(hasIntents, (*paydb.Queries).AuditIntentTimes, ids, func(r paydb.AuditIntentTimesRow) (string, string) {
			if r.InFuture {
				return name(id.KindOf(r.Source), r.ID), "is dated in the future"
			}
			return name(id.KindOf(r.Source), r.ID), "has a succeeded_at that does not match its status"
		}),
	}
}
