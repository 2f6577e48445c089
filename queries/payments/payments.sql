-- name: CreatePayment :one
-- It waits for a transaction that is using the same reference. No rows means that the reference is taken.
INSERT INTO payments.payments (
    tenant_id, id, account_id, order_id, amount, currency, payment_method,
    key_hash, key_sequence, provider, provider_reference, digest, reference, metadata
) VALUES (
    @tenant_id, @id, @account_id, @order_id, @amount, @currency, @payment_method,
    @key_hash, @key_sequence, @provider, @provider_reference, @digest, @reference, @metadata
)
ON CONFLICT (tenant_id, reference) WHERE reference IS NOT NULL AND status <> 'failed' DO NOTHING
RETURNING *;

-- name: GetPayment :one
-- No rows means that the tenant has no such payment.
SELECT * FROM payments.payments WHERE tenant_id = @tenant_id AND id = @id;

-- name: LockPayment :one
-- Locks a payment, and with it its refunds, waiting for whoever is settling or refunding it. It also
-- returns the database's time. No rows means that the tenant has no such payment.
SELECT sqlc.embed(p), statement_timestamp()::timestamptz AS now
FROM payments.payments p
WHERE tenant_id = @tenant_id AND id = @id
FOR NO KEY UPDATE;

-- name: LockPaymentOfRefund :one
-- Is LockPayment for the payment that a refund returns. No rows means that the tenant has no such refund.
SELECT sqlc.embed(p), statement_timestamp()::timestamptz AS now
FROM payments.payments p
WHERE p.tenant_id = @tenant_id
  AND p.id = (SELECT r.payment_id FROM payments.refunds r WHERE r.tenant_id = @tenant_id AND r.id = @refund_id)
FOR NO KEY UPDATE;

-- name: FindLivePaymentByReference :one
-- No rows means that the reference is free: a payment that failed does not hold it.
SELECT * FROM payments.payments WHERE tenant_id = @tenant_id AND reference = @reference::text AND status <> 'failed';

-- name: ListPayments :many
-- Returns a page, newest first.
SELECT * FROM payments.payments WHERE tenant_id = @tenant_id AND id < @before ORDER BY id DESC LIMIT @max_rows;

-- name: ListPaymentsByReference :many
-- Returns a page of the payments that have had a reference, failed ones too, newest first.
SELECT * FROM payments.payments
WHERE tenant_id = @tenant_id AND reference = @reference::text AND id < @before
ORDER BY id DESC
LIMIT @max_rows;

-- name: MovePayment :execrows
-- Changes the status of a locked payment, and erases its token if that is final. No rows means that it was final already.
UPDATE payments.payments
SET status = @status, reason = @reason, message = @message, provider_id = @provider_id,
    check_at = @check_at, deadline = @deadline, next_action = @next_action,
    payment_method = CASE WHEN @status IN ('succeeded'::payments.status, 'failed') THEN '' ELSE payment_method END
WHERE tenant_id = @tenant_id AND id = @id AND status NOT IN ('succeeded', 'failed');

-- name: AdjustRefundTotals :exec
-- Adds to what is reserved for, and refunded of, a locked payment.
UPDATE payments.payments
SET amount_reserved = amount_reserved + @reserved, amount_refunded = amount_refunded + @refunded
WHERE tenant_id = @tenant_id AND id = @id;

-- name: RenumberPayment :exec
-- Gives a locked payment another reference at the provider, because a lost payment has the one that it had.
UPDATE payments.payments SET key_sequence = @key_sequence, provider_reference = @provider_reference
WHERE tenant_id = @tenant_id AND id = @id;

-- name: SchedulePaymentCheck :exec
-- Says when to ask the provider next. NULL stops asking.
UPDATE payments.payments SET check_at = @check_at WHERE tenant_id = @tenant_id AND id = @id;
