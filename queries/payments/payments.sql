-- name: CreatePayment :execrows
-- It waits for a transaction that is using the same reference. No rows means that the reference is taken.
INSERT INTO payments.payments (
    tenant_id, id, account_id, order_id, amount, currency, payment_method,
    key_hash, key_sequence, provider, provider_reference, reference, metadata
) VALUES (
    @tenant_id, @id, @account_id, @order_id, @amount, @currency, @payment_method,
    @key_hash, @key_sequence, @provider, @provider_reference, @reference, @metadata
)
ON CONFLICT (tenant_id, reference) WHERE reference IS NOT NULL AND status <> 'failed' DO NOTHING;

-- name: CountPaymentsUnderKey :one
-- Counts the payments that have ever used an idempotency key. Holding the key keeps the count true.
SELECT count(*) FROM payments.payments WHERE tenant_id = @tenant_id AND key_hash = @key_hash;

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

-- name: FindLivePaymentByReference :one
-- No rows means that the reference is free: a payment that failed does not hold it.
SELECT id FROM payments.payments WHERE tenant_id = @tenant_id AND reference = @reference::text AND status <> 'failed';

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
-- The guarded transition of a locked payment, which erases its token at the end. No rows means that it is final.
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

-- name: SchedulePaymentCheck :exec
-- Says when to ask the provider next. NULL stops asking.
UPDATE payments.payments SET check_at = @check_at WHERE tenant_id = @tenant_id AND id = @id;
