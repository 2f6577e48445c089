CREATE OR REPLACE FUNCTION payments.create_orders(tenant text, orders jsonb) RETURNS jsonb
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan
AS $$
DECLARE
    o payments.orders;
    refusal jsonb;
    refusals jsonb;
BEGIN
    orders := payments.check_members(orders, '{tenant_id, id, currency, items, reference, metadata, key_hash, created_at}');
    FOR place IN 0 .. jsonb_array_length(orders) - 1 LOOP
        o := jsonb_populate_record(NULL::payments.orders, orders -> place);
        refusal := payments.create_order(coalesce(o.tenant_id, tenant), o.id, o.currency, orders -> place -> 'items', o.reference, o.metadata, o.key_hash, o.created_at);
        IF refusal IS NOT NULL THEN
            refusals := payments.refuse(refusals, place, refusal);
        END IF;
    END LOOP;
    RETURN refusals;
END $$;

COMMENT ON FUNCTION payments.create_orders IS
    'Is create_order for each of a list. Their members are named as its arguments are.';

GRANT EXECUTE ON FUNCTION payments.create_orders(text, jsonb) TO sekali_run;
