-- Generated from a migrated database by `make generate`, for reading. To change a table, write a migration.

-- An order is paying while its payment is unsettled, and open again if that fails.
CREATE TYPE payments.order_status AS ENUM ('open', 'paying', 'paid', 'cancelled');

-- A list of items that one payment pays for in full.
CREATE TABLE payments.orders (
    -- It has no foreign key, which would make all of a tenant's new orders lock one row. create_order checks it.
    tenant_id  text COLLATE "C" NOT NULL,
    id         uuid NOT NULL,
    status     payments.order_status NOT NULL DEFAULT 'open',
    -- It has no foreign key, which would make all new orders lock one row. create_order checks it.
    currency   text COLLATE "C" NOT NULL,
    -- The sum of quantity times unit price over its items.
    total      bigint NOT NULL,
    -- The number of its last item.
    item_count integer NOT NULL,
    reference  text COLLATE "C",
    metadata   jsonb NOT NULL DEFAULT '{}',
    created_at timestamptz NOT NULL DEFAULT now(),
    -- SHA-256 of the idempotency key that made it, if that is known. Unlike the id, it is the same when the order is made again
    -- after a restore.
    key_hash   bytea,
    CONSTRAINT orders_pkey PRIMARY KEY (tenant_id, id),
    -- Is the target of payments_are_for_the_orders_total.
    CONSTRAINT orders_with_total UNIQUE (tenant_id, id, total, currency),
    CONSTRAINT orders_have_a_valid_total CHECK (total >= 1 AND total <= '1000000000000000')
) WITH (fillfactor=90, autovacuum_analyze_scale_factor=0.02);

-- Lists the orders that have a status.
CREATE INDEX orders_by_status ON payments.orders (status, tenant_id, id);
-- Stops a second order with one reference, and finds the first.
CREATE UNIQUE INDEX orders_use_a_reference_once ON payments.orders (tenant_id, reference) WHERE reference IS NOT NULL;

GRANT SELECT ON payments.orders TO sekali_run;
GRANT SELECT ON payments.orders TO sekali_read;

-- One line of an order. Append-only.
CREATE TABLE payments.order_items (
    tenant_id  text COLLATE "C" NOT NULL,
    order_id   uuid NOT NULL,
    -- Its place in the order, from 1.
    number     integer NOT NULL,
    sku        text NOT NULL,
    quantity   bigint NOT NULL,
    -- Zero for a gift, and below zero for a discount.
    unit_price bigint NOT NULL,
    CONSTRAINT order_items_pkey PRIMARY KEY (tenant_id, order_id, number),
    CONSTRAINT order_items_belong_to_an_order FOREIGN KEY (tenant_id, order_id) REFERENCES payments.orders(tenant_id, id),
    CONSTRAINT order_items_have_a_quantity CHECK (quantity > 0)
);

GRANT SELECT ON payments.order_items TO sekali_run;
GRANT SELECT ON payments.order_items TO sekali_read;

-- The items that one request added to an existing order. Append-only.
CREATE TABLE payments.order_additions (
    tenant_id    text COLLATE "C" NOT NULL,
    order_id     uuid NOT NULL,
    -- The number of its first item.
    first_number integer NOT NULL,
    item_count   integer NOT NULL,
    -- The client's own name for it, which outlives any idempotency key.
    reference    text COLLATE "C",
    CONSTRAINT order_additions_pkey PRIMARY KEY (tenant_id, order_id, first_number),
    CONSTRAINT order_additions_belong_to_an_order FOREIGN KEY (tenant_id, order_id) REFERENCES payments.orders(tenant_id, id)
);

-- Stops a second addition to an order with one reference.
CREATE UNIQUE INDEX order_additions_use_a_reference_once ON payments.order_additions (tenant_id, order_id, reference) WHERE reference IS NOT NULL;

GRANT SELECT ON payments.order_additions TO sekali_run;
GRANT SELECT ON payments.order_additions TO sekali_read;
