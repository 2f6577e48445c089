-- name: LiftStatementTimeout :exec
-- The audit takes as long as the books are large, whatever limit its role has. Citus passes SET LOCAL on
-- to the workers, and not set_config.
SET LOCAL statement_timeout = 0;

-- name: LiftTransactionTimeouts :exec
-- See LiftStatementTimeout. Only PostgreSQL 17 and later have transaction_timeout.
SELECT set_config('idle_in_transaction_session_timeout', '0', true),
       CASE WHEN current_setting('transaction_timeout', true) IS NOT NULL THEN set_config('transaction_timeout', '0', true) END;

-- name: AvoidNestedLoops :exec
-- Makes the audit join by hashing. A LIMIT or stale statistics make a nested loop look cheap even when it
-- would read all of a tenant's rows once for each row.
SET LOCAL enable_nestloop = off;

-- name: PlanForEachWindow :exec
-- Makes each audit query be planned for its own tenant and window, and never compiled.
SELECT set_config('plan_cache_mode', 'force_custom_plan', true), set_config('jit', 'off', true);

-- name: FindTablesInUse :one
-- Reports which tables have a row of one tenant. Each ORDER BY leads to the primary key, where a scan could read
-- a whole table and find none. So one plan suits every tenant.
SELECT
    ((SELECT 1 FROM payments.accounts t WHERE t.tenant_id = @tenant_id::text ORDER BY t.id LIMIT 1) IS NOT NULL)::boolean AS accounts,
    ((SELECT 1 FROM payments.entries t WHERE t.tenant_id = @tenant_id::text ORDER BY t.account_id LIMIT 1) IS NOT NULL)::boolean AS entries,
    ((SELECT 1 FROM payments.transfers t WHERE t.tenant_id = @tenant_id::text ORDER BY t.id LIMIT 1) IS NOT NULL)::boolean AS transfers,
    ((SELECT 1 FROM payments.transactions t WHERE t.tenant_id = @tenant_id::text ORDER BY t.id LIMIT 1) IS NOT NULL)::boolean AS transactions,
    ((SELECT 1 FROM payments.holds t WHERE t.tenant_id = @tenant_id::text ORDER BY t.id LIMIT 1) IS NOT NULL)::boolean AS holds,
    ((SELECT 1 FROM payments.orders t WHERE t.tenant_id = @tenant_id::text ORDER BY t.id LIMIT 1) IS NOT NULL)::boolean AS orders,
    ((SELECT 1 FROM payments.payments t WHERE t.tenant_id = @tenant_id::text ORDER BY t.id LIMIT 1) IS NOT NULL)::boolean AS payments,
    ((SELECT 1 FROM payments.refunds t WHERE t.tenant_id = @tenant_id::text ORDER BY t.id LIMIT 1) IS NOT NULL)::boolean AS refunds,
    ((SELECT 1 FROM payments.payouts t WHERE t.tenant_id = @tenant_id::text ORDER BY t.id LIMIT 1) IS NOT NULL)::boolean AS payouts,
    ((SELECT 1 FROM payments.adjustments t WHERE t.tenant_id = @tenant_id::text ORDER BY t.id LIMIT 1) IS NOT NULL)::boolean AS adjustments,
    EXISTS (SELECT FROM payments.feeds t WHERE t.tenant_id = @tenant_id::text) AS feeds;

-- name: ListOlderChanges :many
-- Returns the ids, below first_id, of the rows that have had an entry or an event since a time.
--
-- The audit queries below each check one tenant. They take the rows from first_id on and these older ones,
-- or the entries since that time. Each locks nothing and is one statement, so it is right while traffic goes on.
SELECT DISTINCT changed.id::uuid
FROM (
    SELECT e.source_id AS id
    FROM payments.accounts a, LATERAL (
        SELECT n.source_id FROM payments.entries n
        WHERE n.tenant_id = @tenant_id AND n.account_id = a.id AND n.number > coalesce((
            SELECT b.number FROM payments.entries b
            WHERE b.tenant_id = @tenant_id AND b.account_id = a.id AND b.created_at < sqlc.narg(since)::timestamptz
            ORDER BY b.number DESC LIMIT 1
        ), 0)
        ORDER BY n.number
    ) e
    WHERE a.tenant_id = @tenant_id AND (a.last_entry_at < sqlc.narg(since)::timestamptz) IS NOT TRUE
    UNION ALL
    SELECT unnest(ARRAY[v.resource_id, v.parent_id]) FROM payments.events v WHERE v.tenant_id = @tenant_id AND v.id >= @first_id::uuid
) changed
WHERE changed.id < @first_id::uuid;

-- name: AuditBalances :many
-- Finds accounts whose balance is not the sum of their entries. The last entry before the window stands for all before it.
SELECT a.id, a.balance, (coalesce(opening.balance, 0) + later.amount)::text AS entries_sum
FROM payments.accounts a
LEFT JOIN LATERAL (
    SELECT b.number, b.balance FROM payments.entries b
    WHERE b.tenant_id = @tenant_id AND b.account_id = a.id AND b.created_at < sqlc.narg(since)::timestamptz
    ORDER BY b.number DESC LIMIT 1
) opening ON true
CROSS JOIN LATERAL (
    SELECT coalesce(sum(e.amount), 0) AS amount, count(*) AS entries
    FROM (
        SELECT n.amount FROM payments.entries n
        WHERE n.tenant_id = @tenant_id AND n.account_id = a.id AND n.number > coalesce(opening.number, 0)
        ORDER BY n.number
    ) e
) later
WHERE a.tenant_id = @tenant_id AND (a.last_entry_at < sqlc.narg(since)::timestamptz) IS NOT TRUE
  AND (a.balance <> coalesce(opening.balance, 0) + later.amount OR a.entry_count <> coalesce(opening.number, 0) + later.entries)
LIMIT @max_rows;

-- name: AuditStatements :many
-- Finds entries that do not follow from the one before, are dated earlier than it, overdraw their account, or are transfers out of a frozen one.
SELECT a.id, e.number, coalesce(e.created_at < e.previous_created_at, false)::boolean AS goes_back,
       coalesce(a.frozen AND e.is_transfer_out AND e.number > a.frozen_changed_after, false)::boolean AS was_frozen
FROM payments.accounts a
LEFT JOIN LATERAL (
    SELECT b.number, b.balance FROM payments.entries b
    WHERE b.tenant_id = @tenant_id AND b.account_id = a.id AND b.created_at < sqlc.narg(since)::timestamptz
    ORDER BY b.number DESC LIMIT 1
) opening ON true
CROSS JOIN LATERAL (
    SELECT n.number, n.amount, n.balance, n.created_at, n.source = 'transfer' AND n.amount < 0 AS is_transfer_out,
           coalesce(lag(n.balance) OVER statement, opening.balance, 0)::bigint AS previous_balance,
           coalesce(lag(n.number) OVER statement, opening.number, 0)::bigint AS previous_number,
           lag(n.created_at) OVER statement AS previous_created_at
    FROM payments.entries n
    WHERE n.tenant_id = @tenant_id AND n.account_id = a.id AND n.number > coalesce(opening.number, 0)
    WINDOW statement AS (ORDER BY n.number)
) e
WHERE a.tenant_id = @tenant_id AND (a.last_entry_at < sqlc.narg(since)::timestamptz) IS NOT TRUE
  AND (e.balance <> e.previous_balance::numeric + e.amount OR e.number <> e.previous_number + 1
       OR e.created_at < e.previous_created_at
       OR (e.balance < 0 AND NOT a.allow_negative AND e.number > coalesce(a.allow_negative_changed_after, 0))
       OR (a.frozen AND e.is_transfer_out AND e.number > a.frozen_changed_after))
LIMIT @max_rows;

-- name: AuditPairs :many
-- Finds sources whose entries are not pairs, in one currency, that sum to zero. A transfer has one pair.
SELECT e.source, e.source_id, count(*) AS entries, sum(e.amount)::text AS entries_sum
FROM payments.entries e
LEFT JOIN payments.accounts a ON a.tenant_id = @tenant_id AND a.id = e.account_id
WHERE e.tenant_id = @tenant_id AND (e.source_id >= @first_id::uuid OR e.source_id = ANY(@older_ids::uuid[]))
GROUP BY e.source, e.source_id
HAVING count(a.id) <> count(*) OR count(*) <> 2 * count(*) FILTER (WHERE e.amount > 0) OR (e.source = 'transfer' AND count(*) <> 2)
    OR sum(e.amount) <> 0 OR min(a.currency) <> max(a.currency)
LIMIT @max_rows;

-- name: AuditTransfers :many
-- Finds transfers that lack their own debit and credit.
SELECT t.id
FROM payments.transfers t
LEFT JOIN payments.entries e ON e.source_id = t.id AND e.source = 'transfer'
    AND e.tenant_id = @tenant_id AND (e.source_id >= @first_id::uuid OR e.source_id = ANY(@older_ids::uuid[]))
WHERE t.tenant_id = @tenant_id AND (t.id >= @first_id::uuid OR t.id = ANY(@older_ids::uuid[]))
GROUP BY t.id
HAVING count(*) FILTER (WHERE e.account_id = t.from_account_id AND e.amount = -t.amount) <> 1
    OR count(*) FILTER (WHERE e.account_id = t.to_account_id AND e.amount = t.amount) <> 1
LIMIT @max_rows;

-- name: AuditSources :many
-- Finds entries whose source does not exist, or has not succeeded.
SELECT e.source, e.source_id, e.account_id
FROM payments.entries e
LEFT JOIN payments.transfers t ON t.id = e.source_id AND e.source = 'transfer'
    AND t.tenant_id = @tenant_id AND (t.id >= @first_id::uuid OR t.id = ANY(@older_ids::uuid[]))
LEFT JOIN payments.payments p ON p.id = e.source_id AND e.source = 'payment' AND p.status = 'succeeded'
    AND p.tenant_id = @tenant_id AND (p.id >= @first_id::uuid OR p.id = ANY(@older_ids::uuid[]))
LEFT JOIN payments.refunds r ON r.id = e.source_id AND e.source = 'refund' AND r.status = 'succeeded'
    AND r.tenant_id = @tenant_id AND (r.id >= @first_id::uuid OR r.id = ANY(@older_ids::uuid[]))
LEFT JOIN payments.payouts o ON o.id = e.source_id AND e.source = 'payout' AND o.status = 'succeeded'
    AND o.tenant_id = @tenant_id AND (o.id >= @first_id::uuid OR o.id = ANY(@older_ids::uuid[]))
LEFT JOIN payments.adjustments a ON a.id = e.source_id AND e.source = 'adjustment'
    AND a.tenant_id = @tenant_id AND (a.id >= @first_id::uuid OR a.id = ANY(@older_ids::uuid[]))
WHERE e.tenant_id = @tenant_id AND (e.source_id >= @first_id::uuid OR e.source_id = ANY(@older_ids::uuid[]))
  AND a.id IS NULL AND t.id IS NULL AND p.id IS NULL AND r.id IS NULL AND o.id IS NULL
LIMIT @max_rows;

-- name: AuditTransactions :many
-- Finds transactions that list a transfer twice, or one that does not exist or does not point back.
SELECT x.id
FROM payments.transactions x
WHERE x.tenant_id = @tenant_id AND (x.id >= @first_id::uuid OR x.id = ANY(@older_ids::uuid[]))
  AND cardinality(x.transfer_ids) <> (
      SELECT count(*) FROM payments.transfers t WHERE t.tenant_id = @tenant_id AND t.id = ANY(x.transfer_ids) AND t.transaction_id = x.id)
LIMIT @max_rows;

-- name: AuditTransactionMembers :many
-- Finds transactions that do not exist, or do not list a transfer that points to them.
SELECT members.transaction_id::uuid
FROM (
    SELECT t.transaction_id, array_agg(t.id) AS ids FROM payments.transfers t
    WHERE t.tenant_id = @tenant_id AND (t.id >= @first_id::uuid OR t.id = ANY(@older_ids::uuid[])) AND t.transaction_id IS NOT NULL
    GROUP BY t.transaction_id
) members
WHERE (members.ids <@ (SELECT x.transfer_ids FROM payments.transactions x WHERE x.tenant_id = @tenant_id AND x.id = members.transaction_id)) IS NOT TRUE
LIMIT @max_rows;

-- name: AuditReversals :many
-- Finds reversals whose transfers are not their originals turned round, in reverse order, or that are not
-- recorded as the one reversal of each original.
SELECT x.id
FROM payments.transactions x
CROSS JOIN LATERAL (
    SELECT coalesce(
        (SELECT o.transfer_ids FROM payments.transactions o WHERE o.tenant_id = @tenant_id AND o.id = x.reversed_transaction_id),
        ARRAY[x.reversed_transfer_id]) AS ids
    OFFSET 0 -- look the original up once
) originals
WHERE x.tenant_id = @tenant_id AND (x.id >= @first_id::uuid OR x.id = ANY(@older_ids::uuid[])) AND x.is_reversal
  AND (cardinality(x.transfer_ids) <> cardinality(originals.ids) OR EXISTS (
      SELECT FROM (SELECT unnest(x.transfer_ids) AS id, generate_series(cardinality(x.transfer_ids), 1, -1) AS original_place) leg
      WHERE ((SELECT (t.to_account_id, t.from_account_id, t.amount, t.currency)::text FROM payments.transfers t WHERE t.tenant_id = @tenant_id AND t.id = leg.id)
           = (SELECT (t.from_account_id, t.to_account_id, t.amount, t.currency)::text FROM payments.transfers t WHERE t.tenant_id = @tenant_id AND t.id = originals.ids[leg.original_place])
         AND x.id = (SELECT r.reversal_id FROM payments.reversed_transfers r WHERE r.tenant_id = @tenant_id AND r.transfer_id = originals.ids[leg.original_place])
      ) IS NOT TRUE))
LIMIT @max_rows;

-- name: AuditCaptures :many
-- Finds captured holds whose transaction does not move amount_captured, all of it out of the hold's account.
SELECT h.id
FROM payments.holds h
WHERE h.tenant_id = @tenant_id AND (h.id >= @first_id::uuid OR h.id = ANY(@older_ids::uuid[])) AND h.status = 'captured'
  AND (
      SELECT sum(t.amount) = h.amount_captured AND bool_and(t.from_account_id = h.from_account_id)
      FROM payments.transfers t
      WHERE t.tenant_id = @tenant_id
        AND t.id = ANY((SELECT x.transfer_ids FROM payments.transactions x WHERE x.tenant_id = @tenant_id AND x.id = h.transaction_id)::uuid[])
  ) IS NOT TRUE
LIMIT @max_rows;

-- name: AuditOrderTotals :many
-- Finds orders whose total is not that of their items.
SELECT o.id
FROM payments.orders o
LEFT JOIN payments.order_items i ON i.order_id = o.id
    AND i.tenant_id = @tenant_id AND (i.order_id >= @first_id::uuid OR i.order_id = ANY(@older_ids::uuid[]))
WHERE o.tenant_id = @tenant_id AND (o.id >= @first_id::uuid OR o.id = ANY(@older_ids::uuid[]))
GROUP BY o.id, o.total, o.item_count
HAVING o.total <> coalesce(sum(i.quantity::numeric * i.unit_price), 0) OR o.item_count <> count(i.number)
LIMIT @max_rows;

-- name: AuditOrderStatuses :many
-- Finds orders whose status is not that of their payments.
SELECT o.id
FROM payments.orders o
LEFT JOIN payments.payments p ON p.order_id = o.id AND p.status <> 'failed'
    AND p.tenant_id = @tenant_id AND (p.order_id >= @first_id::uuid OR p.order_id = ANY(@older_ids::uuid[]))
WHERE o.tenant_id = @tenant_id AND (o.id >= @first_id::uuid OR o.id = ANY(@older_ids::uuid[]))
GROUP BY o.id, o.status
HAVING count(p.id) <> (o.status IN ('paying', 'paid'))::integer
    OR count(*) FILTER (WHERE p.status = 'succeeded' AND p.amount = o.total) <> (o.status = 'paid')::integer
LIMIT @max_rows;

-- name: AuditParts :many
-- Finds intents that succeeded, and adjustments, whose entries do not move each account by its part and their clearing
-- account, shown as NULL, by the whole. Each split moves its amount off the source's own account, as the liable account does, and each shortfall
-- moves its amount from its account to the shortfall account, shown as the nil id.
WITH settled AS (
    SELECT 'payment'::payments.source AS source, p.id, 1 AS sign, p.account_id, p.amount, p.split_account_ids, p.split_amounts,
           '{}'::uuid[] AS shortfall_account_ids, '{}'::bigint[] AS shortfall_amounts, false AS is_payout
    FROM payments.payments p
    WHERE p.tenant_id = @tenant_id AND (p.id >= @first_id::uuid OR p.id = ANY(@older_ids::uuid[])) AND p.status = 'succeeded'
    UNION ALL
    SELECT 'refund', r.id, -1, (SELECT p.account_id FROM payments.payments p WHERE p.tenant_id = @tenant_id AND p.id = r.payment_id),
           r.amount, r.split_account_ids || r.liable_account_id, r.split_amounts || r.liable_amount, r.shortfall_account_ids, r.shortfall_amounts, false
    FROM payments.refunds r
    WHERE r.tenant_id = @tenant_id AND (r.id >= @first_id::uuid OR r.id = ANY(@older_ids::uuid[])) AND r.status = 'succeeded'
    UNION ALL
    SELECT 'payout', o.id, -1, o.account_id, o.amount, '{}', '{}', '{}', '{}', true
    FROM payments.payouts o
    WHERE o.tenant_id = @tenant_id AND (o.id >= @first_id::uuid OR o.id = ANY(@older_ids::uuid[])) AND o.status = 'succeeded'
    UNION ALL
    SELECT 'adjustment', j.id, sign(j.amount)::integer, j.account_id, abs(j.amount), j.split_account_ids || j.liable_account_id, j.split_amounts || j.liable_amount,
           j.shortfall_account_ids, j.shortfall_amounts, j.payout_id IS NOT NULL
    FROM payments.adjustments j
    WHERE j.tenant_id = @tenant_id AND (j.id >= @first_id::uuid OR j.id = ANY(@older_ids::uuid[]))
)
SELECT DISTINCT change.source::payments.source AS source, change.id::uuid AS id
FROM (
    SELECT source, id, unnest(ARRAY[account_id, NULL] || split_account_ids) AS account_id,
           sign * unnest(ARRAY[amount - (SELECT coalesce(sum(split), 0) FROM unnest(split_amounts) AS split), -amount] || split_amounts::numeric[]) AS amount
    FROM settled
    UNION ALL
    SELECT source, id, unnest(ARRAY[account_id, '00000000-0000-0000-0000-000000000000']), sign * unnest(ARRAY[-amount, amount])
    FROM (SELECT source, id, sign, unnest(shortfall_account_ids) AS account_id, unnest(shortfall_amounts) AS amount FROM settled) AS shortfall
    UNION ALL
    SELECT e.source, e.source_id,
           CASE WHEN NOT a.clearing THEN a.id WHEN a.name = 'shortfall' THEN '00000000-0000-0000-0000-000000000000'
                WHEN (a.name = 'payout_clearing') <> s.is_payout THEN a.id END, -e.amount::numeric
    FROM payments.entries e
    JOIN settled s ON s.source = e.source AND s.id = e.source_id
    JOIN payments.accounts a ON a.tenant_id = @tenant_id AND a.id = e.account_id
    WHERE e.tenant_id = @tenant_id AND (e.source_id >= @first_id::uuid OR e.source_id = ANY(@older_ids::uuid[]))
) change
GROUP BY change.source, change.id, change.account_id
HAVING sum(change.amount) IS DISTINCT FROM 0
LIMIT @max_rows;

-- name: AuditAdjustments :many
-- Finds adjustments that do not fit what they adjust. That must have succeeded, and have all of their accounts. What gives
-- money back must give back no more than was taken, and a failed refund or a returned payout exactly that. What has
-- come back for good must say so.
SELECT j.id
FROM payments.adjustments j
WHERE j.tenant_id = @tenant_id AND (j.id >= @first_id::uuid OR j.id = ANY(@older_ids::uuid[]))
  AND (j.shortfall_account_ids <@ (ARRAY[j.account_id, j.liable_account_id] || j.split_account_ids) AND CASE j.kind
      WHEN 'payout_returned' THEN (
          SELECT (o.status, o.account_id, o.amount, o.currency) = ('succeeded', j.account_id, j.amount, j.currency) AND j.split_amounts = '{}' AND o.returned_at IS NOT NULL
          FROM payments.payouts o WHERE o.tenant_id = @tenant_id AND o.id = j.payout_id)
      WHEN 'refund_failed' THEN (
          SELECT (r.status, r.payment_id, r.amount, r.split_account_ids, r.split_amounts) = ('succeeded', j.payment_id, j.amount, j.split_account_ids, j.split_amounts)
              AND r.liable_amount = j.liable_amount AND r.returned_at IS NOT NULL
          FROM payments.refunds r WHERE r.tenant_id = @tenant_id AND r.id = j.refund_id)
      WHEN 'dispute_won' THEN (
          SELECT j.amount <= -d.amount AND j.liable_amount <= d.liable_amount AND j.split_account_ids <@ d.split_account_ids
          FROM payments.adjustments d WHERE d.tenant_id = @tenant_id AND d.payment_id = j.payment_id AND d.kind = 'dispute' AND d.provider_id = j.provider_id)
      ELSE true
  END AND (j.payment_id IS NULL OR (
      SELECT p.status = 'succeeded' AND p.account_id = j.account_id AND j.split_account_ids <@ (p.account_id || p.split_account_ids)
          AND p.liable_account_id IS NOT DISTINCT FROM j.liable_account_id AND (j.kind <> 'reversal' OR p.returned_at IS NOT NULL)
      FROM payments.payments p WHERE p.tenant_id = @tenant_id AND p.id = j.payment_id
  ))) IS NOT TRUE
LIMIT @max_rows;

-- name: AuditRefundTotals :many
-- Finds payments whose refunded, refunding and adjusted amounts are not those of their refunds and adjustments.
SELECT p.id
FROM payments.payments p
LEFT JOIN (
    SELECT r.payment_id, sum(r.amount) FILTER (WHERE r.status = 'succeeded') AS refunded, sum(r.amount) FILTER (WHERE r.made_at_provider) AS at_provider,
           sum(r.amount) FILTER (WHERE r.status NOT IN ('succeeded', 'failed')) AS refunding
    FROM payments.refunds r WHERE r.tenant_id = @tenant_id AND (r.payment_id >= @first_id::uuid OR r.payment_id = ANY(@older_ids::uuid[]))
    GROUP BY r.payment_id
) refunds ON refunds.payment_id = p.id
LEFT JOIN (
    SELECT j.payment_id, sum(j.amount) FILTER (WHERE j.kind = 'refund_failed') AS returned, sum(j.amount) FILTER (WHERE j.kind <> 'refund_failed') AS adjusted
    FROM payments.adjustments j WHERE j.tenant_id = @tenant_id AND (j.payment_id >= @first_id::uuid OR j.payment_id = ANY(@older_ids::uuid[]))
    GROUP BY j.payment_id
) adjustments ON adjustments.payment_id = p.id
WHERE p.tenant_id = @tenant_id AND (p.id >= @first_id::uuid OR p.id = ANY(@older_ids::uuid[]))
  AND (p.amount_refunded <> coalesce(refunds.refunded, 0) - coalesce(adjustments.returned, 0) OR p.amount_refunding <> coalesce(refunds.refunding, 0)
       OR p.amount_refunded_at_provider <> coalesce(refunds.at_provider, 0) OR p.amount_adjusted <> coalesce(adjustments.adjusted, 0))
LIMIT @max_rows;

-- name: AuditRefundShares :many
-- Finds accounts that give back more of a payment than they got, in the refunds that Sekali has made and that have not failed.
SELECT share.id::uuid AS id, share.account_id::uuid AS account_id
FROM (
    SELECT p.id, unnest(p.account_id || p.split_account_ids) AS account_id,
           unnest((p.amount - (SELECT coalesce(sum(split), 0) FROM unnest(p.split_amounts) AS split)) || p.split_amounts::numeric[]) AS amount
    FROM payments.payments p
    WHERE p.tenant_id = @tenant_id AND (p.id >= @first_id::uuid OR p.id = ANY(@older_ids::uuid[]))
    UNION ALL
    SELECT p.id, unnest(p.account_id || r.split_account_ids),
           -unnest((r.amount - (SELECT coalesce(sum(split), 0) FROM unnest(r.split_amounts) AS split)) || r.split_amounts::numeric[])
    FROM payments.refunds r
    JOIN payments.payments p ON p.id = r.payment_id
        AND p.tenant_id = @tenant_id AND (p.id >= @first_id::uuid OR p.id = ANY(@older_ids::uuid[]))
    WHERE r.tenant_id = @tenant_id AND (r.payment_id >= @first_id::uuid OR r.payment_id = ANY(@older_ids::uuid[])) AND r.status <> 'failed'
      AND NOT r.made_at_provider AND NOT EXISTS (SELECT FROM payments.adjustments j WHERE j.tenant_id = @tenant_id AND j.refund_id = r.id)
) share
GROUP BY share.id, share.account_id
HAVING sum(share.amount) < 0
LIMIT @max_rows;

-- name: AuditReservations :many
-- Finds accounts whose reserved or incoming amount is not that of the open holds and the unsettled intents,
-- whatever their age. The other side of an intent is a clearing account in its currency, and payouts have their own.
WITH clearing AS (
    SELECT c.id, c.currency, c.name = 'payout_clearing' AS is_payout FROM payments.accounts c WHERE c.tenant_id = @tenant_id AND c.clearing AND c.name <> 'shortfall'
), unsettled AS (
    SELECT true AS is_payment, false AS is_payout, p.account_id, p.amount, p.currency, p.split_account_ids, p.split_amounts
    FROM payments.payments p WHERE p.tenant_id = @tenant_id AND p.status IN ('processing', 'pending', 'needs_review')
    UNION ALL
    SELECT false, false, (SELECT p.account_id FROM payments.payments p WHERE p.tenant_id = @tenant_id AND p.id = r.payment_id),
           r.amount, r.currency, r.split_account_ids || r.liable_account_id, r.split_amounts || r.liable_amount
    FROM payments.refunds r WHERE r.tenant_id = @tenant_id AND r.status IN ('processing', 'pending', 'needs_review')
    UNION ALL
    SELECT false, true, o.account_id, o.amount, o.currency, '{}', '{}'
    FROM payments.payouts o WHERE o.tenant_id = @tenant_id AND o.status IN ('processing', 'pending', 'needs_review')
), promised AS (
    SELECT u.is_payment AS is_incoming, unnest(u.account_id || u.split_account_ids) AS account_id,
           unnest((u.amount - (SELECT coalesce(sum(split), 0) FROM unnest(u.split_amounts) AS split)) || u.split_amounts::numeric[]) AS amount
    FROM unsettled u
    UNION ALL
    SELECT NOT u.is_payment, clearing.id, u.amount FROM unsettled u JOIN clearing ON clearing.currency = u.currency AND clearing.is_payout = u.is_payout
    UNION ALL
    SELECT unnest(ARRAY[false, true]), unnest(ARRAY[h.from_account_id, h.to_account_id]), h.amount
    FROM payments.holds h WHERE h.tenant_id = @tenant_id AND h.status = 'held'
)
SELECT a.id
FROM payments.accounts a
LEFT JOIN promised ON promised.account_id = a.id
WHERE a.tenant_id = @tenant_id
GROUP BY a.id, a.reserved, a.incoming
HAVING a.reserved <> coalesce(sum(promised.amount) FILTER (WHERE NOT promised.is_incoming), 0)
    OR a.incoming <> coalesce(sum(promised.amount) FILTER (WHERE promised.is_incoming), 0)
LIMIT @max_rows;

-- name: AuditDebts :many
-- Finds currencies in which the accounts do not owe exactly what the shortfall account lacks, whatever their age.
SELECT a.currency, sum(a.owed)::text AS owed, sum(a.lacks)::text AS lacks
FROM (
    SELECT currency, owed, CASE WHEN clearing AND name = 'shortfall' THEN greatest(0, -balance) ELSE 0 END AS lacks
    FROM payments.accounts WHERE tenant_id = @tenant_id
) a
GROUP BY a.currency
HAVING sum(a.owed) <> sum(a.lacks) OR min(a.owed) < 0
LIMIT @max_rows;

-- name: AuditFutureEntries :many
-- Finds accounts whose latest entry was dated while the database's clock was ahead. Until that time comes, their new
-- entries get it too, and their balances at a time leave those out. A minute allows for the clocks of several servers.
SELECT a.id, a.last_entry_at::timestamptz AS dated
FROM payments.accounts a
WHERE a.tenant_id = @tenant_id AND a.last_entry_at > statement_timestamp() + interval '1 minute'
LIMIT @max_rows;

-- name: AuditIntentTimes :many
-- Finds payments, refunds and payouts that are dated in the future, or whose time of success does not go with their status.
SELECT i.source::payments.source AS source, i.id, (i.latest > statement_timestamp() + interval '1 minute')::boolean AS in_future
FROM (
    SELECT 'payment' AS source, p.id, p.status, p.succeeded_at, greatest(p.created_at, p.succeeded_at, p.returned_at) AS latest
    FROM payments.payments p WHERE p.tenant_id = @tenant_id AND (p.id >= @first_id::uuid OR p.id = ANY(@older_ids::uuid[]))
    UNION ALL
    SELECT 'refund', r.id, r.status, r.succeeded_at, greatest(r.created_at, r.succeeded_at, r.returned_at)
    FROM payments.refunds r WHERE r.tenant_id = @tenant_id AND (r.id >= @first_id::uuid OR r.id = ANY(@older_ids::uuid[]))
    UNION ALL
    SELECT 'payout', o.id, o.status, o.succeeded_at, greatest(o.created_at, o.succeeded_at, o.returned_at)
    FROM payments.payouts o WHERE o.tenant_id = @tenant_id AND (o.id >= @first_id::uuid OR o.id = ANY(@older_ids::uuid[]))
) i
WHERE i.latest > statement_timestamp() + interval '1 minute' OR (i.succeeded_at IS NULL) = (i.status = 'succeeded')
LIMIT @max_rows;

-- name: AuditPostedReversals :many
-- Returns all that one provider has moved by itself, each with the reference of its payment or payout.
SELECT p.provider_reference, j.kind::text AS kind, j.provider_id::text AS provider_id
FROM payments.adjustments j JOIN payments.payments p ON p.tenant_id = j.tenant_id AND p.id = j.payment_id WHERE p.provider = @provider
UNION ALL
SELECT o.provider_reference, j.kind::text, j.provider_id
FROM payments.adjustments j JOIN payments.payouts o ON o.tenant_id = j.tenant_id AND o.id = j.payout_id WHERE o.provider = @provider
UNION ALL
SELECT p.provider_reference, 'refund', r.provider_id
FROM payments.refunds r JOIN payments.payments p ON p.tenant_id = r.tenant_id AND p.id = r.payment_id WHERE p.provider = @provider AND r.made_at_provider
UNION ALL -- a payment whose disputes have left nothing needs none under its own id
SELECT p.provider_reference, 'nothing_left', p.provider_id FROM payments.payments p
WHERE p.provider = @provider AND p.amount_adjusted < 0 AND p.amount + p.amount_adjusted <= p.amount_refunded;

-- name: AuditIntents :many
-- Returns a page of one provider's intents, to compare with its books.
SELECT i.source, i.tenant_id, i.id, i.amount, i.currency, i.status, i.provider_reference, i.provider_id, i.digest, i.created_at,
       coalesce(p.provider_reference, '')::text AS charge_reference, coalesce(p.provider_id, '')::text AS charge_id
FROM payments.intents i
LEFT JOIN payments.refunds r ON r.tenant_id = i.tenant_id AND r.id = i.id
LEFT JOIN payments.payments p ON p.tenant_id = r.tenant_id AND p.id = r.payment_id
WHERE i.provider = @provider AND i.provider_reference > @after
ORDER BY i.provider_reference
LIMIT @max_rows;

-- name: AuditFeed :many
-- Finds a feed that lacks an event between its first and last positions, or has one past its last. It reads all of
-- the feed, so only a full audit runs it.
SELECT f.last_position FROM payments.feeds f
WHERE f.tenant_id = @tenant_id AND sqlc.narg(since)::timestamptz IS NULL AND NOT (
    SELECT count(*) = f.last_position - f.swept_position AND coalesce(max(e.position) = f.last_position, true)
    FROM payments.events e WHERE e.tenant_id = @tenant_id AND e.position > f.swept_position
)
LIMIT @max_rows;
