-- name: ListAccounts :many
-- Reads the primary key. The ids of Sekali's own accounts hold no time, and sort after all others.
SELECT * FROM payments.accounts
WHERE tenant_id = @tenant_id AND clearing = @clearing AND id BETWEEN @first_id::uuid AND @last_id::uuid AND id < @before::uuid
  AND created_at >= @created_from::timestamptz AND created_at < @created_before::timestamptz
ORDER BY id DESC LIMIT @max_rows;

-- name: ListAllAccounts :many
-- Reads the primary key, for Sekali's own accounts and then the tenant's. With a range of times, it leaves out
-- those whose entries are all before it, or all after.
SELECT a.id, a.name, a.currency, a.clearing, a.reference, a.last_entry_at, a.entry_count FROM payments.accounts a
WHERE a.tenant_id = @tenant_id AND a.id < @before::uuid AND (sqlc.narg(used_from)::timestamptz IS NULL OR
    coalesce(a.last_entry_at >= sqlc.narg(used_from)::timestamptz, a.entry_count > 0) AND (a.last_entry_at < sqlc.narg(used_before)::timestamptz OR (
        SELECT e.created_at FROM payments.entries e WHERE e.tenant_id = @tenant_id AND e.account_id = a.id ORDER BY e.number LIMIT 1
    ) < sqlc.narg(used_before)::timestamptz))
ORDER BY a.id DESC LIMIT @max_rows;

-- name: ListAccountsByReference :many
-- Reads accounts_use_a_reference_once. Sekali's own accounts have no reference.
SELECT * FROM (SELECT * FROM payments.accounts WHERE tenant_id = @tenant_id::text AND reference = @reference::text OFFSET 0) AS accounts
WHERE id BETWEEN @first_id::uuid AND @last_id::uuid AND id < @before::uuid
  AND created_at >= @created_from::timestamptz AND created_at < @created_before::timestamptz
ORDER BY id DESC LIMIT @max_rows;

-- name: ListTransfers :many
-- Reads the primary key.
SELECT * FROM payments.transfers
WHERE tenant_id = @tenant_id AND id BETWEEN @first_id::uuid AND @last_id::uuid AND id < @before::uuid
  AND created_at >= @created_from::timestamptz AND created_at < @created_before::timestamptz
ORDER BY id DESC LIMIT @max_rows;

-- name: ListTransfersByReference :many
-- Reads transfers_use_a_reference_once.
SELECT * FROM (SELECT * FROM payments.transfers WHERE tenant_id = @tenant_id::text AND reference = @reference::text OFFSET 0) AS transfers
WHERE id BETWEEN @first_id::uuid AND @last_id::uuid AND id < @before::uuid
  AND created_at >= @created_from::timestamptz AND created_at < @created_before::timestamptz
  AND (sqlc.narg(transaction_id)::uuid IS NULL OR transaction_id = @transaction_id::uuid)
  AND (sqlc.narg(account_id)::uuid IS NULL OR @account_id::uuid IN (from_account_id, to_account_id))
ORDER BY id DESC LIMIT @max_rows;

-- name: ListTransfersByTransaction :many
-- Looks up each of the ids that the transaction has.
SELECT transfers.*
FROM (SELECT unnest(x.transfer_ids) AS wanted_id FROM payments.transactions x WHERE x.tenant_id = @tenant_id::text AND x.id = @transaction_id::uuid) AS wanted,
    LATERAL (SELECT * FROM payments.transfers t WHERE t.tenant_id = @tenant_id::text AND t.id = wanted_id LIMIT 1) AS transfers
WHERE id BETWEEN @first_id::uuid AND @last_id::uuid AND id < @before::uuid
  AND created_at >= @created_from::timestamptz AND created_at < @created_before::timestamptz
  AND (sqlc.narg(account_id)::uuid IS NULL OR @account_id::uuid IN (from_account_id, to_account_id))
ORDER BY id DESC LIMIT @max_rows;

-- name: ListTransfersOfAccount :many
-- Reads the account's entries, so that transfers need no index for it. They come in the order of its statement.
SELECT transfers.*
FROM payments.entries e, LATERAL (SELECT * FROM payments.transfers t WHERE t.tenant_id = @tenant_id::text AND t.id = e.source_id LIMIT 1) AS transfers
WHERE e.tenant_id = @tenant_id::text AND e.account_id = @account_id::uuid AND e.source = 'transfer'
  AND e.number BETWEEN @first_number::bigint AND @last_number::bigint AND e.number < @before::bigint
  AND transfers.created_at >= @created_from::timestamptz AND transfers.created_at < @created_before::timestamptz
ORDER BY e.number DESC LIMIT @max_rows;

-- name: ListEntries :many
-- Reads the primary key, for a page of an account's statement. The numbers stand for the range of times.
SELECT * FROM payments.entries
WHERE tenant_id = @tenant_id AND account_id = @account_id AND number > @after::bigint AND number < @before::bigint
  AND (source = 'transfer' OR NOT @only_transfers::boolean)
ORDER BY number DESC LIMIT @max_rows;

-- name: ListEntriesOfAccounts :many
-- Reads the primary key, for each account between its two numbers.
SELECT e.*
FROM (SELECT unnest(@account_ids::uuid[]) AS account_id, unnest(@afters::bigint[]) AS after, unnest(@befores::bigint[]) AS before) AS wanted
CROSS JOIN LATERAL (
    SELECT * FROM payments.entries n
    WHERE n.tenant_id = @tenant_id AND n.account_id = wanted.account_id AND n.number > wanted.after AND n.number < wanted.before
    ORDER BY n.number DESC
) AS e
ORDER BY e.account_id DESC, e.number DESC;

-- name: ListEntriesByType :many
-- Reads entries_by_type, which has every source but transfers.
SELECT * FROM payments.entries
WHERE tenant_id = @tenant_id AND account_id = @account_id AND source = @source AND source <> 'transfer' AND number > @after::bigint AND number < @before::bigint
ORDER BY number DESC LIMIT @max_rows;

-- name: ListEntriesBySource :many
-- Reads entries_by_source for each of the ids.
SELECT entries.*
FROM unnest(@source_ids::uuid[]) AS wanted (id),
    LATERAL (SELECT * FROM payments.entries l WHERE l.tenant_id = @tenant_id::text AND l.source_id = wanted.id::uuid OFFSET 0) AS entries
WHERE account_id = @account_id::uuid AND number > @after::bigint AND number < @before::bigint
  AND (sqlc.narg(source)::payments.source IS NULL OR source = @source::payments.source)
ORDER BY number DESC LIMIT @max_rows;

-- name: ListTransactions :many
-- Reads the primary key. A reversal is a transaction too.
SELECT * FROM payments.transactions
WHERE tenant_id = @tenant_id AND id BETWEEN @first_id::uuid AND @last_id::uuid AND id < @before::uuid
  AND created_at >= @created_from::timestamptz AND created_at < @created_before::timestamptz
ORDER BY id DESC LIMIT @max_rows;

-- name: ListReversals :many
-- Reads transactions_that_reverse.
SELECT * FROM payments.transactions
WHERE tenant_id = @tenant_id AND is_reversal AND id BETWEEN @first_id::uuid AND @last_id::uuid AND id < @before::uuid
  AND created_at >= @created_from::timestamptz AND created_at < @created_before::timestamptz
ORDER BY id DESC LIMIT @max_rows;

-- name: ListTransactionsByReference :many
-- Reads transactions_use_a_reference_once. Reversals have references of their own.
SELECT * FROM (SELECT * FROM payments.transactions WHERE tenant_id = @tenant_id::text AND reference = @reference::text OFFSET 0) AS transactions
WHERE is_reversal = @is_reversal::boolean AND id BETWEEN @first_id::uuid AND @last_id::uuid AND id < @before::uuid
  AND created_at >= @created_from::timestamptz AND created_at < @created_before::timestamptz
ORDER BY id DESC LIMIT @max_rows;

-- name: ListHolds :many
-- Reads the primary key.
SELECT * FROM payments.holds
WHERE tenant_id = @tenant_id AND id BETWEEN @first_id::uuid AND @last_id::uuid AND id < @before::uuid
  AND created_at >= @created_from::timestamptz AND created_at < @created_before::timestamptz
ORDER BY id DESC LIMIT @max_rows;

-- name: ListHoldsByReference :many
-- Reads holds_use_a_reference_once.
SELECT * FROM (SELECT * FROM payments.holds WHERE tenant_id = @tenant_id::text AND reference = @reference::text OFFSET 0) AS holds
WHERE id BETWEEN @first_id::uuid AND @last_id::uuid AND id < @before::uuid
  AND created_at >= @created_from::timestamptz AND created_at < @created_before::timestamptz
  AND (sqlc.narg(transaction_id)::uuid IS NULL OR transaction_id = @transaction_id::uuid)
  AND (sqlc.narg(account_id)::uuid IS NULL OR @account_id::uuid IN (from_account_id, to_account_id))
  AND (sqlc.narg(status)::payments.hold_status IS NULL OR status = @status::payments.hold_status)
ORDER BY id DESC LIMIT @max_rows;

-- name: ListHoldsByTransaction :many
-- Reads holds_by_transaction.
SELECT * FROM (SELECT * FROM payments.holds WHERE tenant_id = @tenant_id::text AND transaction_id = @transaction_id::uuid OFFSET 0) AS holds
WHERE id BETWEEN @first_id::uuid AND @last_id::uuid AND id < @before::uuid
  AND created_at >= @created_from::timestamptz AND created_at < @created_before::timestamptz
  AND (sqlc.narg(account_id)::uuid IS NULL OR @account_id::uuid IN (from_account_id, to_account_id))
  AND (sqlc.narg(status)::payments.hold_status IS NULL OR status = @status::payments.hold_status)
ORDER BY id DESC LIMIT @max_rows;

-- name: ListHoldsByAccount :many
-- Reads holds_by_from_account and holds_by_to_account, since an account matches on either side.
SELECT * FROM (
    (
        SELECT * FROM payments.holds
        WHERE tenant_id = @tenant_id::text AND from_account_id = @account_id::uuid AND id BETWEEN @first_id::uuid AND @last_id::uuid AND id < @before::uuid
          AND created_at >= @created_from::timestamptz AND created_at < @created_before::timestamptz
          AND (sqlc.narg(status)::payments.hold_status IS NULL OR status = @status::payments.hold_status)
        ORDER BY id DESC LIMIT @max_rows::integer
    )
    UNION ALL
    (
        SELECT * FROM payments.holds
        WHERE tenant_id = @tenant_id::text AND to_account_id = @account_id::uuid AND id BETWEEN @first_id::uuid AND @last_id::uuid AND id < @before::uuid
          AND created_at >= @created_from::timestamptz AND created_at < @created_before::timestamptz
          AND (sqlc.narg(status)::payments.hold_status IS NULL OR status = @status::payments.hold_status)
        ORDER BY id DESC LIMIT @max_rows::integer
    )
) AS holds
ORDER BY id DESC LIMIT @max_rows::integer;

-- name: ListHoldsByStatus :many
-- Reads holds_by_status.
SELECT * FROM payments.holds
WHERE tenant_id = @tenant_id AND status = @status::payments.hold_status AND id BETWEEN @first_id::uuid AND @last_id::uuid AND id < @before::uuid
  AND created_at >= @created_from::timestamptz AND created_at < @created_before::timestamptz
ORDER BY id DESC LIMIT @max_rows;
