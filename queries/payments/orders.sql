-- name: CreateOrder :one
-- It waits for a transaction that is using the same reference. No rows means that the reference is taken.
INSERT INTO payments.orders (tenant_id, id, currency, total, item_count, reference, metadata, key_hash)
VALUES (@tenant_id, @id, @currency, @total, @item_count, @reference, @metadata, @key_hash)
ON CONFLICT (tenant_id, reference) WHERE reference IS NOT NULL DO NOTHING
RETURNING *;

-- name: GetOrder :one
-- No rows means that the tenant has no such order.
SELECT * FROM payments.orders WHERE tenant_id = @tenant_id AND id = @id;

-- name: LockOrder :one
-- It waits for whoever is changing or paying the order. No rows means that the tenant has no such order.
SELECT * FROM payments.orders WHERE tenant_id = @tenant_id AND id = @id FOR UPDATE;

-- name: FindOrderByReference :one
-- No rows means that the reference is free.
SELECT * FROM payments.orders WHERE tenant_id = @tenant_id AND reference = @reference::text;

-- name: ListOrders :many
-- Returns a page, newest first.
SELECT * FROM payments.orders WHERE tenant_id = @tenant_id AND id < @before ORDER BY id DESC LIMIT @max_rows;

-- name: GrowOrder :one
-- Counts new items into an order. No rows means that it is not open.
UPDATE payments.orders
SET total = total + @amount, item_count = item_count + @items
WHERE tenant_id = @tenant_id AND id = @id AND status = 'open'
RETURNING *;

-- name: MoveOrder :one
-- Changes an order's status. No rows means that it did not have the status it was to leave.
UPDATE payments.orders
SET status = @to_status
WHERE tenant_id = @tenant_id AND id = @id AND status = @from_status
RETURNING *;
