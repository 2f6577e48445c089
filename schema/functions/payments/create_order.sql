CREATE OR REPLACE FUNCTION payments.create_order(
    tenant text, id uuid, currency text, items jsonb,
    reference text DEFAULT NULL, metadata jsonb DEFAULT NULL, key_hash bytea DEFAULT NULL, created_at timestamptz DEFAULT NULL
) RETURNS jsonb
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan
AS $$
DECLARE
    total numeric := payments.sum_items(items);
    refusal jsonb := payments.check_order(id, jsonb_array_length(items), total);
    o payments.orders;
BEGIN
    PERFORM payments.check_currency(currency);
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

COMMENT ON FUNCTION payments.create_order IS
    'Creates an open order.';

GRANT EXECUTE ON FUNCTION payments.create_order(text, uuid, text, jsonb, text, jsonb, bytea, timestamptz) TO sekali_run;
