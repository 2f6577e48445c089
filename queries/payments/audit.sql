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
-- Finds entries whose source does not exist.
SELECT e.tenant_id, e.source, e.source_id, e.account_id
FROM payments.entries e
LEFT JOIN payments.transfers t ON t.tenant_id = e.tenant_id AND t.id = e.source_id AND e.source = 'transfer'
WHERE t.id IS NULL
LIMIT @max_rows;

-- name: AuditOrderTotals :many
-- Finds orders whose total is not that of their items.
SELECT o.tenant_id, o.id
FROM payments.orders o
LEFT JOIN payments.order_items i ON i.tenant_id = o.tenant_id AND i.order_id = o.id
GROUP BY o.tenant_id, o.id, o.total, o.item_count
HAVING o.total <> coalesce(sum(i.quantity::numeric * i.unit_price), 0) OR o.item_count <> count(i.number)
LIMIT @max_rows;
