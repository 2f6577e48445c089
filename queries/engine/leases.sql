-- The key of an outside call commits before its answer, with an intent and a lease.

-- name: TakeLease :exec
-- Starts an attempt at a step of an intent. The caller must have claimed or locked the key in this transaction.
UPDATE idempotency.keys
SET intent = @intent::text, step = @step, fence = fence + 1, attempting = true, unanswered = NULL,
    lease_until = statement_timestamp() + @lease::interval
WHERE tenant_id = @scope AND key = @key AND endpoint = @endpoint;

-- name: LockKeys :many
-- Locks committed keys. It waits for a transaction that is settling one or taking its lease. A missing key has been
-- swept. scope is that of all the keys. If it is empty, scopes has each one's own, which Citus does not allow.
SELECT keys.*, statement_timestamp()::timestamptz AS now
FROM (SELECT unnest(@scopes::text[]) AS scope, unnest(@keys::text[]) AS key ORDER BY 1, 2) AS wanted,
    LATERAL (
        SELECT * FROM idempotency.keys k
        WHERE k.tenant_id = coalesce(nullif(@scope::text, ''), wanted.scope) AND k.key = wanted.key AND k.endpoint = @endpoint
        LIMIT 1
        FOR UPDATE
    ) AS keys;

-- name: LockKeyOfIntent :one
-- Is LockKeys for a caller that knows only the intent. No rows means that the key has been swept or reused.
SELECT key, (expires_at IS NULL)::boolean AS is_unsettled FROM idempotency.keys
WHERE tenant_id = @scope AND intent = @intent::text AND endpoint = @endpoint
FOR UPDATE;

-- name: ReleaseLease :exec
-- Ends the attempt at a key that this transaction has locked. The next is due after the backoff,
-- or never if the key is parked. Citus allows no clock inside an UPDATE's CASE.
UPDATE idempotency.keys
SET attempting = false,
    lease_until = statement_timestamp() + CASE WHEN NOT @parked::boolean THEN @backoff::interval END
WHERE tenant_id = @scope AND key = @key AND endpoint = @endpoint;

-- name: ListDueKeys :many
-- Finds unsettled keys whose lease has run out. The scopes take turns, each with its oldest first. It locks nothing,
-- so check again under LockKeys.
WITH due AS MATERIALIZED (
    SELECT tenant_id, key, intent, lease_until FROM idempotency.keys WHERE endpoint = @endpoint AND lease_until <= statement_timestamp() ORDER BY lease_until
)
SELECT tenant_id, key, intent::text FROM due
ORDER BY row_number() OVER (PARTITION BY tenant_id ORDER BY lease_until), lease_until
LIMIT @max_rows;

-- name: KeepInput :exec
-- Stores what an outside call needs with the key that this transaction has won. Its answer will take the place of that.
UPDATE idempotency.keys SET body = @input WHERE tenant_id = @scope AND key = @key AND endpoint = @endpoint AND unanswered IS NOT NULL;

-- name: GetInput :one
-- Returns what KeepInput has stored for an intent that has not settled.
SELECT body FROM idempotency.keys WHERE tenant_id = @scope AND intent = @intent::text AND endpoint = @endpoint;
