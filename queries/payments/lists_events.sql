-- name: ListEvents :many
-- Reads the primary key.
SELECT * FROM payments.events
WHERE tenant_id = @tenant_id AND id BETWEEN @first_id::uuid AND @last_id::uuid AND id < @before::uuid
  AND created_at >= @created_from::timestamptz AND created_at < @created_before::timestamptz
ORDER BY id DESC LIMIT @max_rows;

-- name: ListEventsByReference :many
-- Reads events_by_reference.
SELECT * FROM (SELECT * FROM payments.events WHERE tenant_id = @tenant_id::text AND reference = @reference::text OFFSET 0) AS events
WHERE id BETWEEN @first_id::uuid AND @last_id::uuid AND id < @before::uuid
  AND created_at >= @created_from::timestamptz AND created_at < @created_before::timestamptz
  AND (sqlc.narg(type)::text IS NULL OR type = @type::text)
ORDER BY id DESC LIMIT @max_rows;

-- name: ListEventsByType :many
-- Reads events_by_type.
SELECT * FROM payments.events
WHERE tenant_id = @tenant_id AND type = @type::text AND id BETWEEN @first_id::uuid AND @last_id::uuid AND id < @before::uuid
  AND created_at >= @created_from::timestamptz AND created_at < @created_before::timestamptz
ORDER BY id DESC LIMIT @max_rows;
