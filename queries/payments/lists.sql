-- name: PlanForLists :exec
-- Comes before each query in this file. They return a page, newest first, and all but those by success have one shape.
--
-- "matching" applies every filter, and "near" narrows that to the ids that were made in the range of times. A plan is
-- made once for all arguments, so the query has a branch for each index, and the argument "index" says which one runs.
-- The branch for skewed rows adds those that "near" misses. The first branch only tells sqlc the type of the rows.
--
-- The statistics cannot say which index suits a tenant, so each branch leaves the planner one choice. Sorting is off,
-- and only a filter's own index, with its id NULLS FIRST, gives the order id DESC NULLS LAST. That index also has a
-- condition that is always true, and that only a list implies, so that no look-up can take it by mistake. A filter that
-- matches few rows is read whole instead, and OFFSET 0 hides the order from it.
SELECT set_config('enable_sort', 'off', true);

-- name: ListAccounts :many
-- Returns the tenant's accounts, or Sekali's own. The ids of those sort after all others.
WITH matching AS NOT MATERIALIZED (
    SELECT * FROM payments.accounts
    WHERE tenant_id = @tenant_id::text AND id < @before::uuid AND created_at >= @created_from::timestamptz AND created_at < @created_before::timestamptz
      AND clearing = @system::boolean
      AND (sqlc.narg(reference)::text IS NULL OR reference = @reference::text)
), near AS NOT MATERIALIZED (SELECT * FROM matching WHERE id BETWEEN @first_id::uuid AND @last_id::uuid)
SELECT DISTINCT ON (id) * FROM (
    (SELECT * FROM payments.accounts WHERE tenant_id = @tenant_id::text LIMIT 0)
    UNION ALL (SELECT * FROM near WHERE @index::text <> 'reference' AND NOT @system::boolean ORDER BY id DESC LIMIT @max_rows::integer)
    UNION ALL (SELECT * FROM matching WHERE @index::text = 'reference' AND reference = @reference::text OFFSET 0)
    UNION ALL (SELECT * FROM matching WHERE @system::boolean AND id > 'ffffffff-ffff-ffff-ffff-ffffff000000' ORDER BY id DESC LIMIT @max_rows::integer)
    UNION ALL (SELECT * FROM matching WHERE @has_times::boolean AND payments.is_skewed(id, created_at) ORDER BY id DESC NULLS LAST LIMIT @max_rows::integer)
) AS accounts
ORDER BY id DESC LIMIT @max_rows::integer;

-- name: ListTransfers :many
-- Has no branch for an account. ListTransfersOfAccount serves that filter, unless a narrower one is given too.
WITH matching AS NOT MATERIALIZED (
    SELECT * FROM payments.transfers
    WHERE tenant_id = @tenant_id::text AND id < @before::uuid AND created_at >= @created_from::timestamptz AND created_at < @created_before::timestamptz
      AND (sqlc.narg(reference)::text IS NULL OR reference = @reference::text)
      AND (sqlc.narg(transaction_id)::uuid IS NULL OR transaction_id = @transaction_id::uuid)
      AND (sqlc.narg(account_id)::uuid IS NULL OR @account_id::uuid IN (from_account_id, to_account_id))
), near AS NOT MATERIALIZED (SELECT * FROM matching WHERE id BETWEEN @first_id::uuid AND @last_id::uuid)
SELECT DISTINCT ON (id) * FROM (
    (SELECT * FROM payments.transfers WHERE tenant_id = @tenant_id::text LIMIT 0)
    UNION ALL (SELECT * FROM near WHERE @index::text = '' ORDER BY id DESC LIMIT @max_rows::integer)
    UNION ALL (SELECT * FROM matching WHERE @index::text = 'reference' AND reference = @reference::text OFFSET 0)
    UNION ALL (
        SELECT part.*
        FROM (SELECT unnest(t.transfer_ids) AS id FROM payments.transactions t WHERE t.tenant_id = @tenant_id::text AND t.id = @transaction_id::uuid) AS wanted,
            LATERAL (SELECT * FROM matching WHERE matching.id = wanted.id LIMIT 1) AS part
        WHERE @index::text = 'transaction_id'
    )
    UNION ALL (SELECT * FROM matching WHERE @has_times::boolean AND payments.is_skewed(id, created_at) ORDER BY id DESC NULLS LAST LIMIT @max_rows::integer)
) AS transfers
ORDER BY id DESC LIMIT @max_rows::integer;

-- name: ListTransfersOfAccount :many
-- Goes by way of the account's entries, so it is in the order of its statement. The numbers are those of the entries
-- that were made in the range of times. The other two branches add an entry, and a transfer, that is skewed.
WITH matching AS NOT MATERIALIZED (
    SELECT * FROM payments.transfers
    WHERE tenant_id = @tenant_id::text AND created_at >= @created_from::timestamptz AND created_at < @created_before::timestamptz
), near AS NOT MATERIALIZED (
    SELECT e.number, e.source_id, e.created_at
    FROM payments.entries e, LATERAL (SELECT 1 FROM matching WHERE matching.id = e.source_id LIMIT 1) AS transfer
    WHERE e.tenant_id = @tenant_id::text AND e.account_id = @account_id::uuid AND e.number < @before::bigint
      AND e.source = 'transfer' AND e.source_id BETWEEN @first_id::uuid AND @last_id::uuid
), page AS (
    SELECT DISTINCT number, source_id FROM (
        (SELECT * FROM near WHERE number BETWEEN @first_number::bigint AND @last_number::bigint ORDER BY number DESC LIMIT @max_rows::integer)
        UNION ALL (SELECT * FROM near WHERE @has_times::boolean AND payments.is_skewed(source_id, created_at) ORDER BY number DESC NULLS LAST LIMIT @max_rows::integer)
        UNION ALL
        SELECT leg.number, leg.source_id, leg.created_at
        FROM (
            SELECT id FROM matching
            WHERE @has_times::boolean AND payments.is_skewed(id, created_at) AND @account_id::uuid IN (from_account_id, to_account_id)
            ORDER BY id DESC NULLS LAST OFFSET 0
        ) AS skewed, LATERAL (SELECT * FROM payments.entries l WHERE l.tenant_id = @tenant_id::text AND l.source_id = skewed.id OFFSET 0) AS leg
        WHERE leg.account_id = @account_id::uuid AND leg.source = 'transfer' AND leg.number < @before::bigint
    ) AS found
    ORDER BY number DESC LIMIT @max_rows::integer
)
SELECT transfers.*
FROM page, LATERAL (SELECT * FROM payments.transfers t WHERE t.tenant_id = @tenant_id::text AND t.id = page.source_id LIMIT 1) AS transfers
ORDER BY page.number DESC;

-- name: ListEntries :many
-- Returns a page of an account's statement. The numbers stand for the range of times. With source_ids, even an empty
-- array, it returns only their entries. The index of types leaves out transfers, which would each add two entries to it.
SELECT * FROM (
    (
        SELECT * FROM payments.entries e
        WHERE sqlc.narg(source_ids)::uuid[] IS NULL AND e.tenant_id = @tenant_id::text AND e.account_id = @account_id::uuid
          AND e.number > @after::bigint AND e.number < @before::bigint
          AND coalesce(sqlc.narg(source)::payments.source, 'transfer') = 'transfer' AND (sqlc.narg(source)::payments.source IS NULL OR e.source = @source)
        ORDER BY e.number DESC LIMIT @max_rows::integer
    )
    UNION ALL (
        SELECT * FROM payments.entries e
        WHERE sqlc.narg(source_ids)::uuid[] IS NULL AND e.tenant_id = @tenant_id::text AND e.account_id = @account_id::uuid
          AND e.number > @after::bigint AND e.number < @before::bigint
          AND sqlc.narg(source)::payments.source <> 'transfer' AND e.source = sqlc.narg(source)::payments.source AND e.source <> 'transfer'
        ORDER BY e.number DESC NULLS LAST LIMIT @max_rows::integer
    )
    UNION ALL
    SELECT leg.*
    FROM unnest(sqlc.narg(source_ids)::uuid[]) AS wanted (id),
        LATERAL (SELECT * FROM payments.entries l WHERE l.tenant_id = @tenant_id::text AND l.source_id = wanted.id::uuid OFFSET 0) AS leg
    WHERE leg.account_id = @account_id::uuid AND leg.number > @after::bigint AND leg.number < @before::bigint
      AND (sqlc.narg(source)::payments.source IS NULL OR leg.source = @source)
) AS entries
ORDER BY number DESC LIMIT @max_rows::integer;

-- name: ListTransactions :many
-- Returns all transactions, or only the reversals. Those have references of their own.
WITH matching AS NOT MATERIALIZED (
    SELECT * FROM payments.transactions
    WHERE tenant_id = @tenant_id::text AND id < @before::uuid AND created_at >= @created_from::timestamptz AND created_at < @created_before::timestamptz
      AND (is_reversal OR NOT @only_reversals::boolean)
      AND (sqlc.narg(reference)::text IS NULL OR reference = @reference::text AND is_reversal = @only_reversals::boolean)
), near AS NOT MATERIALIZED (SELECT * FROM matching WHERE id BETWEEN @first_id::uuid AND @last_id::uuid)
SELECT DISTINCT ON (id) * FROM (
    (SELECT * FROM payments.transactions WHERE tenant_id = @tenant_id::text LIMIT 0)
    UNION ALL (SELECT * FROM near WHERE @index::text = '' AND NOT @only_reversals::boolean ORDER BY id DESC LIMIT @max_rows::integer)
    UNION ALL (SELECT * FROM near WHERE @index::text = '' AND @only_reversals::boolean AND is_reversal ORDER BY id DESC NULLS LAST LIMIT @max_rows::integer)
    UNION ALL (SELECT * FROM matching WHERE @index::text = 'reference' AND reference = @reference::text OFFSET 0)
    UNION ALL (SELECT * FROM matching WHERE @has_times::boolean AND payments.is_skewed(id, created_at) ORDER BY id DESC NULLS LAST LIMIT @max_rows::integer)
) AS transactions
ORDER BY id DESC LIMIT @max_rows::integer;

-- name: ListHolds :many
-- An account matches on either side.
WITH matching AS NOT MATERIALIZED (
    SELECT * FROM payments.holds
    WHERE tenant_id = @tenant_id::text AND id < @before::uuid AND created_at >= @created_from::timestamptz AND created_at < @created_before::timestamptz
      AND (sqlc.narg(reference)::text IS NULL OR reference = @reference::text)
      AND (sqlc.narg(transaction_id)::uuid IS NULL OR transaction_id = @transaction_id::uuid)
      AND (sqlc.narg(account_id)::uuid IS NULL OR @account_id::uuid IN (from_account_id, to_account_id))
      AND (sqlc.narg(status)::payments.hold_status IS NULL OR status = @status::payments.hold_status)
), near AS NOT MATERIALIZED (SELECT * FROM matching WHERE id BETWEEN @first_id::uuid AND @last_id::uuid)
SELECT DISTINCT ON (id) * FROM (
    (SELECT * FROM payments.holds WHERE tenant_id = @tenant_id::text LIMIT 0)
    UNION ALL (SELECT * FROM near WHERE @index::text = '' ORDER BY id DESC LIMIT @max_rows::integer)
    UNION ALL (SELECT * FROM matching WHERE @index::text = 'reference' AND reference = @reference::text OFFSET 0)
    UNION ALL (SELECT * FROM near WHERE @index::text = 'transaction_id' AND transaction_id = @transaction_id::uuid ORDER BY id DESC NULLS LAST LIMIT @max_rows::integer)
    UNION ALL (SELECT * FROM near WHERE @index::text = 'account_id' AND from_account_id = @account_id::uuid ORDER BY id DESC NULLS LAST LIMIT @max_rows::integer)
    UNION ALL (SELECT * FROM near WHERE @index::text = 'account_id' AND to_account_id = @account_id::uuid ORDER BY id DESC NULLS LAST LIMIT @max_rows::integer)
    UNION ALL (SELECT * FROM near WHERE @index::text = 'status' AND status = @status::payments.hold_status ORDER BY id DESC NULLS LAST LIMIT @max_rows::integer)
    UNION ALL (SELECT * FROM matching WHERE @has_times::boolean AND payments.is_skewed(id, created_at) ORDER BY id DESC NULLS LAST LIMIT @max_rows::integer)
) AS holds
ORDER BY id DESC LIMIT @max_rows::integer;

-- name: ListOrders :many
-- Returns them without their items.
WITH matching AS NOT MATERIALIZED (
    SELECT * FROM payments.orders
    WHERE tenant_id = @tenant_id::text AND id < @before::uuid AND created_at >= @created_from::timestamptz AND created_at < @created_before::timestamptz
      AND (sqlc.narg(reference)::text IS NULL OR reference = @reference::text)
      AND (sqlc.narg(status)::payments.order_status IS NULL OR status = @status::payments.order_status)
), near AS NOT MATERIALIZED (SELECT * FROM matching WHERE id BETWEEN @first_id::uuid AND @last_id::uuid)
SELECT DISTINCT ON (id) * FROM (
    (SELECT * FROM payments.orders WHERE tenant_id = @tenant_id::text LIMIT 0)
    UNION ALL (SELECT * FROM near WHERE @index::text = '' ORDER BY id DESC LIMIT @max_rows::integer)
    UNION ALL (SELECT * FROM matching WHERE @index::text = 'reference' AND reference = @reference::text OFFSET 0)
    UNION ALL (SELECT * FROM near WHERE @index::text = 'status' AND status = @status::payments.order_status ORDER BY id DESC NULLS LAST LIMIT @max_rows::integer)
    UNION ALL (SELECT * FROM matching WHERE @has_times::boolean AND payments.is_skewed(id, created_at) ORDER BY id DESC NULLS LAST LIMIT @max_rows::integer)
) AS orders
ORDER BY id DESC LIMIT @max_rows::integer;

-- name: ListPayments :many
-- A reference or an order matches its failed payments too.
WITH matching AS NOT MATERIALIZED (
    SELECT * FROM payments.payments
    WHERE tenant_id = @tenant_id::text AND id < @before::uuid AND created_at >= @created_from::timestamptz AND created_at < @created_before::timestamptz
      AND (sqlc.narg(reference)::text IS NULL OR reference = @reference::text)
      AND (sqlc.narg(order_id)::uuid IS NULL OR order_id = @order_id::uuid)
      AND (sqlc.narg(account_id)::uuid IS NULL OR account_id = @account_id::uuid)
      AND (sqlc.narg(status)::payments.status IS NULL OR status = @status::payments.status)
), near AS NOT MATERIALIZED (SELECT * FROM matching WHERE id BETWEEN @first_id::uuid AND @last_id::uuid)
SELECT DISTINCT ON (id) * FROM (
    (SELECT * FROM payments.payments WHERE tenant_id = @tenant_id::text LIMIT 0)
    UNION ALL (SELECT * FROM near WHERE @index::text = '' ORDER BY id DESC LIMIT @max_rows::integer)
    UNION ALL (SELECT * FROM matching WHERE @index::text = 'reference' AND reference = @reference::text OFFSET 0)
    UNION ALL (SELECT * FROM matching WHERE @index::text = 'order_id' AND order_id = @order_id::uuid OFFSET 0)
    UNION ALL (SELECT * FROM near WHERE @index::text = 'account_id' AND account_id = @account_id::uuid ORDER BY id DESC NULLS LAST LIMIT @max_rows::integer)
    UNION ALL (SELECT * FROM near WHERE @index::text = 'status' AND status = @status::payments.status ORDER BY id DESC NULLS LAST LIMIT @max_rows::integer)
    UNION ALL (SELECT * FROM matching WHERE @has_times::boolean AND payments.is_skewed(id, created_at) ORDER BY id DESC NULLS LAST LIMIT @max_rows::integer)
) AS payments
ORDER BY id DESC LIMIT @max_rows::integer;

-- name: ListPaymentsBySuccess :many
-- Reads payments_by_success backwards from a time and an id, and checks the other filters on each row.
SELECT * FROM payments.payments
WHERE tenant_id = @tenant_id AND succeeded_at >= @succeeded_from::timestamptz AND (succeeded_at, id) < (@before_time::timestamptz, @before_id::uuid)
  AND created_at >= @created_from::timestamptz AND created_at < @created_before::timestamptz
  AND (sqlc.narg(reference)::text IS NULL OR reference = @reference::text)
  AND (sqlc.narg(order_id)::uuid IS NULL OR order_id = @order_id::uuid)
  AND (sqlc.narg(account_id)::uuid IS NULL OR account_id = @account_id::uuid)
  AND (sqlc.narg(status)::payments.status IS NULL OR status = @status::payments.status)
ORDER BY succeeded_at DESC, id DESC LIMIT @max_rows;

-- name: ListRefunds :many
-- A reference matches its failed refunds too.
WITH matching AS NOT MATERIALIZED (
    SELECT * FROM payments.refunds
    WHERE tenant_id = @tenant_id::text AND id < @before::uuid AND created_at >= @created_from::timestamptz AND created_at < @created_before::timestamptz
      AND (sqlc.narg(reference)::text IS NULL OR reference = @reference::text)
      AND (sqlc.narg(payment_id)::uuid IS NULL OR payment_id = @payment_id::uuid)
      AND (sqlc.narg(status)::payments.status IS NULL OR status = @status::payments.status)
), near AS NOT MATERIALIZED (SELECT * FROM matching WHERE id BETWEEN @first_id::uuid AND @last_id::uuid)
SELECT DISTINCT ON (id) * FROM (
    (SELECT * FROM payments.refunds WHERE tenant_id = @tenant_id::text LIMIT 0)
    UNION ALL (SELECT * FROM near WHERE @index::text = '' ORDER BY id DESC LIMIT @max_rows::integer)
    UNION ALL (SELECT * FROM matching WHERE @index::text = 'reference' AND reference = @reference::text OFFSET 0)
    UNION ALL (SELECT * FROM matching WHERE @index::text = 'payment_id' AND payment_id = @payment_id::uuid OFFSET 0)
    UNION ALL (SELECT * FROM near WHERE @index::text = 'status' AND status = @status::payments.status ORDER BY id DESC NULLS LAST LIMIT @max_rows::integer)
    UNION ALL (SELECT * FROM matching WHERE @has_times::boolean AND payments.is_skewed(id, created_at) ORDER BY id DESC NULLS LAST LIMIT @max_rows::integer)
) AS refunds
ORDER BY id DESC LIMIT @max_rows::integer;

-- name: ListRefundsBySuccess :many
-- Reads refunds_by_success backwards from a time and an id, and checks the other filters on each row.
SELECT * FROM payments.refunds
WHERE tenant_id = @tenant_id AND succeeded_at >= @succeeded_from::timestamptz AND (succeeded_at, id) < (@before_time::timestamptz, @before_id::uuid)
  AND created_at >= @created_from::timestamptz AND created_at < @created_before::timestamptz
  AND (sqlc.narg(reference)::text IS NULL OR reference = @reference::text)
  AND (sqlc.narg(payment_id)::uuid IS NULL OR payment_id = @payment_id::uuid)
  AND (sqlc.narg(status)::payments.status IS NULL OR status = @status::payments.status)
ORDER BY succeeded_at DESC, id DESC LIMIT @max_rows;

-- name: ListPayouts :many
-- A reference matches its failed payouts too.
WITH matching AS NOT MATERIALIZED (
    SELECT * FROM payments.payouts
    WHERE tenant_id = @tenant_id::text AND id < @before::uuid AND created_at >= @created_from::timestamptz AND created_at < @created_before::timestamptz
      AND (sqlc.narg(reference)::text IS NULL OR reference = @reference::text)
      AND (sqlc.narg(account_id)::uuid IS NULL OR account_id = @account_id::uuid)
      AND (sqlc.narg(status)::payments.status IS NULL OR status = @status::payments.status)
), near AS NOT MATERIALIZED (SELECT * FROM matching WHERE id BETWEEN @first_id::uuid AND @last_id::uuid)
SELECT DISTINCT ON (id) * FROM (
    (SELECT * FROM payments.payouts WHERE tenant_id = @tenant_id::text LIMIT 0)
    UNION ALL (SELECT * FROM near WHERE @index::text = '' ORDER BY id DESC LIMIT @max_rows::integer)
    UNION ALL (SELECT * FROM matching WHERE @index::text = 'reference' AND reference = @reference::text OFFSET 0)
    UNION ALL (SELECT * FROM near WHERE @index::text = 'account_id' AND account_id = @account_id::uuid ORDER BY id DESC NULLS LAST LIMIT @max_rows::integer)
    UNION ALL (SELECT * FROM near WHERE @index::text = 'status' AND status = @status::payments.status ORDER BY id DESC NULLS LAST LIMIT @max_rows::integer)
    UNION ALL (SELECT * FROM matching WHERE @has_times::boolean AND payments.is_skewed(id, created_at) ORDER BY id DESC NULLS LAST LIMIT @max_rows::integer)
) AS payouts
ORDER BY id DESC LIMIT @max_rows::integer;

-- name: ListPayoutsBySuccess :many
-- Reads payouts_by_success backwards from a time and an id, and checks the other filters on each row.
SELECT * FROM payments.payouts
WHERE tenant_id = @tenant_id AND succeeded_at >= @succeeded_from::timestamptz AND (succeeded_at, id) < (@before_time::timestamptz, @before_id::uuid)
  AND created_at >= @created_from::timestamptz AND created_at < @created_before::timestamptz
  AND (sqlc.narg(reference)::text IS NULL OR reference = @reference::text)
  AND (sqlc.narg(account_id)::uuid IS NULL OR account_id = @account_id::uuid)
  AND (sqlc.narg(status)::payments.status IS NULL OR status = @status::payments.status)
ORDER BY succeeded_at DESC, id DESC LIMIT @max_rows;

-- name: ListAdjustments :many
-- No adjustment has a reference, so no branch runs for that filter.
WITH matching AS NOT MATERIALIZED (
    SELECT * FROM payments.adjustments
    WHERE tenant_id = @tenant_id::text AND id < @before::uuid AND created_at >= @created_from::timestamptz AND created_at < @created_before::timestamptz
      AND @index::text <> 'reference'
      AND (sqlc.narg(payment_id)::uuid IS NULL OR payment_id = @payment_id::uuid)
      AND (sqlc.narg(payout_id)::uuid IS NULL OR payout_id = @payout_id::uuid)
      AND (sqlc.narg(account_id)::uuid IS NULL OR account_id = @account_id::uuid)
      AND (sqlc.narg(kind)::payments.adjustment_kind IS NULL OR kind = @kind::payments.adjustment_kind)
), near AS NOT MATERIALIZED (SELECT * FROM matching WHERE id BETWEEN @first_id::uuid AND @last_id::uuid)
SELECT DISTINCT ON (id) * FROM (
    (SELECT * FROM payments.adjustments WHERE tenant_id = @tenant_id::text LIMIT 0)
    UNION ALL (SELECT * FROM near WHERE @index::text = '' ORDER BY id DESC LIMIT @max_rows::integer)
    UNION ALL (SELECT * FROM matching WHERE @index::text = 'payment_id' AND payment_id = @payment_id::uuid OFFSET 0)
    UNION ALL (SELECT * FROM matching WHERE @index::text = 'payout_id' AND payout_id = @payout_id::uuid OFFSET 0)
    UNION ALL (SELECT * FROM near WHERE @index::text = 'account_id' AND account_id = @account_id::uuid ORDER BY id DESC NULLS LAST LIMIT @max_rows::integer)
    UNION ALL (SELECT * FROM near WHERE @index::text = 'kind' AND kind = @kind::payments.adjustment_kind ORDER BY id DESC NULLS LAST LIMIT @max_rows::integer)
    UNION ALL (SELECT * FROM matching WHERE @has_times::boolean AND payments.is_skewed(id, created_at) ORDER BY id DESC NULLS LAST LIMIT @max_rows::integer)
) AS adjustments
ORDER BY id DESC LIMIT @max_rows::integer;

-- name: ListEvents :many
-- The type transfer.created has a smaller index of its own. The index of skewed rows leaves it out, since such an
-- event's id is made from its time.
WITH matching AS NOT MATERIALIZED (
    SELECT * FROM payments.events
    WHERE tenant_id = @tenant_id::text AND id < @before::uuid AND created_at >= @created_from::timestamptz AND created_at < @created_before::timestamptz
      AND (sqlc.narg(reference)::text IS NULL OR reference = @reference::text)
      AND (sqlc.narg(type)::text IS NULL OR type = @type::text)
), near AS NOT MATERIALIZED (SELECT * FROM matching WHERE id BETWEEN @first_id::uuid AND @last_id::uuid)
SELECT DISTINCT ON (id) * FROM (
    (SELECT * FROM payments.events WHERE tenant_id = @tenant_id::text LIMIT 0)
    UNION ALL (SELECT * FROM near WHERE @index::text = '' ORDER BY id DESC LIMIT @max_rows::integer)
    UNION ALL (SELECT * FROM matching WHERE @index::text = 'reference' AND reference = @reference::text OFFSET 0)
    UNION ALL (SELECT * FROM near WHERE @index::text = 'type' AND @type::text = 'transfer.created' AND type = 'transfer.created' ORDER BY id DESC NULLS LAST LIMIT @max_rows::integer)
    UNION ALL (SELECT * FROM near WHERE @index::text = 'type' AND type = @type::text AND type <> 'transfer.created' ORDER BY id DESC NULLS LAST LIMIT @max_rows::integer)
    UNION ALL (SELECT * FROM matching WHERE @has_times::boolean AND type <> 'transfer.created' AND payments.is_skewed(id, created_at) ORDER BY id DESC NULLS LAST LIMIT @max_rows::integer)
) AS events
ORDER BY id DESC LIMIT @max_rows::integer;
