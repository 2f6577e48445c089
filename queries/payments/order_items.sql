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
