CREATE OR REPLACE FUNCTION payments.sum_items(items jsonb, OUT total numeric) LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    items := payments.check_members(items, '{sku, quantity, unit_price}');
    total := CASE WHEN items <> '[]' THEN 0 END;
    FOR i IN 0 .. jsonb_array_length(items) - 1 LOOP
        total := total + (items -> i ->> 'quantity')::bigint::numeric * (items -> i ->> 'unit_price')::bigint;
    END LOOP;
END $$;

COMMENT ON FUNCTION payments.sum_items IS
    'Returns what a JSON array of items costs. The members of each are sku, quantity and unit_price. With no items, or a '
    'member missing, it returns NULL, which no order accepts as its total.';

CREATE OR REPLACE FUNCTION payments.write_items(o payments.orders, items jsonb) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO payments.order_items (tenant_id, order_id, number, sku, quantity, unit_price)
    SELECT o.tenant_id, o.id, o.item_count - jsonb_array_length(items) + item.ordinality, item.sku, item.quantity, item.unit_price
    FROM jsonb_populate_recordset(NULL::payments.order_items, items) WITH ORDINALITY AS item;
END $$;

COMMENT ON FUNCTION payments.write_items IS
    'Writes the last items of the order o, whose row counts them already.';

CREATE OR REPLACE FUNCTION payments.has_items(o payments.orders, first_number integer, items jsonb) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    last_number integer := coalesce(min(a.first_number) - 1, o.item_count)
        FROM payments.order_additions a WHERE a.tenant_id = o.tenant_id AND a.order_id = o.id AND a.first_number > has_items.first_number;
BEGIN
    RETURN items = jsonb_agg(jsonb_build_object('sku', i.sku, 'quantity', i.quantity, 'unit_price', i.unit_price) ORDER BY i.number)
    FROM payments.order_items i WHERE i.tenant_id = o.tenant_id AND i.order_id = o.id AND i.number BETWEEN first_number AND last_number;
END $$;

COMMENT ON FUNCTION payments.has_items IS
    'Reports whether the items that one request gave an order, from first_number on, are these.';
