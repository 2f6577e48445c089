LOCK payments.orders, payments.order_items IN SHARE UPDATE EXCLUSIVE MODE; -- outwait autovacuum, blocking no traffic
SET LOCAL lock_timeout = '300ms'; -- give up, rather than queue traffic behind this

ALTER TABLE payments.orders ADD key_hash bytea;

COMMENT ON COLUMN payments.orders.key_hash IS 'SHA-256 of the idempotency key that made it, if that is known. Unlike the id, it is the same when the order is made again after a restore.';

-- An item may be free, or a discount. orders_have_a_valid_total still keeps the sum above zero.
ALTER TABLE payments.order_items DROP CONSTRAINT order_items_have_a_price;
COMMENT ON COLUMN payments.order_items.unit_price IS 'Zero for a gift, and below zero for a discount.';

CREATE TABLE payments.order_additions (
    tenant_id    text COLLATE "C" NOT NULL,
    order_id     uuid NOT NULL,
    first_number integer NOT NULL,
    item_count   integer NOT NULL,
    reference    text COLLATE "C",

    CONSTRAINT order_additions_pkey PRIMARY KEY (tenant_id, order_id, first_number)
);

CREATE UNIQUE INDEX order_additions_use_a_reference_once ON payments.order_additions (tenant_id, order_id, reference)
    WHERE reference IS NOT NULL;

-- On Citus a table must be sharded before it can refer to a sharded one.
DO $$ BEGIN
    IF to_regclass('pg_dist_partition') IS NOT NULL THEN
        PERFORM create_distributed_table('payments.order_additions', 'tenant_id', colocate_with => 'payments.orders')
        FROM pg_dist_partition WHERE logicalrelid = 'payments.orders'::regclass AND partmethod = 'h';
    END IF;
END $$;

ALTER TABLE payments.order_additions
    ADD CONSTRAINT order_additions_belong_to_an_order FOREIGN KEY (tenant_id, order_id) REFERENCES payments.orders;

COMMENT ON TABLE payments.order_additions IS 'The items that one request added to an existing order. Append-only.';
COMMENT ON COLUMN payments.order_additions.first_number IS 'The number of its first item.';
COMMENT ON COLUMN payments.order_additions.reference IS 'The client''s own name for it, which outlives any idempotency key.';
