-- name: SeedTextbookAccounts :exec
INSERT INTO textbook.accounts (tenant, id) SELECT @tenant::text, unnest(@ids::uuid[]);

-- name: ClaimKey :execrows
INSERT INTO textbook.keys (tenant, key, endpoint, hash, expires_at) VALUES ($1, $2, $3, $4, now() + interval '48 hours')
ON CONFLICT DO NOTHING;

-- name: LockKey :one
SELECT hash, answer FROM textbook.keys WHERE tenant = $1 AND key = $2 AND endpoint = $3 FOR UPDATE;

-- name: StoreAnswer :exec
UPDATE textbook.keys SET answer = $4 WHERE tenant = $1 AND key = $2 AND endpoint = $3;

-- name: LockPair :exec
SELECT FROM textbook.accounts WHERE tenant = @tenant AND id IN (@from_id, @to_id) ORDER BY id FOR NO KEY UPDATE;

-- name: AddToBalance :one
UPDATE textbook.accounts SET balance = balance + $3, version = version + 1 WHERE tenant = $1 AND id = $2
RETURNING balance, version;

-- name: CreateTransfer :exec
INSERT INTO textbook.transfers (tenant, id, from_id, to_id, amount) VALUES ($1, $2, $3, $4, $5);

-- name: CreateEntries :exec
INSERT INTO textbook.entries (tenant, transfer_id, account_id, version, amount, balance)
VALUES (@tenant, @transfer_id, @from_id, @from_version, -sqlc.arg(amount)::bigint, @from_balance),
       (@tenant, @transfer_id, @to_id, @to_version, sqlc.arg(amount)::bigint, @to_balance);

-- name: GetBalance :one
SELECT balance::text FROM textbook.accounts WHERE tenant = $1 AND id = $2;

-- name: CreateNote :one
INSERT INTO textbook.notes (body) VALUES ($1) RETURNING id;
