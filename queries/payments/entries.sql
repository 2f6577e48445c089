-- name: PostEntries :exec
-- The only way that a balance changes. For each movement, in order, it writes a debit and a credit with
-- their running balances, and then leaves each account at its last one. Lock the accounts first.
-- An entry's time is taken after those locks, and is never before the previous entry's, even if the clock steps back.
WITH entry AS (
    INSERT INTO payments.entries (tenant_id, source, source_id, account_id, amount, number, balance, created_at)
    SELECT @tenant_id, @source::payments.source, movement.source_id, leg.account_id, leg.amount,
           a.entry_count + row_number() OVER earlier, a.balance + sum(leg.amount) OVER earlier,
           greatest(statement_timestamp(), previous.created_at)
    FROM (
        SELECT generate_subscripts(@source_ids::uuid[], 1) AS position, unnest(@source_ids::uuid[]) AS source_id,
               unnest(@from_account_ids::uuid[]) AS from_account_id, unnest(@to_account_ids::uuid[]) AS to_account_id,
               unnest(@amounts::bigint[]) AS amount
    ) AS movement
    CROSS JOIN LATERAL (
        VALUES (movement.from_account_id, -movement.amount), (movement.to_account_id, movement.amount)
    ) AS leg (account_id, amount)
    -- An unknown account leaves NULLs that fail the statement; an inner join would drop its leg.
    LEFT JOIN LATERAL (
        SELECT * FROM payments.accounts l WHERE l.tenant_id = @tenant_id AND l.id = leg.account_id LIMIT 1
    ) AS a ON true
    LEFT JOIN LATERAL (
        SELECT e.created_at FROM payments.entries e
        WHERE e.tenant_id = @tenant_id AND e.account_id = leg.account_id AND e.number = a.entry_count LIMIT 1
    ) AS previous ON true
    WINDOW earlier AS (PARTITION BY leg.account_id ORDER BY movement.position ROWS UNBOUNDED PRECEDING)
    RETURNING account_id, number, balance
)
-- Every one of these rows exists, so only the SET counts. An upsert finds each through the primary key
-- whatever the planner believes, where an UPDATE ... FROM may read all of the tenant's accounts.
INSERT INTO payments.accounts (tenant_id, id, balance, entry_count, name, currency, allow_negative)
SELECT DISTINCT ON (account_id) @tenant_id, account_id, balance, number, '', '', true
FROM entry
ORDER BY account_id, number DESC
ON CONFLICT (tenant_id, id) DO UPDATE SET balance = excluded.balance, entry_count = excluded.entry_count;

-- name: ListEntries :many
-- Returns a page of an account's statement, newest first.
SELECT * FROM payments.entries
WHERE tenant_id = @tenant_id AND account_id = @account_id AND number < @before
ORDER BY number DESC
LIMIT @max_rows;
