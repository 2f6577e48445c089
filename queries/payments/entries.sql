-- name: ListEntriesOfSource :many
-- Returns the entries that a transfer, a payment or a refund has posted.
SELECT * FROM payments.entries WHERE tenant_id = @tenant_id AND source_id = @source_id ORDER BY account_id, number;

-- name: FindLastEntriesBefore :many
-- Returns the number and the balance of each account's last entry before a time, or zeros if there is none. Entries have
-- no gaps and never go back in time, so this is a binary search of the primary key. An account that has been idle since needs none.
WITH RECURSIVE search (account_id, low, high, balance) AS (
    SELECT a.id, CASE WHEN a.last_entry_at < @before::timestamptz THEN a.entry_count ELSE 0 END, a.entry_count,
           CASE WHEN a.last_entry_at < @before::timestamptz THEN a.balance ELSE 0 END
    FROM (SELECT unnest(@account_ids::uuid[]) AS id) AS wanted, LATERAL (
        SELECT o.id, o.last_entry_at, o.entry_count, o.balance FROM payments.accounts o WHERE o.tenant_id = @tenant_id::text AND o.id = wanted.id LIMIT 1
    ) AS a
    UNION ALL
    SELECT search.account_id,
           CASE WHEN middle.is_before THEN middle.number ELSE search.low END,
           CASE WHEN middle.is_before THEN search.high ELSE middle.number - 1 END,
           CASE WHEN middle.is_before THEN middle.balance ELSE search.balance END
    FROM search, LATERAL (
        SELECT e.number, e.balance, e.created_at < @before::timestamptz AS is_before FROM payments.entries e
        WHERE e.tenant_id = @tenant_id::text AND e.account_id = search.account_id AND e.number >= (search.low + search.high + 1) / 2
        ORDER BY e.number LIMIT 1 -- with = the planner could take another index while the table is small
    ) AS middle
    WHERE search.low < search.high
)
SELECT search.account_id::uuid AS account_id, search.low::bigint AS number, search.balance::bigint AS balance FROM search WHERE search.low = search.high;

-- name: DescribeTransfers :many
-- Returns the reference of each transfer, and the accounts that it took from and gave to.
SELECT t.id AS source_id, t.from_account_id AS debited, t.to_account_id AS credited, coalesce(t.reference, '')::text AS reference
FROM (SELECT unnest(@source_ids::uuid[]) AS id) AS wanted, LATERAL (
    SELECT * FROM payments.transfers o WHERE o.tenant_id = @tenant_id::text AND o.id = wanted.id LIMIT 1
) AS t;

-- name: DescribeSources :many
-- Is DescribeTransfers for the other sources, whose accounts only their entries show. A side that has several accounts is the nil id.
SELECT wanted.id::uuid AS source_id,
    (CASE WHEN sides.debited[1] = ALL(sides.debited) THEN sides.debited[1] ELSE '00000000-0000-0000-0000-000000000000' END)::uuid AS debited,
    (CASE WHEN sides.credited[1] = ALL(sides.credited) THEN sides.credited[1] ELSE '00000000-0000-0000-0000-000000000000' END)::uuid AS credited,
    coalesce(CASE sides.source
        WHEN 'payment' THEN (SELECT p.reference FROM payments.payments p WHERE p.tenant_id = @tenant_id::text AND p.id = wanted.id)
        WHEN 'refund' THEN (SELECT r.reference FROM payments.refunds r WHERE r.tenant_id = @tenant_id::text AND r.id = wanted.id)
        WHEN 'payout' THEN (SELECT o.reference FROM payments.payouts o WHERE o.tenant_id = @tenant_id::text AND o.id = wanted.id)
    END, '')::text AS reference
FROM (SELECT DISTINCT unnest(@source_ids::uuid[]) AS id) AS wanted, LATERAL (
    SELECT min(e.source) AS source, array_agg(e.account_id) FILTER (WHERE e.amount < 0) AS debited, array_agg(e.account_id) FILTER (WHERE e.amount > 0) AS credited
    FROM payments.entries e WHERE e.tenant_id = @tenant_id::text AND e.source_id = wanted.id
) AS sides;

-- name: WaitForPosting :exec
-- Waits for the transaction that is posting to an account, if there is one. The next takes its entries' time after
-- it has the account's lock, and so after this has begun.
SELECT 1 FROM payments.accounts WHERE tenant_id = @tenant_id AND id = @id FOR SHARE;
