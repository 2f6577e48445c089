-- name: ClaimKeys :many
-- Inserts the keys in sorted order, so that two groups cannot deadlock, and returns those it got.
-- It waits for a transaction that is inserting, changing or deleting one of them. A key that is not
-- returned has a committed row, which only a later statement can see. A claim may carry the answer
-- that the caller expects to give; a status of 0 means none.
INSERT INTO idempotency.keys (
    tenant_id, endpoint, fingerprint_version, key, fingerprint, request_id,
    response_status, expires_at, content_type, location, headers, body
)
SELECT @tenant_id::text, @endpoint::text, @fingerprint_version::smallint, k.key, k.fingerprint, k.request_id,
       nullif(k.status, 0), CASE WHEN k.status <> 0 THEN statement_timestamp() + @retention::interval END,
       k.content_type, k.location, k.headers, k.body
FROM (
    SELECT unnest(@keys::text[]) AS key, unnest(@fingerprints::bytea[]) AS fingerprint,
           unnest(@request_ids::text[]) AS request_id, unnest(@statuses::smallint[]) AS status,
           unnest(@content_types::text[]) AS content_type, unnest(@locations::text[]) AS location,
           unnest(@headers::text[]) AS headers, unnest(@bodies::bytea[]) AS body
) k
ORDER BY k.key COLLATE "C"
ON CONFLICT (tenant_id, key, endpoint) DO NOTHING
RETURNING key, expires_at;

-- name: StoreAnswers :many
-- Finishes keys that this transaction has claimed or locked, so it waits for nothing. It is an upsert
-- because that finds each row through the primary key whatever the planner believes, where an
-- UPDATE ... FROM may read all of the tenant's keys.
INSERT INTO idempotency.keys (
    tenant_id, endpoint, fingerprint_version, key, fingerprint, request_id,
    response_status, expires_at, content_type, location, headers, body
)
SELECT @tenant_id::text, @endpoint::text, @fingerprint_version::smallint, unnest(@keys::text[]),
       unnest(@fingerprints::bytea[]), unnest(@request_ids::text[]), unnest(@statuses::smallint[]),
       statement_timestamp() + @retention::interval, unnest(@content_types::text[]),
       unnest(@locations::text[]), unnest(@headers::text[]), unnest(@bodies::bytea[])
ON CONFLICT (tenant_id, key, endpoint) DO UPDATE
SET response_status = excluded.response_status, expires_at = excluded.expires_at,
    content_type = excluded.content_type, location = excluded.location,
    headers = excluded.headers, body = excluded.body, attempting = false, lease_until = NULL
RETURNING key, expires_at;

-- name: FindKeys :many
-- Reads committed keys, expired ones too, with the database's time. It locks nothing, waits for
-- nothing and writes no WAL. A missing key is new, or claimed by a transaction that is still open.
SELECT keys.*, statement_timestamp()::timestamptz AS now
FROM unnest(@keys::text[]) AS wanted (key),
    -- LIMIT stops the planner from turning these look-ups into a join over all of the tenant's keys.
    LATERAL (
        SELECT * FROM idempotency.keys k
        WHERE k.tenant_id = @tenant_id AND k.key = wanted.key::text AND k.endpoint = @endpoint
        LIMIT 1
    ) AS keys;

-- name: LockKey :one
-- Locks a committed key. It waits for a transaction that is settling the key, taking its lease or
-- replacing it, but not for the one that first claims it, whose row it cannot see: ClaimKeys waits
-- for that. No rows means that the key was deleted, and can be claimed.
SELECT keys.*, statement_timestamp()::timestamptz AS now
FROM idempotency.keys
WHERE tenant_id = @tenant_id AND key = @key AND endpoint = @endpoint
FOR UPDATE;

-- name: DeleteKey :exec
-- Removes an expired key that this transaction has locked, so that it can claim it anew.
DELETE FROM idempotency.keys WHERE tenant_id = @tenant_id AND key = @key AND endpoint = @endpoint;

-- name: ListKeyUses :many
-- Describes one key on every endpoint where it is still in force. It locks nothing.
SELECT endpoint, request_id, created_at, response_status, location, expires_at
FROM idempotency.keys
WHERE tenant_id = @tenant_id AND key = @key AND coalesce(expires_at > statement_timestamp(), true)
ORDER BY endpoint;

-- name: ListExpiredKeys :many
-- Finds the sweeper's next batch across tenants, locking nothing. Starting where the last batch ended
-- skips the index entries of deleted rows, which an old snapshot can keep alive.
SELECT tenant_id, endpoint, key, expires_at::timestamptz
FROM idempotency.keys
WHERE expires_at >= @since::timestamptz AND expires_at <= statement_timestamp()
ORDER BY expires_at
LIMIT @max_rows;

-- name: DeleteExpiredKeys :exec
-- Deletes those of the keys that are still expired. It skips the ones that a request or another
-- sweeper holds, so it waits for nothing. As an IN, the subquery could be run for each of the tenant's keys.
DELETE FROM idempotency.keys k
WHERE k.tenant_id = @tenant_id AND k.endpoint = @endpoint AND k.key = ANY (ARRAY(
    SELECT locked.key
    FROM unnest(@keys::text[]) AS wanted (key),
        LATERAL (
            SELECT l.key, l.expires_at FROM idempotency.keys l
            WHERE l.tenant_id = @tenant_id AND l.key = wanted.key::text AND l.endpoint = @endpoint
            LIMIT 1
            FOR UPDATE SKIP LOCKED
        ) AS locked
    WHERE locked.expires_at <= statement_timestamp()
));
