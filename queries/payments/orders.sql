-- name: CreateOrder :one
-- Creates an open order with a JSON array of items. It returns the refusal as JSON, or ''.
SELECT coalesce(payments.create_order(
    t.tenant_id, @id::uuid, @currency::text, sqlc.arg(items)::text::jsonb,
    sqlc.narg(reference)::text, @metadata::jsonb, @key_hash::bytea, sqlc.narg(created_at)::timestamptz
)::text, '')::text AS refusal
FROM payments.tenants t WHERE t.tenant_id = @tenant_id;

-- name: CreateOrderOrFail :exec
-- Is CreateOrder for a caller that sends COMMIT in the same round trip. A refusal is an error, and so is an unknown tenant.
SELECT payments.raise_refusal(payments.create_order(
    id => @id::uuid, currency => @currency::text, items => sqlc.arg(items)::text::jsonb,
    reference => sqlc.narg(reference)::text, metadata => @metadata::jsonb, key_hash => @key_hash::bytea, created_at => sqlc.narg(created_at)::timestamptz,
    tenant => (SELECT t.tenant_id FROM payments.tenants t WHERE t.tenant_id = @tenant_id)
));

-- name: CreateOrders :one
-- Is CreateOrder for each element of a JSON array. It returns a JSON object of the refusals, or ''.
SELECT coalesce(payments.create_orders(t.tenant_id, sqlc.arg(orders)::text::jsonb)::text, '')::text AS refusal
FROM payments.tenants t WHERE t.tenant_id = @tenant_id;

-- name: AddOrderItems :one
-- Appends a JSON array of items to an open order. It returns the refusal as JSON, or ''.
SELECT coalesce(payments.add_order_items(t.tenant_id, @id::uuid, sqlc.arg(items)::text::jsonb, sqlc.narg(reference)::text)::text, '')::text AS refusal
FROM payments.tenants t WHERE t.tenant_id = @tenant_id;

-- name: CancelOrder :one
-- Cancels an open order, unless it is cancelled already. It returns the refusal as JSON, or ''.
SELECT coalesce(payments.cancel_order(t.tenant_id, @id::uuid)::text, '')::text AS refusal
FROM payments.tenants t WHERE t.tenant_id = @tenant_id;

-- name: GetOrder :one
-- No rows means that the tenant has no such order.
SELECT * FROM payments.orders WHERE tenant_id = @tenant_id AND id = @id;
