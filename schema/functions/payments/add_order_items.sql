CREATE OR REPLACE FUNCTION payments.add_order_items(tenant text, order_id uuid, items jsonb, reference text) RETURNS jsonb
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan
AS $$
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
        INSERT INTO payments.order_additions (tenant_id, order_id, first_number, item_count, reference)
        VALUES (tenant, o.id, o.item_count + 1, jsonb_array_length(items), reference);
        UPDATE payments.orders SET total = new_total, item_count = item_count + jsonb_array_length(items)
        WHERE tenant_id = tenant AND id = o.id RETURNING * INTO o;
        PERFORM payments.write_items(o, items), payments.record_event('order.updated', o);
    END IF;
    RETURN refusal;
END $$;

COMMENT ON FUNCTION payments.add_order_items IS
    'Appends items to an open order. A reference names this addition, and can be used once in each order.';

GRANT EXECUTE ON FUNCTION payments.add_order_items(text, uuid, jsonb, text) TO sekali_run;
