-- name: SearchKeys :many
-- Finds a key in any of the tenants, on every endpoint, expired or not.
SELECT * FROM idempotency.keys WHERE tenant_id = ANY(@tenants::text[]) AND key = @key LIMIT @max_rows;

-- name: ListKeysOfIntent :many
-- Returns an intent's key, unless that has been swept or reused, and the keys of intents that are named
-- after it with a slash, as its cancellations are. '0' is the character after the slash.
SELECT * FROM idempotency.keys
WHERE tenant_id = @tenant_id AND intent >= @intent::text AND intent < @intent::text || '0'
ORDER BY intent
LIMIT @max_rows;

-- name: FindKeyOfLocation :one
-- Finds the key whose answer has a Location, among those that expire within a span. That spares every
-- request the cost of an index on location.
SELECT * FROM idempotency.keys
WHERE expires_at BETWEEN @earliest::timestamptz AND @latest::timestamptz AND location = @location
ORDER BY expires_at
LIMIT 1;

-- name: FindKeyOfRequest :one
-- Finds the key that a request claimed, among those that expire within a span.
SELECT * FROM idempotency.keys
WHERE expires_at BETWEEN @earliest::timestamptz AND @latest::timestamptz AND request_id = @request_id
ORDER BY expires_at
LIMIT 1;

-- name: FindKeyOfRequestByIntent :one
-- Finds the key that a request claimed, among those whose intents are within a range. Such a key can finish
-- at any time, but its intent's id has the time of the request.
SELECT * FROM idempotency.keys
WHERE tenant_id = ANY(@tenants::text[]) AND intent BETWEEN @first_intent::text AND @last_intent::text AND request_id = @request_id
ORDER BY tenant_id, intent
LIMIT 1;

-- name: FindEndOfKeyScan :one
-- Returns the expiry at which a scan of a span has read max_read keys. No rows means that the span has fewer.
-- It counts every tenant's keys, because the index on expiry has them all.
SELECT expires_at::timestamptz FROM idempotency.keys
WHERE expires_at BETWEEN @earliest::timestamptz AND @latest::timestamptz
ORDER BY expires_at
OFFSET @max_read::bigint LIMIT 1;

-- name: ListRefusedKeys :many
-- Returns a tenant's keys whose answer is a refusal that matches a regular expression, among those that expire within a span.
SELECT * FROM idempotency.keys
WHERE tenant_id = @tenant_id AND expires_at BETWEEN @earliest::timestamptz AND @latest::timestamptz
  AND response_status >= 400 AND encode(body, 'escape') ~ @pattern::text
ORDER BY expires_at
LIMIT @max_rows;

-- name: MeasureSweepLag :one
-- Returns for how long the oldest expired key has awaited the sweeper, or 0.
SELECT greatest(0, coalesce(extract(epoch FROM now() - min(expires_at)), 0))::float8 FROM idempotency.keys;
