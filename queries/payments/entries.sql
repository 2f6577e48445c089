-- name: PostEntries :exec
-- The only way that a balance changes. For each movement, in order, it writes a debit and a credit with
-- their running balances, and then leaves each account at its last one. Lock the accounts first.
WITH movement AS (
    SELECT generate_subscripts(@source_ids::uuid[], 1) AS position, unnest(@source_ids::uuid[]) AS source_id,
           unnest(@from_account_ids::uuid[]) AS from_account_id, unnest(@to_account_ids::uuid[]) AS to_account_id,
           unnest(@amounts::bigint[]) AS amount
), leg AS (
    SELECT position, source_id, from_account_id AS account_id, -amount AS amount FROM movement
    UNION ALL
    SELECT position, source_id, to_account_id, amount FROM movement
), line AS (
    SELECT leg.account_id, leg.source_id, leg.amount, a.currency, a.allow_negative,
           a.balance + sum(leg.amount) OVER earlier AS balance,
           a.entry_count + row_number() OVER earlier AS number
    FROM leg
    -- An unknown account leaves NULLs that fail the statement; an inner join would drop its leg.
    LEFT JOIN LATERAL (
        SELECT * FROM payments.accounts l WHERE l.tenant_id = @tenant_id AND l.id = leg.account_id LIMIT 1
    ) AS a ON true
    WINDOW earlier AS (PARTITION BY leg.account_id ORDER BY leg.position ROWS UNBOUNDED PRECEDING)
), entry AS (
    INSERT INTO payments.entries (tenant_id, account_id, number, amount, balance, source, source_id)
    SELECT @tenant_id, account_id, number, amount, balance, @source::payments.source, source_id FROM line
)
-- Every one of these rows exists. An upsert finds each through the primary key whatever the planner
-- believes, where an UPDATE ... FROM may read all of the tenant's accounts.
INSERT INTO payments.accounts (tenant_id, id, name, currency, allow_negative, balance, entry_count)
SELECT DISTINCT ON (account_id) @tenant_id, account_id, '', currency, allow_negative, balance, number
FROM line
ORDER BY account_id, number DESC
ON CONFLICT (tenant_id, id) DO UPDATE SET balance = excluded.balance, entry_count = excluded.entry_count;

-- name: ListEntries :many
-- Returns a page of an account's statement, newest first.
SELECT * FROM payments.entries
WHERE tenant_id = @tenant_id AND account_id = @account_id AND number < @before
ORDER BY number DESC
LIMIT @max_rows;
