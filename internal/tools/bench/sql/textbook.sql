-- name: ClaimKey :execrows
INSERT INTO idempotency.keys (tenant_id, key, endpoint, fingerprint, fingerprint_version, request_id)
VALUES ($1, $2, $3, $4, 1, $5)
ON CONFLICT DO NOTHING;

-- name: LockKey :one
SELECT fingerprint, request_id, expires_at, response_status, content_type, location, body
FROM idempotency.keys WHERE tenant_id = $1 AND key = $2 AND endpoint = $3
FOR UPDATE;

-- name: StoreAnswer :one
UPDATE idempotency.keys
SET response_status = $4, content_type = $5, location = $6, body = $7, expires_at = now() + interval '48 hours'
WHERE tenant_id = $1 AND key = $2 AND endpoint = $3
RETURNING expires_at;

-- name: LockPair :exec
SELECT id FROM payments.accounts WHERE tenant_id = @tenant_id AND id IN (@from_id, @to_id) ORDER BY id FOR NO KEY UPDATE;

-- name: AddToBalance :one
UPDATE payments.accounts SET balance = balance + $3, entry_count = entry_count + 1
WHERE tenant_id = $1 AND id = $2
RETURNING balance, entry_count;

-- name: CreateTransfer :exec
INSERT INTO payments.transfers (tenant_id, id, from_account_id, to_account_id, amount, currency, reference, metadata, created_at)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9);

-- name: CreateEntries :exec
INSERT INTO payments.entries (tenant_id, source, source_id, account_id, number, amount, balance)
VALUES (@tenant_id, 'transfer', @source_id, @from_id, @from_number, -sqlc.arg(amount)::bigint, @from_balance),
       (@tenant_id, 'transfer', @source_id, @to_id, @to_number, sqlc.arg(amount)::bigint, @to_balance);
