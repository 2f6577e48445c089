-- name: CreateRefund :execrows
-- It waits for a transaction that is using the same reference. No rows means that the reference is taken.
INSERT INTO payments.refunds (
    tenant_id, id, payment_id, amount, currency, key_hash, key_sequence, provider, provider_reference, reference, metadata
) VALUES (
    @tenant_id, @id, @payment_id, @amount, @currency, @key_hash, @key_sequence, @provider, @provider_reference, @reference, @metadata
)
ON CONFLICT (tenant_id, reference) WHERE reference IS NOT NULL AND status <> 'failed' DO NOTHING;

-- name: CountRefundsUnderKey :one
-- Counts the refunds that have ever used an idempotency key. Holding the key keeps the count true.
SELECT count(*) FROM payments.refunds WHERE tenant_id = @tenant_id AND key_hash = @key_hash;

-- name: GetRefund :one
-- No rows means that the tenant has no such refund.
SELECT * FROM payments.refunds WHERE tenant_id = @tenant_id AND id = @id;

-- name: FindLiveRefundByReference :one
-- No rows means that the reference is free: a refund that failed does not hold it.
SELECT id FROM payments.refunds WHERE tenant_id = @tenant_id AND reference = @reference::text AND status <> 'failed';

-- name: ListRefunds :many
-- Returns a page, newest first.
SELECT * FROM payments.refunds WHERE tenant_id = @tenant_id AND id < @before ORDER BY id DESC LIMIT @max_rows;

-- name: ListRefundsByReference :many
-- Returns a page of the refunds that have had a reference, failed ones too, newest first.
SELECT * FROM payments.refunds
WHERE tenant_id = @tenant_id AND reference = @reference::text AND id < @before
ORDER BY id DESC
LIMIT @max_rows;

-- name: MoveRefund :execrows
-- The guarded transition of a refund whose payment is locked. No rows means that it is final.
UPDATE payments.refunds
SET status = @status, reason = @reason, message = @message, provider_id = @provider_id, check_at = @check_at, deadline = @deadline
WHERE tenant_id = @tenant_id AND id = @id AND status NOT IN ('succeeded', 'failed');

-- name: ScheduleRefundCheck :exec
-- Says when to ask the provider next. NULL stops asking.
UPDATE payments.refunds SET check_at = @check_at WHERE tenant_id = @tenant_id AND id = @id;
