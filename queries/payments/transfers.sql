-- name: CreateTransfers :exec
-- Inserts transfers whose accounts this transaction has locked; PostEntries then moves the money. An
-- empty reference means none. It waits for a transaction that is using one of the references, and
-- fails on transfers_use_a_reference_once if that commits.
INSERT INTO payments.transfers (tenant_id, id, from_account_id, to_account_id, amount, currency, reference, metadata, created_at)
SELECT t.tenant_id, unnest(@ids::uuid[]), unnest(@from_account_ids::uuid[]), unnest(@to_account_ids::uuid[]),
       unnest(@amounts::bigint[]), unnest(@currencies::text[]), nullif(unnest(@refs::text[]), ''),
       unnest(@metadata::text[])::jsonb, unnest(@created_ats::timestamptz[])
-- The tenant's row makes Citus run this on its worker. Otherwise it uses COPY, whose errors lose their codes.
FROM payments.tenants t
WHERE t.tenant_id = @tenant_id;

-- name: GetTransfer :one
-- No rows means that the tenant has no such transfer.
SELECT * FROM payments.transfers WHERE tenant_id = @tenant_id AND id = @id;

-- name: FindTransfersByReference :many
-- Returns the transfers that hold any of the references.
SELECT transfers.*
FROM unnest(@refs::text[]) AS wanted (reference),
    -- LIMIT stops the planner from turning these look-ups into a join over all of the tenant's transfers.
    LATERAL (
        SELECT * FROM payments.transfers t
        WHERE t.tenant_id = @tenant_id AND t.reference = wanted.reference::text
        LIMIT 1
    ) AS transfers;

-- name: ListTransfers :many
-- Returns a page, newest first.
SELECT * FROM payments.transfers WHERE tenant_id = @tenant_id AND id < @before ORDER BY id DESC LIMIT @max_rows;
