-- name: CreateRefund :one
-- It waits for a transaction that is using the same reference. No rows means that the reference is taken.
INSERT INTO payments.refunds (
    tenant_id, id, payment_id, amount, asked_for_all, currency,
    key_hash, key_sequence, provider, provider_reference, digest, reference, metadata
) VALUES (
    @tenant_id, @id, @payment_id, @amount, @asked_for_all, @currency,
    @key_hash, @key_sequence, @provider, @provider_reference, @digest, @reference, @metadata
)
ON CONFLICT (tenant_id, reference) WHERE reference IS NOT NULL AND status <> 'failed' DO NOTHING
RETURNING *;

-- name: GetRefund :one
-- No rows means that the tenant has no such refund.
SELECT * FROM payments.refunds WHERE tenant_id = @tenant_id AND id = @id;

-- name: FindLiveRefundByReference :one
-- No rows means that the reference is free: a refund that failed does not hold it.
SELECT * FROM payments.refunds WHERE tenant_id = @tenant_id AND reference = @reference::text AND status <> 'failed';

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
-- Changes the status of a refund whose payment is locked. No rows means that it was final already.
UPDATE payments.refunds
SET status = @status, reason = @reason, message = @message, provider_id = @provider_id, check_at = @check_at, deadline = @deadline
WHERE tenant_id = @tenant_id AND id = @id AND status NOT IN ('succeeded', 'failed');

-- name: RenumberRefund :exec
-- Is RenumberPayment for a refund whose payment is locked.
UPDATE payments.refunds SET key_sequence = @key_sequence, provider_reference = @provider_reference
WHERE tenant_id = @tenant_id AND id = @id;

-- name: ScheduleRefundCheck :exec
-- Says when to ask the provider next. NULL stops asking.
UPDATE payments.refunds SET check_at = @check_at WHERE tenant_id = @tenant_id AND id = @id;
