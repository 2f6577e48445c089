-- name: ListOrders :many
-- Reads the primary key. Orders come without their items.
SELECT * FROM payments.orders
WHERE tenant_id = @tenant_id AND id BETWEEN @first_id::uuid AND @last_id::uuid AND id < @before::uuid
  AND created_at >= @created_from::timestamptz AND created_at < @created_before::timestamptz
ORDER BY id DESC LIMIT @max_rows;

-- name: ListOrdersByReference :many
-- Reads orders_use_a_reference_once.
SELECT * FROM (SELECT * FROM payments.orders WHERE tenant_id = @tenant_id::text AND reference = @reference::text OFFSET 0) AS orders
WHERE id BETWEEN @first_id::uuid AND @last_id::uuid AND id < @before::uuid
  AND created_at >= @created_from::timestamptz AND created_at < @created_before::timestamptz
  AND (sqlc.narg(status)::payments.order_status IS NULL OR status = @status::payments.order_status)
ORDER BY id DESC LIMIT @max_rows;

-- name: ListOrdersByStatus :many
-- Reads orders_by_status.
SELECT * FROM payments.orders
WHERE tenant_id = @tenant_id AND status = @status::payments.order_status AND id BETWEEN @first_id::uuid AND @last_id::uuid AND id < @before::uuid
  AND created_at >= @created_from::timestamptz AND created_at < @created_before::timestamptz
ORDER BY id DESC LIMIT @max_rows;

-- name: ListPayments :many
-- Reads the primary key.
SELECT * FROM payments.payments
WHERE tenant_id = @tenant_id AND id BETWEEN @first_id::uuid AND @last_id::uuid AND id < @before::uuid
  AND created_at >= @created_from::timestamptz AND created_at < @created_before::timestamptz
ORDER BY id DESC LIMIT @max_rows;

-- name: ListPaymentsByReference :many
-- Reads payments_use_a_reference_once, which has the failed ones too.
SELECT * FROM (SELECT * FROM payments.payments WHERE tenant_id = @tenant_id::text AND reference = @reference::text OFFSET 0) AS payments
WHERE id BETWEEN @first_id::uuid AND @last_id::uuid AND id < @before::uuid
  AND created_at >= @created_from::timestamptz AND created_at < @created_before::timestamptz
  AND (sqlc.narg(order_id)::uuid IS NULL OR order_id = @order_id::uuid)
  AND (sqlc.narg(account_id)::uuid IS NULL OR account_id = @account_id::uuid)
  AND (sqlc.narg(status)::payments.status IS NULL OR status = @status::payments.status)
ORDER BY id DESC LIMIT @max_rows;

-- name: ListPaymentsByOrder :many
-- Reads payments_by_order, which has the failed ones too.
SELECT * FROM (SELECT * FROM payments.payments WHERE tenant_id = @tenant_id::text AND order_id = @order_id::uuid OFFSET 0) AS payments
WHERE id BETWEEN @first_id::uuid AND @last_id::uuid AND id < @before::uuid
  AND created_at >= @created_from::timestamptz AND created_at < @created_before::timestamptz
  AND (sqlc.narg(account_id)::uuid IS NULL OR account_id = @account_id::uuid)
  AND (sqlc.narg(status)::payments.status IS NULL OR status = @status::payments.status)
ORDER BY id DESC LIMIT @max_rows;

-- name: ListPaymentsByAccount :many
-- Reads payments_by_account.
SELECT * FROM payments.payments
WHERE tenant_id = @tenant_id AND account_id = @account_id::uuid AND id BETWEEN @first_id::uuid AND @last_id::uuid AND id < @before::uuid
  AND created_at >= @created_from::timestamptz AND created_at < @created_before::timestamptz
  AND (sqlc.narg(status)::payments.status IS NULL OR status = @status::payments.status)
ORDER BY id DESC LIMIT @max_rows;

-- name: ListPaymentsByStatus :many
-- Reads payments_by_status.
SELECT * FROM payments.payments
WHERE tenant_id = @tenant_id AND status = @status::payments.status AND id BETWEEN @first_id::uuid AND @last_id::uuid AND id < @before::uuid
  AND created_at >= @created_from::timestamptz AND created_at < @created_before::timestamptz
ORDER BY id DESC LIMIT @max_rows;

-- name: ListPaymentsBySuccess :many
-- Reads payments_by_success backwards from a time and an id, and checks the other filters on each row.
SELECT * FROM payments.payments
WHERE tenant_id = @tenant_id AND succeeded_at >= @succeeded_from::timestamptz AND (succeeded_at, id) < (@before_time::timestamptz, @before_id::uuid)
  AND created_at >= @created_from::timestamptz AND created_at < @created_before::timestamptz
  AND (sqlc.narg(reference)::text IS NULL OR reference = @reference::text)
  AND (sqlc.narg(order_id)::uuid IS NULL OR order_id = @order_id::uuid)
  AND (sqlc.narg(account_id)::uuid IS NULL OR account_id = @account_id::uuid)
  AND (sqlc.narg(status)::payments.status IS NULL OR status = @status::payments.status)
ORDER BY succeeded_at DESC, id DESC LIMIT @max_rows;

-- name: ListRefunds :many
-- Reads the primary key.
SELECT * FROM payments.refunds
WHERE tenant_id = @tenant_id AND id BETWEEN @first_id::uuid AND @last_id::uuid AND id < @before::uuid
  AND created_at >= @created_from::timestamptz AND created_at < @created_before::timestamptz
ORDER BY id DESC LIMIT @max_rows;

-- name: ListRefundsByReference :many
-- Reads refunds_use_a_reference_once, which has the failed ones too.
SELECT * FROM (SELECT * FROM payments.refunds WHERE tenant_id = @tenant_id::text AND reference = @reference::text OFFSET 0) AS refunds
WHERE id BETWEEN @first_id::uuid AND @last_id::uuid AND id < @before::uuid
  AND created_at >= @created_from::timestamptz AND created_at < @created_before::timestamptz
  AND (sqlc.narg(payment_id)::uuid IS NULL OR payment_id = @payment_id::uuid)
  AND (sqlc.narg(status)::payments.status IS NULL OR status = @status::payments.status)
ORDER BY id DESC LIMIT @max_rows;

-- name: ListRefundsByPayment :many
-- Reads refunds_of_payment.
SELECT * FROM (SELECT * FROM payments.refunds WHERE tenant_id = @tenant_id::text AND payment_id = @payment_id::uuid OFFSET 0) AS refunds
WHERE id BETWEEN @first_id::uuid AND @last_id::uuid AND id < @before::uuid
  AND created_at >= @created_from::timestamptz AND created_at < @created_before::timestamptz
  AND (sqlc.narg(status)::payments.status IS NULL OR status = @status::payments.status)
ORDER BY id DESC LIMIT @max_rows;

-- name: ListRefundsByStatus :many
-- Reads refunds_by_status.
SELECT * FROM payments.refunds
WHERE tenant_id = @tenant_id AND status = @status::payments.status AND id BETWEEN @first_id::uuid AND @last_id::uuid AND id < @before::uuid
  AND created_at >= @created_from::timestamptz AND created_at < @created_before::timestamptz
ORDER BY id DESC LIMIT @max_rows;

-- name: ListRefundsBySuccess :many
-- Reads refunds_by_success backwards from a time and an id, and checks the other filters on each row.
SELECT * FROM payments.refunds
WHERE tenant_id = @tenant_id AND succeeded_at >= @succeeded_from::timestamptz AND (succeeded_at, id) < (@before_time::timestamptz, @before_id::uuid)
  AND created_at >= @created_from::timestamptz AND created_at < @created_before::timestamptz
  AND (sqlc.narg(reference)::text IS NULL OR reference = @reference::text)
  AND (sqlc.narg(payment_id)::uuid IS NULL OR payment_id = @payment_id::uuid)
  AND (sqlc.narg(status)::payments.status IS NULL OR status = @status::payments.status)
ORDER BY succeeded_at DESC, id DESC LIMIT @max_rows;

-- name: ListPayouts :many
-- Reads the primary key.
SELECT * FROM payments.payouts
WHERE tenant_id = @tenant_id AND id BETWEEN @first_id::uuid AND @last_id::uuid AND id < @before::uuid
  AND created_at >= @created_from::timestamptz AND created_at < @created_before::timestamptz
ORDER BY id DESC LIMIT @max_rows;

-- name: ListPayoutsByReference :many
-- Reads payouts_use_a_reference_once, which has the failed ones too.
SELECT * FROM (SELECT * FROM payments.payouts WHERE tenant_id = @tenant_id::text AND reference = @reference::text OFFSET 0) AS payouts
WHERE id BETWEEN @first_id::uuid AND @last_id::uuid AND id < @before::uuid
  AND created_at >= @created_from::timestamptz AND created_at < @created_before::timestamptz
  AND (sqlc.narg(account_id)::uuid IS NULL OR account_id = @account_id::uuid)
  AND (sqlc.narg(status)::payments.status IS NULL OR status = @status::payments.status)
ORDER BY id DESC LIMIT @max_rows;

-- name: ListPayoutsByAccount :many
-- Reads payouts_by_account.
SELECT * FROM payments.payouts
WHERE tenant_id = @tenant_id AND account_id = @account_id::uuid AND id BETWEEN @first_id::uuid AND @last_id::uuid AND id < @before::uuid
  AND created_at >= @created_from::timestamptz AND created_at < @created_before::timestamptz
  AND (sqlc.narg(status)::payments.status IS NULL OR status = @status::payments.status)
ORDER BY id DESC LIMIT @max_rows;

-- name: ListPayoutsByStatus :many
-- Reads payouts_by_status.
SELECT * FROM payments.payouts
WHERE tenant_id = @tenant_id AND status = @status::payments.status AND id BETWEEN @first_id::uuid AND @last_id::uuid AND id < @before::uuid
  AND created_at >= @created_from::timestamptz AND created_at < @created_before::timestamptz
ORDER BY id DESC LIMIT @max_rows;

-- name: ListPayoutsBySuccess :many
-- Reads payouts_by_success backwards from a time and an id, and checks the other filters on each row.
SELECT * FROM payments.payouts
WHERE tenant_id = @tenant_id AND succeeded_at >= @succeeded_from::timestamptz AND (succeeded_at, id) < (@before_time::timestamptz, @before_id::uuid)
  AND created_at >= @created_from::timestamptz AND created_at < @created_before::timestamptz
  AND (sqlc.narg(reference)::text IS NULL OR reference = @reference::text)
  AND (sqlc.narg(account_id)::uuid IS NULL OR account_id = @account_id::uuid)
  AND (sqlc.narg(status)::payments.status IS NULL OR status = @status::payments.status)
ORDER BY succeeded_at DESC, id DESC LIMIT @max_rows;

-- name: ListAdjustments :many
-- Reads the primary key.
SELECT * FROM payments.adjustments
WHERE tenant_id = @tenant_id AND id BETWEEN @first_id::uuid AND @last_id::uuid AND id < @before::uuid
  AND created_at >= @created_from::timestamptz AND created_at < @created_before::timestamptz
ORDER BY id DESC LIMIT @max_rows;

-- name: ListAdjustmentsByPayment :many
-- Reads adjustments_adjust_a_payment_once.
SELECT * FROM (SELECT * FROM payments.adjustments WHERE tenant_id = @tenant_id::text AND payment_id = @payment_id::uuid OFFSET 0) AS adjustments
WHERE id BETWEEN @first_id::uuid AND @last_id::uuid AND id < @before::uuid
  AND created_at >= @created_from::timestamptz AND created_at < @created_before::timestamptz
  AND (sqlc.narg(payout_id)::uuid IS NULL OR payout_id = @payout_id::uuid)
  AND (sqlc.narg(account_id)::uuid IS NULL OR account_id = @account_id::uuid)
  AND (sqlc.narg(kind)::payments.adjustment_kind IS NULL OR kind = @kind::payments.adjustment_kind)
ORDER BY id DESC LIMIT @max_rows;

-- name: ListAdjustmentsByPayout :many
-- Reads adjustments_return_a_payout_once.
SELECT * FROM (SELECT * FROM payments.adjustments WHERE tenant_id = @tenant_id::text AND payout_id = @payout_id::uuid OFFSET 0) AS adjustments
WHERE id BETWEEN @first_id::uuid AND @last_id::uuid AND id < @before::uuid
  AND created_at >= @created_from::timestamptz AND created_at < @created_before::timestamptz
  AND (sqlc.narg(account_id)::uuid IS NULL OR account_id = @account_id::uuid)
  AND (sqlc.narg(kind)::payments.adjustment_kind IS NULL OR kind = @kind::payments.adjustment_kind)
ORDER BY id DESC LIMIT @max_rows;

-- name: ListAdjustmentsByAccount :many
-- Reads adjustments_by_account.
SELECT * FROM payments.adjustments
WHERE tenant_id = @tenant_id AND account_id = @account_id::uuid AND id BETWEEN @first_id::uuid AND @last_id::uuid AND id < @before::uuid
  AND created_at >= @created_from::timestamptz AND created_at < @created_before::timestamptz
  AND (sqlc.narg(kind)::payments.adjustment_kind IS NULL OR kind = @kind::payments.adjustment_kind)
ORDER BY id DESC LIMIT @max_rows;

-- name: ListAdjustmentsByKind :many
-- Reads adjustments_by_kind.
SELECT * FROM payments.adjustments
WHERE tenant_id = @tenant_id AND kind = @kind::payments.adjustment_kind AND id BETWEEN @first_id::uuid AND @last_id::uuid AND id < @before::uuid
  AND created_at >= @created_from::timestamptz AND created_at < @created_before::timestamptz
ORDER BY id DESC LIMIT @max_rows;
