-- name: LiftStatementTimeout :exec
-- The audit takes as long as the books are large, whatever limit its role has. Citus passes SET LOCAL on
-- to the workers, and not set_config.
SET LOCAL statement_timeout = 0;

-- name: LiftTransactionTimeouts :exec
-- See LiftStatementTimeout. Only PostgreSQL 17 and later have transaction_timeout.
SELECT set_config('idle_in_transaction_session_timeout', '0', true),
       CASE WHEN current_setting('transaction_timeout', true) IS NOT NULL THEN set_config('transaction_timeout', '0', true) END;

-- name: AvoidNestedLoops :exec
-- With AvoidMergeJoins, makes the audit use hash joins. A LIMIT or stale statistics make the others look
-- cheap, and since no index has a transfer's entries they would read a tenant's ledger once for each row.
SET LOCAL enable_nestloop = off;

-- name: AvoidMergeJoins :exec
-- See AvoidNestedLoops.
SET LOCAL enable_mergejoin = off;

-- name: AuditBalances :many
-- Finds accounts whose balance is not the sum of their entries. Like every audit query it scans whole
-- tables, locks nothing, and is one statement, so that it is right while traffic goes on.
SELECT a.tenant_id, a.id, a.balance, coalesce(sum(e.amount), 0)::text AS entries_sum
FROM payments.accounts a
LEFT JOIN payments.entries e ON e.tenant_id = a.tenant_id AND e.account_id = a.id
GROUP BY a.tenant_id, a.id, a.balance, a.entry_count
HAVING a.balance <> coalesce(sum(e.amount), 0) OR a.entry_count <> count(e.number)
LIMIT @max_rows;

-- name: AuditStatements :many
-- Finds entries that do not follow from the one before, or that overdraw their account.
SELECT e.tenant_id, e.account_id, e.number
FROM (
    SELECT tenant_id, account_id, number, amount, balance,
           coalesce(lag(balance) OVER statement, 0) AS previous_balance,
           coalesce(lag(number) OVER statement, 0) AS previous_number
    FROM payments.entries
    WINDOW statement AS (PARTITION BY tenant_id, account_id ORDER BY number)
) e
JOIN payments.accounts a ON a.tenant_id = e.tenant_id AND a.id = e.account_id
WHERE e.balance <> e.previous_balance::numeric + e.amount OR e.number <> e.previous_number + 1
   OR (e.balance < 0 AND NOT a.allow_negative)
LIMIT @max_rows;

-- name: AuditEntryTimes :many
-- Finds entries that are dated earlier than the one before.
SELECT e.tenant_id, e.account_id, e.number
FROM (
    SELECT tenant_id, account_id, number, created_at,
           lag(created_at) OVER (PARTITION BY tenant_id, account_id ORDER BY number) AS previous_created_at
    FROM payments.entries
) e
WHERE e.created_at < e.previous_created_at
LIMIT @max_rows;

-- name: AuditPairs :many
-- Finds sources whose entries are not two, in one currency, that sum to zero.
SELECT e.tenant_id, e.source, e.source_id, count(*) AS entries, sum(e.amount)::text AS entries_sum
FROM payments.entries e
LEFT JOIN payments.accounts a ON a.tenant_id = e.tenant_id AND a.id = e.account_id
GROUP BY e.tenant_id, e.source, e.source_id
HAVING count(a.id) <> 2 OR count(*) <> 2 OR sum(e.amount) <> 0 OR min(a.currency) <> max(a.currency)
LIMIT @max_rows;

-- name: AuditTransfers :many
-- Finds transfers that lack their own debit and credit.
SELECT t.tenant_id, t.id
FROM payments.transfers t
LEFT JOIN payments.entries e ON e.tenant_id = t.tenant_id AND e.source_id = t.id AND e.source = 'transfer'
GROUP BY t.tenant_id, t.id
HAVING count(*) FILTER (WHERE e.account_id = t.from_account_id AND e.amount = -t.amount) <> 1
    OR count(*) FILTER (WHERE e.account_id = t.to_account_id AND e.amount = t.amount) <> 1
LIMIT @max_rows;

-- name: AuditSources :many
-- Finds entries whose source does not exist, or has not succeeded.
SELECT e.tenant_id, e.source, e.source_id, e.account_id
FROM payments.entries e
LEFT JOIN payments.transfers t ON t.tenant_id = e.tenant_id AND t.id = e.source_id AND e.source = 'transfer'
LEFT JOIN payments.payments p ON p.tenant_id = e.tenant_id AND p.id = e.source_id AND e.source = 'payment' AND p.status = 'succeeded'
LEFT JOIN payments.refunds r ON r.tenant_id = e.tenant_id AND r.id = e.source_id AND e.source = 'refund' AND r.status = 'succeeded'
WHERE t.id IS NULL AND p.id IS NULL AND r.id IS NULL
LIMIT @max_rows;

-- name: AuditOrderTotals :many
-- Finds orders whose total is not that of their items.
SELECT o.tenant_id, o.id
FROM payments.orders o
LEFT JOIN payments.order_items i ON i.tenant_id = o.tenant_id AND i.order_id = o.id
GROUP BY o.tenant_id, o.id, o.total, o.item_count
HAVING o.total <> coalesce(sum(i.quantity::numeric * i.unit_price), 0) OR o.item_count <> count(i.number)
LIMIT @max_rows;

-- name: AuditOrderStatuses :many
-- Finds orders whose status is not that of their payments.
SELECT o.tenant_id, o.id
FROM payments.orders o
LEFT JOIN payments.payments p ON p.tenant_id = o.tenant_id AND p.order_id = o.id AND p.status <> 'failed'
GROUP BY o.tenant_id, o.id, o.status
HAVING count(p.id) <> (o.status IN ('paying', 'paid'))::integer
    OR count(*) FILTER (WHERE p.status = 'succeeded' AND p.amount = o.total) <> (o.status = 'paid')::integer
LIMIT @max_rows;

-- name: AuditPayments :many
-- Finds payments that succeeded without a credit to their account from a clearing account.
SELECT p.tenant_id, p.id
FROM payments.payments p
LEFT JOIN payments.entries e ON e.tenant_id = p.tenant_id AND e.source_id = p.id AND e.source = 'payment'
LEFT JOIN payments.accounts a ON a.tenant_id = e.tenant_id AND a.id = e.account_id
WHERE p.status = 'succeeded'
GROUP BY p.tenant_id, p.id
HAVING count(*) FILTER (WHERE e.account_id = p.account_id AND e.amount = p.amount) <> 1
    OR count(*) FILTER (WHERE a.clearing AND e.amount = -p.amount) <> 1
LIMIT @max_rows;

-- name: AuditRefunds :many
-- Finds refunds that succeeded without a debit from their payment's account to a clearing account.
SELECT r.tenant_id, r.id
FROM payments.refunds r
LEFT JOIN payments.payments p ON p.tenant_id = r.tenant_id AND p.id = r.payment_id
LEFT JOIN payments.entries e ON e.tenant_id = r.tenant_id AND e.source_id = r.id AND e.source = 'refund'
LEFT JOIN payments.accounts a ON a.tenant_id = e.tenant_id AND a.id = e.account_id
WHERE r.status = 'succeeded'
GROUP BY r.tenant_id, r.id
HAVING count(*) FILTER (WHERE e.account_id = p.account_id AND e.amount = -r.amount) <> 1
    OR count(*) FILTER (WHERE a.clearing AND e.amount = r.amount) <> 1
LIMIT @max_rows;

-- name: AuditRefundTotals :many
-- Finds payments whose refunded and reserved amounts are not those of their refunds.
SELECT p.tenant_id, p.id
FROM payments.payments p
LEFT JOIN payments.refunds r ON r.tenant_id = p.tenant_id AND r.payment_id = p.id
GROUP BY p.tenant_id, p.id, p.amount_refunded, p.amount_refunding
HAVING p.amount_refunded <> coalesce(sum(r.amount) FILTER (WHERE r.status = 'succeeded'), 0)
    OR p.amount_refunding <> coalesce(sum(r.amount) FILTER (WHERE r.status NOT IN ('succeeded', 'failed')), 0)
LIMIT @max_rows;

-- name: AuditHolds :many
-- Finds accounts whose holds are not those of the unsettled payments and refunds. A clearing account
-- holds the reverse of all the others in its currency.
SELECT h.tenant_id, h.id
FROM (
    SELECT a.tenant_id, a.id, a.clearing, a.reserved, a.incoming,
           coalesce(p.paying, 0) AS paying, coalesce(sum(p.paying) OVER currency, 0) AS all_paying,
           coalesce(p.refunding, 0) AS refunding, coalesce(sum(p.refunding) OVER currency, 0) AS all_refunding
    FROM payments.accounts a
    LEFT JOIN (
        SELECT tenant_id, account_id, sum(amount_refunding) AS refunding,
               sum(amount) FILTER (WHERE status NOT IN ('succeeded', 'failed')) AS paying
        FROM payments.payments
        GROUP BY tenant_id, account_id
    ) p ON p.tenant_id = a.tenant_id AND p.account_id = a.id
    WINDOW currency AS (PARTITION BY a.tenant_id, a.currency)
) h
WHERE h.incoming <> CASE WHEN h.clearing THEN h.all_refunding ELSE h.paying END
   OR h.reserved <> CASE WHEN h.clearing THEN h.all_paying ELSE h.refunding END
LIMIT @max_rows;

-- name: AuditIntents :many
-- Returns a page of one provider's payments and refunds, to compare with its books.
SELECT i.source, i.tenant_id, i.id, i.amount, i.currency, i.status, i.provider_reference, i.provider_id, i.digest, i.created_at,
       coalesce(p.provider_reference, '')::text AS charge_reference, coalesce(p.provider_id, '')::text AS charge_id
FROM payments.intents i
LEFT JOIN payments.refunds r ON r.tenant_id = i.tenant_id AND r.id = i.id
LEFT JOIN payments.payments p ON p.tenant_id = r.tenant_id AND p.id = r.payment_id
WHERE i.provider = @provider AND i.provider_reference > @after
ORDER BY i.provider_reference
LIMIT @max_rows;
