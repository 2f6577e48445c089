-- name: PostTransfers :one
-- Posts each transfer of a JSON array that it can, and returns a JSON object of the others' refusals, or ''.
-- Like every query that calls a function, it selects from the tenant's row, which makes Citus run it on
-- the tenant's worker. No rows means that there is no such tenant.
SELECT coalesce(payments.post_transfers(t.tenant_id, sqlc.arg(transfers)::text::jsonb)::text, '')::text AS refusal
FROM payments.tenants t WHERE t.tenant_id = @tenant_id;

-- name: ClaimAndPostTransfers :many
-- Is the statement of an idempotency.StatementGroup. It claims the keys, and posts the transfer of each one that it wins.
-- It returns a row for each key, in order. The verdict refused has the refusal as its body, and leaves the key free.
SELECT c.verdict::text AS verdict, coalesce(c.status, 0)::integer AS status, coalesce(c.content_type, '')::text AS content_type, coalesce(c.location, '')::text AS location,
       coalesce(c.headers, '')::text AS headers, c.bytes::bytea AS body, coalesce(c.request_id, '')::text AS request_id, coalesce(c.expires_at, '0001-01-01Z')::timestamptz AS expires_at
FROM unnest(payments.post_claimed_transfers(
    idempotency.claim_all(nullif(@scope::text, ''), @scopes::text[], @endpoint::text, @keys::text[], @fingerprints::bytea[], @request_ids::text[], @retention::interval,
        @statuses::integer[], @content_types::text[], @locations::text[], @headers::text[], @bodies::bytea[]),
    @scope::text, @scopes::text[], @endpoint::text, @keys::text[], @transfers::text[], nullif(@awaited_account::text, '')::uuid, @skip_locked::boolean
)) AS c;

-- name: GetTransfer :one
-- No rows means that the tenant has no such transfer.
SELECT * FROM payments.transfers WHERE tenant_id = @tenant_id AND id = @id;

-- name: ListTransfersByID :many
-- Returns those of the transfers that the tenant has, in no order.
SELECT transfers.*
FROM unnest(@ids::uuid[]) AS wanted (id),
    LATERAL (SELECT * FROM payments.transfers t WHERE t.tenant_id = @tenant_id AND t.id = wanted.id::uuid LIMIT 1) AS transfers;
