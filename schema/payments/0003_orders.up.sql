SELECT set_config('lock_timeout', '1s', true); -- give up, rather than queue traffic behind this

CREATE TYPE payments.order_status AS ENUM ('open', 'paying', 'paid', 'cancelled');
COMMENT ON TYPE payments.order_status IS 'An order is paying while its payment is unsettled, and open again if that fails.';

CREATE TABLE payments.orders (
    tenant_id  text COLLATE "C" NOT NULL,
    id         uuid NOT NULL,
    status     payments.order_status NOT NULL DEFAULT 'open',
    currency   text COLLATE "C" NOT NULL,
    total      bigint NOT NULL,
    item_count integer NOT NULL,
    reference  text COLLATE "C",
    metadata   jsonb NOT NULL DEFAULT '{}',
    created_at timestamptz NOT NULL DEFAULT now(),

    CONSTRAINT orders_pkey PRIMARY KEY (tenant_id, id),
    CONSTRAINT orders_with_total UNIQUE (tenant_id, id, total, currency),
    CONSTRAINT orders_belong_to_a_tenant FOREIGN KEY (tenant_id) REFERENCES payments.tenants,
    CONSTRAINT orders_have_a_valid_total CHECK (total BETWEEN 1 AND 1000000000000000)
) WITH (fillfactor = 90);

CREATE UNIQUE INDEX orders_use_a_reference_once ON payments.orders (tenant_id, reference) WHERE reference IS NOT NULL;

COMMENT ON TABLE payments.orders IS 'A list of items that one payment pays for in full.';
COMMENT ON COLUMN payments.orders.total IS 'The sum of quantity times unit price over its items.';
COMMENT ON COLUMN payments.orders.item_count IS 'The number of its last item.';

CREATE TABLE payments.order_items (
    tenant_id  text COLLATE "C" NOT NULL,
    order_id   uuid NOT NULL,
    number     integer NOT NULL,
    sku        text NOT NULL,
    quantity   bigint NOT NULL,
    unit_price bigint NOT NULL,

    CONSTRAINT order_items_pkey PRIMARY KEY (tenant_id, order_id, number),
    CONSTRAINT order_items_belong_to_an_order FOREIGN KEY (tenant_id, order_id) REFERENCES payments.orders,
    CONSTRAINT order_items_have_a_quantity CHECK (quantity > 0),
    CONSTRAINT order_items_have_a_price CHECK (unit_price > 0)
);

COMMENT ON TABLE payments.order_items IS 'One line of an order. Append-only.';
COMMENT ON COLUMN payments.order_items.number IS 'Its place in the order, from 1.';
