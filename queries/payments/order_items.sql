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
