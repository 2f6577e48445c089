-- The functions that change orders. They follow the rules at the top of the ledger's functions.

-- Returns what a JSON array of items costs. The members of each are sku, quantity and unit_price.
-- With no items, or a member missing, it returns NULL, which no order accepts as its total.
CREATE FUNCTION payments.sum_items(items jsonb, OUT total numeric) LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    total := CASE WHEN items <> '[]' THEN 0 END;
    FOR i IN 0 .. jsonb_array_length(items) - 1 LOOP
        total := total + (items -> i ->> 'quantity')::bigint::numeric * (items -> i ->> 'unit_price')::bigint;
    END LOOP;
END $$;

-- Returns the refusal of an order that would have so many items and this total, if there is one.
CREATE FUNCTION payments.check_order(id uuid, item_count integer, total numeric) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT CASE
        WHEN item_count > 1000 THEN jsonb_build_object('code', 'TOO_MANY_ITEMS', 'resource', 'order', 'id', id, 'amount', item_count)
        WHEN total <= 0 THEN jsonb_build_object('code', 'TOTAL_NOT_POSITIVE', 'resource', 'order', 'id', id)
        WHEN total > 1000000000000000 THEN jsonb_build_object('code', 'BALANCE_OVERFLOW', 'resource', 'order', 'id', id)
    END
$$;

-- Writes the last items of the order o, whose row counts them already.
CREATE FUNCTION payments.write_items(o payments.orders, items jsonb) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO payments.order_items (tenant_id, order_id, number, sku, quantity, unit_price)
    SELECT o.tenant_id, o.id, o.item_count - jsonb_array_length(items) + item.ordinality, item.sku, item.quantity, item.unit_price
    FROM jsonb_populate_recordset(NULL::payments.order_items, items) WITH ORDINALITY AS item;
END $$;

-- Reports whether the items that one request gave an order, from first_number on, are these.
CREATE FUNCTION payments.has_items(o payments.orders, first_number integer, items jsonb) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    last_number integer := coalesce(min(a.first_number) - 1, o.item_count)
        FROM payments.order_additions a WHERE a.tenant_id = o.tenant_id AND a.order_id = o.id AND a.first_number > has_items.first_number;
BEGIN
    RETURN items = jsonb_agg(jsonb_build_object('sku', i.sku, 'quantity', i.quantity, 'unit_price', i.unit_price) ORDER BY i.number)
    FROM payments.order_items i WHERE i.tenant_id = o.tenant_id AND i.order_id = o.id AND i.number BETWEEN first_number AND last_number;
END $$;

-- Creates an open order.
CREATE FUNCTION payments.create_order(
    tenant text, id uuid, currency text, items jsonb,
    reference text DEFAULT NULL, metadata jsonb DEFAULT NULL, key_hash bytea DEFAULT NULL, created_at timestamptz DEFAULT NULL
) RETURNS jsonb LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
    total numeric := payments.sum_items(items);
    refusal jsonb := payments.check_order(id, jsonb_array_length(items), total);
    o payments.orders;
BEGIN
    IF refusal IS NOT NULL THEN
        RETURN refusal;
    END IF;
    SELECT t.tenant_id INTO STRICT tenant FROM payments.tenants t WHERE t.tenant_id = tenant;
    IF reference IS NOT NULL THEN
        PERFORM payments.lock_reference(tenant, 'order', reference);
        SELECT * INTO o FROM payments.orders h WHERE h.tenant_id = tenant AND h.reference = create_order.reference;
        IF FOUND THEN
            RETURN jsonb_build_object('code', 'DUPLICATE_REFERENCE', 'resource', 'order', 'id', o.id,
                'matches', o.currency = currency AND payments.has_items(o, 1, items));
        END IF;
    END IF;
    INSERT INTO payments.orders AS n (tenant_id, id, currency, total, item_count, reference, metadata, key_hash, created_at)
    VALUES (tenant, id, currency, total, jsonb_array_length(items), reference, payments.check_metadata(metadata), key_hash, coalesce(created_at, now()))
    RETURNING n.* INTO o;
    PERFORM payments.write_items(o, items), payments.record_event('order.created', o);
    RETURN NULL;
END $$;

-- Appends items to an open order. A reference names this addition, and can be used once in each order.
CREATE FUNCTION payments.add_order_items(tenant text, order_id uuid, items jsonb, reference text) RETURNS jsonb LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
    o payments.orders;
    earlier payments.order_additions;
    new_total numeric;
    refusal jsonb;
BEGIN
    SELECT * INTO o FROM payments.orders WHERE tenant_id = tenant AND id = order_id FOR UPDATE;
    SELECT * INTO earlier FROM payments.order_additions a WHERE a.tenant_id = tenant AND a.order_id = o.id AND a.reference = add_order_items.reference;
    IF o.id IS NULL THEN
        RETURN jsonb_build_object('code', 'NOT_FOUND', 'resource', 'order', 'id', order_id);
    ELSIF FOUND THEN -- before the status, so that a late retry learns that it worked though the order has been paid since
        RETURN jsonb_build_object('code', 'DUPLICATE_REFERENCE', 'resource', 'order', 'id', o.id, 'matches', payments.has_items(o, earlier.first_number, items));
    ELSIF o.status <> 'open' THEN
        RETURN jsonb_build_object('code', 'ORDER_NOT_OPEN', 'resource', 'order', 'id', o.id, 'status', o.status);
    END IF;
    new_total := o.total + payments.sum_items(items);
    refusal := payments.check_order(o.id, o.item_count + jsonb_array_length(items), new_total);
    IF refusal IS NULL THEN
        INSERT INTO payments.order_additions VALUES (tenant, o.id, o.item_count + 1, jsonb_array_length(items), reference);
        UPDATE payments.orders SET total = new_total, item_count = item_count + jsonb_array_length(items)
        WHERE tenant_id = tenant AND id = o.id RETURNING * INTO o;
        PERFORM payments.write_items(o, items), payments.record_event('order.updated', o);
    END IF;
    RETURN refusal;
END $$;

CREATE FUNCTION payments.set_order_status(tenant text, order_id uuid, new_status payments.order_status) RETURNS void LANGUAGE plpgsql STRICT AS $$
DECLARE
    o payments.orders;
BEGIN
    UPDATE payments.orders SET status = new_status WHERE tenant_id = tenant AND id = order_id RETURNING * INTO STRICT o;
    PERFORM payments.record_event('order.' || o.status, o);
END $$;

-- Cancels an open order. Cancelling it again changes nothing.
CREATE FUNCTION payments.cancel_order(tenant text, order_id uuid) RETURNS jsonb LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
    o payments.orders;
BEGIN
    SELECT * INTO o FROM payments.orders WHERE tenant_id = tenant AND id = order_id FOR UPDATE;
    IF NOT FOUND THEN
        RETURN jsonb_build_object('code', 'NOT_FOUND', 'resource', 'order', 'id', order_id);
    ELSIF o.status = 'open' THEN
        PERFORM payments.set_order_status(tenant, o.id, 'cancelled');
    ELSIF o.status <> 'cancelled' THEN
        RETURN jsonb_build_object('code', 'ORDER_NOT_OPEN', 'resource', 'order', 'id', o.id, 'status', o.status);
    END IF;
    RETURN NULL;
END $$;

SELECT payments.secure_functions();
