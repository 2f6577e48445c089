-- name: PlaceHolds :one
-- Reserves money for each hold of a JSON array that it can, and returns a JSON object of the others' refusals, or ''.
SELECT coalesce(payments.place_holds(t.tenant_id, sqlc.arg(holds)::text::jsonb)::text, '')::text AS refusal
FROM payments.tenants t WHERE t.tenant_id = @tenant_id;

-- name: EndHolds :one
-- Captures or voids holds, as a JSON array says. It returns a JSON object of the refusals, or ''.
SELECT coalesce(payments.end_holds(t.tenant_id, sqlc.arg(endings)::text::jsonb)::text, '')::text AS refusal
FROM payments.tenants t WHERE t.tenant_id = @tenant_id;

-- name: ListHoldsByID :many
-- Returns those of the holds that exist, in no order. If tenant_id is empty, tenant_ids has each one's.
SELECT holds.*
FROM (SELECT unnest(@tenant_ids::text[]) AS tenant_id, unnest(@ids::uuid[]) AS id) AS wanted,
    LATERAL (
        SELECT * FROM payments.holds h WHERE h.tenant_id = coalesce(nullif(@tenant_id::text, ''), wanted.tenant_id) AND h.id = wanted.id LIMIT 1
    ) AS holds;

-- name: ExpireHolds :exec
-- Releases those of the holds that are open and past their time.
SELECT payments.expire_holds(t.tenant_id, @ids::uuid[]) FROM payments.tenants t WHERE t.tenant_id = @tenant_id;

-- name: ListTenantsWithDueHolds :many
-- Finds the tenants that have open holds past their time. It locks nothing.
WITH due AS MATERIALIZED (SELECT tenant_id FROM payments.holds WHERE status = 'held' AND expires_at <= statement_timestamp() ORDER BY expires_at)
SELECT DISTINCT tenant_id FROM due;

-- name: ListDueHolds :many
-- Returns a page of a tenant's open holds that are past their time, oldest first. It locks nothing.
SELECT id, from_account_id, to_account_id, expires_at::timestamptz AS expires_at FROM payments.holds
WHERE tenant_id = @tenant_id AND status = 'held' AND expires_at <= statement_timestamp() AND (expires_at, id) > (@after_time::timestamptz, @after_id::uuid)
ORDER BY holds.expires_at, id
LIMIT @max_rows;

-- name: GetHold :one
-- No rows means that the tenant has no such hold.
SELECT * FROM payments.holds WHERE tenant_id = @tenant_id AND id = @id;
