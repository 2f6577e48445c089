-- name: CreateAccount :one
-- It waits for a transaction that is using the same reference. No rows means that the reference is taken.
INSERT INTO payments.accounts (tenant_id, id, name, currency, allow_negative, reference, metadata, key_hash)
VALUES (@tenant_id, @id, @name, @currency, @allow_negative, @reference, @metadata, @key_hash)
ON CONFLICT (tenant_id, reference) WHERE reference IS NOT NULL DO NOTHING
RETURNING *;

-- name: GetAccount :one
-- No rows means that the tenant has no such account. Clearing accounts are never returned.
SELECT * FROM payments.accounts WHERE tenant_id = @tenant_id AND id = @id AND NOT clearing;

-- name: FindAccountByReference :one
-- No rows means that the reference is free.
SELECT * FROM payments.accounts WHERE tenant_id = @tenant_id AND reference = @reference::text;

-- name: ListAccounts :many
-- Returns a page, newest first.
SELECT * FROM payments.accounts
WHERE tenant_id = @tenant_id AND id < @before AND NOT clearing
ORDER BY id DESC
LIMIT @max_rows;

-- name: LockAccounts :many
-- Locks the accounts in id order, so that two callers cannot deadlock, and waits for their holders.
-- NO KEY lets foreign key checks through. An id that is not returned is not the tenant's.
SELECT a.id, a.currency, a.allow_negative, a.clearing, a.balance, a.reserved, a.incoming
FROM (SELECT DISTINCT unnest(@ids::uuid[]) AS id ORDER BY 1) AS wanted,
    LATERAL (
        SELECT * FROM payments.accounts l
        WHERE l.tenant_id = @tenant_id AND l.id = wanted.id
        FOR NO KEY UPDATE
    ) AS a;

-- name: FindLockedAccounts :many
-- Returns those of the accounts that another transaction has locked, and locks the others. It waits for nothing.
SELECT existing.id
FROM (SELECT DISTINCT unnest(@ids::uuid[]) AS id) AS wanted
CROSS JOIN LATERAL (SELECT e.id FROM payments.accounts e WHERE e.tenant_id = @tenant_id AND e.id = wanted.id LIMIT 1) AS existing
WHERE NOT EXISTS (
    SELECT FROM payments.accounts l WHERE l.tenant_id = @tenant_id AND l.id = existing.id FOR NO KEY UPDATE SKIP LOCKED
);

-- name: EnsureClearingAccount :exec
-- Makes the tenant's clearing account in a currency, unless it exists. It may wait for a transaction
-- that is making or changing it.
INSERT INTO payments.accounts (tenant_id, id, name, currency, allow_negative, clearing)
VALUES (@tenant_id, @id, 'Clearing', @currency, true, true)
ON CONFLICT DO NOTHING;

-- name: AdjustHolds :exec
-- Adds to what is held out of and into an account that this transaction has locked. Negative amounts release.
UPDATE payments.accounts
SET reserved = reserved + @reserved, incoming = incoming + @incoming
WHERE tenant_id = @tenant_id AND id = @id;
