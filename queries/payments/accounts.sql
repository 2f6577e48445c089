-- name: CreateAccount :one
-- It waits for a transaction that is using the same reference. No rows means that the reference is taken,
-- or that there is no such tenant.
SELECT account.*
FROM payments.tenants t, payments.create_account(
    t.tenant_id, @id::uuid, @name::text, @currency::text, @allow_negative::boolean, sqlc.narg(reference)::text, @metadata::jsonb, @key_hash::bytea
) AS account
WHERE t.tenant_id = @tenant_id;

-- name: UpdateAccount :one
-- Changes what is not NULL. It returns the refusal as JSON, or ''.
SELECT coalesce(payments.update_account(
    t.tenant_id, @id::uuid, sqlc.narg(name)::text, @metadata::jsonb, sqlc.narg(allow_negative)::boolean, sqlc.narg(frozen)::boolean
)::text, '')::text AS refusal
FROM payments.tenants t WHERE t.tenant_id = @tenant_id;

-- name: GetAccount :one
-- No rows means that the tenant has no such account.
SELECT * FROM payments.accounts WHERE tenant_id = @tenant_id AND id = @id;

-- name: FindAccountByReference :one
-- No rows means that the reference is free.
SELECT * FROM payments.accounts WHERE tenant_id = @tenant_id AND reference = @reference::text;

-- name: FindLockedAccounts :many
-- Returns those of the accounts that another transaction has locked, and locks the others. It waits for nothing.
SELECT existing.id
FROM (SELECT DISTINCT unnest(@ids::uuid[]) AS id) AS wanted
CROSS JOIN LATERAL (SELECT e.id FROM payments.accounts e WHERE e.tenant_id = @tenant_id AND e.id = wanted.id LIMIT 1) AS existing
WHERE NOT EXISTS (
    SELECT FROM payments.accounts l WHERE l.tenant_id = @tenant_id AND l.id = existing.id FOR NO KEY UPDATE SKIP LOCKED
);

-- name: SkipLockedAccounts :exec
-- Has move_money refuse with BUSY, for the rest of the transaction, what needs an account that is locked.
SET LOCAL sekali.skip_locked = on;

-- name: AwaitAccount :exec
-- Waits for the lock that moving an account's money takes.
SELECT FROM payments.accounts WHERE tenant_id = @tenant_id AND id = @id FOR NO KEY UPDATE;
