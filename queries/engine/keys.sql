-- name: Claim :one
-- Is ConfigureTransaction, and then keydb's Claim for a request that has its own fingerprint.
SELECT c.verdict::text AS verdict, coalesce(c.status, 0)::integer AS status, coalesce(c.content_type, '')::text AS content_type, coalesce(c.location, '')::text AS location,
       coalesce(c.headers, '')::text AS headers, c.bytes::bytea AS body, coalesce(c.request_id, '')::text AS request_id, coalesce(c.expires_at, '0001-01-01Z')::timestamptz AS expires_at
FROM idempotency.claim(CASE WHEN idempotency.configure(@scope::text, @timeout_ms::bigint, @lock_wait_ms::bigint) THEN @scope::text END,
    @endpoint::text, @key::text, NULL, @fingerprint::bytea, @request_id::text) AS c;

-- name: ClaimAll :many
-- Is Claim for a group. It returns a row for each key, in order.
SELECT c.verdict::text AS verdict, coalesce(c.status, 0)::integer AS status, coalesce(c.content_type, '')::text AS content_type, coalesce(c.location, '')::text AS location,
       coalesce(c.headers, '')::text AS headers, c.bytes::bytea AS body, coalesce(c.request_id, '')::text AS request_id, coalesce(c.expires_at, '0001-01-01Z')::timestamptz AS expires_at
FROM unnest(idempotency.claim_all(nullif(@scope::text, ''), @scopes::text[], @endpoint::text, @keys::text[], @fingerprints::bytea[], @request_ids::text[], @retention::interval,
    @statuses::integer[], @content_types::text[], @locations::text[], @headers::text[], @bodies::bytea[])) AS c;

-- name: Finish :one
-- Is keydb's Finish with bytes and headers. With an intent, it finishes a key that this transaction has locked.
SELECT idempotency.finish(@scope::text, @endpoint::text, @key::text, @status::integer, NULL, @retention::interval,
    @content_type::text, @location::text, @headers::text, coalesce(@body::bytea, ''), @intent::text)::timestamptz AS expires_at;

-- name: FinishAll :one
-- Is Finish for a group. Its keys expire together.
SELECT max(idempotency.finish(k.scope, @endpoint::text, k.key, k.status, NULL, @retention::interval,
    k.content_type, k.location, k.headers, coalesce(k.body, ''), k.intent))::timestamptz AS expires_at
FROM (
    SELECT unnest(@scopes::text[]) AS scope, unnest(@keys::text[]) AS key, unnest(@statuses::integer[]) AS status, unnest(@content_types::text[]) AS content_type,
           unnest(@locations::text[]) AS location, unnest(@headers::text[]) AS headers, unnest(@bodies::bytea[]) AS body, unnest(@intents::text[]) AS intent
) AS k;

-- name: RetractAnswer :exec
-- Takes back the answer that this transaction has stored with its claim, and knows by its expiry. The key then needs Finish.
UPDATE idempotency.keys SET unanswered = '', response_status = NULL, expires_at = NULL
WHERE tenant_id = @scope AND key = @key AND endpoint = @endpoint AND expires_at = @expires_at::timestamptz;

-- name: FreeKey :exec
-- Undoes this transaction's claim of a key, for a request that its group has left out.
DELETE FROM idempotency.keys
WHERE tenant_id = @scope AND key = @key AND endpoint = @endpoint AND (unanswered IS NOT NULL OR expires_at = @expires_at::timestamptz);

-- name: LookUp :one
-- Returns the verdict on a key that has committed, and how its intent stands if it is this request's. It waits for
-- nothing and locks nothing. No rows means that the key is new, or that its first attempt has not committed.
SELECT c.verdict::text AS verdict, coalesce(c.status, 0)::integer AS status, coalesce(c.content_type, '')::text AS content_type, coalesce(c.location, '')::text AS location,
       coalesce(c.headers, '')::text AS headers, c.bytes::bytea AS body, coalesce(c.request_id, '')::text AS request_id, coalesce(c.expires_at, '0001-01-01Z')::timestamptz AS expires_at,
       coalesce(CASE WHEN k.fingerprint = @fingerprint::bytea THEN k.intent END, '')::text AS intent,
       coalesce(k.lease_until <= statement_timestamp(), false)::boolean AS is_due, (k.fence = 1 AND k.attempting)::boolean AS is_first_attempt
FROM idempotency.keys k, idempotency.judge(ROW(k.*)::idempotency.keys, @fingerprint::bytea) AS c
WHERE k.tenant_id = @scope AND k.key = @key AND k.endpoint = @endpoint;
