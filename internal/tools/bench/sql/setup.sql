-- name: SeedAccounts :exec
INSERT INTO payments.accounts (tenant_id, id, name, currency, allow_negative)
SELECT @tenant_id::text, unnest(@ids::uuid[]), 'Account', 'IDR', true;

-- name: SeedKeys :exec
-- Rows the size of a transfer's, made at 5000 a second, of which the first few have expired.
INSERT INTO idempotency.keys (
    tenant_id, key, endpoint, fingerprint, fingerprint_version, request_id, expires_at, response_status, content_type, location, body
)
SELECT @tenant_id::text, gen_random_uuid()::text, 'POST /v1/transfers', sha256(n::text::bytea), 1, repeat('r', 20),
       now() + n * interval '200 microseconds' + CASE WHEN n <= @expired::integer THEN interval '-1 day' ELSE interval '1 day' END,
       201, 'application/json', repeat('l', 43), repeat('b', 250)::bytea
FROM generate_series(1, @total::integer) AS n;

-- name: VacuumKeys :exec
VACUUM (ANALYZE) idempotency.keys, textbook.keys;

-- name: VacuumAccounts :exec
VACUUM (ANALYZE) payments.accounts, textbook.accounts;

-- name: Measure :one
-- A server writes either Sekali's tables or the textbook's, so each size is the sum of both.
SELECT (pg_current_wal_insert_lsn() - '0/0'::pg_lsn)::bigint AS wal_bytes,
       (pg_total_relation_size('idempotency.keys') + pg_total_relation_size('textbook.keys'))::bigint AS key_bytes,
       (pg_total_relation_size('payments.transfers') + pg_total_relation_size('payments.entries')
        + pg_total_relation_size('textbook.transfers') + pg_total_relation_size('textbook.entries'))::bigint AS ledger_bytes,
       ARRAY(SELECT pid FROM pg_catalog.pg_stat_activity)::integer[] AS pids;

-- name: CountRows :one
SELECT ((SELECT count(*) FROM payments.transfers) + (SELECT count(*) FROM textbook.transfers))::bigint AS transfers, (SELECT count(*) FROM idempotency.keys) AS keys;

-- name: DescribeServer :one
SELECT ('PostgreSQL ' || split_part(current_setting('server_version'), ' ', 1) || ', fsync ' || current_setting('fsync')
    || ', synchronous_commit ' || current_setting('synchronous_commit') || ', shared_buffers ' || current_setting('shared_buffers'))::text;

-- name: VacuumLedger :exec
VACUUM (ANALYZE) payments.transfers, payments.entries;

-- name: LockAccount :one
SELECT id FROM payments.accounts WHERE tenant_id = @tenant_id AND id = @id FOR UPDATE;

-- name: SeedAPIKey :exec
-- Names only the columns that every release has.
INSERT INTO payments.api_keys (hash, tenant_id) VALUES (@hash, @tenant_id);
