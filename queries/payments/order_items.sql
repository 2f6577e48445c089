-- name: CreateOrderItems :exec
-- Appends items to an order that this transaction has made or locked, after the given number.
INSERT INTO payments.order_items (tenant_id, order_id, number, sku, quantity, unit_price)
SELECT @tenant_id::text, @order_id::uuid, sqlc.arg(after)::integer + generate_subscripts(sqlc.arg(skus)::text[], 1),
       unnest(@skus::text[]), unnest(@quantities::bigint[]), unnest(@unit_prices::bigint[]);

-- name: ListOrderItems :many
-- Returns the items of several orders, each order's in the sequence that they were added.
SELECT order_items.*
FROM unnest(@order_ids::uuid[]) AS wanted (id),
    LATERAL (
        SELECT * FROM payments.order_items i
        WHERE i.tenant_id = @tenant_id AND i.order_id = wanted.id::uuid
        ORDER BY i.number
    ) AS order_items
ORDER BY order_items.number;

-- name: CreateOrderAddition :exec
-- Records which items one request added to an order that this transaction has locked.
INSERT INTO payments.order_additions (tenant_id, order_id, first_number, item_count, reference)
VALUES (@tenant_id, @order_id, @first_number, @item_count, @reference);

-- name: FindOrderAdditionByReference :one
-- No rows means that the reference is free in this order.
SELECT * FROM payments.order_additions WHERE tenant_id = @tenant_id AND order_id = @order_id AND reference = @reference::text;

-- name: CountOriginalItems :one
-- Counts the items that an order was created with.
SELECT coalesce(min(a.first_number) - 1, o.item_count)::integer
FROM payments.orders o
LEFT JOIN payments.order_additions a ON a.tenant_id = o.tenant_id AND a.order_id = o.id
WHERE o.tenant_id = @tenant_id AND o.id = @id
GROUP BY o.item_count;
