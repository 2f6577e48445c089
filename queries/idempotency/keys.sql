-- name: Claim :one
-- Claims a key for a request, which is JSON. It waits for a first attempt that has not committed. On the verdict "won",
-- make the effect and call Finish in the same transaction, which cannot commit otherwise. On "replay" send the
-- answer, on "mismatch" or "cancelled" refuse, and on "in_flight" ask again later.
SELECT c.verdict::text AS verdict, coalesce(c.status, 0)::integer AS status, coalesce(c.body, '')::text AS body,
       coalesce(c.content_type, '')::text AS content_type, coalesce(c.location, '')::text AS location
FROM idempotency.claim(@scope::text, @endpoint::text, @key::text, sqlc.arg(request)::text::jsonb) AS c;

-- name: Finish :one
-- Stores the answer of a key that this transaction has won, and returns when it expires. It fails for any other
-- key, for a status that asks for a retry, and for a retention of under a second.
SELECT idempotency.finish(@scope::text, @endpoint::text, @key::text, @status::integer, @body::text,
    @retention::interval, @content_type::text, @location::text)::timestamptz AS expires_at;

-- name: Once :one
-- Returns true the first time, and false for a message whose transaction has committed. It needs no Finish.
SELECT idempotency.once(@scope::text, @consumer::text, @message_id::text, @retention::interval)::boolean AS is_first;

-- name: Cancel :one
-- Gives up on a request. The outcome is "cancelled" if nothing was done, and then Claim refuses the key for the
-- retention. It is "answered" if it is too late, and "unsettled" while an outside call has no outcome.
SELECT c.outcome::text AS outcome, coalesce(c.response_status, 0)::integer AS response_status, coalesce(c.location, '')::text AS location
FROM idempotency.cancel(@scope::text, @endpoint::text, @key::text, @retention::interval) AS c;

-- name: Sweep :one
-- Deletes expired keys, and returns how many. It waits for nothing.
SELECT idempotency.sweep(@max_rows::integer)::integer AS deleted;

-- name: ListKeyUses :many
-- Describes one key on every endpoint where it is still in force. It locks nothing.
SELECT endpoint, request_id, created_at, response_status, location, expires_at, (fingerprint = 'cancelled')::boolean AS is_cancelled
FROM idempotency.keys
WHERE tenant_id = @tenant_id AND key = @key AND coalesce(expires_at > statement_timestamp(), true)
ORDER BY endpoint;

-- name: GetKeyOfIntent :one
-- Finds the key of an outside call. No rows means that it has been swept or reused. It locks nothing.
SELECT key FROM idempotency.keys WHERE tenant_id = @tenant_id AND intent = @intent::text AND endpoint = @endpoint;
